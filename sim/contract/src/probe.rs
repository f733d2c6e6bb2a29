//! What code shows to the checks that are off by default.

use crate::access::Access;
use crate::place::Place;

/// Each names its operands. A scalar's *shadow* is two operands: its unset bits, and its [`Tag`].
#[derive(Debug)]
pub enum Probe {
    /// An access that another work-item or command may conflict with: address, size, scope,
    /// semantics, and the value of each piece that it stores.
    Observe {
        access: Access,
        stored: Vec<Piece>,
        /// That of its argument, which says whether to make the request unless it is atomic.
        range: Option<usize>,
    },
    /// Scope, semantics.
    Synchronise(Barrier),
    /// An asynchronous copy starts.
    StartCopy,
    /// Address, size.
    Misaligned(Access),
    Misuse(Misuse),
    /// Answers the shadow of each piece at an address.
    ReadShadow(Vec<Piece>),
    /// Address, and the shadow of each piece.
    WriteShadow(Vec<Piece>),
    /// A private variable's life starts: address, size, and a word of what it then holds.
    Unset,
    /// A value with unset bits is used: its tag.
    Use(Use),
}

/// One scalar of an access.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub offset: u64,
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// Orders one work-item's accesses, and makes nobody wait.
    Fence,
    SubGroup,
    WorkGroup,
    /// A wait for asynchronous copies.
    Copies,
}

#[derive(Clone, Copy, Debug)]
pub enum Misuse {
    /// Only the lanes of the mask have come to something that takes a whole sub-group.
    PartialSubGroup(&'static str),
    /// The same for a matrix, which also needs the sub-group to have its full size.
    IncompleteSubGroup(&'static str),
    /// The index, and the number of members.
    BroadcastFromOutside,
    /// The index, and that of the first lane.
    BroadcastFromSeveral,
}

#[derive(Clone, Copy, Debug)]
pub enum Use {
    Branch,
    Address,
    Atomic,
    Print,
}

/// Says where a value's unset bits came from, and is zero if it has none. The low bits are a hash
/// of the origin, so compiled code can hold one. The greater of two serves for a value made of both.
pub type Tag = u32;

/// The bit that every tag has.
pub const TAGGED: Tag = 1 << 30;
/// The bit that says that a value is not just a copy of unset bytes.
pub const COMPUTED: Tag = TAGGED << 1;

pub fn tag(origin: impl std::hash::Hash) -> Tag {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    TAGGED | BuildHasherDefault::<DefaultHasher>::default().hash_one(origin) as Tag & (TAGGED - 1)
}

/// A private variable that lives in registers, or a value that an optimiser has left undefined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UnsetVariable {
    pub name: Option<String>,
    pub place: Place,
}

/// The bits of [`crate::context::Range::watch`].
pub const WATCH_ACCESSES: u32 = 1;
pub const WATCH_SHADOW: u32 = 2;
