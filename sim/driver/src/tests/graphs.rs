//! Work that is recorded once and run again: mutable lists, clones and graphs.

use super::isolated;
use super::kernels::{groups, storing};
use super::*;

const CHECKED: &[(&str, &str)] = &[("ZESIM_CHECKS", "order,usage")];

fn run(gpu: Gpu, list: ze_command_list_handle_t) {
    let queue = gpu.queue();
    ok!(zeCommandListClose(list));
    ok!(zeCommandQueueExecuteCommandLists(queue, 1, &list, ze_fence_handle_t::NULL));
    ok!(zeCommandQueueSynchronize(queue, FOREVER));
}

pub(super) fn mutable_list(gpu: Gpu) -> ze_command_list_handle_t {
    let mutable = ze_mutable_command_list_exp_desc_t::default();
    let flags = ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE;
    let desc = ze_command_list_desc_t { pNext: link(&mutable), flags, ..Default::default() };
    get!(zeCommandListCreate(gpu.context, gpu.device, &desc))
}

#[test]
fn an_update_changes_a_list_and_not_its_clone() {
    let gpu = Gpu::new();
    let (list, words) = (mutable_list(gpu), gpu.words());
    let commandId = get!(zeCommandListGetNextCommandIdExp(list, &Default::default()));
    ok!(zeCommandListAppendLaunchKernel(
        list,
        storing(gpu, words, 1),
        &groups(2),
        NO_EVENT,
        0,
        null()
    ));
    ok!(zeCommandListClose(list));
    let clone = get!(zeCommandListCreateCloneExp(list));

    let (value, three) = (9_u64, groups(3));
    let argument = ze_mutable_kernel_argument_exp_desc_t {
        commandId,
        argIndex: 1,
        argSize: 8,
        pArgValue: untyped(&value),
        ..Default::default()
    };
    let count = ze_mutable_group_count_exp_desc_t {
        pNext: link(&argument),
        commandId,
        pGroupCount: &three,
        ..Default::default()
    };
    let size = ze_mutable_group_size_exp_desc_t {
        pNext: link(&count),
        commandId,
        groupSizeX: 2,
        groupSizeY: 1,
        groupSizeZ: 1,
        ..Default::default()
    };
    let offset = ze_mutable_global_offset_exp_desc_t {
        pNext: link(&size),
        commandId,
        offsetX: 1,
        ..Default::default()
    };
    let all = ze_mutable_commands_exp_desc_t { pNext: link(&offset), ..Default::default() };
    ok!(zeCommandListUpdateMutableCommandsExp(list, &all));
    refused!(
        INVALID_ARGUMENT,
        "not closed",
        zeCommandQueueExecuteCommandLists(gpu.queue(), 1, &list, ze_fence_handle_t::NULL)
    );
    run(gpu, list);
    assert_eq!(words.read(), [0, 9, 9, 9, 9, 9, 9, 0]);
    run(gpu, clone);
    assert_eq!(words.read(), [1, 1, 9, 9, 9, 9, 9, 0]);
}

#[test]
fn a_launch_can_change_its_kernel_and_its_events() {
    let gpu = Gpu::new();
    let (list, words, [never, done]) = (mutable_list(gpu), gpu.words(), [gpu.event(), gpu.event()]);
    let kernels = [1, 2, 3].map(|value| storing(gpu, words, value));
    let every = ze_mutable_command_id_exp_desc_t { flags: 0x7f, ..Default::default() };
    let id = get!(zeCommandListGetNextCommandIdWithKernelsExp(list, &every, 2, kernels.as_ptr()));
    ok!(zeCommandListAppendLaunchKernel(list, kernels[0], &groups(1), NO_EVENT, 1, &never));
    let fixed = get!(zeCommandListGetNextCommandIdExp(list, &Default::default()));
    ok!(zeCommandListAppendLaunchKernel(list, kernels[0], &groups(0), NO_EVENT, 0, null()));
    ok!(zeCommandListClose(list));

    refused!(
        INVALID_KERNEL_HANDLE,
        "not among",
        zeCommandListUpdateMutableCommandKernelsExp(list, 1, &id, &kernels[2])
    );
    refused!(
        INVALID_ARGUMENT,
        "without the flag",
        zeCommandListUpdateMutableCommandKernelsExp(list, 1, &fixed, &kernels[1])
    );
    refused!(
        INVALID_ARGUMENT,
        "no launch has",
        zeCommandListUpdateMutableCommandSignalEventExp(list, 0, done)
    );
    refused!(
        INVALID_SIZE,
        "with 1 events",
        zeCommandListUpdateMutableCommandWaitEventsExp(list, id, 2, [never; 2].as_ptr())
    );
    ok!(zeCommandListUpdateMutableCommandKernelsExp(list, 1, &id, &kernels[1]));
    ok!(zeCommandListUpdateMutableCommandSignalEventExp(list, id, done));
    ok!(zeCommandListUpdateMutableCommandWaitEventsExp(list, id, 1, &NO_EVENT));
    run(gpu, list);
    ok!(zeEventQueryStatus(done));
    assert_eq!(words.read()[0], 2);
}

#[test]
fn a_graph_forks_joins_and_runs_again() {
    isolated::with(CHECKED, || {
        let gpu = Gpu::new();
        let (parent, child, [first, second, third]) =
            (gpu.in_order(), gpu.in_order(), [(); 3].map(|()| gpu.words()));
        let [forked, joined] = [(); 2].map(|()| gpu.counter_event(0, null()));
        ok!(zeCommandListBeginGraphCaptureExt(parent, null()));
        fill(parent, first, 4, forked, &[]);
        ok!(zeCommandListAppendMemoryCopy(child, second.0, first.0, 64, joined, 1, &forked));
        ok!(zeCommandListAppendMemoryCopy(parent, third.0, second.0, 64, NO_EVENT, 1, &joined));
        assert_eq!(call!(zeCommandListIsGraphCaptureEnabledExt(child)), ze_result_t::QUERY_TRUE);
        let graph = get!(zeCommandListEndGraphCaptureExt(parent, null()));
        assert_eq!(call!(zeCommandListIsGraphCaptureEnabledExt(child)), ze_result_t::QUERY_FALSE);
        assert_eq!(call!(zeGraphIsEmptyExt(graph)), ze_result_t::QUERY_FALSE);
        assert_eq!(first.read(), [0; 8]);

        let executable = get!(zeGraphInstantiateExt(graph, null()));
        for _ in 0..2 {
            let done = gpu.event();
            fill(parent, third, 0, NO_EVENT, &[]);
            ok!(zeCommandListAppendGraphExt(parent, executable, null(), NO_EVENT, 0, null()));
            ok!(zeCommandListAppendGraphExt(parent, executable, null(), done, 0, null()));
            ok!(zeEventHostSynchronize(done, FOREVER));
            assert_eq!(third.read(), [4; 8]);
        }
        ok!(zeExecutableGraphDestroyExt(executable));
        ok!(zeGraphDestroyExt(graph));
    });
}

#[test]
fn a_graph_refuses_what_it_cannot_record() {
    let gpu = Gpu::new();
    let (parent, child, rival, forked) =
        (gpu.in_order(), gpu.in_order(), gpu.in_order(), gpu.counter_event(0, null()));
    let mut graph = Default::default();
    refused!(COMMAND_LIST_NOT_CAPTURING, "no graph", zeCommandListGetGraphExt(parent, &mut graph));
    [parent, rival].iter().for_each(|&list| ok!(zeCommandListBeginGraphCaptureExt(list, null())));
    fill(parent, gpu.words(), 1, forked, &[]);
    fill(child, gpu.words(), 1, NO_EVENT, &[forked]);
    refused!(GRAPH_CAPTURE_UNSUPPORTED, "recording", zeCommandListHostSynchronize(child, 0));
    refused!(GRAPH_CAPTURE_UNSUPPORTED, "recorded", zeEventHostSynchronize(forked, 0));
    refused!(
        GRAPH_CAPTURE_MERGE_ATTEMPT,
        "another graph",
        zeCommandListAppendWaitOnEvents(rival, 1, &forked)
    );
    refused!(
        GRAPH_INTERNAL_EVENT,
        "belongs",
        zeCommandListAppendWaitOnEvents(gpu.list(), 1, &forked)
    );
    refused!(
        GRAPH_UNJOINED_FORKS,
        "not waited",
        zeCommandListEndGraphCaptureExt(parent, null(), &mut graph)
    );
    refused!(
        INVALID_GRAPH,
        "not waited",
        zeGraphInstantiateExt(graph, null(), &mut Default::default())
    );
}

#[test]
fn a_graph_can_be_drawn_and_tells_of_its_end() {
    unsafe extern "C" fn mark(words: *mut c_void) {
        // SAFETY: it is given live words.
        unsafe { *words.cast::<u64>() = 1 };
    }
    let gpu = Gpu::new();
    let (list, words, file) =
        (gpu.in_order(), gpu.words(), tempfile::NamedTempFile::new().unwrap());
    let graph = get!(zeGraphCreateExt(gpu.context, null()));
    assert_eq!(call!(zeGraphIsEmptyExt(graph)), ze_result_t::QUERY_TRUE);
    ok!(zeCommandListBeginCaptureIntoGraphExt(list, graph, null()));
    fill(list, words, 1, NO_EVENT, &[]);
    ok!(zeCommandListAppendLaunchKernel(
        list,
        storing(gpu, Words(null_mut()), 255),
        &groups(1),
        NO_EVENT,
        0,
        null()
    ));
    let ended: ze_graph_handle_t = get!(zeCommandListEndGraphCaptureExt(list, null()));
    assert_eq!((ended, get!(zeGraphGetPrimaryCommandListExt(graph))), (graph, list));

    let path = std::ffi::CString::new(file.path().to_str().unwrap()).unwrap();
    ok!(zeGraphDumpContentsExt(graph, path.as_ptr(), null()));
    let expected = r#"digraph {
  n0 [shape=box, label="list 0: a fill"];
  n1 [shape=box, label="list 0: kernel `store`\n0: Pointer = 0x0000000000000000\n1: Value(8) = 0x00000000000000ff"];
  n0 -> n1;
}
"#;
    assert_eq!(std::fs::read_to_string(file).unwrap(), expected);
    ok!(zeGraphSetDestructionCallbackExt(graph, Some(mark), words.0, null()));
    ok!(zeGraphDestroyExt(graph));
    assert_eq!(words.read()[..2], [1, 0]);
}

#[rstest::rstest]
fn the_event_of_lists_or_a_graph_times_their_commands(#[values(false, true)] is_graph: bool) {
    let gpu = Gpu::new();
    let (outer, words, gate) = (gpu.in_order(), gpu.words(), gpu.event());
    let inner = if is_graph { outer } else { gpu.list() };
    if is_graph {
        ok!(zeCommandListBeginGraphCaptureExt(inner, null()));
    }
    for index in 0..2 {
        let to = words.0.cast::<u64>().wrapping_add(index);
        ok!(zeCommandListAppendWriteGlobalTimestamp(inner, to, NO_EVENT, 0, null()));
    }
    let graph = is_graph.then(|| {
        let recorded = get!(zeCommandListEndGraphCaptureExt(inner, null()));
        get!(zeGraphInstantiateExt(recorded, null()))
    });
    if !is_graph {
        ok!(zeCommandListClose(inner));
    }
    for _ in 0..2 {
        let done = gpu.event_with(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
        ok!(zeEventHostReset(gate));
        match graph {
            Some(graph) => ok!(zeCommandListAppendGraphExt(outer, graph, null(), done, 1, &gate)),
            None => {
                ok!(zeCommandListImmediateAppendCommandListsExp(outer, 1, &inner, done, 1, &gate))
            }
        }
        let opened: u64 = get!(zeDeviceGetGlobalTimestamps(gpu.device, &mut 0));
        ok!(zeEventHostSignal(gate));
        ok!(zeEventHostSynchronize(done, FOREVER));
        let times: ze_kernel_timestamp_result_t = get!(zeEventQueryKernelTimestamp(done));
        let ([first, last, ..], times) = (words.read(), times.global);
        assert!([opened, times.kernelStart, first, last, times.kernelEnd].is_sorted());
    }
}
