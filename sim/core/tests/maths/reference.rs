//! The C library's `long double` functions, which have 11 bits more than `double`.

use std::arch::asm;
use std::f64::consts::PI;

use crate::kernel::Type;

/// Rust has no `long double`, so only [`call`] can call one of these.
pub type LongFunction = unsafe extern "C" fn();

macro_rules! long_functions {
    ($($name:ident)+) => {
        unsafe extern "C" {
            $(pub fn $name();)+
        }
    };
}

long_functions! {
    acosl asinl atan2l atanl cbrtl coshl cosl erfcl erfl exp10l exp2l expl expm1l fmodl hypotl
    log10l log1pl log2l logl powl scalbl sinhl sinl tanhl tanl
}

unsafe extern "C" {
    pub safe fn ldexp(x: f64, exponent: i32) -> f64;
}

/// The significand of a `long double`, then its sign and exponent.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Long(u64, u16);

/// The first operand is the sum of two parts.
fn call_on_sum(function: LongFunction, parts: [f64; 2], y: f64) -> Long {
    let (operands, mut result) = ([parts[0], parts[1], y], Long::default());
    // SAFETY: this is the System V convention for one or two `long double` operands: they lie on the
    // aligned stack, and the result comes back on the x87 stack, which is left empty.
    unsafe {
        asm!(
            "sub rsp, 32",
            "fld qword ptr [{operands}]",
            "fadd qword ptr [{operands} + 8]",
            "fstp tbyte ptr [rsp]",
            "fld qword ptr [{operands} + 16]",
            "fstp tbyte ptr [rsp + 16]",
            "call {function}",
            "fstp tbyte ptr [r12]",
            "add rsp, 32",
            operands = in(reg) &raw const operands,
            function = in(reg) function,
            in("r12") &raw mut result,
            clobber_abi("C"),
        );
    }
    result
}

pub fn call(function: LongFunction, [x, y]: [f64; 2]) -> Long {
    call_on_sum(function, [x, -0.0], y)
}

/// `sin(pi (x + shift))`, where `shift` is 0 or a half. `zero` is the result where that vanishes.
pub fn sine_of_half_turns(x: f64, shift: f64, zero: f64) -> Long {
    let turn = x - 2.0 * (x / 2.0).round();
    let angle = if shift != 0.0 {
        // The cosine is flat near zero, where this subtraction is not exact.
        if turn.abs() < 0.25 {
            return call_on_sum(cosl, times_pi(turn), 0.0);
        }
        shift - turn.abs()
    } else {
        turn.abs().min(1.0 - turn.abs()).copysign(turn)
    };
    if angle == 0.0 {
        return call(sinl, [zero, 0.0]);
    }
    // A tiny angle is its own sine. It is scaled up meanwhile, so that its parts do not underflow.
    let scale = if angle.abs() < 1e-100 { 200 } else { 0 };
    let Long(significand, exponent) = call_on_sum(sinl, times_pi(ldexp(angle, scale)), 0.0);
    Long(significand, exponent - scale as u16)
}

fn times_pi(x: f64) -> [f64; 2] {
    // The sine of the rounded constant is what it lacks.
    [x * PI, x.mul_add(PI, -x * PI) + x * PI.sin()]
}

impl Long {
    /// How far `actual` is from this, in units of the last place of `ty`. A wrong sign, or a wrong
    /// zero, infinity or NaN, is infinitely far.
    pub fn error(self, actual: f64, ty: Type) -> f64 {
        let (Self(significand, field), (places, top)) = (self, ty.format());
        let exponent = i32::from(field & 0x7fff) - 0x3fff;
        let verdict = |is_right| if is_right { 0.0 } else { f64::INFINITY };
        let is_nan = exponent == 0x4000 && significand << 1 != 0;
        if is_nan || actual.is_nan() {
            return verdict(is_nan && actual.is_nan());
        }
        if actual.is_sign_negative() != (field >> 15 == 1) {
            return f64::INFINITY;
        }
        if significand == 0 {
            return verdict(actual == 0.0);
        }
        if exponent > top {
            return verdict(actual.is_infinite());
        }
        let unit = exponent.max(1 - top) - places;
        let units = |bits: u64| ldexp(bits as f64, exponent - 63 - unit);
        let actual = if actual.is_finite() {
            ldexp(actual.abs(), -unit)
        } else {
            ldexp(1.0, top + 1 - unit)
        };
        (actual - units(significand & !0x7ff) - units(significand & 0x7ff)).abs()
    }
}
