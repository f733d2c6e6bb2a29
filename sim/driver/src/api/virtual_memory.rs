//! Virtual and physical memory.

use super::context::check_device;
use super::memory::{check_owner, give};
use super::{check_at_most, imitates, ipc};
use crate::caller::Out;
use crate::error::require;
use crate::{Result, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Quirk;
use zesim_core::memory::{Contents, PhysicalMemory, Rights, virtual_page_size};
use zesim_core::{Context, Device, MemoryKind, Request};

fn rights(access: u32) -> Result<Option<Rights>> {
    check_at_most(ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY, access, "access")?;
    Ok(match access {
        ZE_MEMORY_ACCESS_ATTRIBUTE_NONE => None,
        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE => Some(Rights::ReadWrite),
        _ => Some(Rights::ReadOnly),
    })
}

pub(crate) fn zeVirtualMemQueryPageSize(
    context: Arc<Context>,
    _: Arc<Device>,
    size: usize,
    page_size: Out<usize>,
) -> Result<()> {
    context.platform().demand(size > 0, || "the size is 0, which only Intel's driver takes".into());
    page_size.set(virtual_page_size(size));
    Ok(())
}

pub(crate) fn zeVirtualMemReserve(
    context: Arc<Context>,
    start: *const c_void,
    size: usize,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    give(context.reserve(start.addr(), size)?, pointer);
    Ok(())
}

pub(crate) fn zeVirtualMemFree(
    context: Arc<Context>,
    pointer: *const c_void,
    size: usize,
) -> Result<()> {
    Ok(context.free_reservation(pointer.addr(), size)?)
}

pub(crate) fn zeVirtualMemMap(
    context: Arc<Context>,
    pointer: *const c_void,
    size: usize,
    physical: Arc<PhysicalMemory>,
    offset: usize,
    access: u32,
) -> Result<()> {
    check_owner("zeVirtualMemMap", &context, physical.context);
    if imitates(Quirk::MapsOnlyAtStart) {
        let is_start = context.memory().is_reservation(pointer.addr());
        require!(is_start, INVALID_ARGUMENT, "no reservation starts at {pointer:?}");
    }
    Ok(context.memory().map(pointer.addr(), size, physical, offset, rights(access)?)?)
}

pub(crate) fn zeVirtualMemUnmap(
    context: Arc<Context>,
    pointer: *const c_void,
    size: usize,
) -> Result<()> {
    Ok(context.memory().unmap(pointer.addr(), size)?)
}

pub(crate) fn zeVirtualMemSetAccessAttribute(
    context: Arc<Context>,
    pointer: *const c_void,
    size: usize,
    access: u32,
) -> Result<()> {
    Ok(context.memory().set_rights(pointer.addr(), size, rights(access)?)?)
}

pub(crate) fn zeVirtualMemGetAccessAttribute(
    context: Arc<Context>,
    pointer: *const c_void,
    size: usize,
    access: Out<u32>,
    alike: Out<usize>,
) -> Result<()> {
    let (rights, size) = context.memory().rights(pointer.addr(), size)?;
    access.set(match rights {
        None => ZE_MEMORY_ACCESS_ATTRIBUTE_NONE,
        Some(Rights::ReadWrite) => ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
        Some(Rights::ReadOnly) => ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY,
    });
    alike.set(size);
    Ok(())
}

pub(crate) fn zePhysicalMemCreate(
    context: Arc<Context>,
    device: Option<Arc<Device>>,
    desc: &ze_physical_mem_desc_t,
    physical: Out<ze_physical_mem_handle_t>,
) -> Result<()> {
    check_at_most(0x3, desc.flags, "flags")?;
    let request = if desc.flags & ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST != 0 {
        Request::new(MemoryKind::Host, None, desc.size)
    } else {
        require!(device.is_some(), INVALID_NULL_HANDLE, "the device handle is null");
        device.iter().try_for_each(|device| check_device(&context, device))?;
        Request::new(MemoryKind::Device, device.as_deref().map(|device| &**device), desc.size)
    };
    let contents = ipc::external_contents(desc.pNext)?.unwrap_or(Contents::New);
    let created = context.create_physical(Request { contents, ..request })?;
    physical.set(handles::create(Arc::new(created)));
    Ok(())
}

/// Its mappings keep the memory until they are unmapped.
pub(crate) fn zePhysicalMemDestroy(
    context: Arc<Context>,
    physical: ze_physical_mem_handle_t,
) -> Result<()> {
    check_owner("zePhysicalMemDestroy", &context, handles::get(physical)?.context);
    handles::destroy(physical)
}

pub(crate) fn zePhysicalMemGetProperties(
    _: Arc<Context>,
    physical: Arc<PhysicalMemory>,
    out: Out<ze_physical_mem_properties_t>,
) -> Result<()> {
    let (id, size) = (physical.id, physical.size());
    out.fill(ze_physical_mem_properties_t { id, size, ..Default::default() });
    ipc::export(&out, || Ok(physical.share()))
}
