//! The commands that can be appended to a list.

use super::kernel::MAX_COOPERATIVE_GROUPS;
use super::queue::commands_of;
use super::{Event, List, check_at_most};
use crate::caller::{Array, array};
use crate::error::require;
use crate::{Result, guard, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{
    Command, Context, Device, Grid, GroupCount, Kernel, MAX_FILL_PATTERN, Operation, Parameter,
};

type Signal = Option<Arc<Event>>;
type Events = Array<ze_event_handle_t>;

fn events(handles: Events, count: u32) -> Result<Vec<Arc<zesim_core::Event>>> {
    require!(count == 0 || !handles.is_null(), INVALID_SIZE, "the {count} events are missing");
    Ok(handles::get_all(handles, count)?.iter().map(|event| event.core.clone()).collect())
}

fn command(operation: Operation, signal: Signal, count: u32, waits: Events) -> Result<Command> {
    let signal = signal.map(|event| event.core.clone());
    Ok(Command { waits: events(waits, count)?, operation, signal })
}

impl List {
    fn append(
        &self,
        operation: Operation,
        signal: Signal,
        count: u32,
        waits: Events,
    ) -> Result<()> {
        Ok(self.core.append(command(operation, signal, count, waits)?)?)
    }
}

pub(crate) fn zeCommandListAppendBarrier(
    list: Arc<List>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    list.append(Operation::default(), signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryRangesBarrier(
    list: Arc<List>,
    count: u32,
    sizes: Array<usize>,
    ranges: Array<*const c_void>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    sizes.first(count as usize)?;
    ranges.first(count as usize)?;
    zeCommandListAppendBarrier(list, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendSignalEvent(list: Arc<List>, event: Arc<Event>) -> Result<()> {
    Ok(list.core.append(Command { signal: Some(event.core.clone()), ..Command::default() })?)
}

pub(crate) fn zeCommandListAppendWaitOnEvents(
    list: Arc<List>,
    count: u32,
    waits: Events,
) -> Result<()> {
    require!(count == 0 || !waits.is_null(), INVALID_NULL_POINTER, "`events` is null");
    list.append(Operation::default(), None, count, waits)
}

pub(crate) fn zeCommandListAppendEventReset(list: Arc<List>, event: Arc<Event>) -> Result<()> {
    let operation = Operation::reset(&event.core)?;
    Ok(list.core.append(Command { operation, ..Command::default() })?)
}

pub(crate) fn zeCommandListImmediateAppendCommandListsExp(
    list: Arc<List>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let mut commands = commands_of(lists, count)?;
    commands.insert(0, command(Operation::default(), None, wait_count, waits)?);
    commands.push(command(Operation::default(), signal, 0, waits)?);
    Ok(list.core.queue()?.submit(commands)?)
}

pub(crate) fn zeCommandListAppendMemoryCopy(
    list: Arc<List>,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    // SAFETY: the caller of the API answers for host addresses.
    let copy = unsafe { Operation::copy(to as usize, from as usize, size) };
    list.append(copy, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryCopyFromContext(
    list: Arc<List>,
    to: *mut c_void,
    _: Arc<Context>,
    from: *const c_void,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendMemoryCopy(list, to, from, size, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryCopyRegion(
    list: Arc<List>,
    to: *mut c_void,
    to_region: &ze_copy_region_t,
    to_pitch: u32,
    to_slice_pitch: u32,
    from: *const c_void,
    from_region: &ze_copy_region_t,
    from_pitch: u32,
    from_slice_pitch: u32,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let (to, extent) = grid(to as usize, to_region, to_pitch, to_slice_pitch);
    let (from, other) = grid(from as usize, from_region, from_pitch, from_slice_pitch);
    require!(extent == other, INVALID_ARGUMENT, "the regions differ: {extent:?} and {other:?}");
    // SAFETY: the caller of the API answers for host addresses.
    let copy = unsafe { Operation::copy_grid(to, from, extent) }?;
    list.append(copy, signal, wait_count, waits)
}

fn grid(address: usize, region: &ze_copy_region_t, pitch: u32, slices: u32) -> (Grid, [u32; 3]) {
    let ze_copy_region_t { originX, originY, originZ, width, height, depth } = *region;
    // A depth of 0 means a flat region, whose slice pitch is ignored.
    let slice_pitch = if depth == 0 { 0 } else { slices };
    let grid = Grid { address, origin: [originX, originY, originZ], pitch, slice_pitch };
    (grid, [width, height, depth.max(1)])
}

pub(crate) fn zeCommandListAppendMemoryFill(
    list: Arc<List>,
    to: *mut c_void,
    pattern: Array<u8>,
    pattern_size: usize,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    require!(
        pattern_size.is_power_of_two() && pattern_size <= MAX_FILL_PATTERN,
        INVALID_SIZE,
        "the pattern's size, {pattern_size}, is not a power of two up to {MAX_FILL_PATTERN}"
    );
    let pattern = pattern.first(pattern_size)?;
    // SAFETY: the caller of the API answers for host addresses.
    let fill = unsafe { Operation::fill(to as usize, pattern, size) }?;
    list.append(fill, signal, wait_count, waits)
}

/// Only a hint.
pub(crate) fn zeCommandListAppendMemoryPrefetch(
    _: Arc<List>,
    pointer: *const c_void,
    _size: usize,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    Ok(())
}

/// Only a hint.
pub(crate) fn zeCommandListAppendMemAdvise(
    list: Arc<List>,
    _: Arc<Device>,
    pointer: *const c_void,
    size: usize,
    advice: u32,
) -> Result<()> {
    check_at_most(9, advice, "advice")?;
    zeCommandListAppendMemoryPrefetch(list, pointer, size)
}

pub(crate) fn zeCommandListAppendWriteGlobalTimestamp(
    list: Arc<List>,
    to: *mut u64,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    // SAFETY: the caller of the API answers for host addresses.
    list.append(unsafe { Operation::write_time(to as usize) }, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendQueryKernelTimestamps(
    list: Arc<List>,
    count: u32,
    queried: Events,
    to: *mut c_void,
    offsets: Array<usize>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    require!(!to.is_null(), INVALID_NULL_POINTER, "`to` is null");
    let mut targets = Vec::new();
    for (index, event) in events(queried, count)?.into_iter().enumerate() {
        let offset = match offsets.is_null() {
            true => index * size_of::<ze_kernel_timestamp_result_t>(),
            false => offsets.first(count as usize)?[index],
        };
        targets.push((event, (to as usize).wrapping_add(offset)));
    }
    // SAFETY: the caller of the API answers for host addresses.
    list.append(unsafe { Operation::write_spans(targets) }, signal, wait_count, waits)
}

fn counts(groups: &ze_group_count_t) -> [u32; 3] {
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
    list.append(kernel.launch(GroupCount::Given(counts(groups)))?, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendLaunchCooperativeKernel(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: &ze_group_count_t,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    require!(
        counts(groups).into_iter().fold(1, u32::saturating_mul) <= MAX_COOPERATIVE_GROUPS,
        INVALID_ARGUMENT,
        "a cooperative launch has at most {MAX_COOPERATIVE_GROUPS} group"
    );
    zeCommandListAppendLaunchKernel(list, kernel, groups, signal, wait_count, waits)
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
    let launch = match unsafe { crate::caller::chained::<Cooperative>(next) } {
        Some(desc) if desc.isCooperative != 0 => zeCommandListAppendLaunchCooperativeKernel,
        _ => zeCommandListAppendLaunchKernel,
    };
    launch(list, kernel, groups, signal, wait_count, waits)
}

/// Each of `arguments` points to a value, or to the size of a local buffer.
pub(crate) fn zeCommandListAppendLaunchKernelWithArguments(
    list: Arc<List>,
    kernel: Arc<Kernel>,
    groups: ze_group_count_t,
    size: ze_group_size_t,
    arguments: Array<*const c_void>,
    next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    kernel.set_group_size([size.groupSizeX, size.groupSizeY, size.groupSizeZ])?;
    let values = arguments.first(kernel.parameters().len())?;
    for ((index, parameter), &value) in (0..).zip(kernel.parameters()).zip(values) {
        let size = if let Parameter::Value(size) = *parameter { size } else { size_of::<usize>() };
        // SAFETY: the caller promises a value of the parameter's type.
        let bytes = unsafe { array(value.cast::<u8>(), size) };
        if *parameter == Parameter::Local {
            let size = usize::from_ne_bytes(bytes?.try_into().unwrap_or_default());
            kernel.set_argument(index, size, || None)?;
        } else {
            kernel.set_argument(index, size, || bytes.as_deref().ok())?;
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
    let groups = GroupCount::Indirect { address: groups as usize, gate: None };
    list.append(kernel.launch(groups)?, signal, wait_count, waits)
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
    for (index, kernel) in (0..).zip(handles::get_all(kernels, count)?) {
        let address = groups.wrapping_add(index as usize) as usize;
        let groups = GroupCount::Indirect { address, gate: Some((launches as usize, index)) };
        list.append(kernel.launch(groups)?, None, wait_count, waits)?;
    }
    list.append(Operation::default(), signal, wait_count, waits)
}
