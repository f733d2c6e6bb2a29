//! The `usage` check on lists, events, modules and kernels: each bug with its corrected twin.

use super::isolated::twins;
use super::kernels::{groups, storing};
use super::*;
use rstest::rstest;

const USAGE: &[(&str, &str)] = &[("ZESIM_CHECKS", "usage"), ("ZESIM_DEVICE", "dual")];
const NO_FENCE: ze_fence_handle_t = ze_fence_handle_t::NULL;

fn execute(queue: ze_command_queue_handle_t, list: ze_command_list_handle_t) {
    ok!(zeCommandListClose(list));
    ok!(zeCommandQueueExecuteCommandLists(queue, 1, &list, NO_FENCE));
}

fn launching(gpu: Gpu, kernel: ze_kernel_handle_t) -> ze_command_list_handle_t {
    let list = gpu.list();
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(1), NO_EVENT, 0, null()));
    list
}

#[rstest]
#[case("error: zeCommandListReset: the command list is reset")]
#[case("error: zeCommandListDestroy: the command list is destroyed")]
#[case("error: zeCommandQueueDestroy: the command queue is destroyed")]
#[case("error: zeCommandQueueExecuteCommandLists: the command list is executed again")]
#[case("error: zeEventDestroy: the event is destroyed")]
#[case("warning: zeEventHostReset: the event is reset")]
#[case("error: zeContextDestroy: the context is destroyed")]
fn what_is_in_flight_must_be_waited_for(#[case] start: &str) {
    let expected = format!(
        "zesim: {start} while it is in flight
  not waited for: a fill
  note: wait for the fence, the queue or the command's event first"
    );
    twins(USAGE, &expected, |bad| {
        let gpu = Gpu::new();
        let (queue, list, done) = (gpu.queue(), gpu.list(), gpu.event());
        fill(list, gpu.words(), 1, done, &[]);
        execute(queue, list);
        if !bad {
            ok!(zeEventHostSynchronize(done, FOREVER));
        }
        match start.split(": ").nth(1).unwrap() {
            "zeCommandListReset" => ok!(zeCommandListReset(list)),
            "zeCommandListDestroy" => ok!(zeCommandListDestroy(list)),
            "zeCommandQueueDestroy" => ok!(zeCommandQueueDestroy(queue)),
            "zeEventDestroy" => ok!(zeEventDestroy(done)),
            "zeEventHostReset" => ok!(zeEventHostReset(done)),
            "zeContextDestroy" => ok!(zeContextDestroy(gpu.context)),
            _ => execute(gpu.queue(), list),
        }
        ok!(zeDeviceSynchronize(gpu.device));
    });
}

#[test]
fn memory_must_outlast_the_commands_that_point_to_it() {
    let expected = "
zesim: error: zeMemFree: memory is freed before a fill has ended, which has a pointer to it";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let (used, other) = (gpu.words(), gpu.words());
        fill(gpu.immediate(), used, 1, NO_EVENT, &[gpu.event()]);
        ok!(zeMemFree(gpu.context, if bad { used.0 } else { other.0 }));
    });
}

#[test]
fn a_list_needs_its_modules_but_not_its_kernels() {
    let expected = "
zesim: error: zeCommandQueueExecuteCommandLists: the module has been destroyed";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let (module, queue, words) = (gpu.module(), gpu.queue(), gpu.words());
        let desc = ze_kernel_desc_t { pKernelName: c"store".as_ptr(), ..Default::default() };
        let kernel = get!(zeKernelCreate(module, &desc));
        (0..2).for_each(|index| ok!(zeKernelSetArgumentValue(kernel, index, 8, untyped(&words.0))));
        let list = launching(gpu, kernel);
        ok!(zeKernelDestroy(kernel));
        if bad {
            ok!(zeModuleDestroy(module));
        }
        execute(queue, list);
        ok!(zeCommandQueueSynchronize(queue, FOREVER));
    });
}

#[test]
fn an_event_needs_its_pool() {
    let expected = "
zesim: warning: zeEventPoolDestroy: the event pool is destroyed before its events
zesim: error: zeEventHostSignal: the event's event pool has been destroyed";
    twins(USAGE, expected, |bad| {
        let event = Gpu::new().event();
        if bad {
            let pool = get!(zeEventGetEventPool(event));
            ok!(zeEventPoolDestroy(pool));
        }
        ok!(zeEventHostSignal(event));
    });
}

#[test]
fn a_fence_needs_its_queue() {
    let expected = "
zesim: warning: zeCommandQueueDestroy: the command queue is destroyed before its fences
zesim: error: zeFenceReset: the fence's command queue has been destroyed";
    twins(USAGE, expected, |bad| {
        let queue = Gpu::new().queue();
        let fence = get!(zeFenceCreate(queue, &Default::default()));
        if bad {
            ok!(zeCommandQueueDestroy(queue));
        }
        ok!(zeFenceReset(fence));
    });
}

#[rstest]
fn objects_stay_where_they_were_made(#[values("context", "device")] place: &str) {
    let expected = format!(
        "zesim: error: zeCommandListAppendLaunchKernel: the kernel belongs to another {place} than the list
zesim: error: zeCommandQueueExecuteCommandLists: the list belongs to another {place} than the queue"
    );
    twins(USAGE, &expected, |bad| {
        let gpu = Gpu::new();
        let elsewhere = if place == "context" { Gpu::new() } else { gpu.second() };
        let list = launching(if bad { elsewhere } else { gpu }, storing(gpu, gpu.words(), 1));
        ok!(zeCommandListReset(list));
        execute(gpu.queue(), list);
    });
}

#[test]
fn an_event_stays_in_its_context() {
    let expected = "
zesim: error: zeCommandListAppendSignalEvent: the event belongs to another context than the list";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        ok!(zeCommandListAppendSignalEvent(gpu.list(), if bad { Gpu::new() } else { gpu }.event()));
    });
}

#[test]
fn an_index_holds_one_event_at_a_time() {
    let expected = "
zesim: error: zeEventCreate: index 0 of the pool is in use by another event, and a GPU makes them one";
    twins(USAGE, expected, |bad| {
        let first = Gpu::new().event();
        let pool = get!(zeEventGetEventPool(first));
        if !bad {
            ok!(zeEventDestroy(first));
        }
        let _: ze_event_handle_t = get!(zeEventCreate(pool, &Default::default()));
    });
}

#[test]
fn an_event_does_only_what_its_pool_was_made_for() {
    let expected = "
zesim: warning: zeEventHostSignal: the host uses an event that was made without the HOST_VISIBLE flag
zesim: error: zeEventQueryKernelTimestamp: the event has no timestamps: it was made without a timestamp flag";
    twins(USAGE, expected, |bad| {
        let event =
            Gpu::new().event_with(if bad { 0 } else { ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP });
        ok!(zeEventHostSignal(event));
        let _: ze_kernel_timestamp_result_t = get!(zeEventQueryKernelTimestamp(event));
    });
}

#[test]
fn a_counter_based_event_needs_its_kind_of_list() {
    let expected = "
zesim: error: zeCommandListAppendSignalEvent: only an in-order list can signal a counter-based event
zesim: error: zeCommandListAppendSignalEvent: this kind of list can signal only a counter-based event with the NON_IMMEDIATE flag";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let list = if bad { gpu.list() } else { gpu.in_order() };
        ok!(zeCommandListAppendSignalEvent(list, gpu.counter_event(0, null())));
    });
}

#[test]
fn some_flags_exclude_each_other() {
    let expected = "
zesim: error: zeCommandListCreate: the flags IN_ORDER and RELAXED_ORDERING exclude each other";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let flags = ZE_COMMAND_LIST_FLAG_IN_ORDER | u32::from(bad);
        let desc = ze_command_list_desc_t { flags, ..Default::default() };
        let _: ze_command_list_handle_t = get!(zeCommandListCreate(gpu.context, gpu.device, &desc));
    });
}

#[test]
fn a_wider_slot_is_taken_and_named() {
    let expected = "zesim: warning: zeKernelSetArgumentValue: \
                    argument 1 takes 8 bytes, and is given 16 in kernel `store`";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let (queue, words) = (gpu.queue(), gpu.words());
        let kernel = storing(gpu, words, 0);
        ok!(zeKernelSetArgumentValue(kernel, 1, if bad { 16 } else { 8 }, untyped(&-7_i128)));
        execute(queue, launching(gpu, kernel));
        ok!(zeCommandQueueSynchronize(queue, FOREVER));
        assert_eq!(words.read()[0], -7_i64 as u64);
    });
}

#[test]
fn a_host_function_must_not_call_the_api() {
    extern "C" fn function(context: *mut c_void) {
        if !context.is_null() {
            ok!(zeContextGetStatus(ze_context_handle_t(context.addr())));
        }
    }
    let expected = "zesim: error: zeContextGetStatus: a host function must not call Level Zero";
    twins(USAGE, expected, |bad| {
        let gpu = Gpu::new();
        let (list, data) = (gpu.immediate(), (gpu.context.0 * usize::from(bad)) as *mut c_void);
        ok!(zeCommandListAppendHostFunction(
            list,
            Some(function),
            data,
            null(),
            NO_EVENT,
            0,
            null()
        ));
        ok!(zeCommandListHostSynchronize(list, FOREVER));
    });
}
