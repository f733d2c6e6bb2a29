//! The thread that copies memory while a launch stands at its gates.

use super::allocations::Allocations;
use super::gate::Gates;
use super::site::{Equipment, Site};
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::Duration;
use zesim_abi::{Api, ze_context_handle_t, ze_result_t};
use zesim_control::journal::{Argument, Buffer, Journal, Launch};

/// The most that one launch may reach.
const MOST_BYTES: u64 = 1 << 30;

/// A command between gates.
#[derive(Clone)]
pub struct Held {
    /// `None` for one that only takes its turn.
    pub launch: Option<Launch>,
    pub site: Site,
    pub gates: Gates,
    /// It is in an immediate list, so its gates serve once.
    pub runs_once: bool,
}

pub struct Keeper {
    pub api: &'static Api,
    pub journal: &'static Journal,
    /// Locked while memory is copied, so that none is freed meanwhile.
    pub allocations: Mutex<Allocations>,
    /// Memory that a replay cannot make again: virtual mappings, and another process's.
    pub unfollowed: Mutex<Allocations>,
    pub equipment: Mutex<HashMap<ze_context_handle_t, Equipment>>,
    /// What has been submitted to each queue or immediate list, in order.
    streams: Mutex<HashMap<usize, VecDeque<Held>>>,
    submitted: Condvar,
}

impl Keeper {
    pub fn new(api: &'static Api, journal: &'static Journal) -> Self {
        let (allocations, unfollowed, equipment, streams, submitted) = Default::default();
        Self { api, journal, allocations, unfollowed, equipment, streams, submitted }
    }

    pub fn expect(&self, stream: usize, commands: impl IntoIterator<Item = Held>) {
        self.streams.lock().entry(stream).or_default().extend(commands);
        self.submitted.notify_one();
    }

    /// Stops waiting for commands that will never arrive.
    pub fn withdraw(&self, is_void: impl Fn(&Held) -> bool) {
        self.streams.lock().values_mut().for_each(|stream| stream.retain(|held| !is_void(held)));
    }

    pub fn serve(&self) {
        loop {
            let (held, arrival) = self.next();
            // Otherwise an earlier command has failed, and this one does not run.
            if arrival == ze_result_t::SUCCESS {
                self.see_through(held);
            }
        }
    }

    /// Level Zero cannot wait for one event out of several, so this asks them in turn.
    fn next(&self) -> (Held, ze_result_t) {
        let (mut streams, mut pause) = (self.streams.lock(), Duration::from_micros(20));
        loop {
            streams.retain(|_, stream| !stream.is_empty());
            for stream in streams.values_mut() {
                let status = stream[0].gates.before.status(self.api);
                if let Some(held) = stream.pop_front_if(|_| status != ze_result_t::NOT_READY) {
                    return (held, status);
                }
            }
            if streams.is_empty() {
                self.submitted.wait(&mut streams);
            } else {
                self.submitted.wait_for(&mut streams, pause);
                pause = (pause * 2).min(Duration::from_millis(2));
            }
        }
    }

    fn see_through(&self, mut held: Held) {
        let begun = held.launch.take().and_then(|mut launch| {
            let before = self.reach(held.site, &mut launch);
            let before = before.inspect_err(|reason| self.journal.left_out(reason)).ok()?;
            // Now, since the process may not survive the launch.
            self.journal.launched(launch.clone());
            Some((launch, before))
        });
        held.gates.before.let_through(self.api);
        let ended = held.gates.after.wait(self.api);
        if let (Some((mut launch, before)), Ok(())) = (begun, ended) {
            match self.results(held.site, &mut launch, before) {
                Ok(()) => self.journal.launched(launch),
                Err(reason) => self.journal.left_out(&reason),
            }
        }
        if ended == Err(ze_result_t::DEVICE_LOST) {
            // Nothing waits at the gate, and nothing would close it again.
            return;
        }
        // The program may destroy the context as soon as the launch is through.
        let mut equipment = self.equipment.lock();
        if let Some(equipment) = equipment.get_mut(&held.site.context) {
            held.gates.after.let_through(self.api);
            equipment.spent.extend((held.runs_once && ended.is_ok()).then_some(held.gates));
        }
    }

    /// Adds the buffers that the arguments lead to, and gives their contents.
    fn reach(&self, site: Site, launch: &mut Launch) -> Result<Vec<Vec<u8>>, String> {
        let allocations = self.allocations.lock();
        let pointed_at = |bytes: &[u8]| match self.unfollowed.lock().pointed_at(bytes)[..] {
            [] => Ok(allocations.pointed_at(bytes)),
            _ => Err("it reaches virtual memory, or that of another process"),
        };
        let mut pending = VecDeque::new();
        for argument in &launch.arguments {
            if let Argument::Value(bytes) = argument {
                pending.extend(pointed_at(bytes)?);
            }
        }
        pending.extend(allocations.variables());
        let (mut seen, mut contents, mut total) = (BTreeSet::new(), Vec::new(), 0);
        while let Some(address) = pending.pop_front() {
            if !seen.insert(address) {
                continue;
            }
            let (size, memory) = allocations.get(address).clone();
            total += size;
            if total > MOST_BYTES {
                return Err(format!("it reaches more than {} MiB", MOST_BYTES >> 20));
            }
            let bytes = self.read(site, address, size)?;
            pending.extend(pointed_at(&bytes)?);
            let before = self.journal.keep(&bytes);
            launch.buffers.push(Buffer { address, size, memory, before, after: None });
            contents.push(bytes);
        }
        Ok(contents)
    }

    fn results(&self, site: Site, launch: &mut Launch, before: Vec<Vec<u8>>) -> Result<(), String> {
        let allocations = self.allocations.lock();
        for (buffer, before) in launch.buffers.iter_mut().zip(before) {
            // A stale pointer can lead to memory that the program has freed by now.
            if allocations.has(buffer.address, buffer.size) {
                let after = self.read(site, buffer.address, buffer.size)?;
                buffer.after = (after != before).then(|| self.journal.keep(&after));
            }
        }
        launch.ended = true;
        Ok(())
    }

    /// The caller holds `allocations`, which lists the range.
    fn read(&self, site: Site, address: u64, size: u64) -> Result<Vec<u8>, String> {
        let mut equipment = self.equipment.lock();
        let equipment = equipment.get_mut(&site.context).ok_or("its context was destroyed")?;
        // SAFETY: memory leaves `allocations` before it is freed.
        let read = unsafe { equipment.read(self.api, site, address, size as usize) };
        read.map_err(|code| format!("copying its memory gave {code}"))
    }
}
