//! Each tile has its own memory, engines, clock and sensors.

use crate::Result;
use crate::api::device::all_devices;
use crate::api::lasting;
use crate::caller::{self, Out};
use crate::handles::Handle;
use std::sync::Arc;
use zesim_core::Device;

/// Lists one handle for each tile and each of `kinds`.
pub(super) fn list_parts<H: Handle>(
    device: &Arc<Device>,
    kinds: &[u32],
    make: impl Fn(Arc<Device>, u32) -> H::Object,
    count: Out<u32>,
    out: Option<Out<H>>,
) -> Result<()> {
    let mut tiles = all_devices()?;
    tiles.retain(|tile| device.covers(tile) && tile.sub_devices.is_empty());
    let part = |tile, kind: u32| lasting::handle(tile, kind as usize, |tile| make(tile, kind));
    let parts = tiles.iter().flat_map(|tile| kinds.iter().map(move |&kind| part(tile, kind)));
    caller::list(count, out, &Vec::from_iter(parts));
    Ok(())
}

/// The fields `onSubdevice` and `subdeviceId`.
pub(super) fn place(device: &Device) -> (u8, u32) {
    (device.tile.is_some().into(), device.tile.unwrap_or(0))
}
