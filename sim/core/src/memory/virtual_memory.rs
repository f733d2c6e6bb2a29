//! Reservations of addresses, and the physical memory that is mapped into them.

use super::allocate::{Contents, Request};
use super::allocation::{AllocationInfo, MemoryKind, Source};
use super::block::Block;
use super::mappings::{Mapped, Rights};
use super::os::{self, DEVICE_PAGE, Mapping, PAGE, virtual_page_size};
use super::physical::PhysicalMemory;
use super::protection::Forbid;
use super::state::Memory;
use super::table::{State, Table};
use crate::error::require;
use crate::{Error, ErrorKind, Result};
use std::ops::Range;
use std::sync::Arc;
use zesim_control::Check;

fn page_of(kind: MemoryKind) -> usize {
    if kind == MemoryKind::Device { DEVICE_PAGE } else { PAGE }
}

fn check_size(size: usize, page: usize) -> Result<()> {
    require!(
        size > 0 && size.is_multiple_of(page),
        UnsupportedSize,
        "the size {size} is not a whole number of pages of {page} bytes"
    );
    Ok(())
}

/// Checks that a range is whole pages, all of them reserved.
fn reserved(table: &Table, address: usize, size: usize, page: usize) -> Result<Range<usize>> {
    require!(address != 0, NullPointer, "the address is null");
    check_size(size, page)?;
    require!(
        address.is_multiple_of(page),
        UnsupportedAlignment,
        "{address:#x} is not the start of a page of {page} bytes"
    );
    let (mut next, end) = (address, address.saturating_add(size));
    while next < end {
        let entry = table.around(next);
        let entry =
            entry.filter(|it| it.info.source == Source::Reserved && it.state == State::Live);
        let message = || format!("{next:#x} is in no reservation of virtual memory");
        next = entry
            .ok_or_else(|| Error::new(ErrorKind::InvalidArgument, message()))?
            .info
            .range()
            .end;
    }
    Ok(address..end)
}

impl Memory {
    /// `wish` is where it should start if it can, or 0.
    pub(crate) fn reserve(&self, wish: usize, size: usize, context: u64) -> Result<usize> {
        check_size(size, PAGE)?;
        let wished = (wish != 0 && wish.is_multiple_of(PAGE)).then(|| Mapping::at(wish, size));
        let anywhere = || Mapping::new(size, libc::PROT_NONE, virtual_page_size(size), 0);
        let mapping = wished.flatten().or_else(anywhere).ok_or_else(|| {
            Error::new(ErrorKind::OutOfHostMemory, format!("the host has no {size} free addresses"))
        })?;
        let address = mapping.range().start;
        let info = AllocationInfo {
            kind: MemoryKind::Device,
            source: Source::Reserved,
            read_only: false,
            device: None,
            id: self.new_id(),
            address,
            size,
            context,
        };
        self.insert(info, Block::Mapping { mapping, gap: 0 }, None, None);
        Ok(address)
    }

    /// Whether one starts there.
    pub fn is_reservation(&self, address: usize) -> bool {
        let table = self.table.read();
        table
            .around(address)
            .is_some_and(|it| (it.info.address, it.info.source) == (address, Source::Reserved))
    }

    pub(crate) fn free_reservation(&self, address: usize, size: usize) -> Result<()> {
        let table = self.table.read();
        reserved(&table, address, size, PAGE)?;
        let whole = table.around(address).map(|entry| entry.info.range()).unwrap_or_default();
        drop(table);
        require!(
            whole == (address..address + size),
            InvalidArgument,
            "a reservation is freed whole, and this one has {} bytes at {:#x}",
            whole.len(),
            whole.start
        );
        self.claim(address, Source::Reserved).map(|_| drop(self.release(address)))
    }

    pub(crate) fn create_physical(&self, request: Request, context: u64) -> Result<PhysicalMemory> {
        let Request { kind, size, .. } = request;
        check_size(size, page_of(kind))?;
        let _charge = request.charge()?;
        let piece = match &request.contents {
            Contents::Imported(extent) => self.store.piece(extent.checked(size)?, true),
            contents => {
                let piece = self.store.take(size as u64, matches!(contents, Contents::Exportable));
                let piece = piece.map_err(|_| request.exhausted())?;
                if !self.pattern.is_empty() {
                    let view = Mapping::new(size, libc::PROT_NONE, PAGE, 0);
                    let view = view.ok_or_else(|| request.exhausted())?;
                    // SAFETY: the view is ours alone, and is written only once it is mapped.
                    unsafe {
                        let mapped = piece.extent.file.map_over(&view.range(), piece.extent.offset);
                        mapped.map_err(|_| request.exhausted())?;
                        self.fill_with_pattern(view.range().start, size);
                    }
                }
                piece
            }
        };
        let (id, device) = (self.new_id(), request.device.map(|device| device.index));
        Ok(PhysicalMemory { id, context, kind, device, piece, _charge })
    }

    pub fn map(
        &self,
        address: usize,
        size: usize,
        physical: Arc<PhysicalMemory>,
        offset: usize,
        rights: Option<Rights>,
    ) -> Result<()> {
        let (mut table, page) = (self.table.write(), page_of(physical.kind));
        let range = reserved(&table, address, size, page)?;
        require!(
            offset.is_multiple_of(page),
            UnsupportedAlignment,
            "the offset {offset} is not the start of a page of {page} bytes"
        );
        require!(
            (offset as u64).checked_add(size as u64).is_some_and(|end| end <= physical.size()),
            InvalidArgument,
            "the physical memory has {} bytes, which is too few for {size} from offset {offset}",
            physical.size()
        );
        if let Some((taken, _)) = table.mappings.mapped().within(&range).next() {
            let message = format!("{:#x} is mapped already", taken.start);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let (extent, offset) = (&physical.piece.extent, offset as u64);
        // SAFETY: the pages are a reservation's, which the lock keeps.
        unsafe { extent.file.map_over(&range, extent.offset + offset) }.map_err(|cause| {
            Error::new(ErrorKind::OutOfHostMemory, format!("the host cannot map it: {cause}"))
        })?;
        self.hide_from_host(&range, physical.kind == MemoryKind::Device);
        table.mappings.map(&range, Mapped { physical, start: address, offset }, rights);
        Ok(())
    }

    pub fn unmap(&self, address: usize, size: usize) -> Result<()> {
        let mut table = self.table.write();
        let range = reserved(&table, address, size, PAGE)?;
        for (run, _) in table.mappings.mapped().within(&range) {
            // SAFETY: as in `map`. Zeros stay, since a running kernel may still go there.
            unsafe { os::wipe(&run) };
            self.hide_from_host(&run, true);
        }
        table.mappings.clear(&range);
        Ok(())
    }

    pub fn set_rights(&self, address: usize, size: usize, rights: Option<Rights>) -> Result<()> {
        let mut table = self.table.write();
        let range = reserved(&table, address, size, PAGE)?;
        table.mappings.set_rights(&range, rights);
        Ok(())
    }

    /// The rights at `address`, and how many of the bytes from there have the same.
    pub fn rights(&self, address: usize, size: usize) -> Result<(Option<Rights>, usize)> {
        let table = self.table.read();
        Ok(table.mappings.rights(&reserved(&table, address, size, PAGE)?))
    }

    fn hide_from_host(&self, pages: &Range<usize>, hide: bool) {
        self.protection.set(pages, (hide && self.checks.has(Check::Host)).then_some(Forbid::All));
    }
}
