//! Writes the module calls to the journal, as the simulator does.

use super::calls::{checked, list, string};
use parking_lot::Mutex;
use std::collections::HashMap;
use zesim_abi::*;
use zesim_control::journal::{Call, CallId, Journal, Outcome};

pub struct Modules {
    next: &'static Api,
    journal: &'static Journal,
    /// The call that created each module. A handle that comes again means the newer one.
    origins: Mutex<HashMap<ze_module_handle_t, CallId>>,
}

impl Modules {
    pub fn new(next: &'static Api, journal: &'static Journal) -> Self {
        Self { next, journal, origins: Mutex::default() }
    }

    pub fn origin(&self, module: ze_module_handle_t) -> Option<CallId> {
        self.origins.lock().get(&module).copied()
    }

    /// Makes a call, and notes it with what `make` learns, unless it has no description.
    pub fn note(
        &self,
        describe: impl FnOnce() -> Option<Call>,
        make: impl FnOnce(Option<CallId>, &mut Outcome) -> ze_result_t,
    ) -> ze_result_t {
        let call = self.journal.options().module_calls.then(describe).flatten();
        let (id, mut outcome) = (call.map(|call| self.journal.begin(call)), Outcome::default());
        let result = make(id, &mut outcome);
        if let Some(id) = id {
            self.journal.end(id, Outcome { result: result.to_string(), ..outcome });
        }
        result
    }

    /// Remembers a new module, and gives its kernels.
    pub fn adopt(&self, module: ze_module_handle_t, origin: CallId) -> Vec<String> {
        self.origins.lock().insert(module, origin);
        // SAFETY: the module is live, and its names are C strings.
        unsafe {
            let ask = |count, names| self.next.zeModuleGetKernelNames(module, count, names);
            list(std::ptr::null(), ask).into_iter().filter_map(|name| string(name)).collect()
        }
    }

    pub fn has_imports(&self, module: ze_module_handle_t) -> bool {
        let mut properties = ze_module_properties_t::default();
        // SAFETY: the module is live.
        unsafe { self.next.zeModuleGetProperties(module, &mut properties) };
        properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS != 0
    }

    /// # Safety
    /// `log` must be null, or point at null or at a live log.
    pub unsafe fn log(&self, log: *const ze_module_build_log_handle_t) -> Option<String> {
        let mut size = 0;
        // SAFETY: the caller's promise, and the text has room for what the driver announced.
        unsafe {
            let log = *log.as_ref().filter(|log| !log.is_null())?;
            checked(self.next.zeModuleBuildLogGetString(log, &mut size, std::ptr::null_mut()))
                .ok()?;
            let mut text = vec![0; size + 1];
            checked(self.next.zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr())).ok()?;
            string(text.as_ptr())
        }
    }

    /// A sub-device counts as the first device.
    pub fn device_index(&self, device: ze_device_handle_t) -> usize {
        // SAFETY: the pointers are `list`'s, and the handles the driver's.
        let devices = unsafe {
            let drivers = list(Default::default(), |count, all| self.next.zeDriverGet(count, all));
            let of =
                |it| list(Default::default(), |count, all| self.next.zeDeviceGet(it, count, all));
            Vec::from_iter(drivers.into_iter().flat_map(of))
        };
        devices.iter().position(|known| *known == device).unwrap_or(0)
    }
}
