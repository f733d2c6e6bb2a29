//! The functions of Intel's explicit SIMD extension, ESIMD, that are more than arithmetic.

use spirv::Op;

use super::tiles::Arrangement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    ReadRegion,
    WriteRegion,
    /// Of a whole variable.
    LoadVariable,
    StoreVariable,
    /// A message to the load and store cache of Xe2 and Ponte Vecchio.
    Cached(Surface, Direction),
    CachedAtomic(Surface),
    /// The messages of older devices, which take addresses or a surface and offsets.
    Scattered(Surface, Direction),
    Channels(Surface, Direction),
    Atomic(Surface, Atomic),
    /// Its offset counts in so many bytes.
    Block(Surface, Direction, u8),
    /// A message whose descriptor the program has encoded.
    Raw(Direction),
    /// A block of an image.
    Media(Direction),
    Tile(Direction),
    /// A tile whose surface is described by a vector.
    DescribedTile(Direction, Arrangement),
    /// `dpas`: with its types in separate operands, packed into one, or that without an accumulator.
    Systolic,
    PackedSystolic {
        accumulates: bool,
    },
    /// `dp4`.
    DotOfFours,
    ReserveLocalMemory,
    Fence,
    CachedFence,
    Barrier,
    SplitBarrier,
    NamedBarrier,
    NamedArrival,
    /// `invoke_simd`.
    Invoke,
}

impl Intrinsic {
    pub(crate) fn is_named_barrier(self) -> bool {
        matches!(self, Self::NamedBarrier | Self::NamedArrival)
    }

    pub(crate) fn synchronises(self) -> bool {
        self.is_named_barrier() || matches!(self, Self::Barrier | Self::SplitBarrier | Self::Invoke)
    }

    pub(crate) fn is_atomic(self) -> bool {
        matches!(self, Self::CachedAtomic(_) | Self::Atomic(..))
    }

    pub(crate) fn takes_surface_index(self) -> bool {
        use Intrinsic::{Atomic, Block, Cached, CachedAtomic, Channels, Scattered};
        let (Cached(surface, _)
        | CachedAtomic(surface)
        | Scattered(surface, _)
        | Channels(surface, _)
        | Atomic(surface, _)
        | Block(surface, ..)) = self
        else {
            return false;
        };
        surface == Surface::Indexed
    }
}

/// The index that stands for local memory.
pub(crate) const LOCAL_SURFACE: u64 = 254;

/// What the offsets of a message count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Surface {
    /// They are addresses.
    Flat,
    Local,
    /// An operand names a buffer, or local memory.
    Indexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    Store,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    /// What this instruction does.
    Like(Op),
    SubtractFloat,
    CompareExchangeFloat,
}
