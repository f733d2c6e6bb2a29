//! The one driver in the process, which owns all that calls share.

use crate::error::{Error, Result};
use crate::registry::Registry;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, OnceLock};
use zesim_abi::*;
use zesim_control::Injector;
use zesim_core::Platform;

pub(crate) struct Driver {
    pub platform: Arc<Platform>,
    pub injector: Injector,
    pub registry: Registry,
    /// The address of a function that we implement.
    pub find: fn(&str) -> Option<*const c_void>,
    /// The refusals that have been explained on standard error.
    pub explained: Mutex<HashSet<String>>,
    pub default_context: OnceLock<ze_context_handle_t>,
    pub handle: ze_driver_handle_t,
    /// By device index, sub-devices among them.
    pub devices: Vec<ze_device_handle_t>,
}

static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();

/// Only the first call in the process runs `start`.
pub(crate) fn driver_from(start: impl FnOnce() -> Result<Driver>) -> Result<&'static Driver> {
    DRIVER.get_or_init(start).as_ref().map_err(Error::clone)
}

pub(crate) fn driver() -> Result<&'static Driver> {
    let unstarted = || Error::new(ze_result_t::UNINITIALIZED, "the driver has not started");
    DRIVER.get().ok_or_else(unstarted)?.as_ref().map_err(Error::clone)
}
