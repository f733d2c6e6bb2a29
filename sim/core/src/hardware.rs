//! What a device is made of: its profile, its tiles, its queues and its clock.

use crate::error::require;
use crate::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use zesim_control::{Card, DeviceProfile, Hierarchy, Settings};

/// A whole card, or one of its tiles.
pub struct Hardware {
    /// Its place among all devices and sub-devices.
    pub index: usize,
    pub profile: DeviceProfile,
    /// The card's place in the profile.
    pub card: usize,
    /// Its number on the card, unless it is the whole card.
    pub tile: Option<u32>,
    /// The index of the whole card.
    pub root: usize,
    /// The indices of its tiles.
    pub sub_devices: Vec<usize>,
    tiles: Arc<[Arc<Tile>]>,
    /// The host's time when its timer was at zero.
    epoch: u64,
}

#[derive(Default)]
struct Tile {
    allocated: AtomicU64,
    load: [Mutex<Load>; 3],
}

#[derive(Default)]
struct Load {
    running: u32,
    since: Option<Instant>,
    before: Duration,
}

/// What does a command's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Compute,
    Copy,
    /// Either of those.
    Any,
}

/// Bytes of a device's memory, which are in use until this is dropped.
pub(crate) struct Charge {
    tiles: Arc<[Arc<Tile>]>,
    bytes: u64,
}

/// An engine is busy until this is dropped.
pub(crate) struct Busy<'a>(&'a Hardware, EngineKind);

impl Hardware {
    /// Each visible card, followed by its visible tiles. `now` is the host's time.
    pub(crate) fn all(settings: &Settings, now: u64) -> Vec<Self> {
        let mut all = Vec::new();
        for Card { number, tiles } in settings.cards() {
            let (whole, root) = (&settings.profile.devices[number], all.len());
            // A narrow timer starts with the process, so that a short run never sees it wrap.
            let epoch = if whole.kernel_timestamp_bits < 64 { now - 1_000_000.min(now) } else { 0 };
            let parts: Arc<[_]> = (0..tiles.len().max(1)).map(|_| Arc::default()).collect();
            let new = |index, tile, tiles: Arc<[Arc<Tile>]>| Self {
                profile: share_of(whole, tiles.len() as u32),
                sub_devices: Vec::new(),
                card: number,
                index,
                tile,
                root,
                tiles,
                epoch,
            };
            // A lone tile stands for its card.
            let shown = if tiles.len() > 1 { &tiles[..] } else { &[] };
            let sub_devices = Vec::from_iter((root + 1..).take(shown.len()));
            all.push(Self { sub_devices, ..new(root, None, parts.clone()) });
            for (&tile, part) in shown.iter().zip(&*parts) {
                all.push(new(all.len(), Some(tile), Arc::new([part.clone()])));
            }
        }
        all
    }

    /// Whether the driver lists it among its devices.
    pub fn is_listed(&self, hierarchy: Hierarchy) -> bool {
        match hierarchy {
            Hierarchy::Composite => self.tile.is_none(),
            Hierarchy::Flat | Hierarchy::Combined => self.sub_devices.is_empty(),
        }
    }

    /// Whether `other` is this device or one of its sub-devices.
    pub fn covers(&self, other: &Self) -> bool {
        self.index == other.index || self.index == other.root
    }

    /// Whether it can use the memory of a device on that card.
    pub fn reaches(&self, card: usize) -> bool {
        self.card == card || self.profile.peer_access
    }

    /// The bytes of its memory that are not allocated.
    pub fn free_memory(&self) -> u64 {
        let allocated: u64 = self.tiles.iter().map(|tile| tile.allocated.load(Relaxed)).sum();
        self.profile.memory.saturating_sub(allocated)
    }

    pub(crate) fn charge(&self, bytes: u64) -> Result<Charge> {
        let (total, count) = (self.profile.memory, self.tiles.len() as u64);
        let full = |used| {
            let limit = format!("{used} of the device's `memory` of {total} are in use");
            Error::new(ErrorKind::OutOfDeviceMemory, format!("{bytes} bytes do not fit: {limit}"))
        };
        if bytes > total {
            return Err(full(total - self.free_memory()));
        }
        let charge = Charge { tiles: self.tiles.clone(), bytes: bytes.div_ceil(count) };
        let add = |tile: &Arc<Tile>| tile.allocated.fetch_add(charge.bytes, Relaxed);
        let used: u64 = self.tiles.iter().map(add).sum();
        if used + bytes > total { Err(full(used)) } else { Ok(charge) }
    }

    /// The sub-group size of kernels that require none.
    pub fn sub_group_size(&self) -> u32 {
        let sizes = &self.profile.sub_group_sizes;
        let mut liked = [self.profile.default_sub_group_size, 16].into_iter();
        liked.find(|size| sizes.contains(size)).unwrap_or(sizes[0])
    }

    /// How many queues a group has. Group 0 takes every command, and the others no kernels.
    pub fn queues_in_group(&self, ordinal: u32) -> Result<u32> {
        let DeviceProfile { compute_queues, copy_queues, .. } = &self.profile;
        let last = copy_queues.len();
        require!(
            ordinal as usize <= last,
            InvalidArgument,
            "there is no queue group {ordinal}; the last is {last}"
        );
        Ok(ordinal.checked_sub(1).map_or(*compute_queues, |copy| copy_queues[copy as usize]))
    }

    /// What its timer shows at a time of the host's.
    pub fn global_ticks(&self, nanoseconds: u64) -> u64 {
        self.ticks(nanoseconds, self.profile.timestamp_bits)
    }

    /// The same in a kernel's timestamps, which may have fewer bits.
    pub fn kernel_ticks(&self, nanoseconds: u64) -> u64 {
        self.ticks(nanoseconds, self.profile.kernel_timestamp_bits)
    }

    fn ticks(&self, nanoseconds: u64, bits: u32) -> u64 {
        let elapsed = nanoseconds.saturating_sub(self.epoch);
        (elapsed / u64::from(self.profile.timer_resolution)) & (u64::MAX >> (64 - bits))
    }

    pub(crate) fn busy(&self, engine: EngineKind) -> Busy<'_> {
        for load in self.loads(engine) {
            let mut load = load.lock();
            load.running += 1;
            load.since.get_or_insert_with(Instant::now);
        }
        Busy(self, engine)
    }

    /// Those that work on an engine adds to.
    fn loads(&self, engine: EngineKind) -> impl Iterator<Item = &Mutex<Load>> {
        let engines = [engine, EngineKind::Any];
        self.tiles.iter().flat_map(move |tile| engines.map(|engine| &tile.load[engine as usize]))
    }

    /// How long an engine has had work, on average over the tiles, and whether it has any now.
    pub fn load(&self, engine: EngineKind) -> (Duration, bool) {
        let (mut total, mut running) = (Duration::ZERO, false);
        for tile in &*self.tiles {
            let load = tile.load[engine as usize].lock();
            total += load.before + load.since.map_or(Duration::ZERO, |since| since.elapsed());
            running |= load.running > 0;
        }
        (total / self.tiles.len() as u32, running)
    }
}

/// The profile of some of a card's tiles.
fn share_of(whole: &DeviceProfile, tiles: u32) -> DeviceProfile {
    let of = whole.sub_devices.max(1);
    let memory = whole.memory / u64::from(of) * u64::from(tiles);
    DeviceProfile {
        compute_units: whole.compute_units / of * tiles,
        power_watts: whole.power_watts.div_ceil(of) * tiles,
        max_allocation: whole.max_allocation.min(memory),
        memory,
        ..whole.clone()
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.tiles.iter().for_each(|tile| _ = tile.allocated.fetch_sub(self.bytes, Relaxed));
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        for load in self.0.loads(self.1) {
            let load = &mut *load.lock();
            load.running -= 1;
            let ended = load.since.take_if(|_| load.running == 0);
            load.before += ended.map_or(Duration::ZERO, |since| since.elapsed());
        }
    }
}
