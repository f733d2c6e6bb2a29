//! Contexts, and the residency of their memory.

use super::{check_at_most, misuse};
use crate::caller::{Array, Out};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Severity;
use zesim_core::{Context, Device, Platform};

/// Refuses a device that the context was not made for.
pub(super) fn check_device(context: &Context, device: &Device) -> Result<()> {
    let problem = || misuse::error("the device is not among those that the context was made for");
    misuse::refuse(&device.platform, (!context.has_device(device)).then(problem))
}

pub(crate) fn zeContextCreate(
    platform: Arc<Platform>,
    desc: &ze_context_desc_t,
    context: Out<ze_context_handle_t>,
) -> Result<()> {
    create(Context::new(platform), desc, context)
}

pub(crate) fn zeContextCreateEx(
    platform: Arc<Platform>,
    desc: &ze_context_desc_t,
    count: u32,
    devices: Array<ze_device_handle_t>,
    context: Out<ze_context_handle_t>,
) -> Result<()> {
    let devices = handles::get_all(devices, count)?.iter().map(|device| device.index).collect();
    create(Context::for_devices(platform, devices), desc, context)
}

fn create(context: Context, desc: &ze_context_desc_t, out: Out<ze_context_handle_t>) -> Result<()> {
    check_at_most(1, desc.flags, "flags")?;
    out.set(handles::create(Arc::new(context)));
    Ok(())
}

pub(crate) fn zeContextDestroy(context: ze_context_handle_t) -> Result<()> {
    let driver = state::driver()?;
    let is_default = driver.default_context.get() == Some(&context);
    require!(!is_default, INVALID_ARGUMENT, "the default context belongs to the driver");
    driver.platform.end(&handles::get(context)?.lifetime, Severity::Error);
    handles::destroy(context)
}

pub(crate) fn zeContextGetStatus(_: Arc<Context>) -> Result<()> {
    Ok(())
}

/// Host and devices share one coherent memory, so there is nothing to flush.
pub(crate) fn zeContextSystemBarrier(context: Arc<Context>, device: Arc<Device>) -> Result<()> {
    check_device(&context, &device)
}

/// All memory is always resident. Only the `usage` check keeps track.
pub(crate) fn zeContextMakeMemoryResident(
    context: Arc<Context>,
    device: Arc<Device>,
    pointer: *const c_void,
    _size: usize,
) -> Result<()> {
    set_residency(&context, &device, pointer, true)
}

pub(crate) fn zeContextEvictMemory(
    context: Arc<Context>,
    device: Arc<Device>,
    pointer: *const c_void,
    _size: usize,
) -> Result<()> {
    set_residency(&context, &device, pointer, false)
}

fn set_residency(
    context: &Context,
    device: &Device,
    pointer: *const c_void,
    resident: bool,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    check_device(context, device)?;
    context.set_residency(pointer.addr(), resident);
    let unknown = context.memory().unknown_to(device, "a change of residency", pointer.addr());
    misuse::refuse(&device.platform, unknown)
}
