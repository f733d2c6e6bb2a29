//! Chained structures, and the bytes between fields.

use super::*;
use crate::chains::REFUSED;
use std::mem::MaybeUninit;

/// A structure full of one byte, apart from its `stype` and a null `pNext`.
fn marked<T: Chained>(byte: u8) -> Box<MaybeUninit<T>> {
    let mut structure = Box::new(MaybeUninit::<T>::uninit());
    let header = ze_base_desc_t { stype: T::STYPE, pNext: null_mut() };
    // SAFETY: it is as large as `T`, which begins with a header.
    unsafe {
        structure.as_mut_ptr().write_bytes(byte, 1);
        header.write_fields(structure.as_mut_ptr().cast());
    }
    structure
}

/// The offsets of the bytes that are still `byte`, after the header.
fn untouched<T>(structure: &MaybeUninit<T>, byte: u8) -> Vec<usize> {
    // SAFETY: `marked` set every byte.
    let bytes =
        unsafe { std::slice::from_raw_parts(structure.as_ptr().cast::<u8>(), size_of::<T>()) };
    (size_of::<ze_base_desc_t>()..bytes.len()).filter(|&at| bytes[at] == byte).collect()
}

#[test]
fn padding_is_left_as_it_was() {
    let mut group = marked::<ze_command_queue_group_properties_t>(0xa5);
    ok!(zeDeviceGetCommandQueueGroupProperties(Gpu::new().device, &mut 1, group.as_mut_ptr()));
    // In C, four bytes follow `flags` at 16, and four follow `numQueues` at 32.
    assert_eq!(untouched(&group, 0xa5), [20, 21, 22, 23, 36, 37, 38, 39]);

    let mut nested = marked::<zes_device_properties_t>(0xa5);
    ok!(zesDeviceGetProperties(Gpu::new().device, nested.as_mut_ptr()));
    assert_eq!(untouched(&nested, 0xa5)[..4], [20, 21, 22, 23]);
}

#[test]
fn each_chained_output_is_filled() {
    let device = Gpu::new().device;
    macro_rules! filled {
        ($query:ident: $head:ident, $($link:ident)*) => {$({
            let mut link = marked::<$link>(0xa5);
            let mut head = $head { pNext: link.as_mut_ptr().cast(), ..Default::default() };
            ok!($query(device, &mut head));
            assert!(!untouched(&link, 0xa5).contains(&16), stringify!($link));
        })*};
    }
    filled!(zeDeviceGetProperties: ze_device_properties_t,
        ze_device_event_properties_t ze_device_luid_ext_properties_t ze_rtas_device_exp_properties_t
        ze_rtas_device_ext_properties_t ze_mutable_command_list_exp_properties_t
        ze_record_replay_graph_ext_properties_t ze_device_readonly_memory_ext_properties_t
        ze_event_query_kernel_timestamps_ext_properties_t);
    filled!(zeDeviceGetComputeProperties: ze_device_compute_properties_t,
        ze_device_compute_dotproduct_ext_properties_t);
    filled!(zeDeviceGetModuleProperties: ze_device_module_properties_t,
        ze_device_raytracing_ext_properties_t ze_scheduling_hint_exp_properties_t);
    filled!(zeDeviceGetImageProperties: ze_device_image_properties_t,
        ze_device_pitched_alloc_exp_properties_t ze_pitched_alloc_2dimage_linear_pitch_exp_info_t);
    filled!(zesDeviceGetProperties: zes_device_properties_t, zes_device_ext_properties_t);
}

#[test]
fn what_cannot_be_skipped_is_refused_by_name() {
    let context = Gpu::new().context;
    for &(stype, name) in REFUSED {
        let mut link = ze_base_desc_t { stype, pNext: null_mut() };
        let mut unknown = ze_base_desc_t { stype: 0x7fff_0001, pNext: (&raw mut link).cast() };
        let desc =
            ze_host_mem_alloc_desc_t { pNext: (&raw mut unknown).cast(), ..Default::default() };
        refused!(UNSUPPORTED_FEATURE, name, zeMemAllocHost(context, &desc, 8, 0, &mut null_mut()));
    }
}

#[test]
fn a_wild_or_endless_chain_is_survived() {
    let gpu = Gpu::new();
    let mut endless = ze_base_desc_t { stype: 0x7fff_0001, pNext: null_mut() };
    endless.pNext = (&raw mut endless).cast();
    for pNext in [endless.pNext, 0x1000 as *mut c_void, usize::MAX as *mut c_void] {
        let desc = ze_context_desc_t { pNext, ..Default::default() };
        ok!(zeContextCreate(gpu.driver, &desc, &mut Default::default()));
    }
}

#[test]
fn system_memory_keeps_its_address_and_its_bytes() {
    #[repr(align(4096))]
    struct Page([u8; 4096]);
    let (context, mut page) = (Gpu::new().context, Box::new(Page([9; 4096])));
    let pSystemMemory: *mut c_void = page.0.as_mut_ptr().cast();
    let mut system =
        ze_external_memmap_sysmem_ext_desc_t { pSystemMemory, size: 4096, ..Default::default() };
    let desc = ze_host_mem_alloc_desc_t { pNext: (&raw mut system).cast(), ..Default::default() };
    for _ in 0..2 {
        let mapped: *mut c_void = get!(zeMemAllocHost(context, &desc, 4096, 0));
        let mut properties = Default::default();
        ok!(zeMemGetAllocProperties(context, mapped, &mut properties, null_mut()));
        assert_eq!((mapped, properties.r#type), (pSystemMemory, ZE_MEMORY_TYPE_HOST_IMPORTED));
        refused!(
            INVALID_ARGUMENT,
            "overlap",
            zeMemAllocHost(context, &desc, 4096, 0, &mut null_mut())
        );
        ok!(zeMemFree(context, mapped));
    }
    assert_eq!(page.0, [9; 4096]);
}

#[test]
fn a_handle_can_travel_as_a_descriptor() {
    let gpu = Gpu::new();
    let mut export = ze_external_memory_export_desc_t::default();
    let desc = ze_host_mem_alloc_desc_t { pNext: (&raw mut export).cast(), ..Default::default() };
    let words = Words(get!(zeMemAllocHost(gpu.context, &desc, 64, 0)));
    let handle = get!(zeMemGetIpcHandleWithProperties(gpu.context, words.0, null_mut()));
    let descriptor = get!(zeMemGetFileDescriptorFromIpcHandleExp(gpu.context, handle));
    let rebuilt = get!(zeMemGetIpcHandleFromFileDescriptorExp(gpu.context, descriptor));
    let opened = Words(get!(zeMemOpenIpcHandle(gpu.context, gpu.device, rebuilt, 0)));
    let list = gpu.immediate();
    fill(list, opened, 6, NO_EVENT, &[]);
    ok!(zeCommandListHostSynchronize(list, FOREVER));
    assert_eq!(words.read(), [6; 8]);
    refused!(INVALID_ARGUMENT, "only zeMemCloseIpcHandle", zeMemFree(gpu.context, opened.0));
    ok!(zeMemCloseIpcHandle(gpu.context, opened.0));
    ok!(zeMemPutIpcHandle(gpu.context, handle));
}
