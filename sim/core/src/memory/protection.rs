//! Pages that the host may not touch and commands may, at the same addresses.
//!
//! Where the processor has protection keys, such pages carry a key that only a command's threads
//! open. Otherwise they lose their rights for everyone: a command's first access faults and lifts
//! the protection, which returns once no command runs.

use super::fault::{self, PageFault};
use super::os::READ_WRITE;
use super::runs::Runs;
use libc::{PROT_NONE, PROT_READ, c_void};
use parking_lot::Mutex;
use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

unsafe extern "C" {
    safe fn pkey_alloc(flags: u32, rights: u32) -> i32;
    fn pkey_set(key: i32, rights: u32) -> i32;
    fn pkey_mprotect(address: *mut c_void, size: usize, rights: i32, key: i32) -> i32;
}

const KEY_CLOSED: u32 = 1;
/// Changing rights takes time for each page, so commands' first few faults lift only this much.
const NEIGHBOURHOOD: usize = 16 << 10;
const SMALL_LIFTS: usize = 4;

/// Every thread starts with it closed.
static KEY: LazyLock<Option<i32>> =
    LazyLock::new(|| Some(pkey_alloc(0, KEY_CLOSED)).filter(|&key| key > 0));

/// Whether the host stays out of pages that a running command has touched.
pub(crate) fn watches_during_commands() -> bool {
    KEY.is_some()
}

thread_local! {
    static RUNS_COMMAND: Cell<bool> = const { Cell::new(false) };
    /// The address and the generation of this thread's last fault on an unprotected page.
    static RETRIED: Cell<(usize, u64)> = const { Cell::new((0, 0)) };
}

/// What the host must not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forbid {
    Writes,
    All,
}

pub(super) struct Protection {
    /// Without that, pages are protected only for a moment, by `freeze`.
    watches: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    forbidden: Runs<Forbid>,
    lifted: Vec<Range<usize>>,
    commands: usize,
    /// Counts the changes of rights.
    generation: u64,
}

pub(super) enum Verdict {
    Retry,
    HostTouched,
    NotOurs,
}

/// This thread may touch protected pages until it is dropped.
pub(crate) struct Open<'a> {
    protection: Option<&'a Protection>,
    was_open: bool,
}

impl Protection {
    pub fn new(watches: bool) -> Self {
        Self { watches, state: Mutex::default() }
    }

    /// The pages must be those of our own blocks.
    pub fn set(&self, pages: &Range<usize>, forbid: Option<Forbid>) {
        if !self.watches {
            return;
        }
        fault::take_signal();
        let mut state = self.state.lock();
        if forbid.is_some() || state.forbidden.within(pages).next().is_some() {
            state.forbidden.set(pages, forbid);
            state.generation += 1;
            self.apply(pages, forbid);
        }
    }

    /// Runs `replace` while writes to the pages wait for it, and then restores their rights.
    pub fn freeze<T>(&self, pages: &Range<usize>, replace: impl FnOnce() -> T) -> T {
        fault::take_signal();
        let mut state = self.state.lock();
        state.generation += 1;
        self.apply(pages, Some(Forbid::Writes));
        let outcome = replace();
        self.apply(pages, None);
        self.restore(&state, pages);
        outcome
    }

    pub fn open(&self) -> Open<'_> {
        let protection = self.watches.then_some(self);
        if self.watches {
            fault::take_signal();
            self.state.lock().commands += 1;
        }
        Open { protection, was_open: self.watches && set_thread_open(true) }
    }

    /// For a thread that only ever runs commands, while another holds an `Open`.
    pub fn open_for_good(&self) {
        if self.watches {
            set_thread_open(true);
        }
    }

    /// For a fault in one of our blocks.
    pub fn judge(&self, fault: PageFault) -> Verdict {
        let mut state = self.state.lock();
        match state.forbidden.at(fault.address) {
            Some((mut pages, _)) if RUNS_COMMAND.get() => {
                if state.lifted.len() < SMALL_LIFTS {
                    let start = fault.address - fault.address % NEIGHBOURHOOD;
                    pages = pages.start.max(start)..pages.end.min(start + NEIGHBOURHOOD);
                }
                self.apply(&pages, None);
                state.lifted.push(pages);
                Verdict::Retry
            }
            Some((_, &forbid)) if forbid == Forbid::All || fault.writes => Verdict::HostTouched,
            // The rights may have changed since the fault. If not, the program took them itself.
            _ => {
                let now = (fault.address, state.generation);
                if RETRIED.replace(now) == now { Verdict::NotOurs } else { Verdict::Retry }
            }
        }
    }

    fn restore(&self, state: &State, pages: &Range<usize>) {
        state.forbidden.within(pages).for_each(|(run, &forbid)| self.apply(&run, Some(forbid)));
    }

    fn apply(&self, pages: &Range<usize>, forbid: Option<Forbid>) {
        let key = if self.watches { *KEY } else { None };
        let (rights, page_key) = match (forbid, key) {
            (None, _) => (READ_WRITE, 0),
            (Some(Forbid::Writes), _) => (PROT_READ, 0),
            (Some(Forbid::All), Some(key)) => (READ_WRITE, key),
            (Some(Forbid::All), None) => (PROT_NONE, 0),
        };
        // With -1, this is plain `mprotect`.
        let page_key = key.map_or(-1, |_| page_key);
        // SAFETY: no reference points into our blocks. If this fails, the pages go unwatched.
        unsafe { pkey_mprotect(pages.start as *mut _, pages.len(), rights, page_key) };
    }
}

/// Returns whether it was open before.
fn set_thread_open(open: bool) -> bool {
    let was_open = RUNS_COMMAND.replace(open);
    if open && !was_open {
        fault::unblock_signal();
    }
    if let Some(key) = *KEY {
        // SAFETY: the key is ours, and only our blocks carry it.
        unsafe { pkey_set(key, if open { 0 } else { KEY_CLOSED }) };
    }
    was_open
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        let Some(protection) = self.protection else { return };
        set_thread_open(self.was_open);
        let mut state = protection.state.lock();
        state.commands -= 1;
        if state.commands == 0 {
            for pages in std::mem::take(&mut state.lifted) {
                protection.restore(&state, &pages);
            }
        }
    }
}
