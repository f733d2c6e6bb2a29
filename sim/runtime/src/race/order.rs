//! Which earlier accesses are ordered before those that the group in hand makes now.

use rustc_hash::FxHashMap;
use spirv::MemorySemantics as Semantics;
use zesim_contract::{Barrier, Bundle};

use super::record::{LAST_TICK, Record, Scope};
use super::releases::{Knowledge, Release, Releases};
use crate::operands::lanes_of;

const ACQUIRES: Semantics =
    Semantics::ACQUIRE.union(Semantics::ACQUIRE_RELEASE).union(Semantics::SEQUENTIALLY_CONSISTENT);
const RELEASES: Semantics =
    Semantics::RELEASE.union(Semantics::ACQUIRE_RELEASE).union(Semantics::SEQUENTIALLY_CONSISTENT);

/// The ticks of the last barriers. Any barrier orders reads; for writes it must name the memory.
#[derive(Clone, Copy, Default)]
struct Barriers {
    reads: u64,
    global_writes: u64,
    local_writes: u64,
}

impl Barriers {
    fn pass(&mut self, tick: u64, semantics: Semantics) {
        self.reads = tick;
        if semantics.contains(Semantics::CROSS_WORKGROUP_MEMORY) {
            self.global_writes = tick;
        }
        if semantics.contains(Semantics::WORKGROUP_MEMORY) {
            self.local_writes = tick;
        }
    }

    #[inline]
    fn ticks(&self, is_local: bool) -> [u64; 2] {
        [self.reads, if is_local { self.local_writes } else { self.global_writes }]
    }
}

#[derive(Clone, Default)]
struct SubGroup {
    whole: Barriers,
    /// Those that only some lanes have passed, with their masks.
    partial: Vec<(u64, Barriers)>,
    /// How many of its group's barriers it has passed.
    passed: u64,
    /// The tick of its last wait for asynchronous copies.
    waited: u64,
}

/// Knowledge that passes within a group, and between groups.
type ByScope = [Knowledge; 2];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Item {
    known: Knowledge,
    /// What its release fences would have a relaxed store publish.
    fenced: ByScope,
    /// What its relaxed loads would have an acquire fence learn.
    pending: ByScope,
}

#[derive(Clone, Copy, Default)]
struct Location {
    published: ByScope,
    /// The start of the group that the narrower knowledge is for.
    group_start: u64,
}

#[derive(Default)]
pub(super) struct Order {
    pub(super) tick: u64,
    pub(super) group_start: u64,
    pub(super) sub_group_size: u64,
    /// Whether the group has made an access that a release would matter for.
    pub(super) has_plain_accesses: bool,
    /// Without atomics, nothing is ever learnt from a release.
    has_atomics: bool,
    barriers: Barriers,
    passed: u64,
    sub_groups: Vec<SubGroup>,
    items: Vec<Item>,
    locations: FxHashMap<u64, Location>,
    releases: Releases,
}

/// The indexes into [`ByScope`] that a scope reaches.
fn levels(scope: Scope) -> std::ops::Range<usize> {
    0..1 + usize::from(scope == Scope::Device)
}

impl Order {
    pub(super) fn new(items: u64, sub_group_size: u64, has_atomics: bool) -> Self {
        Self {
            sub_group_size,
            has_atomics,
            sub_groups: vec![SubGroup::default(); items.div_ceil(sub_group_size) as usize],
            items: vec![Item::default(); items as usize],
            ..Self::default()
        }
    }

    fn advance(&mut self) -> u64 {
        self.tick = LAST_TICK.min(self.tick + 1);
        self.tick
    }

    pub(super) fn begin_group(&mut self) {
        (self.group_start, self.has_plain_accesses) = (self.advance(), false);
        for sub_group in &mut self.sub_groups {
            sub_group.partial.clear();
            sub_group.passed = self.passed;
        }
        if !self.releases.is_empty() {
            self.items.fill(Item::default());
        }
    }

    /// Whether the lanes of a sub-group can differ in what is ordered before them.
    pub(super) fn tells_lanes_apart(&self, bundle: u64) -> bool {
        !self.releases.is_empty() || !self.sub_groups[bundle as usize].partial.is_empty()
    }

    /// The group's reads and writes before these ticks are ordered before any of its later accesses.
    #[inline]
    pub(super) fn floors(&self, is_local: bool) -> [u64; 2] {
        self.barriers.ticks(is_local)
    }

    /// The narrowest scope that holds the makers of both.
    pub(super) fn distance(&self, old: Record, new: Record) -> Scope {
        if old.tick() < self.group_start {
            Scope::Device
        } else if old.item() / self.sub_group_size != new.item() / self.sub_group_size {
            Scope::Group
        } else {
            Scope::SubGroup
        }
    }

    pub(super) fn is_ordered(&mut self, old: Record, new: Record, is_local: bool) -> bool {
        let (size, class) = (self.sub_group_size, usize::from(old.manner().writes));
        let sub_group = &self.sub_groups[(old.item() / size) as usize];
        let has_passed = |barriers: &Barriers| old.tick() < barriers.ticks(is_local)[class];
        let lanes = 1 << (old.item() % size) | 1 << (new.item() % size);
        let distance = self.distance(old, new);
        if distance < Scope::Device && old.manner().is_asynchronous {
            return old.has_maker_of(new) || old.tick() < sub_group.waited;
        }
        let known = self.items[new.item() as usize].known;
        distance < Scope::Device && (old.has_maker_of(new) || has_passed(&self.barriers))
            || distance == Scope::SubGroup
                && (has_passed(&sub_group.whole)
                    || sub_group
                        .partial
                        .iter()
                        .any(|it| it.0 & lanes == lanes && has_passed(&it.1)))
            || known != 0 && self.releases.knows(known, old, size)
    }

    fn release(&mut self, item: u64) -> Knowledge {
        let known = self.items[item as usize].known;
        if !self.has_plain_accesses {
            return known;
        }
        let (tick, own) = (self.advance(), &self.sub_groups[(item / self.sub_group_size) as usize]);
        let (group, sub_group) = (self.barriers.ticks(false), own.whole.ticks(false));
        let release = Release { group_start: self.group_start, item, group, sub_group };
        self.items[item as usize].known = self.releases.release(tick, release, known);
        self.items[item as usize].known
    }

    fn location(&self, address: u64) -> ByScope {
        let location = self.locations.get(&address).copied().unwrap_or_default();
        let [near, far] = location.published;
        [if location.group_start == self.group_start { near } else { 0 }, far]
    }

    pub(super) fn read_atomically(
        &mut self,
        item: u64,
        address: u64,
        scope: Scope,
        semantics: u64,
    ) {
        if self.locations.is_empty() {
            return;
        }
        let (published, own) = (self.location(address), &mut self.items[item as usize]);
        for level in levels(scope) {
            let acquires = Semantics::from_bits_truncate(semantics as u32).intersects(ACQUIRES);
            let learner = if acquires { &mut own.known } else { &mut own.pending[level] };
            *learner = self.releases.join(*learner, published[level]);
        }
    }

    pub(super) fn write_atomically(
        &mut self,
        item: u64,
        address: u64,
        scope: Scope,
        semantics: u64,
    ) {
        let released = match Semantics::from_bits_truncate(semantics as u32).intersects(RELEASES) {
            true => [self.release(item); 2],
            false => self.items[item as usize].fenced,
        };
        if released != [0; 2] {
            let mut published = self.location(address);
            levels(scope)
                .for_each(|it| published[it] = self.releases.join(published[it], released[it]));
            self.locations.insert(address, Location { published, group_start: self.group_start });
        }
    }

    fn fence(&mut self, item: u64, scope: Scope, semantics: Semantics) {
        if semantics.intersects(ACQUIRES) {
            let own = &mut self.items[item as usize];
            levels(scope).for_each(|it| own.known = self.releases.join(own.known, own.pending[it]));
        }
        if semantics.intersects(RELEASES) {
            let released = self.release(item);
            self.items[item as usize].fenced[levels(scope)].fill(released);
        }
    }

    /// At a barrier, work-items pool what they know, and then each makes its fence.
    fn meet(
        &mut self,
        items: impl Iterator<Item = u64> + Clone,
        scope: Scope,
        semantics: Semantics,
    ) {
        // Within the group, the barrier's own ticks tell as much as a fence would.
        if !self.has_atomics || self.releases.is_empty() && scope < Scope::Device {
            return;
        }
        let Some(first) = items.clone().next() else { return };
        let (mut pooled, mut last) = (Item::default(), Item::default());
        for item in items.clone().map(|item| self.items[item as usize]) {
            if item != std::mem::replace(&mut last, item) {
                let mut join =
                    |x: ByScope, y: ByScope| [0, 1].map(|it| self.releases.join(x[it], y[it]));
                (pooled.fenced, pooled.pending) =
                    (join(pooled.fenced, item.fenced), join(pooled.pending, item.pending));
                pooled.known = self.releases.join(pooled.known, item.known);
            }
        }
        self.items[first as usize] = pooled;
        if scope == Scope::Device {
            self.fence(first, scope, semantics);
        }
        let pooled = self.items[first as usize];
        items.for_each(|item| self.items[item as usize] = pooled);
    }

    pub(super) fn synchronise(
        &mut self,
        barrier: Barrier,
        bundle: &Bundle,
        mask: u64,
        [scope, semantics]: [u64; 2],
    ) {
        let (scope, semantics) =
            (Scope::of(scope), Semantics::from_bits_truncate(semantics as u32));
        let (index, items) =
            (bundle.index as usize, lanes_of(mask).map(|lane| bundle.first_item + lane));
        match barrier {
            Barrier::Copies => self.sub_groups[index].waited = self.advance(),
            // The first to go on does it for all, since by then all have arrived.
            Barrier::WorkGroup => {
                if self.sub_groups[index].passed == self.passed {
                    let tick = self.advance();
                    self.barriers.pass(tick, semantics);
                    self.passed += 1;
                    self.meet(0..self.items.len() as u64, scope, semantics);
                }
                self.sub_groups[index].passed = self.passed;
            }
            Barrier::Fence if scope > Scope::SubGroup => {
                if self.has_atomics {
                    items.for_each(|item| self.fence(item, scope, semantics));
                }
            }
            // DPC++ makes the barrier of part of a sub-group from a fence of that scope.
            Barrier::SubGroup | Barrier::Fence => {
                let (tick, SubGroup { whole, partial, .. }) =
                    (self.advance(), &mut self.sub_groups[index]);
                if mask == bundle.present {
                    whole.pass(tick, semantics);
                } else {
                    let known = partial.iter().position(|it| it.0 == mask);
                    let mut barriers =
                        known.map(|at| partial.swap_remove(at).1).unwrap_or_default();
                    barriers.pass(tick, semantics);
                    partial.push((mask, barriers));
                }
                self.meet(items, scope, semantics);
            }
        }
    }
}
