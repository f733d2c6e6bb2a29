//! The `order` check: each bug with its corrected twin and its whole report. And the seed.

use super::isolated::{self, twins};
use super::*;
use rstest::rstest;
use std::collections::BTreeSet;
use std::time::Duration;

const ORDER: &[(&str, &str)] = &[("ZESIM_CHECKS", "order,usage")];
/// With a seed, nothing runs until the host waits.
const HELD: &[(&str, &str)] = &[ORDER[0], ("ZESIM_SHUFFLE", "1")];

const FILL_AND_COPY: &str = "
zesim: error: nothing orders a fill, which writes memory, and a copy, which reads it
  allocation: 64 bytes of shared memory at 0x…
  first: a fill, write of 64 bytes at 0x…, at offset 0
  second: a copy, read of 64 bytes at 0x…, at offset 0
  note: make one wait for the other's event, or use a barrier or an in-order queue";

fn copy(list: ze_command_list_handle_t, to: *mut c_void, from: Words, waits: &[ze_event_handle_t]) {
    let count = waits.len() as u32;
    ok!(zeCommandListAppendMemoryCopy(list, to, from.0, 64, NO_EVENT, count, waits.as_ptr()));
}

fn finish(lists: &[ze_command_list_handle_t]) {
    lists.iter().for_each(|&list| ok!(zeCommandListHostSynchronize(list, FOREVER)));
}

/// Long enough for a small command to end.
fn pause() {
    std::thread::sleep(Duration::from_millis(30));
}

#[rstest]
fn one_list_needs_something_between_dependent_commands(
    #[values("barrier", "event", "in-order", "wait")] cure: &str,
) {
    twins(ORDER, FILL_AND_COPY, |bad| {
        let gpu = Gpu::new();
        let list = if !bad && cure == "in-order" { gpu.in_order() } else { gpu.immediate() };
        let (from, to, filled) = (gpu.words(), gpu.words(), gpu.event());
        fill(list, from, 1, filled, &[]);
        match cure {
            "barrier" if !bad => ok!(zeCommandListAppendBarrier(list, NO_EVENT, 0, null())),
            "event" if !bad => ok!(zeCommandListAppendWaitOnEvents(list, 1, &filled)),
            "wait" if !bad => ok!(zeEventHostSynchronize(filled, FOREVER)),
            _ => pause(),
        }
        copy(list, to.0, from, &[]);
        finish(&[list]);
        assert_eq!(to.read(), [1; 8]);
    });
}

#[test]
fn a_barrier_with_events_waits_only_for_those() {
    twins(ORDER, FILL_AND_COPY, |bad| {
        let gpu = Gpu::new();
        let (list, words, events) = (gpu.immediate(), gpu.words(), [gpu.event(), gpu.event()]);
        fill(list, words, 1, events[0], &[]);
        fill(list, gpu.words(), 1, events[1], &[]);
        ok!(zeCommandListAppendBarrier(list, NO_EVENT, 1, &events[usize::from(bad)]));
        copy(list, gpu.words().0, words, &[]);
        finish(&[list]);
    });
}

#[test]
fn order_passes_through_a_third_queue_on_another_device() {
    twins(&[ORDER[0], ("ZESIM_DEVICE", "dual")], FILL_AND_COPY, |bad| {
        let gpu = Gpu::new();
        let lists = [gpu.immediate(), gpu.second().immediate(), gpu.immediate()];
        let (words, filled, relayed) = (gpu.words(), gpu.event(), gpu.event());
        fill(lists[0], words, 1, filled, &[]);
        copy(lists[2], gpu.words().0, words, &[relayed]);
        ok!(zeCommandListAppendBarrier(lists[1], relayed, u32::from(!bad), &filled));
        finish(&lists);
    });
}

#[test]
fn a_wait_that_comes_after_the_submission_orders_nothing() {
    twins(ORDER, FILL_AND_COPY, |bad| {
        let gpu = Gpu::new();
        let (first, second, words, gate) =
            (gpu.immediate(), gpu.immediate(), gpu.words(), gpu.event());
        fill(first, words, 1, NO_EVENT, &[]);
        copy(second, gpu.words().0, words, &[gate]);
        if !bad {
            finish(&[first]);
        }
        ok!(zeEventHostSignal(gate));
        finish(&[first, second]);
    });
}

#[test]
fn a_poll_in_passing_orders_nothing_but_a_polling_loop_does() {
    twins(ORDER, FILL_AND_COPY, |bad| {
        let gpu = Gpu::new();
        let (first, second, words, filled) =
            (gpu.immediate(), gpu.immediate(), gpu.words(), gpu.event());
        fill(first, words, 1, filled, &[]);
        pause();
        while call!(zeEventQueryStatus(filled)) != ze_result_t::SUCCESS && !bad {}
        copy(second, gpu.words().0, words, &[]);
        finish(&[first, second]);
    });
}

#[test]
fn interleaved_rows_do_not_meet() {
    let expected = "
zesim: error: nothing orders a region copy, which writes memory, and a region copy, which writes it
  allocation: 64 bytes of shared memory at 0x…
  first: a region copy, write of 1 byte at 0x…, at offset 3
  second: a region copy, write of 1 byte at 0x…, at offset 3
  note: make one wait for the other's event, or use a barrier or an in-order queue";
    twins(ORDER, expected, |bad| {
        let gpu = Gpu::new();
        let (list, to, from) = (gpu.immediate(), gpu.words().0, gpu.words().0);
        for originX in [0, 4 - u32::from(bad)] {
            let rows = ze_copy_region_t { originX, width: 4, height: 8, ..Default::default() };
            ok!(zeCommandListAppendMemoryCopyRegion(
                list,
                to,
                &rows,
                8,
                0,
                from,
                &rows,
                8,
                0,
                NO_EVENT,
                0,
                null()
            ));
        }
        finish(&[list]);
    });
}

#[test]
fn lists_on_one_queue_may_overlap() {
    let expected = FILL_AND_COPY.replace("error", "warning").replace(
        "make one wait for the other's event, or use a barrier or an in-order queue",
        "lists on one queue start in order but may overlap: end the first with a barrier",
    );
    twins(ORDER, &expected, |bad| {
        let gpu = Gpu::new();
        let (queue, lists, words) = (gpu.queue(), [gpu.list(), gpu.list()], gpu.words());
        fill(lists[0], words, 1, NO_EVENT, &[]);
        if !bad {
            ok!(zeCommandListAppendBarrier(lists[0], NO_EVENT, 0, null()));
        }
        copy(lists[1], gpu.words().0, words, &[]);
        lists.iter().for_each(|&list| ok!(zeCommandListClose(list)));
        ok!(zeCommandQueueExecuteCommandLists(queue, 2, lists.as_ptr(), ze_fence_handle_t::NULL));
        ok!(zeCommandQueueSynchronize(queue, FOREVER));
    });
}

#[rstest]
fn a_free_is_a_write(#[values(false, true)] has_run: bool) {
    let expected = "
zesim: error: the host frees memory that a fill writes, and has not waited for it
  allocation: 64 bytes of shared memory at 0x…
  first: a fill, write of 64 bytes at 0x…, at offset 0
  second: the host, free of 64 bytes at 0x…, at offset 0
  note: wait for the command's event or its queue first";
    twins(if has_run { ORDER } else { HELD }, expected, |bad| {
        let gpu = Gpu::new();
        let (list, words) = (gpu.immediate(), gpu.words());
        fill(list, words, 1, NO_EVENT, &[]);
        if bad {
            pause()
        } else {
            finish(&[list])
        }
        ok!(zeMemFree(gpu.context, words.0));
        finish(&[list]);
    });
}

#[rstest]
fn the_host_must_wait_before_it_reads(#[values(false, true)] has_run: bool) {
    let expected = "
zesim: error: the host reads memory that a fill writes, and has not waited for it
  allocation: 64 bytes of shared memory at 0x…
  first: a fill, write of 1 byte at 0x…, at offset 8
  second: the host, read of 1 byte at 0x…, at offset 8
  note: wait for the command's event or its queue first";
    twins(if has_run { ORDER } else { HELD }, expected, |bad| {
        let gpu = Gpu::new();
        let (list, words) = (gpu.immediate(), gpu.words());
        fill(list, words, 1, NO_EVENT, &[]);
        if bad {
            pause()
        } else {
            finish(&[list])
        }
        // SAFETY: the memory is live.
        unsafe { words.0.cast::<u64>().add(1).read_volatile() };
        finish(&[list]);
    });
}

#[test]
fn the_host_may_read_but_not_write_what_a_command_reads() {
    let expected = "
zesim: error: the host writes memory that a copy reads, and has not waited for it
  allocation: 64 bytes of shared memory at 0x…
  first: a copy, read of 1 byte at 0x…, at offset 0
  second: the host, write of 1 byte at 0x…, at offset 0
  note: wait for the command's event or its queue first";
    twins(ORDER, expected, |bad| {
        let gpu = Gpu::new();
        let (list, words) = (gpu.immediate(), gpu.words());
        copy(list, gpu.words().0, words, &[]);
        assert_eq!(words.read(), [0; 8]);
        if bad {
            // SAFETY: the memory is live.
            unsafe { words.0.cast::<u64>().write_volatile(1) };
        }
        finish(&[list]);
    });
}

#[test]
fn a_copy_into_plain_memory_lands_when_the_host_waits_or_a_command_needs_it() {
    isolated::with(ORDER, || {
        let gpu = Gpu::new();
        let (list, words, back, mut plain) =
            (gpu.in_order(), gpu.words(), gpu.words(), [[0_u64; 8]; 2]);
        let [first, second] = plain.each_mut().map(|it| Words(it.as_mut_ptr().cast()));
        fill(list, words, 5, NO_EVENT, &[]);
        copy(list, first.0, words, &[]);
        copy(list, second.0, words, &[]);
        copy(list, back.0, second, &[]);
        pause();
        assert_eq!(first.read(), [0; 8]);
        finish(&[list]);
        assert_eq!([first.read(), second.read(), back.read()], [[5; 8]; 3]);
    });
}

#[test]
fn a_host_function_is_in_its_place_in_the_order() {
    unsafe extern "C" fn double(words: *mut c_void) {
        // SAFETY: it is given live words, which nothing else touches meanwhile.
        unsafe { *words.cast::<u64>() *= 2 };
    }
    isolated::with(ORDER, || {
        let gpu = Gpu::new();
        let (list, words, result, gate) = (gpu.in_order(), gpu.words(), gpu.words(), gpu.event());
        fill(list, words, 21, NO_EVENT, &[gate]);
        ok!(zeCommandListAppendHostFunction(
            list,
            Some(double),
            words.0,
            null(),
            NO_EVENT,
            0,
            null()
        ));
        copy(list, result.0, words, &[]);
        ok!(zeEventHostSignal(gate));
        finish(&[list]);
        assert_eq!(result.read()[..2], [42, 21]);
    });
}

#[test]
fn a_seed_reorders_only_what_nothing_orders() {
    if isolated::variant().is_some() {
        let gpu = Gpu::new();
        let lists = [gpu.immediate(), gpu.in_order(), gpu.immediate(), gpu.immediate()];
        let (within, ordered, across) = (gpu.words(), gpu.words(), gpu.words());
        for value in 1..=2 {
            fill(lists[0], within, value, NO_EVENT, &[]);
            fill(lists[1], ordered, value, NO_EVENT, &[]);
            fill(lists[1 + value as usize], across, value, NO_EVENT, &[]);
        }
        finish(&lists);
        return eprint!("{:?}", [within, ordered, across].map(|words| words.read()[0]));
    }
    let outcome = |seed: u32| isolated::run("only", &[("ZESIM_SHUFFLE", &seed.to_string())]).stderr;
    let outcomes = Vec::from_iter((0..24).map(outcome));
    let expected = ["[1, 2, 1]", "[1, 2, 2]", "[2, 2, 1]", "[2, 2, 2]"].map(String::from);
    assert_eq!(BTreeSet::from_iter(outcomes.clone()), expected.into());
    assert_eq!(Vec::from_iter((0..6).map(outcome)), outcomes[..6]);
}
