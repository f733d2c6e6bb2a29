//! The arguments of an intrinsic.

use smallvec::smallvec;

use crate::decode::Id;
use crate::error::{Result, ensure, error};
use crate::ir::Value;
use crate::lower::lowerer::Lowerer;
use crate::lower::state::Vector;
use crate::ops::Shape;

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub(super) ids: &'a [Id],
    /// The type of the result.
    pub(super) result: Id,
}

impl Arguments<'_> {
    pub(super) fn id(self, index: usize) -> Result<Id> {
        self.ids.get(index).copied().ok_or_else(|| error!("an argument is missing"))
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn vector_argument(&mut self, call: Arguments<'_>, index: usize) -> Result<Vector> {
        self.any_vector(call.id(index)?)
    }

    /// As an `I64`.
    pub(super) fn number_argument(
        &mut self,
        call: Arguments<'_>,
        index: usize,
        is_signed: bool,
    ) -> Result<Value> {
        self.integer(call.id(index)?, is_signed)
    }

    pub(super) fn constant_argument(&mut self, call: Arguments<'_>, index: usize) -> Result<u64> {
        let value = self.number_argument(call, index, false)?;
        self.known(value).ok_or_else(|| error!("argument {index} must be a constant"))
    }

    /// The argument that a load gives where it is masked off, if the intrinsic has one there.
    pub(super) fn old_value(
        &mut self,
        call: Arguments<'_>,
        index: Option<usize>,
    ) -> Result<Vector> {
        let shape @ Shape { scalar, components } = self.shape_of(call.result)?;
        let Some(&id) = index.and_then(|index| call.ids.get(index)) else {
            return Ok(Vector::held(
                scalar,
                smallvec![self.unset_value(scalar.machine_type()); components],
            ));
        };
        let old = self.any_vector(id)?;
        ensure!(old.shape() == shape, "the old value does not have the result's type");
        Ok(old)
    }

    /// Whether the first component of a predicate is set.
    pub(super) fn first_is_set(&mut self, predicate: &Vector) -> Result<Value> {
        let first = self.word(0);
        let value = self.component_at(predicate, first)?;
        Ok(self.truth(value))
    }
}
