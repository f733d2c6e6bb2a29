//! The one driver in the process, set up from the environment at the first call.

use crate::api::MemoryModule;
use crate::{Error, Result, handles};
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use zesim_abi::*;
use zesim_control::journal::Journal;
use zesim_control::{Injector, Settings, attachment};
use zesim_core::Platform;

pub(crate) struct Driver {
    pub platform: Arc<Platform>,
    pub injector: Injector,
    pub handle: ze_driver_handle_t,
    /// By device index, as are `memories`.
    pub devices: Vec<ze_device_handle_t>,
    pub memories: Vec<zes_mem_handle_t>,
}

static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();

pub(crate) fn driver() -> Result<&'static Driver> {
    let refuse = |cause| {
        // Runtimes take a failed zeInit to mean that there is no device, and say nothing.
        let _ = writeln!(io::stderr(), "zesim: error: {cause}");
        Error::new(ze_result_t::UNINITIALIZED, cause)
    };
    DRIVER.get_or_init(|| start().map_err(refuse)).as_ref().map_err(Error::clone)
}

/// The driver, for code that also runs while it starts.
pub(crate) fn started() -> Option<&'static Driver> {
    DRIVER.get()?.as_ref().ok()
}

fn start() -> Result<Driver, String> {
    let settings = Settings::from_environment().map_err(|error| error.to_string())?;
    // A process that outlives `zesim exec` finds the journal gone, and can do without it.
    let journal = settings.journal.as_ref().filter(|folder| folder.exists()).map(|folder| {
        attachment::mark(folder);
        Journal::open(folder)
            .map_err(|error| format!("{}: {}: {error}", Settings::JOURNAL, folder.display()))
    });
    let injector = Injector::new(settings.faults.clone());
    let platform = Platform::new(settings, journal.transpose()?);
    let devices = platform.devices();
    let memories = devices.iter().map(|device| Arc::new(MemoryModule(device.clone())));
    Ok(Driver {
        handle: handles::create(platform.clone()),
        memories: memories.map(handles::create).collect(),
        devices: devices.into_iter().map(handles::create).collect(),
        platform,
        injector,
    })
}
