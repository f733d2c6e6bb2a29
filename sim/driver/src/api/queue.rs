//! Command queues, and the life of command lists.

use super::device::QUEUES_IN_GROUP;
use super::{Fence, check_at_most, timeout};
use crate::caller::{Array, Out};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Command, Context, Device};

pub(crate) struct Queue {
    pub(super) device: Arc<Device>,
    core: zesim_core::Queue,
    index: u32,
}

pub(crate) struct List {
    pub(super) core: zesim_core::List,
    context: ze_context_handle_t,
    index: u32,
}

fn check_group(ordinal: u32) -> Result<()> {
    require!(ordinal == 0, INVALID_ARGUMENT, "there is no queue group {ordinal}, only group 0");
    Ok(())
}

/// Checks a descriptor, and says whether it asks for a synchronous queue.
fn is_synchronous(desc: &ze_command_queue_desc_t) -> Result<bool> {
    check_group(desc.ordinal)?;
    require!(desc.index < QUEUES_IN_GROUP, INVALID_ARGUMENT, "there is no queue {}", desc.index);
    check_at_most(0x7, desc.flags, "flags")?;
    check_at_most(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, desc.mode, "mode")?;
    check_at_most(2, desc.priority, "priority")?;
    Ok(desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS)
}

/// The commands of closed lists, one list after another.
pub(super) fn commands_of(
    lists: Array<ze_command_list_handle_t>,
    count: u32,
) -> Result<Vec<Command>> {
    require!(count > 0, INVALID_SIZE, "there are no command lists");
    let mut commands = Vec::new();
    for list in handles::get_all(lists, count)? {
        commands.extend(list.core.commands()?);
    }
    Ok(commands)
}

pub(crate) fn zeCommandQueueCreate(
    _: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    queue: Out<ze_command_queue_handle_t>,
) -> Result<()> {
    let core = zesim_core::Queue::new(device.clone(), is_synchronous(desc)?);
    queue.set(handles::create(Arc::new(Queue { device, core, index: desc.index })));
    Ok(())
}

pub(crate) fn zeCommandQueueDestroy(queue: ze_command_queue_handle_t) -> Result<()> {
    handles::destroy(queue)
}

pub(crate) fn zeCommandQueueExecuteCommandLists(
    queue: Arc<Queue>,
    count: u32,
    lists: Array<ze_command_list_handle_t>,
    fence: Option<Arc<Fence>>,
) -> Result<()> {
    let mut commands = commands_of(lists, count)?;
    if let Some(fence) = fence {
        let own = fence.queue.as_ptr() == Arc::as_ptr(&queue);
        require!(own, INVALID_SYNCHRONIZATION_OBJECT, "the fence belongs to another queue");
        let signal = Some(fence.core.clone());
        commands.push(Command { signal, ..Command::default() });
    }
    Ok(queue.core.submit(commands)?)
}

pub(crate) fn zeCommandQueueSynchronize(queue: Arc<Queue>, nanoseconds: u64) -> Result<()> {
    Ok(queue.core.synchronize(timeout(nanoseconds))?)
}

pub(crate) fn zeCommandQueueGetOrdinal(_: Arc<Queue>, ordinal: Out<u32>) -> Result<()> {
    ordinal.set(0);
    Ok(())
}

pub(crate) fn zeCommandQueueGetIndex(queue: Arc<Queue>, index: Out<u32>) -> Result<()> {
    index.set(queue.index);
    Ok(())
}

pub(crate) fn zeCommandListCreate(
    context: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_list_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    handles::get(context)?;
    check_group(desc.commandQueueGroupOrdinal)?;
    check_at_most(0x3f, desc.flags, "flags")?;
    let core = zesim_core::List::regular(device);
    list.set(handles::create(Arc::new(List { core, context, index: 0 })));
    Ok(())
}

pub(crate) fn zeCommandListCreateImmediate(
    context: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    handles::get(context)?;
    let core = zesim_core::List::immediate(device, is_synchronous(desc)?);
    list.set(handles::create(Arc::new(List { core, context, index: desc.index })));
    Ok(())
}

pub(crate) fn zeCommandListDestroy(list: ze_command_list_handle_t) -> Result<()> {
    handles::destroy(list)
}

pub(crate) fn zeCommandListClose(list: Arc<List>) -> Result<()> {
    list.core.close();
    Ok(())
}

pub(crate) fn zeCommandListReset(list: Arc<List>) -> Result<()> {
    list.core.reset();
    Ok(())
}

pub(crate) fn zeCommandListHostSynchronize(list: Arc<List>, nanoseconds: u64) -> Result<()> {
    Ok(list.core.queue()?.synchronize(timeout(nanoseconds))?)
}

pub(crate) fn zeCommandListGetDeviceHandle(
    list: Arc<List>,
    device: Out<ze_device_handle_t>,
) -> Result<()> {
    device.set(state::driver()?.devices[list.core.device().index]);
    Ok(())
}

pub(crate) fn zeCommandListGetContextHandle(
    list: Arc<List>,
    context: Out<ze_context_handle_t>,
) -> Result<()> {
    context.set(list.context);
    Ok(())
}

pub(crate) fn zeCommandListGetOrdinal(_: Arc<List>, ordinal: Out<u32>) -> Result<()> {
    ordinal.set(0);
    Ok(())
}

pub(crate) fn zeCommandListImmediateGetIndex(list: Arc<List>, index: Out<u32>) -> Result<()> {
    list.core.queue()?;
    index.set(list.index);
    Ok(())
}

pub(crate) fn zeCommandListIsImmediate(list: Arc<List>, answer: Out<u8>) -> Result<()> {
    answer.set(list.core.queue().is_ok().into());
    Ok(())
}
