//! What `order` and `usage` make of the bytes that kernels touch.

use super::isolated::twins;
use super::kernels::{groups, storing};
use super::*;
use rstest::rstest;

const CHECKED: &[(&str, &str)] = &[("ZESIM_CHECKS", "order,usage")];

fn kernel(gpu: Gpu, name: &CStr, words: Words) -> ze_kernel_handle_t {
    let spirv = zesim_spirv::assemble(include_str!("footprints.spvasm")).unwrap();
    let desc = ze_kernel_desc_t { pKernelName: name.as_ptr(), ..Default::default() };
    let module = gpu.build(&spirv).1;
    let kernel = get!(zeKernelCreate(module, &desc));
    ok!(zeKernelSetArgumentValue(kernel, 0, 8, untyped(&words.0)));
    kernel
}

/// Launches each with one work-item, with nothing between them, and waits.
fn run(gpu: Gpu, kernels: &[ze_kernel_handle_t]) {
    let list = gpu.immediate();
    for &kernel in kernels {
        ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(1), NO_EVENT, 0, null()));
    }
    ok!(zeCommandListHostSynchronize(list, FOREVER));
}

#[test]
fn atomics_may_meet_each_other_but_not_a_store() {
    let expected = "
zesim: error: nothing orders kernel `count`, which atomically accesses memory, and kernel `store`, which writes it
  allocation: 64 bytes of shared memory at 0x…
  first: kernel `count`, atomic access of 8 bytes at 0x…, at offset 0
  second: kernel `store`, write of 8 bytes at 0x…, at offset 0
  note: make one wait for the other's event, or use a barrier or an in-order queue";
    twins(CHECKED, expected, |bad| {
        let gpu = Gpu::new();
        let words = gpu.words();
        let count = kernel(gpu, c"count", words);
        run(gpu, &[count, if bad { storing(gpu, words, 2) } else { count }]);
        assert_eq!(words.read()[0], 2);
    });
}

#[test]
fn kernels_that_share_an_atomic_may_have_ordered_themselves() {
    let expected = "
zesim: warning: nothing orders kernel `publish`, which writes memory, and kernel `publish`, which writes it
  allocation: 64 bytes of shared memory at 0x…
  first: kernel `publish`, write of 8 bytes at 0x…, at offset 8
  second: kernel `publish`, write of 8 bytes at 0x…, at offset 8
  note: it is right only if their atomic accesses release and acquire this memory";
    twins(CHECKED, expected, |bad| {
        let gpu = Gpu::new();
        let words = gpu.words();
        let names = [c"publish", if bad { c"publish" } else { c"count" }];
        run(gpu, &names.map(|name| kernel(gpu, name, words)));
    });
}

#[rstest]
fn an_indirect_access_must_be_declared(#[values("flag", "residency")] cure: &str) {
    let expected = "
zesim: error: undeclared indirect write of shared memory in kernel `through`
  allocation: 64 bytes of shared memory at 0x…
  launched:
  note: no argument points to it: call zeKernelSetIndirectAccess or zeContextMakeMemoryResident";
    twins(CHECKED, expected, |bad| {
        let gpu = Gpu::new();
        let (holder, target) = (gpu.words(), gpu.words());
        // SAFETY: the memory is live.
        unsafe { holder.0.cast::<*mut c_void>().write(target.0) };
        let through = kernel(gpu, c"through", holder);
        if cure == "flag" {
            let others =
                ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
            let flags = if bad { others } else { ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED };
            ok!(zeKernelSetIndirectAccess(through, flags));
        } else {
            ok!(zeContextMakeMemoryResident(gpu.context, gpu.device, target.0, 64));
            if bad {
                ok!(zeContextEvictMemory(gpu.context, gpu.device, target.0, 64));
            }
        }
        run(gpu, &[through]);
        assert_eq!(target.read()[0], 1);
    });
}

/// The padding of a structure holds whatever was on the host's stack.
#[test]
fn a_number_that_looks_like_a_pointer_keeps_no_memory_in_use() {
    let expected = "
zesim: error: zeMemFree: memory is freed before kernel `ignore` has ended, which has a pointer to it";
    twins(&[("ZESIM_CHECKS", "usage")], expected, |bad| {
        let gpu = Gpu::new();
        let (passed, stale) = (gpu.words(), gpu.words());
        let ignore = kernel(gpu, c"ignore", passed);
        ok!(zeKernelSetArgumentValue(ignore, 1, 8, untyped(&stale.0)));
        let (list, never) = (gpu.immediate(), gpu.event());
        ok!(zeCommandListAppendLaunchKernel(list, ignore, &groups(1), NO_EVENT, 1, &never));
        ok!(zeMemFree(gpu.context, if bad { passed.0 } else { stale.0 }));
    });
}

#[test]
fn a_kernel_must_keep_to_the_memory_of_its_context() {
    let expected = "
zesim: error: use of memory that belongs to another context in kernel `store`
  allocation: 64 bytes of shared memory at 0x…
  launched:
  note: allocate it in the context of the queue or list that uses it";
    twins(CHECKED, expected, |bad| {
        let gpu = Gpu::new();
        run(gpu, &[storing(gpu, if bad { Gpu::new() } else { gpu }.words(), 1)]);
    });
}
