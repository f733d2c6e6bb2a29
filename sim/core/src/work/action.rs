//! The commands that do work: what each touches, and how it runs.

use super::grid::Grid;
use crate::error::{Error, ErrorKind, Result};
use crate::hardware::EngineKind;
use crate::home::Home;
use crate::kernel::{GroupCount, Launch};
use crate::memory::{Access, Memory, MemoryKind};
use crate::order::{Touch, Trace};
use crate::schedule::{Signal, Task};
use crate::stack::Stack;
use crate::time::{Span, now};
use std::cell::Cell;
use std::ptr;
use std::sync::Arc;
use zesim_control::Check;
use zesim_control::finding::AccessKind::{self, Read, Write};

pub(super) const SPAN_SIZE: usize = size_of::<[u64; 4]>();

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a function that the program appended to a list.
pub fn is_in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

pub(super) enum Action {
    Copy { to: usize, from: usize, size: usize },
    CopyGrid { to: Grid, from: Grid, extent: [u32; 3] },
    Fill { to: usize, pattern: Vec<u8>, size: usize },
    Launch(Launch),
    WriteTime { to: usize },
    WriteSpans(Vec<(Arc<Signal>, usize)>),
    Call(Box<dyn Fn() + Send + Sync>),
}

/// An action on a device.
pub(super) struct Placed {
    pub action: Arc<Action>,
    pub home: Arc<Home>,
    pub origin: Option<Stack>,
}

impl Action {
    pub fn name(&self) -> Arc<str> {
        if let Self::Launch(launch) = self { launch.label() } else { self.noun().into() }
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Copy { .. } => "a copy",
            Self::CopyGrid { .. } => "a region copy",
            Self::Fill { .. } => "a fill",
            Self::Launch(_) => "an indirect launch",
            Self::WriteTime { .. } | Self::WriteSpans(_) => "a timestamp",
            Self::Call(_) => "a host function",
        }
    }

    /// The address and size of each range that it uses, apart from a kernel's own accesses.
    fn extents(&self) -> Vec<(AccessKind, usize, usize)> {
        match *self {
            Self::Copy { to, from, size } => vec![(Write, to, size), (Read, from, size)],
            Self::CopyGrid { to, from, extent } => {
                vec![(Write, to.address, to.size(extent)), (Read, from.address, from.size(extent))]
            }
            Self::Fill { to, size, .. } => vec![(Write, to, size)],
            Self::WriteTime { to } => vec![(Write, to, 8)],
            Self::WriteSpans(ref all) => {
                all.iter().map(|&(_, to)| (Write, to, SPAN_SIZE)).collect()
            }
            Self::Launch(Launch { groups: GroupCount::Indirect { address, gate }, .. }) => {
                let gate = gate.map(|(address, _)| (Read, address, 4));
                [(Read, address, 12)].into_iter().chain(gate).collect()
            }
            Self::Launch(_) | Self::Call(_) => Vec::new(),
        }
    }

    pub fn check(&self, memory: &Memory) -> Result<()> {
        self.extents().into_iter().try_for_each(|(kind, address, size)| {
            let access = if kind == Read { Access::Read } else { Access::Write };
            memory.check(self.noun(), access, address, size)
        })
    }

    fn touches(&self) -> Vec<Touch> {
        if let Self::CopyGrid { to, from, extent } = *self {
            let rows = |grid: Grid| grid.rows(extent).map(move |row| row..row + extent[0] as usize);
            return vec![Touch::of(Write, rows(to)), Touch::of(Read, rows(from))];
        }
        self.extents().into_iter().map(|(kind, at, size)| Touch::new(kind, at, size)).collect()
    }
}

impl Placed {
    fn reach_through(&self, pointers: fn(&Launch) -> Vec<usize>) -> Vec<Touch> {
        let extents = self.action.extents().into_iter();
        let mut reach = Vec::from_iter(extents.map(|(kind, at, size)| Touch::new(kind, at, size)));
        if let Action::Launch(launch) = &*self.action {
            let memory = &self.home.platform().memory;
            let pointers = pointers(launch).into_iter().filter(|&at| memory.is_near_allocation(at));
            reach.extend(pointers.map(|at| Touch::new(Write, at, 1)));
        }
        reach
    }
}

impl Task for Placed {
    fn name(&self) -> Arc<str> {
        self.action.name()
    }

    fn reach(&self) -> Vec<Touch> {
        self.reach_through(|launch| launch.words().collect())
    }

    /// A structure's padding may hold a stale pointer, so only pointer parameters count.
    fn sure_reach(&self) -> Vec<Touch> {
        self.reach_through(|launch| launch.pointers().collect())
    }

    fn is_on_host(&self) -> bool {
        matches!(*self.action, Action::Call(_))
    }

    fn run(&self, trace: Option<&mut Trace>) -> Result<()> {
        let (action, memory) = (&*self.action, &self.home.platform().memory);
        let _pin = memory.pin();
        let _working = match action {
            Action::Call(_) => None,
            Action::Launch(_) => Some((memory.open(), self.home.device.busy(EngineKind::Compute))),
            _ => Some((memory.open(), self.home.device.busy(EngineKind::Copy))),
        };
        action.check(memory).map_err(|error| Error { kind: ErrorKind::DeviceLost, ..error })?;
        let (holds_back, mut unused) = (trace.is_some() && self.may_land_late(), Trace::default());
        let trace = trace.map_or(&mut unused, |trace| {
            trace.touches = action.touches();
            trace
        });
        if self.home.platform().checks(Check::Uninit) {
            self.move_shadow();
        }
        // SAFETY: the addresses are checked as far as they can be, and allocations are pinned.
        unsafe { self.perform(trace, holds_back) }
    }
}

impl Placed {
    /// Tells `uninit` what the action sets or copies. A kernel's own accesses tell it themselves.
    fn move_shadow(&self) {
        let platform = self.home.platform();
        let unset = &platform.memory.engine.unset;
        let copy = |to: usize, from: usize, size: usize| {
            let is_for_host =
                || platform.memory.find(to).is_none_or(|it| it.kind != MemoryKind::Device);
            unset.copy(to as u64, from as u64, size as u64, is_for_host)
        };
        let finding = match *self.action {
            Action::Copy { to, from, size } => copy(to, from, size),
            Action::CopyGrid { to, from, extent } => {
                let rows = to.rows(extent).zip(from.rows(extent));
                rows.filter_map(|(to, from)| copy(to, from, extent[0] as usize))
                    .reduce(|first, _| first)
            }
            _ => {
                let written = self.action.extents().into_iter().filter(|extent| extent.0 == Write);
                return written
                    .for_each(|(_, address, size)| unset.set(address as u64, size as u64));
            }
        };
        finding.into_iter().for_each(|finding| platform.report(finding));
    }

    /// Whether it copies into memory that no kernel could read before the copy has landed.
    fn may_land_late(&self) -> bool {
        let (Action::Copy { to, .. } | Action::CopyGrid { to: Grid { address: to, .. }, .. }) =
            *self.action
        else {
            return false;
        };
        let platform = self.home.platform();
        let mut devices = platform.settings.profile.devices.iter();
        !platform.memory.is_ours(to) && !devices.any(|it| it.memory_access.system.has_access())
    }

    /// # Safety
    /// Every address in the action must be valid for its access.
    unsafe fn perform(&self, trace: &mut Trace, holds_back: bool) -> Result<()> {
        let device = &self.home.device;
        // SAFETY: the caller's promise.
        unsafe {
            let mut copy = |to: usize, from: usize, size| match (size, holds_back) {
                (0, _) => {}
                (_, false) => ptr::copy(from as *const u8, to as *mut u8, size),
                (_, true) => {
                    let bytes = std::slice::from_raw_parts(from as *const u8, size);
                    trace.held_back.push((to, bytes.to_vec()));
                }
            };
            match *self.action {
                Action::Copy { to, from, size } => copy(to, from, size),
                Action::CopyGrid { to, from, extent } => {
                    let rows = to.rows(extent).zip(from.rows(extent));
                    rows.for_each(|(to, from)| copy(to, from, extent[0] as usize));
                }
                Action::Fill { to, ref pattern, size } => fill(to, pattern, size),
                Action::Launch(ref launch) => {
                    let groups = match launch.groups {
                        GroupCount::Given(groups) => groups,
                        GroupCount::Indirect { gate: Some((at, number)), .. }
                            if read::<u32>(at) <= number =>
                        {
                            return Ok(());
                        }
                        GroupCount::Indirect { address, .. } => read(address),
                    };
                    let own = trace.touches.len();
                    let outcome = launch.run(&self.home, groups, trace);
                    launch.check_use(&self.home, &trace.touches[own..], self.origin.as_ref());
                    return outcome;
                }
                Action::WriteTime { to } => write(to, device.global_ticks(now())),
                Action::WriteSpans(ref targets) => {
                    for (signal, to) in targets {
                        if let Ok(Span { start, end }) = device.platform.scheduler.span(signal) {
                            write(*to, [start, end, start, end].map(|it| device.kernel_ticks(it)));
                        }
                    }
                }
                Action::Call(ref function) => {
                    IN_HOST_FUNCTION.set(true);
                    function();
                    IN_HOST_FUNCTION.set(false);
                }
            }
        }
        Ok(())
    }
}

/// # Safety
/// The address must hold a `T`.
unsafe fn read<T>(address: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { ptr::read_unaligned(address as *const T) }
}

/// # Safety
/// The address must have room for a `T`.
unsafe fn write<T>(address: usize, value: T) {
    // SAFETY: the caller's promise.
    unsafe { ptr::write_unaligned(address as *mut T, value) }
}

/// # Safety
/// The range must be valid.
unsafe fn fill(to: usize, pattern: &[u8], size: usize) {
    let tile = pattern.repeat(size.min(16 << 10).div_ceil(pattern.len()).max(1));
    for offset in (0..size).step_by(tile.len()) {
        // SAFETY: this piece lies within both the range and the tile.
        unsafe {
            ptr::copy(tile.as_ptr(), (to + offset) as *mut u8, tile.len().min(size - offset))
        };
    }
}
