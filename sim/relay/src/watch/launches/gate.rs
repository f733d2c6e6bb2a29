//! The events that hold a command list before and after a command.

use crate::watch::calls::checked;
use std::ptr::null;
use zesim_abi::*;

/// What a command waits for, and what it signals.
#[derive(Clone, Copy)]
pub struct Ordering {
    pub signal: ze_event_handle_t,
    pub wait_count: u32,
    pub waits: *const ze_event_handle_t,
}

/// The device signals `arrived` and waits for `open`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Gate {
    pub arrived: ze_event_handle_t,
    pub open: ze_event_handle_t,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Gates {
    pool: ze_event_pool_handle_t,
    pub before: Gate,
    pub after: Gate,
}

impl Gates {
    pub fn new(api: &Api, context: ze_context_handle_t) -> Result<Self, ze_result_t> {
        const HOST_SCOPE: u32 = 4;
        let mut gates = Self::default();
        let flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
        let desc = ze_event_pool_desc_t { flags, count: 4, ..Default::default() };
        // SAFETY: the context is live, and the pointers are to local values.
        checked(unsafe { api.zeEventPoolCreate(context, &desc, 0, null(), &mut gates.pool) })?;
        let Self { pool, before, after } = &mut gates;
        let events = [&mut before.arrived, &mut before.open, &mut after.arrived, &mut after.open];
        for (index, event) in (0..).zip(events) {
            let (signal, wait) = (HOST_SCOPE, HOST_SCOPE);
            let desc = ze_event_desc_t { index, signal, wait, ..Default::default() };
            // SAFETY: as above.
            checked(unsafe { api.zeEventCreate(*pool, &desc, event) })?;
        }
        Ok(gates)
    }

    /// Appends the gates with `command` between them. They close again behind the list, which may
    /// be executed any number of times.
    ///
    /// # Safety
    /// The list and the ordering must be valid.
    pub unsafe fn append(
        &self,
        api: &Api,
        list: ze_command_list_handle_t,
        ordering: Ordering,
        command: impl FnOnce(Ordering) -> ze_result_t,
    ) -> Result<(), ze_result_t> {
        let (none, Self { before, after, .. }) = (ze_event_handle_t::NULL, self);
        let Ordering { signal, wait_count, waits } = ordering;
        // SAFETY: the caller's promise, and our events are live.
        unsafe {
            let barrier = |signal| checked(api.zeCommandListAppendBarrier(list, signal, 0, null()));
            let stop_at = |gate: &Gate| {
                barrier(gate.arrived)?;
                checked(api.zeCommandListAppendWaitOnEvents(list, 1, &gate.open))?;
                checked(api.zeCommandListAppendEventReset(list, gate.open))
            };
            if wait_count > 0 {
                checked(api.zeCommandListAppendWaitOnEvents(list, wait_count, waits))?;
            }
            stop_at(before)?;
            let appended = command(Ordering { signal: none, wait_count: 0, waits: null() });
            stop_at(after)?;
            checked(appended).and_then(|()| barrier(signal))
        }
    }

    /// Whether the device has passed the second gate and closed it.
    pub fn are_idle(&self, api: &Api) -> bool {
        // SAFETY: the event is live.
        unsafe { api.zeEventQueryStatus(self.after.open) == ze_result_t::NOT_READY }
    }

    pub fn destroy(self, api: &Api) {
        // SAFETY: the handles are live, and their context is about to be destroyed.
        unsafe {
            for gate in [self.before, self.after] {
                api.zeEventDestroy(gate.arrived);
                api.zeEventDestroy(gate.open);
            }
            api.zeEventPoolDestroy(self.pool);
        }
    }
}

impl Gate {
    /// `NOT_READY` until the device is here. Any other error says that it never will be.
    pub fn status(self, api: &Api) -> ze_result_t {
        // SAFETY: the event is live.
        unsafe { api.zeEventQueryStatus(self.arrived) }
    }

    pub fn wait(self, api: &Api) -> Result<(), ze_result_t> {
        // SAFETY: the event is live.
        checked(unsafe { api.zeEventHostSynchronize(self.arrived, FOREVER) })
    }

    pub fn let_through(self, api: &Api) {
        // SAFETY: the events are live, and the device is not using `arrived`.
        unsafe {
            api.zeEventHostReset(self.arrived);
            api.zeEventHostSignal(self.open);
        }
    }
}
