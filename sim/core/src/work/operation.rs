//! What a command does.

use super::event::Signal;
use super::{Event, Span, now};
use crate::error::require;
use crate::hardware::{EngineKind, Hardware};
use crate::kernel::{GroupCount, Launch};
use crate::memory::Access::{self, Read, Write};
use crate::memory::Memory;
use crate::{Error, ErrorKind, Result};
use std::ptr;
use std::sync::Arc;

pub const MAX_FILL_PATTERN: usize = 64 << 10;

/// The default does nothing, as suits a barrier in a queue that keeps order anyway.
#[derive(Clone, Default)]
pub struct Operation(Option<Arc<Action>>);

/// One side of a copy of rows and slices. Pitches are in bytes.
#[derive(Clone, Copy)]
pub struct Grid {
    pub address: usize,
    pub origin: [u32; 3],
    pub pitch: u32,
    pub slice_pitch: u32,
}

enum Action {
    Copy { to: usize, from: usize, size: usize },
    CopyGrid { to: Grid, from: Grid, extent: [u32; 3] },
    Fill { to: usize, pattern: Vec<u8>, size: usize },
    Launch(Launch, GroupCount),
    Reset(Arc<Signal>),
    WriteTime { to: usize },
    WriteSpans(Vec<(Arc<Event>, usize)>),
    Call(Box<dyn Fn() + Send + Sync>),
}

/// Addresses are checked when an operation is appended, and again when it runs.
///
/// # Safety
/// The constructors that take addresses are unsafe because the bounds of plain host memory cannot
/// be checked: the caller answers for them until the operation has run.
#[allow(clippy::missing_safety_doc)]
impl Operation {
    pub unsafe fn copy(to: usize, from: usize, size: usize) -> Self {
        Self::new(Action::Copy { to, from, size })
    }

    /// `extent` is the width in bytes, the rows and the slices.
    pub unsafe fn copy_grid(to: Grid, from: Grid, extent: [u32; 3]) -> Result<Self> {
        require!(to.address != 0 && from.address != 0, NullPointer, "a copy's pointer is null");
        let empty = extent.contains(&0);
        Ok(if empty { Self::default() } else { Self::new(Action::CopyGrid { to, from, extent }) })
    }

    pub unsafe fn fill(to: usize, pattern: &[u8], size: usize) -> Result<Self> {
        require!(!pattern.is_empty(), InvalidSize, "the pattern is empty");
        Ok(Self::new(Action::Fill { to, pattern: pattern.to_vec(), size }))
    }

    pub unsafe fn write_time(to: usize) -> Self {
        Self::new(Action::WriteTime { to })
    }

    /// Writes each event's start and end to its address, twice: as global and as context times.
    pub unsafe fn write_spans(targets: Vec<(Arc<Event>, usize)>) -> Self {
        Self::new(Action::WriteSpans(targets))
    }

    pub fn reset(event: &Event) -> Result<Self> {
        Ok(Self::new(Action::Reset(event.manual_signal()?)))
    }

    pub(crate) fn launch(launch: Launch, groups: GroupCount) -> Self {
        Self::new(Action::Launch(launch, groups))
    }

    pub fn call(function: impl Fn() + Send + Sync + 'static) -> Self {
        Self::new(Action::Call(Box::new(function)))
    }

    fn new(action: Action) -> Self {
        Self(Some(Arc::new(action)))
    }

    pub(super) fn check(&self, memory: &Memory) -> Result<()> {
        match self.0.as_deref() {
            Some(&Action::Copy { to, from, size }) => {
                memory.check("a copy", Write, to, size)?;
                memory.check("a copy", Read, from, size)
            }
            Some(&Action::CopyGrid { to, from, extent }) => {
                to.check(memory, Write, extent)?;
                from.check(memory, Read, extent)
            }
            Some(&Action::Fill { to, size, .. }) => memory.check("a fill", Write, to, size),
            Some(&Action::WriteTime { to }) => memory.check("a timestamp", Write, to, 8),
            Some(Action::WriteSpans(targets)) => {
                targets.iter().try_for_each(|(_, to)| memory.check("a timestamp", Write, *to, 32))
            }
            Some(&Action::Launch(_, GroupCount::Indirect { address, gate })) => {
                memory.check("an indirect launch", Read, address, 12)?;
                gate.map_or(Ok(()), |(address, _)| {
                    memory.check("an indirect launch", Read, address, 4)
                })
            }
            _ => Ok(()),
        }
    }

    /// Returns false, having done nothing, unless it touches only events.
    pub(super) fn run_if_instant(&self) -> bool {
        match self.0.as_deref() {
            Some(Action::Reset(signal)) => signal.reset(),
            Some(_) => return false,
            None => {}
        }
        true
    }

    pub(super) fn run(&self, memory: &Memory, device: &Hardware) -> Result<()> {
        let Some(action) = &self.0 else { return Ok(()) };
        let _pin = memory.pin();
        let _working = match **action {
            Action::Call(_) => None,
            Action::Launch(..) => Some((memory.open(), device.busy(EngineKind::Compute))),
            _ => Some((memory.open(), device.busy(EngineKind::Copy))),
        };
        self.check(memory).map_err(|error| Error { kind: ErrorKind::DeviceLost, ..error })?;
        // SAFETY: the addresses are checked as far as they can be, and allocations are pinned.
        unsafe { action.run(device) }
    }
}

impl Action {
    /// # Safety
    /// Every address in it must be valid for its access.
    unsafe fn run(&self, device: &Hardware) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match *self {
                Self::Copy { to, from, size } => copy(to, from, size),
                Self::CopyGrid { to, from, extent: [width, rows, slices] } => {
                    for (row, slice) in (0..slices).flat_map(|z| (0..rows).map(move |y| (y, z))) {
                        copy(to.at(row, slice) as _, from.at(row, slice) as _, width as _);
                    }
                }
                Self::Fill { to, ref pattern, size } => fill(to, pattern, size),
                Self::Launch(ref launch, GroupCount::Given(groups)) => launch.run(groups)?,
                Self::Launch(ref launch, GroupCount::Indirect { address, gate }) => {
                    if gate.is_none_or(|(at, number)| read::<u32>(at) > number) {
                        launch.run(read(address))?;
                    }
                }
                Self::Reset(ref signal) => signal.reset(),
                Self::WriteTime { to } => {
                    ptr::write_unaligned(to as *mut u64, device.global_ticks(now()))
                }
                Self::WriteSpans(ref targets) => {
                    for (event, to) in targets {
                        if let Some(Ok(Span { start, end })) = event.current().outcome() {
                            ptr::write_unaligned(
                                *to as *mut _,
                                [start, end, start, end].map(|time| device.kernel_ticks(time)),
                            );
                        }
                    }
                }
                Self::Call(ref function) => function(),
            }
        }
        Ok(())
    }
}

impl Grid {
    /// The address of a row, in a type that cannot overflow.
    fn at(&self, row: u32, slice: u32) -> u128 {
        let [x, y, z] = self.origin.map(u128::from);
        let rows = (y + u128::from(row)) * u128::from(self.pitch);
        let slices = (z + u128::from(slice)) * u128::from(self.slice_pitch);
        self.address as u128 + x + rows + slices
    }

    /// Checks from the grid's own address, so that a far origin cannot land in other memory.
    fn check(
        &self,
        memory: &Memory,
        access: Access,
        [width, rows, slices]: [u32; 3],
    ) -> Result<()> {
        let end = self.at(rows - 1, slices - 1) + u128::from(width);
        let size = usize::try_from(end - self.address as u128).unwrap_or(usize::MAX);
        memory.check("a region copy", access, self.address, size)
    }
}

/// # Safety
/// Both ranges must be valid. They may overlap.
unsafe fn copy(to: usize, from: usize, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { ptr::copy(from as *const u8, to as *mut u8, size) }
}

/// # Safety
/// The address must hold a `T`.
unsafe fn read<T>(address: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { ptr::read_unaligned(address as *const T) }
}

/// # Safety
/// The range must be valid.
unsafe fn fill(to: usize, pattern: &[u8], size: usize) {
    let tile = pattern.repeat(size.min(16 << 10).div_ceil(pattern.len()).max(1));
    for offset in (0..size).step_by(tile.len()) {
        // SAFETY: this piece lies within both the range and the tile.
        unsafe { copy(to + offset, tile.as_ptr() as usize, tile.len().min(size - offset)) };
    }
}
