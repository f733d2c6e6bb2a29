//! The shadows of device allocations, which outlast launches, and the origins that tags stand for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use zesim_contract::{COMPUTED, Tag};
use zesim_control::{Check, Finding, finding};

use super::shadow::Shadow;

/// Where unset bits first came into a value.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub(crate) kernel: String,
    /// The read of unset memory, or the declaration of a variable.
    pub(crate) access: finding::Access,
    pub(crate) memory: Option<finding::Allocation>,
    /// Words for the memory, such as `local memory`.
    pub(crate) what: String,
    /// The numbers of the launch and of the work-group that read it.
    pub(crate) reader: (u64, u64),
}

impl Origin {
    /// `outcome` says what has become of the value.
    pub(crate) fn finding(self, party: finding::Access, outcome: &str) -> Finding {
        let finding =
            Finding::error(Check::Uninit, format!("a value from unset {} {outcome}", self.what))
                .with_access(party)
                .with_access(self.access)
                .with_advice("set it first: a device starts with whatever was there before");
        Finding { allocation: self.memory, ..finding }
    }

    /// Takes the place of the origin that a finding was made with.
    pub(crate) fn replace_in(self, finding: &mut Finding) {
        finding.accesses.pop();
        finding.accesses.push(self.access);
        finding.allocation = self.memory;
    }
}

pub(crate) struct Tracked {
    pub(crate) shadow: Shadow,
    /// Every byte below this address is set.
    set_below: AtomicU64,
}

impl Tracked {
    pub(crate) fn is_wholly_set(&self) -> bool {
        let (known, end) =
            (self.set_below.load(Ordering::Relaxed), self.shadow.start + self.shadow.size);
        let first = self.shadow.first_unset(known..end).unwrap_or(end);
        _ = self.set_below.compare_exchange(known, first, Ordering::Relaxed, Ordering::Relaxed);
        first == end
    }

    /// Must follow any write of unset bits.
    pub(crate) fn note_unset(&self, address: u64) {
        if self.set_below.load(Ordering::Relaxed) > address {
            self.set_below.fetch_min(address, Ordering::Relaxed);
        }
    }
}

/// Memory that it has not been told to track counts as set.
#[derive(Default)]
pub struct UnsetMemory {
    tracked: RwLock<BTreeMap<u64, Arc<Tracked>>>,
    origins: RwLock<FxHashMap<Tag, Origin>>,
    launches: AtomicU64,
}

impl UnsetMemory {
    /// Starts to follow a new allocation, which nothing has set.
    pub fn track(&self, address: u64, size: u64) -> std::io::Result<()> {
        let tracked = Tracked { shadow: Shadow::new(address, size)?, set_below: address.into() };
        self.tracked.write().insert(address, Arc::new(tracked));
        Ok(())
    }

    /// For an allocation that is freed, or that others can now write unseen.
    pub fn forget(&self, address: u64) {
        self.tracked.write().remove(&address);
    }

    pub(crate) fn at(&self, address: u64, size: u64) -> Option<Arc<Tracked>> {
        let all = self.tracked.read();
        let (_, tracked) = all.range(..=address).next_back()?;
        tracked.shadow.holds(address, size.max(1)).then(|| tracked.clone())
    }

    pub fn set(&self, address: u64, size: u64) {
        self.at(address, size).inspect(|tracked| tracked.shadow.set(address, size));
    }

    /// Moves the shadow with a copy command. `is_for_host` says that the host can read the target,
    /// so that a value which has been computed from unset memory is a finding.
    pub fn copy(
        &self,
        to: u64,
        from: u64,
        size: u64,
        is_for_host: impl FnOnce() -> bool,
    ) -> Option<Finding> {
        let source =
            self.at(from, size).filter(|it| it.set_below.load(Ordering::Relaxed) < from + size);
        let Some(target) = self.at(to, size) else {
            let shadow = &source.as_ref().filter(|it| it.shadow.has_tags())?.shadow;
            let address =
                shadow.unset_bytes(from..from + size).find(|&it| shadow.tag(it) & COMPUTED != 0)?;
            let bytes = Some(finding::Bytes {
                kind: finding::AccessKind::Read,
                address,
                size: from + size - address,
            });
            let party =
                finding::Access { by: Some("a copy".into()), bytes, ..finding::Access::default() };
            let origin = self.origin(shadow.tag(address));
            let kernel = origin.kernel.clone();
            return is_for_host()
                .then(|| origin.finding(party, "reaches the host").in_kernel(kernel));
        };
        let runs = source.map(|it| it.shadow.unset_runs(from, size)).unwrap_or_default();
        target.shadow.set(to, size);
        for (offset, size, bits, tag) in runs {
            target.shadow.unset(to + offset, size, bits, tag);
            target.note_unset(to + offset);
        }
        None
    }

    pub(crate) fn number_launch(&self) -> u64 {
        self.launches.fetch_add(1, Ordering::Relaxed)
    }

    /// Within a launch the first group's read counts, whichever worker tells of it first.
    pub(crate) fn name(&self, tag: Tag, origin: Origin) {
        let (mut origins, (launch, group)) = (self.origins.write(), origin.reader);
        if origins.get(&tag).is_none_or(|old| old.reader.0 != launch || old.reader.1 > group) {
            origins.insert(tag, origin);
        }
    }

    pub(crate) fn origin(&self, tag: Tag) -> Origin {
        let unknown = || Origin { what: "memory".into(), ..Origin::default() };
        self.origins.read().get(&(tag & !COMPUTED)).cloned().unwrap_or_else(unknown)
    }
}
