//! Initialisation and the driver's own properties.

use super::check_at_most;
use crate::caller::{self, Out, text_field};
use crate::error::require;
use crate::{Error, Result, guard, loader, state};
use std::ffi::CStr;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Check;
use zesim_core::Platform;

pub(crate) fn zeInit(flags: u32) -> Result<()> {
    check_at_most(3, flags, "flags")?;
    let wanted = flags == 0 || flags & ZE_INIT_FLAG_GPU_ONLY != 0;
    require!(wanted, UNINITIALIZED, "zesim has only GPUs");
    let refusal = |cause| Error::new(ze_result_t::UNINITIALIZED, cause).reported(Check::Setup);
    loader::mismatch().map(refusal).map_or(Ok(()), Err)
}

pub(crate) fn zeInitDrivers(
    count: Out<u32>,
    drivers: Option<Out<ze_driver_handle_t>>,
    desc: &ze_init_driver_type_desc_t,
) -> Result<()> {
    require!(desc.flags != 0, INVALID_ENUMERATION, "no type of driver is asked for");
    let wanted = desc.flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU != 0;
    caller::list(count, drivers, wanted.then_some(state::driver()?.handle).as_slice());
    Ok(())
}

pub(crate) fn zeDriverGet(count: Out<u32>, drivers: Option<Out<ze_driver_handle_t>>) -> Result<()> {
    caller::list(count, drivers, &[state::driver()?.handle]);
    Ok(())
}

pub(crate) fn zeDriverGetApiVersion(_: Arc<Platform>, version: Out<u32>) -> Result<()> {
    version.set(NEWEST_VERSION);
    Ok(())
}

pub(crate) fn zeDriverGetProperties(
    platform: Arc<Platform>,
    out: Out<ze_driver_properties_t>,
) -> Result<()> {
    // SYCL's persistent cache is keyed by this, so it follows our own version.
    let [major, minor, patch] = [
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ]
    .map(|part| part.parse::<u32>().unwrap_or(0));
    out.fill(ze_driver_properties_t {
        uuid: text_field("zesim driver"),
        driverVersion: platform
            .settings
            .profile
            .driver_version
            .unwrap_or(major << 24 | minor << 16 | patch),
        ..Default::default()
    });
    out.fill_chained(ze_driver_ddi_handles_ext_properties_t {
        flags: ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED,
        ..Default::default()
    });
    out.fill_chained(ze_driver_memory_free_ext_properties_t {
        freePolicies: ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE
            | ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDriverGetIpcProperties(
    _: Arc<Platform>,
    out: Out<ze_driver_ipc_properties_t>,
) -> Result<()> {
    out.fill(ze_driver_ipc_properties_t {
        flags: ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDriverGetExtensionProperties(
    platform: Arc<Platform>,
    count: Out<u32>,
    out: Option<Out<ze_driver_extension_properties_t>>,
) -> Result<()> {
    let profile = &platform.settings.profile;
    let has_images = profile.devices.iter().any(|device| device.images);
    let offered = |name: &&String| has_images || !(name.contains("image") || name.contains("srgb"));
    let extensions = profile.extensions.iter().filter(offered).map(|name| {
        let minor = (name == "ZE_experimental_mutable_command_list").into();
        ze_driver_extension_properties_t { name: text_field(name), version: version(1, minor) }
    });
    caller::list(count, out, &Vec::from_iter(extensions));
    Ok(())
}

/// Finds core functions too, since an old loader has no other way to the newer ones.
pub(crate) fn zeDriverGetExtensionFunctionAddress(
    _: Arc<Platform>,
    name: &CStr,
    address: Out<*mut c_void>,
) -> Result<()> {
    let name = name.to_string_lossy();
    let found = (state::driver()?.find)(&name);
    address.set(found.unwrap_or_default().cast_mut());
    let missing = || Error::new(ze_result_t::INVALID_ARGUMENT, format!("zesim has no `{name}`"));
    found.map(drop).ok_or_else(missing)
}

pub(crate) fn zeDriverGetLastErrorDescription(
    _: Arc<Platform>,
    text: Out<*const c_char>,
) -> Result<()> {
    text.set(guard::last_error());
    Ok(())
}
