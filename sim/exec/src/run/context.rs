//! The memory of one worker thread, laid out for compiled code.

use std::cell::Cell;
use std::io;
use std::mem::offset_of;
use std::sync::atomic::AtomicU32;

use memmap2::{MmapOptions, MmapRaw};

use super::site::CACHE_ENTRIES;
use crate::limits::GROUP_ITEMS;

/// Where a work-item waits: at the start, at one of the kernel's cuts, or [`DONE`].
pub(crate) type State = u16;
pub(crate) const DONE: State = State::MAX;

pub(crate) const SHARED_VALUES: usize = 512;
pub(crate) const TALLIES: usize = 4096;

/// Other threads set the stop flag, so it lies before the context and not in it.
pub(crate) const STOP_OFFSET: i64 = -64;

/// A cache line more than it needs, so that the rows do not compete for one cache set.
const ROW_BYTES: usize = 8 * GROUP_ITEMS + 64;
pub(super) const PAGE: u64 = 4096;
/// Address space, of which a launch touches only what it uses. A larger arena is not kept.
const ARENA_BYTES: usize = 64 << 20;

/// What compiled code reads and writes. Rows of waiting values follow it, and then local memory,
/// the kernel's private frames and the frames of called functions.
#[repr(C, align(64))]
pub(crate) struct Context {
    /// The work-item that has left the loop, for a call or for good.
    pub(crate) item: u64,
    /// The address of the `Place` of the loop that was stopped, or zero.
    pub(crate) place: u64,
    pub(crate) answer: u64,
    pub(super) worker: *const (),

    pub(crate) group_id: [u64; 3],
    /// The global id of the group's first work-item.
    pub(crate) first_id: [u64; 3],
    pub(crate) group_size: [u64; 3],
    pub(crate) group_count: [u64; 3],
    pub(crate) global_size: [u64; 3],
    pub(crate) offset: [u64; 3],
    pub(crate) dimensions: u64,
    pub(crate) items: u64,

    pub(crate) arguments: u64,
    pub(crate) local: u64,
    pub(crate) private: u64,
    pub(super) stack: u64,
    pub(crate) stack_top: u64,
    pub(crate) stack_end: u64,
    /// The lowest machine stack pointer that may still make a call.
    pub(crate) call_limit: u64,

    /// The cells that a region reads and those that it writes. They swap at each stop, because the
    /// first work-item writes a new value before the last has read the old.
    pub(crate) shared: [u64; 2],
    pub(super) shared_cells: [[u64; SHARED_VALUES]; 2],
    /// For each key and size of access, a valid address and how many in a row are valid from there.
    pub(crate) ranges: [[u64; 2]; CACHE_ENTRIES],
    /// Twice the address of a counter, plus one if it has 64 bits, and what is yet to be added to it.
    pub(crate) tallies: [[u64; 2]; TALLIES],
    pub(crate) states: [State; GROUP_ITEMS],
    pub(super) local_ids: [[u16; GROUP_ITEMS]; 3],
}

impl Context {
    pub(crate) fn local_ids_offset(dimension: usize) -> i32 {
        (offset_of!(Self, local_ids) + 2 * GROUP_ITEMS * dimension) as i32
    }

    pub(crate) fn row_offset(row: usize) -> i32 {
        (size_of::<Self>() + row * ROW_BYTES) as i32
    }

    pub(super) fn set_group_size(&mut self, size: [u64; 3]) {
        if self.group_size == size {
            return;
        }
        (self.group_size, self.items) = (size, size.iter().product());
        let mut step = 1;
        for (ids, extent) in self.local_ids.iter_mut().zip(size) {
            (0..self.items).zip(ids).for_each(|(item, id)| *id = (item / step % extent) as u16);
            step *= extent;
        }
    }
}

/// Zeroed memory that starts with the stop flag and the context. Each thread keeps one.
pub(super) struct Arena(MmapRaw);

thread_local!(static SPARE: Cell<Option<Arena>> = const { Cell::new(None) });

impl Arena {
    /// An arena with `bytes` from the start of its context.
    pub(super) fn take(bytes: usize) -> io::Result<Self> {
        let bytes = bytes + STOP_OFFSET.unsigned_abs() as usize;
        match SPARE.try_with(Cell::take).ok().flatten() {
            Some(arena) if bytes <= arena.0.len() => Ok(arena),
            _ => Ok(Self(
                MmapOptions::new().len(bytes.max(ARENA_BYTES)).no_reserve_swap().map_anon()?.into(),
            )),
        }
    }

    pub(super) fn keep(self) {
        if self.0.len() == ARENA_BYTES {
            // A thread that is ending has nowhere to keep it.
            _ = SPARE.try_with(|spare| spare.set(Some(self)));
        }
    }

    pub(super) fn stop_flag(&self) -> &AtomicU32 {
        // SAFETY: the mapping's first word is aligned, and is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(self.0.as_mut_ptr().cast()) }
    }

    pub(super) fn context(&self) -> *mut Context {
        self.0.as_mut_ptr().wrapping_offset(-STOP_OFFSET as isize).cast()
    }
}
