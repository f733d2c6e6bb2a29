//! The steps that make queues, lists, events and fences, and run commands with them.

use super::objects::Kernel;
use super::{Session, Stop};
use crate::case::{Append, Execute, Expect, Fence, List, Pool, Queue, Subject, Wait};
use crate::client::{Awaited, Called, Object, Slot};
use std::time::Duration;
use zesim_abi::*;

const USUAL_WAIT: u32 = 10_000;

impl Session<'_> {
    /// Gives a name to what the step's own call has made, if it did.
    pub(super) fn define(
        &mut self,
        name: &str,
        made: Called<Object>,
        expect: &Expect,
    ) -> Result<Option<Object>, Stop> {
        let made = self.settle("the call", made, expect)?;
        match made {
            Some(object) => _ = self.names.objects.insert(name.to_owned(), object),
            None => _ = self.names.absent.insert(name.to_owned()),
        }
        Ok(made)
    }

    pub(super) fn queue(&mut self, step: &Queue, expect: &Expect) -> Result<(), Stop> {
        let queue = self.client.create_queue(self.device(step.device)?, step.synchronous);
        self.define(&step.name, queue.map(Object::Queue), expect).map(drop)
    }

    pub(super) fn list(&mut self, step: &List, expect: &Expect) -> Result<(), Stop> {
        self.device(step.device)?;
        if step.immediate {
            self.need_execution()?;
        }
        self.names.open_lists.insert(step.name.clone());
        self.define(&step.name, self.client.create_list(step).map(Object::List), expect).map(drop)
    }

    pub(super) fn pool(&mut self, step: &Pool, expect: &Expect) -> Result<(), Stop> {
        if step.ipc {
            self.need_ipc(ZE_IPC_PROPERTY_FLAG_EVENT_POOL, "events")?;
        }
        match self.define(
            &step.name,
            self.client.create_pool(step).map(Object::EventPool),
            expect,
        )? {
            Some(Object::EventPool(pool)) => {
                self.names.pools.insert(step.name.clone(), step.events.clone());
                self.fill_pool(pool, &step.events)
            }
            _ => {
                self.names.absent.extend(step.events.iter().cloned());
                Ok(())
            }
        }
    }

    pub(super) fn fill_pool(
        &mut self,
        pool: ze_event_pool_handle_t,
        names: &[String],
    ) -> Result<(), Stop> {
        for (index, name) in (0..).zip(names) {
            let event = self.must(self.client.create_event_in(pool, index))?;
            self.names.objects.insert(name.clone(), Object::Event(event));
        }
        Ok(())
    }

    pub(super) fn fence(&mut self, step: &Fence, expect: &Expect) -> Result<(), Stop> {
        let fence = self.client.create_fence(self.queue_named(&step.queue)?, step.signalled);
        self.define(&step.name, fence.map(Object::Fence), expect).map(drop)
    }

    pub(super) fn need_execution(&self) -> Result<(), Stop> {
        let lacking = || Stop::Skip("the driver executes nothing".to_owned());
        self.client.executes().then_some(()).ok_or_else(lacking)
    }

    pub(super) fn append(&mut self, step: &Append, expect: &Expect) -> Result<(), Stop> {
        let after = step.after.iter().map(|it| self.event_named(it));
        let after: Vec<_> = after.collect::<Result<_, _>>()?;
        let signal = step.signal.as_ref().map(|it| self.event_named(it)).transpose()?;
        let (list, client) = (self.list_named(&step.list)?, self.client);
        let at = Slot { list, signal: signal.unwrap_or_default(), after: &after };
        let appended = if let Some(copy) = &step.copy {
            let (from, to) = (self.buffer(&copy.from)?, self.buffer(&copy.to)?);
            client.append_copy(at, to.at(copy.to_offset), from.at(copy.from_offset), copy.size)
        } else if let Some(fill) = &step.fill {
            let to = self.buffer(&fill.buffer)?.at(fill.offset);
            client.append_fill(at, to, &fill.pattern.0, fill.size)
        } else if let Some(launch) = &step.launch {
            let append = |it: Kernel| client.append_launch(at, it.handle, launch.groups());
            self.prepare(launch)?.0.and_then(append)
        } else if let Some(copy) = &step.copy_image {
            client.append_image_copy(at, self.ends(copy)?, copy)
        } else if let Some(event) = &step.reset {
            client.append_reset(at, self.event_named(event)?)
        } else if step.barrier {
            client.append_barrier(at)
        } else {
            client.append_events(at)
        };
        self.settle("the command", appended, expect).map(drop)
    }

    pub(super) fn execute(&mut self, step: &Execute, expect: &Expect) -> Result<(), Stop> {
        let queue = self.queue_named(&step.queue)?;
        let fence = step.fence.as_ref().map(|it| self.fence_named(it)).transpose()?;
        let mut lists = Vec::new();
        for name in step.lists.iter() {
            let list = self.list_named(name)?;
            if self.names.open_lists.remove(name) {
                self.must(self.client.close_list(list))?;
            }
            lists.push(list);
        }
        self.need_execution()?;
        let executed = self.client.execute(queue, &lists, fence.unwrap_or_default());
        self.settle("the execution", executed, expect).map(drop)
    }

    fn awaited(&self, name: &str) -> Result<Awaited, Stop> {
        self.object(name, "a queue, list, event or fence", |object| match object {
            Object::Queue(it) => Some(Awaited::Queue(it)),
            Object::List(it) => Some(Awaited::List(it)),
            Object::Event(it) => Some(Awaited::Event(it)),
            Object::Fence(it) => Some(Awaited::Fence(it)),
            _ => None,
        })
    }

    pub(super) fn wait(&mut self, step: &Wait, expect: &Expect) -> Result<(), Stop> {
        let limit = Duration::from_millis(step.milliseconds.unwrap_or(USUAL_WAIT).into());
        let waited = self.client.wait(self.awaited(&step.object)?, Some(limit));
        self.settle("the wait", waited, expect).map(drop)
    }

    pub(super) fn status(&mut self, step: &Subject, expect: &Expect) -> Result<(), Stop> {
        self.settle("the query", self.client.status(self.awaited(&step.object)?), expect).map(drop)
    }

    pub(super) fn signal(&mut self, step: &Subject, expect: &Expect) -> Result<(), Stop> {
        let signalled = self.client.signal(self.event_named(&step.object)?);
        self.settle("zeEventHostSignal", signalled, expect).map(drop)
    }

    pub(super) fn reset(&mut self, step: &Subject, expect: &Expect) -> Result<(), Stop> {
        let reset = self.client.reset(self.awaited(&step.object)?);
        let reset = reset.ok_or_else(|| self.wrong_kind(&step.object, "a list, event or fence"))?;
        self.names.open_lists.insert(step.object.clone());
        self.settle("the reset", reset, expect).map(drop)
    }
}
