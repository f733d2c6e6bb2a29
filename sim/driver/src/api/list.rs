//! The life of command lists, and the way that every command takes into one.

use super::capture::Graph;
use super::context::check_device;
use super::device::check_queue;
use super::event::Event;
use super::{check_at_most, getters, timeout};
use crate::caller::{Array, Out, chained};
use crate::error::require;
use crate::{Result, handles, state};
use parking_lot::Mutex;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Severity;
use zesim_core::{Command, Context, Device, Home, ListTraits, Operation, QueueTraits};

pub(super) type Signal = Option<Arc<Event>>;
pub(super) type Events = Array<ze_event_handle_t>;

pub(crate) struct List {
    pub(super) core: zesim_core::List,
    pub(super) context: ze_context_handle_t,
    options: Options,
    /// The last graph that it recorded into, and which branch of that it is.
    pub(super) graph: Mutex<Option<(Arc<Graph>, usize)>>,
}

/// What a queue or a list was created with.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub ordinal: u32,
    pub index: u32,
    pub flags: u32,
    pub mode: u32,
    pub priority: u32,
}

impl Options {
    pub fn of(device: &Device, desc: &ze_command_queue_desc_t) -> Result<Self> {
        let ze_command_queue_desc_t { ordinal, index, flags, mode, priority, .. } = *desc;
        check_queue(device, ordinal, index)?;
        check_at_most(0x7, flags, "flags")?;
        check_at_most(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, mode, "mode")?;
        check_at_most(2, priority, "priority")?;
        Ok(Self { ordinal, index, flags, mode, priority })
    }

    pub fn traits(self) -> QueueTraits {
        QueueTraits {
            group: self.ordinal,
            synchronous: self.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
            in_order: self.flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER != 0,
        }
    }
}

pub(super) fn events(handles: Events, count: u32) -> Result<Vec<Arc<Event>>> {
    require!(count == 0 || !handles.is_null(), INVALID_SIZE, "the {count} events are missing");
    handles::get_all(handles, count)
}

pub(super) fn command(operation: Operation, signal: &Signal, waits: &[Arc<Event>]) -> Command {
    let core = |event: &Arc<Event>| event.core.clone();
    Command {
        waits: waits.iter().map(core).collect(),
        operation,
        signal: signal.as_ref().map(core),
    }
}

pub(super) fn regular_lists(
    lists: Array<ze_command_list_handle_t>,
    count: u32,
) -> Result<Vec<Arc<List>>> {
    require!(count > 0, INVALID_SIZE, "there are no command lists");
    handles::get_all(lists, count)
}

impl List {
    fn create(
        core: zesim_core::List,
        context: ze_context_handle_t,
        options: Options,
    ) -> ze_command_list_handle_t {
        handles::create(Arc::new(Self { core, context, options, graph: Mutex::default() }))
    }

    pub(super) fn context(&self) -> Result<Arc<Context>> {
        handles::get(self.context)
    }

    pub(super) fn is_copy_only(&self) -> bool {
        self.options.ordinal != 0
    }

    fn immediate_options(&self) -> Result<Options> {
        Ok(self.core.queue().map(|_| self.options)?)
    }

    pub(super) fn recording_graph(&self) -> Option<(Arc<Graph>, usize)> {
        self.graph.lock().take_if(|(graph, _)| !graph.is_recording());
        self.graph.lock().clone()
    }

    pub(super) fn check_not_recording(&self) -> Result<()> {
        let recording = self.recording_graph().is_some();
        require!(!recording, GRAPH_CAPTURE_UNSUPPORTED, "the list is recording a graph");
        Ok(())
    }

    pub(super) fn append(
        &self,
        operation: Operation,
        signal: Signal,
        count: u32,
        waits: Events,
    ) -> Result<()> {
        let waits = events(waits, count)?;
        waits.iter().try_for_each(|event| self.follow(event))?;
        let command = command(operation, &signal, &waits);
        let Some((graph, branch)) = self.recording_graph() else {
            signal.iter().try_for_each(|event| check_outside_graph(event))?;
            return Ok(self.core.append(command)?);
        };
        self.core.check(&command)?;
        graph.state.lock().core.record(branch, command);
        signal.inspect(|event| *event.graph.lock() = Arc::downgrade(&graph));
        Ok(())
    }

    /// An immediate list that waits for a recorded command becomes a branch of its graph.
    fn follow(&self, event: &Event) -> Result<()> {
        let Some(graph) = event.recording_graph() else { return Ok(()) };
        if let Some((own, _)) = self.recording_graph() {
            let same = Arc::ptr_eq(&own, &graph);
            require!(same, GRAPH_CAPTURE_MERGE_ATTEMPT, "the event belongs to another graph");
        } else if self.core.queue().is_ok() {
            let branch = graph.state.lock().core.add_branch(&self.core)?;
            *self.graph.lock() = Some((graph, branch));
        } else {
            check_outside_graph(event)?;
        }
        Ok(())
    }
}

fn check_outside_graph(event: &Event) -> Result<()> {
    let is_internal = event.core.is_counter_based() && !event.core.traits.crosses_graphs;
    let refused = is_internal && event.recording_graph().is_some();
    require!(!refused, GRAPH_INTERNAL_EVENT, "the event belongs to a graph that is being recorded");
    Ok(())
}

pub(crate) fn zeCommandListCreate(
    handle: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_list_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    let context = handles::get(handle)?;
    let ze_command_list_desc_t { commandQueueGroupOrdinal: ordinal, flags, pNext, .. } = *desc;
    check_device(&context, &device)?;
    check_queue(&device, ordinal, 0)?;
    check_at_most(0x3f, flags, "flags")?;
    let in_order = flags & ZE_COMMAND_LIST_FLAG_IN_ORDER != 0;
    device.platform.demand(!in_order || flags & ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING == 0, || {
        "the flags IN_ORDER and RELAXED_ORDERING exclude each other".into()
    });
    // SAFETY: the chain belongs to a descriptor from the caller.
    let mutable = unsafe { chained::<ze_mutable_command_list_exp_desc_t>(pNext) }.is_some();
    let traits = ListTraits { group: ordinal, in_order, mutable };
    let core = zesim_core::List::regular(Home::new(&context, device), traits);
    list.set(List::create(core, handle, Options { ordinal, flags, ..Options::default() }));
    Ok(())
}

pub(crate) fn zeCommandListCreateImmediate(
    handle: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_command_queue_desc_t,
    list: Out<ze_command_list_handle_t>,
) -> Result<()> {
    let context = handles::get(handle)?;
    check_device(&context, &device)?;
    let options = Options::of(&device, desc)?;
    let core = zesim_core::List::immediate(Home::new(&context, device), options.traits());
    list.set(List::create(core, handle, options));
    Ok(())
}

pub(crate) fn zeCommandListCreateCloneExp(
    list: Arc<List>,
    clone: Out<ze_command_list_handle_t>,
) -> Result<()> {
    let cloneable = list.options.flags & ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE != 0;
    require!(cloneable, INVALID_ARGUMENT, "the list was made without the EXP_CLONEABLE flag");
    clone.set(List::create(list.core.duplicate()?, list.context, list.options));
    Ok(())
}

pub(crate) fn zeCommandListDestroy(handle: ze_command_list_handle_t) -> Result<()> {
    let list = &handles::get(handle)?.core;
    // Intel's driver waits for an immediate list.
    let severity = if list.queue().is_ok() { Severity::Warning } else { Severity::Error };
    list.home.platform().end(&list.lifetime, severity);
    handles::destroy(handle)
}

pub(crate) fn zeCommandListClose(list: Arc<List>) -> Result<()> {
    Ok(list.core.close()?)
}

pub(crate) fn zeCommandListReset(list: Arc<List>) -> Result<()> {
    list.core.reset();
    Ok(())
}

pub(crate) fn zeCommandListHostSynchronize(list: Arc<List>, nanoseconds: u64) -> Result<()> {
    list.check_not_recording()?;
    Ok(list.core.queue()?.synchronize(timeout(nanoseconds))?)
}

getters! {
    zeCommandListIsMutableExp(list: List) -> u8 = list.core.traits.mutable.into();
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
