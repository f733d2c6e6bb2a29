//! Recording graphs, and running them.

use super::capture::Graph;
use super::getters;
use super::list::{Events, List, Signal, command, events};
use crate::caller::{Out, chained};
use crate::error::require;
use crate::{Error, Result, handles, state};
use parking_lot::Mutex;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Severity;
use zesim_core::{Context, Lifetime, Operation};

pub(crate) struct ExecutableGraph {
    core: zesim_core::ExecutableGraph,
    source: ze_graph_handle_t,
}

/// These calls answer with a result code.
fn answer(yes: bool) -> Result<()> {
    Err(Error::new(if yes { ze_result_t::QUERY_TRUE } else { ze_result_t::QUERY_FALSE }, ""))
}

fn create(context: &Context) -> ze_graph_handle_t {
    let lifetime = Lifetime::new("graph", Some(&context.lifetime));
    let graph = Arc::new(Graph { lifetime, state: Mutex::default() });
    let handle = handles::create(graph.clone());
    graph.state.lock().handle = handle;
    handle
}

fn recording(list: &List) -> Result<(Arc<Graph>, usize)> {
    let idle = || Error::new(ze_result_t::COMMAND_LIST_NOT_CAPTURING, "the list records no graph");
    list.recording_graph().ok_or_else(|| idle().expected())
}

/// What has been recorded, once that is whole.
fn finished(graph: &Graph) -> Result<zesim_core::Graph> {
    let state = graph.state.lock();
    require!(!state.is_recording, INVALID_GRAPH, "the graph is still being recorded");
    require!(state.core.is_joined(), INVALID_GRAPH, "the graph has work that is not waited for");
    Ok(state.core.clone())
}

pub(crate) fn zeGraphCreateExt(
    context: Arc<Context>,
    _next: *const c_void,
    graph: Out<ze_graph_handle_t>,
) -> Result<()> {
    graph.set(create(&context));
    Ok(())
}

pub(crate) fn zeCommandListBeginGraphCaptureExt(
    list: ze_command_list_handle_t,
    next: *const c_void,
) -> Result<()> {
    let graph = create(&*handles::get(list)?.context()?);
    zeCommandListBeginCaptureIntoGraphExt(list, handles::get(graph)?, next)
        .inspect_err(|_| _ = handles::destroy(graph))
}

pub(crate) fn zeCommandListBeginCaptureIntoGraphExt(
    handle: ze_command_list_handle_t,
    graph: Arc<Graph>,
    _next: *const c_void,
) -> Result<()> {
    let list = handles::get(handle)?;
    require!(list.recording_graph().is_none(), INVALID_ARGUMENT, "the list is already recording");
    let mut state = graph.state.lock();
    require!(
        state.core.is_empty() && !state.is_recording,
        INVALID_ARGUMENT,
        "the graph is not empty"
    );
    state.core = zesim_core::Graph::default();
    let branch = state.core.add_branch(&list.core)?;
    (state.primary, state.is_recording) = (handle, true);
    drop(state);
    *list.graph.lock() = Some((graph, branch));
    Ok(())
}

pub(crate) fn zeCommandListIsGraphCaptureEnabledExt(list: Arc<List>) -> Result<()> {
    answer(list.recording_graph().is_some())
}

pub(crate) fn zeCommandListEndGraphCaptureExt(
    list: Arc<List>,
    _next: *const c_void,
    out: Out<ze_graph_handle_t>,
) -> Result<()> {
    let (graph, branch) = recording(&list)?;
    require!(branch == 0, INVALID_ARGUMENT, "only the list that began a graph can end it");
    let mut state = graph.state.lock();
    state.is_recording = false;
    out.set(state.handle);
    require!(state.core.is_joined(), GRAPH_UNJOINED_FORKS, "another list's work is not waited for");
    Ok(())
}

pub(crate) fn zeCommandListGetGraphExt(list: Arc<List>, out: Out<ze_graph_handle_t>) -> Result<()> {
    out.set(ze_graph_handle_t::NULL);
    out.set(recording(&list)?.0.state.lock().handle);
    Ok(())
}

pub(crate) fn zeGraphSetDestructionCallbackExt(
    graph: Arc<Graph>,
    function: Option<ze_host_function_callback_t>,
    data: *mut c_void,
    _next: *const c_void,
) -> Result<()> {
    let null = || Error::new(ze_result_t::INVALID_NULL_POINTER, "`function` is null");
    graph.state.lock().on_destruction.push((function.ok_or_else(null)?, data as usize));
    Ok(())
}

pub(crate) fn zeGraphInstantiateExt(
    source: ze_graph_handle_t,
    _next: *const c_void,
    out: Out<ze_executable_graph_handle_t>,
) -> Result<()> {
    let graph = handles::get(source)?;
    let core = zesim_core::ExecutableGraph::new(
        &state::driver()?.platform,
        finished(&graph)?,
        &graph.lifetime,
    );
    out.set(handles::create(Arc::new(ExecutableGraph { core, source })));
    Ok(())
}

pub(crate) fn zeCommandListAppendGraphExt(
    list: Arc<List>,
    graph: Arc<ExecutableGraph>,
    _next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    list.check_not_recording()?;
    let frame = command(Operation::default(), &signal, &events(waits, wait_count)?);
    Ok(graph.core.run(&list.core, frame)?)
}

pub(crate) fn zeGraphIsEmptyExt(graph: Arc<Graph>) -> Result<()> {
    if !graph.is_recording() {
        finished(&graph)?;
    }
    answer(graph.state.lock().core.is_empty())
}

pub(crate) fn zeGraphDumpContentsExt(
    graph: Arc<Graph>,
    path: &CStr,
    next: *const c_void,
) -> Result<()> {
    // SAFETY: the chain is the caller's.
    let desc = unsafe { chained::<ze_record_replay_graph_ext_dump_desc_t>(next) };
    let text = graph.state.lock().core.to_dot(desc.is_none_or(|desc| desc.mode == 0));
    let path = OsStr::from_bytes(path.to_bytes());
    std::fs::write(path, text).map_err(|error| {
        Error::new(
            ze_result_t::INVALID_ARGUMENT,
            format!("cannot write {}: {error}", path.display()),
        )
    })
}

pub(crate) fn zeExecutableGraphDestroyExt(graph: ze_executable_graph_handle_t) -> Result<()> {
    state::driver()?.platform.end(&handles::get(graph)?.core.lifetime, Severity::Error);
    handles::destroy(graph)
}

pub(crate) fn zeGraphDestroyExt(handle: ze_graph_handle_t) -> Result<()> {
    let (graph, platform) = (handles::get(handle)?, &state::driver()?.platform);
    platform.check_childless(&graph.lifetime, "executable graphs");
    platform.end(&graph.lifetime, Severity::Error);
    handles::destroy(handle)?;
    let state = std::mem::take(&mut *graph.state.lock());
    for (function, data) in state.on_destruction {
        // SAFETY: the program promised a function that takes this data.
        unsafe { function(data as *mut c_void) };
    }
    Ok(())
}

getters! {
    zeGraphGetPrimaryCommandListExt(graph: Graph) -> ze_command_list_handle_t = graph.state.lock().primary;
    zeExecutableGraphGetSourceGraphExt(graph: ExecutableGraph) -> ze_graph_handle_t = graph.source;
}
