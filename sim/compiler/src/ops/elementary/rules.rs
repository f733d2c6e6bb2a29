//! The instructions of `OpenCL.std` that have inline code.

use spirv::OpenclStd100Op::{self, *};

use super::real::Real;
use crate::ops::Scalar;
use crate::ops::call::{Call, Lowered, Rule};
use crate::ops::integer::Sign::Signed;

macro_rules! inline {
    ($function:ident($($operand:ident),+)) => {
        |c| c.float(|e, [$($operand),+]| Real::$function($(Real::enter(e, $operand)),+).leave(e))
    };
}

/// The functions that approximate. Their `half_` and `native_` forms are the same where a shorter
/// formula would save little.
pub(in crate::ops) fn approximation(op: OpenclStd100Op) -> Option<Rule> {
    Some(match op {
        acos => inline!(acos(x)),
        asin => inline!(asin(x)),
        atan => inline!(atan(x)),
        atan2 => inline!(atan2(y, x)),
        cbrt => inline!(cbrt(x)),
        cos | half_cos | native_cos => inline!(cos(x)),
        cosh => inline!(cosh(x)),
        cospi => inline!(cospi(x)),
        erf => inline!(erf(x)),
        erfc => inline!(erfc(x)),
        exp | half_exp | native_exp => inline!(exp(x)),
        exp2 | half_exp2 | native_exp2 => inline!(exp2(x)),
        exp10 | half_exp10 | native_exp10 => inline!(exp10(x)),
        expm1 => inline!(expm1(x)),
        hypot => inline!(hypot(x, y)),
        log => inline!(log(x)),
        half_log | native_log => inline!(native_log(x)),
        log2 => inline!(log2(x)),
        half_log2 | native_log2 => inline!(native_log2(x)),
        log10 => inline!(log10(x)),
        half_log10 | native_log10 => inline!(native_log10(x)),
        log1p => inline!(log1p(x)),
        pow => inline!(pow(x, y)),
        pown => |c| c.with_count(Real::pow),
        powr => inline!(powr(x, y)),
        half_powr | native_powr => inline!(native_powr(x, y)),
        sin | half_sin | native_sin => inline!(sin(x)),
        sincos => |c| c.with_output(|c| c.sincos()),
        sinh => inline!(sinh(x)),
        sinpi => inline!(sinpi(x)),
        tan | half_tan | native_tan => inline!(tan(x)),
        tanh => inline!(tanh(x)),
        _ => return None,
    })
}

impl<'a> Call<'a> {
    /// A function of a floating-point value and an integer, which it gets as a `double`.
    fn with_count(&self, function: fn(Real<'a>, Real<'a>) -> Real<'a>) -> Lowered {
        let [_, count] = self.operands()?;
        let (e, count) =
            (self.floats(self.first(1).uniform::<1>()?.scalar)?, self.ints(count.scalar)?);
        self.map(&|[x, n]| {
            let n = Real::enter(e.double(), count.approximate(Signed, n, Scalar::Double));
            e.leave(function(Real::enter(e, e.enter(x)), n).leave(e))
        })
    }

    pub(in crate::ops) fn sincos(&self) -> Lowered {
        self.float_pair(|e, [x]| Real::enter(e, x).sincos().map(|it| it.leave(e)))
    }

    pub(in crate::ops) fn frexp(&self) -> Lowered {
        self.float_and_int(|e, [x]| Real::enter(e, x).frexp().map(|it| it.leave(e)))
    }

    pub(in crate::ops) fn ldexp(&self) -> Lowered {
        self.with_count(Real::ldexp)
    }

    pub(in crate::ops) fn fmod(&self) -> Lowered {
        self.float(|e, [x, y]| Real::enter(e, x).fmod(Real::enter(e, y)).leave(e))
    }
}
