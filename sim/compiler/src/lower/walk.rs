//! Pointers that walk through one array in a loop, as iterators and constructors make them.
//!
//! Such a pointer keeps its origin. Its accesses are then checked against that array alone, and a
//! private array stays where only we can see it.

use spirv::Op;

use super::lowerer::Lowerer;
use super::state::{Operand, Origin, Source};
use crate::decode::{Id, Walks};
use crate::error::Result;
use crate::ir::{Block, Offset};
use crate::ops::Components;

impl<'a> Lowerer<'a, '_> {
    fn walks(&self) -> &'a Walks {
        self.function().walks(&self.module.words)
    }

    /// What an `OpPhi` takes from one edge. The first edge gives it parameters in its `block`.
    ///
    /// A pointer into a private variable travels as its offset, which later phases need.
    pub(super) fn merge(
        &mut self,
        [ty, phi]: [Id; 2],
        id: Id,
        block: Option<Block>,
    ) -> Result<Components> {
        let value = match self.module.types.pointer(ty) {
            Ok(_) => self.pointer(id)?.into(),
            Err(_) => self.tracked(id)?,
        };
        let Operand { mut components, origin, .. } = self.retyped(ty, value)?;
        let kept = match (block, &origin) {
            (None, _) => self.activation.values.get(&phi).and_then(|it| it.origin.clone()),
            (_, Some(origin)) if self.walks().has_one_root(phi) => {
                Some(Origin { offset: None, ..origin.clone() })
            }
            _ => None,
        };
        self.escape(origin.as_ref().filter(|_| kept.is_none()));
        let base = kept.as_ref().filter(|it| it.variable.is_some()).map(|it| it.base);
        if let Some(base) = base {
            components[0] = match Offset::between(&self.builder.func, base, components[0]) {
                Some(offset) => offset.value(&mut self.builder),
                None => self.builder.isub(components[0], base),
            };
        }
        if let Some(block) = block {
            let mut merged = self.parameters(block, ty)?;
            if let Some(base) = base {
                let from = self.builder.current_block();
                self.builder.switch_to_block(block);
                merged.components[0] = self.builder.iadd(base, merged.components[0]);
                self.builder.switch_to_block(from);
            }
            self.define(phi, Operand { origin: kept, ..merged });
        }
        Ok(components)
    }

    /// Whether an instruction wants the addresses of its operands only to compare them.
    pub(super) fn only_compares(&self, op: Op, id: Id) -> bool {
        matches!(op, Op::PtrEqual | Op::PtrNotEqual)
            || op == Op::ConvertPtrToU && self.walks().is_only_compared(id)
    }

    /// A variable whose address is compared needs one, but can still be followed.
    pub(super) fn compared_operand(&mut self, id: Id) -> Result<Operand> {
        let operand = self.tracked(id)?;
        if let Some(variable) = self.variable_of(operand.origin.as_ref()) {
            variable.indexed = true;
            // A copy of an argument must not stand where its source does.
            variable.escapes |= !matches!(variable.source, Source::Elsewhere);
        }
        Ok(operand)
    }
}
