//! Device queries.

use crate::caller::{self, Out, text_field};
use crate::{Result, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Device, MAX_ARGUMENTS_SIZE, MAX_FILL_PATTERN, Platform, now};

/// The SYCL runtime hides the Level Zero devices of any other vendor.
const INTEL: u32 = 0x8086;
const CLOCK_MHZ: u32 = 1000;
pub(super) const BUS_WIDTH: u32 = 64;
/// There is one group of queues, and it takes every kind of command.
pub(super) const QUEUES_IN_GROUP: u32 = 4;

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
const FULL_ACCESS: u32 = ZE_MEMORY_ACCESS_CAP_FLAG_RW
    | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC
    | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT
    | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;

fn flags_if(present: bool, flags: u32) -> u32 {
    if present { flags } else { 0 }
}

pub(super) fn device_uuid(index: usize) -> [u8; 16] {
    text_field(&format!("zesim device {index}"))
}

pub(super) fn device_properties(device: &Device) -> ze_device_properties_t {
    let profile = &device.profile;
    ze_device_properties_t {
        r#type: ZE_DEVICE_TYPE_GPU,
        vendorId: INTEL,
        flags: flags_if(profile.integrated, ZE_DEVICE_PROPERTY_FLAG_INTEGRATED),
        coreClockRate: CLOCK_MHZ,
        maxMemAllocSize: profile.max_allocation,
        maxHardwareContexts: 1024,
        numThreadsPerEU: 8,
        physicalEUSimdWidth: profile.sub_group_sizes[0],
        numEUsPerSubslice: profile.compute_units,
        numSubslicesPerSlice: 1,
        numSlices: 1,
        timerResolution: 1,
        timestampValidBits: 64,
        kernelTimestampValidBits: 64,
        uuid: device_uuid(device.index),
        name: text_field(&profile.name),
        ..Default::default()
    }
}

pub(crate) fn zeDeviceGet(
    _: Arc<Platform>,
    count: Out<u32>,
    devices: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    caller::list(count, devices, &state::driver()?.devices);
    Ok(())
}

pub(crate) fn zeDeviceGetSubDevices(
    _: Arc<Device>,
    count: Out<u32>,
    devices: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    caller::list(count, devices, &[]);
    Ok(())
}

pub(crate) fn zeDeviceGetRootDevice(_: Arc<Device>, root: Out<ze_device_handle_t>) -> Result<()> {
    root.set(ze_device_handle_t::NULL);
    Ok(())
}

pub(crate) fn zeDeviceGetProperties(
    device: Arc<Device>,
    out: Out<ze_device_properties_t>,
) -> Result<()> {
    let mut properties = device_properties(&device);
    if out.stype() == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 {
        // This structure type asks for ticks per second, not nanoseconds per tick.
        properties.timerResolution = 1_000_000_000;
    }
    out.fill(properties);
    let (ipVersion, numTotalEUs) = (device.profile.ip_version, device.profile.compute_units);
    out.fill_chained(ze_device_ip_version_ext_t { ipVersion, ..Default::default() });
    out.fill_chained(ze_eu_count_ext_t { numTotalEUs, ..Default::default() });
    out.fill_chained(ze_device_usablemem_size_ext_properties_t {
        currUsableMemSize: device.free_memory(),
        ..Default::default()
    });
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
    Ok(())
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
    Ok(())
}

pub(crate) fn zeDeviceGetCommandQueueGroupProperties(
    _: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_command_queue_group_properties_t>>,
) -> Result<()> {
    for place in caller::places(count, out, 1) {
        place.fill(ze_command_queue_group_properties_t {
            flags: ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
                | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY
                | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS,
            maxMemoryFillPatternSize: MAX_FILL_PATTERN,
            numQueues: QUEUES_IN_GROUP,
            ..Default::default()
        });
    }
    Ok(())
}

pub(crate) fn zeDeviceGetMemoryProperties(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<ze_device_memory_properties_t>>,
) -> Result<()> {
    for place in caller::places(count, out, 1) {
        place.fill(ze_device_memory_properties_t {
            maxClockRate: CLOCK_MHZ,
            maxBusWidth: BUS_WIDTH,
            totalSize: device.profile.memory,
            name: text_field("DDR"),
            ..Default::default()
        });
    }
    Ok(())
}

pub(crate) fn zeDeviceGetMemoryAccessProperties(
    _: Arc<Device>,
    out: Out<ze_device_memory_access_properties_t>,
) -> Result<()> {
    // As on most GPUs, kernels cannot reach memory from `malloc`.
    out.fill(ze_device_memory_access_properties_t {
        hostAllocCapabilities: FULL_ACCESS,
        deviceAllocCapabilities: FULL_ACCESS,
        sharedSingleDeviceAllocCapabilities: FULL_ACCESS,
        sharedCrossDeviceAllocCapabilities: FULL_ACCESS,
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
    }
    Ok(())
}

/// Limits of zero say that there are no images.
pub(crate) fn zeDeviceGetImageProperties(
    _: Arc<Device>,
    out: Out<ze_device_image_properties_t>,
) -> Result<()> {
    out.fill(Default::default());
    Ok(())
}

pub(crate) fn zeDeviceGetExternalMemoryProperties(
    _: Arc<Device>,
    out: Out<ze_device_external_memory_properties_t>,
) -> Result<()> {
    out.fill(Default::default());
    Ok(())
}

pub(crate) fn zeDeviceGetP2PProperties(
    _: Arc<Device>,
    _peer: Arc<Device>,
    out: Out<ze_device_p2p_properties_t>,
) -> Result<()> {
    let flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
    out.fill(ze_device_p2p_properties_t { flags, ..Default::default() });
    Ok(())
}

pub(crate) fn zeDeviceCanAccessPeer(
    _: Arc<Device>,
    _peer: Arc<Device>,
    answer: Out<u8>,
) -> Result<()> {
    answer.set(1);
    Ok(())
}

pub(crate) fn zeDevicePciGetPropertiesExt(
    device: Arc<Device>,
    out: Out<ze_pci_ext_properties_t>,
) -> Result<()> {
    out.fill(ze_pci_ext_properties_t {
        address: ze_pci_address_ext_t { bus: device.index as u32 + 1, ..Default::default() },
        maxSpeed: ze_pci_speed_ext_t { genVersion: -1, width: -1, maxBandwidth: -1 },
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeDeviceGetStatus(_: Arc<Device>) -> Result<()> {
    Ok(())
}

pub(crate) fn zeDeviceGetGlobalTimestamps(
    _: Arc<Device>,
    host_time: Out<u64>,
    device_time: Out<u64>,
) -> Result<()> {
    let time = now();
    host_time.set(time);
    device_time.set(time);
    Ok(())
}

pub(crate) fn zeDeviceSynchronize(device: Arc<Device>) -> Result<()> {
    Ok(device.synchronize()?)
}
