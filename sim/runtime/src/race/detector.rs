//! Compares each access with those that its bytes remember.

use zesim_contract::{Barrier, Bundle};

use super::cells::{Cells, PAGE, put};
use super::order::Order;
use super::record::{LAST_TICK, Manner, Record, Scope};
use crate::operands::Run;

/// Two accesses to some bytes that nothing orders.
pub(crate) struct Conflict {
    pub(crate) old: Record,
    pub(crate) new: Record,
    pub(crate) bytes: std::ops::Range<u64>,
    /// The narrowest scope that holds both work-items.
    pub(crate) distance: Scope,
}

#[derive(Default)]
pub(crate) struct Detector {
    order: Order,
    cells: Cells,
    /// The first tick of each group so far.
    group_starts: Vec<u64>,
    /// For each site, the page that it touched last.
    last_pages: Vec<(u64, u32)>,
    /// Those that the caller has yet to take.
    pub(crate) conflicts: Vec<Conflict>,
}

/// What settles most comparisons without a look at the rest of the order.
#[derive(Clone, Copy)]
struct Horizon {
    /// Accesses before this tick are none, or were to an earlier group's local memory.
    oldest: u64,
    group_start: u64,
    floors: [u64; 2],
    is_local: bool,
}

impl Horizon {
    #[inline]
    fn is_gone(self, old: Record) -> bool {
        old.tick() < self.oldest
    }

    #[inline]
    fn is_plainly_ordered(self, old: Record, new: Record) -> bool {
        let manner = old.manner();
        let floor = if manner.writes { self.floors[1] } else { self.floors[0] };
        old.tick() >= self.group_start
            && (old.has_maker_of(new) || old.tick() < floor && !manner.is_asynchronous)
    }

    #[inline]
    fn is_settled(self, old: Record, new: Record) -> bool {
        let are_reads = !(old.manner().writes || new.manner().writes);
        self.is_gone(old) || are_reads || self.is_plainly_ordered(old, new)
    }
}

impl Detector {
    pub(crate) fn new(items: u64, sub_group_size: u64, has_atomics: bool) -> Self {
        Self { order: Order::new(items, sub_group_size, has_atomics), ..Self::default() }
    }

    pub(crate) fn begin_group(&mut self) {
        self.order.begin_group();
        self.group_starts.push(self.order.tick);
    }

    /// The index of the group that made an access.
    pub(crate) fn group_of(&self, record: Record) -> u64 {
        self.group_starts.partition_point(|&start| start <= record.tick()) as u64 - 1
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.order.tick == LAST_TICK
    }

    pub(crate) fn tells_lanes_apart(&self, bundle: &Bundle) -> bool {
        self.order.tells_lanes_apart(bundle.index)
    }

    pub(crate) fn synchronise(
        &mut self,
        barrier: Barrier,
        bundle: &Bundle,
        mask: u64,
        order: [u64; 2],
    ) {
        self.order.synchronise(barrier, bundle, mask, order);
    }

    /// One work-item's atomic access. `run.first` is that one's index in its group.
    pub(crate) fn atomic(
        &mut self,
        site: usize,
        manner: Manner,
        run: Run,
        is_local: bool,
        (reads, semantics): (bool, u64),
    ) {
        if reads {
            self.order.read_atomically(run.first, run.address, manner.scope, semantics);
        }
        self.access(site, manner, run, is_local);
        if manner.writes {
            self.order.write_atomically(run.first, run.address, manner.scope, semantics);
        }
    }

    /// The accesses of neighbouring work-items, of which `run.first` is the first's index in its group.
    #[inline]
    pub(crate) fn access(&mut self, site: usize, manner: Manner, run: Run, is_local: bool) {
        let order = &mut self.order;
        order.has_plain_accesses |= manner.scope == Scope::Item;
        if self.last_pages.len() <= site {
            self.last_pages.resize(site + 1, (0, 0));
        }
        let (group_start, floors) = (order.group_start, order.floors(is_local));
        let horizon = Horizon {
            oldest: if is_local { group_start } else { 1 },
            group_start,
            floors,
            is_local,
        };
        let first = Record::new(order.tick, site, run.first, manner);
        // A run of several has a size that is a power of two.
        let item_shift = if run.count > 1 { run.size.trailing_zeros() } else { u64::BITS - 1 };
        let (mut address, end) = (run.address, run.address.saturating_add(run.bytes()));
        while address < end {
            let page = self.cells.page(address, &mut self.last_pages[site]);
            page.fit(run.address | run.size);
            let (shift, stop) = (page.shift, end.min((address | (PAGE - 1)).saturating_add(1)));
            while address < stop {
                let index = ((address % PAGE) >> shift) as usize;
                let new = first.by_later((address - run.address) >> item_shift);
                let olds @ [_, early, _] = [&page.exclusive, &page.early, &page.latest]
                    .map(|row| row.get(index).copied().unwrap_or_default());
                if !olds.iter().all(|&old| horizon.is_settled(old, new)) {
                    let bytes = address..address + (1 << shift);
                    self.conflicts.extend(conflict(order, horizon, olds, new, bytes));
                }
                if manner.is_exclusive() {
                    put(&mut page.exclusive, shift, index, new);
                    for row in [&mut page.early, &mut page.latest] {
                        row.get_mut(index).into_iter().for_each(|it| *it = Record::default());
                    }
                } else {
                    // A work-item's plain read and its atomic update conflict with different things.
                    let stands_for_early = horizon.is_gone(early)
                        || horizon.is_plainly_ordered(early, new)
                            && (early.has_manner_of(new) || !early.has_maker_of(new));
                    put(
                        if stands_for_early { &mut page.early } else { &mut page.latest },
                        shift,
                        index,
                        new,
                    );
                }
                address += 1 << shift;
            }
        }
    }
}

/// The conflict between the work-items that are furthest apart, if there is any.
#[inline(never)]
fn conflict(
    order: &mut Order,
    horizon: Horizon,
    olds: [Record; 3],
    new: Record,
    bytes: std::ops::Range<u64>,
) -> Option<Conflict> {
    let unordered =
        olds.into_iter().filter(|&old| !horizon.is_settled(old, new)).filter_map(|old| {
            let distance = order.distance(old, new);
            let are_atomic = old.manner().scope.min(new.manner().scope) >= distance;
            (!are_atomic && !order.is_ordered(old, new, horizon.is_local))
                .then_some((distance, old))
        });
    let (distance, old) = unordered.max_by_key(|it| it.0)?;
    Some(Conflict { old, new, bytes, distance })
}
