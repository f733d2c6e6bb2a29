//! Reads the descriptors of images and samplers.

use crate::api::check_at_most;
use crate::caller::chained;
use crate::error::require;
use crate::{Error, Result};
use zesim_abi::*;
use zesim_core::Device;
use zesim_texel::{Addressing, Format, Image, Number, Sampler, Shape, Swizzle};

pub(super) const LONGEST_SIDE: u32 = 16384;
/// Of a three-dimensional image; also the most layers.
pub(super) const LONGEST_EDGE: u32 = 2048;
pub(super) const LONGEST_BUFFER: u32 = 1 << 27;

pub(super) fn require_images(device: &Device) -> Result<()> {
    require!(device.profile.images, UNSUPPORTED_FEATURE, "the device's profile has no `images`");
    Ok(())
}

fn format(desc: &ze_image_desc_t) -> Result<Format> {
    use Number::*;
    let ze_image_format_t { layout, r#type, x, y, z, w } = desc.format;
    check_at_most(ZE_IMAGE_FORMAT_TYPE_FLOAT, r#type, "format.type")?;
    check_at_most(ZE_IMAGE_FORMAT_SWIZZLE_D, x.max(y).max(z).max(w), "swizzle")?;
    let number = [Unsigned, Signed, Normalised, SignedNormalised, Float][r#type as usize];
    // SAFETY: the chain belongs to a descriptor from the caller.
    let is_srgb =
        unsafe { chained::<ze_srgb_ext_desc_t>(desc.pNext) }.is_some_and(|it| it.sRGB != 0);
    let suits = |widths: &&[u32]| match widths[0] {
        _ if is_srgb => number == Normalised && *widths == [8; 4],
        4 | 5 => number == Normalised,
        8 | 10 => number != Float,
        11 => number == Float,
        _ => true,
    };
    let widths = IMAGE_LAYOUTS.iter().find(|it| it.0 == layout).map(|it| it.1);
    let widths = widths.filter(suits).ok_or_else(|| {
        let message = format!("zesim has no image format of layout {layout} and type {type}");
        Error::new(ze_result_t::UNSUPPORTED_IMAGE_FORMAT, message)
    })?;
    let swizzle = [x, y, z, w].map(|source| match source {
        ZE_IMAGE_FORMAT_SWIZZLE_0 | ZE_IMAGE_FORMAT_SWIZZLE_X => Swizzle::Zero,
        ZE_IMAGE_FORMAT_SWIZZLE_1 => Swizzle::One,
        ZE_IMAGE_FORMAT_SWIZZLE_D => Swizzle::Channel(0),
        channel => Swizzle::Channel(channel as usize),
    });
    Ok(Format { widths, number, swizzle, is_srgb })
}

/// The image with no address, and no gaps between its rows.
pub(super) fn image(device: &Device, desc: &ze_image_desc_t) -> Result<Image> {
    require_images(device)?;
    check_at_most(0x3, desc.flags, "flags")?;
    check_at_most(ZE_IMAGE_TYPE_BUFFER, desc.r#type, "type")?;
    let format = format(desc)?;
    let (width, height) = (u32::try_from(desc.width).unwrap_or(u32::MAX), desc.height);
    // Intel's driver takes an array of no layers for one of one.
    let layers = desc.arraylevels.max(1);
    let (side, edge) = (LONGEST_SIDE, LONGEST_EDGE);
    let (shape, size, limits) = match desc.r#type {
        ZE_IMAGE_TYPE_1D => (Shape::Line, [width, 1, 1], [side, 1, 1]),
        ZE_IMAGE_TYPE_1DARRAY => (Shape::Lines, [width, layers, 1], [side, edge, 1]),
        ZE_IMAGE_TYPE_2D => (Shape::Plane, [width, height, 1], [side, side, 1]),
        ZE_IMAGE_TYPE_2DARRAY => (Shape::Planes, [width, height, layers], [side, side, edge]),
        ZE_IMAGE_TYPE_3D => (Shape::Volume, [width, height, desc.depth], [edge; 3]),
        // The specification counts a buffer's width in bytes, and Intel's driver in texels.
        _ => (Shape::Line, [width, 1, 1], [LONGEST_BUFFER, 1, 1]),
    };
    require!(
        (0..3).all(|axis| (1..=limits[axis]).contains(&size[axis])),
        UNSUPPORTED_SIZE,
        "an image of {size:?} is empty or larger than {limits:?}"
    );
    let row = u64::from(width) * format.bytes() as u64;
    let pitches = [row, row * u64::from(size[1])];
    let (sampler, is_mipmap) = (bindless_sampler(desc)?, desc.miplevels > 1);
    Ok(Image { address: 0, format, shape, size, pitches, sampler, is_mipmap })
}

fn bindless_sampler(desc: &ze_image_desc_t) -> Result<Option<Sampler>> {
    // SAFETY: the chain belongs to a descriptor from the caller.
    let (bindless, own) = unsafe {
        (
            chained::<ze_image_bindless_exp_desc_t>(desc.pNext),
            chained::<ze_sampler_desc_t>(desc.pNext),
        )
    };
    if bindless.is_none_or(|it| it.flags & ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE == 0) {
        return Ok(None);
    }
    require!(
        own.is_some(),
        INVALID_ARGUMENT,
        "a sampled image needs a chained `ze_sampler_desc_t`"
    );
    own.map(sampler).transpose()
}

pub(super) fn sampler(desc: &ze_sampler_desc_t) -> Result<Sampler> {
    use Addressing::*;
    check_at_most(ZE_SAMPLER_ADDRESS_MODE_MIRROR, desc.addressMode, "addressMode")?;
    check_at_most(ZE_SAMPLER_FILTER_MODE_LINEAR, desc.filterMode, "filterMode")?;
    Ok(Sampler {
        addressing: [None, Repeat, Edge, Border, Mirror][desc.addressMode as usize],
        is_linear: desc.filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR,
        is_normalised: desc.isNormalized != 0,
    })
}
