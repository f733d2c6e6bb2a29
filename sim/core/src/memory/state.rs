//! What `Memory` holds, and the plain questions about it.

use super::allocation::{AllocationInfo, Source};
use super::heap::Heap;
use super::physical::Store;
use super::protection::Protection;
use super::runs::Runs;
use super::table::{Backing, State, Table};
use crate::hardware::Hardware;
use crate::stack::Stack;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use zesim_control::{Check, Checks, Finding, Settings, finding};
use zesim_texel::Resource;

/// While one exists, no memory that was allocated when it was made returns to the host.
pub(super) type Pin = Mutex<Vec<Arc<Backing>>>;
type Callback<T> = Box<dyn Fn(T) + Send + Sync>;

pub struct Memory {
    /// It knows the modules' variables.
    pub(crate) engine: Arc<zesim_runtime::Engine>,
    pub(super) table: RwLock<Table>,
    pub(super) pins: Mutex<Vec<Weak<Pin>>>,
    pub(super) resources: RwLock<FxHashMap<usize, Resource>>,
    /// The atomic attributes that the program has set on memory of its own.
    pub(super) system_atomics: Mutex<Runs<u8>>,
    pub(super) heap: Arc<Heap>,
    pub(super) store: Store,
    pub(super) protection: Arc<Protection>,
    pub(super) checks: Checks,
    /// What new memory is filled with, unless it is empty.
    pub(super) pattern: Vec<u8>,
    pub(super) report: Callback<Finding>,
    pub(super) on_host_touch: OnceLock<(Callback<HostTouch>, Callback<()>)>,
    /// How many of the host's accesses were to be followed one by one.
    pub(super) followed: AtomicU64,
    /// The card of each device, by index.
    pub(super) cards: Vec<usize>,
    ids: AtomicU64,
}

/// The host's access to pages that are watched.
pub struct HostTouch {
    pub address: usize,
    pub writes: bool,
    pub stack: Stack,
    pub allocation: AllocationInfo,
    /// Whether the page closes again after this access.
    pub is_followed: bool,
}

impl Memory {
    pub(super) fn with(settings: &Settings, report: Callback<Finding>) -> Self {
        let checks = settings.checks;
        let watches = checks.has(Check::Host) || checks.has(Check::Order);
        Self {
            engine: Arc::default(),
            table: RwLock::default(),
            pins: Mutex::default(),
            resources: RwLock::default(),
            system_atomics: Mutex::default(),
            heap: Heap::new(watches),
            store: Store::default(),
            protection: Arc::new(Protection::new(watches)),
            pattern: settings.fill.0.clone(),
            on_host_touch: OnceLock::new(),
            followed: AtomicU64::new(0),
            cards: Hardware::all(settings, 0).iter().map(|device| device.card).collect(),
            ids: AtomicU64::new(1),
            checks,
            report,
        }
    }

    /// Makes it harmless to the process if the program frees memory that running work uses.
    pub(crate) fn pin(&self) -> Arc<impl Sized + use<>> {
        let pin = Arc::new(Pin::default());
        let mut pins = self.pins.lock();
        pins.retain(|pin| pin.strong_count() > 0);
        pins.push(Arc::downgrade(&pin));
        pin
    }

    /// The live allocation, or the mapping of virtual memory, that holds `address`.
    pub fn find(&self, address: usize) -> Option<AllocationInfo> {
        let table = self.table.read();
        let info = table.around(address).filter(|entry| entry.state == State::Live)?.info;
        match info.source {
            Source::Reserved => table.mappings.mapping(address, info),
            _ => info.holds(address, 1).then_some(info),
        }
    }

    /// Whether an address is in or beside an allocation, freed or not.
    pub fn is_near_allocation(&self, address: usize) -> bool {
        self.table.read().around(address).is_some()
    }

    /// The allocation at or near an address, for a finding. It looks up source lines.
    pub fn describe(&self, address: usize) -> Option<finding::Allocation> {
        let (info, state, made) = {
            let table = self.table.read();
            let entry = table.around(address)?;
            let info = table.usable(address).map_or(entry.info, |(info, _)| info);
            (info, entry.state, entry.made.clone())
        };
        let places = made.map(|stack| stack.places()).unwrap_or_default();
        Some(finding::Allocation { freed: state == State::Freed, places, ..info.into() })
    }

    pub(super) fn new_id(&self) -> u64 {
        self.ids.fetch_add(1, Relaxed)
    }

    /// The caller's stack, if a check is on that would report it.
    pub(super) fn stack(&self) -> Option<Stack> {
        let wanting = [Check::Host, Check::Leak, Check::Order, Check::Usage, Check::Uninit];
        wanting.iter().any(|&check| self.checks.has(check)).then(Stack::capture)
    }
}
