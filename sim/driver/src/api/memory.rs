//! Contexts and their allocations.

use super::check_at_most;
use crate::caller::{Array, Out, chained};
use crate::error::require;
use crate::{Error, Result, guard, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Device, FreePolicy, MemoryKind, Platform, Request};

const PAGE_SIZE: u64 = 4096;

pub(crate) use zeContextMakeMemoryResident as zeContextEvictMemory;

pub(crate) fn zeContextCreate(
    platform: Arc<Platform>,
    desc: &ze_context_desc_t,
    context: Out<ze_context_handle_t>,
) -> Result<()> {
    check_at_most(1, desc.flags, "flags")?;
    context.set(handles::create(Arc::new(Context::new(platform))));
    Ok(())
}

pub(crate) fn zeContextCreateEx(
    platform: Arc<Platform>,
    desc: &ze_context_desc_t,
    count: u32,
    devices: Array<ze_device_handle_t>,
    context: Out<ze_context_handle_t>,
) -> Result<()> {
    handles::get_all(devices, count)?;
    zeContextCreate(platform, desc, context)
}

pub(crate) fn zeContextDestroy(context: ze_context_handle_t) -> Result<()> {
    handles::destroy(context)
}

pub(crate) fn zeContextGetStatus(_: Arc<Context>) -> Result<()> {
    Ok(())
}

/// Host and devices share one coherent memory, so there is nothing to flush.
pub(crate) fn zeContextSystemBarrier(_: Arc<Context>, _: Arc<Device>) -> Result<()> {
    Ok(())
}

/// All memory is always resident.
pub(crate) fn zeContextMakeMemoryResident(
    _: Arc<Context>,
    _: Arc<Device>,
    pointer: *const c_void,
    _size: usize,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    Ok(())
}

fn is_relaxed(next: *const c_void) -> bool {
    // SAFETY: the chain belongs to a descriptor from the caller.
    unsafe { chained::<ze_relaxed_allocation_limits_exp_desc_t>(next) }.is_some()
}

fn allocate(context: &Context, request: Request, pointer: Out<*mut c_void>) -> Result<()> {
    let address = context.allocate(request)?;
    guard::trace_detail(|| format!("new allocation {address:#x}"));
    pointer.set(address as *mut c_void);
    Ok(())
}

pub(crate) fn zeMemAllocShared(
    context: Arc<Context>,
    device_desc: &ze_device_mem_alloc_desc_t,
    host_desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Option<Arc<Device>>,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    check_at_most(0x7, device_desc.flags, "flags")?;
    check_at_most(0x1f, host_desc.flags, "flags")?;
    let (kind, device) = (MemoryKind::Shared, device.as_deref());
    let relaxed = is_relaxed(device_desc.pNext) || is_relaxed(host_desc.pNext);
    allocate(&context, Request { kind, device, size, alignment, relaxed }, pointer)
}

pub(crate) fn zeMemAllocDevice(
    context: Arc<Context>,
    desc: &ze_device_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Arc<Device>,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    check_at_most(0x7, desc.flags, "flags")?;
    let (kind, device, relaxed) = (MemoryKind::Device, Some(&*device), is_relaxed(desc.pNext));
    allocate(&context, Request { kind, device, size, alignment, relaxed }, pointer)
}

pub(crate) fn zeMemAllocHost(
    context: Arc<Context>,
    desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    check_at_most(0x1f, desc.flags, "flags")?;
    let (kind, relaxed) = (MemoryKind::Host, is_relaxed(desc.pNext));
    allocate(&context, Request { kind, device: None, size, alignment, relaxed }, pointer)
}

pub(crate) fn zeMemFree(context: Arc<Context>, pointer: *mut c_void) -> Result<()> {
    Ok(context.free(pointer as usize, FreePolicy::Immediate)?)
}

pub(crate) fn zeMemFreeExt(
    context: Arc<Context>,
    desc: &ze_memory_free_ext_desc_t,
    pointer: *mut c_void,
) -> Result<()> {
    check_at_most(3, desc.freePolicy, "freePolicy")?;
    let policy = match desc.freePolicy {
        0 => FreePolicy::Immediate,
        ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE => FreePolicy::Deferred,
        _ => FreePolicy::Blocking,
    };
    Ok(context.free(pointer as usize, policy)?)
}

/// Succeeds with the type `UNKNOWN` for a pointer that is not ours.
pub(crate) fn zeMemGetAllocProperties(
    context: Arc<Context>,
    pointer: *const c_void,
    out: Out<ze_memory_allocation_properties_t>,
    device: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    let found = context.find(pointer as usize);
    out.fill(found.map_or_else(Default::default, |found| ze_memory_allocation_properties_t {
        r#type: match found.kind {
            MemoryKind::Host => ZE_MEMORY_TYPE_HOST,
            MemoryKind::Device => ZE_MEMORY_TYPE_DEVICE,
            MemoryKind::Shared => ZE_MEMORY_TYPE_SHARED,
        },
        id: found.id,
        pageSize: PAGE_SIZE,
        ..Default::default()
    }));
    if let Some(device) = device {
        let devices = &state::driver()?.devices;
        device.set(found.and_then(|found| Some(devices[found.device?])).unwrap_or_default());
    }
    Ok(())
}

pub(crate) fn zeMemGetAddressRange(
    context: Arc<Context>,
    pointer: *const c_void,
    base: Option<Out<*mut c_void>>,
    size: Option<Out<usize>>,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    let found = context.find(pointer as usize).ok_or_else(|| {
        Error::new(ze_result_t::INVALID_ARGUMENT, format!("{pointer:?} is in no allocation"))
    })?;
    base.inspect(|base| base.set(found.address as *mut c_void));
    size.inspect(|size| size.set(found.size));
    Ok(())
}
