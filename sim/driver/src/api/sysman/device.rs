//! Drivers and devices.

use super::parts::place;
use crate::api::check_at_most;
use crate::api::device::{all_devices, device_handle, device_properties, device_uuid, pci_bus};
use crate::caller::{self, Out, text_field};
use crate::{Error, Result};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Device, EngineKind, Platform};

pub(crate) use crate::api::driver::zeDriverGet as zesDriverGet;
pub(crate) use {
    has_none as zesDeviceEnumDiagnosticTestSuites, has_none as zesDeviceEnumFabricPorts,
    has_none as zesDeviceEnumFans, has_none as zesDeviceEnumFirmwares,
    has_none as zesDeviceEnumLeds, has_none as zesDeviceEnumPerformanceFactorDomains,
    has_none as zesDeviceEnumPsus, has_none as zesDeviceEnumRasErrorSets,
    has_none as zesDeviceEnumSchedulers, has_none as zesDeviceEnumStandbyDomains,
    zesDeviceEccAvailable as zesDeviceEccConfigurable,
};

pub(crate) fn zesInit(flags: u32) -> Result<()> {
    check_at_most(1, flags, "flags")
}

pub(crate) fn zesDriverGetExtensionProperties(
    _: Arc<Platform>,
    count: Out<u32>,
    out: Option<Out<zes_driver_extension_properties_t>>,
) -> Result<()> {
    let names = ["ZES_experimental_sysman_device_mapping", "ZES_extension_power_domain_properties"];
    let listed =
        |name| zes_driver_extension_properties_t { name: text_field(name), version: version(1, 0) };
    caller::list(count, out, &names.map(listed));
    Ok(())
}

/// Whole cards, whatever the hierarchy.
pub(crate) fn zesDeviceGet(
    _: Arc<Platform>,
    count: Out<u32>,
    out: Option<Out<zes_device_handle_t>>,
) -> Result<()> {
    let cards = all_devices()?.into_iter().filter(|device| device.tile.is_none());
    let cards = cards.map(|card| device_handle(card.index)).collect::<Result<Vec<_>>>()?;
    caller::list(count, out, &cards);
    Ok(())
}

pub(crate) fn zesDriverGetDeviceByUuidExp(
    _: Arc<Platform>,
    uuid: zes_uuid_t,
    device: Out<zes_device_handle_t>,
    on_subdevice: Out<u8>,
    subdevice: Out<u32>,
) -> Result<()> {
    let found = all_devices()?.into_iter().find(|device| device_uuid(device) == uuid.id);
    let unknown = || Error::new(ze_result_t::INVALID_ARGUMENT, "no device has this UUID");
    let found = found.ok_or_else(unknown)?;
    device.set(device_handle(found.root)?);
    on_subdevice.set(place(&found).0);
    subdevice.set(place(&found).1);
    Ok(())
}

pub(crate) fn zesDeviceGetProperties(
    device: Arc<Device>,
    out: Out<zes_device_properties_t>,
) -> Result<()> {
    let core = device_properties(&device);
    out.fill(zes_device_properties_t {
        core,
        numSubdevices: device.sub_devices.len() as u32,
        serialNumber: text_field("unknown"),
        boardNumber: text_field("unknown"),
        brandName: text_field("zesim"),
        modelName: text_field(&device.profile.name),
        vendorName: text_field("zesim"),
        driverVersion: text_field(env!("CARGO_PKG_VERSION")),
        ..Default::default()
    });
    // Both APIs number the types and the flags alike.
    let (uuid, r#type, flags) = (zes_uuid_t { id: core.uuid }, core.r#type, core.flags);
    out.fill_chained(zes_device_ext_properties_t { uuid, r#type, flags, ..Default::default() });
    Ok(())
}

pub(crate) fn zesDeviceGetState(_: Arc<Device>, out: Out<zes_device_state_t>) -> Result<()> {
    out.fill(Default::default());
    let flags = ZES_DEVICE_STATE_EXT_FLAG_NORMAL;
    out.fill_chained(zes_device_ext_state_t { flags, ..Default::default() });
    Ok(())
}

/// Each process has devices of its own, so it sees only itself.
pub(crate) fn zesDeviceProcessesGetState(
    device: Arc<Device>,
    count: Out<u32>,
    out: Option<Out<zes_process_state_t>>,
) -> Result<()> {
    let used = |engine, flag| if device.load(engine).0.is_zero() { 0 } else { flag };
    for place in caller::places(count, out, 1) {
        place.fill(zes_process_state_t {
            processId: std::process::id(),
            memSize: device.profile.memory - device.free_memory(),
            engines: used(EngineKind::Compute, ZES_ENGINE_TYPE_FLAG_COMPUTE)
                | used(EngineKind::Copy, ZES_ENGINE_TYPE_FLAG_DMA),
            ..Default::default()
        });
    }
    Ok(())
}

pub(crate) fn zesDevicePciGetProperties(
    device: Arc<Device>,
    out: Out<zes_pci_properties_t>,
) -> Result<()> {
    out.fill(zes_pci_properties_t {
        address: zes_pci_address_t { bus: pci_bus(&device), ..Default::default() },
        maxSpeed: zes_pci_speed_t { r#gen: -1, width: -1, maxBandwidth: -1 },
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zesDeviceEccAvailable(_: Arc<Device>, answer: Out<u8>) -> Result<()> {
    answer.set(0);
    Ok(())
}

/// Lists a kind of part that the device does not have.
pub(crate) fn has_none(_: Arc<Device>, count: Out<u32>, out: Option<Out<usize>>) -> Result<()> {
    caller::list(count, out, &[]);
    Ok(())
}
