//! The one list of tables and functions.

/// Hands the list to another macro. Each table is under its getter's name, and each slot follows
/// the minor version that added it. Those that we use, and no others, have their parameters.
#[macro_export]
macro_rules! with_functions {
($then:ident) => { $then! {
    zeGetGlobalProcAddrTable {
        0 zeInit(flags: u32);
        10 zeInitDrivers(count: *mut u32, drivers: *mut ze_driver_handle_t,
            desc: *const ze_init_driver_type_desc_t);
    }
    zeGetDriverProcAddrTable {
        0 zeDriverGet(count: *mut u32, drivers: *mut ze_driver_handle_t);
        0 zeDriverGetApiVersion(driver: ze_driver_handle_t, version: *mut u32);
        0 zeDriverGetProperties(driver: ze_driver_handle_t,
            properties: *mut ze_driver_properties_t);
        0 zeDriverGetIpcProperties(driver: ze_driver_handle_t,
            properties: *mut ze_driver_ipc_properties_t);
        0 zeDriverGetExtensionProperties(driver: ze_driver_handle_t, count: *mut u32,
            properties: *mut ze_driver_extension_properties_t);
        1 zeDriverGetExtensionFunctionAddress(driver: ze_driver_handle_t, name: *const c_char,
            address: *mut *mut c_void);
        6 zeDriverGetLastErrorDescription(driver: ze_driver_handle_t, text: *mut *const c_char);
        13 zeDriverRTASFormatCompatibilityCheckExt;
    }
    zeGetDriverExpProcAddrTable {
        7 zeDriverRTASFormatCompatibilityCheckExp;
    }
    zeGetDeviceProcAddrTable {
        0 zeDeviceGet(driver: ze_driver_handle_t, count: *mut u32,
            devices: *mut ze_device_handle_t);
        0 zeDeviceGetSubDevices(device: ze_device_handle_t, count: *mut u32,
            devices: *mut ze_device_handle_t);
        0 zeDeviceGetProperties(device: ze_device_handle_t,
            properties: *mut ze_device_properties_t);
        0 zeDeviceGetComputeProperties(device: ze_device_handle_t,
            properties: *mut ze_device_compute_properties_t);
        0 zeDeviceGetModuleProperties(device: ze_device_handle_t,
            properties: *mut ze_device_module_properties_t);
        0 zeDeviceGetCommandQueueGroupProperties(device: ze_device_handle_t, count: *mut u32,
            properties: *mut ze_command_queue_group_properties_t);
        0 zeDeviceGetMemoryProperties(device: ze_device_handle_t, count: *mut u32,
            properties: *mut ze_device_memory_properties_t);
        0 zeDeviceGetMemoryAccessProperties(device: ze_device_handle_t,
            properties: *mut ze_device_memory_access_properties_t);
        0 zeDeviceGetCacheProperties(device: ze_device_handle_t, count: *mut u32,
            properties: *mut ze_device_cache_properties_t);
        0 zeDeviceGetImageProperties(device: ze_device_handle_t,
            properties: *mut ze_device_image_properties_t);
        0 zeDeviceGetExternalMemoryProperties(device: ze_device_handle_t,
            properties: *mut ze_device_external_memory_properties_t);
        0 zeDeviceGetP2PProperties(device: ze_device_handle_t, peer: ze_device_handle_t,
            properties: *mut ze_device_p2p_properties_t);
        0 zeDeviceCanAccessPeer(device: ze_device_handle_t, peer: ze_device_handle_t,
            answer: *mut u8);
        0 zeDeviceGetStatus(device: ze_device_handle_t);
        1 zeDeviceGetGlobalTimestamps(device: ze_device_handle_t, host_time: *mut u64,
            device_time: *mut u64);
        2 zeDeviceReserveCacheExt; 2 zeDeviceSetCacheAdviceExt;
        3 zeDevicePciGetPropertiesExt(device: ze_device_handle_t,
            properties: *mut ze_pci_ext_properties_t);
        7 zeDeviceGetRootDevice(device: ze_device_handle_t, root: *mut ze_device_handle_t);
        12 zeDeviceImportExternalSemaphoreExt(device: ze_device_handle_t,
            desc: *const ze_external_semaphore_ext_desc_t,
            semaphore: *mut ze_external_semaphore_ext_handle_t);
        12 zeDeviceReleaseExternalSemaphoreExt(semaphore: ze_external_semaphore_ext_handle_t);
        13 zeDeviceGetVectorWidthPropertiesExt(device: ze_device_handle_t, count: *mut u32,
            vector_width_properties: *mut ze_device_vector_width_properties_ext_t);
        14 zeDeviceSynchronize(device: ze_device_handle_t);
        15 zeDeviceGetAggregatedCopyOffloadIncrementValue(device: ze_device_handle_t,
            increment: *mut u32);
        16 zeDeviceGetRuntimeRequirements(device: ze_device_handle_t, obj_desc: *const c_void,
            size: *mut usize, requirements: *mut u8);
        16 zeDeviceGetRuntimeRequirementsKey(device: ze_device_handle_t, key: *mut *const c_char);
        16 zeDeviceValidateRuntimeRequirements(device: ze_device_handle_t, requirements: *const c_char,
            out: *mut ze_validate_runtime_requirements_output_t);
        17 zeDeviceGetCounterBasedEventMaxValue(device: ze_device_handle_t, value: *mut u64);
    }
    zeGetDeviceExpProcAddrTable {
        4 zeDeviceGetFabricVertexExp(device: ze_device_handle_t,
            vertex: *mut ze_fabric_vertex_handle_t);
    }
    zeGetFabricVertexExpProcAddrTable {
        4 zeFabricVertexGetExp(driver: ze_driver_handle_t, count: *mut u32,
            vertices: *mut ze_fabric_vertex_handle_t);
        4 zeFabricVertexGetSubVerticesExp(vertex: ze_fabric_vertex_handle_t, count: *mut u32,
            subvertices: *mut ze_fabric_vertex_handle_t);
        4 zeFabricVertexGetPropertiesExp(vertex: ze_fabric_vertex_handle_t,
            vertex_properties: *mut ze_fabric_vertex_exp_properties_t);
        4 zeFabricVertexGetDeviceExp(vertex: ze_fabric_vertex_handle_t,
            device: *mut ze_device_handle_t);
    }
    zeGetFabricEdgeExpProcAddrTable {
        4 zeFabricEdgeGetExp(vertex_a: ze_fabric_vertex_handle_t,
            vertex_b: ze_fabric_vertex_handle_t, count: *mut u32,
            edges: *mut ze_fabric_edge_handle_t);
        4 zeFabricEdgeGetVerticesExp(edge: ze_fabric_edge_handle_t,
            vertex_a: *mut ze_fabric_vertex_handle_t, vertex_b: *mut ze_fabric_vertex_handle_t);
        4 zeFabricEdgeGetPropertiesExp(edge: ze_fabric_edge_handle_t,
            edge_properties: *mut ze_fabric_edge_exp_properties_t);
    }
    zeGetContextProcAddrTable {
        0 zeContextCreate(driver: ze_driver_handle_t, desc: *const ze_context_desc_t,
            context: *mut ze_context_handle_t);
        0 zeContextDestroy(context: ze_context_handle_t);
        0 zeContextGetStatus(context: ze_context_handle_t);
        0 zeContextSystemBarrier(context: ze_context_handle_t, device: ze_device_handle_t);
        0 zeContextMakeMemoryResident(context: ze_context_handle_t, device: ze_device_handle_t,
            pointer: *const c_void, size: usize);
        0 zeContextEvictMemory(context: ze_context_handle_t, device: ze_device_handle_t,
            pointer: *const c_void, size: usize);
        0 zeContextMakeImageResident(context: ze_context_handle_t, device: ze_device_handle_t,
            image: ze_image_handle_t);
        0 zeContextEvictImage(context: ze_context_handle_t, device: ze_device_handle_t,
            image: ze_image_handle_t);
        1 zeContextCreateEx(driver: ze_driver_handle_t, desc: *const ze_context_desc_t, count: u32,
            devices: *const ze_device_handle_t, context: *mut ze_context_handle_t);
    }
    zeGetMemProcAddrTable {
        0 zeMemAllocShared(context: ze_context_handle_t,
            device_desc: *const ze_device_mem_alloc_desc_t,
            host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize,
            device: ze_device_handle_t, pointer: *mut *mut c_void);
        0 zeMemAllocDevice(context: ze_context_handle_t, desc: *const ze_device_mem_alloc_desc_t,
            size: usize, alignment: usize, device: ze_device_handle_t, pointer: *mut *mut c_void);
        0 zeMemAllocHost(context: ze_context_handle_t, desc: *const ze_host_mem_alloc_desc_t,
            size: usize, alignment: usize, pointer: *mut *mut c_void);
        0 zeMemFree(context: ze_context_handle_t, pointer: *mut c_void);
        0 zeMemGetAllocProperties(context: ze_context_handle_t, pointer: *const c_void,
            properties: *mut ze_memory_allocation_properties_t, device: *mut ze_device_handle_t);
        0 zeMemGetAddressRange(context: ze_context_handle_t, pointer: *const c_void,
            base: *mut *mut c_void, size: *mut usize);
        0 zeMemGetIpcHandle(context: ze_context_handle_t, pointer: *const c_void,
            ipc_handle: *mut ze_ipc_mem_handle_t);
        0 zeMemOpenIpcHandle(context: ze_context_handle_t, device: ze_device_handle_t,
            handle: ze_ipc_mem_handle_t, flags: u32, pointer: *mut *mut c_void);
        0 zeMemCloseIpcHandle(context: ze_context_handle_t, pointer: *const c_void);
        3 zeMemFreeExt(context: ze_context_handle_t, desc: *const ze_memory_free_ext_desc_t,
            pointer: *mut c_void);
        6 zeMemPutIpcHandle(context: ze_context_handle_t, handle: ze_ipc_mem_handle_t);
        9 zeMemGetPitchFor2dImage(context: ze_context_handle_t, device: ze_device_handle_t,
            image_width: usize, image_height: usize, element_size_in_bytes: u32,
            row_pitch: *mut usize);
        15 zeMemGetIpcHandleWithProperties(context: ze_context_handle_t, pointer: *const c_void,
            next: *mut c_void, ipc_handle: *mut ze_ipc_mem_handle_t);
    }
    zeGetMemExpProcAddrTable {
        6 zeMemGetIpcHandleFromFileDescriptorExp(context: ze_context_handle_t, handle: u64,
            ipc_handle: *mut ze_ipc_mem_handle_t);
        6 zeMemGetFileDescriptorFromIpcHandleExp(context: ze_context_handle_t,
            ipc_handle: ze_ipc_mem_handle_t, handle: *mut u64);
        7 zeMemSetAtomicAccessAttributeExp(context: ze_context_handle_t, device: ze_device_handle_t,
            pointer: *const c_void, size: usize, attr: u32);
        7 zeMemGetAtomicAccessAttributeExp(context: ze_context_handle_t, device: ze_device_handle_t,
            pointer: *const c_void, size: usize, attr: *mut u32);
    }
    zeGetPhysicalMemProcAddrTable {
        0 zePhysicalMemCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_physical_mem_desc_t, physical_memory: *mut ze_physical_mem_handle_t);
        0 zePhysicalMemDestroy(context: ze_context_handle_t,
            physical_memory: ze_physical_mem_handle_t);
        15 zePhysicalMemGetProperties(context: ze_context_handle_t,
            physical_mem: ze_physical_mem_handle_t,
            mem_properties: *mut ze_physical_mem_properties_t);
    }
    zeGetVirtualMemProcAddrTable {
        0 zeVirtualMemReserve(context: ze_context_handle_t, start: *const c_void, size: usize,
            pointer: *mut *mut c_void);
        0 zeVirtualMemFree(context: ze_context_handle_t, pointer: *const c_void, size: usize);
        0 zeVirtualMemQueryPageSize(context: ze_context_handle_t, device: ze_device_handle_t,
            size: usize, pagesize: *mut usize);
        0 zeVirtualMemMap(context: ze_context_handle_t, pointer: *const c_void, size: usize,
            physical_memory: ze_physical_mem_handle_t, offset: usize, access: u32);
        0 zeVirtualMemUnmap(context: ze_context_handle_t, pointer: *const c_void, size: usize);
        0 zeVirtualMemSetAccessAttribute(context: ze_context_handle_t, pointer: *const c_void,
            size: usize, access: u32);
        0 zeVirtualMemGetAccessAttribute(context: ze_context_handle_t, pointer: *const c_void,
            size: usize, access: *mut u32, out_size: *mut usize);
    }
    zeGetCommandQueueProcAddrTable {
        0 zeCommandQueueCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_command_queue_desc_t, queue: *mut ze_command_queue_handle_t);
        0 zeCommandQueueDestroy(queue: ze_command_queue_handle_t);
        0 zeCommandQueueExecuteCommandLists(queue: ze_command_queue_handle_t, count: u32,
            lists: *const ze_command_list_handle_t, fence: ze_fence_handle_t);
        0 zeCommandQueueSynchronize(queue: ze_command_queue_handle_t, timeout: u64);
        9 zeCommandQueueGetOrdinal(queue: ze_command_queue_handle_t, ordinal: *mut u32);
        9 zeCommandQueueGetIndex(queue: ze_command_queue_handle_t, index: *mut u32);
        17 zeCommandQueueGetFlags(queue: ze_command_queue_handle_t, flags: *mut u32);
        17 zeCommandQueueGetMode(queue: ze_command_queue_handle_t, mode: *mut u32);
        17 zeCommandQueueGetPriority(queue: ze_command_queue_handle_t, priority: *mut u32);
    }
    zeGetCommandListProcAddrTable {
        0 zeCommandListCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_command_list_desc_t, list: *mut ze_command_list_handle_t);
        0 zeCommandListCreateImmediate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_command_queue_desc_t, list: *mut ze_command_list_handle_t);
        0 zeCommandListDestroy(list: ze_command_list_handle_t);
        0 zeCommandListClose(list: ze_command_list_handle_t);
        0 zeCommandListReset(list: ze_command_list_handle_t);
        0 zeCommandListAppendWriteGlobalTimestamp(list: ze_command_list_handle_t, to: *mut u64,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendBarrier(list: ze_command_list_handle_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryRangesBarrier(list: ze_command_list_handle_t, count: u32,
            sizes: *const usize, ranges: *const *const c_void, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryCopy(list: ze_command_list_handle_t, to: *mut c_void,
            from: *const c_void, size: usize, signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryFill(list: ze_command_list_handle_t, to: *mut c_void,
            pattern: *const c_void, pattern_size: usize, size: usize, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryCopyRegion(list: ze_command_list_handle_t, to: *mut c_void,
            to_region: *const ze_copy_region_t, to_pitch: u32, to_slice_pitch: u32,
            from: *const c_void, from_region: *const ze_copy_region_t, from_pitch: u32,
            from_slice_pitch: u32, signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryCopyFromContext(list: ze_command_list_handle_t, to: *mut c_void,
            context: ze_context_handle_t, from: *const c_void, size: usize,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendImageCopy(list: ze_command_list_handle_t,
            dst_image: ze_image_handle_t, src_image: ze_image_handle_t,
            signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        0 zeCommandListAppendImageCopyRegion(list: ze_command_list_handle_t,
            dst_image: ze_image_handle_t, src_image: ze_image_handle_t,
            dst_region: *const ze_image_region_t, src_region: *const ze_image_region_t,
            signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        0 zeCommandListAppendImageCopyToMemory(list: ze_command_list_handle_t,
            dstptr: *mut c_void, src_image: ze_image_handle_t, src_region: *const ze_image_region_t,
            signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        0 zeCommandListAppendImageCopyFromMemory(list: ze_command_list_handle_t,
            dst_image: ze_image_handle_t, srcptr: *const c_void,
            dst_region: *const ze_image_region_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendMemoryPrefetch(list: ze_command_list_handle_t, pointer: *const c_void,
            size: usize);
        0 zeCommandListAppendMemAdvise(list: ze_command_list_handle_t, device: ze_device_handle_t,
            pointer: *const c_void, size: usize, advice: u32);
        0 zeCommandListAppendSignalEvent(list: ze_command_list_handle_t, event: ze_event_handle_t);
        0 zeCommandListAppendWaitOnEvents(list: ze_command_list_handle_t, count: u32,
            events: *const ze_event_handle_t);
        0 zeCommandListAppendEventReset(list: ze_command_list_handle_t, event: ze_event_handle_t);
        0 zeCommandListAppendQueryKernelTimestamps(list: ze_command_list_handle_t, count: u32,
            events: *const ze_event_handle_t, to: *mut c_void, offsets: *const usize,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendLaunchKernel(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendLaunchCooperativeKernel(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendLaunchKernelIndirect(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        0 zeCommandListAppendLaunchMultipleKernelsIndirect(list: ze_command_list_handle_t,
            count: u32, kernels: *const ze_kernel_handle_t, launches: *const u32,
            groups: *const ze_group_count_t, signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        3 zeCommandListAppendImageCopyToMemoryExt(list: ze_command_list_handle_t,
            dstptr: *mut c_void, src_image: ze_image_handle_t, src_region: *const ze_image_region_t,
            dest_row_pitch: u32, dest_slice_pitch: u32, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        3 zeCommandListAppendImageCopyFromMemoryExt(list: ze_command_list_handle_t,
            dst_image: ze_image_handle_t, srcptr: *const c_void,
            dst_region: *const ze_image_region_t, src_row_pitch: u32, src_slice_pitch: u32,
            signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        6 zeCommandListHostSynchronize(list: ze_command_list_handle_t, timeout: u64);
        9 zeCommandListGetDeviceHandle(list: ze_command_list_handle_t,
            device: *mut ze_device_handle_t);
        9 zeCommandListGetContextHandle(list: ze_command_list_handle_t,
            context: *mut ze_context_handle_t);
        9 zeCommandListGetOrdinal(list: ze_command_list_handle_t, ordinal: *mut u32);
        9 zeCommandListImmediateGetIndex(list: ze_command_list_handle_t, index: *mut u32);
        9 zeCommandListIsImmediate(list: ze_command_list_handle_t, answer: *mut u8);
        12 zeCommandListAppendSignalExternalSemaphoreExt(list: ze_command_list_handle_t, count: u32,
            semaphores: *const ze_external_semaphore_ext_handle_t,
            values: *const ze_external_semaphore_signal_params_ext_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        12 zeCommandListAppendWaitExternalSemaphoreExt(list: ze_command_list_handle_t, count: u32,
            semaphores: *const ze_external_semaphore_ext_handle_t,
            values: *const ze_external_semaphore_wait_params_ext_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        14 zeCommandListAppendLaunchKernelWithParameters(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, next: *const c_void,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        14 zeCommandListAppendLaunchKernelWithArguments(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: ze_group_count_t, group_size: ze_group_size_t,
            arguments: *const *const c_void, next: *const c_void, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        16 zeCommandListAppendMemoryCopyWithParameters(list: ze_command_list_handle_t,
            to: *mut c_void, from: *const c_void, size: usize, next: *const c_void,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        16 zeCommandListAppendMemoryFillWithParameters(list: ze_command_list_handle_t,
            to: *mut c_void, pattern: *const c_void, pattern_size: usize, size: usize,
            next: *const c_void, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        16 zeCommandListImmediateAppendCommandListsWithParameters(list: ze_command_list_handle_t,
            count: u32, lists: *const ze_command_list_handle_t, next: *const c_void,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
        17 zeCommandListGetFlags(list: ze_command_list_handle_t, flags: *mut u32);
        17 zeCommandListImmediateGetFlags(list: ze_command_list_handle_t, flags: *mut u32);
        17 zeCommandListImmediateGetMode(list: ze_command_list_handle_t, mode: *mut u32);
        17 zeCommandListImmediateGetPriority(list: ze_command_list_handle_t, priority: *mut u32);
        17 zeCommandListBeginGraphCaptureExt(list: ze_command_list_handle_t, next: *const c_void);
        17 zeCommandListBeginCaptureIntoGraphExt(list: ze_command_list_handle_t,
            graph: ze_graph_handle_t, next: *const c_void);
        17 zeCommandListIsGraphCaptureEnabledExt(list: ze_command_list_handle_t);
        17 zeCommandListEndGraphCaptureExt(list: ze_command_list_handle_t, next: *const c_void,
            graph: *mut ze_graph_handle_t);
        17 zeCommandListGetGraphExt(list: ze_command_list_handle_t, graph: *mut ze_graph_handle_t);
        17 zeCommandListAppendGraphExt(list: ze_command_list_handle_t,
            graph: ze_executable_graph_handle_t, next: *const c_void, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t);
        17 zeCommandListAppendHostFunction(list: ze_command_list_handle_t,
            function: Option<ze_host_function_callback_t>, data: *mut c_void, next: *const c_void,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t);
    }
    zeGetCommandListExpProcAddrTable {
        9 zeCommandListCreateCloneExp(list: ze_command_list_handle_t,
            clone: *mut ze_command_list_handle_t);
        9 zeCommandListImmediateAppendCommandListsExp(list: ze_command_list_handle_t, count: u32,
            lists: *const ze_command_list_handle_t, signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t);
        9 zeCommandListGetNextCommandIdExp(list: ze_command_list_handle_t,
            desc: *const ze_mutable_command_id_exp_desc_t, id: *mut u64);
        9 zeCommandListUpdateMutableCommandsExp(list: ze_command_list_handle_t,
            desc: *const ze_mutable_commands_exp_desc_t);
        9 zeCommandListUpdateMutableCommandSignalEventExp(list: ze_command_list_handle_t, id: u64,
            signal: ze_event_handle_t);
        9 zeCommandListUpdateMutableCommandWaitEventsExp(list: ze_command_list_handle_t, id: u64,
            count: u32, waits: *const ze_event_handle_t);
        10 zeCommandListGetNextCommandIdWithKernelsExp(list: ze_command_list_handle_t,
            desc: *const ze_mutable_command_id_exp_desc_t, count: u32,
            kernels: *const ze_kernel_handle_t, id: *mut u64);
        10 zeCommandListUpdateMutableCommandKernelsExp(list: ze_command_list_handle_t, count: u32,
            ids: *const u64, kernels: *const ze_kernel_handle_t);
        17 zeCommandListIsMutableExp(list: ze_command_list_handle_t, answer: *mut u8);
    }
    zeGetGraphProcAddrTable {
        17 zeGraphCreateExt(context: ze_context_handle_t, next: *const c_void,
            graph: *mut ze_graph_handle_t);
        17 zeGraphGetPrimaryCommandListExt(graph: ze_graph_handle_t,
            list: *mut ze_command_list_handle_t);
        17 zeGraphSetDestructionCallbackExt(graph: ze_graph_handle_t,
            function: Option<ze_host_function_callback_t>, data: *mut c_void, next: *const c_void);
        17 zeGraphInstantiateExt(graph: ze_graph_handle_t, next: *const c_void,
            executable: *mut ze_executable_graph_handle_t);
        17 zeGraphIsEmptyExt(graph: ze_graph_handle_t);
        17 zeGraphDumpContentsExt(graph: ze_graph_handle_t, path: *const c_char,
            next: *const c_void);
        17 zeGraphDestroyExt(graph: ze_graph_handle_t);
    }
    zeGetExecutableGraphProcAddrTable {
        17 zeExecutableGraphGetSourceGraphExt(graph: ze_executable_graph_handle_t,
            source: *mut ze_graph_handle_t);
        17 zeExecutableGraphDestroyExt(graph: ze_executable_graph_handle_t);
    }
    zeGetFenceProcAddrTable {
        0 zeFenceCreate(queue: ze_command_queue_handle_t, desc: *const ze_fence_desc_t,
            fence: *mut ze_fence_handle_t);
        0 zeFenceDestroy(fence: ze_fence_handle_t);
        0 zeFenceHostSynchronize(fence: ze_fence_handle_t, timeout: u64);
        0 zeFenceQueryStatus(fence: ze_fence_handle_t);
        0 zeFenceReset(fence: ze_fence_handle_t);
    }
    zeGetEventPoolProcAddrTable {
        0 zeEventPoolCreate(context: ze_context_handle_t, desc: *const ze_event_pool_desc_t,
            count: u32, devices: *const ze_device_handle_t, pool: *mut ze_event_pool_handle_t);
        0 zeEventPoolDestroy(pool: ze_event_pool_handle_t);
        0 zeEventPoolGetIpcHandle(pool: ze_event_pool_handle_t,
            ipc: *mut ze_ipc_event_pool_handle_t);
        0 zeEventPoolOpenIpcHandle(context: ze_context_handle_t, ipc: ze_ipc_event_pool_handle_t,
            pool: *mut ze_event_pool_handle_t);
        0 zeEventPoolCloseIpcHandle(pool: ze_event_pool_handle_t);
        6 zeEventPoolPutIpcHandle(context: ze_context_handle_t, ipc: ze_ipc_event_pool_handle_t);
        9 zeEventPoolGetContextHandle(pool: ze_event_pool_handle_t,
            context: *mut ze_context_handle_t);
        9 zeEventPoolGetFlags(pool: ze_event_pool_handle_t, flags: *mut u32);
    }
    zeGetEventProcAddrTable {
        0 zeEventCreate(pool: ze_event_pool_handle_t, desc: *const ze_event_desc_t,
            event: *mut ze_event_handle_t);
        0 zeEventDestroy(event: ze_event_handle_t);
        0 zeEventHostSignal(event: ze_event_handle_t);
        0 zeEventHostSynchronize(event: ze_event_handle_t, timeout: u64);
        0 zeEventQueryStatus(event: ze_event_handle_t);
        0 zeEventHostReset(event: ze_event_handle_t);
        0 zeEventQueryKernelTimestamp(event: ze_event_handle_t,
            times: *mut ze_kernel_timestamp_result_t);
        6 zeEventQueryKernelTimestampsExt(event: ze_event_handle_t, device: ze_device_handle_t,
            count: *mut u32,
            results: *mut ze_event_query_kernel_timestamps_results_ext_properties_t);
        9 zeEventGetEventPool(event: ze_event_handle_t, pool: *mut ze_event_pool_handle_t);
        9 zeEventGetSignalScope(event: ze_event_handle_t, scope: *mut u32);
        9 zeEventGetWaitScope(event: ze_event_handle_t, scope: *mut u32);
        15 zeEventCounterBasedCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_event_counter_based_desc_t, event: *mut ze_event_handle_t);
        15 zeEventCounterBasedGetIpcHandle(event: ze_event_handle_t,
            ipc: *mut ze_ipc_event_counter_based_handle_t);
        15 zeEventCounterBasedOpenIpcHandle(context: ze_context_handle_t,
            ipc: ze_ipc_event_counter_based_handle_t, event: *mut ze_event_handle_t);
        15 zeEventCounterBasedCloseIpcHandle(event: ze_event_handle_t);
        15 zeEventCounterBasedGetDeviceAddress(event: ze_event_handle_t, completion: *mut u64,
            address: *mut u64);
        17 zeEventGetCounterBasedFlags(event: ze_event_handle_t, flags: *mut u32);
    }
    zeGetEventExpProcAddrTable {
        2 zeEventQueryTimestampsExp(event: ze_event_handle_t, device: ze_device_handle_t,
            count: *mut u32, times: *mut ze_kernel_timestamp_result_t);
    }
    zeGetModuleProcAddrTable {
        0 zeModuleCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_module_desc_t, module: *mut ze_module_handle_t,
            log: *mut ze_module_build_log_handle_t);
        0 zeModuleDestroy(module: ze_module_handle_t);
        0 zeModuleDynamicLink(count: u32, modules: *const ze_module_handle_t,
            log: *mut ze_module_build_log_handle_t);
        0 zeModuleGetNativeBinary(module: ze_module_handle_t, size: *mut usize, binary: *mut u8);
        0 zeModuleGetGlobalPointer(module: ze_module_handle_t, name: *const c_char,
            size: *mut usize, pointer: *mut *mut c_void);
        0 zeModuleGetKernelNames(module: ze_module_handle_t, count: *mut u32,
            names: *mut *const c_char);
        0 zeModuleGetProperties(module: ze_module_handle_t,
            properties: *mut ze_module_properties_t);
        0 zeModuleGetFunctionPointer(module: ze_module_handle_t, name: *const c_char,
            pointer: *mut *mut c_void);
        3 zeModuleInspectLinkageExt(desc: *const ze_linkage_inspection_ext_desc_t, count: u32,
            modules: *const ze_module_handle_t, log: *mut ze_module_build_log_handle_t);
    }
    zeGetModuleBuildLogProcAddrTable {
        0 zeModuleBuildLogDestroy(log: ze_module_build_log_handle_t);
        0 zeModuleBuildLogGetString(log: ze_module_build_log_handle_t, size: *mut usize,
            text: *mut c_char);
    }
    zeGetKernelProcAddrTable {
        0 zeKernelCreate(module: ze_module_handle_t, desc: *const ze_kernel_desc_t,
            kernel: *mut ze_kernel_handle_t);
        0 zeKernelDestroy(kernel: ze_kernel_handle_t);
        0 zeKernelSetCacheConfig(kernel: ze_kernel_handle_t, flags: u32);
        0 zeKernelSetGroupSize(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32);
        0 zeKernelSuggestGroupSize(kernel: ze_kernel_handle_t, global_x: u32, global_y: u32,
            global_z: u32, x: *mut u32, y: *mut u32, z: *mut u32);
        0 zeKernelSuggestMaxCooperativeGroupCount(kernel: ze_kernel_handle_t, count: *mut u32);
        0 zeKernelSetArgumentValue(kernel: ze_kernel_handle_t, index: u32, size: usize,
            value: *const c_void);
        0 zeKernelSetIndirectAccess(kernel: ze_kernel_handle_t, flags: u32);
        0 zeKernelGetIndirectAccess(kernel: ze_kernel_handle_t, flags: *mut u32);
        0 zeKernelGetSourceAttributes(kernel: ze_kernel_handle_t, size: *mut u32,
            text: *mut *mut c_char);
        0 zeKernelGetProperties(kernel: ze_kernel_handle_t,
            properties: *mut ze_kernel_properties_t);
        0 zeKernelGetName(kernel: ze_kernel_handle_t, size: *mut usize, name: *mut c_char);
    }
    zeGetKernelExpProcAddrTable {
        1 zeKernelSetGlobalOffsetExp(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32);
        2 zeKernelSchedulingHintExp(kernel: ze_kernel_handle_t,
            hint: *const ze_scheduling_hint_exp_desc_t);
        11 zeKernelGetBinaryExp;
        14 zeKernelGetAllocationPropertiesExp(kernel: ze_kernel_handle_t, count: *mut u32,
            properties: *mut ze_kernel_allocation_exp_properties_t);
    }
    zeGetImageProcAddrTable {
        0 zeImageGetProperties(device: ze_device_handle_t, desc: *const ze_image_desc_t,
            image_properties: *mut ze_image_properties_t);
        0 zeImageCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_image_desc_t, image: *mut ze_image_handle_t);
        0 zeImageDestroy(image: ze_image_handle_t);
        3 zeImageGetAllocPropertiesExt(context: ze_context_handle_t, image: ze_image_handle_t,
            image_alloc_properties: *mut ze_image_allocation_ext_properties_t);
        5 zeImageViewCreateExt(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_image_desc_t, image: ze_image_handle_t,
            image_view: *mut ze_image_handle_t);
    }
    zeGetImageExpProcAddrTable {
        2 zeImageGetMemoryPropertiesExp(image: ze_image_handle_t,
            memory_properties: *mut ze_image_memory_properties_exp_t);
        2 zeImageViewCreateExp(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_image_desc_t, image: ze_image_handle_t,
            image_view: *mut ze_image_handle_t);
        9 zeImageGetDeviceOffsetExp(image: ze_image_handle_t, device_offset: *mut u64);
    }
    zeGetSamplerProcAddrTable {
        0 zeSamplerCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_sampler_desc_t, sampler: *mut ze_sampler_handle_t);
        0 zeSamplerDestroy(sampler: ze_sampler_handle_t);
    }
    zesGetGlobalProcAddrTable {
        5 zesInit(flags: u32);
    }
    zesGetDriverProcAddrTable {
        0 zesDriverEventListen; 1 zesDriverEventListenEx;
        5 zesDriverGet(count: *mut u32, drivers: *mut zes_driver_handle_t);
        8 zesDriverGetExtensionProperties(driver: zes_driver_handle_t, count: *mut u32,
            extension_properties: *mut zes_driver_extension_properties_t);
    }
    zesGetDriverExpProcAddrTable {
        9 zesDriverGetDeviceByUuidExp(driver: zes_driver_handle_t, uuid: zes_uuid_t,
            device: *mut zes_device_handle_t, on_subdevice: *mut u8, subdevice: *mut u32);
    }
    zesGetDeviceProcAddrTable {
        0 zesDeviceGetProperties(device: zes_device_handle_t,
            properties: *mut zes_device_properties_t);
        0 zesDeviceGetState(device: zes_device_handle_t, state: *mut zes_device_state_t);
        0 zesDeviceReset;
        0 zesDeviceProcessesGetState(device: zes_device_handle_t, count: *mut u32,
            processes: *mut zes_process_state_t);
        0 zesDevicePciGetProperties(device: zes_device_handle_t,
            properties: *mut zes_pci_properties_t);
        0 zesDevicePciGetState; 0 zesDevicePciGetBars;
        0 zesDevicePciGetStats;
        0 zesDeviceEnumDiagnosticTestSuites(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumEngineGroups(device: zes_device_handle_t, count: *mut u32,
            engine: *mut zes_engine_handle_t);
        0 zesDeviceEventRegister;
        0 zesDeviceEnumFabricPorts(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumFans(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumFirmwares(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumFrequencyDomains(device: zes_device_handle_t, count: *mut u32,
            frequency: *mut zes_freq_handle_t);
        0 zesDeviceEnumLeds(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumMemoryModules(device: zes_device_handle_t, count: *mut u32,
            memories: *mut zes_mem_handle_t);
        0 zesDeviceEnumPerformanceFactorDomains(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumPowerDomains(device: zes_device_handle_t, count: *mut u32,
            power: *mut zes_pwr_handle_t);
        0 zesDeviceGetCardPowerDomain(device: zes_device_handle_t, power: *mut zes_pwr_handle_t);
        0 zesDeviceEnumPsus(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumRasErrorSets(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumSchedulers(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumStandbyDomains(device: zes_device_handle_t, count: *mut u32,
            handles: *mut usize);
        0 zesDeviceEnumTemperatureSensors(device: zes_device_handle_t, count: *mut u32,
            temperature: *mut zes_temp_handle_t);
        4 zesDeviceEccAvailable(device: zes_device_handle_t, available: *mut u8);
        4 zesDeviceEccConfigurable(device: zes_device_handle_t, configurable: *mut u8);
        4 zesDeviceGetEccState;
        4 zesDeviceSetEccState;
        5 zesDeviceGet(driver: zes_driver_handle_t, count: *mut u32,
            devices: *mut zes_device_handle_t);
    }
    zesGetMemoryProcAddrTable {
        0 zesMemoryGetProperties(memory: zes_mem_handle_t, properties: *mut zes_mem_properties_t);
        0 zesMemoryGetState(memory: zes_mem_handle_t, state: *mut zes_mem_state_t);
        0 zesMemoryGetBandwidth;
    }
    zesGetEngineProcAddrTable {
        0 zesEngineGetProperties(engine: zes_engine_handle_t,
            properties: *mut zes_engine_properties_t);
        0 zesEngineGetActivity(engine: zes_engine_handle_t, stats: *mut zes_engine_stats_t);
    }
    zesGetFrequencyProcAddrTable {
        0 zesFrequencyGetProperties(frequency: zes_freq_handle_t,
            properties: *mut zes_freq_properties_t);
        0 zesFrequencyGetAvailableClocks(frequency: zes_freq_handle_t, count: *mut u32,
            clocks: *mut f64);
        0 zesFrequencyGetRange(frequency: zes_freq_handle_t, limits: *mut zes_freq_range_t);
        0 zesFrequencySetRange;
        0 zesFrequencyGetState(frequency: zes_freq_handle_t, state: *mut zes_freq_state_t);
        0 zesFrequencyGetThrottleTime(frequency: zes_freq_handle_t,
            throttle_time: *mut zes_freq_throttle_time_t);
        0 zesFrequencyOcGetCapabilities; 0 zesFrequencyOcGetFrequencyTarget;
        0 zesFrequencyOcSetFrequencyTarget; 0 zesFrequencyOcGetVoltageTarget;
        0 zesFrequencyOcSetVoltageTarget; 0 zesFrequencyOcSetMode; 0 zesFrequencyOcGetMode;
        0 zesFrequencyOcGetIccMax; 0 zesFrequencyOcSetIccMax; 0 zesFrequencyOcGetTjMax;
        0 zesFrequencyOcSetTjMax;
    }
    zesGetPowerProcAddrTable {
        0 zesPowerGetProperties(power: zes_pwr_handle_t, properties: *mut zes_power_properties_t);
        0 zesPowerGetEnergyCounter(power: zes_pwr_handle_t,
            energy: *mut zes_power_energy_counter_t);
        0 zesPowerGetLimits;
        0 zesPowerSetLimits; 0 zesPowerGetEnergyThreshold; 0 zesPowerSetEnergyThreshold;
    }
    zesGetTemperatureProcAddrTable {
        0 zesTemperatureGetProperties(temperature: zes_temp_handle_t,
            properties: *mut zes_temp_properties_t);
        0 zesTemperatureGetConfig; 0 zesTemperatureSetConfig;
        0 zesTemperatureGetState(temperature: zes_temp_handle_t, celsius: *mut f64);
    }

    // Older loaders refuse a driver that lacks one of these. They answer for its empty slots.
    zesGetDiagnosticsProcAddrTable {} zesGetFabricPortProcAddrTable {} zesGetFanProcAddrTable {}
    zesGetFirmwareProcAddrTable {} zesGetLedProcAddrTable {} zesGetPerformanceFactorProcAddrTable {}
    zesGetPsuProcAddrTable {} zesGetRasProcAddrTable {} zesGetSchedulerProcAddrTable {}
    zesGetStandbyProcAddrTable {} zetGetDeviceProcAddrTable {} zetGetContextProcAddrTable {}
    zetGetCommandListProcAddrTable {} zetGetKernelProcAddrTable {} zetGetModuleProcAddrTable {}
    zetGetDebugProcAddrTable {} zetGetMetricProcAddrTable {} zetGetMetricGroupProcAddrTable {}
    zetGetMetricQueryProcAddrTable {} zetGetMetricQueryPoolProcAddrTable {}
    zetGetMetricStreamerProcAddrTable {} zetGetTracerExpProcAddrTable {}
}};
}
