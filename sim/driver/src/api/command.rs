//! The commands that can be appended to a list, apart from launches and transfers.

use super::event::Event;
use super::list::{Events, List, Signal, command, events, regular_lists};
use crate::caller::Array;
use crate::error::require;
use crate::{Error, Result};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Command, Operation};

/// With events to wait for, it does not wait for the commands before it.
pub(crate) fn zeCommandListAppendBarrier(
    list: Arc<List>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let operation = if wait_count == 0 { Operation::barrier() } else { Operation::default() };
    list.append(operation, signal, wait_count, waits)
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
    list.append(Operation::default(), Some(event), 0, Events::EMPTY)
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
    list.append(Operation::reset(event.core.clone())?, None, 0, Events::EMPTY)
}

pub(crate) fn zeCommandListImmediateAppendCommandListsExp(
    list: Arc<List>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    list.check_not_recording()?;
    let lists = regular_lists(lists, count)?;
    let frame = command(Operation::default(), &signal, &events(waits, wait_count)?);
    list.core.check(&frame)?;
    let Command { waits, signal, .. } = frame;
    let lists = Vec::from_iter(lists.iter().map(|list| &list.core));
    Ok(list.core.queue()?.execute(waits, &lists, signal)?)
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
        targets.push((event.core.clone(), (to as usize).wrapping_add(offset)));
    }
    // SAFETY: the caller of the API answers for host addresses.
    list.append(unsafe { Operation::write_spans(targets) }, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendHostFunction(
    list: Arc<List>,
    function: Option<ze_host_function_callback_t>,
    data: *mut c_void,
    _next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let null = || Error::new(ze_result_t::INVALID_NULL_POINTER, "`function` is null");
    let (function, data) = (function.ok_or_else(null)?, data as usize);
    // SAFETY: the caller promises a function that takes this data on any thread.
    let call = Operation::call(move || unsafe { function(data as *mut c_void) });
    list.append(call, signal, wait_count, waits)
}

/// The parameters are hints about hardware.
pub(crate) fn zeCommandListImmediateAppendCommandListsWithParameters(
    list: Arc<List>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    _next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListImmediateAppendCommandListsExp(list, count, lists, signal, wait_count, waits)
}
