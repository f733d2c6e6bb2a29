//! Repeats a recorded launch.

use super::agreement::disagreement;
use super::objects::Module;
use super::{Session, Stop};
use crate::Event;
use crate::case::{Expect, Hex, Replay, Snapshot};
use crate::client::{Called, Object};
use std::path::PathBuf;

/// The most of one buffer that is passed on to the observer.
const MOST_TOLD: usize = 64 << 20;

impl Session<'_> {
    pub(super) fn replay(&mut self, replay: &Replay, expect: &Expect) -> Result<(), Stop> {
        let module = self.module(&replay.module)?;
        if !self.client.executes() {
            self.cannot_execute();
            return Ok(());
        }
        let (recorded, mut addresses) = (replay.addresses(), Vec::new());
        for buffer in &replay.buffers {
            addresses.push(self.place(module.device, buffer)? as u64);
        }
        let contents = |session: &Self, buffer: &Snapshot, file: &PathBuf| {
            let bytes = session.valid(buffer.read(&session.case.resolve(file)))?;
            Ok::<_, Stop>(replay.relocate(bytes, &recorded, &addresses))
        };
        for (buffer, &address) in replay.buffers.iter().zip(&addresses) {
            let bytes = contents(self, buffer, &buffer.before)?;
            // A variable may be constant, and then refuses even the contents that it has.
            let is_there = buffer.variable.is_some()
                && self.must(self.client.read(module.device, address as usize, buffer.size))?
                    == bytes;
            if !is_there {
                self.must(self.client.write(module.device, address as usize, &bytes))?;
            }
        }
        let launched = self.launch_at(module, replay, &addresses);
        if self.settle("the launch", launched, expect)?.is_none() || replay.unfinished {
            return Ok(());
        }

        let mut first = None;
        for (index, (buffer, &address)) in replay.buffers.iter().zip(&addresses).enumerate() {
            let expected = contents(self, buffer, buffer.expected())?;
            let actual =
                self.must(self.client.read(module.device, address as usize, buffer.size))?;
            if actual != expected {
                first = first.or(disagreement(replay, &expected, &actual).map(|it| (index, it)));
                if actual.len() <= MOST_TOLD {
                    let bytes = hex::encode(replay.relocate(actual, &addresses, &recorded));
                    self.client.tell(Event::Contents { step: self.step, buffer: index, bytes });
                }
            }
            if buffer.variable.is_none() {
                self.must(self.client.destroy(Object::Memory(address as usize)))?;
            }
        }
        let Some((buffer, found)) = first else { return Ok(()) };
        let subject = format!(
            "the results of launch {}, of `{}`",
            replay.number,
            zesim_spirv::demangle(&replay.kernel)
        );
        let (offset, index) = (found.offset, found.offset / 4);
        let actual =
            format!("{} in buffer {buffer} at index {index} (byte {offset})", found.actual);
        Err(self.fail_at(&format!("replay.buffers.{buffer}"), subject, found.expected, actual))
    }

    fn place(&mut self, device: usize, buffer: &Snapshot) -> Result<usize, Stop> {
        let Some(variable) = &buffer.variable else {
            return self.must(self.client.allocate(device, buffer.kind, buffer.size));
        };
        let module = self.module(&variable.module)?.handle;
        let (size, address) = self.must(self.client.global_pointer(module, &variable.name, &[]))?;
        let problem = format!("`{}` has {size} bytes, not {}", variable.name, buffer.size);
        self.valid(if size < buffer.size { Err(problem) } else { Ok(address) })
    }

    fn launch_at(&self, module: Module, replay: &Replay, addresses: &[u64]) -> Called {
        let kernel = self.client.create_kernel(module.handle, Some(&replay.kernel), 0)?;
        for (index, argument) in (0..).zip(&replay.args) {
            let relocated = |Hex(bytes)| replay.relocate(bytes, &replay.addresses(), addresses);
            let value = argument.bytes.clone().map(relocated);
            if let Some(size) = value.as_ref().map(Vec::len).or(argument.local) {
                self.client.set_argument(kernel, index, size, value.as_deref())?;
            }
        }
        self.client.set_group(kernel, replay.group)?;
        self.client.allow_indirect_access(kernel)?;
        if replay.offset != [0; 3] {
            self.client.set_offset(kernel, replay.offset)?;
        }
        self.client.launch(module.device, kernel, replay.groups, None)?;
        self.client.destroy(Object::Kernel(kernel))
    }
}
