//! The order of commands in lists and queues.

use super::*;

const NOT_READY: ze_result_t = ze_result_t::NOT_READY;

#[test]
fn work_waits_for_the_host_without_blocking_its_submitter() {
    let gpu = Gpu::new();
    let (first, second, words) = (gpu.immediate(), gpu.immediate(), gpu.words());
    let [gate, between, done] = [(); 3].map(|()| gpu.event());
    fill(second, words, 2, done, &[between]);
    fill(first, words, 1, between, &[gate]);
    assert_eq!(call!(zeEventHostSynchronize(done, 20 * MILLISECOND)), NOT_READY);
    assert_eq!(call!(zeCommandListHostSynchronize(first, 0)), NOT_READY);
    assert_eq!(words.read(), [0; 8]);

    ok!(zeEventHostSignal(gate));
    ok!(zeEventHostSynchronize(done, FOREVER));
    assert_eq!(words.read(), [2; 8]);
    ok!(zeEventHostReset(done));
    assert_eq!(call!(zeEventQueryStatus(done)), NOT_READY);
}

#[test]
fn a_closed_list_runs_each_time_that_it_is_executed() {
    let gpu = Gpu::new();
    let (queue, list, words, gate) = (gpu.queue(), gpu.list(), gpu.words(), gpu.event());
    let fence = get!(zeFenceCreate(queue, &Default::default()));
    fill(list, words, 5, NO_EVENT, &[gate]);
    ok!(zeCommandListAppendEventReset(list, gate));
    refused!(
        INVALID_ARGUMENT,
        "not closed",
        zeCommandQueueExecuteCommandLists(queue, 1, &list, fence)
    );
    ok!(zeCommandListClose(list));
    refused!(INVALID_ARGUMENT, "is closed", zeCommandListAppendSignalEvent(list, gate));

    for _ in 0..2 {
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
        assert_eq!(call!(zeFenceHostSynchronize(fence, 5 * MILLISECOND)), NOT_READY);
        ok!(zeEventHostSignal(gate));
        ok!(zeFenceHostSynchronize(fence, FOREVER));
        assert_eq!(words.read(), [5; 8]);
        ok!(zeFenceReset(fence));
        assert_eq!(call!(zeFenceQueryStatus(fence)), NOT_READY);
    }
}

#[test]
fn a_counter_based_event_stands_for_its_latest_command() {
    let gpu = Gpu::new();
    let counter = get!(zeEventCounterBasedCreate(gpu.context, gpu.device, &Default::default()));
    ok!(zeEventQueryStatus(counter));
    refused!(INVALID_SYNCHRONIZATION_OBJECT, "counter-based", zeEventHostReset(counter));

    let (producer, consumer, words) = (gpu.immediate(), gpu.immediate(), gpu.words());
    let (first_gate, second_gate) = (gpu.event(), gpu.event());
    fill(producer, words, 1, counter, &[first_gate]);
    fill(consumer, words, 2, NO_EVENT, &[counter]);
    fill(producer, words, 3, counter, &[second_gate]);
    ok!(zeEventHostSignal(first_gate));
    ok!(zeCommandListHostSynchronize(consumer, FOREVER));
    assert_eq!((words.read()[0], call!(zeEventQueryStatus(counter))), (2, NOT_READY));
    ok!(zeEventHostSignal(second_gate));
    ok!(zeEventHostSynchronize(counter, FOREVER));
    assert_eq!(words.read()[0], 3);
}

#[test]
fn an_immediate_list_runs_closed_lists() {
    let gpu = Gpu::new();
    let (immediate, list, words, done) = (gpu.immediate(), gpu.list(), gpu.words(), gpu.event());
    fill(list, words, 4, NO_EVENT, &[]);
    ok!(zeCommandListClose(list));
    ok!(zeCommandListImmediateAppendCommandListsExp(immediate, 1, &list, done, 0, null()));
    ok!(zeCommandListDestroy(immediate));
    ok!(zeEventHostSynchronize(done, FOREVER));
    assert_eq!(words.read(), [4; 8]);
}

#[test]
fn timestamps_share_one_clock() {
    let gpu = Gpu::new();
    let (list, times, event) = (gpu.immediate(), gpu.words(), gpu.event());
    let before: u64 = get!(zeDeviceGetGlobalTimestamps(gpu.device, &mut 0));
    fill(list, gpu.words(), 1, event, &[]);
    let (to, last) = (times.0, times.0.cast::<u64>().wrapping_add(7));
    ok!(zeCommandListAppendQueryKernelTimestamps(list, 1, &event, to, &8, NO_EVENT, 0, null()));
    ok!(zeCommandListAppendWriteGlobalTimestamp(list, last, NO_EVENT, 0, null()));
    ok!(zeCommandListHostSynchronize(list, FOREVER));

    let queried: ze_kernel_timestamp_result_t = get!(zeEventQueryKernelTimestamp(event));
    let ze_kernel_timestamp_data_t { kernelStart: start, kernelEnd: end } = queried.global;
    assert!(before <= start && start < end && end <= times.read()[7]);
    assert_eq!(times.read()[..6], [0, start, end, start, end, 0]);
}

#[test]
fn no_command_ends_in_the_tick_in_which_it_begins() {
    isolated::with(&[("ZESIM_DEVICE", "pvc")], || {
        let gpu = Gpu::new();
        let list = gpu.immediate();
        for _ in 0..50 {
            let event = gpu.event_with(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
            ok!(zeCommandListAppendBarrier(list, event, 0, null()));
            ok!(zeEventHostSynchronize(event, FOREVER));
            let times: ze_kernel_timestamp_result_t = get!(zeEventQueryKernelTimestamp(event));
            assert_ne!(times.global.kernelStart, times.global.kernelEnd);
        }
    });
}

#[test]
fn a_host_function_runs_in_its_turn() {
    unsafe extern "C" fn double(words: *mut c_void) {
        // SAFETY: it is given live words, which nothing else touches meanwhile.
        unsafe { *words.cast::<u64>() *= 2 };
    }
    let gpu = Gpu::new();
    let (list, words) = (gpu.immediate(), gpu.words());
    fill(list, words, 21, NO_EVENT, &[]);
    ok!(zeCommandListAppendHostFunction(list, Some(double), words.0, null(), NO_EVENT, 0, null()));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read()[..2], [42, 21]);
}

#[test]
fn a_reset_on_an_idle_list_is_done_when_the_call_returns() {
    let gpu = Gpu::new();
    let (list, event) = (gpu.immediate(), gpu.event());
    for _ in 0..100 {
        ok!(zeCommandListAppendSignalEvent(list, event));
        ok!(zeEventQueryStatus(event));
        ok!(zeCommandListAppendEventReset(list, event));
        assert_eq!(call!(zeEventQueryStatus(event)), NOT_READY);
    }
}
