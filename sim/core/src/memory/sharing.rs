//! Showing an allocation to other processes. It moves into a file when that is first asked for,
//! so that all other memory stays private, quick to fault in, and copied by `fork`.

use super::allocation::{AllocationInfo, Source};
use super::block::Block;
use super::file::{Extent, SharedFile};
use super::os::{self, PAGE};
use super::state::Memory;
use super::table::State;
use crate::{Error, ErrorKind, Result};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

impl Memory {
    /// The allocation, or the mapping of virtual memory, that holds `address`, and its bytes.
    pub fn share(&self, address: usize) -> Result<(AllocationInfo, Extent)> {
        let refusal = |why: &str| {
            Error::new(ErrorKind::InvalidArgument, format!("{address:#x} cannot be shared: {why}"))
        };
        let info = self.find(address).ok_or_else(|| refusal("it is in no allocation"))?;
        self.engine.unset.forget(info.address as u64);
        // Held throughout, so that the allocation is neither freed nor moved twice.
        let mut table = self.table.write();
        if let Some((run, mapped)) = table.mappings.mapped().at(address) {
            let whole = mapped.physical.share();
            let offset = whole.offset + mapped.offset + (run.start - mapped.start) as u64;
            return Ok((info, Extent { offset, size: run.len() as u64, ..whole }));
        }
        let entry = table.starting_at(info.address).filter(|entry| entry.state == State::Live);
        let entry = entry.ok_or_else(|| refusal("it has been freed"))?;
        if let Some(extent) = &entry.extent {
            return Ok((info, (**extent).clone()));
        }
        if info.source == Source::Borrowed {
            return Err(refusal("it is the program's own memory"));
        }
        let pages = os::pages(&info.range());
        let file = match &entry.backing.block {
            Block::Slot(slot) if slot.is_packed() => slot.shared_page(|| self.move_to_file(&pages)),
            _ => self.move_to_file(&pages),
        };
        let file = file.map_err(|cause| Error {
            kind: ErrorKind::OutOfHostMemory,
            ..refusal(&cause.to_string())
        })?;
        let (offset, size) = ((info.address - pages.start) as u64, info.size as u64);
        let extent = Extent { file, offset, size };
        entry.extent = Some(Box::new(extent.clone()));
        Ok((info, extent))
    }

    /// Kernels and other threads may be writing the pages all the while.
    fn move_to_file(&self, pages: &Range<usize>) -> io::Result<Arc<SharedFile>> {
        let shared = SharedFile::new(pages.len() as u64)?;
        let file = shared.file()?;
        self.protection.freeze(pages, || {
            // SAFETY: the pages are readable, and nothing can write them.
            let bytes =
                unsafe { std::slice::from_raw_parts(pages.start as *const u8, pages.len()) };
            for (offset, piece) in (0..).step_by(16 * PAGE).zip(bytes.chunks(16 * PAGE)) {
                // What was never touched stays free.
                if piece.chunks(PAGE).any(|page| page != [0; PAGE]) {
                    file.write_all_at(piece, offset)?;
                }
            }
            // SAFETY: the pages are a block's, and `bytes` is not used again.
            unsafe { shared.map_over(pages, 0) }
        })?;
        Ok(Arc::new(shared))
    }
}
