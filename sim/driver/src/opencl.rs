//! The exports that make this library a layer of the OpenCL loader too.

#![allow(non_snake_case)]

use crate::api;
use zesim_opencl::Device;
use zesim_opencl::layer::{self, Array, Next, Out};

fn twins() -> Vec<Device> {
    let devices = api::listed_devices().unwrap_or_default();
    let offered = devices.iter().filter(|device| device.platform.settings.opencl);
    Vec::from_iter(offered.map(|device| {
        let properties = api::device_properties(device);
        let profile = device.profile.clone();
        Device { profile, vendor: properties.vendorId, uuid: properties.uuid }
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    query: u32,
    room: usize,
    place: Array<u8>,
    size: Out<usize>,
) -> i32 {
    // SAFETY: loaders pass a place that is null or has that room.
    unsafe { layer::info(query, room, place, size) }
}

#[unsafe(no_mangle)]
extern "C" fn clInitLayer(
    slots: u32,
    next: Option<&Next>,
    our_slots: Out<u32>,
    ours: Out<*const usize>,
) -> i32 {
    layer::start(slots, next, our_slots, ours, twins)
}

/// The newest loaders call only this form. No property concerns us, and we need no `clDeinitLayer`.
#[unsafe(no_mangle)]
extern "C" fn clInitLayerWithProperties(
    slots: u32,
    next: Option<&Next>,
    our_slots: Out<u32>,
    ours: Out<*const usize>,
    _properties: Array<u64>,
) -> i32 {
    layer::start(slots, next, our_slots, ours, twins)
}
