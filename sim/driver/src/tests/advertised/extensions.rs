//! A use of each extension.

use super::*;
use std::os::fd::{AsRawFd, FromRawFd};

pub(super) fn try_out(gpu: Gpu, extension: &str) {
    let (context, device, out) = (gpu.context, gpu.device, gpu.words());
    let own: ze_device_properties_t = get!(zeDeviceGetProperties(device));
    let memory: ze_device_memory_properties_t = get!(zeDeviceGetMemoryProperties(device, &mut 1));
    match extension.splitn(3, '_').nth(2).unwrap() {
        name @ ("image_copy"
        | "image_view"
        | "image_memory_properties"
        | "image_format_support"
        | "image_query_alloc_properties"
        | "bindless_image"
        | "srgb") => image(gpu, name, extension),
        "command_list_clone" => {
            let flags = ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE;
            let desc = ze_command_list_desc_t { flags, ..Default::default() };
            let list = get!(zeCommandListCreate(context, device, &desc));
            fill(list, out, 7, NO_EVENT, &[]);
            ok!(zeCommandListClose(list));
            execute(gpu, get!(zeCommandListCreateCloneExp(list)));
            assert_eq!(out.read(), [7; 8]);
        }
        "immediate_command_list_append" => {
            let list = gpu.list();
            fill(list, out, 7, NO_EVENT, &[]);
            execute(gpu, list);
            assert_eq!(out.read(), [7; 8]);
        }
        "event_pool_counter_based" => {
            let counter = ze_event_pool_counter_based_exp_desc_t::default();
            let desc = ze_event_pool_desc_t {
                pNext: link(&counter),
                flags: 1,
                count: 1,
                ..Default::default()
            };
            let pool = get!(zeEventPoolCreate(context, &desc, 0, null()));
            let event = get!(zeEventCreate(pool, &Default::default()));
            for value in [1, 2] {
                fill(gpu.in_order(), out, value, event, &[]);
                ok!(zeEventHostSynchronize(event, FOREVER));
                assert_eq!(out.read(), [value; 8]);
            }
        }
        name @ ("event_query_timestamps" | "event_query_kernel_timestamps") => {
            timestamps(gpu, name)
        }
        "fabric" => {
            let vertices = all(|count, all| ok!(zeFabricVertexGetExp(gpu.driver, count, all)));
            let vertex = get!(zeDeviceGetFabricVertexExp(device));
            assert_eq!((vertices[0], device), (vertex, get!(zeFabricVertexGetDeviceExp(vertex))));
        }
        "global_offset" => {
            let kernel = storing(gpu, out, 5);
            ok!(zeKernelSetGlobalOffsetExp(kernel, 2, 0, 0));
            launch(gpu, kernel, 1);
            assert_eq!(out.read()[..4], [0, 0, 5, 0]);
        }
        "kernel_allocation_properties" => {
            let kernel = storing(gpu, out, 5);
            let found =
                all(|count, all| ok!(zeKernelGetAllocationPropertiesExp(kernel, count, all)));
            assert_eq!((found[0].base, found[0].size), (out.0 as u64, 64));
        }
        name @ ("module_program" | "linkonce_odr" | "linkage_inspection") => linking(gpu, name),
        "mutable_command_list" => mutations(gpu),
        "relaxed_allocation_limits" => {
            let flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
            let old = ze_relaxed_allocation_limits_exp_desc_t { flags, ..Default::default() };
            let new = ze_relaxed_allocation_limits_ext_desc_t { flags, ..Default::default() };
            let next = if extension.contains("experimental") { link(&old) } else { link(&new) };
            let size = (own.maxMemAllocSize + 1).min(memory.totalSize / 4 * 3);
            ok!(zeMemFree(context, on_device(gpu, size as usize, next).0));
        }
        "sub_allocations" => {
            let (mut count, mut part) = (1, ze_sub_allocation_t::default());
            let parts = ze_memory_sub_allocations_exp_properties_t {
                pCount: &raw mut count,
                pSubAllocations: &raw mut part,
                ..Default::default()
            };
            let mut whole =
                ze_memory_allocation_properties_t { pNext: link(&parts), ..Default::default() };
            ok!(zeMemGetAllocProperties(context, out.0, &mut whole, null_mut()));
            assert_eq!((count, part.base, part.size), (1, out.0, 64));
        }
        "device_cache_line_size" => {
            let line: ze_device_cache_line_size_ext_t =
                chained(|out| ok!(zeDeviceGetCacheProperties(device, &mut 1, out)));
            assert!(line.cacheLineSize.is_power_of_two());
        }
        "device_ip_version" => {
            let profile = zesim_control::Profile::load(isolated::variant().unwrap()).unwrap();
            let found: ze_device_ip_version_ext_t = of_device(gpu);
            assert_eq!(found.ipVersion, profile.devices[0].ip_version);
        }
        "device_memory_properties" => {
            let more: ze_device_memory_ext_properties_t =
                chained(|out| ok!(zeDeviceGetMemoryProperties(device, &mut 1, out)));
            assert!(more.physicalSize >= memory.totalSize && more.readBandwidth > 0);
        }
        "device_usablemem_size_properties" => {
            let usable =
                || of_device::<ze_device_usablemem_size_ext_properties_t>(gpu).currUsableMemSize;
            let before = usable();
            on_device(gpu, 1 << 20, null_mut());
            assert_eq!(before - usable(), 1 << 20);
        }
        "device_vector_sizes" => {
            let widths =
                all(|count, all| ok!(zeDeviceGetVectorWidthPropertiesExt(device, count, all)));
            assert!(widths[0].native_vector_width_float > 0);
        }
        "driver_ddi_handles" => {
            // SAFETY: the extension promises that a handle begins with the address of a directory.
            let directory = unsafe { &**(context.0 as *const *const Directory) };
            assert_eq!((directory.version, directory.isValidFlag), (NEWEST_VERSION, 1));
        }
        "eu_count" => {
            let units = own.numSlices * own.numSubslicesPerSlice * own.numEUsPerSubslice;
            assert_eq!(of_device::<ze_eu_count_ext_t>(gpu).numTotalEUs, units);
        }
        "external_memmap_sysmem" => {
            #[repr(align(4096))]
            struct Page(#[allow(dead_code)] [u64; 512]);
            let page = Words(Box::into_raw(Box::new(Page([0; 512]))).cast());
            let system = ze_external_memmap_sysmem_ext_desc_t {
                pSystemMemory: page.0,
                size: 4096,
                ..Default::default()
            };
            let desc = ze_host_mem_alloc_desc_t { pNext: link(&system), ..Default::default() };
            launch(gpu, storing(gpu, Words(get!(zeMemAllocHost(context, &desc, 4096, 0))), 5), 8);
            assert_eq!(page.read(), [5; 8]);
        }
        "external_semaphores" => semaphore(gpu),
        "float_atomics" => flags::float_atomics(gpu),
        "ipc_mem_handle_type" => {
            let plain = ze_ipc_mem_handle_type_ext_desc_t { typeFlags: 1, ..Default::default() };
            let handle = get!(zeMemGetIpcHandleWithProperties(context, out.0, link(&plain)));
            launch(
                gpu,
                storing(gpu, Words(get!(zeMemOpenIpcHandle(context, device, handle, 0))), 5),
                8,
            );
            assert_eq!(out.read(), [5; 8]);
        }
        "kernel_max_group_size_properties" => {
            let kernel = COUNT.kernel(gpu, out, 1);
            let most: ze_kernel_max_group_size_properties_ext_t =
                chained(|out| ok!(zeKernelGetProperties(kernel, out)));
            assert_eq!(COUNT.run(gpu, most.maxGroupSize), u64::from(most.maxGroupSize));
        }
        "memory_free_policies" => flags::free_policies(gpu),
        "pci_properties" => {
            let pci: ze_pci_ext_properties_t = get!(zeDevicePciGetPropertiesExt(device));
            assert_eq!(pci.address.bus, 1);
        }
        "record_replay_graph" => at_once(gpu, |list| {
            assert_eq!(of_device::<ze_record_replay_graph_ext_properties_t>(gpu).graphFlags, 1);
            ok!(zeCommandListBeginGraphCaptureExt(list, null()));
            append_launch(list, COUNT.kernel(gpu, out, 1), 1);
            let graph = get!(zeCommandListEndGraphCaptureExt(list, null()));
            let runnable = get!(zeGraphInstantiateExt(graph, null()));
            for _ in 0..3 {
                ok!(zeCommandListAppendGraphExt(list, runnable, null(), NO_EVENT, 0, null()));
            }
            ok!(zeCommandListHostSynchronize(list, FOREVER));
            assert_eq!(out.read()[0], 3);
        }),
        "subgroups" => flags::sub_groups(gpu),
        "virtual_mem_readonly_properties" => read_only_pages(gpu),
        _ => panic!("nothing here uses {extension}"),
    }
}

fn timestamps(gpu: Gpu, name: &str) {
    let event = gpu.event_with(ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP);
    let (mut before, mut after) = (0, 0);
    ok!(zeDeviceGetGlobalTimestamps(gpu.device, &mut before, &mut 0));
    at_once(gpu, |list| fill(list, gpu.words(), 1, event, &[]));
    ok!(zeDeviceGetGlobalTimestamps(gpu.device, &mut after, &mut 0));
    let whole: ze_kernel_timestamp_result_t = get!(zeEventQueryKernelTimestamp(event));
    let [mut ticks, mut on_host] = [ze_kernel_timestamp_result_t::default(); 2];
    if name == "event_query_timestamps" {
        ok!(zeEventQueryTimestampsExp(event, gpu.device, &mut 1, &mut ticks));
    } else {
        assert_eq!(of_device::<ze_event_query_kernel_timestamps_ext_properties_t>(gpu).flags, 0b11);
        let mut results = ze_event_query_kernel_timestamps_results_ext_properties_t {
            pKernelTimestampsBuffer: &raw mut ticks,
            pSynchronizedTimestampsBuffer: &raw mut on_host,
            ..Default::default()
        };
        ok!(zeEventQueryKernelTimestampsExt(event, gpu.device, &mut 1, &mut results));
        assert!([before, on_host.global.kernelStart, on_host.global.kernelEnd, after].is_sorted());
    }
    assert_eq!(ticks.global.kernelEnd, whole.global.kernelEnd);
}

/// A kernel reads a variable that two other inputs define.
fn linking(gpu: Gpu, name: &str) {
    let user = Text {
        modes: "OpDecorate %value LinkageAttributes \"value\" Import",
        types: "%value = OpVariable %p_u64 CrossWorkgroup",
        body: "%read = OpLoad %u64 %value\nOpStore %out %read",
        ..Text::default()
    };
    let owner = "OpCapability Addresses\nOpCapability Linkage\nOpCapability Kernel\nOpCapability Int64\n\
        OpExtension \"SPV_KHR_linkonce_odr\"\nOpMemoryModel Physical64 OpenCL\n\
        OpDecorate %value LinkageAttributes \"value\" LinkOnceODR\n%u64 = OpTypeInt 64 0\n\
        %pointer = OpTypePointer CrossWorkgroup %u64\n%nine = OpConstant %u64 9\n\
        %value = OpVariable %pointer CrossWorkgroup %nine";
    let (user, owner) = (user.spirv(), zesim_spirv::assemble(owner).unwrap());
    if name == "linkage_inspection" {
        let flags = ZE_LINKAGE_INSPECTION_EXT_FLAG_IMPORTS;
        let desc = ze_linkage_inspection_ext_desc_t { flags, ..Default::default() };
        let (log, mut text) =
            (get!(zeModuleInspectLinkageExt(&desc, 1, &gpu.build(&user).1)), [0_u8; 999]);
        ok!(zeModuleBuildLogGetString(log, &mut text.len(), text.as_mut_ptr().cast()));
        return assert!(String::from_utf8_lossy(&text).contains("value"));
    }
    let inputs = [&user, &owner, &owner];
    let (sizes, starts) = (inputs.map(Vec::len), inputs.map(|it| it.as_ptr()));
    let program = ze_module_program_exp_desc_t {
        count: if name == "linkonce_odr" { 3 } else { 2 },
        inputSizes: sizes.as_ptr(),
        pInputModules: starts.as_ptr(),
        ..Default::default()
    };
    let desc = ze_module_desc_t { pNext: link(&program), ..Default::default() };
    let (mut module, out) = (Default::default(), gpu.words());
    ok!(zeModuleCreate(gpu.context, gpu.device, &desc, &mut module, null_mut()));
    launch(gpu, kernel_of(module, out, 1), 1);
    assert_eq!(out.read()[0], 9);
}

/// Changes each part of a launch that the device says can be changed.
fn mutations(gpu: Gpu) {
    let offered: ze_mutable_command_list_exp_properties_t = of_device(gpu);
    for flag in flags::each(offered.mutableCommandFlags) {
        let (list, out) = (graphs::mutable_list(gpu), gpu.words());
        let kernels = [storing(gpu, out, 1), storing(gpu, out, 3)];
        let [gate, open, done] = [(); 3].map(|()| gpu.event());
        ok!(zeEventHostSignal(open));
        let desc = ze_mutable_command_id_exp_desc_t { flags: flag, ..Default::default() };
        let commandId =
            get!(zeCommandListGetNextCommandIdWithKernelsExp(list, &desc, 2, kernels.as_ptr()));
        let awaited = if flag == 32 { gate } else { open };
        ok!(zeCommandListAppendLaunchKernel(
            list,
            kernels[0],
            &groups(1),
            gpu.event(),
            1,
            &awaited
        ));
        ok!(zeCommandListClose(list));
        let update = |pNext| {
            let desc = ze_mutable_commands_exp_desc_t { pNext, ..Default::default() };
            ok!(zeCommandListUpdateMutableCommandsExp(list, &desc));
        };
        let (two, pair) = (2_u64, groups(2));
        let due = match flag {
            1 => {
                update(link(&ze_mutable_kernel_argument_exp_desc_t {
                    commandId,
                    argIndex: 1,
                    argSize: 8,
                    pArgValue: untyped(&two),
                    ..Default::default()
                }));
                [2, 0]
            }
            2 => {
                update(link(&ze_mutable_group_count_exp_desc_t {
                    commandId,
                    pGroupCount: &pair,
                    ..Default::default()
                }));
                [1, 1]
            }
            4 => {
                update(link(&ze_mutable_group_size_exp_desc_t {
                    commandId,
                    groupSizeX: 2,
                    groupSizeY: 1,
                    groupSizeZ: 1,
                    ..Default::default()
                }));
                [1, 1]
            }
            8 => {
                update(link(&ze_mutable_global_offset_exp_desc_t {
                    commandId,
                    offsetX: 1,
                    ..Default::default()
                }));
                [0, 1]
            }
            16 => {
                ok!(zeCommandListUpdateMutableCommandSignalEventExp(list, commandId, done));
                [1, 0]
            }
            32 => {
                ok!(zeCommandListUpdateMutableCommandWaitEventsExp(list, commandId, 1, &open));
                [1, 0]
            }
            64 => {
                ok!(zeCommandListUpdateMutableCommandKernelsExp(list, 1, &commandId, &kernels[1]));
                [3, 0]
            }
            _ => panic!("nothing here uses the mutation {flag}"),
        };
        execute(gpu, list);
        assert_eq!(out.read()[..2], due, "mutation {flag}");
        assert_eq!(call!(zeEventQueryStatus(done)) == ze_result_t::SUCCESS, flag == 16);
    }
}

fn semaphore(gpu: Gpu) {
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { std::fs::File::from_raw_fd(libc::eventfd(0, 0)) };
    let named = ze_external_semaphore_fd_ext_desc_t { fd: file.as_raw_fd(), ..Default::default() };
    let flags = ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD;
    let desc =
        ze_external_semaphore_ext_desc_t { pNext: link(&named), flags, ..Default::default() };
    let semaphore = get!(zeDeviceImportExternalSemaphoreExt(gpu.device, &desc));
    at_once(gpu, |list| {
        let value = Default::default();
        ok!(zeCommandListAppendSignalExternalSemaphoreExt(
            list,
            1,
            &semaphore,
            &value,
            NO_EVENT,
            0,
            null()
        ));
    });
    let mut count = [0; 8];
    std::io::Read::read_exact(&mut file, &mut count).unwrap();
    assert_eq!(u64::from_ne_bytes(count), 1);
}

/// That a write there is refused is among the tests of the checks.
fn read_only_pages(gpu: Gpu) {
    let offered: ze_device_readonly_memory_ext_properties_t = of_device(gpu);
    assert_eq!(offered.readonlyCapability, ZE_DEVICE_READONLY_MEMORY_CAPABILITY_ENFORCED);
    let size = get!(zeVirtualMemQueryPageSize(gpu.context, gpu.device, 1));
    let pages = Words(get!(zeVirtualMemReserve(gpu.context, null(), size)));
    let desc = ze_physical_mem_desc_t { size, ..Default::default() };
    let physical = get!(zePhysicalMemCreate(gpu.context, gpu.device, &desc));
    ok!(zeVirtualMemMap(
        gpu.context,
        pages.0,
        size,
        physical,
        0,
        ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE
    ));
    launch(gpu, storing(gpu, pages, 5), 1);
    ok!(zeVirtualMemSetAccessAttribute(
        gpu.context,
        pages.0,
        size,
        ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
    ));
    assert_eq!(first_word(gpu, pages), 5);
}

/// Two rows of two texels of four bytes.
pub(super) fn small_image(next: *mut c_void) -> ze_image_desc_t {
    let format = ze_image_format_t { layout: 4, r#type: 2, x: 0, y: 1, z: 2, w: 3 };
    ze_image_desc_t {
        pNext: next,
        r#type: ZE_IMAGE_TYPE_2D,
        format,
        width: 2,
        height: 2,
        ..Default::default()
    }
}

fn image(gpu: Gpu, name: &str, extension: &str) {
    let (context, device, out) = (gpu.context, gpu.device, gpu.words());
    let srgb = ze_srgb_ext_desc_t { sRGB: (name == "srgb").into(), ..Default::default() };
    let bindless =
        ze_image_bindless_exp_desc_t { pNext: link(&srgb), flags: 1, ..Default::default() };
    let desc = small_image(link(&bindless));
    let mut image = get!(zeImageCreate(context, device, &desc));
    let rows = [0x80_u64, 0, 7, 0];
    at_once(gpu, |list| {
        ok!(zeCommandListAppendImageCopyFromMemoryExt(
            list,
            image,
            untyped(&rows),
            null(),
            16,
            0,
            NO_EVENT,
            0,
            null()
        ));
    });
    match name {
        "image_view" if extension.contains("experimental") => {
            image = get!(zeImageViewCreateExp(context, device, &desc, image));
        }
        "image_view" => image = get!(zeImageViewCreateExt(context, device, &desc, image)),
        "image_memory_properties" => {
            let memory: ze_image_memory_properties_exp_t =
                get!(zeImageGetMemoryPropertiesExp(image));
            assert!(memory.rowPitch >= 8 && memory.size >= 2 * memory.rowPitch);
        }
        "image_query_alloc_properties" => {
            let ids = [image, get!(zeImageCreate(context, device, &desc))].map(|image| {
                let found: ze_image_allocation_ext_properties_t =
                    get!(zeImageGetAllocPropertiesExt(context, image));
                found.id
            });
            assert_ne!(ids[0], ids[1]);
        }
        "image_format_support" => {
            let support: ze_image_format_support_ext_properties_t =
                chained(|out| ok!(zeImageGetProperties(device, &desc, out)));
            assert_eq!(support.supported, 1);
        }
        "bindless_image" | "srgb" => {
            // 128 of 255, which as sRGB stands for less.
            let due = if name == "srgb" { 0.215_86 } else { 0.501_96 };
            assert!((first_red(gpu, image) - due).abs() < 1e-4);
        }
        _ => {}
    }
    at_once(gpu, |list| {
        ok!(zeCommandListAppendImageCopyToMemoryExt(
            list,
            out.0,
            image,
            null(),
            24,
            0,
            NO_EVENT,
            0,
            null()
        ));
    });
    assert_eq!(out.read()[..4], [0x80, 0, 0, 7]);
}

pub(super) fn first_red(gpu: Gpu, image: ze_image_handle_t) -> f32 {
    let out = gpu.words();
    launch(gpu, reading(gpu, image, out), 1);
    f32::from_bits(out.read()[0] as u32)
}
