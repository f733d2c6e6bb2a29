//! Images and samplers.

use super::{Called, Client, Object, Slot};
use crate::case::{Image, ImageCopy, Sampler};
use std::ptr::{from_ref, null};
use zesim_abi::*;

/// The two ends of a copy, of which at least one is an image. The other may be an address.
pub(crate) enum Ends {
    Images { from: ze_image_handle_t, to: ze_image_handle_t },
    Download { from: ze_image_handle_t, to: usize },
    Upload { from: usize, to: ze_image_handle_t },
}

const KERNELS_WRITE: u32 = 1;

impl Client<'_> {
    pub(crate) fn has_images(&self, device: usize) -> Called<bool> {
        let mut limits = ze_device_image_properties_t::default();
        ze!(self, zeDeviceGetImageProperties(self.devices[device].handle, &mut limits))?;
        Ok(limits.maxImageDims1D > 0)
    }

    pub(crate) fn create_image(&self, wanted: &Image) -> Called<ze_image_handle_t> {
        let [width, height, depth] = wanted.size.padded(1);
        let [x, y, z, w] = [0, 1, 2, 3].map(|channel| match channel {
            _ if channel < wanted.channels.len() => channel as u32,
            3 => ZE_IMAGE_FORMAT_SWIZZLE_1,
            _ => ZE_IMAGE_FORMAT_SWIZZLE_0,
        });
        let layout = wanted.layout().unwrap_or_default();
        let desc = ze_image_desc_t {
            flags: KERNELS_WRITE,
            r#type: match (wanted.size.len(), wanted.layers) {
                (1, None) => ZE_IMAGE_TYPE_1D,
                (1, Some(_)) => ZE_IMAGE_TYPE_1DARRAY,
                (2, None) => ZE_IMAGE_TYPE_2D,
                (2, Some(_)) => ZE_IMAGE_TYPE_2DARRAY,
                _ => ZE_IMAGE_TYPE_3D,
            },
            format: ze_image_format_t { layout, r#type: wanted.format as u32, x, y, z, w },
            width: width.into(),
            height,
            depth,
            arraylevels: wanted.layers.unwrap_or(0),
            ..Default::default()
        };
        let (device, mut image) = (self.devices[wanted.device].handle, Default::default());
        ze!(self, zeImageCreate(self.context, device, &desc, &mut image), "{:?}", wanted.size.0)?;
        self.keep(Object::Image(image));
        Ok(image)
    }

    pub(crate) fn create_sampler(&self, wanted: &Sampler) -> Called<ze_sampler_handle_t> {
        let desc = ze_sampler_desc_t {
            addressMode: wanted.address as u32,
            filterMode: wanted.linear.into(),
            isNormalized: wanted.normalized.into(),
            ..Default::default()
        };
        let (device, mut sampler) = (self.devices[wanted.device].handle, Default::default());
        ze!(self, zeSamplerCreate(self.context, device, &desc, &mut sampler))?;
        self.keep(Object::Sampler(sampler));
        Ok(sampler)
    }

    pub(crate) fn append_image_copy(&self, at: Slot, ends: Ends, copy: &ImageCopy) -> Called {
        let regions = [&copy.from_origin, &copy.to_origin].map(|origin| {
            let ([x, y, z], [width, height, depth]) = (origin.padded(0), copy.size.padded(1));
            let region =
                ze_image_region_t { originX: x, originY: y, originZ: z, width, height, depth };
            (!copy.size.is_empty()).then_some(region)
        });
        let [source, target] = regions.each_ref().map(|it| it.as_ref().map_or(null(), from_ref));
        let (Slot { list, signal, .. }, (count, waits)) = (at, at.waits());
        macro_rules! append {
            ($name:ident($($argument:expr),*)) => {
                ze!(self, $name(list, $($argument,)* signal, count, waits))
            };
        }
        match (ends, copy.pitches) {
            (Ends::Images { from, to }, _) if copy.size.is_empty() => {
                append!(zeCommandListAppendImageCopy(to, from))
            }
            (Ends::Images { from, to }, _) => {
                append!(zeCommandListAppendImageCopyRegion(to, from, target, source))
            }
            (Ends::Download { from, to }, None) => {
                append!(zeCommandListAppendImageCopyToMemory(to as _, from, source))
            }
            (Ends::Download { from, to }, Some([row, slice])) => {
                append!(zeCommandListAppendImageCopyToMemoryExt(to as _, from, source, row, slice))
            }
            (Ends::Upload { from, to }, None) => {
                append!(zeCommandListAppendImageCopyFromMemory(to, from as _, target))
            }
            (Ends::Upload { from, to }, Some([row, slice])) => {
                append!(zeCommandListAppendImageCopyFromMemoryExt(
                    to, from as _, target, row, slice
                ))
            }
        }
    }
}
