//! Find device images in offload containers, and pack them.
//!
//! - [`walk`] and [`images`] list the device code in a file, however its containers nest.
//! - [`select`] chooses the images for a link, as a linker chooses archive members.
//! - [`bundle`], [`wrap`], [`ArchiveWriter`] and [`Syclbin`] write containers.

#![forbid(unsafe_code)]

mod bitcode;
mod error;
mod format;
mod image;
mod intel;
mod limits;
mod origin;
mod printable;
mod properties;
mod read;
mod region;
mod select;
mod syclbin;
mod symbols;
mod target;
mod write;

pub use error::{Error, Result};
pub use image::{DeviceImage, Entry, Foreign, Kind};
pub use intel::IntelBinary;
pub use origin::{Member, Origin};
pub use printable::Printable;
pub use properties::{Property, PropertySets};
pub use read::{images, images_in, walk};
pub use select::{Input, Request, Selected, Selection, select};
pub use syclbin::{AbstractModule, State, Syclbin, SyclbinImage};
pub use symbols::Symbols;
pub use target::Target;
pub use write::{ArchiveWriter, WrapKind, bundle, wrap};
