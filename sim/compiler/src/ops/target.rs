//! What an operation needs from the function that it is compiled into.

use zesim_contract::{AccessKind, Action};

use crate::ir::{Builder, Type, Value};

/// An update is atomic, in the strongest order.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) kind: AccessKind,
    pub(crate) size: u32,
    pub(crate) alignment: u32,
}

/// An address, and the access that has been described for it.
#[derive(Clone, Copy)]
pub(crate) struct Accessed {
    pub(crate) access: Value,
    pub(crate) address: Value,
}

pub(crate) trait Target {
    fn builder(&mut self) -> &mut Builder;

    /// Starts an access `offset` (an `I64`) bytes past the pointer that is operand number `operand`.
    fn open(&mut self, operand: usize, offset: Value, extent: Extent) -> Accessed;

    /// How many bytes (an `I64`) can be read from the pointer that is operand number `operand`:
    /// none if it is wild, `u64::MAX` if checks are off. It never faults.
    fn readable_bytes(&mut self, operand: usize) -> Value;

    /// The host's answer.
    fn ask(&mut self, action: Action, operands: &[Value], ty: Type) -> Value;
}
