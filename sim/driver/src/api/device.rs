//! Device queries.

use super::ipc::DESCRIPTOR_TYPES;
use super::misuse;
use crate::caller::{self, Out, text_field};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::{Hierarchy, MemoryAccess};
use zesim_core::{Device, MAX_ARGUMENTS_SIZE, Platform, now};

/// The SYCL runtime hides the Level Zero devices of any other vendor.
const INTEL: u32 = 0x8086;
pub(super) const BUS_WIDTH: u32 = 64;
/// Without the `usage` check, a program may use so many queues of group 0 on any device.
const TOLERATED_QUEUES: u32 = 4;

const FLOAT_FLAGS: u32 = ZE_DEVICE_FP_FLAG_DENORM
    | ZE_DEVICE_FP_FLAG_INF_NAN
    | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST
    | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO
    | ZE_DEVICE_FP_FLAG_ROUND_TO_INF
    | ZE_DEVICE_FP_FLAG_FMA
    | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
const FLOAT_ATOMICS: u32 = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE
    | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD
    | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX
    | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE
    | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD
    | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;

fn flags_if(present: bool, flags: u32) -> u32 {
    if present { flags } else { 0 }
}

/// Every device and sub-device, by index.
pub(super) fn all_devices() -> Result<Vec<Arc<Device>>> {
    state::driver()?.devices.iter().map(|&handle| handles::get(handle)).collect()
}

pub(super) fn device_handle(index: usize) -> Result<ze_device_handle_t> {
    Ok(state::driver()?.devices[index])
}

/// The devices that `zeDeviceGet` gives.
pub(crate) fn listed_devices() -> Result<Vec<Arc<Device>>> {
    let mut devices = all_devices()?;
    devices.retain(|device| device.is_listed(device.platform.settings.hierarchy));
    Ok(devices)
}

/// It does not depend on the affinity mask, so that processes agree on it.
pub(super) fn device_uuid(device: &Device) -> [u8; 16] {
    match device.tile {
        None => text_field(&format!("zesim device {}", device.card)),
        Some(tile) => text_field(&format!("zesim tile {}.{tile}", device.card)),
    }
}

/// In bytes per nanosecond, for its memory and its links alike: what its bus and clock come to.
pub(super) fn bandwidth(device: &Device) -> u32 {
    (device.profile.clock_mhz * BUS_WIDTH / 8).div_ceil(1000)
}

pub(super) fn pci_bus(device: &Device) -> u32 {
    device.card as u32 + 1
}

/// Whether the program can reach a root device from it.
fn has_root(device: &Device) -> bool {
    device.tile.is_some() && device.platform.settings.hierarchy != Hierarchy::Flat
}

pub(super) fn check_queue(device: &Device, ordinal: u32, index: u32) -> Result<()> {
    let count = device.queues_in_group(ordinal)?;
    let problem = || format!("there is no queue {index} in group {ordinal}, which has {count}");
    let tolerated = ordinal == 0 && index < TOLERATED_QUEUES;
    require!(index < count || tolerated, INVALID_ARGUMENT, "{}", problem());
    misuse::refuse(&device.platform, (index >= count).then(|| misuse::error(problem())))
}

pub(crate) fn device_properties(device: &Device) -> ze_device_properties_t {
    let profile = &device.profile;
    ze_device_properties_t {
        r#type: ZE_DEVICE_TYPE_GPU,
        vendorId: INTEL,
        flags: flags_if(profile.integrated, ZE_DEVICE_PROPERTY_FLAG_INTEGRATED)
            | flags_if(has_root(device), ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE),
        subdeviceId: device.tile.unwrap_or(0),
        coreClockRate: profile.clock_mhz,
        maxMemAllocSize: profile.max_allocation,
        maxHardwareContexts: 1024,
        numThreadsPerEU: profile.threads_per_unit,
        physicalEUSimdWidth: profile.sub_group_sizes[0],
        numEUsPerSubslice: profile.compute_units / profile.cores(),
        numSubslicesPerSlice: profile.cores(),
        numSlices: 1,
        timerResolution: profile.timer_resolution.into(),
        timestampValidBits: profile.timestamp_bits,
        kernelTimestampValidBits: profile.kernel_timestamp_bits,
        uuid: device_uuid(device),
        name: text_field(&profile.name),
        ..Default::default()
    }
}

fn list_devices(
    count: Out<u32>,
    out: Option<Out<ze_device_handle_t>>,
    indices: impl Iterator<Item = usize>,
) -> Result<()> {
    caller::list(count, out, &indices.map(device_handle).collect::<Result<Vec<_>>>()?);
    Ok(())
}

pub(crate) fn zeDeviceGet(
    _: Arc<Platform>,
    count: Out<u32>,
    devices: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    list_devices(count, devices, listed_devices()?.iter().map(|device| device.index))
}

pub(crate) fn zeDeviceGetSubDevices(
    device: Arc<Device>,
    count: Out<u32>,
    devices: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    list_devices(count, devices, device.sub_devices.iter().copied())
}

pub(crate) fn zeDeviceGetRootDevice(
    device: Arc<Device>,
    root: Out<ze_device_handle_t>,
) -> Result<()> {
    root.set(if has_root(&device) { device_handle(device.root)? } else { Default::default() });
    Ok(())
}

pub(crate) fn zeDeviceGetProperties(
    device: Arc<Device>,
    out: Out<ze_device_properties_t>,
) -> Result<()> {
    let mut properties = device_properties(&device);
    if out.stype() == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 {
        // This structure type asks for ticks per second, not nanoseconds per tick.
        properties.timerResolution = 1_000_000_000 / properties.timerResolution;
    }
    out.fill(properties);
    let (ipVersion, numTotalEUs) = (device.profile.ip_version, device.profile.compute_units);
    out.fill_chained(ze_device_ip_version_ext_t { ipVersion, ..Default::default() });
    out.fill_chained(ze_eu_count_ext_t { numTotalEUs, ..Default::default() });
    out.fill_chained(ze_device_usablemem_size_ext_properties_t {
        currUsableMemSize: device.free_memory(),
        ..Default::default()
    });
    out.fill_chained(ze_device_readonly_memory_ext_properties_t {
        readonlyCapability: ZE_DEVICE_READONLY_MEMORY_CAPABILITY_ENFORCED,
        ..Default::default()
    });
    // Aggregate storage, IPC and external storage; both kinds of timestamp; graphs that do not change.
    out.fill_chained(ze_device_event_properties_t { flags: 0b111, ..Default::default() });
    out.fill_chained(ze_event_query_kernel_timestamps_ext_properties_t {
        flags: 0b11,
        ..Default::default()
    });
    out.fill_chained(ze_record_replay_graph_ext_properties_t {
        graphFlags: 1,
        ..Default::default()
    });
    out.fill_chained(ze_mutable_command_list_exp_properties_t {
        mutableCommandFlags: zesim_core::Mutations::ALL.0,
        ..Default::default()
    });
    // In each of these, zeros say that the device lacks the feature.
    out.fill_chained(ze_device_luid_ext_properties_t::default());
    out.fill_chained(ze_rtas_device_exp_properties_t::default());
    out.fill_chained(ze_rtas_device_ext_properties_t::default());
    Ok(())
}

pub(crate) fn zeDeviceGetVectorWidthPropertiesExt(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_device_vector_width_properties_ext_t>>,
) -> Result<()> {
    // The widths of Intel's GPUs. A type that the device lacks has none.
    let (half, double) = (flags_if(device.profile.fp16, 8), flags_if(device.profile.fp64, 1));
    for place in caller::places(count, out, 1) {
        place.fill(ze_device_vector_width_properties_ext_t {
            vector_width_size: device.profile.sub_group_sizes[0],
            preferred_vector_width_char: 16,
            preferred_vector_width_short: 8,
            preferred_vector_width_int: 4,
            preferred_vector_width_long: 1,
            preferred_vector_width_float: 1,
            preferred_vector_width_double: double,
            preferred_vector_width_half: half,
            native_vector_width_char: 16,
            native_vector_width_short: 8,
            native_vector_width_int: 4,
            native_vector_width_long: 1,
            native_vector_width_float: 1,
            native_vector_width_double: double,
            native_vector_width_half: half,
            ..Default::default()
        });
    }
    Ok(())
}

pub(crate) fn zeDeviceGetComputeProperties(
    device: Arc<Device>,
    out: Out<ze_device_compute_properties_t>,
) -> Result<()> {
    let (profile, sizes) = (&device.profile, &device.profile.sub_group_sizes);
    out.fill(ze_device_compute_properties_t {
        maxTotalGroupSize: profile.max_group_size,
        maxGroupSizeX: profile.max_group_size,
        maxGroupSizeY: profile.max_group_size,
        maxGroupSizeZ: profile.max_group_size,
        maxGroupCountX: u32::MAX,
        maxGroupCountY: u32::MAX,
        maxGroupCountZ: u32::MAX,
        maxSharedLocalMemory: profile.local_memory,
        numSubGroupSizes: sizes.len() as u32,
        subGroupSizes: std::array::from_fn(|index| sizes.get(index).copied().unwrap_or(0)),
        ..Default::default()
    });
    out.fill_chained(dot_products(profile.ip_version));
    Ok(())
}

/// What the architecture's matrix engine can do. The flags are spelt out, since their names are long.
fn dot_products(ip_version: u32) -> ze_device_compute_dotproduct_ext_properties_t {
    const DEPTH_8_AND_UP_TO_8_ROWS: u32 = 1 << 5 | 1 << 7;
    const INTEGERS_AND_16_BIT_FLOATS: u32 = 0b110_1110;
    const TENSOR_FLOAT: u32 = 1 << 4;
    let (lanes, more_inputs, dpas_output_types) = match matrix_lanes(ip_version) {
        None => return Default::default(),
        // Only the wider engine has sums of 16 bits.
        Some(8) => (1 << 1, 0, 0b0011),
        Some(_) => (1 << 2, TENSOR_FLOAT, 0b1111),
    };
    ze_device_compute_dotproduct_ext_properties_t {
        dp_caps: lanes | DEPTH_8_AND_UP_TO_8_ROWS,
        dpas_input_types: INTEGERS_AND_16_BIT_FLOATS | more_inputs,
        dpas_output_types,
        ..Default::default()
    }
}

pub(crate) fn zeDeviceGetModuleProperties(
    device: Arc<Device>,
    out: Out<ze_device_module_properties_t>,
) -> Result<()> {
    let (fp16, fp64) = (device.profile.fp16, device.profile.fp64);
    out.fill(ze_device_module_properties_t {
        spirvVersionSupported: version(1, 6),
        flags: ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS
            | flags_if(fp16, ZE_DEVICE_MODULE_FLAG_FP16)
            | flags_if(fp64, ZE_DEVICE_MODULE_FLAG_FP64),
        fp16flags: flags_if(fp16, FLOAT_FLAGS),
        fp32flags: FLOAT_FLAGS,
        fp64flags: flags_if(fp64, FLOAT_FLAGS),
        maxArgumentsSize: MAX_ARGUMENTS_SIZE,
        printfBufferSize: 4 << 20,
        nativeKernelSupported: text_field("zesim native"),
        ..Default::default()
    });
    out.fill_chained(ze_float_atomic_ext_properties_t {
        fp16Flags: flags_if(fp16, FLOAT_ATOMICS),
        fp32Flags: FLOAT_ATOMICS,
        fp64Flags: flags_if(fp64, FLOAT_ATOMICS),
        ..Default::default()
    });
    out.fill_chained(ze_device_raytracing_ext_properties_t::default());
    out.fill_chained(ze_scheduling_hint_exp_properties_t::default());
    Ok(())
}

pub(crate) fn zeDeviceGetCommandQueueGroupProperties(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_command_queue_group_properties_t>>,
) -> Result<()> {
    const KERNELS: u32 = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
        | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    let groups = 1 + device.profile.copy_queues.len();
    for (ordinal, place) in (0..).zip(caller::places(count, out, groups)) {
        place.fill(ze_command_queue_group_properties_t {
            flags: ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | flags_if(ordinal == 0, KERNELS),
            maxMemoryFillPatternSize: longest_pattern(&device, ordinal != 0),
            numQueues: device.queues_in_group(ordinal)?,
            ..Default::default()
        });
        place.fill_chained(ze_copy_bandwidth_exp_properties_t::default());
    }
    Ok(())
}

/// As on Intel's driver, the compute group has no limit.
pub(super) fn longest_pattern(device: &Device, copy_only: bool) -> usize {
    if copy_only { device.profile.copy_fill_pattern as usize } else { usize::MAX }
}

pub(crate) fn zeDeviceGetMemoryProperties(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_device_memory_properties_t>>,
) -> Result<()> {
    for place in caller::places(count, out, 1) {
        place.fill(ze_device_memory_properties_t {
            maxClockRate: device.profile.clock_mhz,
            maxBusWidth: BUS_WIDTH,
            totalSize: device.profile.memory,
            name: text_field("DDR"),
            ..Default::default()
        });
        place.fill_chained(ze_device_memory_ext_properties_t {
            r#type: ZE_DEVICE_MEMORY_EXT_TYPE_DDR,
            physicalSize: device.profile.memory,
            readBandwidth: bandwidth(&device),
            writeBandwidth: bandwidth(&device),
            bandwidthUnit: ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC,
            ..Default::default()
        });
    }
    Ok(())
}

pub(crate) fn zeDeviceGetMemoryAccessProperties(
    device: Arc<Device>,
    out: Out<ze_device_memory_access_properties_t>,
) -> Result<()> {
    let MemoryAccess { host, device, shared, cross_device, system } = device.profile.memory_access;
    out.fill(ze_device_memory_access_properties_t {
        hostAllocCapabilities: host.0,
        deviceAllocCapabilities: device.0,
        sharedSingleDeviceAllocCapabilities: shared.0,
        sharedCrossDeviceAllocCapabilities: cross_device.0,
        sharedSystemAllocCapabilities: system.0,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDeviceGetCacheProperties(
    _: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_device_cache_properties_t>>,
) -> Result<()> {
    for place in caller::places(count, out, 1) {
        place.fill(ze_device_cache_properties_t { cacheSize: 4 << 20, ..Default::default() });
        let line = ze_device_cache_line_size_ext_t { cacheLineSize: 64, ..Default::default() };
        place.fill_chained(line);
        place.fill_chained(ze_cache_reservation_ext_desc_t::default());
    }
    Ok(())
}

pub(crate) fn zeDeviceGetExternalMemoryProperties(
    device: Arc<Device>,
    out: Out<ze_device_external_memory_properties_t>,
) -> Result<()> {
    out.fill(ze_device_external_memory_properties_t {
        memoryAllocationImportTypes: DESCRIPTOR_TYPES,
        memoryAllocationExportTypes: DESCRIPTOR_TYPES,
        imageImportTypes: flags_if(device.profile.images, DESCRIPTOR_TYPES),
        imageExportTypes: flags_if(device.profile.images, DESCRIPTOR_TYPES),
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDeviceGetP2PProperties(
    device: Arc<Device>,
    peer: Arc<Device>,
    out: Out<ze_device_p2p_properties_t>,
) -> Result<()> {
    let flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    let flags = flags_if(device.reaches(peer.card), flags);
    out.fill(ze_device_p2p_properties_t { flags, ..Default::default() });
    out.fill_chained(ze_device_p2p_bandwidth_exp_properties_t::default());
    Ok(())
}

pub(crate) fn zeDeviceCanAccessPeer(
    device: Arc<Device>,
    peer: Arc<Device>,
    answer: Out<u8>,
) -> Result<()> {
    answer.set(device.reaches(peer.card).into());
    Ok(())
}

pub(crate) fn zeDevicePciGetPropertiesExt(
    device: Arc<Device>,
    out: Out<ze_pci_ext_properties_t>,
) -> Result<()> {
    out.fill(ze_pci_ext_properties_t {
        address: ze_pci_address_ext_t { bus: pci_bus(&device), ..Default::default() },
        maxSpeed: ze_pci_speed_ext_t { genVersion: -1, width: -1, maxBandwidth: -1 },
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDeviceGetStatus(_: Arc<Device>) -> Result<()> {
    Ok(())
}

pub(crate) fn zeDeviceGetGlobalTimestamps(
    device: Arc<Device>,
    host_time: Out<u64>,
    device_time: Out<u64>,
) -> Result<()> {
    let time = now();
    host_time.set(time);
    device_time.set(device.global_ticks(time));
    Ok(())
}

pub(crate) fn zeDeviceSynchronize(device: Arc<Device>) -> Result<()> {
    Ok(device.synchronize(None)?)
}
