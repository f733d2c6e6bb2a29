//! What an address belongs to, and what is wrong with an access that does not belong there.

use std::fmt;
use std::sync::Arc;

use super::worker::Worker;
use super::{Checked, Layout, Object, Outcome, Provenance, Space};
use crate::error::{Fault, FaultKind};
use crate::launch::Allocation;
use crate::variables::{distance, program_at};

/// An access this close to an allocation, or to zero, is taken to have been meant for it.
const NEAR: u64 = 1 << 16;
const RECENT: usize = 16;

#[derive(Clone)]
pub(super) enum Memory {
    Allocation(Allocation),
    Object(u64, Arc<Object>),
}

impl Memory {
    fn bounds(&self) -> (u64, u64) {
        match self {
            Self::Allocation(allocation) => (allocation.address, allocation.size),
            Self::Object(start, object) => (*start, object.size),
        }
    }

    fn is_freed(&self) -> bool {
        matches!(self, Self::Allocation(Allocation { freed: true, .. }))
    }

    fn is_constant(&self) -> bool {
        match self {
            Self::Allocation(allocation) => allocation.read_only,
            Self::Object(_, object) => object.space == Space::Constant,
        }
    }

    /// The bytes from `address` to the end; none if it is outside.
    fn left(&self, address: u64) -> u64 {
        let (start, size) = self.bounds();
        size.saturating_sub(address.wrapping_sub(start))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allocation(Allocation { address, size, kind, freed, .. }) => {
                let state = if *freed { ", freed" } else { "" };
                write!(f, "{} of {kind} memory at {address:#x}{state}", bytes(*size))
            }
            Self::Object(_, object) => {
                let space = match object.space {
                    Space::Global => "global",
                    Space::Constant => "constant",
                    Space::Local => "local",
                    Space::Private | Space::Argument => "private",
                };
                write!(f, "{} of {space} memory", bytes(object.size))?;
                object
                    .name
                    .iter()
                    .try_for_each(|name| write!(f, ", variable `{}`", zesim_spirv::demangle(name)))
            }
        }
    }
}

fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

/// One work-item's access.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) item: usize,
    pub(super) address: u64,
    pub(super) size: u64,
    pub(super) base: u64,
}

impl Worker<'_> {
    /// The allocation or variable at or near an address.
    fn nearest(&self, item: usize, address: u64) -> Option<Memory> {
        let in_layout = |layout: &Layout, base| {
            layout
                .nearest(base, address)
                .map(|(start, object)| Memory::Object(start, object.clone()))
        };
        let (local, private, stack, top, end) =
            self.with_context(|it| (it.local, it.private, it.stack, it.stack_top, it.stack_end));
        let unit = &self.job.unit;
        if (local..private).contains(&address) {
            return in_layout(&self.job.local, local);
        }
        if (private..stack).contains(&address) {
            let own = if unit.cuts.is_empty() { 0 } else { item as u64 };
            return in_layout(&unit.frame, private + own * unit.frame.size());
        }
        if !(stack..end).contains(&address) {
            return self.nearest_shared(address);
        }
        let mut frame = stack;
        while frame < top {
            // SAFETY: each frame starts with the address of its layout, which its unit keeps and
            // which no checked access can reach.
            let layout = unsafe { &**(frame as *const *const Layout) };
            if address < frame + layout.size() {
                return in_layout(layout, frame);
            }
            frame += layout.size();
        }
        None
    }

    fn nearest_shared(&self, address: u64) -> Option<Memory> {
        let recent = &mut *self.recent.borrow_mut();
        if let Some(memory) = recent.iter().find(|memory| memory.left(address) > 0) {
            return Some(memory.clone());
        }
        let allocation = self.job.launch.allocations.nearest(address).map(Memory::Allocation);
        let memory = match allocation {
            Some(memory) if memory.left(address) > 0 => memory,
            _ => self.nearest_variable(address).or(allocation)?,
        };
        recent.truncate(RECENT - 1);
        recent.insert(0, memory.clone());
        let (start, size) = memory.bounds();
        (distance(address, start, size) <= NEAR).then_some(memory)
    }

    fn nearest_variable(&self, address: u64) -> Option<Memory> {
        let program = program_at(address)?;
        let (stored, index) = program.storage.nearest(address)?;
        let object = Object::of(&program.image, &program.image.variables[index]);
        self.keep_alive(program);
        Some(Memory::Object(stored.address, Arc::new(object)))
    }

    pub(super) fn readable_bytes(&self, item: usize, address: u64) -> u64 {
        self.nearest(item, address)
            .filter(|memory| !memory.is_freed())
            .map_or(0, |memory| memory.left(address))
    }

    /// The memory that an access is meant for.
    fn intended(&self, checked: &Checked, access: Access) -> Option<Memory> {
        let by_address = || self.nearest(access.item, access.address);
        match &checked.provenance {
            Provenance::Object(object) => Some(Memory::Object(access.base, object.clone())),
            Provenance::Unknown => by_address(),
            Provenance::Argument => {
                let of_base = self.nearest(access.item, access.base);
                let is_whole = |it: &Memory| !matches!(it, Memory::Allocation(it) if it.part);
                of_base.filter(|it| it.left(access.base) > 0 && is_whole(it)).or_else(by_address)
            }
        }
    }

    /// Checks an access, and caches its range for the compiled code.
    pub(super) fn check(&self, checked: &Checked, access: Access) -> Outcome {
        if access.size == 0 {
            return Ok(());
        }
        let memory = self.intended(checked, access);
        let kind = match &memory {
            None if access.address.wrapping_add(NEAR) < 2 * NEAR => FaultKind::NullPointer,
            None if access.base == 0 && matches!(checked.provenance, Provenance::Argument) => {
                FaultKind::NullPointer
            }
            None => FaultKind::WildPointer,
            Some(memory) if memory.is_freed() => FaultKind::UseAfterFree,
            Some(memory) if memory.left(access.address) < access.size => FaultKind::OutOfBounds,
            Some(memory) if checked.is_forbidden || checked.writes && memory.is_constant() => {
                FaultKind::ConstantWrite
            }
            Some(memory) => {
                self.remember(checked, access.size, memory);
                return Ok(());
            }
        };
        let is_plain =
            memory.is_none() && self.job.launch.allocations.is_plain_host(access.address);
        let mut fault = report(kind, checked.writes, access, memory);
        if is_plain {
            let note =
                "this is a plain host pointer (heap, stack or static), which the device cannot use";
            fault = fault.with("note", note.into());
        }
        Err(self.blame(fault, access.item))
    }

    fn remember(&self, checked: &Checked, size: u64, memory: &Memory) {
        if let Provenance::Object(_) = checked.provenance {
            return;
        }
        let (entry, covered) = checked.cache_entry(checked.bytes.map(|_| size));
        let (start, size) = memory.bounds();
        let old = self.with_context(|context| {
            std::mem::replace(&mut context.ranges[entry], [start, size - covered + 1])
        });
        if old[1] == 0 {
            self.filled.borrow_mut().push(entry);
        }
    }
}

fn report(kind: FaultKind, writes: bool, access: Access, memory: Option<Memory>) -> Box<Fault> {
    let what = format!("{} of {}", if writes { "write" } else { "read" }, bytes(access.size));
    let summary = match kind {
        FaultKind::NullPointer => format!("null pointer {what}"),
        FaultKind::WildPointer => format!("wild pointer {what}"),
        FaultKind::UseAfterFree => format!("use after free: {what}"),
        FaultKind::ConstantWrite => format!("{what} to constant memory"),
        _ => format!("out-of-bounds {what}"),
    };
    let (fault, address) = (Fault::new(kind, summary), access.address);
    let Some(memory) = memory else {
        return fault.with("access", format!("{address:#x}, in no allocation"));
    };
    let offset = address.wrapping_sub(memory.bounds().0) as i64;
    fault
        .with("access", format!("{address:#x}, at offset {offset}"))
        .with("allocation", memory.to_string())
}
