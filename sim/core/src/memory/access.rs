//! Checks the memory that copies and other commands touch. Kernels have checks of their own.

use super::allocation::{AllocationInfo, Source};
use super::os;
use super::state::Memory;
use super::table::{State, Table};
use crate::error::require;
use crate::{Error, ErrorKind, Result};
use std::fmt;
use std::ops::Range;
use zesim_control::Check;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

struct Misuse {
    name: &'static str,
    kind: ErrorKind,
    place: String,
}

impl Misuse {
    fn new(name: &'static str, place: String) -> Self {
        Self { name, kind: ErrorKind::InvalidArgument, place }
    }

    fn inside(name: &'static str, address: usize, start: usize, what: &dyn fmt::Display) -> Self {
        Self::new(name, format!("at offset {} of {what}", address.wrapping_sub(start) as isize))
    }

    fn overrun(address: usize, start: usize, what: &dyn fmt::Display) -> Self {
        let misuse = Self::inside("out-of-bounds access", address, start, what);
        Self { kind: ErrorKind::InvalidSize, ..misuse }
    }
}

impl Memory {
    /// The module's variable that holds an address.
    pub fn variable_at(&self, address: usize) -> Option<Range<usize>> {
        let variable = self.engine.variable_at(address as u64)?;
        Some(variable.address as usize..(variable.address + variable.size) as usize)
    }

    /// `command` is such as "a copy".
    pub(crate) fn check(
        &self,
        command: &str,
        access: Access,
        address: usize,
        size: usize,
    ) -> Result<()> {
        let verb = if access == Access::Read { "reads" } else { "writes" };
        require!(address != 0, NullPointer, "{command} {verb} through a null pointer");
        if size == 0 {
            return Ok(());
        }
        let known = self.check_allocation(access, address, size);
        known.unwrap_or_else(|| self.check_elsewhere(access, address, size)).map_err(|misuse| {
            let Misuse { name, kind, place } = misuse;
            Error::bug(kind, format!("{name}: {command} {verb} {size} bytes {place}"))
        })
    }

    /// `None` if the allocations do not settle it.
    fn check_allocation(
        &self,
        access: Access,
        address: usize,
        size: usize,
    ) -> Option<Result<(), Misuse>> {
        let table = self.table.read();
        let entry = table.around(address)?;
        let info = &entry.info;
        if info.source == Source::Reserved {
            return Some(check_virtual(&table, info, access, address, size));
        }
        if info.source == Source::Borrowed {
            return None;
        }
        if !self.checks.has(Check::Call) {
            return (size <= entry.backing.block.footprint().end - address).then_some(Ok(()));
        }
        Some(match entry.state {
            State::Freed => Err(Misuse::inside("use after free", address, info.address, info)),
            _ if info.holds(address, size) => Ok(()),
            _ => Err(Misuse::overrun(address, info.address, info)),
        })
    }

    fn check_elsewhere(&self, access: Access, address: usize, size: usize) -> Result<(), Misuse> {
        let wild = |what| Err(Misuse::new("wild pointer", format!("at {address:#x}, {what}")));
        if self.checks.has(Check::Call) {
            if let Some(variable) = self.variable_at(address) {
                let fits = size <= variable.end - address;
                let what = format_args!("a module's variable of {} bytes", variable.len());
                let overrun = || Misuse::overrun(address, variable.start, &what);
                return fits.then_some(()).ok_or_else(overrun);
            }
            if self.heap.contains(address) {
                return wild("which is in no allocation, and may have been freed long ago");
            }
        }
        match access {
            Access::Read if os::is_readable(address, size) => Ok(()),
            Access::Write if os::is_writable(address, size) => Ok(()),
            _ => wild("which the process itself cannot"),
        }
    }
}

fn check_virtual(
    table: &Table,
    reservation: &AllocationInfo,
    access: Access,
    address: usize,
    size: usize,
) -> Result<(), Misuse> {
    let (mut next, end) = (address, address.saturating_add(size));
    while next < end {
        let misuse = |name| {
            let place = format!("at {address:#x}, and so offset {}", next - reservation.address);
            Misuse::new(name, format!("{place} of {reservation}"))
        };
        let run = table.mappings.usable(next, *reservation);
        let run =
            run.ok_or_else(|| misuse("access to a page that is unmapped or has no rights"))?;
        if run.read_only && access == Access::Write {
            return Err(misuse("write to a read-only page"));
        }
        next = run.range().end;
    }
    Ok(())
}
