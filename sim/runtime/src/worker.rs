//! One thread's share of a launch: its state, and its view of the context.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use zesim_contract::debug::ItemIds;
use zesim_contract::{Bundle, Context, Object, Place, Tag};
use zesim_control::finding;

use crate::arena::Arena;
use crate::code::{Code, Resident};
use crate::footprint::Touched;
use crate::job::Job;
use crate::launch::Allocation;
use crate::ledger::Entry;
use crate::race::Races;
use crate::unset::{Shadow, Tracked};

/// An allocation, or a variable and where it starts.
#[derive(Clone)]
pub(crate) enum Memory {
    Allocation(Allocation),
    Object(u64, Arc<Object>),
    /// A private variable, and how far apart the lanes' copies are.
    Private(u64, Arc<Object>, u64),
}

/// A bundle of which only some lanes have come to a cut.
pub(crate) struct Partial {
    pub(crate) bundle: usize,
    pub(crate) lanes: u64,
    /// The cut that the first of the others is bound for, if there is one.
    pub(crate) elsewhere: Option<Place>,
}

#[derive(Default)]
pub(crate) struct Watched {
    /// Whether `race` must see the accesses.
    pub(crate) may_race: bool,
    /// Whether `usage` has been given a read, a write and an atomic access.
    pub(crate) has_sample: [bool; 3],
}

/// The start and size of some memory, and its shadow if it has one.
type KnownShadow = (u64, u64, Option<Arc<Tracked>>);

#[derive(Default)]
pub(crate) struct State {
    /// The context's ranges that this launch has filled.
    pub(crate) filled: Vec<usize>,
    /// The allocations that were used last, which saves asking the shared table.
    pub(crate) recent: Vec<Memory>,
    /// The functions that have been called through pointers.
    pub(crate) callees: FxHashMap<u64, Arc<Code>>,
    /// The programs that have been reached through pointers.
    pub(crate) programs: Vec<Arc<dyn Resident>>,
    /// Where each bundle that is made to pass its turns really waits.
    pub(crate) parked: Vec<(usize, usize)>,
    pub(crate) partials: Vec<Partial>,
    /// How many barriers of device scope each bundle has passed.
    pub(crate) meetings: FxHashMap<u64, u64>,
    pub(crate) entries: Vec<Entry>,
    /// For each site and kind of fault, its index in `entries`.
    pub(crate) known: FxHashMap<(usize, u64), usize>,
    /// One for each argument range.
    pub(crate) watched: Vec<Watched>,
    /// The asynchronous copies that have not been waited for: bundle, request, and who made it.
    pub(crate) open_copies: Vec<(u64, u32, finding::Access)>,
    /// Every byte of a local variable below this address is set.
    pub(crate) local_set_below: u64,
    /// For a request and an allocation, the tag of the unset bytes that it reads there.
    pub(crate) tags: FxHashMap<(usize, u64), Tag>,
    /// For each request that counts a block, the work-items so far.
    pub(crate) counts: FxHashMap<usize, u64>,
    /// What a debugger reads the ids of the group's work-items from.
    pub(crate) item_ids: Vec<ItemIds>,
}

pub(crate) struct Worker<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) arena: &'a Arena,
    /// Where the bundles' frames start, and those of called functions, and where these end.
    pub(crate) frames: u64,
    pub(crate) stack: u64,
    pub(crate) end: u64,
    pub(crate) state: RefCell<State>,
    pub(crate) touched: RefCell<Touched>,
    pub(crate) races: RefCell<Races>,
    /// With `uninit`, the shadow of local and private memory.
    pub(crate) own_shadow: Option<Shadow>,
    /// Those of the memory that was used last.
    pub(crate) shadows: RefCell<Vec<KnownShadow>>,
}

impl Worker<'_> {
    /// `work` must not run compiled code, nor come here again.
    #[inline]
    pub(crate) fn with_context<T>(&self, work: impl FnOnce(&mut Context) -> T) -> T {
        // SAFETY: the arena is this thread's alone, any bytes are a valid context, and compiled code
        // that may be waiting for us holds no reference.
        work(unsafe { &mut *self.arena.context() })
    }

    /// The bundle that has made the request in hand.
    #[inline]
    pub(crate) fn bundle(&self) -> Bundle {
        self.with_context(|context| {
            let index = (context.bundle - context.bundles.as_ptr() as usize) / size_of::<Bundle>();
            context.bundles[index]
        })
    }

    /// The index of the group in hand.
    pub(crate) fn group(&self) -> u64 {
        self.with_context(|it| {
            it.group_id[0]
                + it.group_count[0] * (it.group_id[1] + it.group_count[1] * it.group_id[2])
        })
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.arena.stop_flag().load(Ordering::Relaxed) != 0
    }

    pub(crate) fn stop(&self) {
        self.arena.stop_flag().store(1, Ordering::Relaxed);
    }

    /// Calls `work` with the code that holds an address, and the offset there.
    pub(crate) fn with_code<T>(
        &self,
        address: usize,
        work: impl FnOnce(&Arc<Code>, usize) -> T,
    ) -> Option<T> {
        let state = self.state.borrow();
        let mut all = std::iter::once(self.job.code).chain(state.callees.values());
        let (code, offset) = all.find_map(|code| Some((code, code.offset_of(address)?)))?;
        Some(work(code, offset))
    }

    pub(crate) fn keep_alive(&self, program: Arc<dyn Resident>) {
        let programs = &mut self.state.borrow_mut().programs;
        if !programs.iter().any(|known| Arc::ptr_eq(known, &program)) {
            programs.push(program);
        }
    }
}
