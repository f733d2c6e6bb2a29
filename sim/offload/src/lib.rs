//! Find device images in offload containers, and pack them.
//!
//! - [`walk`] and [`images`] list the device code in a file, however its containers nest.
//! - [`select`] chooses the images for a link, as a linker chooses archive members.
//! - [`bundle`], [`wrap`], [`ArchiveWriter`] and [`Syclbin`] write containers.

#![forbid(unsafe_code)]

mod bitcode;
mod error;
mod image;
mod intel;
mod limits;
mod properties;
mod read;
mod region;
mod select;
mod syclbin;
mod target;
mod write;

pub use error::{Error, Result};
pub use image::{Entry, Foreign, Image, Kind, Member, Origin, Printable, Symbols};
pub use intel::IntelBinary;
pub use properties::{Property, PropertySets};
pub use read::{images, images_in, walk};
pub use select::{Input, Request, Selected, Selection, select};
pub use syclbin::{AbstractModule, State, Syclbin, SyclbinImage};
pub use target::Target;
pub use write::{ArchiveWriter, WrapKind, bundle, wrap};
