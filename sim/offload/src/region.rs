//! The checked window through which every reader sees its input.
//!
//! A region is part of a file or of memory. Only what is asked for is read, so memory follows the
//! largest image; every read is checked and counted; and every error gets its place.

use crate::Origin;
use crate::error::{Cause, Error, Result};
use crate::limits::{MAX_READ, READ_COST, work_for};
use object::{ReadCache, ReadCacheOps, ReadRef};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

/// The work that is still allowed, in bytes.
pub(crate) struct Budget(Cell<u64>);

impl Budget {
    pub fn for_size(size: u64) -> Self {
        Self(Cell::new(work_for(size)))
    }

    pub fn grant(&self, more: u64) {
        self.0.set(self.0.get().saturating_add(more));
    }
}

#[derive(Clone, Copy)]
enum Store<'a> {
    /// Exactly the region's bytes.
    Memory(&'a [u8]),
    File(&'a File),
}

#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    store: Store<'a>,
    /// Where the region starts in its file, or in the decompressed data that holds it.
    pub start: u64,
    pub len: u64,
    pub origin: &'a Origin,
    pub budget: &'a Budget,
}

impl<'a> Region<'a> {
    pub fn of_memory(bytes: &'a [u8], origin: &'a Origin, budget: &'a Budget) -> Self {
        Self { store: Store::Memory(bytes), start: 0, len: bytes.len() as u64, origin, budget }
    }

    pub fn of_file(file: &'a File, len: u64, origin: &'a Origin, budget: &'a Budget) -> Self {
        Self { store: Store::File(file), start: 0, len, origin, budget }
    }

    pub fn at(self, origin: &'a Origin) -> Self {
        Self { origin, ..self }
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn contains(self, other: Region) -> bool {
        self.start <= other.start && other.start + other.len <= self.start + self.len
    }

    pub fn error(self, offset: u64, problem: impl Display) -> Error {
        let (place, problem) = (self.origin.place(), problem.to_string());
        Cause::Damaged { place, offset: self.start.saturating_add(offset), problem }.into()
    }

    pub fn charge(self, cost: u64) -> Result<()> {
        let left = self.budget.0.get().checked_sub(cost);
        self.budget.0.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| {
            self.error(0, "the file expands past the limit of 1 GiB plus 32 times its size")
        })
    }

    /// The `len` bytes at `offset`, which hold `what`.
    pub fn slice(self, offset: u64, len: u64, what: &str) -> Result<Self> {
        let left = self.len.checked_sub(offset).filter(|&left| len <= left);
        if left.is_none() {
            let left = self.len.saturating_sub(offset);
            let problem =
                format!("{what} takes {len} bytes, but {left} are left: cut short or damaged");
            return Err(self.error(offset, problem));
        }
        Ok(self.skip(offset).take(len))
    }

    /// An array of `count` items of `size` bytes.
    pub fn table(self, offset: u64, count: u64, size: u64, what: &str) -> Result<Self> {
        self.slice(offset, count.saturating_mul(size), what)
    }

    pub fn skip(self, count: u64) -> Self {
        let count = count.min(self.len);
        let store = match self.store {
            Store::Memory(bytes) => Store::Memory(&bytes[count as usize..]),
            file => file,
        };
        Self { store, start: self.start + count, len: self.len - count, ..self }
    }

    pub fn take(self, count: u64) -> Self {
        let len = count.min(self.len);
        let store = match self.store {
            Store::Memory(bytes) => Store::Memory(&bytes[..len as usize]),
            file => file,
        };
        Self { store, len, ..self }
    }

    /// Consecutive pieces of `size` bytes; the last may be shorter.
    pub fn chunks(self, size: u64) -> impl Iterator<Item = Self> {
        (0..self.len.div_ceil(size)).map(move |index| self.skip(index * size).take(size))
    }

    pub fn bytes(self) -> Result<Cow<'a, [u8]>> {
        if self.len > MAX_READ {
            let problem = format!("{} bytes in one piece exceed the limit of {MAX_READ}", self.len);
            return Err(self.error(0, problem));
        }
        self.charge(self.len.max(READ_COST))?;
        match self.store {
            Store::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Store::File(file) => {
                let mut bytes = vec![0; self.len as usize];
                file.read_exact_at(&mut bytes, self.start).map_err(|error| self.error(0, error))?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// Runs `read` on this region, from memory if it is small: one read beats many.
    pub fn buffered<T>(self, read: impl FnOnce(Region) -> Result<T>) -> Result<T> {
        if matches!(self.store, Store::Memory(_)) || self.len > 1 << 20 {
            return read(self);
        }
        read(Region { store: Store::Memory(&self.bytes()?), ..self })
    }

    pub fn starts_with(self, magic: &[u8]) -> Result<bool> {
        Ok(*self.take(magic.len() as u64).bytes()? == *magic)
    }

    pub fn record(self, offset: u64, len: u64, what: &str) -> Result<Record<'a>> {
        self.slice(offset, len, what)?.bytes().map(Record)
    }

    /// The bytes before the first one that `ends` them, or `None` if none does.
    pub fn until(self, ends: impl Fn(u8) -> bool) -> Result<Option<Self>> {
        let (mut scanned, mut window) = (0, READ_COST);
        while scanned < self.len {
            let bytes = self.skip(scanned).take(window).bytes()?;
            if let Some(found) = bytes.iter().position(|&byte| ends(byte)) {
                return Ok(Some(self.take(scanned + found as u64)));
            }
            scanned += window;
            window = (window * 2).min(1 << 20);
        }
        Ok(None)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    /// The NUL-terminated text at `offset`.
    pub fn c_string(self, offset: u64, what: &str) -> Result<String> {
        let text = self.skip(offset).until(|byte| byte == 0)?;
        text.ok_or_else(|| self.error(offset, format!("{what} has no end")))?.text()
    }
}

/// A record of fixed layout, whose length was checked when it was read. Fields are little-endian,
/// at offsets that come from the code and never from the file.
pub(crate) struct Record<'a>(Cow<'a, [u8]>);

impl Record<'_> {
    pub fn array<const N: usize>(&self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }

    pub fn u16(&self, at: usize) -> u16 {
        u16::from_le_bytes(self.array(at))
    }

    pub fn u32(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.array(at))
    }

    pub fn u64(&self, at: usize) -> u64 {
        u64::from_le_bytes(self.array(at))
    }
}

/// Lends a region to the `object` crate, keeping the headers and tables that it asks for.
pub(crate) struct Tables<'a> {
    region: Region<'a>,
    cache: ReadCache<Cursor<'a>>,
}

impl<'a> Tables<'a> {
    pub fn new(region: Region<'a>) -> Self {
        Self { region, cache: ReadCache::new(Cursor { region, position: 0 }) }
    }
}

impl<'t> ReadRef<'t> for &'t Tables<'_> {
    fn len(self) -> Result<u64, ()> {
        Ok(self.region.len)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'t [u8], ()> {
        match self.region.store {
            Store::Memory(bytes) => bytes.read_bytes_at(offset, size),
            Store::File(_) if size > MAX_READ => Err(()),
            Store::File(_) => self.cache.read_bytes_at(offset, size),
        }
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'t [u8], ()> {
        if let Store::Memory(bytes) = self.region.store {
            let text = bytes.read_bytes_at_until(range, delimiter)?;
            return self.region.charge(text.len() as u64).map(|()| text).map_err(drop);
        }
        // `ReadCache` gives up after 4 KiB, and C++ names are longer.
        let window = self.region.take(range.end).skip(range.start);
        let text = window.until(|byte| byte == delimiter).ok().flatten().ok_or(())?;
        self.read_bytes_at(range.start, text.len)
    }
}

struct Cursor<'a> {
    region: Region<'a>,
    position: u64,
}

impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> Result<u64, ()> {
        Ok(self.region.len)
    }

    fn seek(&mut self, position: u64) -> Result<u64, ()> {
        self.position = position;
        Ok(position)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ()> {
        let wanted = self.region.skip(self.position).take(buffer.len() as u64);
        let bytes = wanted.bytes().map_err(drop)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.position += wanted.len;
        Ok(bytes.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), ()> {
        if self.read(buffer)? == buffer.len() { Ok(()) } else { Err(()) }
    }
}
