//! Command lists.

use super::{Command, Queue};
use crate::error::require;
use crate::{Device, Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::sync::Arc;

pub struct List {
    device: Arc<Device>,
    mode: Mode,
}

enum Mode {
    Immediate(Queue),
    Regular(Mutex<Recording>),
}

#[derive(Default)]
struct Recording {
    commands: Vec<Command>,
    closed: bool,
}

impl List {
    /// A list that keeps its commands, for a queue to run any number of times.
    pub fn regular(device: Arc<Device>) -> Self {
        Self { device, mode: Mode::Regular(Mutex::default()) }
    }

    /// A list that submits each command as it is appended.
    pub fn immediate(device: Arc<Device>, synchronous: bool) -> Self {
        Self { mode: Mode::Immediate(Queue::new(device.clone(), synchronous)), device }
    }

    pub fn device(&self) -> &Device {
        &self.device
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

    pub fn append(&self, command: Command) -> Result<()> {
        command.operation.check(&self.device.platform.memory)?;
        match &self.mode {
            Mode::Immediate(queue) => queue.submit([command]),
            Mode::Regular(recording) => {
                let mut recording = recording.lock();
                require!(!recording.closed, InvalidArgument, "the command list is closed");
                recording.commands.push(command);
                Ok(())
            }
        }
    }

    pub fn close(&self) {
        if let Mode::Regular(recording) = &self.mode {
            recording.lock().closed = true;
        }
    }

    pub fn reset(&self) {
        if let Mode::Regular(recording) = &self.mode {
            *recording.lock() = Recording::default();
        }
    }

    /// The commands of a closed regular list.
    pub fn commands(&self) -> Result<Vec<Command>> {
        let Mode::Regular(recording) = &self.mode else {
            let message = "an immediate command list cannot be executed";
            return Err(Error::new(ErrorKind::InvalidListType, message));
        };
        let recording = recording.lock();
        require!(recording.closed, InvalidArgument, "the command list is not closed");
        Ok(recording.commands.clone())
    }
}
