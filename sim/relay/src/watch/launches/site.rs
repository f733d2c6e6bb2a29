//! Our own objects in the program's contexts.

use super::gate::Gates;
use crate::watch::calls::checked;
use std::collections::{HashMap, VecDeque};
use std::ptr::null;
use zesim_abi::*;

/// Where a launch runs.
#[derive(Clone, Copy)]
pub struct Site {
    pub context: ze_context_handle_t,
    pub device: ze_device_handle_t,
}

/// What we keep in one context.
#[derive(Default)]
pub struct Equipment {
    /// A synchronous list for each device.
    lists: HashMap<ze_device_handle_t, ze_command_list_handle_t>,
    all_gates: Vec<Gates>,
    /// Gates that no list will reach again, oldest first.
    pub spent: VecDeque<Gates>,
}

impl Equipment {
    pub fn gates(&mut self, api: &Api, site: Site) -> Result<Gates, ze_result_t> {
        match self.spent.pop_front_if(|gates| gates.are_idle(api)) {
            Some(gates) => Ok(gates),
            None => Gates::new(api, site.context).inspect(|gates| self.all_gates.push(*gates)),
        }
    }

    /// # Safety
    /// The range must be live memory of the site's context.
    pub unsafe fn read(
        &mut self,
        api: &Api,
        site: Site,
        address: u64,
        size: usize,
    ) -> Result<Vec<u8>, ze_result_t> {
        let (list, mut bytes) = (self.lists.entry(site.device).or_default(), vec![0; size]);
        let mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
        let desc = ze_command_queue_desc_t { mode, ..Default::default() };
        let (to, none) = (bytes.as_mut_ptr().cast(), ze_event_handle_t::NULL);
        // SAFETY: the caller's promise, and the copy is over when a synchronous list returns.
        unsafe {
            if list.is_null() {
                checked(api.zeCommandListCreateImmediate(site.context, site.device, &desc, list))?;
            }
            let from = address as *const c_void;
            checked(api.zeCommandListAppendMemoryCopy(*list, to, from, size, none, 0, null()))?;
        }
        Ok(bytes)
    }

    pub fn destroy(self, api: &Api) {
        self.all_gates.into_iter().for_each(|gates| gates.destroy(api));
        for list in self.lists.into_values().filter(|list| !list.is_null()) {
            // SAFETY: the list is ours, and idle.
            unsafe { api.zeCommandListDestroy(list) };
        }
    }
}
