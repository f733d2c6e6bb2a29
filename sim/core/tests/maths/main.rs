//! Sweeps the inline mathematical functions with seeded arguments, against the C library's
//! `long double` functions, and the conversions of `half` against the values that it can hold.
//!
//! `ZESIM_MATHS_SAMPLES` sets the arguments for each function; `--nocapture` shows the worst errors.

mod accuracy;
mod exact;
mod halves;
mod kernel;
mod reference;
