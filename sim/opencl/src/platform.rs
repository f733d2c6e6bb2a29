//! The platform and its list of devices.

use crate::caller::{self, Answer, Array, Out, info_function, status};
use crate::constants::*;
use crate::objects;

pub const VERSION: &str = "OpenCL 3.0 zesim";
/// Libraries pass over a platform whose vendor or name is not Intel's.
pub const VENDOR: &str = "Intel(R) Corporation";

info_function!(clGetPlatformInfo(platform) = answer);

fn answer(_: usize, query: u32) -> Result<Answer> {
    Ok(Answer::text(match query {
        PLATFORM_PROFILE => "FULL_PROFILE",
        PLATFORM_VERSION => VERSION,
        PLATFORM_NAME => "zesim, compiling for simulated Intel GPUs",
        PLATFORM_VENDOR => VENDOR,
        PLATFORM_EXTENSIONS => "",
        _ => return Err(INVALID_VALUE),
    }))
}

/// Whoever looks for a twin asks for GPUs. Whoever asks for all devices, as SYCL does, means to run
/// kernels on one, and gets none.
pub fn devices_of_type(kind: u64) -> Result<&'static [usize]> {
    if kind & DEVICE_TYPE_GPU == 0 || kind & DEVICE_TYPE_ALL == DEVICE_TYPE_ALL {
        return Err(DEVICE_NOT_FOUND);
    }
    Ok(&objects::platform()?.devices)
}

pub unsafe extern "C" fn clGetDeviceIDs(
    _: usize,
    kind: u64,
    room: u32,
    list: Array<usize>,
    mut count: Out<u32>,
) -> Status {
    caller::give(count.as_deref_mut(), 0);
    // SAFETY: OpenCL asks that the list be null or have `room` elements.
    status(|| unsafe { caller::list(devices_of_type(kind)?, room, list, count) })
}
