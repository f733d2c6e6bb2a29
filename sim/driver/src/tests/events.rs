//! Counter-based events, events between processes, semaphores, and frees that wait.

use super::isolated;
use super::processes::fork;
use super::*;
use rstest::rstest;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

const NOT_READY: ze_result_t = ze_result_t::NOT_READY;
const NO_FENCE: ze_fence_handle_t = ze_fence_handle_t::NULL;

fn counter_at<'a>(address: usize) -> &'a AtomicU64 {
    // SAFETY: tests pass live, aligned memory that they never free.
    unsafe { AtomicU64::from_ptr(address as *mut u64) }
}

#[test]
fn two_regular_lists_can_wait_for_each_other() {
    let gpu = Gpu::new();
    let [there, back] =
        [(); 2].map(|()| gpu.counter_event(ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE, null()));
    let (lists, queues, words) =
        ([gpu.list(), gpu.list()], [gpu.queue(), gpu.queue()], gpu.words());
    fill(lists[0], words, 1, there, &[]);
    fill(lists[1], words, 2, back, &[there]);
    fill(lists[0], words, 3, NO_EVENT, &[back]);
    for (list, queue) in lists.into_iter().zip(queues) {
        ok!(zeCommandListClose(list));
        ok!(zeCommandQueueExecuteCommandLists(queue, 1, &list, NO_FENCE));
        if list == lists[0] {
            assert_eq!(call!(zeCommandQueueSynchronize(queue, 20 * MILLISECOND)), NOT_READY);
        }
    }
    ok!(zeCommandQueueSynchronize(queues[0], FOREVER));
    assert_eq!(words.read(), [3; 8]);
}

#[test]
fn an_external_counter_holds_work_until_it_is_reached() {
    let gpu = Gpu::new();
    let (list, words, counter) = (gpu.in_order(), gpu.words(), gpu.words().0.cast());
    let storage = ze_event_counter_based_external_sync_allocation_desc_t {
        deviceAddress: counter,
        hostAddress: counter,
        completionValue: 5,
        ..Default::default()
    };
    let event = gpu.counter_event(0, untyped(&storage));
    fill(list, words, 1, NO_EVENT, &[event]);
    counter_at(counter.addr()).store(4, SeqCst);
    assert_eq!(call!(zeCommandListHostSynchronize(list, 20 * MILLISECOND)), NOT_READY);
    counter_at(counter.addr()).store(6, SeqCst);
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [1; 8]);
}

#[test]
fn an_aggregate_event_adds_up_its_signals() {
    let gpu = Gpu::new();
    let counter = gpu.words();
    let storage = ze_event_counter_based_external_aggregate_storage_desc_t {
        deviceAddress: counter.0.cast(),
        incrementValue: 3,
        completionValue: 6,
        ..Default::default()
    };
    let event = gpu.counter_event(0, untyped(&storage));
    for (total, status) in [(3, NOT_READY), (6, ze_result_t::SUCCESS)] {
        let list = gpu.in_order();
        fill(list, gpu.words(), 1, event, &[]);
        ok!(zeCommandListHostSynchronize(list, FOREVER));
        assert_eq!((counter.read()[0], call!(zeEventQueryStatus(event))), (total, status));
    }
}

#[test]
fn a_counters_address_shows_when_its_command_has_ended() {
    let gpu = Gpu::new();
    let (list, gate, event, mut completion) =
        (gpu.in_order(), gpu.event(), gpu.counter_event(0, null()), 0);
    fill(list, gpu.words(), 1, event, &[gate]);
    let address: u64 = get!(zeEventCounterBasedGetDeviceAddress(event, &mut completion));
    assert!(counter_at(address as usize).load(SeqCst) < completion);
    ok!(zeEventHostSignal(gate));
    ok!(zeEventHostSynchronize(event, FOREVER));
    assert!(counter_at(address as usize).load(SeqCst) >= completion);
}

#[test]
fn a_reused_event_gives_each_query_the_times_of_its_own_command() {
    let gpu = Gpu::new();
    let (list, gate, times) = (gpu.in_order(), gpu.event(), gpu.words());
    let event = gpu.counter_event(ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP, null());
    for offset in [0, 32] {
        fill(list, gpu.words(), 1, event, &[gate]);
        ok!(zeCommandListAppendQueryKernelTimestamps(
            list,
            1,
            &event,
            times.0,
            &offset,
            NO_EVENT,
            0,
            null()
        ));
    }
    ok!(zeEventHostSignal(gate));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    let [start, end, .., second_start, second_end] = times.read();
    assert!(0 < start && start < end && end <= second_start && second_start < second_end);

    let [mut ticks, mut on_host] = [ze_kernel_timestamp_result_t::default(); 2];
    let mut results = ze_event_query_kernel_timestamps_results_ext_properties_t {
        pKernelTimestampsBuffer: &mut ticks,
        pSynchronizedTimestampsBuffer: &mut on_host,
        ..Default::default()
    };
    ok!(zeEventQueryKernelTimestampsExt(event, gpu.device, &mut 1, &mut results));
    let packet: ze_kernel_timestamp_result_t =
        get!(zeEventQueryTimestampsExp(event, gpu.device, &mut 1));
    assert_eq!([ticks, on_host, packet].map(|it| it.global.kernelEnd), [second_end; 3]);
}

#[test]
fn two_processes_signal_each_other_through_a_pool() {
    isolated::with(&[], || {
        let gpu = Gpu::new();
        let desc =
            ze_event_pool_desc_t { flags: ZE_EVENT_POOL_FLAG_IPC, count: 2, ..Default::default() };
        let pool = get!(zeEventPoolCreate(gpu.context, &desc, 0, null()));
        let ipc = get!(zeEventPoolGetIpcHandle(pool));
        let events = |pool| {
            [0, 1].map(|index| {
                get!(zeEventCreate(pool, &ze_event_desc_t { index, ..Default::default() }))
            })
        };
        let child = fork(|| {
            let opened = get!(zeEventPoolOpenIpcHandle(gpu.context, ipc));
            let (list, [question, answer]) = (gpu.immediate(), events(opened));
            fill(list, gpu.words(), 1, answer, &[question]);
            ok!(zeCommandListHostSynchronize(list, FOREVER));
            ok!(zeEventPoolCloseIpcHandle(opened));
        });
        let [question, answer] = events(pool);
        assert_eq!(call!(zeEventHostSynchronize(answer, 20 * MILLISECOND)), NOT_READY);
        ok!(zeEventHostSignal(question));
        ok!(zeEventHostSynchronize(answer, FOREVER));
        child();
        ok!(zeEventHostReset(answer));
        assert_eq!(call!(zeEventQueryStatus(answer)), NOT_READY);
        ok!(zeEventPoolPutIpcHandle(gpu.context, ipc));
    });
}

#[test]
fn an_opened_counter_based_event_stays_with_the_command_that_it_was_shared_for() {
    let gpu = Gpu::new();
    let (list, gates) = (gpu.in_order(), [gpu.event(), gpu.event()]);
    let event = gpu.counter_event(ZE_EVENT_COUNTER_BASED_FLAG_IPC, null());
    fill(list, gpu.words(), 1, event, &gates[..1]);
    let ipc = get!(zeEventCounterBasedGetIpcHandle(event));
    let opened = get!(zeEventCounterBasedOpenIpcHandle(gpu.context, ipc));
    fill(list, gpu.words(), 1, event, &gates[1..]);
    assert_eq!(call!(zeEventQueryStatus(opened)), NOT_READY);
    ok!(zeEventHostSignal(gates[0]));
    ok!(zeEventHostSynchronize(opened, FOREVER));
    assert_eq!(call!(zeEventQueryStatus(event)), NOT_READY);
    ok!(zeEventHostSignal(gates[1]));
    ok!(zeEventCounterBasedCloseIpcHandle(opened));
    let damaged = Default::default();
    refused!(
        INVALID_ARGUMENT,
        "not one of this kind",
        zeEventCounterBasedOpenIpcHandle(gpu.context, damaged, &mut Default::default())
    );
}

#[rstest]
fn a_semaphore_orders_two_lists(#[values(false, true)] timeline: bool) {
    use std::os::fd::AsRawFd;
    let (gpu, file) = (Gpu::new(), tempfile::tempfile().unwrap());
    file.set_len(8).unwrap();
    // SAFETY: it has no preconditions.
    let binary = unsafe { libc::eventfd(0, libc::EFD_CLOEXEC) };
    let fd = if timeline { file.as_raw_fd() } else { binary };
    let mut from = ze_external_semaphore_fd_ext_desc_t { fd, ..Default::default() };
    let mut desc =
        ze_external_semaphore_ext_desc_t { pNext: (&raw mut from).cast(), ..Default::default() };
    if timeline {
        refused!(
            UNSUPPORTED_FEATURE,
            "no semaphore",
            zeDeviceImportExternalSemaphoreExt(gpu.device, &desc, &mut Default::default())
        );
        desc.flags = ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD;
    }
    let semaphore = get!(zeDeviceImportExternalSemaphoreExt(gpu.device, &desc));
    let (waiter, signaller) = (gpu.in_order(), gpu.in_order());
    for value in [3, 4] {
        let wait = ze_external_semaphore_wait_params_ext_t { value, ..Default::default() };
        ok!(zeCommandListAppendWaitExternalSemaphoreExt(
            waiter,
            1,
            &semaphore,
            &wait,
            NO_EVENT,
            0,
            null()
        ));
        assert_eq!(call!(zeCommandListHostSynchronize(waiter, 10 * MILLISECOND)), NOT_READY);
        let signal = ze_external_semaphore_signal_params_ext_t { value, ..Default::default() };
        ok!(zeCommandListAppendSignalExternalSemaphoreExt(
            signaller,
            1,
            &semaphore,
            &signal,
            NO_EVENT,
            0,
            null()
        ));
        ok!(zeCommandListHostSynchronize(waiter, FOREVER));
    }
    ok!(zeDeviceReleaseExternalSemaphoreExt(semaphore));
}

#[test]
fn a_blocking_free_waits_only_for_the_commands_that_use_the_memory() {
    static OPEN: AtomicBool = AtomicBool::new(false);
    extern "C" fn wait(_: *mut c_void) {
        while !OPEN.load(SeqCst) {
            std::thread::yield_now();
        }
    }
    let gpu = Gpu::new();
    let (list, used, unrelated, done) = (gpu.in_order(), gpu.words(), gpu.words(), gpu.event());
    let freePolicy = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE;
    let blocking = ze_memory_free_ext_desc_t { freePolicy, ..Default::default() };
    ok!(zeCommandListAppendHostFunction(list, Some(wait), null_mut(), null(), NO_EVENT, 0, null()));
    fill(list, used, 1, done, &[]);
    ok!(zeMemFreeExt(gpu.context, &blocking, unrelated.0));
    OPEN.store(true, SeqCst);
    ok!(zeMemFreeExt(gpu.context, &blocking, used.0));
    ok!(zeEventQueryStatus(done));
}

#[test]
fn the_runtime_api_stands_on_the_default_context() {
    let (gpu, runtime) = (Gpu::new(), tables::filled("zerGetGlobalProcAddrTable"));
    // SAFETY: these are the signatures of those slots in zer_ddi.h and ze_ddi.h.
    let (identifier_of, device_of, default, of_driver) = unsafe {
        use std::mem::transmute as cast;
        (
            cast::<*const c_void, extern "C" fn(ze_device_handle_t) -> u32>(runtime[1]),
            cast::<*const c_void, extern "C" fn(u32) -> ze_device_handle_t>(runtime[2]),
            cast::<*const c_void, extern "C" fn() -> ze_context_handle_t>(runtime[3]),
            cast::<*const c_void, extern "C" fn(ze_driver_handle_t) -> ze_context_handle_t>(
                tables::filled("zeGetDriverProcAddrTable")[8],
            ),
        )
    };
    assert_eq!((identifier_of(gpu.device), device_of(0)), (0, gpu.device));
    assert_eq!((identifier_of(Default::default()), device_of(1)), (u32::MAX, Default::default()));
    assert_eq!(default(), of_driver(gpu.driver));
    assert_eq!(Gpu { context: default(), ..gpu }.words().read(), [0; 8]);
    refused!(INVALID_ARGUMENT, "belongs to the driver", zeContextDestroy(default()));
}
