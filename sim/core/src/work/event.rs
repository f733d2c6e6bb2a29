//! Events and fences.

use crate::error::{Result, require};
use crate::lifetime::Lifetime;
use crate::platform::{Device, Platform};
use crate::schedule::{Remote, Signal};
use crate::time::Span;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use zesim_control::Severity;

/// What an event was made for. Only the `usage` check and graphs read it.
#[derive(Clone, Default)]
pub struct EventTraits {
    /// Without one, any context may use it.
    pub context: Option<u64>,
    /// The cards that may use it. Empty stands for all.
    pub cards: Vec<usize>,
    pub hidden_from_host: bool,
    pub has_timestamps: bool,
    pub not_for_immediate_lists: bool,
    pub not_for_regular_lists: bool,
    /// A graph that records it signals and waits for this event, and not a copy of its own.
    pub crosses_graphs: bool,
    /// The pool or the queue that it comes from.
    pub parent: Option<Arc<Lifetime>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Set by a command or the host, until it is reset.
    Plain,
    /// Stands for the last command that was appended or submitted to signal it.
    CounterBased,
    /// Counter-based, but every command adds to one counter.
    Aggregate,
    /// Stands for its last submission, until it is reset.
    Fence,
}

/// What an event stood for when a command was appended. Each run of a list renews its signal.
pub(super) struct Slot(Mutex<SlotState>);

struct SlotState {
    signal: Arc<Signal>,
    /// No command has been given the signal, so those that already wait get the first.
    unclaimed: bool,
}

impl Slot {
    fn new(signal: Signal, unclaimed: bool) -> Arc<Self> {
        Arc::new(Self(Mutex::new(SlotState { signal: Arc::new(signal), unclaimed })))
    }

    pub fn signal(&self) -> Arc<Signal> {
        self.0.lock().signal.clone()
    }

    fn renew(&self, unclaimed: bool) -> Arc<Signal> {
        let mut state = self.0.lock();
        if !std::mem::replace(&mut state.unclaimed, unclaimed) {
            state.signal = Arc::default();
        }
        state.signal.clone()
    }
}

pub struct Event {
    pub lifetime: Arc<Lifetime>,
    pub traits: EventTraits,
    pub(super) platform: Arc<Platform>,
    pub(super) kind: Kind,
    slot: Mutex<Arc<Slot>>,
    /// The device of the last list to signal it.
    signaller: Mutex<Option<Arc<Device>>>,
}

impl Event {
    pub fn plain(platform: Arc<Platform>, traits: EventTraits) -> Self {
        Self::new(platform, Kind::Plain, traits, Slot::new(Signal::default(), false))
    }

    pub fn counter_based(platform: Arc<Platform>, traits: EventTraits) -> Self {
        Self::new(platform, Kind::CounterBased, traits, Slot::new(Signal::already_set(), false))
    }

    pub fn fence(platform: Arc<Platform>, traits: EventTraits, signalled: bool) -> Self {
        let signal = if signalled { Signal::already_set() } else { Signal::default() };
        Self::new(platform, Kind::Fence, traits, Slot::new(signal, !signalled))
    }

    pub(super) fn remote(
        platform: Arc<Platform>,
        kind: Kind,
        traits: EventTraits,
        remote: impl Remote + 'static,
    ) -> Self {
        Self::new(platform, kind, traits, Slot::new(Signal::remote(Arc::new(remote)), false))
    }

    fn new(platform: Arc<Platform>, kind: Kind, traits: EventTraits, slot: Arc<Slot>) -> Self {
        let noun = if kind == Kind::Fence { "fence" } else { "event" };
        let lifetime = Lifetime::new(noun, traits.parent.as_ref());
        Self {
            lifetime,
            traits,
            platform,
            kind,
            slot: Mutex::new(slot),
            signaller: Mutex::default(),
        }
    }

    pub fn is_counter_based(&self) -> bool {
        matches!(self.kind, Kind::CounterBased | Kind::Aggregate)
    }

    /// Whether its state is now kept outside the driver.
    pub fn is_remote(&self) -> bool {
        self.slot().signal().remote.is_some()
    }

    pub fn signal_from_host(&self) -> Result<()> {
        self.check_host_use();
        self.platform.scheduler.set(&*self.manual_signal()?);
        Ok(())
    }

    pub fn reset_from_host(&self) -> Result<()> {
        self.platform.check_alive(&self.lifetime);
        self.platform.check_idle(&self.lifetime, "reset", Severity::Warning);
        match self.kind {
            Kind::Fence => _ = self.slot().renew(true),
            _ => self.platform.scheduler.reset(&*self.manual_signal()?),
        }
        Ok(())
    }

    /// Waits until it is signalled. The error is `NotReady` after `timeout`, or that of its work.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<Span> {
        self.check_host_use();
        let forsaken = match self.kind {
            Kind::Fence => "the host waits for a fence that no submission will signal",
            _ => "the host waits for an event that no submitted command will signal",
        };
        self.platform.scheduler.wait_for_signal(&self.slot().signal(), timeout, forsaken)
    }

    /// The times of its command, and the device that ran it, if one did.
    pub fn times(&self) -> Result<(Span, Option<Arc<Device>>)> {
        self.platform.check_alive(&self.lifetime);
        self.check_timestamps();
        let span = self.platform.scheduler.span(&self.slot().signal())?;
        Ok((span, self.signaller.lock().clone()))
    }

    pub(super) fn check_timestamps(&self) {
        self.platform.demand(self.traits.has_timestamps, || {
            "the event has no timestamps: it was made without a timestamp flag".into()
        });
    }

    fn check_host_use(&self) {
        self.platform.check_alive(&self.lifetime);
        self.platform.expect(!self.traits.hidden_from_host, || {
            "the host uses an event that was made without the HOST_VISIBLE flag".into()
        });
    }

    pub(super) fn slot(&self) -> Arc<Slot> {
        self.slot.lock().clone()
    }

    /// The slot of a command that is being appended to signal it.
    pub(super) fn assign(&self, device: &Arc<Device>) -> Arc<Slot> {
        *self.signaller.lock() = Some(device.clone());
        let mut slot = self.slot.lock();
        if self.kind == Kind::CounterBased {
            *slot = Slot::new(Signal::default(), true);
        }
        slot.clone()
    }

    /// The signal that such a command must set, now that it is being submitted.
    pub(super) fn promise(&self, slot: &Arc<Slot>) -> Arc<Signal> {
        if matches!(self.kind, Kind::Plain | Kind::Aggregate) {
            return slot.signal();
        }
        *self.slot.lock() = slot.clone();
        slot.renew(false)
    }

    pub(super) fn manual_signal(&self) -> Result<Arc<Signal>> {
        require!(
            !self.is_counter_based(),
            InvalidSynchronization,
            "a counter-based event cannot be reset, nor signalled by the host"
        );
        Ok(self.slot().signal())
    }
}
