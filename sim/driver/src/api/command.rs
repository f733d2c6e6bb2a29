//! The commands that can be appended to a list, apart from launches and transfers.

use super::queue::commands_of;
use super::{Event, List};
use crate::caller::Array;
use crate::error::require;
use crate::{Error, Result, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Command, Operation};

pub(super) type Signal = Option<Arc<Event>>;
pub(super) type Events = Array<ze_event_handle_t>;

fn events(handles: Events, count: u32) -> Result<Vec<Arc<zesim_core::Event>>> {
    require!(count == 0 || !handles.is_null(), INVALID_SIZE, "the {count} events are missing");
    Ok(handles::get_all(handles, count)?.iter().map(|event| event.core.clone()).collect())
}

fn command(operation: Operation, signal: Signal, count: u32, waits: Events) -> Result<Command> {
    let signal = signal.map(|event| event.core.clone());
    Ok(Command { waits: events(waits, count)?, operation, signal })
}

impl List {
    pub(super) fn append(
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
