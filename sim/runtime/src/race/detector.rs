//! Compares each access with those that its bytes remember.

use std::ops::Range;

use zesim_contract::{Barrier, Bundle};

use super::cells::{Cells, PAGE, Page, filled};
use super::order::Order;
use super::record::{LAST_TICK, Manner, Record, Scope};
use crate::operands::Run;

/// Two accesses to some bytes that nothing orders.
pub(crate) struct Conflict {
    pub(crate) old: Record,
    pub(crate) new: Record,
    pub(crate) bytes: Range<u64>,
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
        self.is_gone(old) || old.agrees_with(new) || self.is_plainly_ordered(old, new)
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
        let mut address = run.address;
        while address < run.end() {
            let page = self.cells.page(address, &mut self.last_pages[site]);
            page.fit(run.address | run.size);
            let (shift, stop) =
                (page.shift, run.end().min((address | (PAGE - 1)).saturating_add(1)));
            let (start, skipped) = (((address % PAGE) >> shift) as usize, address - run.address);
            let cells = start..start + ((stop - address) >> shift) as usize;
            let news =
                (0..).map(|index: u64| first.by_later((skipped + (index << shift)) >> item_shift));
            let are_settled = |row: &[Record]| {
                let olds = row.get(cells.clone()).unwrap_or_default();
                olds.iter().zip(news.clone()).all(|(&old, new)| horizon.is_settled(old, new))
            };
            let are_reads = !(manner.writes || page.has_updates);
            if !(are_settled(&page.exclusive)
                && (are_reads || are_settled(&page.early) && are_settled(&page.latest)))
            {
                for ((index, new), at) in
                    cells.clone().zip(news.clone()).zip((address..).step_by(1 << shift))
                {
                    let olds = [&page.exclusive, &page.early, &page.latest]
                        .map(|row| row.get(index).copied().unwrap_or_default());
                    self.conflicts.extend(conflict(
                        order,
                        horizon,
                        olds,
                        new,
                        at..at + (1 << shift),
                    ));
                }
            }
            remember(page, cells, news, horizon, manner);
            address = stop;
        }
    }
}

#[inline]
fn remember(
    page: &mut Page,
    cells: Range<usize>,
    news: impl Iterator<Item = Record>,
    horizon: Horizon,
    manner: Manner,
) {
    if manner.is_exclusive() {
        let exclusive = &mut filled(&mut page.exclusive, page.shift)[cells.clone()];
        exclusive.iter_mut().zip(news).for_each(|(cell, new)| *cell = new);
        for row in [&mut page.early, &mut page.latest] {
            row.get_mut(cells.clone()).into_iter().for_each(|it| it.fill(Record::default()));
        }
        return;
    }
    page.has_updates |= manner.writes;
    let early = &mut filled(&mut page.early, page.shift)[cells.clone()];
    for ((early, index), new) in early.iter_mut().zip(cells).zip(news) {
        // A work-item's plain read and its atomic update conflict with different things.
        let is_outdated = horizon.is_gone(*early)
            || horizon.is_plainly_ordered(*early, new)
                && (early.has_manner_of(new) || !early.has_maker_of(new));
        *if is_outdated { early } else { &mut filled(&mut page.latest, page.shift)[index] } = new;
    }
}

/// The conflict between the work-items that are furthest apart, if there is any.
#[inline(never)]
fn conflict(
    order: &mut Order,
    horizon: Horizon,
    olds: [Record; 3],
    new: Record,
    bytes: Range<u64>,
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
