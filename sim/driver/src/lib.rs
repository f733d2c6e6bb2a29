//! The Level Zero driver library, libze_sim.so.
//!
//! A call goes from its slot (`tables`) through the `guard`, which converts the arguments
//! (`caller`, `handles`), to the plain function of the same name in `api`.

mod api;
mod caller;
mod chains;
mod error;
mod fork;
mod guard;
mod handles;
mod headers;
mod leaks;
mod loader;
mod objects;
mod opencl;
mod refusal;
mod registry;
mod start;
mod state;
mod tables;

pub(crate) use error::{Error, Result};

#[cfg(test)]
#[allow(non_snake_case)]
mod tests;
