//! The commands that copy images. Each is a copy of regions, and is checked as one.

use super::object::Image;
use crate::Result;
use crate::api::list::{Events, Signal};
use crate::api::transfer::copy_region;
use crate::api::{List, imitates};
use crate::error::require;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Quirk;
use zesim_core::Grid;

type Region<'a> = Option<&'a ze_image_region_t>;

/// The bytes of a region, or of the whole image, and their extent.
fn grid(image: &Image, region: Region) -> Result<(Grid, [u32; 3])> {
    let texels = &image.texels;
    let (mut origin, mut extent) = region.map_or(([0; 3], texels.size), |it| {
        ([it.originX, it.originY, it.originZ], [it.width, it.height, it.depth])
    });
    if region.is_none() && imitates(Quirk::OneLayerCopied) {
        extent[texels.shape.dimensions()..].fill(1);
    }
    // Programs give 0 as well as 1 for a dimension that the image lacks.
    // Intel's driver also ignores the origin there.
    origin[texels.shape.axes()..].fill(0);
    extent[texels.shape.axes()..].iter_mut().for_each(|count| *count = (*count).max(1));
    let fits = |axis: usize| origin[axis].saturating_add(extent[axis]) <= texels.size[axis];
    require!(
        (0..3).all(fits),
        INVALID_ARGUMENT,
        "a region of {extent:?} from {origin:?} is not within an image of {:?}",
        texels.size
    );
    let address = (texels.address + texels.offset(origin)) as usize;
    (origin, extent[0]) = ([0; 3], extent[0] * texels.format.bytes() as u32);
    let [pitch, slice_pitch] = texels.pitches.map(|pitch| pitch.try_into().unwrap_or(u32::MAX));
    Ok((Grid { address, origin, pitch, slice_pitch }, extent))
}

/// The same in plain memory. A pitch of 0 leaves no gap.
fn linear(address: usize, [pitch, slice_pitch]: [u32; 2], [width, rows, _]: [u32; 3]) -> Grid {
    let pitch = if pitch == 0 { width } else { pitch };
    let slice_pitch = if slice_pitch == 0 { pitch.saturating_mul(rows) } else { slice_pitch };
    Grid { address, origin: [0; 3], pitch, slice_pitch }
}

pub(crate) fn zeCommandListAppendImageCopy(
    list: Arc<List>,
    to: Arc<Image>,
    from: Arc<Image>,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendImageCopyRegion(list, to, from, None, None, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendImageCopyRegion(
    list: Arc<List>,
    to: Arc<Image>,
    from: Arc<Image>,
    to_region: Region,
    from_region: Region,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let ((to, extent), (from, other)) = (grid(&to, to_region)?, grid(&from, from_region)?);
    require!(
        extent == other,
        INVALID_ARGUMENT,
        "the regions' bytes differ: {extent:?} and {other:?}"
    );
    let copy = copy_region("zeCommandListAppendImageCopyRegion", &list, to, from, extent)?;
    list.append(copy, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendImageCopyToMemory(
    list: Arc<List>,
    to: *mut c_void,
    from: Arc<Image>,
    region: Region,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendImageCopyToMemoryExt(list, to, from, region, 0, 0, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendImageCopyToMemoryExt(
    list: Arc<List>,
    to: *mut c_void,
    from: Arc<Image>,
    region: Region,
    pitch: u32,
    slice_pitch: u32,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let (from, extent) = grid(&from, region)?;
    let to = linear(to.addr(), [pitch, slice_pitch], extent);
    let copy = copy_region("zeCommandListAppendImageCopyToMemory", &list, to, from, extent)?;
    list.append(copy, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendImageCopyFromMemory(
    list: Arc<List>,
    to: Arc<Image>,
    from: *const c_void,
    region: Region,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendImageCopyFromMemoryExt(
        list, to, from, region, 0, 0, signal, wait_count, waits,
    )
}

pub(crate) fn zeCommandListAppendImageCopyFromMemoryExt(
    list: Arc<List>,
    to: Arc<Image>,
    from: *const c_void,
    region: Region,
    pitch: u32,
    slice_pitch: u32,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let (to, extent) = grid(&to, region)?;
    let from = linear(from.addr(), [pitch, slice_pitch], extent);
    let copy = copy_region("zeCommandListAppendImageCopyFromMemory", &list, to, from, extent)?;
    list.append(copy, signal, wait_count, waits)
}
