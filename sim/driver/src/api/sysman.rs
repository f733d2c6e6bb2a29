//! The part of the system management API that runtimes use, to learn how much memory is free.
//! Its driver and device handles are those of the core API.

use super::device::{BUS_WIDTH, device_properties, device_uuid};
use crate::caller::{self, Out, text_field};
use crate::{Error, Result, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Device, Platform};

pub(crate) use super::{zeDeviceGet as zesDeviceGet, zeDriverGet as zesDriverGet};

pub(crate) struct MemoryModule(pub Arc<Device>);

pub(crate) fn zesInit(flags: u32) -> Result<()> {
    super::check_at_most(1, flags, "flags")
}

pub(crate) fn zesDriverGetDeviceByUuidExp(
    _: Arc<Platform>,
    uuid: zes_uuid_t,
    device: Out<zes_device_handle_t>,
    on_subdevice: Out<u8>,
    subdevice: Out<u32>,
) -> Result<()> {
    let devices = &state::driver()?.devices;
    let index = (0..devices.len()).find(|&index| device_uuid(index) == uuid.id);
    let unknown = || Error::new(ze_result_t::INVALID_ARGUMENT, "no device has this UUID");
    device.set(devices[index.ok_or_else(unknown)?]);
    on_subdevice.set(0);
    subdevice.set(0);
    Ok(())
}

pub(crate) fn zesDeviceGetProperties(
    device: Arc<Device>,
    out: Out<zes_device_properties_t>,
) -> Result<()> {
    out.fill(zes_device_properties_t {
        core: device_properties(&device),
        serialNumber: text_field("unknown"),
        boardNumber: text_field("unknown"),
        brandName: text_field("zesim"),
        modelName: text_field(&device.profile.name),
        vendorName: text_field("zesim"),
        driverVersion: text_field(env!("CARGO_PKG_VERSION")),
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesDeviceEnumMemoryModules(
    device: Arc<Device>,
    count: Out<u32>,
    memories: Option<Out<zes_mem_handle_t>>,
) -> Result<()> {
    caller::list(count, memories, &[state::driver()?.memories[device.index]]);
    Ok(())
}

pub(crate) fn zesMemoryGetProperties(
    memory: Arc<MemoryModule>,
    out: Out<zes_mem_properties_t>,
) -> Result<()> {
    out.fill(zes_mem_properties_t {
        r#type: ZES_MEM_TYPE_DDR,
        location: ZES_MEM_LOC_DEVICE,
        physicalSize: memory.0.profile.memory,
        busWidth: BUS_WIDTH as i32,
        numChannels: -1,
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesMemoryGetState(
    memory: Arc<MemoryModule>,
    out: Out<zes_mem_state_t>,
) -> Result<()> {
    out.fill(zes_mem_state_t {
        health: ZES_MEM_HEALTH_OK,
        free: memory.0.free_memory(),
        size: memory.0.profile.memory,
        ..Default::default()
    });
    Ok(())
}
