//! Runs a SYCL program on the build path and under forced link, and judges the two runs.

mod run;
mod trace;
mod verdict;

pub use run::{Run, Runner};
pub use verdict::Verdict;
