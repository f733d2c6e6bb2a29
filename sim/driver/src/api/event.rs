//! Event pools, events and fences.

use super::{Queue, check_at_most, getters, timeout};
use crate::caller::{Array, Out, chained};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::{Arc, Weak};
use std::time::Duration;
use zesim_abi::*;
use zesim_core::{Context, Device, Span};

pub(crate) struct EventPool {
    context: ze_context_handle_t,
    flags: u32,
    count: u32,
    counter_based: bool,
}

pub(crate) struct Event {
    pub(super) core: Arc<zesim_core::Event>,
    pool: ze_event_pool_handle_t,
    signal_scope: u32,
    wait_scope: u32,
}

pub(crate) struct Fence {
    pub(super) core: Arc<zesim_core::Event>,
    pub(super) queue: Weak<Queue>,
}

pub(crate) fn zeEventPoolCreate(
    context: ze_context_handle_t,
    desc: &ze_event_pool_desc_t,
    device_count: u32,
    devices: Array<ze_device_handle_t>,
    pool: Out<ze_event_pool_handle_t>,
) -> Result<()> {
    handles::get(context)?;
    handles::get_all(devices, device_count)?;
    let ze_event_pool_desc_t { flags, count, pNext, .. } = *desc;
    check_at_most(0xf, flags, "flags")?;
    require!(count > 0, INVALID_SIZE, "the pool has no events");
    // SAFETY: the chain belongs to a descriptor from the caller.
    let counter = unsafe { chained::<ze_event_pool_counter_based_exp_desc_t>(pNext) };
    let counter_based = counter.is_some();
    pool.set(handles::create(Arc::new(EventPool { context, flags, count, counter_based })));
    Ok(())
}

pub(crate) fn zeEventPoolDestroy(pool: ze_event_pool_handle_t) -> Result<()> {
    handles::destroy(pool)
}

fn create_event(
    counter_based: bool,
    pool: ze_event_pool_handle_t,
    [signal_scope, wait_scope]: [u32; 2],
) -> Result<ze_event_handle_t> {
    check_at_most(0x7, signal_scope, "signal")?;
    check_at_most(0x7, wait_scope, "wait")?;
    let new =
        if counter_based { zesim_core::Event::counter_based } else { zesim_core::Event::plain };
    let core = Arc::new(new(state::driver()?.platform.clone()));
    Ok(handles::create(Arc::new(Event { core, pool, signal_scope, wait_scope })))
}

pub(crate) fn zeEventCreate(
    pool: ze_event_pool_handle_t,
    desc: &ze_event_desc_t,
    event: Out<ze_event_handle_t>,
) -> Result<()> {
    let EventPool { count, counter_based, .. } = *handles::get(pool)?;
    let index = desc.index;
    require!(index < count, INVALID_ARGUMENT, "index {index} is outside a pool of {count} events");
    event.set(create_event(counter_based, pool, [desc.signal, desc.wait])?);
    Ok(())
}

pub(crate) fn zeEventCounterBasedCreate(
    _: Arc<Context>,
    _: Arc<Device>,
    desc: &ze_event_counter_based_desc_t,
    event: Out<ze_event_handle_t>,
) -> Result<()> {
    check_at_most(0x7f, desc.flags, "flags")?;
    event.set(create_event(true, ze_event_pool_handle_t::NULL, [desc.signal, desc.wait])?);
    Ok(())
}

pub(crate) fn zeEventDestroy(event: ze_event_handle_t) -> Result<()> {
    handles::destroy(event)
}

pub(crate) fn zeEventHostSignal(event: Arc<Event>) -> Result<()> {
    Ok(event.core.signal_from_host()?)
}

pub(crate) fn zeEventHostReset(event: Arc<Event>) -> Result<()> {
    Ok(event.core.reset_from_host()?)
}

pub(crate) fn zeEventHostSynchronize(event: Arc<Event>, nanoseconds: u64) -> Result<()> {
    event.core.wait(timeout(nanoseconds))?;
    Ok(())
}

pub(crate) fn zeEventQueryStatus(event: Arc<Event>) -> Result<()> {
    zeEventHostSynchronize(event, 0)
}

pub(crate) fn zeEventQueryKernelTimestamp(
    event: Arc<Event>,
    times: Out<ze_kernel_timestamp_result_t>,
) -> Result<()> {
    let Span { start, end } = event.core.wait(Some(Duration::ZERO))?;
    let device = handles::get(state::driver()?.devices[0])?;
    let [kernelStart, kernelEnd] = [start, end].map(|time| device.kernel_ticks(time));
    let span = ze_kernel_timestamp_data_t { kernelStart, kernelEnd };
    times.set(ze_kernel_timestamp_result_t { global: span, context: span });
    Ok(())
}

pub(crate) fn zeFenceCreate(
    queue: Arc<Queue>,
    desc: &ze_fence_desc_t,
    fence: Out<ze_fence_handle_t>,
) -> Result<()> {
    check_at_most(ZE_FENCE_FLAG_SIGNALED, desc.flags, "flags")?;
    let core = Arc::new(zesim_core::Event::fence(queue.device.platform.clone(), desc.flags != 0));
    fence.set(handles::create(Arc::new(Fence { core, queue: Arc::downgrade(&queue) })));
    Ok(())
}

pub(crate) fn zeFenceDestroy(fence: ze_fence_handle_t) -> Result<()> {
    handles::destroy(fence)
}

pub(crate) fn zeFenceHostSynchronize(fence: Arc<Fence>, nanoseconds: u64) -> Result<()> {
    fence.core.wait(timeout(nanoseconds))?;
    Ok(())
}

pub(crate) fn zeFenceQueryStatus(fence: Arc<Fence>) -> Result<()> {
    zeFenceHostSynchronize(fence, 0)
}

pub(crate) fn zeFenceReset(fence: Arc<Fence>) -> Result<()> {
    Ok(fence.core.reset_from_host()?)
}

getters! {
    zeEventPoolGetContextHandle(pool: EventPool) -> ze_context_handle_t = pool.context;
    zeEventPoolGetFlags(pool: EventPool) -> u32 = pool.flags;
    zeEventGetEventPool(event: Event) -> ze_event_pool_handle_t = event.pool;
    zeEventGetSignalScope(event: Event) -> u32 = event.signal_scope;
    zeEventGetWaitScope(event: Event) -> u32 = event.wait_scope;
}
