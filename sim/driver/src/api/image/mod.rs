//! Images and samplers.

mod copy;
mod create;
mod descriptor;
mod object;
mod query;
mod sampler;

pub(crate) use copy::*;
pub(crate) use create::*;
pub(crate) use object::{Image, Sampler};
pub(crate) use query::*;
pub(crate) use sampler::*;
