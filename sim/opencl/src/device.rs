//! A device's properties, which are those of its Level Zero twin.

use crate::caller::{Answer, info_function, status};
use crate::constants::*;
use crate::{compiler, objects, platform};

/// Subnormals, infinities, three rounding modes and `fma`.
const FLOAT_CONFIG: u64 = 0x3f;

info_function!(clGetDeviceInfo(device) = answer);

fn answer(handle: usize, query: u32) -> Result<Answer> {
    let device = objects::device(handle)?;
    let profile = &device.profile;
    let group = profile.max_group_size as usize;
    Ok(match query {
        DEVICE_TYPE => Answer::ulong(DEVICE_TYPE_GPU),
        DEVICE_NAME => Answer::text(&profile.name),
        DEVICE_VENDOR => Answer::text(platform::VENDOR),
        DEVICE_VENDOR_ID => Answer::uint(device.vendor),
        DEVICE_UUID_KHR => Answer::bytes(&device.uuid),
        DEVICE_IP_VERSION_INTEL => Answer::uint(profile.ip_version),
        DEVICE_PLATFORM => Answer::words([objects::platform()?.handle]),
        DEVICE_PARENT_DEVICE => Answer::words([0]),
        DEVICE_PROFILE => Answer::text("FULL_PROFILE"),
        DEVICE_VERSION => Answer::text(platform::VERSION),
        DEVICE_OPENCL_C_VERSION => Answer::text("OpenCL C 1.2 "),
        DRIVER_VERSION => Answer::text(env!("CARGO_PKG_VERSION")),
        DEVICE_EXTENSIONS => {
            let queries = ["cl_khr_device_uuid", "cl_intel_device_attribute_query"];
            Answer::text([&compiler::extensions(profile), &queries[..]].concat().join(" "))
        }

        DEVICE_MAX_COMPUTE_UNITS => Answer::uint(profile.compute_units),
        DEVICE_NUM_SLICES_INTEL => Answer::uint(1u32),
        DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL => Answer::uint(profile.cores()),
        DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL => Answer::uint(profile.compute_units / profile.cores()),
        DEVICE_NUM_THREADS_PER_EU_INTEL => Answer::uint(profile.threads_per_unit),
        DEVICE_MAX_CLOCK_FREQUENCY => Answer::uint(profile.clock_mhz),
        DEVICE_MAX_WORK_ITEM_DIMENSIONS => Answer::uint(3u32),
        DEVICE_MAX_WORK_GROUP_SIZE => Answer::words([group]),
        DEVICE_MAX_WORK_ITEM_SIZES => Answer::words([group; 3]),
        DEVICE_SUB_GROUP_SIZES_INTEL => {
            Answer::words(profile.sub_group_sizes.iter().map(|&size| size as usize))
        }
        DEVICE_MAX_PARAMETER_SIZE => Answer::words([2048]),

        DEVICE_ADDRESS_BITS => Answer::uint(64u32),
        DEVICE_GLOBAL_MEM_SIZE => Answer::ulong(profile.memory),
        DEVICE_MAX_MEM_ALLOC_SIZE => Answer::ulong(profile.max_allocation),
        DEVICE_LOCAL_MEM_SIZE => Answer::ulong(profile.local_memory),
        DEVICE_HOST_UNIFIED_MEMORY => Answer::uint(profile.integrated),
        DEVICE_IMAGE_SUPPORT => Answer::uint(profile.images),
        DEVICE_DOUBLE_FP_CONFIG => Answer::ulong(if profile.fp64 { FLOAT_CONFIG } else { 0 }),
        // A library that saw no compiler would not try, and nobody would hear what to install.
        DEVICE_AVAILABLE | DEVICE_COMPILER_AVAILABLE | DEVICE_ENDIAN_LITTLE => Answer::uint(true),
        DEVICE_LINKER_AVAILABLE | DEVICE_PARTITION_MAX_SUB_DEVICES | DEVICE_ID_INTEL => {
            Answer::uint(0u32)
        }
        // Clang has no header for Intel's matrix functions, so sources must do without.
        DEVICE_FEATURE_CAPABILITIES_INTEL
        | DEVICE_GLOBAL_MEM_CACHE_SIZE
        | DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL
        | DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT
        | DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
        | DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => Answer::ulong(0u64),
        _ => return Err(INVALID_VALUE),
    })
}

/// Serves `clRetainDevice` and `clReleaseDevice`, which do nothing to a root device.
pub extern "C" fn keep(device: usize) -> Status {
    status(|| objects::device(device).map(drop))
}

pub extern "C" fn clCreateSubDevices(device: usize) -> Status {
    status(|| objects::device(device).and(Err(DEVICE_PARTITION_FAILED)))
}
