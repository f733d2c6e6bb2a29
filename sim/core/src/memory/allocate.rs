//! Making and ending allocations.

use super::allocation::{AllocationInfo, MemoryKind, Source};
use super::block::Block;
use super::file::{Extent, SharedFile};
use super::os::{self, PAGE, virtual_page_size};
use super::protection::Forbid;
use super::state::Memory;
use super::table::{Backing, Entry, State};
use crate::error::require;
use crate::hardware::{Charge, Hardware};
use crate::{Error, ErrorKind, Result};
use std::sync::{Arc, Weak};
use zesim_control::Check;

const MAX_ALIGNMENT: usize = 1 << 30;

pub struct Request<'a> {
    pub kind: MemoryKind,
    /// The device whose memory it takes, if any.
    pub device: Option<&'a Hardware>,
    pub size: usize,
    /// A power of two, or zero for no preference.
    pub alignment: usize,
    /// Whether it may be larger than the profile's `max_allocation`.
    pub relaxed: bool,
    pub read_only: bool,
    pub is_image: bool,
    pub contents: Contents,
}

pub enum Contents {
    New,
    /// New, and at the start of a file of its own.
    Exportable,
    /// From a descriptor.
    Imported(Extent),
    /// From an IPC handle.
    Opened(Extent),
    /// The program's own memory at this address.
    Borrowed(usize),
}

impl<'a> Request<'a> {
    pub fn new(kind: MemoryKind, device: Option<&'a Hardware>, size: usize) -> Self {
        let (contents, [relaxed, read_only, is_image]) = (Contents::New, [false; 3]);
        Self { kind, device, size, alignment: 0, relaxed, read_only, is_image, contents }
    }

    pub(super) fn exhausted(&self) -> Error {
        let full = self.device.map_or(ErrorKind::OutOfHostMemory, |_| ErrorKind::OutOfDeviceMemory);
        Error::new(full, format!("the host cannot supply {} bytes", self.size))
    }

    /// Memory that exists already is paid for by its maker.
    pub(super) fn charge(&self) -> Result<Option<Charge>> {
        let is_new = matches!(self.contents, Contents::New | Contents::Exportable);
        self.device.filter(|_| is_new).map(|device| device.charge(self.size as u64)).transpose()
    }
}

impl Memory {
    pub(crate) fn allocate(&self, request: Request, context: u64) -> Result<usize> {
        let Request { kind, size, alignment, read_only, .. } = request;
        require!(size > 0, UnsupportedSize, "the size is 0");
        require!(
            alignment == 0 || alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT,
            UnsupportedAlignment,
            "the alignment {alignment} is not a power of two up to {MAX_ALIGNMENT}"
        );
        let charge = request.charge()?;
        let (block, extent) = self.back(&request)?;
        let source = match request.contents {
            Contents::Opened(_) => Source::Opened,
            Contents::Borrowed(_) => Source::Borrowed,
            _ if request.is_image => Source::Image,
            _ => Source::Allocated,
        };
        let address = block.address() + extent.as_ref().map_or(0, |it| it.offset as usize % PAGE);
        if matches!(request.contents, Contents::New | Contents::Exportable) {
            // SAFETY: the block is new, and has that many bytes.
            unsafe { self.fill_with_pattern(address, size) };
        }
        if kind == MemoryKind::Device && self.checks.has(Check::Host) {
            block.own_pages().inspect(|pages| self.protection.set(pages, Some(Forbid::All)));
        }
        if kind == MemoryKind::Device
            && matches!(request.contents, Contents::New)
            && !request.is_image
            && self.checks.has(Check::Uninit)
        {
            self.engine
                .unset
                .track(address as u64, size as u64)
                .map_err(|_| request.exhausted())?;
        }
        let (device, id) = (request.device.map(|device| device.index), self.new_id());
        let info = AllocationInfo { address, size, kind, source, read_only, device, context, id };
        self.insert(info, block, charge, extent);
        Ok(address)
    }

    fn back(&self, request: &Request) -> Result<(Block, Option<Extent>)> {
        let Request { kind, size, alignment, .. } = *request;
        let extent = match &request.contents {
            Contents::New => {
                let block = Block::new(&self.heap, size, alignment, kind == MemoryKind::Device);
                return Ok((block.ok_or_else(|| request.exhausted())?, None));
            }
            Contents::Borrowed(address) => return Ok((self.borrow(*address, request)?, None)),
            Contents::Imported(extent) | Contents::Opened(extent) => extent.checked(size)?,
            Contents::Exportable => {
                // It may be imported as physical memory, which is whole pages of the device.
                let page = if kind == MemoryKind::Device { virtual_page_size(size) } else { PAGE };
                let whole = size.checked_next_multiple_of(page).unwrap_or(size);
                let file = SharedFile::new(whole as u64).map_err(|_| request.exhausted())?;
                Extent { file: Arc::new(file), offset: 0, size: size as u64 }
            }
        };
        let skip = extent.offset as usize % PAGE;
        let block = Block::mapped(skip + size, alignment).ok_or_else(|| request.exhausted())?;
        let pages = os::pages(&(block.address()..block.address() + skip + size));
        // SAFETY: the pages are the new block's.
        unsafe { extent.file.map_over(&pages, extent.offset - skip as u64) }.map_err(|cause| {
            Error::new(ErrorKind::InvalidArgument, format!("the file cannot be mapped: {cause}"))
        })?;
        Ok((block, Some(extent)))
    }

    fn borrow(&self, address: usize, request: &Request) -> Result<Block> {
        let size = request.size;
        require!(
            address.is_multiple_of(PAGE) && size.is_multiple_of(PAGE),
            InvalidArgument,
            "the {size} bytes of system memory at {address:#x} are not whole pages"
        );
        let usable = if request.read_only { os::is_readable } else { os::is_writable };
        require!(
            usable(address, size),
            InvalidArgument,
            "the process itself cannot use the {size} bytes at {address:#x} in that way"
        );
        let (table, range) = (self.table.read(), address..address + size);
        require!(
            table.around(address).is_none()
                && !table.any_starts_in(range.clone())
                && !self.heap.contains(address),
            InvalidArgument,
            "the {size} bytes of system memory at {address:#x} overlap an allocation"
        );
        Ok(Block::Borrowed(range))
    }

    /// # Safety
    /// The bytes must be writable, and no reference may point into them.
    pub(super) unsafe fn fill_with_pattern(&self, address: usize, size: usize) {
        if !self.pattern.is_empty() {
            // SAFETY: the caller's promise.
            let bytes = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size) };
            let tile = self.pattern.repeat(size.min(PAGE).div_ceil(self.pattern.len()));
            bytes.chunks_mut(tile.len()).for_each(|to| to.copy_from_slice(&tile[..to.len()]));
        }
    }

    pub(super) fn insert(
        &self,
        info: AllocationInfo,
        block: Block,
        charge: Option<Charge>,
        extent: Option<Extent>,
    ) {
        let backing = Arc::new(Backing { block, protection: self.protection.clone() });
        let (state, extent, made) = (State::Live, extent.map(Box::new), self.stack());
        self.table.write().insert(Entry {
            info,
            state,
            backing,
            charge,
            extent,
            made,
            freed: None,
            free_number: 0,
            atomics: None,
        });
    }

    /// Takes an allocation from the program. `source` is what the program's call can end.
    pub(crate) fn claim(&self, address: usize, source: Source) -> Result<AllocationInfo> {
        require!(address != 0, NullPointer, "the pointer to free is null");
        let by = self.checks.has(Check::Host).then(|| self.stack()).flatten();
        let mut table = self.table.write();
        let message = match table.around(address).map(|entry| (entry.info, entry.state)) {
            None => format!("invalid free: {address:#x} is not an allocation"),
            Some((info, _)) if info.address != address => {
                format!("invalid free: {address:#x} is not the start of {info}")
            }
            Some((info, State::Claimed | State::Freed)) => format!("double free of {info}"),
            Some((info, _)) if ending_call(info.source) != ending_call(source) => {
                format!("invalid free: only {} can end {info}", ending_call(info.source))
            }
            Some((info, _)) => {
                table.claim(address, by);
                return Ok(info);
            }
        };
        Err(Error::bug(ErrorKind::InvalidArgument, message)
            .if_checked(self.checks.has(Check::Call)))
    }

    /// How many allocations have been freed so far.
    pub(crate) fn frees(&self) -> u64 {
        self.table.read().frees
    }

    pub(crate) fn is_freed_since(&self, frees: u64, address: usize) -> bool {
        self.table.read().around(address).is_some_and(|entry| entry.free_number > frees)
    }

    pub(crate) fn claim_all_of(&self, context: u64) -> Vec<usize> {
        let mut table = self.table.write();
        let owned = Vec::from_iter(table.live(Some(context)).map(|entry| entry.info.address));
        owned.iter().for_each(|&address| table.claim(address, None));
        owned
    }

    /// Takes a claimed allocation from the devices too.
    pub(crate) fn release(&self, address: usize) -> Option<Remains> {
        self.engine.unset.forget(address as u64);
        let mut table = self.table.write();
        let entry = table.starting_at(address).expect("a claimed allocation is in the table");
        let (block, mut remains) = (&entry.backing.block, None);
        if let Some(pages) = block.own_pages().filter(|_| entry.info.source != Source::Reserved) {
            // A small block is cheaper to keep than to fault in again.
            let is_large = matches!(block, Block::Mapping { .. });
            if entry.extent.is_some() || is_large && self.checks.has(Check::Host) {
                block.discard_contents();
            } else if is_large {
                remains = Some(Remains(entry.backing.clone()));
            }
            self.protection.set(&pages, self.checks.has(Check::Host).then_some(Forbid::All));
        }
        let evicted = table.quarantine(address);
        drop(table);
        for pin in self.pins.lock().iter().filter_map(Weak::upgrade) {
            pin.lock().extend(evicted.iter().cloned());
        }
        remains
    }
}

/// The contents of a freed allocation, which go when this is dropped.
pub(crate) struct Remains(Arc<Backing>);

impl Drop for Remains {
    fn drop(&mut self) {
        self.0.block.discard_contents();
    }
}

fn ending_call(source: Source) -> &'static str {
    match source {
        Source::Allocated | Source::Borrowed => "zeMemFree",
        Source::Opened => "zeMemCloseIpcHandle",
        Source::Reserved => "zeVirtualMemFree",
        Source::Image => "zeImageDestroy",
    }
}
