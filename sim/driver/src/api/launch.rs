//! The commands that launch kernels.

use super::list::{Events, List, Signal};
use crate::caller::{Array, array, chained};
use crate::{Result, guard, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{GroupCount, Kernel, Launch, Operation, Parameter, Value};

fn launch(kernel: Arc<Kernel>, groups: GroupCount) -> Result<Operation> {
    Ok(Operation::launch(Launch::new(kernel, groups)?))
}

pub(super) fn counts(groups: &ze_group_count_t) -> [u32; 3] {
    [groups.groupCountX, groups.groupCountY, groups.groupCountZ]
}

pub(crate) fn zeCommandListAppendLaunchKernel(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    guard::trace_detail(|| format!("{:?} groups of `{}`", counts(groups), kernel.readable_name()));
    list.append(launch(kernel, GroupCount::Given(counts(groups)))?, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendLaunchCooperativeKernel(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    guard::trace_detail(|| format!("{:?} groups of `{}`", counts(groups), kernel.readable_name()));
    let launch = Launch::cooperative(kernel, counts(groups))?;
    list.append(Operation::launch(launch), signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendLaunchKernelWithParameters(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    type Cooperative = ze_command_list_append_launch_kernel_param_cooperative_desc_t;
    // SAFETY: the chain is the caller's.
    let append = match unsafe { chained::<Cooperative>(next) } {
        Some(desc) if desc.isCooperative != 0 => zeCommandListAppendLaunchCooperativeKernel,
        _ => zeCommandListAppendLaunchKernel,
    };
    append(list, kernel, groups, signal, wait_count, waits)
}

/// Each of `arguments` points to a value, or to the size of a local buffer.
pub(crate) fn zeCommandListAppendLaunchKernelWithArguments(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: ze_group_count_t,
    size: ze_group_size_t,
    arguments: *const *const c_void,
    next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    kernel.set_group_size([size.groupSizeX, size.groupSizeY, size.groupSizeZ])?;
    // SAFETY: the caller promises one for each parameter.
    let values = unsafe { array(arguments, kernel.parameters().len()) }?;
    for ((index, parameter), &value) in (0..).zip(kernel.parameters()).zip(values) {
        let size = if let Parameter::Value(size) = *parameter { size } else { size_of::<usize>() };
        // SAFETY: the caller promises a value of the parameter's type.
        let bytes = unsafe { array(value.cast::<u8>(), size) };
        if *parameter == Parameter::Local {
            let size = usize::from_ne_bytes(bytes?.try_into().unwrap_or_default());
            kernel.set_argument(index, Value { size, read: &|_| None })?;
        } else {
            kernel.set_argument(
                index,
                Value { size, read: &|_| bytes.as_deref().ok().map(<[u8]>::to_vec) },
            )?;
        }
    }
    zeCommandListAppendLaunchKernelWithParameters(
        list, kernel, &groups, next, signal, wait_count, waits,
    )
}

pub(crate) fn zeCommandListAppendLaunchKernelIndirect(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: *const ze_group_count_t,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    super::transfer::check_indirect(&list, groups as usize)?;
    let groups = GroupCount::Indirect { address: groups as usize, gate: None };
    list.append(launch(kernel, groups)?, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendLaunchMultipleKernelsIndirect(
    list: Arc<List>,
    count: u32,
    kernels: Array<ze_kernel_handle_t>,
    launches: *const u32,
    groups: *const ze_group_count_t,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    super::transfer::check_indirect(&list, launches as usize)?;
    super::transfer::check_indirect(&list, groups as usize)?;
    for (index, kernel) in (0..).zip(handles::get_all(kernels, count)?) {
        let address = groups.wrapping_add(index as usize) as usize;
        let groups = GroupCount::Indirect { address, gate: Some((launches as usize, index)) };
        list.append(launch(kernel, groups)?, None, wait_count, waits)?;
    }
    list.append(Operation::default(), signal, wait_count, waits)
}
