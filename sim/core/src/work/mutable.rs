//! Changing the launches of a list after they were appended.

use super::command::Appended;
use super::event::Event;
use super::list::{List, Mutable, Stage};
use super::operation::Operation;
use crate::error::{Error, ErrorKind, Result, require};
use crate::kernel::{GroupCount, Kernel, Value};
use std::sync::Arc;
use zesim_control::Severity;

/// The parts of a launch that may change, as bits in the order of [`Mutation`].
#[derive(Clone, Copy)]
pub struct Mutations(pub u32);

pub enum Mutation<'a> {
    Argument(u32, Value<'a>),
    GroupCount([u32; 3]),
    GroupSize([u32; 3]),
    Offset([u32; 3]),
    Signal(Option<Arc<Event>>),
    /// One for each that the launch was appended with, or none at all.
    Waits(Option<Vec<Option<Arc<Event>>>>),
    Kernel(Arc<Kernel>),
}

impl Mutations {
    pub const ALL: Self = Self(0x7f);
    pub const ALL_BUT_KERNEL: Self = Self(0x3f);
}

impl Mutation<'_> {
    fn bit_and_name(&self) -> (u32, &'static str) {
        match self {
            Self::Argument(..) => (0, "arguments"),
            Self::GroupCount(_) => (1, "group count"),
            Self::GroupSize(_) => (2, "group size"),
            Self::Offset(_) => (3, "global offset"),
            Self::Signal(_) => (4, "signal event"),
            Self::Waits(_) => (5, "wait events"),
            Self::Kernel(_) => (6, "kernel"),
        }
    }
}

impl List {
    /// The id of the next launch that is appended. `kernels` are those that it may switch to.
    pub fn next_command_id(&self, allowed: Mutations, kernels: Vec<Arc<Kernel>>) -> Result<u64> {
        require!(self.traits.mutable, InvalidArgument, "the command list is not mutable");
        let mut recording = self.recording()?;
        require!(recording.stage == Stage::Open, InvalidArgument, "the command list is closed");
        recording.mutables.push(Mutable {
            place: None,
            allowed: allowed.0,
            kernels,
            wait_count: 0,
        });
        Ok(recording.mutables.len() as u64)
    }

    /// The list must be closed again before it runs.
    pub fn mutate(&self, id: u64, mutation: Mutation) -> Result<()> {
        require!(self.traits.mutable, InvalidArgument, "the command list is not mutable");
        self.home.platform().check_idle(&self.lifetime, "updated", Severity::Error);
        let recording = &mut *self.recording()?;
        let unknown =
            || Error::new(ErrorKind::InvalidArgument, format!("no launch has the id {id}"));
        let mutable = recording.mutables.get(id.wrapping_sub(1) as usize).ok_or_else(unknown)?;
        let place = mutable.place.ok_or_else(unknown)?;
        let (bit, name) = mutation.bit_and_name();
        require!(
            mutable.allowed >> bit & 1 == 1,
            InvalidArgument,
            "the id {id} was asked for without the flag for changing its {name}"
        );
        let mut changed = recording.commands[place].clone();
        self.apply(&mut changed, mutable, mutation)?;
        recording.commands[place] = changed;
        if recording.stage == Stage::Closed {
            recording.stage = Stage::Updated;
        }
        Ok(())
    }

    fn apply(&self, appended: &mut Appended, mutable: &Mutable, mutation: Mutation) -> Result<()> {
        let command = &mut appended.command;
        let mut launch = command.operation.as_launch().expect("only launches get ids").clone();
        match mutation {
            Mutation::Argument(index, value) => launch.set_argument(index, value)?,
            Mutation::GroupCount(groups) => launch.groups = GroupCount::Given(groups),
            Mutation::GroupSize(size) => launch.set_group_size(size)?,
            Mutation::Offset(offset) => launch.set_offset(offset),
            Mutation::Kernel(kernel) => {
                require!(
                    mutable.kernels.iter().any(|listed| Arc::ptr_eq(listed, &kernel)),
                    InvalidKernel,
                    "kernel `{}` is not among those that the id was asked for with",
                    kernel.readable_name()
                );
                launch.set_kernel(kernel);
            }
            Mutation::Signal(event) => {
                appended.signal = event.as_ref().map(|event| event.assign(&self.home.device));
                command.signal = event;
            }
            Mutation::Waits(events) => {
                let (count, before) = (events.as_ref().map(Vec::len), mutable.wait_count);
                require!(
                    count.is_none_or(|count| count == before),
                    InvalidSize,
                    "the launch was appended with {before} events to wait for"
                );
                command.waits = events.into_iter().flatten().flatten().collect();
                appended.waits = command.waits.iter().map(|event| event.slot()).collect();
            }
        }
        command.operation = Operation::launch(launch);
        Ok(())
    }
}
