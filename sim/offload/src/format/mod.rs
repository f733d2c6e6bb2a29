//! The layouts that readers and writers share. Nothing here looks inside what a container holds.

pub(crate) mod archive;
pub(crate) mod bytes;
pub(crate) mod magic;
pub(crate) mod offload_binary;
pub(crate) mod sections;
