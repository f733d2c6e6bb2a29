//! A model of a SYCL runtime's program manager.

mod driver;

pub use driver::{CallError, Create, DeviceInfo, Driver, Format, ModuleHandle, ModuleInput};
