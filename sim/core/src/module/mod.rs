//! Modules: building them from SPIR-V or native binaries, linking them, and finding things in them.

mod attributes;
mod build;
mod dynamic;
mod flags;
mod limits;
mod object;
pub mod quirks;
mod request;
#[cfg(test)]
mod tests;
mod unit;

pub use dynamic::Listing;
pub use object::Module;
pub use request::{Format, Ignored, Input, Request, constant_sizes};
