//! One access, in eight bytes.

use zesim_contract::limits::GROUP_ITEMS;

const MANNER_BITS: u32 = 4;
const ITEM_BITS: u32 = GROUP_ITEMS.ilog2();
const SITE_BITS: u32 = 14;
const TICK_SHIFT: u32 = MANNER_BITS + ITEM_BITS + SITE_BITS;

pub(crate) const SITES: usize = 1 << SITE_BITS;
pub(super) const LAST_TICK: u64 = u64::MAX >> TICK_SHIFT;

/// With whom an access is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scope {
    Item,
    SubGroup,
    Group,
    Device,
}

impl Scope {
    pub(crate) fn of(scope: u64) -> Self {
        match spirv::Scope::from_u32(scope as u32) {
            Some(spirv::Scope::Invocation) => Self::Item,
            Some(spirv::Scope::Subgroup) => Self::SubGroup,
            Some(spirv::Scope::Workgroup) => Self::Group,
            _ => Self::Device,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Manner {
    pub(crate) scope: Scope,
    pub(crate) writes: bool,
    pub(crate) is_asynchronous: bool,
}

impl Manner {
    /// Whether it conflicts with every other access.
    pub(crate) fn is_exclusive(self) -> bool {
        self.writes && self.scope == Scope::Item
    }
}

/// Zero stands for no access. Records are in the order of their ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Record(u64);

impl Record {
    #[inline]
    pub(super) fn new(tick: u64, site: usize, item: u64, manner: Manner) -> Self {
        let manner = manner.scope as u64
            | u64::from(manner.writes) << 2
            | u64::from(manner.is_asynchronous) << 3;
        Self(tick << TICK_SHIFT | ((site as u64) << ITEM_BITS | item) << MANNER_BITS | manner)
    }

    /// The same access by the work-item that is this much further on.
    #[inline]
    pub(super) fn by_later(self, items: u64) -> Self {
        Self(self.0 + (items << MANNER_BITS))
    }

    #[inline]
    pub(crate) fn tick(self) -> u64 {
        self.0 >> TICK_SHIFT
    }

    pub(crate) fn site(self) -> usize {
        (self.0 >> (MANNER_BITS + ITEM_BITS)) as usize % SITES
    }

    /// Its index in its group.
    #[inline]
    pub(crate) fn item(self) -> u64 {
        (self.0 >> MANNER_BITS) % GROUP_ITEMS as u64
    }

    #[inline]
    pub(crate) fn manner(self) -> Manner {
        Manner {
            scope: [Scope::Item, Scope::SubGroup, Scope::Group, Scope::Device][self.0 as usize % 4],
            writes: self.0 & 4 != 0,
            is_asynchronous: self.0 & 8 != 0,
        }
    }

    /// Whether both only read, or both are atomic for the whole device.
    #[inline]
    pub(super) fn agrees_with(self, other: Self) -> bool {
        (self.0 | other.0) & 4 == 0 || self.0 & other.0 & 3 == Scope::Device as u64
    }

    #[inline]
    pub(super) fn has_manner_of(self, other: Self) -> bool {
        (self.0 ^ other.0).trailing_zeros() >= MANNER_BITS
    }

    /// Whether one work-item has made both, or both are part of the copies that it stands for.
    #[inline]
    pub(super) fn has_maker_of(self, other: Self) -> bool {
        (self.0 ^ other.0) & ((GROUP_ITEMS as u64 - 1) << MANNER_BITS | 8) == 0
    }
}
