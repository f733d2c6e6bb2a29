//! Physical memory: bytes of a file, which have no address until they are mapped.

use super::allocation::MemoryKind;
use super::file::{Extent, SharedFile};
use crate::hardware::Charge;
use parking_lot::Mutex;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// A process has few descriptors. Beyond this many objects, as many again share each file.
const OBJECTS_WITH_FILES: usize = 128;

pub struct PhysicalMemory {
    pub id: u64,
    pub context: u64,
    pub kind: MemoryKind,
    /// The index of its device.
    pub device: Option<usize>,
    pub(super) piece: Piece,
    pub(super) _charge: Option<Charge>,
}

pub(super) struct Piece {
    pub extent: Extent,
    /// Whether another process may be using it.
    is_shared: AtomicBool,
    maker: u32,
    _counted: Arc<()>,
}

/// Hands out pieces of files.
#[derive(Default)]
pub(super) struct Store {
    /// Has a strong reference for each piece.
    pieces: Arc<()>,
    /// The file that is being filled, and the process that may add to it.
    open: Mutex<(Weak<SharedFile>, u32)>,
}

impl Store {
    pub fn take(&self, size: u64, alone: bool) -> io::Result<Piece> {
        if alone || Arc::strong_count(&self.pieces) <= OBJECTS_WITH_FILES {
            let file = Arc::new(SharedFile::new(size)?);
            return Ok(self.piece(Extent { file, offset: 0, size }, false));
        }
        let (mut open, process) = (self.open.lock(), std::process::id());
        let has_room = open.0.strong_count() < OBJECTS_WITH_FILES && open.1 == process;
        let file = open.0.upgrade().filter(|file| has_room && file.file().is_ok());
        let file = file.map_or_else(|| SharedFile::new(0).map(Arc::new), Ok)?;
        *open = (Arc::downgrade(&file), process);
        let offset = file.size()?;
        file.file()?.set_len(offset.saturating_add(size))?;
        Ok(self.piece(Extent { file, offset, size }, false))
    }

    pub fn piece(&self, extent: Extent, is_shared: bool) -> Piece {
        let (is_shared, maker) = (is_shared.into(), std::process::id());
        Piece { extent, is_shared, maker, _counted: self.pieces.clone() }
    }
}

impl PhysicalMemory {
    pub fn size(&self) -> u64 {
        self.piece.extent.size
    }

    /// Its bytes, for another process.
    pub fn share(&self) -> Extent {
        self.piece.is_shared.store(true, Relaxed);
        self.piece.extent.clone()
    }
}

impl Drop for Piece {
    /// Gives its pages back, since other pieces may keep the file.
    fn drop(&mut self) {
        let Extent { file, offset, size } = &self.extent;
        let is_only_ours = !*self.is_shared.get_mut() && self.maker == std::process::id();
        if is_only_ours && let Ok(file) = file.file() {
            let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
            // SAFETY: the descriptor is ours, and no reference points into the file.
            unsafe { libc::fallocate(file.as_raw_fd(), mode, *offset as i64, *size as i64) };
        }
    }
}
