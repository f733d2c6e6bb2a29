//! An OpenCL twin of each simulated device, which compiles and does nothing else.
//!
//! Level Zero takes no source, so a library that writes OpenCL C at run time builds it on the same
//! GPU's OpenCL device, and hands the binary to `zeModuleCreate`.
//!
//! The platform comes as a `layer` of the OpenCL loader and not as a vendor's driver. Both loaders
//! take a layer without losing their own platforms, and a layer can put its platform last.

#![allow(non_snake_case)]

mod caller;
mod compiler;
mod constants;
mod context;
mod device;
mod dispatch;
pub mod layer;
mod objects;
mod platform;
mod program;

pub use objects::Device;

fn note(text: &str) {
    use std::io::Write;
    _ = std::io::stderr().write_all(format!("zesim: note: {text}\n").as_bytes());
}
