//! Bounds on what one file can make the readers do.

/// Containers inside containers.
pub(crate) const MAX_DEPTH: usize = 16;

/// One image or table.
pub(crate) const MAX_READ: u64 = 512 << 20;

/// Decompressed data held at one time, over all levels of nesting.
pub(crate) const MAX_INFLATED: u64 = 512 << 20;

/// The bytes that may be read, decompressed and handed out for a file of `size` bytes. Tables can
/// point at the same data again and again, so no bound on a single item bounds the whole.
pub(crate) fn work_for(size: u64) -> u64 {
    (1_u64 << 30).saturating_add(size.saturating_mul(WORK_PER_BYTE))
}

pub(crate) const WORK_PER_BYTE: u64 = 32;

/// What a read costs at least, so that many small ones count too.
pub(crate) const READ_COST: u64 = 256;

/// What an image or a member costs beyond its bytes.
pub(crate) const ENTRY_COST: u64 = 4096;
