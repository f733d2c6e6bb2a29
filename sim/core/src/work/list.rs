//! Command lists, and the rules for what goes into one and where it runs.

use super::command::{Appended, Command, origin};
use super::event::Event;
use super::operation::Operation;
use super::queue::{Queue, QueueTraits};
use crate::error::{Error, ErrorKind, Result, require};
use crate::home::Home;
use crate::kernel::Kernel;
use crate::lifetime::Lifetime;
use crate::platform::Device;
use crate::schedule::Job;
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use zesim_control::{Check, Severity};

#[derive(Clone, Copy, Default)]
pub struct ListTraits {
    /// Its queue group. Those after the first take no kernels.
    pub group: u32,
    pub in_order: bool,
    pub mutable: bool,
}

pub struct List {
    pub home: Arc<Home>,
    pub traits: ListTraits,
    pub lifetime: Arc<Lifetime>,
    mode: Mode,
}

enum Mode {
    Immediate(Queue),
    Regular(Mutex<Recording>),
}

#[derive(Clone, Default)]
pub(super) struct Recording {
    pub commands: Vec<Appended>,
    pub stage: Stage,
    /// By command id, less one.
    pub mutables: Vec<Mutable>,
    /// The queue that last ran it.
    last_stream: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Open,
    Closed,
    /// Changed since it was closed.
    Updated,
}

/// A launch that can be changed after it was appended.
#[derive(Clone)]
pub(super) struct Mutable {
    /// Its place in the list, once it has been appended.
    pub place: Option<usize>,
    /// A set of `Mutations`.
    pub allowed: u32,
    pub kernels: Vec<Arc<Kernel>>,
    /// As it was appended.
    pub wait_count: usize,
}

impl List {
    /// A list that keeps its commands, for a queue to run any number of times.
    pub fn regular(home: Home, traits: ListTraits) -> Self {
        let lifetime = Lifetime::new("command list", Some(&home.context_lifetime));
        Self { home: Arc::new(home), traits, lifetime, mode: Mode::Regular(Mutex::default()) }
    }

    /// A list that submits each command as it is appended.
    pub fn immediate(home: Home, queue: QueueTraits) -> Self {
        let traits = ListTraits { group: queue.group, in_order: queue.in_order, mutable: false };
        let list = Self::regular(home, traits);
        let queue = Queue::within(list.home.clone(), queue, list.lifetime.clone());
        Self { mode: Mode::Immediate(queue), ..list }
    }

    /// A closed list with the same commands.
    pub fn duplicate(&self) -> Result<Self> {
        let mut recording = self.recording()?.clone();
        require!(
            recording.stage == Stage::Closed,
            InvalidArgument,
            "the command list is not closed"
        );
        recording.commands.iter_mut().for_each(|it| *it = it.bind_again(&self.home));
        let mode = Mode::Regular(Mutex::new(recording));
        Ok(Self { mode, ..Self::regular((*self.home).clone(), self.traits) })
    }

    pub fn device(&self) -> &Device {
        &self.home.device
    }

    /// The queue of an immediate list.
    pub fn queue(&self) -> Result<&Queue> {
        match &self.mode {
            Mode::Immediate(queue) => Ok(queue),
            Mode::Regular(_) => {
                Err(Error::new(ErrorKind::InvalidArgument, "the command list is not immediate"))
            }
        }
    }

    pub(super) fn recording(&self) -> Result<MutexGuard<'_, Recording>> {
        match &self.mode {
            Mode::Regular(recording) => Ok(recording.lock()),
            Mode::Immediate(_) => {
                let message = "an immediate command list cannot be executed, cloned or updated";
                Err(Error::new(ErrorKind::InvalidListType, message))
            }
        }
    }

    pub fn append(&self, command: Command) -> Result<()> {
        self.check(&command)?;
        let mut recording = match &self.mode {
            Mode::Immediate(queue) => return queue.submit(vec![queue.job(command)]),
            Mode::Regular(recording) => recording.lock(),
        };
        require!(recording.stage == Stage::Open, InvalidArgument, "the command list is closed");
        let place = recording.commands.len();
        if command.operation.as_launch().is_some()
            && let Some(mutable @ Mutable { place: None, .. }) = recording.mutables.last_mut()
        {
            (mutable.place, mutable.wait_count) = (Some(place), command.waits.len());
        }
        recording.commands.push(command.bind(&self.home, self.traits.in_order, origin(&self.home)));
        Ok(())
    }

    /// Refuses what cannot run, and reports what must not.
    pub fn check(&self, command: &Command) -> Result<()> {
        let platform = self.home.platform();
        command.operation.check(&platform.memory)?;
        let kernel = command.operation.as_launch().map(|launch| &launch.kernel);
        let takes_it = kernel.is_none() || self.traits.group == 0;
        require!(takes_it, InvalidArgument, "a copy-only list takes no kernels");
        if platform.checks(Check::Usage) {
            command.objects().chain([&self.lifetime]).for_each(|it| platform.check_alive(it));
            if let Some(kernel) = kernel {
                self.home.check_guest("list", "kernel", kernel.module.context, kernel.device());
            }
            command.events().for_each(|event| self.check_event(event));
            command.signal.iter().for_each(|event| self.check_signal(event));
        }
        Ok(())
    }

    fn check_event(&self, event: &Event) {
        let (platform, traits) = (self.home.platform(), &event.traits);
        platform.demand(traits.context.is_none_or(|it| it == self.home.context), || {
            "the event belongs to another context than the list".into()
        });
        platform
            .expect(traits.cards.is_empty() || traits.cards.contains(&self.device().card), || {
                "the event's pool was not made for the list's device".into()
            });
    }

    fn check_signal(&self, event: &Event) {
        let platform = self.home.platform();
        platform.demand(!event.is_counter_based() || self.traits.in_order, || {
            "only an in-order list can signal a counter-based event".into()
        });
        let (refused, flag) = match self.mode {
            Mode::Immediate(_) => (event.traits.not_for_immediate_lists, "IMMEDIATE"),
            Mode::Regular(_) => (event.traits.not_for_regular_lists, "NON_IMMEDIATE"),
        };
        platform.demand(!refused, || {
            format!("this kind of list can signal only a counter-based event with the {flag} flag")
        });
    }

    pub fn close(&self) -> Result<()> {
        let Ok(mut recording) = self.recording() else { return Ok(()) };
        if recording.stage == Stage::Updated {
            let Recording { commands, mutables, .. } = &mut *recording;
            for place in mutables.iter().filter_map(|mutable| mutable.place) {
                let command = &mut commands[place].command;
                if let Some(mut launch) = command.operation.as_launch().cloned() {
                    launch.check()?;
                    command.operation = Operation::launch(launch);
                }
            }
        }
        recording.stage = Stage::Closed;
        Ok(())
    }

    pub fn reset(&self) {
        if let Ok(mut recording) = self.recording() {
            self.home.platform().check_idle(&self.lifetime, "reset", Severity::Error);
            *recording = Recording::default();
        }
    }

    fn check_execution(&self, queue: &Queue) -> Result<()> {
        let recording = self.recording()?;
        require!(
            recording.stage == Stage::Closed,
            InvalidArgument,
            "the command list is not closed"
        );
        let (own, group) = (self.traits.group, queue.traits.group);
        let differ =
            || format!("the list is for queue group {own}, and the queue of group {group}");
        require!((own == 0) == (group == 0), InvalidListType, "{}", differ());
        let platform = self.home.platform();
        if platform.checks(Check::Usage) {
            platform.expect(own == group, differ);
            queue.home.check_guest("queue", "list", self.home.context, self.device());
            // One queue runs its executions in turn, and drivers allow that.
            let elsewhere = recording.last_stream != queue.stream;
            let severity = if elsewhere { Severity::Error } else { Severity::Warning };
            platform.check_idle(&self.lifetime, "executed again", severity);
            for Appended { command, .. } in &recording.commands {
                // A list keeps all that it needs of a kernel, but not of its module.
                let kernel = command.operation.as_launch().map(|launch| &launch.kernel);
                let plain = command.events().filter(|event| !event.is_counter_based());
                let needed =
                    plain.map(|it| &it.lifetime).chain(kernel.map(|it| &it.module.lifetime));
                needed.for_each(|object| platform.check_alive(object));
            }
        }
        Ok(())
    }

    fn jobs(&self, queue: &Queue) -> Result<Vec<Job>> {
        let mut recording = self.recording()?;
        recording.last_stream = queue.stream;
        Ok(queue.jobs(&recording.commands, &self.lifetime))
    }
}

impl Queue {
    /// Runs closed lists, one after another, once all of `waits` are signalled.
    pub fn execute(
        &self,
        waits: Vec<Arc<Event>>,
        lists: &[&List],
        signal: Option<Arc<Event>>,
    ) -> Result<()> {
        self.home.platform().check_alive(&self.lifetime);
        lists.iter().try_for_each(|list| list.check_execution(self))?;
        let mut jobs = Vec::new();
        if self.traits.in_order || !waits.is_empty() {
            jobs.push(self.job(Command { waits, ..Command::default() }));
        }
        for list in lists {
            jobs.extend(list.jobs(self)?);
            jobs.extend(self.traits.in_order.then(|| self.job(Command::default())));
        }
        if signal.is_some() {
            jobs.push(self.job(Command { signal, ..Command::default() }));
            Job::time_as_one(&mut jobs);
        }
        self.submit(jobs)
    }
}
