//! The counts of a module's blocks.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::MmapRaw;

/// A counter for each id of a module, in a file that other processes may be counting in too.
pub struct Counters(MmapRaw);

impl Counters {
    pub fn map(file: &File) -> io::Result<Self> {
        MmapRaw::map_raw(file).map(Self)
    }

    pub(crate) fn add(&self, label: u32, count: u64) {
        if (label as usize) < self.0.len() / size_of::<u64>() {
            // SAFETY: the word lies in the mapping, is aligned, and is only ever changed atomically.
            unsafe { AtomicU64::from_ptr(self.0.as_mut_ptr().cast::<u64>().add(label as usize)) }
                .fetch_add(count, Ordering::Relaxed);
        }
    }
}
