//! What a process can do to the driver: fork, close its descriptors, or leave its journal no room.

use super::isolated::{self, normalised};
use super::kernels::{groups, storing};
use super::*;
use std::io::{Read, Seek};
use std::os::fd::AsRawFd;
use zesim_control::Check;

/// Runs `work` in a forked child, and gives a function that waits for it to pass.
pub(super) fn fork(work: impl FnOnce()) -> impl FnOnce() {
    // SAFETY: the child ends here, and in a test of its own no other thread holds a lock of Rust's.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(30);
            libc::_exit(
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err().into(),
            );
        }
        child
    };
    move || {
        let mut status = -1;
        // SAFETY: the pointer is valid.
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!(status, 0, "the child failed");
    }
}

fn store(gpu: Gpu, list: ze_command_list_handle_t, value: u64) {
    let words = gpu.words();
    let kernel = storing(gpu, words, value);
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(8), NO_EVENT, 0, null()));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [value; 8]);
}

#[test]
fn a_child_can_use_new_objects_and_its_parents() {
    isolated::with(&[], || {
        let gpu = Gpu::new();
        let list = gpu.immediate();
        for value in 1..5 {
            store(gpu, list, value);
            fork(|| {
                store(gpu, list, 7);
                store(Gpu::new(), Gpu::new().immediate(), 8);
            })();
        }
    });
}

#[test]
fn unfinished_work_stays_with_the_parent() {
    isolated::with(&[], || {
        let gpu = Gpu::new();
        let (list, words, gate) = (gpu.immediate(), gpu.words(), gpu.event());
        fill(list, words, 1, NO_EVENT, &[gate]);
        fork(|| {
            refused!(DEVICE_LOST, "before `fork`", zeCommandListHostSynchronize(list, FOREVER));
            store(gpu, list, 2);
        })();
        ok!(zeEventHostSignal(gate));
        ok!(zeCommandListHostSynchronize(list, FOREVER));
        assert_eq!(words.read(), [1; 8]);
    });
}

#[test]
fn a_child_keeps_the_time_limit() {
    if isolated::variant().is_none() {
        let ran = isolated::run("only", &[("ZESIM_TIMEOUT", "0.2")]);
        return assert_eq!(
            Vec::from_iter(ran.reports.iter().map(|it| it.check)),
            [Check::Timeout; 2]
        );
    }
    let wait_in_vain = || {
        let gpu = Gpu::new();
        let list = gpu.immediate();
        fill(list, gpu.words(), 1, NO_EVENT, &[gpu.event()]);
        refused!(DEVICE_LOST, "nothing can satisfy", zeCommandListHostSynchronize(list, FOREVER));
    };
    wait_in_vain();
    fork(wait_in_vain)();
}

fn free_twice(gpu: Gpu) {
    let words = gpu.words();
    ok!(zeMemFree(gpu.context, words.0));
    refused!(INVALID_ARGUMENT, "double free", zeMemFree(gpu.context, words.0));
}

#[test]
fn a_report_reaches_the_journal_and_not_the_file_that_took_its_descriptor() {
    if isolated::variant().is_none() {
        return assert!(isolated::run("only", &[]).reports[0].message.contains("double free"));
    }
    let (gpu, mut own) = (Gpu::new(), tempfile::tempfile().unwrap());
    // SAFETY: nothing of the test's uses another descriptor.
    (3..64).for_each(|descriptor| _ = unsafe { libc::dup2(own.as_raw_fd(), descriptor) });
    free_twice(gpu);
    own.rewind().unwrap();
    assert_eq!(own.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_journal_that_could_not_be_written_cannot_be_read() {
    if isolated::variant().is_none() {
        let (entries, stderr) = isolated::try_run("only", &[]);
        assert!(stderr.contains("cannot write the journal"), "{stderr}");
        return assert!(entries.unwrap_err().to_string().contains("could not write all of it"));
    }
    let gpu = Gpu::new();
    // SAFETY: the pointer is valid.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    free_twice(gpu);
}

#[test]
fn a_bug_in_a_loop_is_one_report_with_a_count() {
    if isolated::variant().is_some() {
        let gpu = Gpu::new();
        return (0..30).for_each(|_| free_twice(gpu));
    }
    let ran = isolated::run("only", &[]);
    assert_eq!(
        Vec::from_iter(ran.reports.iter().map(|it| (it.check, it.count))),
        [(Check::Call, 30)]
    );
    let expected = "zesim: error: zeMemFree: double free of a shared allocation of 64 bytes at 0x…";
    assert_eq!(normalised(&ran.stderr), expected);
}

#[test]
fn a_refusal_is_explained_once_and_a_probe_never() {
    if isolated::variant().is_none() {
        let ran = isolated::run("only", &[]);
        let expected = "zesim: note: zeKernelSetGroupSize gave INVALID_GROUP_SIZE_DIMENSION: a group of \
                        [1, 2000, 1] is empty or larger than the device's `max_group_size` of 1024\n";
        return assert_eq!((ran.reports.len(), &*ran.stderr), (0, expected));
    }
    let gpu = Gpu::new();
    let kernel = gpu.kernel(c"store");
    for size in 2000..2005 {
        refused!(INVALID_GROUP_SIZE_DIMENSION, "larger", zeKernelSetGroupSize(kernel, 1, size, 1));
    }
    let name = c"zexNothing".as_ptr();
    refused!(
        INVALID_ARGUMENT,
        "has no",
        zeDriverGetExtensionFunctionAddress(gpu.driver, name, &mut null_mut())
    );
}

#[test]
fn without_checks_arguments_are_taken_as_intels_driver_takes_them() {
    isolated::with(&[("ZESIM_CHECKS", "0")], || {
        let gpu = Gpu::new();
        let (list, words, kernel) = (gpu.immediate(), gpu.words(), gpu.kernel(c"store"));
        ok!(zeKernelSetArgumentValue(kernel, 0, 4, untyped(&words.0)));
        ok!(zeKernelSetArgumentValue(kernel, 1, 2, untyped(&0x1234_5678_u64)));
        ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(1), NO_EVENT, 0, null()));
        let unset = gpu.kernel(c"scratch");
        ok!(zeCommandListAppendLaunchKernel(list, unset, &groups(1), NO_EVENT, 0, null()));
        ok!(zeCommandListHostSynchronize(list, FOREVER));
        assert_eq!(words.read()[0], 0x5678);
    });
}
