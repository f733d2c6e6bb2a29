//! What the compiler knows of one access to memory.

use std::sync::Arc;

use crate::object::{Object, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Write,
    /// An atomic operation that reads and writes.
    Update,
}

impl AccessKind {
    pub fn reads(self) -> bool {
        self != Self::Write
    }

    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// What a pointer was derived from.
#[derive(Clone, Debug)]
pub enum Provenance {
    Unknown,
    /// A pointer that the host passed, whose allocation is known only at the launch.
    Argument,
    Object(Arc<Object>),
}

/// The address, size, base, scope and order are values, since unoptimised code computes them all.
#[derive(Clone, Debug)]
pub struct Access {
    /// The same for every copy that the optimiser makes of it.
    pub number: u32,
    pub kind: AccessKind,
    /// `None` for a generic pointer of unknown provenance.
    pub space: Option<Space>,
    pub provenance: Provenance,
    /// What the instruction claims or needs.
    pub alignment: u32,
    pub is_atomic: bool,
    pub is_volatile: bool,
    /// It is part of an asynchronous copy, which belongs to the whole group.
    pub is_asynchronous: bool,
    /// Whether it is sure to lie within its object.
    pub is_inside: bool,
}

impl Access {
    /// A read of memory that is sure to be there.
    pub fn unchecked_read(space: Space) -> Self {
        Self {
            number: 0,
            kind: AccessKind::Read,
            space: Some(space),
            provenance: Provenance::Unknown,
            alignment: 1,
            is_atomic: false,
            is_volatile: false,
            is_asynchronous: false,
            is_inside: true,
        }
    }

    /// Whether it writes through a pointer to constant memory, wherever that points.
    pub fn is_forbidden(&self) -> bool {
        self.kind.writes() && self.space == Some(Space::Constant)
    }
}
