//! Checks the memory that copies and other commands touch. Kernels have checks of their own.

use super::{Entry, Memory, State};
use crate::error::require;
use crate::{Error, ErrorKind, Result};
use std::fmt;
use std::sync::LazyLock;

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

impl Memory {
    /// `command` is such as "a copy".
    pub fn check(&self, command: &str, access: Access, address: usize, size: usize) -> Result<()> {
        let verb = if access == Access::Read { "reads" } else { "writes" };
        require!(address != 0, NullPointer, "{command} {verb} through a null pointer");
        if size == 0 {
            return Ok(());
        }
        let known = self.checks.then(|| self.check_if_ours(address, size)).flatten();
        known.unwrap_or_else(|| check_host(access, address, size)).map_err(|misuse| {
            let Misuse { name, kind, place } = misuse;
            Error::bug(kind, format!("{name}: {command} {verb} {size} bytes {place}"))
        })
    }

    /// `None` if the address is in neither an allocation nor a module's variable.
    fn check_if_ours(&self, address: usize, size: usize) -> Option<Result<(), Misuse>> {
        let misuse = |name, kind, start: usize, what: &dyn fmt::Display| {
            let place = format!("at offset {} of {what}", address.wrapping_sub(start) as isize);
            Some(Err(Misuse { name, kind, place }))
        };
        let overrun = |start, what: &dyn fmt::Display| {
            misuse("out-of-bounds access", ErrorKind::InvalidSize, start, what)
        };
        match self.table.read().around(address) {
            Some(Entry { info, state: State::Freed, .. }) => {
                return misuse("use after free", ErrorKind::InvalidArgument, info.address, info);
            }
            Some(Entry { info, .. }) if info.holds(address, size) => return Some(Ok(())),
            Some(Entry { info, .. }) => return overrun(info.address, info),
            None => {}
        }
        let variable = zesim_exec::variable_at(address as u64)?;
        if size as u64 <= variable.address + variable.size - address as u64 {
            return Some(Ok(()));
        }
        overrun(
            variable.address as usize,
            &format!("a module's variable of {} bytes", variable.size),
        )
    }
}

fn check_host(access: Access, address: usize, size: usize) -> Result<(), Misuse> {
    // Before Linux 5.14, only that the memory exists can be asked.
    static CAN_POPULATE: LazyLock<bool> =
        LazyLock::new(|| advise(libc::MADV_POPULATE_READ, "probe".as_ptr() as usize, 1));
    let advice = match access {
        _ if !*CAN_POPULATE => libc::MADV_NORMAL,
        Access::Read => libc::MADV_POPULATE_READ,
        Access::Write => libc::MADV_POPULATE_WRITE,
    };
    // Asking that first spares the populating of a huge range that ends in a hole.
    if advise(libc::MADV_NORMAL, address, size) && advise(advice, address, size) {
        return Ok(());
    }
    let place = format!("at {address:#x}, which the process itself cannot");
    Err(Misuse { name: "wild pointer", kind: ErrorKind::InvalidArgument, place })
}

/// Gives the kernel harmless advice about a range, which it refuses if it cannot follow it.
fn advise(advice: i32, address: usize, size: usize) -> bool {
    // SAFETY: sysconf has no preconditions.
    let start = address - address % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    address.checked_add(size).is_some_and(|end| {
        // SAFETY: none of our advice changes the memory's contents, and any address is allowed.
        unsafe { libc::madvise(start as *mut _, end - start, advice) == 0 }
    })
}
