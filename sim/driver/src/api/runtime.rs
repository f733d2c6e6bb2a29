//! The default context, and the runtime API that stands on it.

use crate::caller::Out;
use crate::{Error, Result, guard, handles, leaks, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Platform};

pub(crate) fn zeDriverGetDefaultContext(_: Arc<Platform>) -> Result<ze_context_handle_t> {
    zerGetDefaultContext()
}

pub(crate) fn zerGetDefaultContext() -> Result<ze_context_handle_t> {
    let driver = state::driver()?;
    Ok(*driver.default_context.get_or_init(|| {
        let context: ze_context_handle_t =
            handles::create(Arc::new(Context::new(driver.platform.clone())));
        leaks::forget(context.0);
        context
    }))
}

pub(crate) fn zerGetLastErrorDescription(text: Out<*const c_char>) -> Result<()> {
    text.set(guard::last_error());
    Ok(())
}

/// A device's identifier is its place among those that `zeDeviceGet` lists.
fn listed_devices() -> Result<Vec<ze_device_handle_t>> {
    let driver = state::driver()?;
    let hierarchy = driver.platform.settings.hierarchy;
    let is_listed =
        |&device: &ze_device_handle_t| handles::get(device).is_ok_and(|it| it.is_listed(hierarchy));
    Ok(driver.devices.iter().copied().filter(is_listed).collect())
}

pub(crate) fn zerTranslateDeviceHandleToIdentifier(device: ze_device_handle_t) -> Result<u32> {
    let place = listed_devices()?.iter().position(|&listed| listed == device);
    let unknown = || Error::new(ze_result_t::INVALID_ARGUMENT, "the driver lists no such device");
    Ok(place.ok_or_else(unknown)? as u32)
}

pub(crate) fn zerTranslateIdentifierToDeviceHandle(identifier: u32) -> Result<ze_device_handle_t> {
    let unknown =
        || Error::new(ze_result_t::INVALID_ARGUMENT, format!("there is no device {identifier}"));
    listed_devices()?.get(identifier as usize).copied().ok_or_else(unknown)
}
