//! What a link is given.

use crate::{Id, Module};

/// Leaves room for the ids that the linker makes up.
pub(super) const MOST_IDS: u32 = 1 << 27;

/// A module, and what messages call it.
#[derive(Clone, Copy, Debug)]
pub struct LinkInput<'a> {
    pub name: &'a str,
    pub module: &'a Module,
}

/// A driver sets the first two options, and reads [`Linked::unresolved`].
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions {
    /// Keep the exports, and what they reach, as well as the kernels.
    pub library: bool,
    /// Leave an import that no input defines in the output, instead of failing.
    pub allow_unresolved: bool,
    /// Keep one of several kernels with the same name and code, as a compiler's link does for a
    /// template that two source files use. Drivers refuse them.
    pub merge_kernels: bool,
}

/// An id in one of the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub input: usize,
    pub id: Id,
}

impl Place {
    /// Another id in the same input.
    pub fn with(self, id: Id) -> Self {
        Self { id, ..self }
    }
}
