//! The ids and sizes that a work-item can ask for.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::smallvec;
use spirv::BuiltIn;

use super::Lowerer;
use super::ir::Pseudo;
use super::value::{Operand, Pointer};
use crate::error::{Result, bail};
use crate::image::{Id, Variable};
use crate::run::{Context, Object, Space};

#[rustfmt::skip]
pub(crate) fn has_built_in(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, NumWorkgroups | GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize
        | WorkgroupId | GlobalOffset | LocalInvocationId | GlobalInvocationId | LocalInvocationIndex
        | GlobalLinearId | WorkDim | SubgroupMaxSize | SubgroupSize | SubgroupLocalInvocationId
        | SubgroupId | NumSubgroups | NumEnqueuedSubgroups | SubgroupEqMask | SubgroupGeMask
        | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
}

impl Lowerer<'_, '_> {
    pub(super) fn built_in_value(&mut self, built_in: BuiltIn, ty: Id) -> Result<Operand> {
        let count = self.image.types.leaves(ty)?.len();
        let lanes =
            (0..count).map(|index| self.component(built_in, index)).collect::<Result<_>>()?;
        self.fitted(ty, lanes)
    }

    /// A copy in a private variable, for a use other than a plain load.
    pub(super) fn built_in_variable(
        &mut self,
        built_in: BuiltIn,
        variable: &Variable,
    ) -> Result<Pointer> {
        let object = Object { space: Space::Private, ..Object::of(self.image, variable) };
        let pointer = self.new_variable(variable.ty, object, variable.alignment)?;
        let value = self.built_in_value(built_in, variable.content)?;
        self.write(&pointer, &self.image.types.leaves(variable.content)?, &value.lanes);
        Ok(pointer)
    }

    /// A call such as `get_global_id(dimension)`.
    pub(super) fn built_in_call(
        &mut self,
        built_in: BuiltIn,
        ty: Id,
        arguments: &[Id],
    ) -> Result<Operand> {
        let Some(&dimension) = arguments.first() else { return self.built_in_value(built_in, ty) };
        let dimension = self.integer(dimension, false)?;
        let mut value =
            self.component(built_in, self.known(dimension).map_or(3, |known| known as usize))?;
        if self.known(dimension).is_none() {
            for index in 0..3 {
                let component = self.component(built_in, index)?;
                let is_wanted =
                    self.builder.ins().icmp_imm_u(IntCC::Equal, dimension, index as i64);
                value = self.builder.ins().select(is_wanted, component, value);
            }
        }
        self.fitted(ty, smallvec![value])
    }

    fn component(&mut self, built_in: BuiltIn, index: usize) -> Result<Value> {
        use BuiltIn as B;
        let size = u64::from(self.shared.variant.sub_group_size);
        Ok(match built_in {
            B::NumWorkgroups => self.dimension(offset_of!(Context, group_count), index, 1),
            B::GlobalSize => self.dimension(offset_of!(Context, global_size), index, 1),
            B::WorkgroupSize | B::EnqueuedWorkgroupSize => {
                self.dimension(offset_of!(Context, group_size), index, 1)
            }
            B::WorkgroupId => self.dimension(offset_of!(Context, group_id), index, 0),
            B::GlobalOffset => self.dimension(offset_of!(Context, offset), index, 0),
            B::LocalInvocationId if index < 3 => self.pseudo_value(Pseudo::LocalId(index)),
            B::LocalInvocationId => self.word(0),
            B::GlobalInvocationId => {
                let first = self.dimension(offset_of!(Context, first_id), index, 0);
                let local = self.component(B::LocalInvocationId, index)?;
                self.builder.ins().iadd(first, local)
            }
            B::LocalInvocationIndex => self.pseudo_value(Pseudo::Item),
            B::GlobalLinearId => self.global_linear_id()?,
            B::WorkDim => self.context_field(offset_of!(Context, dimensions)),
            B::SubgroupMaxSize => self.word(size),
            B::SubgroupSize => self.lane_count(),
            B::SubgroupLocalInvocationId => self.lane_id(),
            B::SubgroupId => {
                let item = self.pseudo_value(Pseudo::Item);
                self.builder.ins().ushr_imm_u(item, i64::from(size.ilog2()))
            }
            B::NumSubgroups | B::NumEnqueuedSubgroups => {
                let items = self.context_field(offset_of!(Context, items));
                let padded = self.advance(items, size - 1);
                self.builder.ins().ushr_imm_u(padded, i64::from(size.ilog2()))
            }
            B::SubgroupEqMask
            | B::SubgroupGeMask
            | B::SubgroupGtMask
            | B::SubgroupLeMask
            | B::SubgroupLtMask => {
                let mask = self.lane_mask(built_in);
                self.ballot_word(mask, index)
            }
            _ => bail!("the built-in {built_in:?} is not supported"),
        })
    }

    fn dimension(&mut self, field: usize, index: usize, beyond: u64) -> Value {
        if index < 3 { self.context_field(field + 8 * index) } else { self.word(beyond) }
    }

    fn global_linear_id(&mut self) -> Result<Value> {
        (0..3).rev().try_fold(self.word(0), |outer, index| {
            let size = self.component(BuiltIn::GlobalSize, index)?;
            let id = self.component(BuiltIn::GlobalInvocationId, index)?;
            let offset = self.component(BuiltIn::GlobalOffset, index)?;
            let start = self.builder.ins().imul(outer, size);
            let position = self.builder.ins().isub(id, offset);
            Ok(self.builder.ins().iadd(start, position))
        })
    }
}
