//! Allocations, copies and their checks.

use super::*;
use rstest::rstest;

fn type_of(gpu: Gpu, pointer: *const c_void) -> u32 {
    let mut properties = Default::default();
    ok!(zeMemGetAllocProperties(gpu.context, pointer, &mut properties, null_mut()));
    properties.r#type
}

#[rstest]
fn an_allocation_is_known_to_the_byte_while_it_lives(
    #[values(1, 1000, 1 << 20)] size: usize,
    #[values(1, 1 << 21)] alignment: usize,
) {
    let gpu = Gpu::new();
    let start: *mut c_void =
        get!(zeMemAllocDevice(gpu.context, &Default::default(), size, alignment, gpu.device));
    assert!(start.addr().is_multiple_of(alignment));
    let edges =
        [start.wrapping_sub(1), start, start.wrapping_add(size - 1), start.wrapping_add(size)];
    let (none, device) = (ZE_MEMORY_TYPE_UNKNOWN, ZE_MEMORY_TYPE_DEVICE);
    assert_eq!(edges.map(|edge| type_of(gpu, edge)), [none, device, device, none]);

    let mut range = (null_mut(), 0);
    ok!(zeMemGetAddressRange(gpu.context, edges[2], &mut range.0, &mut range.1));
    assert_eq!(range, (start, size));
    ok!(zeMemFree(gpu.context, start));
    assert_eq!(type_of(gpu, start), none);
}

#[rstest]
#[case(0, 0, ze_result_t::UNSUPPORTED_SIZE)]
#[case(usize::MAX, 0, ze_result_t::UNSUPPORTED_SIZE)]
#[case(8, 24, ze_result_t::UNSUPPORTED_ALIGNMENT)]
#[case(8, 1 << 63, ze_result_t::UNSUPPORTED_ALIGNMENT)]
fn a_bad_request_is_refused(#[case] size: usize, #[case] align: usize, #[case] code: ze_result_t) {
    let (context, desc) = (Gpu::new().context, Default::default());
    assert_eq!(call!(zeMemAllocHost(context, &desc, size, align, &mut null_mut())), code);
}

#[test]
fn a_bad_free_is_named() {
    let gpu = Gpu::new();
    let (context, start) = (gpu.context, gpu.words().0);
    refused!(INVALID_ARGUMENT, "is not the start", zeMemFree(context, start.wrapping_add(8)));
    refused!(
        INVALID_ARGUMENT,
        "is not an allocation",
        zeMemFree(context, untyped(&gpu).cast_mut())
    );
    ok!(zeMemFree(context, start));
    refused!(INVALID_ARGUMENT, "double free of a shared allocation", zeMemFree(context, start));
}

#[rstest]
#[case(1, 64, ze_result_t::INVALID_SIZE, "writes 64 bytes at offset 1 of a shared allocation")]
#[case(-1, 2, ze_result_t::INVALID_SIZE, "at offset -1 of")]
#[case(0, usize::MAX, ze_result_t::INVALID_SIZE, "out-of-bounds")]
#[case(1 << 60, 1, ze_result_t::INVALID_ARGUMENT, "wild pointer")]
fn a_copy_outside_an_allocation_is_refused(
    #[case] offset: isize,
    #[case] size: usize,
    #[case] code: ze_result_t,
    #[case] words: &str,
) {
    let gpu = Gpu::new();
    let (list, to, from) = (gpu.list(), gpu.words().0.wrapping_offset(offset), gpu.words().0);
    assert_eq!(
        call!(zeCommandListAppendMemoryCopy(list, to, from, size, NO_EVENT, 0, null())),
        code
    );
    assert!(last_error().contains(words), "{}", last_error());
}

#[test]
fn a_copy_into_read_only_memory_is_refused() {
    let gpu = Gpu::new();
    let (list, to, from) = (gpu.list(), c"constant".as_ptr().cast_mut().cast(), gpu.words().0);
    refused!(
        INVALID_ARGUMENT,
        "wild pointer",
        zeCommandListAppendMemoryCopy(list, to, from, 4, NO_EVENT, 0, null())
    );
}

#[test]
fn a_region_copy_follows_both_pitches() {
    let gpu = Gpu::new();
    let (list, words) = (gpu.immediate(), gpu.words());
    let source: [u8; 64] = std::array::from_fn(|index| index as u8);
    let size = ze_copy_region_t { width: 2, height: 2, depth: 2, ..Default::default() };
    let from = ze_copy_region_t { originX: 1, originY: 2, originZ: 1, ..size };
    let copy = |to: ze_copy_region_t| {
        let source = untyped(&source);
        call!(zeCommandListAppendMemoryCopyRegion(
            list,
            words.0,
            &to,
            2,
            4,
            source,
            &from,
            4,
            16,
            NO_EVENT,
            0,
            null()
        ))
    };
    assert_eq!(copy(size), ze_result_t::SUCCESS);
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read()[0].to_le_bytes(), [25, 26, 29, 30, 41, 42, 45, 46]);
    assert_eq!(copy(ze_copy_region_t { originZ: 15, ..size }), ze_result_t::INVALID_SIZE);
}

#[rstest]
#[case::at_once(0, ze_result_t::DEVICE_LOST)]
#[case::blocking(ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE, ze_result_t::SUCCESS)]
#[case::deferred(ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE, ze_result_t::SUCCESS)]
fn a_free_policy_covers_waiting_work(#[case] freePolicy: u32, #[case] expected: ze_result_t) {
    let gpu = Gpu::new();
    let (list, words, gate) = (gpu.immediate(), gpu.words(), gpu.event());
    fill(list, words, 1, NO_EVENT, &[gate]);
    let desc = ze_memory_free_ext_desc_t { freePolicy, ..Default::default() };
    ok!(zeMemFreeExt(gpu.context, &desc, words.0));
    ok!(zeEventHostSignal(gate));
    assert_eq!(call!(zeCommandListHostSynchronize(list, FOREVER)), expected);
    assert_eq!(type_of(gpu, words.0), ZE_MEMORY_TYPE_UNKNOWN);
}

#[rstest]
fn freed_memory_does_not_use_up_a_limit_on_the_process(
    #[values(libc::RLIMIT_DATA, libc::RLIMIT_AS)] resource: libc::__rlimit_resource_t,
) {
    isolated::with(&[], || {
        let limit = libc::rlimit { rlim_cur: 4 << 30, rlim_max: 4 << 30 };
        // SAFETY: the call only reads `limit`.
        assert_eq!(unsafe { libc::setrlimit(resource, &limit) }, 0);
        let gpu = Gpu::new();
        for size in [64 << 20; 100].into_iter().chain([2 << 30; 3]) {
            let memory = get!(zeMemAllocHost(gpu.context, &Default::default(), size, 0));
            ok!(zeMemFree(gpu.context, memory));
        }
    });
}
