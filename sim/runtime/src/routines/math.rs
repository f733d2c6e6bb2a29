//! The mathematical functions that kernels call on the host, where `libm` has none or differs from
//! OpenCL. All work in `double`, which also holds their integer operands and results exactly.

use std::f64::consts::PI;

/// `libm` returns numbers for some negative operands.
pub(super) fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// `x` less the nearest even number, which is exact.
fn half_turns(x: f64) -> f64 {
    x - 2.0 * libm::rint(x / 2.0)
}

pub(super) fn sinpi(x: f64) -> f64 {
    let turns = half_turns(x);
    let angle = turns.abs().min(1.0 - turns.abs());
    match angle {
        0.0 => 0f64.copysign(x),
        ..=0.25 => libm::sin(PI * angle).copysign(turns),
        _ => libm::cos(PI * (0.5 - angle)).copysign(turns),
    }
}

pub(super) fn cospi(x: f64) -> f64 {
    match half_turns(x).abs() {
        angle @ ..=0.25 => libm::cos(PI * angle),
        angle @ ..0.75 => libm::sin(PI * (0.5 - angle)),
        angle => -libm::cos(PI * (1.0 - angle)),
    }
}

pub(super) fn tanpi(x: f64) -> f64 {
    sinpi(x) / cospi(x)
}

pub(super) fn powr(x: f64, y: f64) -> f64 {
    let is_indeterminate = y == 0.0 && (x == 0.0 || x.is_infinite()) || x == 1.0 && y.is_infinite();
    if x < 0.0 || x.is_nan() || y.is_nan() || is_indeterminate {
        return f64::NAN;
    }
    libm::pow(x.abs(), y)
}

pub(super) fn rootn(x: f64, n: f64) -> f64 {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || x < 0.0 && !is_odd {
        return f64::NAN;
    }
    let mut root = libm::pow(x.abs(), 1.0 / n);
    if x != 0.0 && x.is_finite() {
        // The logarithm magnifies the rounding error of `1 / n` to hundreds of units.
        let error = libm::fma(-1.0 / n, n, 1.0) / n;
        root *= 1.0 + error * libm::log(x.abs());
    }
    if is_odd { root.copysign(x) } else { root }
}

pub(super) fn logb(x: f64) -> f64 {
    match x {
        0.0 => f64::NEG_INFINITY,
        _ if x.is_finite() => libm::ilogb(x).into(),
        _ => x.abs(),
    }
}

/// OpenCL's `FP_ILOGBNAN` is `INT_MAX`. The other special results saturate to theirs.
pub(super) fn ilogb(x: f64) -> f64 {
    if x.is_nan() { f64::INFINITY } else { logb(x) }
}

pub(super) fn gamma_sign(x: f64) -> f64 {
    let is_pole = x <= 0.0 && x == libm::floor(x);
    if is_pole { 0.0 } else { libm::lgamma_r(x).1.into() }
}

/// The sign and the low seven bits of the quotient that goes with `remainder(x, y)`.
pub(super) fn quotient_bits(x: f64, y: f64) -> f64 {
    (libm::remquo(x, y).1 % 128).into()
}

/// The remainder with the sign of `y`.
pub(super) fn modulo(x: f64, y: f64) -> f64 {
    match libm::fmod(x, y) {
        0.0 => 0f64.copysign(y),
        rest if (rest < 0.0) == (y < 0.0) => rest,
        rest => rest + y,
    }
}
