//! Which atomic operations the program means to make on a shared allocation.

use super::check_at_most;
use crate::caller::Out;
use crate::error::require;
use crate::{Error, Result};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{AllocationInfo, Context, Device, MemoryKind};

/// As on Intel's driver, the attributes are those of the whole allocation.
fn shared(context: &Context, pointer: *const c_void, size: usize) -> Result<AllocationInfo> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    let suits =
        |it: &AllocationInfo| it.kind == MemoryKind::Shared && it.holds(pointer.addr(), size);
    context.find(pointer.addr()).filter(suits).ok_or_else(|| {
        let message = format!("no shared allocation holds {size} bytes at {pointer:?}");
        Error::new(ze_result_t::INVALID_ARGUMENT, message)
    })
}

pub(crate) fn zeMemSetAtomicAccessAttributeExp(
    context: Arc<Context>,
    device: Arc<Device>,
    pointer: *const c_void,
    size: usize,
    attributes: u32,
) -> Result<()> {
    check_at_most(0x7f, attributes, "attr")?;
    let (allocation, access) = (shared(&context, pointer, size)?, device.profile.memory_access);
    let asks = |flags| attributes & flags != 0;
    let is_concurrent = access.shared.0 & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC != 0;
    require!(
        (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS) || access.host.has_atomics())
            && (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_DEVICE_ATOMICS)
                || access.shared.has_atomics())
            && (!asks(ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_SYSTEM_ATOMICS) || is_concurrent),
        INVALID_ARGUMENT,
        "the device's `memory_access` lacks the atomics of {attributes:#x}"
    );
    let on_device = !asks(
        ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_ATOMICS
            | ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_DEVICE_ATOMICS,
    );
    let atomics = zesim_core::memory::Atomics { attributes: attributes as u8, on_device };
    context.memory().set_atomics(allocation.address, atomics);
    Ok(())
}

pub(crate) fn zeMemGetAtomicAccessAttributeExp(
    context: Arc<Context>,
    _: Arc<Device>,
    pointer: *const c_void,
    size: usize,
    attributes: Out<u32>,
) -> Result<()> {
    let atomics = context.memory().atomics(shared(&context, pointer, size)?.address);
    attributes.set(atomics.map_or(0, |atomics| atomics.attributes.into()));
    Ok(())
}
