//! A kernel's arguments, group size and properties.

use super::check_at_most;
use crate::caller::{self, Out, array};
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Severity;
use zesim_core::{Kernel, MemoryKind, Value};

/// More are accepted, but each takes a thread, and those that spin use up their time on a core.
const SUGGESTED_COOPERATIVE_GROUPS: u32 = 32;

pub(crate) fn zeKernelDestroy(kernel: ze_kernel_handle_t) -> Result<()> {
    state::driver()?.platform.end(&handles::get(kernel)?.lifetime, Severity::Warning);
    handles::destroy(kernel)
}

pub(crate) fn zeKernelSetArgumentValue(
    kernel: Arc<Kernel>,
    index: u32,
    size: usize,
    value: *const c_void,
) -> Result<()> {
    // SAFETY: the caller promises a value of that size, and a whole pointer for a pointer.
    Ok(kernel.set_argument(index, Value { size, read: &unsafe { reader(value) } })?)
}

/// Gives the first bytes of an argument's value.
///
/// # Safety
/// `value` must be null, or have as many bytes as the reader is asked for.
pub(super) unsafe fn reader(value: *const c_void) -> impl Fn(usize) -> Option<Vec<u8>> {
    move |size| {
        // SAFETY: the caller's promise.
        let bytes = unsafe { array(value.cast(), size) };
        bytes.ok().filter(|_| !value.is_null()).map(<[u8]>::to_vec)
    }
}

pub(crate) fn zeKernelSetGroupSize(kernel: Arc<Kernel>, x: u32, y: u32, z: u32) -> Result<()> {
    Ok(kernel.set_group_size([x, y, z])?)
}

pub(crate) fn zeKernelSuggestGroupSize(
    kernel: Arc<Kernel>,
    global_x: u32,
    global_y: u32,
    global_z: u32,
    x: Out<u32>,
    y: Out<u32>,
    z: Out<u32>,
) -> Result<()> {
    let size = kernel.suggest_group_size([global_x, global_y, global_z])?;
    [x, y, z].iter().zip(size).for_each(|(out, extent)| out.set(extent));
    Ok(())
}

pub(crate) fn zeKernelSuggestMaxCooperativeGroupCount(
    _: Arc<Kernel>,
    count: Out<u32>,
) -> Result<()> {
    count.set(SUGGESTED_COOPERATIVE_GROUPS);
    Ok(())
}

pub(crate) fn zeKernelSetGlobalOffsetExp(
    kernel: Arc<Kernel>,
    x: u32,
    y: u32,
    z: u32,
) -> Result<()> {
    kernel.set_offset([x, y, z]);
    Ok(())
}

/// Only a hint.
pub(crate) fn zeKernelSetCacheConfig(_: Arc<Kernel>, flags: u32) -> Result<()> {
    check_at_most(0x3, flags, "flags")
}

pub(crate) fn zeKernelSetIndirectAccess(kernel: Arc<Kernel>, flags: u32) -> Result<()> {
    check_at_most(0x7, flags, "flags")?;
    kernel.set_indirect_access(flags);
    Ok(())
}

pub(crate) fn zeKernelGetIndirectAccess(kernel: Arc<Kernel>, flags: Out<u32>) -> Result<()> {
    flags.set(kernel.indirect_access());
    Ok(())
}

/// `text` points to the address of the caller's buffer.
pub(crate) fn zeKernelGetSourceAttributes(
    kernel: Arc<Kernel>,
    size: Out<u32>,
    text: Option<Out<*mut c_char>>,
) -> Result<()> {
    let mut attributes = kernel.source_attributes().join(" ");

    let room = size.get() as usize;
    if let Some(buffer) = text.map(|text| text.get()).filter(|to| room > 0 && !to.is_null()) {
        attributes.truncate(room - 1);
        // SAFETY: the caller promises `room` bytes, and this writes no more.
        unsafe {
            buffer.copy_from(attributes.as_ptr().cast(), attributes.len());
            buffer.add(attributes.len()).write(0);
        }
    }
    size.set(attributes.len() as u32 + 1);
    Ok(())
}

pub(crate) fn zeKernelGetProperties(
    kernel: Arc<Kernel>,
    out: Out<ze_kernel_properties_t>,
) -> Result<()> {
    let [x, y, z] = kernel.required_group_size().unwrap_or_default();
    let (maxGroupSize, width) = (kernel.device().profile.max_group_size, kernel.sub_group_size());
    out.fill(ze_kernel_properties_t {
        numKernelArgs: kernel.parameters().len() as u32,
        requiredGroupSizeX: x,
        requiredGroupSizeY: y,
        requiredGroupSizeZ: z,
        requiredNumSubGroups: kernel.required_sub_group_count().unwrap_or(0),
        requiredSubgroupSize: kernel.required_sub_group_size().unwrap_or(0),
        maxSubgroupSize: width,
        maxNumSubgroups: maxGroupSize.div_ceil(width.max(1)),
        privateMemSize: kernel.private_memory_size().try_into().unwrap_or(u32::MAX),
        localMemSize: kernel.local_memory_size().try_into().unwrap_or(u32::MAX),
        ..Default::default()
    });
    out.fill_chained(ze_kernel_preferred_group_size_properties_t {
        preferredMultiple: width,
        ..Default::default()
    });
    out.fill_chained(ze_kernel_max_group_size_properties_ext_t {
        maxGroupSize,
        ..Default::default()
    });
    Ok(())
}

/// Only a hint.
pub(crate) fn zeKernelSchedulingHintExp(
    _: Arc<Kernel>,
    hint: &ze_scheduling_hint_exp_desc_t,
) -> Result<()> {
    check_at_most(0x7, hint.flags, "flags")
}

pub(crate) fn zeKernelGetAllocationPropertiesExp(
    kernel: Arc<Kernel>,
    count: Out<u32>,
    out: Option<Out<ze_kernel_allocation_exp_properties_t>>,
) -> Result<()> {
    let allocations = kernel.allocations();
    for (place, (argIndex, info)) in
        caller::places(count, out, allocations.len()).iter().zip(allocations)
    {
        let r#type = match info.kind {
            MemoryKind::Host => ZE_MEMORY_TYPE_HOST,
            MemoryKind::Device => ZE_MEMORY_TYPE_DEVICE,
            MemoryKind::Shared => ZE_MEMORY_TYPE_SHARED,
        };
        let (base, size) = (info.address as u64, info.size);
        place.fill(ze_kernel_allocation_exp_properties_t {
            base,
            size,
            r#type,
            argIndex,
            ..Default::default()
        });
    }
    Ok(())
}
