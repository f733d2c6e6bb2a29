//! The functions of numbers that kernels leave to the host.

mod directed;
mod math;
mod rounding;

use std::f64::consts::PI;

use zesim_contract::{Rounding, Routine};

use crate::operands::Call;

enum Function {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    OnBits,
}

fn function(routine: Routine) -> Function {
    use Function::{Binary, Unary};
    use Routine::*;
    match routine {
        Acos => Unary(libm::acos),
        Acosh => Unary(math::acosh),
        Acospi => Unary(|x| libm::acos(x) / PI),
        Asin => Unary(libm::asin),
        Asinh => Unary(libm::asinh),
        Asinpi => Unary(|x| libm::asin(x) / PI),
        Atan => Unary(libm::atan),
        Atanh => Unary(libm::atanh),
        Atanpi => Unary(|x| libm::atan(x) / PI),
        Atan2 => Binary(libm::atan2),
        Atan2pi => Binary(|y, x| libm::atan2(y, x) / PI),
        Cos => Unary(libm::cos),
        Cosh => Unary(libm::cosh),
        Cospi => Unary(math::cospi),
        Sin => Unary(libm::sin),
        Sinh => Unary(libm::sinh),
        Sinpi => Unary(math::sinpi),
        Tan => Unary(libm::tan),
        Tanh => Unary(libm::tanh),
        Tanpi => Unary(math::tanpi),
        Exp => Unary(libm::exp),
        Exp2 => Unary(libm::exp2),
        Exp10 => Unary(|x| libm::pow(10.0, x)),
        Expm1 => Unary(libm::expm1),
        Log => Unary(libm::log),
        Log2 => Unary(libm::log2),
        Log10 => Unary(libm::log10),
        Log1p => Unary(libm::log1p),
        Pow => Binary(libm::pow),
        Powr => Binary(math::powr),
        Rootn => Binary(math::rootn),
        Cbrt => Unary(libm::cbrt),
        Hypot => Binary(libm::hypot),
        Erf => Unary(libm::erf),
        Erfc => Unary(libm::erfc),
        Tgamma => Unary(libm::tgamma),
        Lgamma => Unary(libm::lgamma),
        GammaSign => Unary(math::gamma_sign),
        Fmod => Binary(libm::fmod),
        Modulo => Binary(math::modulo),
        Remainder => Binary(libm::remainder),
        QuotientBits => Binary(math::quotient_bits),
        Logb => Unary(math::logb),
        Ilogb => Unary(math::ilogb),
        Rint => Unary(libm::rint),
        Trunc => Unary(libm::trunc),
        Ceil => Unary(libm::ceil),
        Floor => Unary(libm::floor),
        Fma
        | FmaFloat
        | FromDouble
        | FromSigned
        | FromUnsigned
        | Directed(_)
        | MadSaturating { .. } => Function::OnBits,
    }
}

pub(crate) fn compute(routine: Routine, call: &Call<'_>) {
    let function = function(routine);
    for lane in call.lanes() {
        let real = |index| f64::from_bits(call.operand(index, lane));
        let bits = match function {
            Function::Unary(function) => function(real(0)).to_bits(),
            Function::Binary(function) => function(real(0), real(1)).to_bits(),
            Function::OnBits => on_bits(routine, call, lane),
        };
        call.answer(0, lane, bits);
    }
}

fn on_bits(routine: Routine, call: &Call<'_>, lane: u64) -> u64 {
    let bits @ [x, y, z] = call.operands(lane);
    let [real_x, real_y, real_z] = bits.map(f64::from_bits);
    match routine {
        Routine::FmaFloat => {
            let [x, y, z] = bits.map(|bits| f32::from_bits(bits as u32));
            libm::fmaf(x, y, z).to_bits().into()
        }
        Routine::FromDouble => rounding::from_double(real_x, y, Rounding::numbered(z)),
        Routine::FromSigned => rounding::from_signed(x.cast_signed(), y, Rounding::numbered(z)),
        Routine::FromUnsigned => rounding::from_unsigned(x, y, Rounding::numbered(z)),
        Routine::Directed(basic) => {
            let mode = Rounding::numbered(call.operand(4, lane));
            directed::compute(basic, [real_x, real_y, real_z], call.operand(3, lane), mode)
        }
        Routine::MadSaturating { width, is_signed } => {
            let [x, y, z] = bits
                .map(|bits| if is_signed { bits.cast_signed().into() } else { i128::from(bits) });
            let least = if is_signed { -1 << (width - 1) } else { 0 };
            x.saturating_mul(y).saturating_add(z).clamp(least, least + (1 << width) - 1) as u64
        }
        _ => libm::fma(real_x, real_y, real_z).to_bits(),
    }
}
