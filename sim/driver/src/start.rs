//! Sets the driver up from the environment, at the first call.

use crate::error::{Error, Result};
use crate::headers::Headers;
use crate::registry::Registry;
use crate::state::Driver;
use std::io::{self, Write};
use zesim_abi::*;
use zesim_control::journal::Journal;
use zesim_control::{Injector, Settings, attachment};
use zesim_core::Platform;

/// Our entry points, which call this module.
#[derive(Clone, Copy)]
pub(crate) struct Functions {
    /// The table that a getter of that name fills.
    pub table: fn(&str) -> Vec<*const c_void>,
    pub find: fn(&str) -> Option<*const c_void>,
}

pub(crate) fn start(functions: Functions) -> Result<Driver> {
    set_up(functions).map_err(|cause| {
        // Runtimes take a failed zeInit to mean that there is no device, and say nothing.
        let _ = writeln!(io::stderr(), "zesim: error: {cause}");
        Error::new(ze_result_t::UNINITIALIZED, cause)
    })
}

fn set_up(functions: Functions) -> Result<Driver, String> {
    let settings = Settings::from_environment().map_err(|error| error.to_string())?;
    // A process that outlives `zesim exec` finds the journal gone, and can do without it.
    let journal = settings.journal.as_ref().filter(|folder| folder.exists()).map(|folder| {
        attachment::mark(folder);
        Journal::open(folder)
            .inspect_err(|_| Journal::spoil(folder))
            .map_err(|error| format!("{}: {}: {error}", Settings::JOURNAL, folder.display()))
    });
    let injector = Injector::new(settings.faults.clone());
    let platform = Platform::new(settings, journal.transpose()?);
    let devices = platform.devices();
    if devices.is_empty() {
        let mask = &platform.settings.affinity_mask;
        return Err(format!("{}={mask} names none of the devices", Settings::AFFINITY_MASK));
    }
    crate::leaks::start(&platform);
    crate::fork::prepare_for_forks();
    let headers = Headers::new(functions.table);
    let registry = Registry::new(headers.map_err(|error| format!("cannot map a file: {error}"))?);
    Ok(Driver {
        handle: ze_driver_handle_t(registry.insert(platform.clone())),
        devices: devices.into_iter().map(|it| ze_device_handle_t(registry.insert(it))).collect(),
        find: functions.find,
        default_context: Default::default(),
        explained: Default::default(),
        registry,
        platform,
        injector,
    })
}
