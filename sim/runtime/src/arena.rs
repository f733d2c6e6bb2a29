//! The memory in which a worker runs: its context, local memory and frames.

use std::io;
use std::sync::atomic::AtomicU32;

use memmap2::{MmapOptions, MmapRaw};
use parking_lot::Mutex;
use zesim_contract::Context;
use zesim_contract::context::{LOCAL_OFFSETS, PAGE, STOP};

/// Address space, of which a launch touches only what it uses. A larger arena is not kept.
const USUAL_BYTES: usize = 64 << 20;
/// More than there are cores, but fewer than a cooperative launch may take.
const MOST_KEPT: usize = 256;

/// A page that ends with the stop flag, and then the context.
pub(crate) struct Arena(MmapRaw);

#[derive(Default)]
pub(crate) struct Arenas(Mutex<Vec<Arena>>);

impl Arenas {
    /// An arena with `bytes` from the start of its context.
    pub(crate) fn take(&self, bytes: usize) -> io::Result<Arena> {
        let bytes = bytes + PAGE as usize;
        match (bytes <= USUAL_BYTES).then(|| self.0.lock().pop()).flatten() {
            Some(arena) => Ok(arena),
            None => Arena::new(bytes.max(USUAL_BYTES)),
        }
    }

    pub(crate) fn keep(&self, arena: Arena) {
        let mut kept = self.0.lock();
        if arena.0.len() < 2 * USUAL_BYTES && kept.len() < MOST_KEPT {
            kept.push(arena);
        }
    }
}

impl Arena {
    fn new(bytes: usize) -> io::Result<Self> {
        let suitable = LOCAL_OFFSETS..(1 << 32) - LOCAL_OFFSETS - USUAL_BYTES as u64;
        // Each is kept meanwhile, so that the next lies elsewhere.
        let mut rejected = Vec::new();
        loop {
            let spare = rejected.len() * LOCAL_OFFSETS as usize;
            let arena =
                Self(MmapOptions::new().len(bytes + spare).no_reserve_swap().map_anon()?.into());
            if suitable.contains(&u64::from(arena.at(0) as u32)) {
                return Ok(arena);
            }
            rejected.push(arena);
        }
    }

    pub(crate) fn stop_flag(&self) -> &AtomicU32 {
        // SAFETY: the word lies in the mapping, is aligned, and is only ever accessed atomically.
        unsafe { AtomicU32::from_ptr(self.context().byte_offset(STOP as isize).cast()) }
    }

    pub(crate) fn context(&self) -> *mut Context {
        self.0.as_mut_ptr().wrapping_add(PAGE as usize).cast()
    }

    /// The address at one of the contract's offsets.
    pub(crate) fn at(&self, offset: i32) -> u64 {
        self.context() as u64 + offset as u64
    }
}
