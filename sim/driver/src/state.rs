//! The one driver in the process, set up from the environment at the first call.

use crate::api::MemoryModule;
use crate::{Error, Result, handles};
use std::io::{self, Write};
use std::sync::{Arc, LazyLock};
use zesim_abi::*;
use zesim_control::journal::Journal;
use zesim_control::{Injector, Settings};
use zesim_core::Platform;

pub(crate) struct Driver {
    pub platform: Arc<Platform>,
    pub injector: Injector,
    pub handle: ze_driver_handle_t,
    /// By device index, as are `memories`.
    pub devices: Vec<ze_device_handle_t>,
    pub memories: Vec<zes_mem_handle_t>,
}

pub(crate) fn driver() -> Result<&'static Driver> {
    static DRIVER: LazyLock<Result<Driver>> = LazyLock::new(|| {
        start().map_err(|cause| {
            // Runtimes take a failed zeInit to mean that there is no device, and say nothing.
            let _ = writeln!(io::stderr(), "zesim: error: {cause}");
            Error::new(ze_result_t::UNINITIALIZED, cause)
        })
    });
    DRIVER.as_ref().map_err(Error::clone)
}

fn start() -> Result<Driver, String> {
    let settings = Settings::from_environment().map_err(|error| error.to_string())?;
    // A process that outlives `zesim exec` finds the journal gone, and can do without it.
    let journal = settings.journal.as_ref().filter(|folder| folder.exists()).map(|folder| {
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
