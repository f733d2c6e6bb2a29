//! Kernels in SPIR-V text, run and compared with what Rust computes.

mod calls;
mod checks;
mod float_modes;
mod groups;
mod harness;
mod lanes;
mod malformed;
mod memory;
mod panics;
mod phases;
