//! Queues, lists, events and fences that a case makes for itself, and the commands in them.

use super::connect::list;
use super::{Called, Client, Object, pointer_if};
use crate::case::{List, Pool};
use std::ptr::null;
use std::time::Duration;
use zesim_abi::*;

/// Where a command goes, with its events.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub(crate) list: ze_command_list_handle_t,
    pub(crate) signal: ze_event_handle_t,
    pub(crate) after: &'a [ze_event_handle_t],
}

impl Slot<'_> {
    pub(super) fn without_events(list: ze_command_list_handle_t) -> Self {
        Self { list, signal: ze_event_handle_t::NULL, after: &[] }
    }

    pub(super) fn waits(&self) -> (u32, *const ze_event_handle_t) {
        (self.after.len() as u32, pointer_if(!self.after.is_empty(), self.after.as_ptr()))
    }
}

/// What the host can wait for.
#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Queue(ze_command_queue_handle_t),
    List(ze_command_list_handle_t),
    Event(ze_event_handle_t),
    Fence(ze_fence_handle_t),
}

const HOST_SCOPE: u32 = 4;

impl Client<'_> {
    fn queue_desc(&self, device: usize, synchronous: bool) -> Called<ze_command_queue_desc_t> {
        let device = self.devices[device].handle;
        let groups = list(|count, all| {
            ze!(self, zeDeviceGetCommandQueueGroupProperties(device, count, all))
        })?;
        let mut flags = groups.iter().map(|it| it.flags);
        let ordinal = flags.position(|it| it & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE != 0);
        let mode = match synchronous {
            true => ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
            false => ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
        };
        Ok(ze_command_queue_desc_t {
            ordinal: ordinal.unwrap_or(0) as u32,
            mode,
            ..Default::default()
        })
    }

    pub(crate) fn create_queue(
        &self,
        device: usize,
        synchronous: bool,
    ) -> Called<ze_command_queue_handle_t> {
        let (desc, mut queue) = (self.queue_desc(device, synchronous)?, Default::default());
        let device = self.devices[device].handle;
        ze!(self, zeCommandQueueCreate(self.context, device, &desc, &mut queue))?;
        self.keep(Object::Queue(queue));
        Ok(queue)
    }

    pub(crate) fn create_list(&self, wanted: &List) -> Called<ze_command_list_handle_t> {
        let queue = self.queue_desc(wanted.device, wanted.synchronous)?;
        let (device, mut list) = (self.devices[wanted.device].handle, Default::default());
        let in_order = u32::from(wanted.in_order);
        if wanted.immediate {
            let flags = in_order * ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
            let desc = ze_command_queue_desc_t { flags, ..queue };
            ze!(self, zeCommandListCreateImmediate(self.context, device, &desc, &mut list))?;
        } else {
            let desc = ze_command_list_desc_t {
                commandQueueGroupOrdinal: queue.ordinal,
                flags: in_order * ZE_COMMAND_LIST_FLAG_IN_ORDER,
                ..Default::default()
            };
            ze!(self, zeCommandListCreate(self.context, device, &desc, &mut list))?;
        }
        self.keep(Object::List(list));
        Ok(list)
    }

    pub(crate) fn create_pool(&self, wanted: &Pool) -> Called<ze_event_pool_handle_t> {
        let flags =
            ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE | ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE;
        let counter = ze_event_pool_counter_based_exp_desc_t { flags, ..Default::default() };
        let desc = ze_event_pool_desc_t {
            pNext: pointer_if(wanted.counter_based, &counter).cast(),
            flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE
                | (u32::from(wanted.ipc) * ZE_EVENT_POOL_FLAG_IPC),
            count: wanted.events.len() as u32,
            ..Default::default()
        };
        let mut pool = Default::default();
        ze!(self, zeEventPoolCreate(self.context, &desc, 0, null(), &mut pool))?;
        self.keep(Object::EventPool(pool));
        Ok(pool)
    }

    pub(crate) fn create_event_in(
        &self,
        pool: ze_event_pool_handle_t,
        index: u32,
    ) -> Called<ze_event_handle_t> {
        let desc =
            ze_event_desc_t { index, signal: HOST_SCOPE, wait: HOST_SCOPE, ..Default::default() };
        let mut event = Default::default();
        ze!(self, zeEventCreate(pool, &desc, &mut event), "index {index}")?;
        self.keep(Object::Event(event));
        Ok(event)
    }

    pub(crate) fn create_fence(
        &self,
        queue: ze_command_queue_handle_t,
        signalled: bool,
    ) -> Called<ze_fence_handle_t> {
        let flags = u32::from(signalled) * ZE_FENCE_FLAG_SIGNALED;
        let (desc, mut fence) =
            (ze_fence_desc_t { flags, ..Default::default() }, Default::default());
        ze!(self, zeFenceCreate(queue, &desc, &mut fence))?;
        self.keep(Object::Fence(fence));
        Ok(fence)
    }

    pub(crate) fn append_copy(&self, at: Slot, to: usize, from: usize, size: usize) -> Called {
        let (count, waits) = at.waits();
        ze!(
            self,
            zeCommandListAppendMemoryCopy(
                at.list, to as _, from as _, size, at.signal, count, waits
            ),
            "{size} bytes"
        )
    }

    pub(crate) fn append_fill(&self, at: Slot, to: usize, pattern: &[u8], size: usize) -> Called {
        let ((count, waits), start, length) = (at.waits(), pattern.as_ptr().cast(), pattern.len());
        ze!(
            self,
            zeCommandListAppendMemoryFill(
                at.list, to as _, start, length, size, at.signal, count, waits
            ),
            "{size} bytes, with a pattern of {length}"
        )
    }

    pub(crate) fn append_launch(
        &self,
        at: Slot,
        kernel: ze_kernel_handle_t,
        groups @ [x, y, z]: [u32; 3],
    ) -> Called {
        let (count, waits) = at.waits();
        let range = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        ze!(
            self,
            zeCommandListAppendLaunchKernel(at.list, kernel, &range, at.signal, count, waits),
            "{kernel:?}, {groups:?} groups"
        )
    }

    pub(crate) fn append_barrier(&self, at: Slot) -> Called {
        let (count, waits) = at.waits();
        ze!(self, zeCommandListAppendBarrier(at.list, at.signal, count, waits))
    }

    pub(crate) fn append_reset(&self, at: Slot, event: ze_event_handle_t) -> Called {
        ze!(self, zeCommandListAppendEventReset(at.list, event))
    }

    /// The slot's waits or, if it has none, its signal.
    pub(crate) fn append_events(&self, at: Slot) -> Called {
        match at.waits() {
            (0, _) => ze!(self, zeCommandListAppendSignalEvent(at.list, at.signal)),
            (count, waits) => ze!(self, zeCommandListAppendWaitOnEvents(at.list, count, waits)),
        }
    }

    pub(crate) fn close_list(&self, list: ze_command_list_handle_t) -> Called {
        ze!(self, zeCommandListClose(list))
    }

    pub(crate) fn execute(
        &self,
        queue: ze_command_queue_handle_t,
        lists: &[ze_command_list_handle_t],
        fence: ze_fence_handle_t,
    ) -> Called {
        ze!(
            self,
            zeCommandQueueExecuteCommandLists(queue, lists.len() as u32, lists.as_ptr(), fence)
        )
    }

    pub(crate) fn wait(&self, awaited: Awaited, limit: Option<Duration>) -> Called {
        let limit = limit.map_or(FOREVER, |it| it.as_nanos() as u64);
        match awaited {
            Awaited::Queue(it) => ze!(self, zeCommandQueueSynchronize(it, limit)),
            Awaited::List(it) => ze!(self, zeCommandListHostSynchronize(it, limit)),
            Awaited::Event(it) => ze!(self, zeEventHostSynchronize(it, limit)),
            Awaited::Fence(it) => ze!(self, zeFenceHostSynchronize(it, limit)),
        }
    }

    /// Queues and lists have no call for it, and are waited for with no time.
    pub(crate) fn status(&self, awaited: Awaited) -> Called {
        match awaited {
            Awaited::Event(it) => ze!(self, zeEventQueryStatus(it)),
            Awaited::Fence(it) => ze!(self, zeFenceQueryStatus(it)),
            _ => self.wait(awaited, Some(Duration::ZERO)),
        }
    }

    pub(crate) fn signal(&self, event: ze_event_handle_t) -> Called {
        ze!(self, zeEventHostSignal(event))
    }

    /// `None` for a queue.
    pub(crate) fn reset(&self, object: Awaited) -> Option<Called> {
        match object {
            Awaited::Queue(_) => None,
            Awaited::List(it) => Some(ze!(self, zeCommandListReset(it))),
            Awaited::Event(it) => Some(ze!(self, zeEventHostReset(it))),
            Awaited::Fence(it) => Some(ze!(self, zeFenceReset(it))),
        }
    }
}
