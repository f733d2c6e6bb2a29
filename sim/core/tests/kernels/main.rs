//! Kernels in SPIR-V text, run and compared with what Rust computes.

mod calls;
mod checks;
mod esimd;
mod float_modes;
mod groups;
mod harness;
mod imports;
mod lanes;
mod malformed;
mod matrices;
mod memory;
mod panics;
mod phases;
