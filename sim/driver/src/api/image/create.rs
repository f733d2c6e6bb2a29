//! Making and ending images and their views.

use super::descriptor;
use super::object::{Image, Storage};
use crate::api::context::check_device;
use crate::api::ipc;
use crate::api::memory::check_owner;
use crate::caller::{Out, chained};
use crate::error::require;
use crate::{Result, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::memory::Contents;
use zesim_core::{Context, Device, MemoryKind, Request};
use zesim_texel::Resource;

pub(crate) use zeContextMakeImageResident as zeContextEvictImage;
pub(crate) use zeImageViewCreateExt as zeImageViewCreateExp;

fn give(
    context: &Context,
    texels: zesim_texel::Image,
    storage: Option<Arc<Storage>>,
    out: Out<ze_image_handle_t>,
) -> Result<()> {
    let (platform, context) = (context.platform().clone(), context.id());
    let memory = platform.memory.clone();
    out.set(handles::create(Arc::new(Image { texels, storage, context, platform })));
    memory.publish(out.get().0, Resource::Image(texels));
    Ok(())
}

pub(crate) fn zeImageCreate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_image_desc_t,
    out: Out<ze_image_handle_t>,
) -> Result<()> {
    check_device(&context, &device)?;
    let texels = descriptor::image(&device, desc)?;
    // SAFETY: the chain belongs to a descriptor from the caller.
    if let Some(pitched) = unsafe { chained::<ze_image_pitched_exp_desc_t>(desc.pNext) } {
        return give(
            &context,
            in_allocation(&context, texels, desc, pitched.ptr.addr())?,
            None,
            out,
        );
    }
    let contents = ipc::external_contents(desc.pNext)?.unwrap_or(Contents::New);
    let request = Request::new(MemoryKind::Device, Some(&device), texels.bytes() as usize);
    let address = context.allocate(Request { contents, is_image: true, ..request })?;
    let storage = Arc::new(Storage { address, context: Arc::downgrade(&context) });
    give(&context, zesim_texel::Image { address: address as u64, ..texels }, Some(storage), out)
}

/// Places an image in memory that the program has allocated.
fn in_allocation(
    context: &Context,
    tight: zesim_texel::Image,
    desc: &ze_image_desc_t,
    address: usize,
) -> Result<zesim_texel::Image> {
    // SAFETY: the chain belongs to a descriptor from the caller.
    let custom = unsafe { chained::<ze_custom_pitch_exp_desc_t>(desc.pNext) };
    let [row, slice] = custom.map_or([0; 2], |it| [it.rowPitch as u64, it.slicePitch as u64]);
    let row = if row == 0 { tight.pitches[0] } else { row };
    let rows = row.saturating_mul(tight.size[1].into());
    let slice = if slice == 0 || tight.size[2] == 1 { rows } else { slice };
    require!(
        row >= tight.pitches[0] && slice >= rows && slice <= u32::MAX.into(),
        INVALID_ARGUMENT,
        "the pitches {row} and {slice} do not suit an image of {:?}",
        tight.size
    );
    let texels = zesim_texel::Image { address: address as u64, pitches: [row, slice], ..tight };
    let bytes = texels.bytes() as usize;
    require!(
        context.find(address).is_some_and(|allocation| allocation.holds(address, bytes)),
        INVALID_ARGUMENT,
        "no allocation holds the image's {bytes} bytes at {address:#x}"
    );
    Ok(texels)
}

pub(crate) fn zeImageViewCreateExt(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_image_desc_t,
    whole: Arc<Image>,
    out: Out<ze_image_handle_t>,
) -> Result<()> {
    check_device(&context, &device)?;
    check_owner("zeImageViewCreateExt", &context, whole.context);
    let (view, texels) = (descriptor::image(&device, desc)?, &whole.texels);
    let fits = |axis: usize| view.size[axis] <= texels.size[axis];
    require!(
        view.pitches[0] <= texels.pitches[0] && fits(1) && fits(2),
        INVALID_ARGUMENT,
        "a view of {:?} texels of {} bytes does not fit its image",
        view.size,
        view.format.bytes()
    );
    let view = zesim_texel::Image { address: texels.address, pitches: texels.pitches, ..view };
    give(&context, view, whole.storage.clone(), out)
}

pub(crate) fn zeImageDestroy(image: ze_image_handle_t) -> Result<()> {
    handles::get(image)?.platform.memory.withdraw(image.0);
    handles::destroy(image)
}

/// All memory is always resident.
pub(crate) fn zeContextMakeImageResident(
    context: Arc<Context>,
    device: Arc<Device>,
    _: Arc<Image>,
) -> Result<()> {
    check_device(&context, &device)
}
