//! Which atomic operations the program means to make on shared memory.

use super::check_at_most;
use crate::Result;
use crate::caller::Out;
use crate::error::require;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{AllocationInfo, Context, Device, MemoryKind};

/// As on Intel's driver, the attributes are those of the whole allocation. There is none for
/// system memory.
fn shared(
    context: &Context,
    device: &Device,
    pointer: *const c_void,
    size: usize,
) -> Result<Option<AllocationInfo>> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    let found = context.find(pointer.addr());
    let suits = match found {
        Some(it) => it.kind == MemoryKind::Shared && it.holds(pointer.addr(), size),
        None => device.profile.memory_access.system.0 != 0,
    };
    require!(suits, INVALID_ARGUMENT, "no shared allocation holds {size} bytes at {pointer:?}");
    Ok(found)
}

pub(crate) fn zeMemSetAtomicAccessAttributeExp(
    context: Arc<Context>,
    device: Arc<Device>,
    pointer: *const c_void,
    size: usize,
    attributes: u32,
) -> Result<()> {
    check_at_most(0x7f, attributes, "attr")?;
    let (allocation, access) =
        (shared(&context, &device, pointer, size)?, device.profile.memory_access);
    let own = if allocation.is_some() { access.shared } else { access.system };
    let asks = |flags| attributes & flags != 0;
    let is_concurrent = own.0 & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC != 0;
    require!(
        (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS) || access.host.has_atomics())
            && (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_DEVICE_ATOMICS) || own.has_atomics())
            && (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_SYSTEM_ATOMICS) || is_concurrent),
        INVALID_ARGUMENT,
        "the device's `memory_access` lacks the atomics of {attributes:#x}"
    );
    let on_device = !asks(
        ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_ATOMICS
            | ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_DEVICE_ATOMICS,
    );
    let atomics = zesim_core::memory::Atomics { attributes: attributes as u8, on_device };
    match allocation {
        Some(it) => context.memory().set_atomics(it.address, atomics),
        None => context.memory().set_system_atomics(pointer.addr(), size, atomics.attributes),
    }
    Ok(())
}

pub(crate) fn zeMemGetAtomicAccessAttributeExp(
    context: Arc<Context>,
    device: Arc<Device>,
    pointer: *const c_void,
    size: usize,
    attributes: Out<u32>,
) -> Result<()> {
    let found = match shared(&context, &device, pointer, size)? {
        Some(it) => context.memory().atomics(it.address).map_or(0, |it| it.attributes),
        None => context.memory().system_atomics(pointer.addr()),
    };
    attributes.set(found.into());
    Ok(())
}
