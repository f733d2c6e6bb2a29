//! The code that is described.

use std::ops::Range;

use gimli::{Encoding, Format, Register, X86_64};
use zesim_contract::debug::{DebugMap, Static};
use zesim_spirv::debug::DebugInfo;

pub(crate) const ENCODING: Encoding =
    Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// The registers that generated code keeps these in.
pub(crate) const FRAME: Register = X86_64::RBP;
pub(crate) const BUNDLE: Register = X86_64::R14;
pub(crate) const CONTEXT: Register = X86_64::R15;

pub struct Subject<'a> {
    pub map: &'a DebugMap,
    pub addresses: Range<u64>,
    /// Of the modules that it was compiled from.
    pub modules: &'a [&'a DebugInfo],
    /// Where a variable is, unless that is in local memory.
    pub address_of: &'a dyn Fn(&Static) -> Option<u64>,
}

impl Subject<'_> {
    pub(crate) fn address(&self, offset: usize) -> u64 {
        self.addresses.start + offset as u64
    }
}
