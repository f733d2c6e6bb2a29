//! Events between processes, and external semaphores.

use super::event::{Event, EventPool, Origin, not_shareable};
use super::list::{Events, List, Signal};
use super::{check_at_most, imitates, zeEventDestroy};
use crate::caller::{Array, Out, chained};
use crate::error::require;
use crate::{Error, Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::{Quirk, Severity};
use zesim_core::memory::Ticket;
use zesim_core::{Command, Context, Device, EventTraits, Operation, Semaphore, SharedEvents};

const POOL: u64 = u64::from_le_bytes(*b"zesim ep");
const COUNTER: u64 = u64::from_le_bytes(*b"zesim ec");

/// A descriptor comes first, as on Intel's driver. MPI libraries put their own in its place.
fn encode(magic: u64, events: &SharedEvents, flags: u32) -> [u8; 64] {
    let Ticket { process, descriptor, identity: [device, inode] } = events.ticket();
    let descriptor = descriptor as u64;
    let words = [descriptor, magic, process.into(), descriptor, device, inode, flags.into(), 0];
    std::array::from_fn(|at| words[at / 8].to_le_bytes()[at % 8])
}

/// The events, and the flags that they were made with.
fn decode(magic: u64, data: [u8; 64]) -> Result<(Arc<SharedEvents>, u32)> {
    let words: [u64; 8] = std::array::from_fn(|at| u64::from_le_bytes(data.as_chunks().0[at]));
    let [_, found, process, descriptor, device, inode, flags, _] = words;
    require!(found == magic, INVALID_ARGUMENT, "the IPC handle is not one of this kind from zesim");
    let ticket = Ticket {
        process: process as u32,
        descriptor: descriptor as i32,
        identity: [device, inode],
    };
    Ok((SharedEvents::open(ticket)?, flags as u32))
}

pub(crate) fn zeEventPoolGetIpcHandle(
    pool: Arc<EventPool>,
    out: Out<ze_ipc_event_pool_handle_t>,
) -> Result<()> {
    let why = || not_shareable("the pool lacks the IPC flag, or is counter-based");
    let data = encode(POOL, pool.shared.as_ref().ok_or_else(why)?, pool.flags);
    out.set(ze_ipc_event_pool_handle_t { data });
    Ok(())
}

/// A handle holds nothing of its own.
pub(crate) fn zeEventPoolPutIpcHandle(
    _: Arc<Context>,
    ipc: ze_ipc_event_pool_handle_t,
) -> Result<()> {
    let is_ours = ipc.data[8..16] == POOL.to_le_bytes();
    require!(is_ours, INVALID_ARGUMENT, "the IPC handle is not one of an event pool");
    Ok(())
}

pub(crate) fn zeEventPoolOpenIpcHandle(
    context: ze_context_handle_t,
    ipc: ze_ipc_event_pool_handle_t,
    out: Out<ze_event_pool_handle_t>,
) -> Result<()> {
    let (shared, flags) = decode(POOL, ipc.data)?;
    let count = if imitates(Quirk::OpenedPoolEmpty) { 0 } else { shared.count() };
    let pool = EventPool::new(context, flags, count)?;
    out.set(handles::create(Arc::new(EventPool { shared: Some(shared), ..pool })));
    Ok(())
}

/// Its events go with it.
pub(crate) fn zeEventPoolCloseIpcHandle(handle: ze_event_pool_handle_t) -> Result<()> {
    let pool = handles::get(handle)?;
    require!(pool.shared.is_some(), INVALID_ARGUMENT, "the pool is not shared");
    state::driver()?.platform.end(&pool.lifetime, Severity::Error);
    pool.events.lock().values().for_each(|event| crate::leaks::forget(event.0));
    handles::destroy(handle)
}

pub(crate) fn zeEventCounterBasedGetIpcHandle(
    event: Arc<Event>,
    out: Out<ze_ipc_event_counter_based_handle_t>,
) -> Result<()> {
    let flags = event.origin.counter_flags;
    if flags & ZE_EVENT_COUNTER_BASED_FLAG_IPC == 0 || event.core.is_remote() {
        return Err(not_shareable("the event lacks the IPC flag, or has a counter from elsewhere"));
    }
    let shared = event.core.share()?;
    out.set(ze_ipc_event_counter_based_handle_t { data: encode(COUNTER, &shared, flags) });
    event.keep(shared);
    Ok(())
}

pub(crate) fn zeEventCounterBasedOpenIpcHandle(
    context: Arc<Context>,
    ipc: ze_ipc_event_counter_based_handle_t,
    out: Out<ze_event_handle_t>,
) -> Result<()> {
    let (shared, counter_flags) = decode(COUNTER, ipc.data)?;
    let core = shared.follower(context.platform().clone(), EventTraits::default())?;
    out.set(Event::create(core, Origin { counter_flags, ..Origin::default() })?);
    Ok(())
}

pub(crate) fn zeEventCounterBasedCloseIpcHandle(event: ze_event_handle_t) -> Result<()> {
    zeEventDestroy(event)
}

pub(crate) fn zeDeviceImportExternalSemaphoreExt(
    device: Arc<Device>,
    desc: &ze_external_semaphore_ext_desc_t,
    out: Out<ze_external_semaphore_ext_handle_t>,
) -> Result<()> {
    check_at_most(0x1ff, desc.flags, "flags")?;
    let is_timeline = desc.flags == ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD;
    let is_binary = desc.flags <= ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD;
    require!(is_timeline || is_binary, UNSUPPORTED_FEATURE, "zesim has no semaphores of Windows");
    let missing = || Error::new(ze_result_t::INVALID_ARGUMENT, "no file descriptor is chained");
    // SAFETY: the chain belongs to a descriptor from the caller.
    let file = unsafe { chained::<ze_external_semaphore_fd_ext_desc_t>(desc.pNext) };
    let semaphore =
        Semaphore::import(device.platform.clone(), file.ok_or_else(missing)?.fd, is_timeline)?;
    out.set(handles::create(Arc::new(semaphore)));
    Ok(())
}

pub(crate) fn zeDeviceReleaseExternalSemaphoreExt(
    semaphore: ze_external_semaphore_ext_handle_t,
) -> Result<()> {
    state::driver()?.platform.end(&handles::get(semaphore)?.lifetime, Severity::Error);
    handles::destroy(semaphore)
}

/// An event for each semaphore and its value.
fn points(
    list: &List,
    count: u32,
    semaphores: Array<ze_external_semaphore_ext_handle_t>,
    values: impl Iterator<Item = u64>,
) -> Result<Vec<Arc<zesim_core::Event>>> {
    list.core.queue()?;
    list.check_not_recording()?;
    let semaphores = handles::get_all(semaphores, count)?.into_iter();
    Ok(semaphores.zip(values).map(|(semaphore, value)| Arc::new(semaphore.point(value))).collect())
}

pub(crate) fn zeCommandListAppendSignalExternalSemaphoreExt(
    list: Arc<List>,
    count: u32,
    semaphores: Array<ze_external_semaphore_ext_handle_t>,
    values: Array<ze_external_semaphore_signal_params_ext_t>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let points =
        points(&list, count, semaphores, values.first(count as usize)?.iter().map(|it| it.value))?;
    list.append(Operation::default(), None, wait_count, waits)?;
    for point in points {
        list.core.append(Command { signal: Some(point), ..Command::default() })?;
    }
    list.append(Operation::default(), signal, 0, waits)
}

pub(crate) fn zeCommandListAppendWaitExternalSemaphoreExt(
    list: Arc<List>,
    count: u32,
    semaphores: Array<ze_external_semaphore_ext_handle_t>,
    values: Array<ze_external_semaphore_wait_params_ext_t>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let points =
        points(&list, count, semaphores, values.first(count as usize)?.iter().map(|it| it.value))?;
    list.append(Operation::default(), None, wait_count, waits)?;
    list.core.append(Command { waits: points, ..Command::default() })?;
    list.append(Operation::default(), signal, 0, waits)
}
