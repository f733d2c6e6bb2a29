//! Structures. `Default` gives a zeroed one with its `stype` set.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;

use crate::fields::Fields;
use crate::handles::{ze_graph_handle_t, ze_module_handle_t};

/// A structure that begins like [`ze_base_desc_t`], and so can be a link in a `pNext` chain.
pub trait Chained: Fields + Default {
    const STYPE: u32;
}

/// Our idea of a structure, for checking against the C headers.
pub struct Layout {
    pub name: &'static str,
    pub size: usize,
    pub stype: Option<u32>,
    pub offsets: &'static [(&'static str, usize)],
}

/// A name followed by `= stype` gains the fields `stype` and `pNext`.
macro_rules! structures {
    ($($name:ident $(= $stype:literal)? { $($fields:tt)* })*) => {
        $(structures!(@one $name $($stype)? { $($fields)* });)*

        pub const LAYOUTS: &[Layout] = &[$($name::LAYOUT),*];
    };
    (@one $name:ident { $($fields:tt)* }) => {
        structures!(@declare $name, None, { $($fields)* });

        impl Default for $name {
            fn default() -> Self {
                Self::ZERO
            }
        }
    };
    (@one $name:ident $stype:literal { $($fields:tt)* }) => {
        structures!(@declare $name, Some($stype), { stype: u32, pNext: *mut c_void, $($fields)* });

        impl Chained for $name {
            const STYPE: u32 = $stype;
        }

        impl Default for $name {
            fn default() -> Self {
                Self { stype: $stype, ..Self::ZERO }
            }
        }
    };
    (@declare $name:ident, $stype:expr, { $($field:ident: $type:ty),* $(,)? }) => {
        #[repr(C)]
        #[derive(Clone, Copy, Debug)]
        pub struct $name {
            $(pub $field: $type),*
        }

        impl Fields for $name {
            const IS_CHAINED: bool = Option::<u32>::is_some(&$stype);

            unsafe fn write_fields(&self, to: *mut Self) {
                // SAFETY: the caller's promise.
                unsafe { $(self.$field.write_fields(&raw mut (*to).$field);)* }
            }
        }

        impl $name {
            // SAFETY: every field is made of integers and raw pointers.
            const ZERO: Self = unsafe { std::mem::zeroed() };
            const LAYOUT: Layout = Layout {
                name: stringify!($name),
                size: size_of::<Self>(),
                stype: $stype,
                offsets: &[$((stringify!($field), offset_of!(Self, $field))),*],
            };
        }
    };
}

structures! {
    ze_base_desc_t { stype: u32, pNext: *mut c_void }

    ze_init_driver_type_desc_t = 0x2_0021 { flags: u32 }
    ze_driver_properties_t = 0x1 { uuid: [u8; 16], driverVersion: u32 }
    ze_driver_ipc_properties_t = 0x2 { flags: u32 }
    ze_driver_memory_free_ext_properties_t = 0x1_0009 { freePolicies: u32 }
    ze_driver_ddi_handles_ext_properties_t = 0x2_0027 { flags: u32 }
    ze_driver_extension_properties_t { name: [u8; 256], version: u32 }

    ze_device_properties_t = 0x3 {
        r#type: u32, vendorId: u32, deviceId: u32, flags: u32, subdeviceId: u32,
        coreClockRate: u32, maxMemAllocSize: u64, maxHardwareContexts: u32,
        maxCommandQueuePriority: u32, numThreadsPerEU: u32, physicalEUSimdWidth: u32,
        numEUsPerSubslice: u32, numSubslicesPerSlice: u32, numSlices: u32, timerResolution: u64,
        timestampValidBits: u32, kernelTimestampValidBits: u32, uuid: [u8; 16], name: [u8; 256],
    }
    ze_device_ip_version_ext_t = 0x1_000f { ipVersion: u32 }
    ze_eu_count_ext_t = 0x1_0005 { numTotalEUs: u32 }
    ze_device_usablemem_size_ext_properties_t = 0x2_0041 { currUsableMemSize: u64 }
    ze_device_compute_properties_t = 0x4 {
        maxTotalGroupSize: u32, maxGroupSizeX: u32, maxGroupSizeY: u32, maxGroupSizeZ: u32,
        maxGroupCountX: u32, maxGroupCountY: u32, maxGroupCountZ: u32, maxSharedLocalMemory: u32,
        numSubGroupSizes: u32, subGroupSizes: [u32; 8],
    }
    ze_device_module_properties_t = 0x5 {
        spirvVersionSupported: u32, flags: u32, fp16flags: u32, fp32flags: u32, fp64flags: u32,
        maxArgumentsSize: u32, printfBufferSize: u32, nativeKernelSupported: [u8; 16],
    }
    ze_float_atomic_ext_properties_t = 0x1_0003 { fp16Flags: u32, fp32Flags: u32, fp64Flags: u32 }
    ze_command_queue_group_properties_t = 0x6 {
        flags: u32, maxMemoryFillPatternSize: usize, numQueues: u32,
    }
    ze_device_memory_properties_t = 0x7 {
        flags: u32, maxClockRate: u32, maxBusWidth: u32, totalSize: u64, name: [u8; 256],
    }
    ze_device_memory_access_properties_t = 0x8 {
        hostAllocCapabilities: u32, deviceAllocCapabilities: u32,
        sharedSingleDeviceAllocCapabilities: u32, sharedCrossDeviceAllocCapabilities: u32,
        sharedSystemAllocCapabilities: u32,
    }
    ze_device_cache_properties_t = 0x9 { flags: u32, cacheSize: usize }
    ze_device_cache_line_size_ext_t = 0x2_0028 { cacheLineSize: usize }
    ze_device_image_properties_t = 0xa {
        maxImageDims1D: u32, maxImageDims2D: u32, maxImageDims3D: u32, maxImageBufferSize: u64,
        maxImageArraySlices: u32, maxSamplers: u32, maxReadImageArgs: u32, maxWriteImageArgs: u32,
    }
    ze_device_p2p_properties_t = 0xb { flags: u32 }
    ze_device_external_memory_properties_t = 0xc {
        memoryAllocationImportTypes: u32, memoryAllocationExportTypes: u32, imageImportTypes: u32,
        imageExportTypes: u32,
    }
    ze_device_luid_ext_properties_t = 0x1_000d { luid: [u8; 8], nodeMask: u32 }
    ze_event_query_kernel_timestamps_ext_properties_t = 0x1_0011 { flags: u32 }
    ze_rtas_device_exp_properties_t = 0x2_0012 {
        flags: u32, rtasFormat: u32, rtasBufferAlignment: u32,
    }
    ze_rtas_device_ext_properties_t = 0x2_0034 {
        flags: u32, rtasFormat: u32, rtasBufferAlignment: u32,
    }
    ze_device_readonly_memory_ext_properties_t = 0x1_0015 { readonlyCapability: u32 }
    ze_device_event_properties_t = 0x2_003e { flags: u32 }
    ze_mutable_command_list_exp_properties_t = 0x2_0015 {
        mutableCommandListFlags: u32, mutableCommandFlags: u32,
    }
    ze_record_replay_graph_ext_properties_t = 0x2_0047 { graphFlags: u32 }
    ze_device_raytracing_ext_properties_t = 0x1_0001 { flags: u32, maxBVHLevels: u32 }
    ze_scheduling_hint_exp_properties_t = 0x2_0003 { schedulingHintFlags: u32 }
    ze_device_compute_dotproduct_ext_properties_t = 0x2_0043 {
        dp_caps: u32, dpv4_input_types: u32, dpv4_output_types: u32, dpas_input_types: u32,
        dpas_output_types: u32, bdpas_input_types: u32, bdpas_output_types: u32,
    }
    ze_cache_reservation_ext_desc_t = 0x1_0004 { maxCacheReservationSize: usize }
    ze_device_p2p_bandwidth_exp_properties_t = 0x2_000a {
        logicalBandwidth: u32, physicalBandwidth: u32, bandwidthUnit: u32, logicalLatency: u32,
        physicalLatency: u32, latencyUnit: u32,
    }
    ze_copy_bandwidth_exp_properties_t = 0x2_0009 { copyBandwidth: u32, copyBandwidthUnit: u32 }
    ze_device_memory_ext_properties_t = 0x1_000e {
        r#type: u32, physicalSize: u64, readBandwidth: u32, writeBandwidth: u32, bandwidthUnit: u32,
    }
    ze_device_pitched_alloc_exp_properties_t = 0x2_001d {
        maxImageLinearWidth: usize, maxImageLinearHeight: usize,
    }
    ze_pitched_alloc_2dimage_linear_pitch_exp_info_t = 0x2_0038 {
        pitchAlign: usize, maxSupportedPitch: usize,
    }
    ze_device_vector_width_properties_ext_t = 0x2_0029 {
        vector_width_size: u32, preferred_vector_width_char: u32, preferred_vector_width_short: u32,
        preferred_vector_width_int: u32, preferred_vector_width_long: u32,
        preferred_vector_width_float: u32, preferred_vector_width_double: u32,
        preferred_vector_width_half: u32, native_vector_width_char: u32,
        native_vector_width_short: u32, native_vector_width_int: u32, native_vector_width_long: u32,
        native_vector_width_float: u32, native_vector_width_double: u32,
        native_vector_width_half: u32,
    }
    ze_fabric_vertex_pci_exp_address_t { domain: u32, bus: u32, device: u32, function: u32 }
    ze_fabric_vertex_exp_properties_t = 0x2_000b {
        uuid: [u8; 16], r#type: u32, remote: u8, address: ze_fabric_vertex_pci_exp_address_t,
    }
    ze_fabric_edge_exp_properties_t = 0x2_000c {
        uuid: [u8; 16], model: [u8; 256], bandwidth: u32, bandwidthUnit: u32, latency: u32,
        latencyUnit: u32, duplexity: u32,
    }
    ze_runtime_requirements_module_desc_t = 0x2_0044 { requirementsSrc: ze_module_handle_t }
    ze_runtime_requirements_graph_desc_t = 0x2_0045 { requirementsSrc: ze_graph_handle_t }
    ze_validate_runtime_requirements_output_t = 0x2_0046 { result: u32 }
    ze_pci_address_ext_t { domain: u32, bus: u32, device: u32, function: u32 }
    ze_pci_speed_ext_t { genVersion: i32, width: i32, maxBandwidth: i64 }
    ze_pci_ext_properties_t = 0x1_0008 {
        address: ze_pci_address_ext_t, maxSpeed: ze_pci_speed_ext_t,
    }

    ze_context_desc_t = 0xd { flags: u32 }
    ze_device_mem_alloc_desc_t = 0x15 { flags: u32, ordinal: u32 }
    ze_host_mem_alloc_desc_t = 0x16 { flags: u32 }
    ze_relaxed_allocation_limits_exp_desc_t = 0x2_0001 { flags: u32 }
    ze_memory_allocation_properties_t = 0x17 { r#type: u32, id: u64, pageSize: u64 }
    ze_relaxed_allocation_limits_ext_desc_t = 0x1_0016 { flags: u32 }
    ze_external_memory_export_desc_t = 0x18 { flags: u32 }
    ze_external_memory_import_fd_t = 0x19 { flags: u32, fd: i32 }
    ze_external_memory_export_fd_t = 0x1a { flags: u32, fd: i32 }
    ze_external_memmap_sysmem_ext_desc_t = 0x2_0037 { pSystemMemory: *mut c_void, size: u64 }
    ze_sub_allocation_t { base: *mut c_void, size: usize }
    ze_memory_sub_allocations_exp_properties_t = 0x2_000d {
        pCount: *mut u32, pSubAllocations: *mut ze_sub_allocation_t,
    }
    ze_ipc_mem_handle_t { data: [u8; 64] }
    ze_ipc_mem_handle_type_ext_desc_t = 0x2_003d { typeFlags: u32 }
    ze_physical_mem_desc_t = 0x20 { flags: u32, size: usize }
    ze_physical_mem_properties_t = 0x2_0040 { id: u64, size: u64 }
    ze_memory_free_ext_desc_t = 0x1_000a { freePolicy: u32 }

    ze_image_format_t { layout: u32, r#type: u32, x: u32, y: u32, z: u32, w: u32 }
    ze_image_desc_t = 0x13 {
        flags: u32, r#type: u32, format: ze_image_format_t, width: u64, height: u32, depth: u32,
        arraylevels: u32, miplevels: u32,
    }
    ze_image_region_t {
        originX: u32, originY: u32, originZ: u32, width: u32, height: u32, depth: u32,
    }
    ze_image_properties_t = 0x14 { samplerFilterFlags: u32 }
    ze_image_format_support_ext_properties_t = 0x1_0014 { supported: u8 }
    ze_image_memory_properties_exp_t = 0x2_0007 { size: u64, rowPitch: u64, slicePitch: u64 }
    ze_image_allocation_ext_properties_t = 0x1_000c { id: u64 }
    ze_image_bindless_exp_desc_t = 0x2_001e { flags: u32 }
    ze_image_pitched_exp_desc_t = 0x2_001f { ptr: *mut c_void }
    ze_custom_pitch_exp_desc_t = 0x2_0042 { rowPitch: usize, slicePitch: usize }
    ze_srgb_ext_desc_t = 0x1_0006 { sRGB: u8 }
    ze_sampler_desc_t = 0x1f { addressMode: u32, filterMode: u32, isNormalized: u8 }
    ze_command_queue_desc_t = 0xe { ordinal: u32, index: u32, flags: u32, mode: u32, priority: u32 }
    ze_command_list_desc_t = 0xf { commandQueueGroupOrdinal: u32, flags: u32 }
    ze_copy_region_t {
        originX: u32, originY: u32, originZ: u32, width: u32, height: u32, depth: u32,
    }
    ze_group_count_t { groupCountX: u32, groupCountY: u32, groupCountZ: u32 }
    ze_group_size_t { groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32 }
    ze_command_list_append_launch_kernel_param_cooperative_desc_t = 0x2_0036 { isCooperative: u8 }
    ze_fence_desc_t = 0x12 { flags: u32 }
    ze_event_pool_desc_t = 0x10 { flags: u32, count: u32 }
    ze_event_pool_counter_based_exp_desc_t = 0x2_0014 { flags: u32 }
    ze_event_desc_t = 0x11 { index: u32, signal: u32, wait: u32 }
    ze_event_counter_based_desc_t = 0x2_003a { flags: u32, signal: u32, wait: u32 }
    ze_event_counter_based_external_sync_allocation_desc_t = 0x2_003b {
        deviceAddress: *mut u64, hostAddress: *mut u64, completionValue: u64,
    }
    ze_event_counter_based_external_aggregate_storage_desc_t = 0x2_003f {
        deviceAddress: *mut u64, incrementValue: u64, completionValue: u64,
    }
    ze_ipc_event_pool_handle_t { data: [u8; 64] }
    ze_ipc_event_counter_based_handle_t { data: [u8; 64] }
    ze_external_semaphore_ext_desc_t = 0x2_0022 { flags: u32 }
    ze_external_semaphore_fd_ext_desc_t = 0x2_0024 { fd: i32 }
    ze_external_semaphore_signal_params_ext_t = 0x2_0025 { value: u64 }
    ze_external_semaphore_wait_params_ext_t = 0x2_0026 { value: u64 }
    ze_mutable_command_list_exp_desc_t = 0x2_0016 { flags: u32 }
    ze_mutable_command_id_exp_desc_t = 0x2_0017 { flags: u32 }
    ze_mutable_commands_exp_desc_t = 0x2_0018 { flags: u32 }
    ze_mutable_kernel_argument_exp_desc_t = 0x2_0019 {
        commandId: u64, argIndex: u32, argSize: usize, pArgValue: *const c_void,
    }
    ze_mutable_group_count_exp_desc_t = 0x2_001a {
        commandId: u64, pGroupCount: *const ze_group_count_t,
    }
    ze_mutable_group_size_exp_desc_t = 0x2_001b {
        commandId: u64, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32,
    }
    ze_mutable_global_offset_exp_desc_t = 0x2_001c {
        commandId: u64, offsetX: u32, offsetY: u32, offsetZ: u32,
    }
    ze_record_replay_graph_ext_dump_desc_t = 0x2_0048 { mode: u32 }
    ze_scheduling_hint_exp_desc_t = 0x2_0004 { flags: u32 }
    ze_kernel_allocation_exp_properties_t = 0x2_0039 {
        base: u64, size: usize, r#type: u32, argIndex: u32,
    }
    ze_event_query_kernel_timestamps_results_ext_properties_t = 0x1_0012 {
        pKernelTimestampsBuffer: *mut ze_kernel_timestamp_result_t,
        pSynchronizedTimestampsBuffer: *mut ze_kernel_timestamp_result_t,
    }
    ze_kernel_timestamp_data_t { kernelStart: u64, kernelEnd: u64 }
    ze_kernel_timestamp_result_t {
        global: ze_kernel_timestamp_data_t, context: ze_kernel_timestamp_data_t,
    }

    ze_module_constants_t {
        numConstants: u32, pConstantIds: *const u32, pConstantValues: *const *const c_void,
    }
    ze_module_desc_t = 0x1b {
        format: u32, inputSize: usize, pInputModule: *const u8, pBuildFlags: *const c_char,
        pConstants: *const ze_module_constants_t,
    }
    ze_module_program_exp_desc_t = 0x2_0002 {
        count: u32, inputSizes: *const usize, pInputModules: *const *const u8,
        pBuildFlags: *const *const c_char, pConstants: *const *const ze_module_constants_t,
    }
    ze_module_properties_t = 0x1c { flags: u32 }
    ze_linkage_inspection_ext_desc_t = 0x1_0007 { flags: u32 }
    ze_kernel_desc_t = 0x1d { flags: u32, pKernelName: *const c_char }
    ze_kernel_properties_t = 0x1e {
        numKernelArgs: u32, requiredGroupSizeX: u32, requiredGroupSizeY: u32,
        requiredGroupSizeZ: u32, requiredNumSubGroups: u32, requiredSubgroupSize: u32,
        maxSubgroupSize: u32, maxNumSubgroups: u32, localMemSize: u32, privateMemSize: u32,
        spillMemSize: u32, uuid: [u8; 32],
    }
    ze_kernel_preferred_group_size_properties_t = 0x21 { preferredMultiple: u32 }
    ze_kernel_max_group_size_properties_ext_t = 0x1_0013 { maxGroupSize: u32 }

    zes_uuid_t { id: [u8; 16] }
    zes_device_properties_t = 0x1 {
        core: ze_device_properties_t, numSubdevices: u32, serialNumber: [u8; 64],
        boardNumber: [u8; 64], brandName: [u8; 64], modelName: [u8; 64], vendorName: [u8; 64],
        driverVersion: [u8; 64],
    }
    zes_device_ext_properties_t = 0x2d { uuid: zes_uuid_t, r#type: u32, flags: u32 }
    zes_device_state_t = 0x15 { reset: u32, repaired: u32 }
    zes_device_ext_state_t = 0x2_0018 { flags: u32 }
    zes_driver_extension_properties_t { name: [u8; 256], version: u32 }
    zes_process_state_t = 0x16 { processId: u32, memSize: u64, sharedSize: u64, engines: u32 }
    zes_pci_address_t { domain: u32, bus: u32, device: u32, function: u32 }
    zes_pci_speed_t { r#gen: i32, width: i32, maxBandwidth: i64 }
    zes_pci_properties_t = 0x2 {
        address: zes_pci_address_t, maxSpeed: zes_pci_speed_t, haveBandwidthCounters: u8,
        havePacketCounters: u8, haveReplayCounters: u8,
    }
    zes_engine_properties_t = 0x5 { r#type: u32, onSubdevice: u8, subdeviceId: u32 }
    zes_engine_ext_properties_t = 0x2b { countOfVirtualFunctionInstance: u32 }
    zes_engine_stats_t { activeTime: u64, timestamp: u64 }
    zes_freq_properties_t = 0x9 {
        r#type: u32, onSubdevice: u8, subdeviceId: u32, canControl: u8,
        isThrottleEventSupported: u8, min: f64, max: f64,
    }
    zes_freq_range_t { min: f64, max: f64 }
    zes_freq_state_t = 0x1b {
        currentVoltage: f64, request: f64, tdp: f64, efficient: f64, actual: f64,
        throttleReasons: u32,
    }
    zes_freq_throttle_time_t { throttleTime: u64, timestamp: u64 }
    zes_power_properties_t = 0xd {
        onSubdevice: u8, subdeviceId: u32, canControl: u8, isEnergyThresholdSupported: u8,
        defaultLimit: i32, minLimit: i32, maxLimit: i32,
    }
    zes_power_limit_ext_desc_t = 0x27 {
        level: u32, source: u32, limitUnit: u32, enabledStateLocked: u8, enabled: u8,
        intervalValueLocked: u8, interval: i32, limitValueLocked: u8, limit: i32,
    }
    zes_power_ext_properties_t = 0x28 { domain: u32, defaultLimit: *mut zes_power_limit_ext_desc_t }
    zes_power_domain_exp_properties_t = 0x2_0001 { powerDomain: u32 }
    zes_power_energy_counter_t { energy: u64, timestamp: u64 }
    zes_temp_properties_t = 0x14 {
        r#type: u32, onSubdevice: u8, subdeviceId: u32, maxTemperature: f64,
        isCriticalTempSupported: u8, isThreshold1Supported: u8, isThreshold2Supported: u8,
    }
    zes_mem_properties_t = 0xb {
        r#type: u32, onSubdevice: u8, subdeviceId: u32, location: u32, physicalSize: u64,
        busWidth: i32, numChannels: i32,
    }
    zes_mem_state_t = 0x1e { health: u32, free: u64, size: u64 }
}
