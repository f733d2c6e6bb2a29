//! The shadow of a range of memory. It starts wholly unset, and takes memory only where it is written.

use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use memmap2::{MmapOptions, MmapRaw};
use zesim_contract::Tag;

/// A scalar's shadow is moved eight bytes at a time.
const SLACK: usize = 8;

fn zeros(bytes: usize) -> io::Result<MmapRaw> {
    MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map(Into::into)
}

/// Workers share it as they share the memory itself: only a program's own race is one here. No
/// reference into it is ever made, and whatever it holds is a valid shadow.
pub(crate) struct Shadow {
    pub(crate) start: u64,
    pub(crate) size: u64,
    /// A one for each bit that is set.
    set: MmapRaw,
    /// For each byte that is not, its tag, or zero if it has never been written. Mapped when first
    /// needed; without it, unset bytes look as if they had never been written.
    tags: OnceLock<Option<MmapRaw>>,
}

impl Shadow {
    pub(crate) fn new(start: u64, size: u64) -> io::Result<Self> {
        Ok(Self { start, size, set: zeros(size as usize + SLACK)?, tags: OnceLock::new() })
    }

    #[inline]
    pub(crate) fn holds(&self, address: u64, size: u64) -> bool {
        address
            .checked_sub(self.start)
            .is_some_and(|offset| offset <= self.size && size <= self.size - offset)
    }

    #[inline]
    fn offset(&self, address: u64, size: u64) -> usize {
        assert!(self.holds(address, size));
        (address - self.start) as usize
    }

    fn tags(&self) -> Option<*mut Tag> {
        self.tags.get()?.as_ref().map(|tags| tags.as_mut_ptr().cast())
    }

    /// The unset bits of up to eight bytes.
    #[inline]
    pub(crate) fn unset_bits(&self, address: u64, bytes: u64) -> u64 {
        let offset = self.offset(address, bytes);
        // SAFETY: the offset is inside, and the slack follows.
        let set = unsafe { self.set.as_ptr().add(offset).cast::<u64>().read_unaligned() };
        !set & u64::MAX.unbounded_shr(64 - 8 * bytes as u32)
    }

    /// The first byte of a range that has an unset bit.
    #[inline]
    pub(crate) fn first_unset(&self, range: Range<u64>) -> Option<u64> {
        range.clone().step_by(8).find_map(|address| {
            let bits = self.unset_bits(address, 8.min(range.end - address));
            (bits != 0).then(|| address + u64::from(bits.trailing_zeros() / 8))
        })
    }

    /// Each byte of a range that has an unset bit.
    pub(crate) fn unset_bytes(&self, range: Range<u64>) -> impl Iterator<Item = u64> {
        std::iter::successors(self.first_unset(range.clone()), move |last| {
            self.first_unset(last + 1..range.end)
        })
    }

    pub(crate) fn has_tags(&self) -> bool {
        self.tags().is_some()
    }

    pub(crate) fn tag(&self, address: u64) -> Tag {
        let offset = self.offset(address, 1);
        // SAFETY: there is a tag for each byte.
        self.tags().map_or(0, |tags| unsafe { tags.add(offset).read() })
    }

    /// Makes every bit of a range set.
    #[inline]
    pub(crate) fn set(&self, address: u64, size: u64) {
        let offset = self.offset(address, size);
        // SAFETY: the range is inside.
        unsafe { self.set.as_mut_ptr().add(offset).write_bytes(u8::MAX, size as usize) };
    }

    /// Gives every byte of a range these unset bits, which are not none.
    pub(crate) fn unset(&self, address: u64, size: u64, bits: u8, tag: Tag) {
        let (offset, size) = (self.offset(address, size), size as usize);
        if tag != 0 {
            self.tags.get_or_init(|| zeros(self.size as usize * size_of::<Tag>()).ok());
        }
        // SAFETY: the range is inside, and there is a tag for each byte.
        unsafe {
            self.set.as_mut_ptr().add(offset).write_bytes(!bits, size);
            self.tags()
                .inspect(|tags| (offset..offset + size).for_each(|at| tags.add(at).write(tag)));
        }
    }

    /// The runs of a range whose bytes are unset alike: offset, size, bits and tag.
    pub(crate) fn unset_runs(&self, address: u64, size: u64) -> Vec<(u64, u64, u8, Tag)> {
        let mut runs = Vec::<(u64, u64, u8, Tag)>::new();
        for byte in self.unset_bytes(address..address + size) {
            let (offset, bits, tag) =
                (byte - address, self.unset_bits(byte, 1) as u8, self.tag(byte));
            match runs.last_mut() {
                Some(run) if (run.0 + run.1, run.2, run.3) == (offset, bits, tag) => run.1 += 1,
                _ => runs.push((offset, 1, bits, tag)),
            }
        }
        runs
    }
}
