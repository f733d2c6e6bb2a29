//! Command queues, and the life of command lists.

use super::device::check_queue;
use super::{Fence, check_at_most, getters, timeout};
use crate::caller::{Array, Out};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Command, Context, Device};

pub(crate) struct Queue {
    pub(super) device: Arc<Device>,
    core: zesim_core::Queue,
    options: Options,
}

pub(crate) struct List {
    pub(super) core: zesim_core::List,
    context: ze_context_handle_t,
    options: Options,
}

/// What a queue or a list was created with. Only the mode makes a difference to us.
#[derive(Clone, Copy, Default)]
struct Options {
    ordinal: u32,
    index: u32,
    flags: u32,
    mode: u32,
    priority: u32,
}

impl Options {
    fn of(device: &Device, desc: &ze_command_queue_desc_t) -> Result<Self> {
        let ze_command_queue_desc_t { ordinal, index, flags, mode, priority, .. } = *desc;
        check_queue(device, ordinal, index)?;
        check_at_most(0x7, flags, "flags")?;
        check_at_most(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, mode, "mode")?;
        check_at_most(2, priority, "priority")?;
        Ok(Self { ordinal, index, flags, mode, priority })
    }

    fn synchronous(self) -> bool {
        self.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
    }
}

impl List {
    pub(super) fn context(&self) -> Result<Arc<Context>> {
        handles::get(self.context)
    }

    pub(super) fn is_copy_only(&self) -> bool {
        self.options.ordinal != 0
    }

    fn immediate_options(&self) -> Result<Options> {
        Ok(self.core.queue().map(|_| self.options)?)
    }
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
    let options = Options::of(&device, desc)?;
    let core = zesim_core::Queue::new(device.clone(), options.synchronous());
    queue.set(handles::create(Arc::new(Queue { device, core, options })));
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

pub(crate) fn zeCommandListCreate(
    context: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_list_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    handles::get(context)?;
    let ordinal = desc.commandQueueGroupOrdinal;
    check_queue(&device, ordinal, 0)?;
    check_at_most(0x3f, desc.flags, "flags")?;
    let options = Options { ordinal, flags: desc.flags, ..Options::default() };
    let core = zesim_core::List::regular(device);
    list.set(handles::create(Arc::new(List { core, context, options })));
    Ok(())
}

pub(crate) fn zeCommandListCreateImmediate(
    context: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    handles::get(context)?;
    let options = Options::of(&device, desc)?;
    let core = zesim_core::List::immediate(device, options.synchronous());
    list.set(handles::create(Arc::new(List { core, context, options })));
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

getters! {
    zeCommandQueueGetOrdinal(queue: Queue) -> u32 = queue.options.ordinal;
    zeCommandQueueGetIndex(queue: Queue) -> u32 = queue.options.index;
    zeCommandQueueGetFlags(queue: Queue) -> u32 = queue.options.flags;
    zeCommandQueueGetMode(queue: Queue) -> u32 = queue.options.mode;
    zeCommandQueueGetPriority(queue: Queue) -> u32 = queue.options.priority;
    zeCommandListGetContextHandle(list: List) -> ze_context_handle_t = list.context;
    zeCommandListGetDeviceHandle(list: List) -> ze_device_handle_t =
        state::driver()?.devices[list.core.device().index];
    zeCommandListGetOrdinal(list: List) -> u32 = list.options.ordinal;
    zeCommandListGetFlags(list: List) -> u32 =
        list.immediate_options().map_or(list.options.flags, |_| 0);
    zeCommandListIsImmediate(list: List) -> u8 = list.core.queue().is_ok().into();
    zeCommandListImmediateGetIndex(list: List) -> u32 = list.immediate_options()?.index;
    zeCommandListImmediateGetFlags(list: List) -> u32 = list.immediate_options()?.flags;
    zeCommandListImmediateGetMode(list: List) -> u32 = list.immediate_options()?.mode;
    zeCommandListImmediateGetPriority(list: List) -> u32 = list.immediate_options()?.priority;
}
