//! IEEE's basic operations, rounded towards zero or an infinity.
//!
//! They are done on integers, so that the processor's own mode stays as the maths library needs it.

use zesim_contract::{Basic, FloatFormat, Rounding};

use super::rounding;

/// `significand * 2^exponent`, where a lowest bit far below a double's stands for any remainder.
#[derive(Clone, Copy)]
struct Number {
    is_negative: bool,
    significand: u128,
    exponent: i64,
}

/// `x` must be finite.
fn number(x: f64) -> Number {
    let (significand, exponent) = rounding::split(x);
    Number { is_negative: x.is_sign_negative(), significand: significand.into(), exponent }
}

impl Number {
    /// The same number with this bit as its highest.
    fn with_top_bit(self, bit: u32) -> Self {
        let Some(top) = self.significand.checked_ilog2() else { return self };
        self.with_exponent(self.exponent + i64::from(top) - i64::from(bit))
    }

    fn with_exponent(self, exponent: i64) -> Self {
        let distance = exponent.abs_diff(self.exponent).min(127);
        let significand = if exponent < self.exponent {
            self.significand << distance
        } else {
            self.significand >> distance | u128::from(self.significand & ((1 << distance) - 1) != 0)
        };
        Self { significand, exponent, ..self }
    }

    fn times(self, other: Self) -> Self {
        Self {
            is_negative: self.is_negative != other.is_negative,
            significand: self.significand * other.significand,
            exponent: self.exponent + other.exponent,
        }
    }

    fn plus(self, other: Self, mode: Rounding) -> Self {
        let mut terms = [self, other].map(|term| term.with_top_bit(125));
        terms.sort_by_key(|term| (term.significand != 0, term.exponent, term.significand));
        let [lesser, greater] = terms;
        let part = lesser.with_exponent(greater.exponent).significand;
        if lesser.is_negative == greater.is_negative {
            return Self { significand: greater.significand + part, ..greater };
        }
        match greater.significand - part {
            0 => number(if mode == Rounding::Down { -0.0 } else { 0.0 }),
            significand => Self { significand, ..greater },
        }
    }

    fn over(self, divisor: Self) -> Self {
        let dividend = self.with_top_bit(126);
        let is_inexact = !dividend.significand.is_multiple_of(divisor.significand);
        Self {
            is_negative: self.is_negative != divisor.is_negative,
            significand: (dividend.significand / divisor.significand) | u128::from(is_inexact),
            exponent: dividend.exponent - divisor.exponent,
        }
    }

    fn root(self) -> Self {
        let square = self.with_top_bit(124);
        let square = square.with_exponent(square.exponent & !1);
        let root = square.significand.isqrt();
        let significand = root | u128::from(root * root != square.significand);
        Self { significand, exponent: square.exponent / 2, ..self }
    }
}

/// The bits of an operation's result in the format of `width` bits. Spare operands are zero.
pub(super) fn compute(operation: Basic, [x, y, z]: [f64; 3], width: u64, mode: Rounding) -> u64 {
    // An infinity or a NaN among the operands, and a pole, leave nothing to round.
    let is_special = ![x, y, z].iter().all(|operand| operand.is_finite());
    let special = |result| rounding::from_double(result, width, mode);
    let exact = match operation {
        Basic::Add if is_special => return special(x + y),
        Basic::Subtract if is_special => return special(x - y),
        Basic::Multiply if is_special => return special(x * y),
        Basic::Divide if is_special || y == 0.0 => return special(x / y),
        Basic::SquareRoot if is_special || x < 0.0 => return special(x.sqrt()),
        Basic::MultiplyAdd if is_special => return special(libm::fma(x, y, z)),
        Basic::Add => number(x).plus(number(y), mode),
        Basic::Subtract => number(x).plus(number(-y), mode),
        Basic::Multiply => number(x).times(number(y)),
        Basic::Divide => number(x).over(number(y)),
        Basic::SquareRoot => number(x).root(),
        Basic::MultiplyAdd => number(x).times(number(y)).plus(number(z), mode),
    };
    let Number { is_negative, significand, exponent } = exact.with_top_bit(63);
    rounding::round(FloatFormat::new(width), is_negative, significand as u64, exponent, mode)
}
