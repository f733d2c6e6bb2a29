//! Sub-group operations that need nothing from other work-items.

use std::mem::offset_of;

use smallvec::smallvec;
use spirv::{BuiltIn, GroupOperation, Op};
use zesim_contract::{Access, AccessKind, Action, Bundle, Probe, Space};
use zesim_control::Check;

use super::access::Manner;
use super::inputs::Inputs;
use super::lowerer::Lowerer;
use super::state::Pointer;
use crate::decode::types::Leaf;
use crate::error::{Result, bail};
use crate::ir::Type::I64;
use crate::ir::Value;
use crate::ops::{Components, Scalar};

impl Lowerer<'_, '_> {
    pub(super) fn lane_id(&mut self) -> Value {
        self.only_lane.unwrap_or_else(|| self.builder.ramp(I64, 1))
    }

    /// The same value, known to be uniform if only one lane runs.
    pub(super) fn settled(&mut self, value: Value) -> Value {
        self.only_lane.map_or(value, |lane| self.shuffled(value, lane))
    }

    /// The size of this sub-group: the last of a work-group may be short.
    pub(super) fn lane_count(&mut self) -> Value {
        let full = u64::from(self.shared.variant.sub_group_size);
        let (first, items) = (self.bundle_field(offset_of!(Bundle, first_item)), self.item_count());
        let left = self.builder.isub(items, first);
        let full = self.word(full);
        self.builder.umin(left, full)
    }

    /// A bit for each lane of the sub-group.
    fn all_lanes(&mut self) -> Value {
        let count = self.lane_count();
        let spare = self.builder.ineg(count);
        let ones = self.word(u64::MAX);
        self.builder.ushr(ones, spare)
    }

    pub(super) fn lane_mask(&mut self, which: BuiltIn) -> Value {
        let (one, lane) = (self.word(1), self.lane_id());
        let own = self.builder.ishl(one, lane);
        let below = self.builder.isub(own, one);
        let up_to = self.builder.bor(below, own);
        let all = self.all_lanes();
        match which {
            BuiltIn::SubgroupLtMask => below,
            BuiltIn::SubgroupLeMask => up_to,
            BuiltIn::SubgroupGeMask => self.builder.bxor(all, below),
            BuiltIn::SubgroupGtMask => self.builder.bxor(all, up_to),
            _ => own,
        }
    }

    /// One of the four 32-bit words of a ballot, in the low bits.
    pub(super) fn ballot_word(&mut self, mask: Value, index: usize) -> Value {
        if index < 2 { self.builder.ushr_imm(mask, 32 * index as u64) } else { self.word(0) }
    }

    /// The bits of a ballot that stand for lanes.
    fn ballot_input(&mut self, inputs: &Inputs, index: usize) -> Result<Value> {
        let [low, high, _, _] = self.input(inputs, index)?.components[..] else {
            bail!("a ballot has four components");
        };
        let (low, high) = (self.resize(low, I64), self.resize(high, I64));
        let high = self.builder.ishl_imm(high, 32);
        let bits = self.builder.bor(low, high);
        let all = self.all_lanes();
        Ok(self.builder.band(bits, all))
    }

    pub(super) fn lane(&mut self, inputs: &Inputs) -> Result<Components> {
        let result = match inputs.op {
            Op::SubgroupBlockReadINTEL | Op::SubgroupBlockWriteINTEL => return self.block(inputs),
            Op::ReadClockKHR => {
                let now = self.answer(Action::Clock, &[], I64);
                let (now, words) = (self.settled(now), self.result_shape(inputs)?.components);
                return Ok((0..words.min(2) as u64)
                    .map(|at| self.builder.ushr_imm(now, 32 * at))
                    .collect());
            }
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => {
                let bits = self.ballot_input(inputs, 1)?;
                let lane = match inputs.op {
                    Op::GroupNonUniformInverseBallot => self.lane_id(),
                    _ => self.integer_input(inputs, 2)?,
                };
                let shifted = self.builder.ushr(bits, lane);
                self.builder.band_imm(shifted, 1)
            }
            Op::GroupNonUniformBallotBitCount => {
                let bits = self.ballot_input(inputs, 2)?;
                let counted = match GroupOperation::from_u32(self.literal_input(inputs, 1)?) {
                    Some(GroupOperation::InclusiveScan) => self.lane_mask(BuiltIn::SubgroupLeMask),
                    Some(GroupOperation::ExclusiveScan) => self.lane_mask(BuiltIn::SubgroupLtMask),
                    _ => bits,
                };
                let bits = self.builder.band(bits, counted);
                self.builder.popcnt(bits)
            }
            Op::GroupNonUniformBallotFindLSB => {
                let bits = self.ballot_input(inputs, 1)?;
                self.builder.ctz(bits)
            }
            _ => {
                let bits = self.ballot_input(inputs, 1)?;
                let (last, zeros) = (self.word(63), self.builder.clz(bits));
                self.builder.isub(last, zeros)
            }
        };
        Ok(smallvec![result])
    }

    /// Component `k` of each work-item lies at `lane + k * maximum sub-group size`.
    fn block(&mut self, inputs: &Inputs) -> Result<Components> {
        let pointer = self.pointer_input(inputs, 0)?;
        let mut results = Components::new();
        let reads = inputs.op == Op::SubgroupBlockReadINTEL;
        self.need_whole_sub_group(if reads { "block read" } else { "block write" });
        self.check_block_alignment(&pointer, reads);
        if reads {
            let shape = self.result_shape(inputs)?;
            for component in 0..shape.components {
                let place = self.block_element(&pointer, shape.scalar, component);
                results.extend(self.read(
                    &place,
                    &[Leaf { scalar: shape.scalar, offset: 0 }],
                    Manner::default(),
                ));
            }
        } else {
            let data = self.input(inputs, 1)?;
            for (component, &value) in data.components.iter().enumerate() {
                let place = self.block_element(&pointer, data.scalar, component);
                let value = self.resize(value, data.scalar.machine_type());
                self.write(
                    &place,
                    &[Leaf { scalar: data.scalar, offset: 0 }],
                    &[value],
                    Manner::default(),
                );
            }
        }
        Ok(results)
    }

    /// The extension asks that a block start at a multiple of 4 to be read, and of 16 to be written.
    fn check_block_alignment(&mut self, block: &Pointer, reads: bool) {
        if self.checks(Check::Align) {
            let (kind, alignment) =
                if reads { (AccessKind::Read, 4) } else { (AccessKind::Write, 16) };
            let access = Access { kind, alignment, ..Access::unchecked_read(Space::Global) };
            let excess = self.builder.band_imm(block.address, u64::from(alignment) - 1);
            let size = self.word(0);
            self.probe_if(excess, Probe::Misaligned(access), &[block.address, size]);
        }
    }

    fn block_element(&mut self, block: &Pointer, scalar: Scalar, component: usize) -> Pointer {
        let lane = self.lane_id();
        let index =
            self.advance(lane, component as u64 * u64::from(self.shared.variant.sub_group_size));
        self.element(block.clone(), index, scalar.machine_type().bytes().into())
    }
}
