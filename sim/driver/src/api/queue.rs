//! Command queues and their fences.

use super::context::check_device;
use super::list::{Options, regular_lists};
use super::{check_at_most, getters, imitates, timeout};
use crate::caller::{Array, Out};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::{Arc, Weak};
use zesim_abi::*;
use zesim_control::{Quirk, Severity};
use zesim_core::{Context, Device, Event, EventTraits, Home};

pub(crate) struct Queue {
    core: zesim_core::Queue,
    options: Options,
}

pub(crate) struct Fence {
    core: Arc<Event>,
    queue: Weak<Queue>,
}

pub(crate) fn zeCommandQueueCreate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    queue: Out<ze_command_queue_handle_t>,
) -> Result<()> {
    check_device(&context, &device)?;
    let options = Options::of(&device, desc)?;
    let core = zesim_core::Queue::new(Home::new(&context, device), options.traits());
    queue.set(handles::create(Arc::new(Queue { core, options })));
    Ok(())
}

pub(crate) fn zeCommandQueueDestroy(queue: ze_command_queue_handle_t) -> Result<()> {
    let (lifetime, platform) = (&handles::get(queue)?.core.lifetime, &state::driver()?.platform);
    platform.check_childless(lifetime, "fences");
    platform.end(lifetime, Severity::Error);
    handles::destroy(queue)
}

pub(crate) fn zeCommandQueueExecuteCommandLists(
    queue: Arc<Queue>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    fence: Option<Arc<Fence>>,
) -> Result<()> {
    let lists = regular_lists(lists, count)?;
    let own = fence.as_ref().is_none_or(|fence| fence.queue.as_ptr() == Arc::as_ptr(&queue));
    let own = own || imitates(Quirk::ForeignFenceAccepted);
    require!(own, INVALID_SYNCHRONIZATION_OBJECT, "the fence belongs to another queue");
    let lists = Vec::from_iter(lists.iter().map(|list| &list.core));
    Ok(queue.core.execute(Vec::new(), &lists, fence.map(|fence| fence.core.clone()))?)
}

pub(crate) fn zeCommandQueueSynchronize(queue: Arc<Queue>, nanoseconds: u64) -> Result<()> {
    if imitates(Quirk::QueuesWaitTogether) {
        queue.core.home.device.synchronize(timeout(nanoseconds))?;
    }
    Ok(queue.core.synchronize(timeout(nanoseconds))?)
}

pub(crate) fn zeFenceCreate(
    queue: Arc<Queue>,
    desc: &ze_fence_desc_t,
    fence: Out<ze_fence_handle_t>,
) -> Result<()> {
    check_at_most(ZE_FENCE_FLAG_SIGNALED, desc.flags, "flags")?;
    let traits =
        EventTraits { parent: Some(queue.core.lifetime.clone()), ..EventTraits::default() };
    let core = Arc::new(Event::fence(queue.core.home.platform().clone(), traits, desc.flags != 0));
    fence.set(handles::create(Arc::new(Fence { core, queue: Arc::downgrade(&queue) })));
    Ok(())
}

pub(crate) fn zeFenceDestroy(fence: ze_fence_handle_t) -> Result<()> {
    state::driver()?.platform.end(&handles::get(fence)?.core.lifetime, Severity::Error);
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
    zeCommandQueueGetOrdinal(queue: Queue) -> u32 = queue.options.ordinal;
    zeCommandQueueGetIndex(queue: Queue) -> u32 = queue.options.index;
    zeCommandQueueGetFlags(queue: Queue) -> u32 = queue.options.flags;
    zeCommandQueueGetMode(queue: Queue) -> u32 = queue.options.mode;
    zeCommandQueueGetPriority(queue: Queue) -> u32 = queue.options.priority;
}
