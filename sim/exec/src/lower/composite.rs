//! Building and taking apart vectors, arrays and structures.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use smallvec::smallvec;
use spirv::Op;

use super::Lowerer;
use crate::error::{Result, ensure, error};
use crate::image::{Id, Instruction};
use crate::ops::Lanes;

impl Lowerer<'_, '_> {
    pub(super) fn composite(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id] = instruction.first()?;
        let word = |index| instruction.word(index);
        let count = self.image.types.leaves(ty)?.len();
        let lanes = match instruction.op {
            Op::Undef => self.zeros(ty)?,
            Op::CopyObject | Op::CopyLogical => return self.alias(ty, id, word(2)?),
            Op::CompositeConstruct => {
                let mut lanes = Lanes::new();
                for &member in instruction.from(2) {
                    lanes.extend(self.operand(member)?.lanes);
                    ensure!(lanes.len() <= count, "there are too many members");
                }
                lanes
            }
            Op::CompositeConstructReplicateEXT => {
                self.operand(word(2)?)?.lanes.iter().copied().cycle().take(count).collect()
            }
            Op::CompositeExtract => {
                let whole = self.operand(word(2)?)?;
                let (_, first) = self.image.types.part(whole.ty, instruction.from(3))?;
                whole.lanes.iter().skip(first).take(count).copied().collect()
            }
            Op::CompositeInsert => {
                let (part, whole) = (self.operand(word(2)?)?, self.operand(word(3)?)?);
                let (part_type, first) = self.image.types.part(whole.ty, instruction.from(4))?;
                let (part, mut lanes) = (self.typed(part_type, part.lanes)?.lanes, whole.lanes);
                lanes[first..first + part.len()].copy_from_slice(&part);
                lanes
            }
            Op::VectorShuffle => self.shuffle(instruction)?,
            Op::VectorExtractDynamic => self.extract_dynamic(word(2)?, word(3)?)?,
            _ => self.insert_dynamic(word(2)?, word(3)?, word(4)?)?,
        };
        self.define_lanes(ty, id, lanes)
    }

    /// Defines `id` as the same bits, and the same origin, as `source`.
    pub(super) fn alias(&mut self, ty: Id, id: Id, source: Id) -> Result<()> {
        let value = self.tracked(source)?;
        let value = self.retyped(ty, value)?;
        self.define(id, value);
        Ok(())
    }

    fn vector(&mut self, id: Id) -> Result<Lanes> {
        let vector = self.operand(id)?;
        ensure!(self.image.types.shape(vector.ty)?.is_some(), "%{id} is not a vector");
        Ok(vector.lanes)
    }

    fn shuffle(&mut self, instruction: Instruction<'_>) -> Result<Lanes> {
        let mut both = self.vector(instruction.word(2)?)?;
        both.extend(self.vector(instruction.word(3)?)?);
        let pick = |&index: &u32| match index {
            // The component is undefined, so any will do.
            u32::MAX => Ok(both[0]),
            _ => both
                .get(index as usize)
                .copied()
                .ok_or_else(|| error!("there is no component {index}")),
        };
        instruction.from(4).iter().map(pick).collect()
    }

    fn extract_dynamic(&mut self, vector: Id, index: Id) -> Result<Lanes> {
        let (lanes, index) = (self.vector(vector)?, self.integer(index, false)?);
        let mut chosen = lanes[0];
        for (position, &lane) in (0..).zip(&lanes).skip(1) {
            let is_here = self.builder.ins().icmp_imm_u(IntCC::Equal, index, position);
            chosen = self.builder.ins().select(is_here, lane, chosen);
        }
        Ok(smallvec![chosen])
    }

    fn insert_dynamic(&mut self, vector: Id, component: Id, index: Id) -> Result<Lanes> {
        let (mut lanes, index) = (self.vector(vector)?, self.integer(index, false)?);
        let new = self.vector(component)?[0];
        ensure!(self.type_of(new) == self.type_of(lanes[0]), "the component has the wrong type");
        for (position, lane) in (0..).zip(&mut lanes) {
            let is_here = self.builder.ins().icmp_imm_u(IntCC::Equal, index, position);
            *lane = self.builder.ins().select(is_here, new, *lane);
        }
        Ok(lanes)
    }
}
