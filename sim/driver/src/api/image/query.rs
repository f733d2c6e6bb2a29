//! Questions about images.

use super::descriptor::{self, LONGEST_BUFFER, LONGEST_EDGE, LONGEST_SIDE};
use super::object::Image;
use crate::api::ipc;
use crate::caller::Out;
use crate::error::require;
use crate::{Result, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Device};

/// Limits of zero say that there are no images.
pub(crate) fn zeDeviceGetImageProperties(
    device: Arc<Device>,
    out: Out<ze_device_image_properties_t>,
) -> Result<()> {
    let limit = |limit: u32| if device.profile.images { limit } else { 0 };
    let (side, edge) = (limit(LONGEST_SIDE), limit(LONGEST_EDGE));
    out.fill(ze_device_image_properties_t {
        maxImageDims1D: side,
        maxImageDims2D: side,
        maxImageDims3D: edge,
        maxImageBufferSize: limit(LONGEST_BUFFER).into(),
        maxImageArraySlices: edge,
        maxSamplers: limit(16),
        maxReadImageArgs: limit(128),
        maxWriteImageArgs: limit(128),
        ..Default::default()
    });
    out.fill_chained(ze_device_pitched_alloc_exp_properties_t {
        maxImageLinearWidth: side as usize,
        maxImageLinearHeight: side as usize,
        ..Default::default()
    });
    out.fill_chained(ze_pitched_alloc_2dimage_linear_pitch_exp_info_t {
        pitchAlign: limit(1) as usize,
        maxSupportedPitch: side as usize * size_of::<zesim_texel::Texel>(),
        ..Default::default()
    });
    Ok(())
}

pub(crate) fn zeImageGetProperties(
    device: Arc<Device>,
    desc: &ze_image_desc_t,
    out: Out<ze_image_properties_t>,
) -> Result<()> {
    let filters = match descriptor::image(&device, desc) {
        Ok(image) if image.format.number.is_integer() => ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT,
        Ok(_) => ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT | ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR,
        Err(error) if error.code == ze_result_t::INVALID_ENUMERATION => return Err(error),
        Err(_) => 0,
    };
    out.fill(ze_image_properties_t { samplerFilterFlags: filters, ..Default::default() });
    let supported = (filters != 0).into();
    out.fill_chained(ze_image_format_support_ext_properties_t { supported, ..Default::default() });
    Ok(())
}

pub(crate) fn zeImageGetMemoryPropertiesExp(
    image: Arc<Image>,
    out: Out<ze_image_memory_properties_exp_t>,
) -> Result<()> {
    let ([rowPitch, slicePitch], size) = (image.texels.pitches, image.texels.bytes());
    out.fill(ze_image_memory_properties_exp_t { size, rowPitch, slicePitch, ..Default::default() });
    Ok(())
}

pub(crate) fn zeImageGetAllocPropertiesExt(
    context: Arc<Context>,
    image: Arc<Image>,
    out: Out<ze_image_allocation_ext_properties_t>,
) -> Result<()> {
    let address = image.texels.address as usize;
    let id = context.find(address).map_or(0, |allocation| allocation.id);
    out.fill(ze_image_allocation_ext_properties_t { id, ..Default::default() });
    ipc::export(&out, || Ok(context.memory().share(address)?.1))
}

/// Kernels take the handle itself.
pub(crate) fn zeImageGetDeviceOffsetExp(image: ze_image_handle_t, offset: Out<u64>) -> Result<()> {
    handles::get(image).map(|_| offset.set(image.0 as u64))
}

/// Rows have no gaps: SYCL's adapters copy whole pitches to and from tight host memory.
pub(crate) fn zeMemGetPitchFor2dImage(
    _: Arc<Context>,
    device: Arc<Device>,
    width: usize,
    height: usize,
    texel_bytes: u32,
    pitch: Out<usize>,
) -> Result<()> {
    descriptor::require_images(&device)?;
    require!(
        width.max(height) <= LONGEST_SIDE as usize,
        UNSUPPORTED_SIZE,
        "an image of {width} by {height} has a side longer than {LONGEST_SIDE}"
    );
    pitch.set(width * texel_bytes as usize);
    Ok(())
}
