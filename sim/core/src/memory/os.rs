//! What the operating system says about this process's addresses.

use std::ops::Range;
use std::sync::LazyLock;

pub const PAGE: usize = 4096;

/// The whole pages that hold a range.
pub(super) fn pages(range: &Range<usize>) -> Range<usize> {
    range.start - range.start % PAGE..range.end.next_multiple_of(PAGE)
}

pub fn is_readable(address: usize, size: usize) -> bool {
    allows(libc::MADV_POPULATE_READ, address, size)
}

pub(super) fn is_writable(address: usize, size: usize) -> bool {
    allows(libc::MADV_POPULATE_WRITE, address, size)
}

fn allows(populate: i32, address: usize, size: usize) -> bool {
    // Before Linux 5.14, only that the memory exists can be asked.
    static CAN_POPULATE: LazyLock<bool> =
        LazyLock::new(|| advise(libc::MADV_POPULATE_READ, "probe".as_ptr() as usize, 1));
    // Asking that first spares the populating of a huge range that ends in a hole.
    advise(libc::MADV_NORMAL, address, size) && (!*CAN_POPULATE || advise(populate, address, size))
}

/// Gives the kernel harmless advice about a range, which it refuses if it cannot follow it.
pub(super) fn advise(advice: i32, address: usize, size: usize) -> bool {
    let start = address - address % PAGE;
    address.checked_add(size).is_some_and(|end| {
        // SAFETY: none of our advice changes the memory's contents, and any address is allowed.
        unsafe { libc::madvise(start as *mut _, end - start, advice) == 0 }
    })
}

/// How many writable addresses the process may have, touched or not: `ulimit -d` and `-v`.
pub(super) fn address_limit() -> usize {
    let [data, all] = [libc::RLIMIT_DATA, libc::RLIMIT_AS].map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call writes only `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur
    });
    data.min(all) as usize
}

/// The run of mappings around an address that can all be read, and whether all can be written.
pub(super) fn mapped_around(address: usize) -> Option<(Range<usize>, bool)> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    let maps = String::from_utf8_lossy(&maps);
    let readable = maps.lines().filter_map(|line| {
        let (start, rest) = line.split_once('-')?;
        let (end, rights) = rest.split_once(" r")?;
        let [start, end] = [start, end].map(|hex| usize::from_str_radix(hex, 16).ok());
        Some((start?..end?, rights.starts_with('w')))
    });
    let readable = Vec::from_iter(readable);
    readable.chunk_by(|a, b| a.0.end == b.0.start && a.1 == b.1).find_map(|run| {
        let range = run[0].0.start..run[run.len() - 1].0.end;
        range.contains(&address).then_some((range, run[0].1))
    })
}

/// Private, zeroed addresses that cost nothing until they are touched.
pub(super) struct Mapping(Range<usize>);

const ANONYMOUS: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
pub(super) const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

impl Mapping {
    /// The address `skip` bytes into it has the alignment. All three are multiples of a page.
    pub fn new(size: usize, rights: i32, alignment: usize, skip: usize) -> Option<Self> {
        let room = Self::map(0, size.checked_add(alignment - PAGE)?, rights, 0)?;
        let Range { start, end } = std::mem::ManuallyDrop::new(room).range();
        let first = (start + skip).next_multiple_of(alignment) - skip;
        drop([Self(start..first), Self(first + size..end)]);
        Some(Self(first..first + size))
    }

    /// Inaccessible addresses at just this place, if they are free.
    pub fn at(address: usize, size: usize) -> Option<Self> {
        let mapping = Self::map(address, size, libc::PROT_NONE, libc::MAP_FIXED_NOREPLACE)?;
        (mapping.0.start == address).then_some(mapping)
    }

    fn map(address: usize, size: usize, rights: i32, flags: i32) -> Option<Self> {
        // SAFETY: without MAP_FIXED, nothing that exists is replaced.
        let start = unsafe { libc::mmap(address as _, size, rights, ANONYMOUS | flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Self(start as usize..start as usize + size))
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: the addresses are this value's alone.
            unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
        }
    }
}

/// Gives pages back, and leaves private zeros with every right in their place.
///
/// # Safety
/// The pages must be part of a `Mapping`, and no reference may point into them.
pub(super) unsafe fn wipe(pages: &Range<usize>) {
    let flags = ANONYMOUS | libc::MAP_FIXED;
    // SAFETY: the caller's promise.
    unsafe { libc::mmap(pages.start as *mut _, pages.len(), READ_WRITE, flags, -1, 0) };
}

pub(super) const DEVICE_PAGE: usize = 64 << 10;
const LARGE_PAGE: usize = 2 << 20;

/// The size of a device's pages for so many bytes, as on Intel's driver.
pub fn virtual_page_size(size: usize) -> usize {
    if size < LARGE_PAGE { DEVICE_PAGE } else { LARGE_PAGE }
}
