//! The rule for each instruction of `OpenCL.std`.
//!
//! The `half_`, `native_` and `fast_` forms, which may be less accurate, are the full functions.
//! Where `elementary` has inline code for a function, its row here serves stricter error bounds.

use std::f64::consts::PI;

use spirv::FPRoundingMode::{RTE, RTN, RTP, RTZ};
use spirv::OpenclStd100Op::{self, *};

use super::Components;
use super::call::{Call, Lowered, Rule};
use super::integer::Sign::{Signed, Unsigned};
use super::memory::Spacing::{Aligned, Packed};
use zesim_contract::{Basic, Routine};

macro_rules! unary {
    ($function:expr) => {
        |c| c.float(|e, x| e.unary($function, x))
    };
}

macro_rules! binary {
    ($function:expr) => {
        |c| c.float(|e, xy| e.binary($function, xy))
    };
}

pub(super) fn rule(op: OpenclStd100Op) -> Rule {
    match op {
        // Trigonometry
        acos => unary!(Routine::Acos),
        acosh => unary!(Routine::Acosh),
        acospi => unary!(Routine::Acospi),
        asin => unary!(Routine::Asin),
        asinh => unary!(Routine::Asinh),
        asinpi => unary!(Routine::Asinpi),
        atan => unary!(Routine::Atan),
        atanh => unary!(Routine::Atanh),
        atanpi => unary!(Routine::Atanpi),
        atan2 => binary!(Routine::Atan2),
        atan2pi => binary!(Routine::Atan2pi),
        cos | half_cos | native_cos => unary!(Routine::Cos),
        cosh => unary!(Routine::Cosh),
        cospi => unary!(Routine::Cospi),
        sin | half_sin | native_sin => unary!(Routine::Sin),
        sinh => unary!(Routine::Sinh),
        sinpi => unary!(Routine::Sinpi),
        sincos => |c| c.with_output(|c| c.float_pair(|e, [x]| e.sincos(x))),
        tan | half_tan | native_tan => unary!(Routine::Tan),
        tanh => unary!(Routine::Tanh),
        tanpi => unary!(Routine::Tanpi),
        degrees => |c| c.float(|e, [x]| e.fmul(x, e.real(180.0 / PI))),
        radians => |c| c.float(|e, [x]| e.fmul(x, e.real(PI / 180.0))),

        // Powers, logarithms and special functions
        exp | half_exp | native_exp => unary!(Routine::Exp),
        exp2 | half_exp2 | native_exp2 => unary!(Routine::Exp2),
        exp10 | half_exp10 | native_exp10 => unary!(Routine::Exp10),
        expm1 => unary!(Routine::Expm1),
        log | half_log | native_log => unary!(Routine::Log),
        log2 | half_log2 | native_log2 => unary!(Routine::Log2),
        log10 | half_log10 | native_log10 => unary!(Routine::Log10),
        log1p => unary!(Routine::Log1p),
        pow => binary!(Routine::Pow),
        pown => |c| c.float_with_int(Routine::Pow),
        powr | half_powr | native_powr => binary!(Routine::Powr),
        rootn => |c| c.float_with_int(Routine::Rootn),
        sqrt | half_sqrt | native_sqrt => |c| c.rounded(Basic::SquareRoot, |e, [x]| e.sqrt(x)),
        rsqrt | half_rsqrt | native_rsqrt => |c| c.float(|e, [x]| e.fdiv(e.real(1.0), e.sqrt(x))),
        cbrt => unary!(Routine::Cbrt),
        hypot => binary!(Routine::Hypot),
        erf => unary!(Routine::Erf),
        erfc => unary!(Routine::Erfc),
        tgamma => unary!(Routine::Tgamma),
        lgamma => unary!(Routine::Lgamma),
        lgamma_r => |c| c.with_output(log_gamma_and_sign),

        // Arithmetic and rounding
        fma => |c| c.rounded(Basic::MultiplyAdd, |e, xyz| e.fma(xyz)),
        mad => |c| c.rounded(Basic::MultiplyAdd, |e, xyz| e.fma(xyz)),
        half_divide | native_divide => |c| c.float(|e, [x, y]| e.fdiv(x, y)),
        half_recip | native_recip => |c| c.float(|e, [x]| e.fdiv(e.real(1.0), x)),
        fdim => |c| c.float(|e, xy| e.positive_difference(xy)),
        fmod => |c| c.fmod(),
        remainder => binary!(Routine::Remainder),
        remquo => |c| c.with_output(remainder_and_quotient),
        mix => |c| c.float(|e, [x, y, share]| e.fma([e.fsub(y, x), share, x])),
        step => |c| c.float(|e, [edge, x]| e.select(e.below(x, edge), e.real(0.0), e.real(1.0))),
        smoothstep => |c| c.float(|e, operands| e.smoothstep(operands)),
        ceil => |c| c.float(|e, [x]| e.integral(RTP, x)),
        floor => |c| c.float(|e, [x]| e.integral(RTN, x)),
        rint => |c| c.float(|e, [x]| e.integral(RTE, x)),
        trunc => |c| c.float(|e, [x]| e.integral(RTZ, x)),
        round => |c| c.float(|e, [x]| e.round(x)),
        fract => |c| c.with_output(|c| c.float_pair(|e, [x]| e.fract(x))),
        modf => |c| c.with_output(|c| c.float_pair(|e, [x]| e.modf(x))),

        // Order, signs and exponents
        fmax | fmax_common => |c| c.float(|e, xy| e.max_number(xy)),
        fmin | fmin_common => |c| c.float(|e, xy| e.min_number(xy)),
        fclamp => |c| c.float(|e, operands| e.clamp_number(operands)),
        maxmag => |c| c.float(|e, [x, y]| e.by_magnitude([x, y], [y, x, e.max_number([x, y])])),
        minmag => |c| c.float(|e, [x, y]| e.by_magnitude([x, y], [x, y, e.min_number([x, y])])),
        fabs => |c| c.float(|e, [x]| e.fabs(x)),
        copysign => |c| c.float(|e, [x, y]| e.fcopysign(x, y)),
        sign => |c| c.float(|e, [x]| e.signum(x)),
        frexp => |c| c.with_output(|c| c.frexp()),
        ldexp => |c| c.ldexp(),
        logb => unary!(Routine::Logb),
        ilogb => |c| c.round_to_int(Signed, &|e, x| e.unary(Routine::Ilogb, [x])),
        nextafter => next_after,
        nan => nan_with_code,

        // Geometry
        cross => |c| c.cross(),
        distance | fast_distance => |c| c.distance(),
        length | fast_length => |c| c.length(),
        normalize | fast_normalize => |c| c.normalize(),

        // Integers
        s_abs => |c| c.int(|e, [x]| e.abs(x)),
        u_abs => |c| c.int(|_, [x]| x),
        s_abs_diff => |c| c.int(|e, xy| e.abs_diff(Signed, xy)),
        u_abs_diff => |c| c.int(|e, xy| e.abs_diff(Unsigned, xy)),
        s_add_sat => |c| c.int(|e, xy| e.add_saturating(Signed, xy)),
        u_add_sat => |c| c.int(|e, xy| e.add_saturating(Unsigned, xy)),
        s_sub_sat => |c| c.int(|e, xy| e.sub_saturating(Signed, xy)),
        u_sub_sat => |c| c.int(|e, xy| e.sub_saturating(Unsigned, xy)),
        s_hadd => |c| c.int(|e, xy| e.half_add(Signed, xy)),
        u_hadd => |c| c.int(|e, xy| e.half_add(Unsigned, xy)),
        s_rhadd => |c| c.int(|e, xy| e.rounded_half_add(Signed, xy)),
        u_rhadd => |c| c.int(|e, xy| e.rounded_half_add(Unsigned, xy)),
        s_max => |c| c.int(|e, xy| e.max(Signed, xy)),
        u_max => |c| c.int(|e, xy| e.max(Unsigned, xy)),
        s_min => |c| c.int(|e, xy| e.min(Signed, xy)),
        u_min => |c| c.int(|e, xy| e.min(Unsigned, xy)),
        s_clamp => |c| c.int(|e, operands| e.clamp(Signed, operands)),
        u_clamp => |c| c.int(|e, operands| e.clamp(Unsigned, operands)),
        s_mul_hi => |c| c.int(|e, xy| e.mul_high(Signed, xy)),
        u_mul_hi => |c| c.int(|e, xy| e.mul_high(Unsigned, xy)),
        s_mad_hi => |c| c.int(|e, [x, y, z]| e.iadd(e.mul_high(Signed, [x, y]), z)),
        u_mad_hi => |c| c.int(|e, [x, y, z]| e.iadd(e.mul_high(Unsigned, [x, y]), z)),
        s_mad_sat => |c| c.int(|e, xyz| e.mad_saturating(Signed, xyz)),
        u_mad_sat => |c| c.int(|e, xyz| e.mad_saturating(Unsigned, xyz)),
        s_mul24 | u_mul24 => |c| c.int(|e, [x, y]| e.imul(x, y)),
        s_mad24 | u_mad24 => |c| c.int(|e, [x, y, z]| e.iadd(e.imul(x, y), z)),
        s_upsample | u_upsample => |c| c.upsample(),
        clz => |c| c.int(|e, [x]| e.leading_zeros(x)),
        ctz => |c| c.int(|e, [x]| e.trailing_zeros(x)),
        popcount => |c| c.bit_count(),
        rotate => |c| c.int(|e, [x, count]| e.funnel_left([x, x, count])),

        // Vectors and memory
        bitselect => |c| c.bitselect(),
        select => |c| c.select_by_sign(),
        shuffle => |c| c.shuffle::<1>(),
        shuffle2 => |c| c.shuffle::<2>(),
        vloadn => |c| c.load_vector(),
        vstoren => |c| c.store_vector(),
        vload_half | vload_halfn => |c| c.load_halves(Packed),
        vloada_halfn => |c| c.load_halves(Aligned),
        vstore_half | vstore_half_r | vstore_halfn | vstore_halfn_r => |c| c.store_halves(Packed),
        vstorea_halfn | vstorea_halfn_r => |c| c.store_halves(Aligned),
        prefetch => |_| Ok(Components::new()),
        printf => |c| c.printf(),
    }
}

fn log_gamma_and_sign(c: &Call<'_>) -> Lowered {
    c.float_and_int(|e, x| [e.unary(Routine::Lgamma, x), e.unary(Routine::GammaSign, x)])
}

fn remainder_and_quotient(c: &Call<'_>) -> Lowered {
    c.float_and_int(|e, xy| [e.binary(Routine::Remainder, xy), e.binary(Routine::QuotientBits, xy)])
}

fn next_after(c: &Call<'_>) -> Lowered {
    let e = c.floats(c.uniform::<2>()?.scalar)?;
    c.map(&|xy| e.next_after(xy))
}

fn nan_with_code(c: &Call<'_>) -> Lowered {
    c.ints(c.common::<1>()?.scalar)?;
    let e = c.floats(c.result()?.scalar)?;
    c.map(&|[code]| e.nan(code))
}
