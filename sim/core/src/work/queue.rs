//! Queues, and the one inside each immediate list.

use super::command::{Appended, Command, origin};
use crate::error::Result;
use crate::home::Home;
use crate::lifetime::Lifetime;
use crate::platform::Device;
use crate::schedule::Job;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct QueueTraits {
    /// Its queue group. Those after the first take no kernels.
    pub group: u32,
    /// It finishes its commands within the call that submits them.
    pub synchronous: bool,
    /// Each command begins when the one before has ended. Only immediate lists can ask for this.
    pub in_order: bool,
}

/// Work that was submitted still runs after the queue is dropped.
pub struct Queue {
    pub home: Arc<Home>,
    pub traits: QueueTraits,
    pub lifetime: Arc<Lifetime>,
    pub(super) stream: u64,
    executions: AtomicU64,
}

impl Queue {
    pub fn new(home: Home, traits: QueueTraits) -> Self {
        let lifetime = Lifetime::new("command queue", Some(&home.context_lifetime));
        Self::within(Arc::new(home), QueueTraits { in_order: false, ..traits }, lifetime)
    }

    pub(super) fn within(home: Arc<Home>, traits: QueueTraits, lifetime: Arc<Lifetime>) -> Self {
        let stream = home.platform().scheduler.open_stream(home.device.index);
        Self { home, traits, lifetime, stream, executions: 0.into() }
    }

    /// The job for a command that is appended and submitted at once.
    pub(super) fn job(&self, command: Command) -> Job {
        let appended = command.bind(&self.home, self.traits.in_order, origin(&self.home));
        appended.job(&self.home, &[&self.lifetime], None)
    }

    /// The jobs for one execution of a regular list.
    pub(super) fn jobs(&self, commands: &[Appended], list: &Arc<Lifetime>) -> Vec<Job> {
        let execution = Some(self.executions.fetch_add(1, Relaxed));
        commands.iter().map(|it| it.job(&self.home, &[list, &self.lifetime], execution)).collect()
    }

    pub(super) fn submit(&self, jobs: Vec<Job>) -> Result<()> {
        self.home.platform().scheduler.submit(self.stream, jobs);
        if self.traits.synchronous { self.synchronize(None) } else { Ok(()) }
    }

    /// Waits for all that was submitted. The error is `NotReady` after `timeout`, or the work's.
    pub fn synchronize(&self, timeout: Option<Duration>) -> Result<()> {
        self.home.platform().scheduler.wait_for_stream(self.stream, timeout)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.home.platform().scheduler.close_stream(self.stream);
    }
}

impl Device {
    /// Waits for all that was submitted to any of its queues, or those of its sub-devices.
    /// `timeout` is for each of them.
    pub fn synchronize(&self, timeout: Option<Duration>) -> Result<()> {
        let includes = |index| index == self.index || self.sub_devices.contains(&index);
        self.platform.scheduler.wait_for_devices(includes, timeout)
    }
}
