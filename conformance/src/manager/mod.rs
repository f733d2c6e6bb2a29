//! A model of a SYCL runtime's program manager; `docs/runtime-model.md` describes it.
//!
//! `runtime`, `bundle` and `link` decide which programs to make, and `adapter` turns each decision
//! into calls of a [`Driver`].

mod adapter;
mod bundle;
mod call;
mod device_library;
mod driver;
mod error;
mod graph;
mod image;
mod link;
mod runtime;
#[cfg(test)]
mod tests;

pub use adapter::Strategy;
pub use call::Call;
pub use error::{Errc, FalseError};

pub(crate) use adapter::{Creation, Modules, Options, Trace};
pub(crate) use bundle::Bundle;
pub(crate) use device_library::DeviceLibraries;
pub(crate) use driver::{CallError, Create, DeviceInfo, Driver, ModuleHandle, ModuleInput};
pub(crate) use error::Error;
pub(crate) use image::{Constants, RuntimeImage};
pub(crate) use link::LinkKind;
pub(crate) use runtime::{Caches, Manager, Submission, images_for};
pub(crate) use zesim_control::ModuleFormat as Format;
