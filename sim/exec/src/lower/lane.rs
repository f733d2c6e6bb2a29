//! Sub-group operations that need nothing from other work-items.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::smallvec;
use spirv::{BuiltIn, GroupOperation, Op};

use super::Lowerer;
use super::inputs::Inputs;
use super::ir::Pseudo;
use super::value::Pointer;
use crate::error::{Result, bail};
use crate::image::types::Leaf;
use crate::ops::{Lanes, Scalar};
use crate::run::Context;

impl Lowerer<'_, '_> {
    pub(super) fn lane_id(&mut self) -> Value {
        let item = self.pseudo_value(Pseudo::Item);
        self.builder.ins().band_imm_u(item, i64::from(self.shared.variant.sub_group_size - 1))
    }

    /// The size of this sub-group: the last of a work-group may be short.
    pub(super) fn lane_count(&mut self) -> Value {
        let full = u64::from(self.shared.variant.sub_group_size);
        let item = self.pseudo_value(Pseudo::Item);
        let first = self.builder.ins().band_imm_s(item, -(full as i64));
        let items = self.context_field(offset_of!(Context, items));
        let left = self.builder.ins().isub(items, first);
        let full = self.word(full);
        self.builder.ins().umin(left, full)
    }

    /// A bit for each lane of the sub-group.
    fn all_lanes(&mut self) -> Value {
        let count = self.lane_count();
        let spare = self.builder.ins().ineg(count);
        let ones = self.word(u64::MAX);
        self.builder.ins().ushr(ones, spare)
    }

    pub(super) fn lane_mask(&mut self, which: BuiltIn) -> Value {
        let (one, lane) = (self.word(1), self.lane_id());
        let own = self.builder.ins().ishl(one, lane);
        let below = self.builder.ins().isub(own, one);
        let up_to = self.builder.ins().bor(below, own);
        let all = self.all_lanes();
        match which {
            BuiltIn::SubgroupLtMask => below,
            BuiltIn::SubgroupLeMask => up_to,
            BuiltIn::SubgroupGeMask => self.builder.ins().bxor(all, below),
            BuiltIn::SubgroupGtMask => self.builder.ins().bxor(all, up_to),
            _ => own,
        }
    }

    /// One of the four 32-bit words of a ballot, in the low bits.
    pub(super) fn ballot_word(&mut self, mask: Value, index: usize) -> Value {
        if index < 2 {
            self.builder.ins().ushr_imm_u(mask, 32 * index as i64)
        } else {
            self.word(0)
        }
    }

    /// The bits of a ballot that stand for lanes.
    fn ballot_input(&mut self, inputs: &Inputs, index: usize) -> Result<Value> {
        let [low, high, _, _] = self.input(inputs, index)?.lanes[..] else {
            bail!("a ballot has four components");
        };
        let (low, high) = (self.resize(low, I64), self.resize(high, I64));
        let high = self.builder.ins().ishl_imm_u(high, 32);
        let bits = self.builder.ins().bor(low, high);
        let all = self.all_lanes();
        Ok(self.builder.ins().band(bits, all))
    }

    pub(super) fn lane(&mut self, inputs: &Inputs) -> Result<Lanes> {
        let result = match inputs.op {
            Op::SubgroupBlockReadINTEL | Op::SubgroupBlockWriteINTEL => return self.block(inputs),
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => {
                let bits = self.ballot_input(inputs, 1)?;
                let lane = match inputs.op {
                    Op::GroupNonUniformInverseBallot => self.lane_id(),
                    _ => self.integer_input(inputs, 2)?,
                };
                let shifted = self.builder.ins().ushr(bits, lane);
                self.builder.ins().band_imm_u(shifted, 1)
            }
            Op::GroupNonUniformBallotBitCount => {
                let bits = self.ballot_input(inputs, 2)?;
                let counted = match GroupOperation::from_u32(self.literal_input(inputs, 1)?) {
                    Some(GroupOperation::InclusiveScan) => self.lane_mask(BuiltIn::SubgroupLeMask),
                    Some(GroupOperation::ExclusiveScan) => self.lane_mask(BuiltIn::SubgroupLtMask),
                    _ => bits,
                };
                let bits = self.builder.ins().band(bits, counted);
                self.builder.ins().popcnt(bits)
            }
            Op::GroupNonUniformBallotFindLSB => {
                let bits = self.ballot_input(inputs, 1)?;
                self.builder.ins().ctz(bits)
            }
            _ => {
                let bits = self.ballot_input(inputs, 1)?;
                let (last, zeros) = (self.word(63), self.builder.ins().clz(bits));
                self.builder.ins().isub(last, zeros)
            }
        };
        Ok(smallvec![result])
    }

    /// Component `k` of each work-item lies at `lane + k * maximum sub-group size`.
    fn block(&mut self, inputs: &Inputs) -> Result<Lanes> {
        let pointer = self.pointer_input(inputs, 0)?;
        let mut results = Lanes::new();
        if inputs.op == Op::SubgroupBlockReadINTEL {
            let shape = self.result_shape(inputs)?;
            for component in 0..shape.lanes {
                let place = self.block_element(&pointer, shape.scalar, component);
                results.extend(self.read(&place, &[Leaf { scalar: shape.scalar, offset: 0 }]));
            }
        } else {
            let data = self.input(inputs, 1)?;
            for (component, &value) in data.lanes.iter().enumerate() {
                let place = self.block_element(&pointer, data.scalar, component);
                let value = self.resize(value, data.scalar.machine_type());
                self.write(&place, &[Leaf { scalar: data.scalar, offset: 0 }], &[value]);
            }
        }
        Ok(results)
    }

    fn block_element(&mut self, block: &Pointer, scalar: Scalar, component: usize) -> Pointer {
        let lane = self.lane_id();
        let index =
            self.advance(lane, component as u64 * u64::from(self.shared.variant.sub_group_size));
        self.element(block.clone(), index, scalar.machine_type().bytes().into())
    }
}
