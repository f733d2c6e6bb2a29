//! Memory modules.

use super::parts::{list_parts, place};
use crate::Result;
use crate::api::device::BUS_WIDTH;
use crate::caller::Out;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::Device;

pub(crate) struct MemoryModule(Arc<Device>);

pub(crate) fn zesDeviceEnumMemoryModules(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_mem_handle_t>>,
) -> Result<()> {
    list_parts(&device, &[0], |tile, _| MemoryModule(tile), count, out)
}

pub(crate) fn zesMemoryGetProperties(
    memory: Arc<MemoryModule>,
    out: Out<zes_mem_properties_t>,
) -> Result<()> {
    let (onSubdevice, subdeviceId) = place(&memory.0);
    out.fill(zes_mem_properties_t {
        r#type: ZES_MEM_TYPE_DDR,
        onSubdevice,
        subdeviceId,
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
