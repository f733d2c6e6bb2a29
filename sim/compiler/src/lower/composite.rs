//! Building and taking apart vectors, arrays and structures.

use smallvec::smallvec;
use spirv::Op;

use super::lowerer::Lowerer;
use crate::decode::{Id, Instruction};
use crate::error::{Result, ensure, error};
use crate::ir::IntCC;
use crate::ops::Components;

impl Lowerer<'_, '_> {
    pub(super) fn composite(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id] = instruction.first()?;
        let word = |index| instruction.word(index);
        let count = self.module.types.leaves(ty)?.len();
        let components = match instruction.op {
            Op::Undef => self.undefined(ty)?,
            Op::CopyObject | Op::CopyLogical => return self.alias(ty, id, word(2)?),
            Op::CompositeConstruct if self.module.types.is_matrix(ty) => {
                smallvec![self.filler(ty, word(2)?)?; count]
            }
            Op::CompositeConstruct => {
                let mut components = Components::new();
                for &member in instruction.from(2) {
                    components.extend(self.operand(member)?.components);
                    ensure!(components.len() <= count, "there are too many members");
                }
                components
            }
            Op::CompositeConstructReplicateEXT => {
                self.operand(word(2)?)?.components.iter().copied().cycle().take(count).collect()
            }
            Op::CompositeExtract => {
                let whole = self.operand(word(2)?)?;
                let (_, first) = self.module.types.part(whole.ty, instruction.from(3))?;
                whole.components.iter().skip(first).take(count).copied().collect()
            }
            Op::CompositeInsert => {
                let (part, whole) = (self.operand(word(2)?)?, self.operand(word(3)?)?);
                let (part_type, first) = self.module.types.part(whole.ty, instruction.from(4))?;
                let (part, mut components) =
                    (self.typed(part_type, part.components)?.components, whole.components);
                components[first..first + part.len()].copy_from_slice(&part);
                components
            }
            Op::VectorShuffle => self.shuffle(instruction)?,
            Op::VectorExtractDynamic => self.extract_dynamic(word(2)?, word(3)?)?,
            _ => self.insert_dynamic(word(2)?, word(3)?, word(4)?)?,
        };
        self.define_components(ty, id, components)
    }

    /// Defines `id` as the same bits, and the same origin, as `source`.
    pub(super) fn alias(&mut self, ty: Id, id: Id, source: Id) -> Result<()> {
        let value = self.tracked(source)?;
        let value = self.retyped(ty, value)?;
        self.define(id, value);
        Ok(())
    }

    fn vector(&mut self, id: Id) -> Result<Components> {
        let vector = self.operand(id)?;
        ensure!(self.module.types.shape(vector.ty)?.is_some(), "%{id} is not a vector");
        Ok(vector.components)
    }

    fn shuffle(&mut self, instruction: Instruction<'_>) -> Result<Components> {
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

    fn extract_dynamic(&mut self, vector: Id, index: Id) -> Result<Components> {
        let (components, index) = (self.vector(vector)?, self.integer(index, false)?);
        let mut chosen = components[0];
        for (position, &component) in (0..).zip(&components).skip(1) {
            let is_here = self.builder.icmp_imm(IntCC::Equal, index, position);
            chosen = self.builder.select(is_here, component, chosen);
        }
        Ok(smallvec![chosen])
    }

    fn insert_dynamic(&mut self, vector: Id, component: Id, index: Id) -> Result<Components> {
        let (mut components, index) = (self.vector(vector)?, self.integer(index, false)?);
        let new = self.vector(component)?[0];
        ensure!(
            self.type_of(new) == self.type_of(components[0]),
            "the component has the wrong type"
        );
        for (position, component) in (0..).zip(&mut components) {
            let is_here = self.builder.icmp_imm(IntCC::Equal, index, position);
            *component = self.builder.select(is_here, new, *component);
        }
        Ok(components)
    }
}
