//! The texels of images: formats, addressing and filtering, as OpenCL defines them.

#![forbid(unsafe_code)]

mod channel;
mod format;
mod image;
mod sampler;

pub use channel::Number;
pub use format::{Format, Swizzle, Texel};
pub use image::{Coordinates, Image, Shape};
pub use sampler::{Addressing, Sampler};

/// What a handle in a kernel stands for.
#[derive(Clone, Copy, Debug)]
pub enum Resource {
    Image(Image),
    Sampler(Sampler),
}
