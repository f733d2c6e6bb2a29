//! What a command does.

use super::action::{Action, Placed, SPAN_SIZE};
use super::event::{Event, Slot};
use super::grid::Grid;
use crate::error::{Result, require};
use crate::home::Home;
use crate::kernel::Launch;
use crate::memory::{Access, Memory};
use crate::schedule::Work;
use crate::stack::Stack;
use std::sync::Arc;

/// The default does nothing, for a command that only waits and signals.
#[derive(Clone, Default)]
pub struct Operation(pub(super) Kind);

#[derive(Clone, Default)]
pub(super) enum Kind {
    #[default]
    Nothing,
    Barrier,
    Reset(Arc<Event>),
    WriteSpans(Vec<(Arc<Slot>, usize)>),
    Action(Arc<Action>),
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
        targets.iter().for_each(|(event, _)| event.check_timestamps());
        Self(Kind::WriteSpans(targets.into_iter().map(|(event, to)| (event.slot(), to)).collect()))
    }

    /// Orders all earlier commands of its queue before all later ones.
    pub fn barrier() -> Self {
        Self(Kind::Barrier)
    }

    pub fn reset(event: Arc<Event>) -> Result<Self> {
        event.manual_signal()?;
        Ok(Self(Kind::Reset(event)))
    }

    pub fn launch(launch: Launch) -> Self {
        Self::new(Action::Launch(launch))
    }

    pub fn call(function: impl Fn() + Send + Sync + 'static) -> Self {
        Self::new(Action::Call(Box::new(function)))
    }

    fn new(action: Action) -> Self {
        Self(Kind::Action(Arc::new(action)))
    }

    pub(super) fn as_launch(&self) -> Option<&Launch> {
        let Kind::Action(action) = &self.0 else { return None };
        if let Action::Launch(launch) = &**action { Some(launch) } else { None }
    }

    /// Whether it does more than order other commands.
    pub(super) fn is_work(&self) -> bool {
        matches!(self.0, Kind::Action(_) | Kind::WriteSpans(_))
    }

    pub(super) fn name(&self) -> Arc<str> {
        match &self.0 {
            Kind::Nothing => "a wait or signal".into(),
            Kind::Barrier => "a barrier".into(),
            Kind::Reset(_) => "an event's reset".into(),
            Kind::WriteSpans(_) => "a timestamp".into(),
            Kind::Action(action) => action.name(),
        }
    }

    pub(super) fn check(&self, memory: &Memory) -> Result<()> {
        match &self.0 {
            Kind::Action(action) => action.check(memory),
            Kind::WriteSpans(targets) => targets
                .iter()
                .try_for_each(|(_, to)| memory.check("a timestamp", Access::Write, *to, SPAN_SIZE)),
            _ => Ok(()),
        }
    }

    /// For one submission.
    pub(super) fn work(&self, home: &Arc<Home>, origin: &Option<Stack>) -> Work {
        let action = match &self.0 {
            Kind::Nothing | Kind::Barrier => return Work::Nothing,
            Kind::Reset(event) => return Work::Reset(event.slot().signal()),
            Kind::Action(action) => action.clone(),
            Kind::WriteSpans(targets) => {
                let targets = targets.iter().map(|(slot, to)| (slot.signal(), *to));
                Arc::new(Action::WriteSpans(targets.collect()))
            }
        };
        Work::Task(Arc::new(Placed { action, home: home.clone(), origin: origin.clone() }))
    }
}
