//! The steps that make images and samplers, and the command that copies images.

use super::OneOrMany;
use super::forms::{arguments, is_default};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

arguments! {
    /// `zeImageCreate` of an image that kernels may read and write.
    Image("a map",
        name: String,
        /// Its texels along each of one to three dimensions.
        size: OneOrMany<u32>,
        /// The bits of each channel, such as `[8, 8, 8, 8]`.
        channels: OneOrMany<u32>,
        format: Channel
    ) {
        /// Makes it an array of so many images.
        layers: Option<u32>,
        device: usize,
    }

    /// `zeSamplerCreate`.
    Sampler("a map", name: String, address: Addressing) {
        /// It blends neighbours instead of taking the nearest.
        linear: bool,
        /// Its coordinates run from 0 to 1.
        normalized: bool,
        device: usize,
    }

    /// A copy between two images, or between an image and a buffer.
    ImageCopy("a map", from: String, to: String) {
        /// The region's texels along each axis, of which layers are the last. By default, the whole image.
        size: OneOrMany<u32>,
        /// Where the region starts in an image that is the source.
        from_origin: OneOrMany<u32>,
        /// Where it starts in an image that is the destination.
        to_origin: OneOrMany<u32>,
        /// The bytes from one row of the buffer to the next, and from one slice to the next.
        pitches: Option<[u32; 2]>,
    }
}

/// In the order of `ze_image_format_type_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Uint,
    Sint,
    Unorm,
    Snorm,
    Float,
}

/// In the order of `ze_sampler_address_mode_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Addressing {
    None,
    Repeat,
    Clamp,
    ClampBorder,
    Mirror,
}

impl Image {
    /// Its `ze_image_format_layout_t`, if there is one with these channels.
    pub(crate) fn layout(&self) -> Option<u32> {
        zesim_abi::IMAGE_LAYOUTS.iter().find(|it| *it.1 == *self.channels).map(|it| it.0)
    }
}
