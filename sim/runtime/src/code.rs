//! Artifacts in executable memory, and the programs that they point into.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Arc, Weak};

use memmap2::{Mmap, MmapMut};
use parking_lot::RwLock;
use zesim_contract::debug::Exposure;
use zesim_contract::{Artifact, Symbol, Target, Variant};
use zesim_debugger::{Registration, Subject};
use zesim_spirv::debug::DebugInfo;

use crate::counters::Counters;
use crate::storage::Storage;

/// The widest code that this processor can run.
pub fn best_target() -> Target {
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        Target::Simd
    } else {
        Target::Scalar
    }
}

/// A program, as far as kernels reach it through pointers.
pub trait Resident: Send + Sync {
    fn storage(&self) -> &Storage;

    fn debug_info(&self) -> &DebugInfo;

    fn counters(&self) -> Option<Arc<Counters>>;

    /// The code of one of its functions, which is compiled when it is first asked for.
    fn function(self: Arc<Self>, index: usize, variant: Variant) -> Result<Arc<Code>, String>;
}

pub struct Code {
    pub(crate) artifact: Artifact,
    /// For each module.
    pub(crate) counters: Vec<Option<Arc<Counters>>>,
    /// It is dropped first, so that a debugger takes its breakpoints out of memory that is there.
    _registration: Option<Registration>,
    memory: Mmap,
    /// Weak, because programs may import from each other.
    owners: Vec<Weak<dyn Resident>>,
}

impl Code {
    /// `modules` are those that the artifact was compiled from.
    pub fn load(mut artifact: Artifact, modules: &[Arc<dyn Resident>]) -> Result<Self, String> {
        let mut bytes = std::mem::take(&mut artifact.code);
        let mut is_owner = vec![false; modules.len()];
        for relocation in &artifact.relocations {
            let address =
                modules[relocation.import.module].storage().address(relocation.import.symbol);
            let address = address.ok_or("a variable has no memory")?;
            bytes[relocation.offset..][..8].copy_from_slice(&address.to_le_bytes());
            is_owner[relocation.import.module] = true;
        }
        let memory = MmapMut::map_anon(bytes.len()).and_then(|mut memory| {
            memory.copy_from_slice(&bytes);
            memory.make_exec()
        });
        let memory = memory.map_err(|cause| format!("no executable memory: {cause}"))?;
        let owners =
            modules.iter().zip(is_owner).filter(|it| it.1).map(|it| Arc::downgrade(it.0)).collect();
        let counters = modules.iter().map(|module| module.counters()).collect();
        let _registration = expose(&mut artifact, &memory, modules);
        Ok(Self { artifact, counters, _registration, memory, owners })
    }

    pub(crate) fn address(&self, offset: usize) -> usize {
        self.memory.as_ptr() as usize + offset
    }

    pub(crate) fn offset_of(&self, address: usize) -> Option<usize> {
        address.checked_sub(self.address(0)).filter(|&offset| offset < self.memory.len())
    }

    /// The programs that must outlive a launch, unless one has been destroyed.
    pub(crate) fn owners(&self) -> Option<Vec<Arc<dyn Resident>>> {
        self.owners.iter().map(Weak::upgrade).collect()
    }
}

/// A failure costs only what the tool would have shown.
fn expose(
    artifact: &mut Artifact,
    memory: &Mmap,
    modules: &[Arc<dyn Resident>],
) -> Option<Registration> {
    let exposure = Some(artifact.variant.exposure).filter(|&it| it != Exposure::Nothing)?;
    let described = modules.iter().filter(|_| exposure == Exposure::Source);
    let subject = Subject {
        map: &std::mem::take(&mut artifact.debug),
        addresses: memory.as_ptr() as u64..memory.as_ptr_range().end as u64,
        modules: &Vec::from_iter(described.map(|module| module.debug_info())),
        address_of: &|it| modules[it.module].storage().address(Symbol::Variable(it.index)),
    };
    let (tool, shown) = match exposure {
        Exposure::Source => ("the debugger", Registration::new(&subject).map(Some)),
        _ => {
            ("perf", zesim_debugger::announce(&subject).map(|()| None).map_err(|it| it.to_string()))
        }
    };
    shown.unwrap_or_else(|cause| {
        _ = writeln!(std::io::stderr(), "zesim: warning: cannot show a kernel to {tool}: {cause}");
        None
    })
}

/// Every live program, by the address of its storage.
#[derive(Default)]
pub(crate) struct Residents(RwLock<BTreeMap<u64, Weak<dyn Resident>>>);

impl Residents {
    pub(crate) fn add(&self, program: &Arc<dyn Resident>) {
        self.0.write().insert(program.storage().start(), Arc::downgrade(program));
    }

    pub(crate) fn remove(&self, storage: &Storage) {
        self.0.write().remove(&storage.start());
    }

    pub(crate) fn at(&self, address: u64) -> Option<Arc<dyn Resident>> {
        // The lock must be free again by the time that the program can be dropped.
        let candidate = self.0.read().range(..=address).next_back()?.1.clone();
        candidate.upgrade().filter(|it| address - it.storage().start() < it.storage().size())
    }
}
