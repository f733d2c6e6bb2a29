//! The `host` check, and the watching of pages that `order` asks for.

use super::allocation::{AllocationInfo, MemoryKind, Source};
use super::fault::{self, PageFault, Resolver, Resume};
use super::os;
use super::protection::{Forbid, Open, Verdict};
use super::state::{HostTouch, Memory};
use super::table::State;
use crate::stack::{self, Stack};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use zesim_control::finding::{Access, AccessKind, Bytes};
use zesim_control::{Check, Finding, Settings};

/// Reading debug information needs more than a signal's stack may have.
const REPORTING_STACK: usize = 16 << 20;
/// A harmless access to a watched page may come before a harmful one, which in a small allocation
/// no further page would reveal. Following them takes two signals each, so there is a limit.
const FOLLOWED_SIZE: usize = 64 << 10;
const FOLLOWED_ACCESSES: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Trespass {
    DeviceMemory,
    Freed,
    Unmapped,
}

impl Memory {
    /// `report` hears of the bugs that no call of the program's can return.
    pub fn new(settings: &Settings, report: impl Fn(Finding) + Send + Sync + 'static) -> Arc<Self> {
        let memory = Arc::new(Self::with(settings, Box::new(report)));
        fault::register(Arc::downgrade(&memory) as _);
        memory
    }

    /// Lets this thread touch any allocation, as a command does.
    pub(crate) fn open(&self) -> Open<'_> {
        self.protection.open()
    }

    /// Takes rights from the host on the pages of a range of one host or shared allocation.
    pub fn watch(&self, range: Range<usize>, forbid: Forbid) {
        self.set_watch(range, Some(forbid));
    }

    pub fn unwatch(&self, range: Range<usize>) {
        self.set_watch(range, None);
    }

    /// `listener` hears of a forbidden access to a watched page, on a thread of its own. The host
    /// waits for it, and then finds the page open. `close` may be called to watch such pages again.
    pub fn on_host_touch(
        &self,
        listener: impl Fn(HostTouch) + Send + Sync + 'static,
        close: impl Fn(()) + Send + Sync + 'static,
    ) {
        self.on_host_touch.get_or_init(|| (Box::new(listener), Box::new(close)));
    }

    fn set_watch(&self, range: Range<usize>, forbid: Option<Forbid>) {
        let table = self.table.read();
        if let Some((info, entry)) = table.usable(range.start)
            && entry.state != State::Freed
            && entry.backing.block.own_pages().is_some()
            && info.kind != MemoryKind::Device
        {
            let range = range.start.max(info.address)..range.end.min(info.range().end);
            if !range.is_empty() {
                self.protection.set(&os::pages(&range), forbid);
            }
        }
    }

    /// Opens what the host has touched, and says whether that was a bug in itself.
    fn admit_host(
        &self,
        address: usize,
    ) -> Option<(AllocationInfo, Option<Trespass>, Option<Stack>)> {
        let table = self.table.read();
        let page = os::pages(&(address..address + 1));
        let Some(entry) = table.around(address) else {
            self.protection.set(&page, None);
            return None;
        };
        let (info, pages) = match entry.info.source {
            Source::Reserved => {
                let mapping = table.mappings.mapping(address, entry.info);
                (mapping, mapping.map(|mapping| mapping.range()))
            }
            _ => (Some(entry.info), entry.backing.block.own_pages()),
        };
        let trespass = match info {
            None => Some(Trespass::Unmapped),
            Some(_) if entry.state == State::Freed => Some(Trespass::Freed),
            Some(info) => (info.kind == MemoryKind::Device).then_some(Trespass::DeviceMemory),
        };
        self.protection.set(&pages.filter(|_| trespass.is_some()).unwrap_or(page), None);
        Some((info.unwrap_or(entry.info), trespass, entry.freed.clone()))
    }

    fn host_touched(&self, PageFault { address, writes, .. }: PageFault, stack: Stack) -> Resume {
        let Some((allocation, trespass, freed)) = self.admit_host(address) else {
            return Resume::Freely;
        };
        let Some(trespass) = trespass else {
            let is_followed = allocation.size <= FOLLOWED_SIZE
                && self.followed.fetch_add(1, Relaxed) < FOLLOWED_ACCESSES;
            if let Some((listener, _)) = self.on_host_touch.get() {
                listener(HostTouch { address, writes, stack, allocation, is_followed });
            }
            return if is_followed { Resume::ForOneStep } else { Resume::Freely };
        };
        let (verb, kind) =
            if writes { ("writes", AccessKind::Write) } else { ("reads", AccessKind::Read) };
        let (what, advice) = match trespass {
            Trespass::DeviceMemory => (
                "device memory".into(),
                "copy the bytes with a command, or allocate shared memory instead",
            ),
            Trespass::Freed => (
                format!("{} memory that it has freed", allocation.kind.name()),
                "free the memory after its last use",
            ),
            Trespass::Unmapped => {
                ("virtual memory that it has unmapped".into(), "unmap it after its last use")
            }
        };
        // A fault tells only of the first byte.
        let bytes = Some(Bytes { kind, address: address as u64, size: 1 });
        let mut finding = Finding::error(Check::Host, format!("the host {verb} {what}"))
            .at_site((trespass, writes))
            .with_access(Access { bytes, places: stack.places(), ..Access::default() })
            .with_advice(advice);
        finding.allocation = self.describe(address);
        if let Some(freed) = freed.filter(|_| trespass == Trespass::Freed) {
            let (label, places) = ("freed".into(), freed.places());
            finding = finding.with_access(Access { label, places, ..Access::default() });
        }
        (self.report)(finding);
        Resume::Freely
    }
}

impl Resolver for Memory {
    fn resolve(&self, fault: PageFault) -> Option<Resume> {
        let address = fault.address;
        // A page that `share` is moving faults while it holds both of these locks.
        if self.table.read_recursive().around(address).is_none() && !self.heap.contains(address) {
            return None;
        }
        match self.protection.judge(fault) {
            Verdict::NotOurs => return None,
            Verdict::Retry => return Some(Resume::Freely),
            Verdict::HostTouched => {}
        }
        let mut trace = stack::trace();
        let first = trace.iter().position(|&address| address == fault.instruction).unwrap_or(0);
        // Every other frame is a return address, which lies just past its instruction.
        trace[first] += 1;
        let stack = Stack::of(&trace[first..]);
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(REPORTING_STACK);
            let reporting = thread.spawn_scoped(scope, || self.host_touched(fault, stack));
            reporting.ok()?.join().ok()
        })
    }

    fn stepped(&self) {
        if let Some((_, close)) = self.on_host_touch.get() {
            close(());
        }
    }
}
