//! The common mathematical functions as straight-line code, which runs in lanes like any other.
//!
//! Each reduces its argument to a small range, and takes a polynomial there. One formula serves
//! `float` and `double`, with coefficients for each. Only rare arguments go to the host.

mod arcs;
mod arithmetic;
mod coefficients;
mod error_function;
mod exponential;
mod half;
mod logarithm;
mod power;
mod real;
mod rules;
mod scaling;
mod trigonometry;

pub(super) use self::rules::approximation;

/// No function here is off by more units of the last place, apart from `native_powr`.
pub(super) const MAX_ERROR: f32 = 4.0;
