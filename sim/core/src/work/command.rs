//! Commands, from being appended to being submitted.

use super::event::{Event, Slot};
use super::operation::{Kind, Operation};
use crate::home::Home;
use crate::lifetime::Lifetime;
use crate::schedule::{Job, Rule};
use crate::stack::Stack;
use std::sync::Arc;
use zesim_control::Check;

/// An operation that starts once all of `waits` are signalled, and then sets `signal`.
#[derive(Clone, Default)]
pub struct Command {
    pub waits: Vec<Arc<Event>>,
    pub operation: Operation,
    pub signal: Option<Arc<Event>>,
}

/// A command whose events are bound to what they stood for when it was appended.
#[derive(Clone)]
pub(super) struct Appended {
    pub command: Command,
    pub waits: Vec<Arc<Slot>>,
    pub signal: Option<Arc<Slot>>,
    pub origin: Option<Stack>,
    in_order: bool,
}

/// Where the program is now, if a check may report it.
pub(super) fn origin(home: &Home) -> Option<Stack> {
    [Check::Order, Check::Usage].iter().any(|&it| home.platform().checks(it)).then(Stack::capture)
}

impl Command {
    pub(super) fn events(&self) -> impl Iterator<Item = &Arc<Event>> {
        let reset = if let Kind::Reset(event) = &self.operation.0 { Some(event) } else { None };
        self.waits.iter().chain(&self.signal).chain(reset)
    }

    /// What must not be destroyed while it is in flight. A counter-based event may be.
    pub(super) fn objects(&self) -> impl Iterator<Item = &Arc<Lifetime>> {
        let events = self.events().filter(|event| !event.is_counter_based());
        let kernel = self.operation.as_launch().map(|launch| &launch.kernel.lifetime);
        events.map(|event| &event.lifetime).chain(kernel)
    }

    pub(super) fn bind(self, home: &Home, in_order: bool, origin: Option<Stack>) -> Appended {
        let waits = self.waits.iter().map(|event| event.slot()).collect();
        let signal = self.signal.as_ref().map(|event| event.assign(&home.device));
        Appended { command: self, waits, signal, origin, in_order }
    }
}

impl Appended {
    /// The same command, with its events as they stand now.
    pub fn bind_again(&self, home: &Home) -> Self {
        self.command.clone().bind(home, self.in_order, self.origin.clone())
    }

    /// `holders` are the list and the queue.
    pub fn job(&self, home: &Arc<Home>, holders: &[&Arc<Lifetime>], execution: Option<u64>) -> Job {
        let Command { operation, signal, .. } = &self.command;
        let waits = Vec::from_iter(self.waits.iter().map(|slot| slot.signal()));
        let rule = match operation.0 {
            _ if self.in_order => Rule::Barrier,
            Kind::Barrier => Rule::Barrier,
            Kind::Nothing if waits.is_empty() => Rule::Signal,
            _ => Rule::Unordered,
        };
        let objects = self.command.objects().chain(holders.iter().copied());
        Job {
            work: operation.work(home, &self.origin),
            signal: signal.iter().zip(&self.signal).map(|(event, slot)| event.promise(slot)).next(),
            objects: objects.filter(|_| home.platform().checks(Check::Usage)).cloned().collect(),
            origin: self.origin.clone(),
            waits,
            rule,
            execution,
            ..Job::default()
        }
    }
}
