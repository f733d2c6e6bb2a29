//! Arguments, launches and faults.

use super::*;
use rstest::rstest;

pub(super) fn groups(count: u32) -> ze_group_count_t {
    ze_group_count_t { groupCountX: count, groupCountY: 1, groupCountZ: 1 }
}

pub(super) fn storing(gpu: Gpu, words: Words, value: u64) -> ze_kernel_handle_t {
    let kernel = gpu.kernel(c"store");
    ok!(zeKernelSetArgumentValue(kernel, 0, 8, untyped(&words.0)));
    ok!(zeKernelSetArgumentValue(kernel, 1, 8, untyped(&value)));
    kernel
}

#[test]
fn a_launch_keeps_the_arguments_that_it_was_appended_with() {
    let gpu = Gpu::new();
    let (list, words, gate) = (gpu.immediate(), gpu.words(), gpu.event());
    let kernel = storing(gpu, words, 7);
    ok!(zeKernelSetGroupSize(kernel, 2, 1, 1));
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(3), NO_EVENT, 1, &gate));
    ok!(zeKernelSetArgumentValue(kernel, 1, 8, null()));
    ok!(zeKernelSetGlobalOffsetExp(kernel, 1, 0, 0));
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(1), NO_EVENT, 0, null()));
    ok!(zeKernelDestroy(kernel));
    ok!(zeEventHostSignal(gate));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [7, 0, 0, 7, 7, 7, 0, 0]);
}

#[test]
fn a_launch_can_bring_its_own_arguments() {
    let gpu = Gpu::new();
    let (list, words, kernel) = (gpu.immediate(), gpu.words(), gpu.kernel(c"store"));
    let size = ze_group_size_t { groupSizeX: 3, groupSizeY: 1, groupSizeZ: 1 };
    let arguments = [untyped(&words.0), untyped(&9_u64)];
    ok!(zeCommandListAppendLaunchKernelWithArguments(
        list,
        kernel,
        groups(2),
        size,
        arguments.as_ptr(),
        null(),
        NO_EVENT,
        0,
        null()
    ));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [9, 9, 9, 9, 9, 9, 0, 0]);
}

#[test]
fn indirect_launches_read_their_counts_when_they_begin() {
    let gpu = Gpu::new();
    let (list, words, gate) = (gpu.immediate(), gpu.words(), gpu.event());
    let kernels = [1, 2, 3].map(|value| storing(gpu, words, value));
    let mut late = (0_u32, [groups(0); 3]);
    let late = &raw mut late;
    // SAFETY: nothing else touches it before the gate opens.
    let (launches, counts) = unsafe { (&raw const (*late).0, (&raw const (*late).1).cast()) };
    ok!(zeCommandListAppendLaunchMultipleKernelsIndirect(
        list,
        3,
        kernels.as_ptr(),
        launches,
        counts,
        NO_EVENT,
        1,
        &gate
    ));
    // SAFETY: as above.
    unsafe { late.write((2, [4, 2, 8].map(groups))) };
    ok!(zeEventHostSignal(gate));
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [2, 2, 1, 1, 0, 0, 0, 0]);
}

#[test]
fn bad_arguments_are_named() {
    let gpu = Gpu::new();
    let (list, kernel, value) = (gpu.list(), gpu.kernel(c"scratch"), untyped(&0_u64));
    let one = groups(1);
    let launch = || call!(zeCommandListAppendLaunchKernel(list, kernel, &one, NO_EVENT, 0, null()));
    refused!(
        INVALID_KERNEL_ARGUMENT_INDEX,
        "it has 2",
        zeKernelSetArgumentValue(kernel, 2, 8, value)
    );
    refused!(
        INVALID_KERNEL_ARGUMENT_SIZE,
        "8 bytes, not 4",
        zeKernelSetArgumentValue(kernel, 0, 4, value)
    );
    refused!(INVALID_ARGUMENT, "is local memory", zeKernelSetArgumentValue(kernel, 1, 8, value));
    refused!(INVALID_GROUP_SIZE_DIMENSION, "requires", zeKernelSetGroupSize(kernel, 2, 2, 1));
    refused!(
        INVALID_GROUP_SIZE_DIMENSION,
        "max_group_size",
        zeKernelSetGroupSize(kernel, 64, 32, 1)
    );

    ok!(zeKernelSetArgumentValue(kernel, 0, 8, value));
    assert_eq!(launch(), ze_result_t::INVALID_ARGUMENT);
    assert!(last_error().ends_with("argument 1 of kernel `scratch` is not set"));
    ok!(zeKernelSetArgumentValue(kernel, 1, 65537, null()));
    assert_eq!(launch(), ze_result_t::OUT_OF_DEVICE_MEMORY);
    ok!(zeKernelSetArgumentValue(kernel, 1, 65536, null()));
    assert_eq!(launch(), ze_result_t::SUCCESS);
}

#[rstest]
fn a_suggested_group_size_fits(
    #[values([1, 1, 1], [97, 1, 1], [1 << 20, 1, 1], [6, 35, 1000], [u32::MAX; 3])] global: [u32;
        3],
) {
    let kernel = Gpu::new().kernel(c"store");
    let ([x, y, z], [mut a, mut b, mut c]) = (global, [0; 3]);
    ok!(zeKernelSuggestGroupSize(kernel, x, y, z, &mut a, &mut b, &mut c));
    assert_eq!([x % a, y % b, z % c], [0; 3]);
    ok!(zeKernelSetGroupSize(kernel, a, b, c));
}

#[test]
fn a_fault_fails_what_depends_on_it_and_then_the_queue_recovers() {
    let gpu = Gpu::new();
    let (list, other, untouched) = (gpu.immediate(), gpu.immediate(), gpu.words());
    let [gate, faulted, later] = [(); 3].map(|()| gpu.event());
    let kernel = storing(gpu, gpu.words(), 1);
    ok!(zeCommandListAppendLaunchKernel(list, kernel, &groups(9), faulted, 1, &gate));
    fill(list, untouched, 1, later, &[]);
    fill(other, untouched, 2, NO_EVENT, &[faulted]);
    ok!(zeEventHostSignal(gate));

    refused!(DEVICE_LOST, "kernel `store`", zeCommandListHostSynchronize(other, FOREVER));
    refused!(DEVICE_LOST, "kernel `store`", zeEventHostSynchronize(later, FOREVER));
    assert_eq!(untouched.read(), [0; 8]);
    fill(list, untouched, 3, NO_EVENT, &[]);
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(untouched.read(), [3; 8]);
}

#[test]
fn a_kernel_tells_of_its_attributes_and_its_allocations() {
    let gpu = Gpu::new();
    let mut text = [0_u8; 99];
    let mut start = text.as_mut_ptr().cast();
    let scratch = gpu.kernel(c"scratch");
    ok!(zeKernelGetSourceAttributes(scratch, &mut 99, &mut start));
    let expected = c"reqd_work_group_size(4,1,1) work_group_size_hint(4,1,1) vec_type_hint(float4)";
    assert_eq!(CStr::from_bytes_until_nul(&text).unwrap(), expected);

    let words = gpu.words();
    let (store, mut count) = (storing(gpu, Words(words.0.wrapping_byte_add(8)), words.0 as u64), 2);
    let found: ze_kernel_allocation_exp_properties_t =
        get!(zeKernelGetAllocationPropertiesExp(store, &mut count));
    assert_eq!((count, found.argIndex, found.base, found.size), (1, 0, words.0 as u64, 64));
}
