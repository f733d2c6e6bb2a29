//! The `usage` check on memory: who may do what with an allocation.

use super::allocation::{AllocationInfo, Atomics, MemoryKind, Source};
use super::state::Memory;
use super::table::State;
use crate::hardware::Hardware;
use zesim_control::finding::AccessKind;
use zesim_control::{Check, Finding};

/// The device and the context of a command.
#[derive(Clone, Copy)]
pub struct User<'a> {
    pub device: &'a Hardware,
    pub context: u64,
}

impl Memory {
    pub fn set_atomics(&self, address: usize, atomics: Atomics) {
        if let Some(entry) = self.table.write().starting_at(address) {
            entry.atomics = Some(atomics);
        }
    }

    pub fn atomics(&self, address: usize) -> Option<Atomics> {
        self.table.read().around(address)?.atomics
    }

    pub fn set_system_atomics(&self, address: usize, size: usize, attributes: u8) {
        self.system_atomics.lock().set(&(address..address.saturating_add(size)), Some(attributes));
    }

    pub fn system_atomics(&self, address: usize) -> u8 {
        self.system_atomics.lock().at(address).map_or(0, |run| *run.1)
    }

    /// What rule a kernel breaks by one kind of access to the allocation at `address`.
    pub fn kernel_misuse(&self, user: User, address: usize, kind: AccessKind) -> Option<Finding> {
        let info = self.checked_allocation(address)?;
        let finding = self.broken_rule(user, &info, kind).or_else(|| {
            let access = &user.device.profile.memory_access;
            let (capabilities, key) = match info.kind {
                MemoryKind::Host => (access.host, "host"),
                MemoryKind::Device => (access.device, "device"),
                MemoryKind::Shared => (access.shared, "shared"),
            };
            let what = match kind {
                _ if !capabilities.has_access() => "access to",
                AccessKind::Atomic if !capabilities.has_atomics() => "atomic operation on",
                _ => return None,
            };
            let summary = format!("unsupported {what} {key} memory");
            let advice = "ask zeDeviceGetMemoryAccessProperties or SYCL's usm aspects first";
            Some(Finding::error(Check::Usage, summary).with_advice(advice))
        })?;
        Some(Finding { allocation: self.describe(address), ..finding })
    }

    /// The same for a copy or a fill.
    pub fn transfer_misuse(&self, user: User, address: usize, kind: AccessKind) -> Option<Finding> {
        let mut info = self.checked_allocation(address)?;
        // To another context it is plain host memory, which copies can use.
        if info.kind == MemoryKind::Host {
            info.context = user.context;
        }
        let finding = self.broken_rule(user, &info, kind)?;
        Some(Finding { allocation: self.describe(address), ..finding })
    }

    /// For a call that takes only memory that the device knows. `what` is such as "a fill".
    pub fn unknown_to(&self, device: &Hardware, what: &str, address: usize) -> Option<Finding> {
        let usable = !self.checks.has(Check::Usage)
            || self.find(address).is_some()
            || self.variable_at(address).is_some();
        if usable {
            return None;
        }
        let Some(allocation) = self.describe(address) else {
            let summary = format!("{what} of plain host memory at {address:#x}");
            let finding = Finding::error(Check::Usage, summary)
                .with_advice("this device has no shared system memory: allocate it as USM");
            return (!device.profile.memory_access.system.has_access()).then_some(finding);
        };
        let problem = if allocation.freed { "has been freed" } else { "is in no allocation" };
        let summary = format!("{what} of memory at {address:#x} that {problem}");
        Some(Finding::error(Check::Usage, summary).with_allocation(allocation))
    }

    fn checked_allocation(&self, address: usize) -> Option<AllocationInfo> {
        self.checks.has(Check::Usage).then_some(())?;
        let table = self.table.read();
        table.usable(address).filter(|(_, entry)| entry.state != State::Freed).map(|(info, _)| info)
    }

    fn broken_rule(&self, user: User, info: &AllocationInfo, kind: AccessKind) -> Option<Finding> {
        let is_reachable = info.device.is_none_or(|owner| user.device.reaches(self.cards[owner]));
        let (summary, advice) = if info.context != user.context {
            (
                "use of memory that belongs to another context",
                "allocate it in the context of the queue or list that uses it",
            )
        } else if !is_reachable {
            (
                "use of another device's memory without peer access",
                "ask zeDeviceCanAccessPeer first, and copy through the host if it says no",
            )
        } else if info.read_only && kind == AccessKind::Write && info.source != Source::Reserved {
            (
                "write to memory that was allocated as read-only",
                "allocate it without ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY",
            )
        } else if kind == AccessKind::Atomic
            && !self.atomics(info.address).is_none_or(|it| it.on_device)
        {
            (
                "atomic operation on memory whose attributes forbid it",
                "allow device atomics with zeMemSetAtomicAccessAttributeExp",
            )
        } else {
            return None;
        };
        Some(Finding::error(Check::Usage, summary).at_site(summary).with_advice(advice))
    }
}
