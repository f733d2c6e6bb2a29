//! The rule for each core instruction.

use spirv::Op;

use super::call::{Call, Lowered, Rule};
use super::integer::Sign::{self, Signed, Unsigned};
use crate::ir::{FloatCC, IntCC};
use zesim_contract::{Basic, Routine};

pub(super) fn rule(op: Op) -> Option<Rule> {
    arithmetic(op).or_else(|| bits(op)).or_else(|| tests(op)).or_else(|| conversions(op))
}

fn arithmetic(op: Op) -> Option<Rule> {
    Some(match op {
        Op::SNegate => |c| c.int(|e, [x]| e.ineg(x)),
        Op::IAdd => |c| c.int(|e, [x, y]| e.iadd(x, y)),
        Op::ISub => |c| c.int(|e, [x, y]| e.isub(x, y)),
        Op::IMul => |c| c.int(|e, [x, y]| e.imul(x, y)),
        Op::UDiv => |c| c.int(|e, xy| e.divide(Unsigned, xy)),
        Op::SDiv => |c| c.int(|e, xy| e.divide(Signed, xy)),
        Op::UMod => |c| c.int(|e, xy| e.remainder(Unsigned, xy)),
        Op::SRem => |c| c.int(|e, xy| e.remainder(Signed, xy)),
        Op::SMod => |c| c.int(|e, xy| e.modulo(xy)),
        Op::IAddCarry => |c| c.int_pair(|e, xy| e.add_overflow(Unsigned, xy).map(|x| e.resize(x))),
        Op::ISubBorrow => |c| c.int_pair(|e, xy| e.sub_overflow(Unsigned, xy).map(|x| e.resize(x))),
        Op::UMulExtended => |c| c.int_pair(|e, xy| e.mul_extended(Unsigned, xy)),
        Op::SMulExtended => |c| c.int_pair(|e, xy| e.mul_extended(Signed, xy)),
        Op::SDot => |c| c.integer_dot(Signed, Signed),
        Op::UDot => |c| c.integer_dot(Unsigned, Unsigned),
        Op::SUDot => |c| c.integer_dot(Signed, Unsigned),
        Op::SDotAccSat => |c| c.accumulate_dot(Signed, Signed),
        Op::UDotAccSat => |c| c.accumulate_dot(Unsigned, Unsigned),
        Op::SUDotAccSat => |c| c.accumulate_dot(Signed, Unsigned),
        Op::AbsISubINTEL => |c| c.int(|e, xy| e.abs_diff(Signed, xy)),
        Op::AbsUSubINTEL => |c| c.int(|e, xy| e.abs_diff(Unsigned, xy)),
        Op::IAddSatINTEL => |c| c.int(|e, xy| e.add_saturating(Signed, xy)),
        Op::UAddSatINTEL => |c| c.int(|e, xy| e.add_saturating(Unsigned, xy)),
        Op::ISubSatINTEL => |c| c.int(|e, xy| e.sub_saturating(Signed, xy)),
        Op::USubSatINTEL => |c| c.int(|e, xy| e.sub_saturating(Unsigned, xy)),
        Op::IAverageINTEL => |c| c.int(|e, xy| e.half_add(Signed, xy)),
        Op::UAverageINTEL => |c| c.int(|e, xy| e.half_add(Unsigned, xy)),
        Op::IAverageRoundedINTEL => |c| c.int(|e, xy| e.rounded_half_add(Signed, xy)),
        Op::UAverageRoundedINTEL => |c| c.int(|e, xy| e.rounded_half_add(Unsigned, xy)),
        Op::IMul32x16INTEL => |c| c.int_resized(|e, xy| e.mul_short(Signed, xy)),
        Op::UMul32x16INTEL => |c| c.int_resized(|e, xy| e.mul_short(Unsigned, xy)),
        Op::FNegate => |c| c.float(|e, [x]| e.fneg(x)),
        Op::FAdd => |c| c.rounded(Basic::Add, |e, [x, y]| e.fadd(x, y)),
        Op::FSub => |c| c.rounded(Basic::Subtract, |e, [x, y]| e.fsub(x, y)),
        Op::FMul | Op::VectorTimesScalar => {
            |c| c.rounded(Basic::Multiply, |e, [x, y]| e.fmul(x, y))
        }
        Op::FDiv => |c| c.rounded(Basic::Divide, |e, [x, y]| e.fdiv(x, y)),
        Op::FRem => |c| c.fmod(),
        Op::FMod => |c| c.float(|e, xy| e.binary(Routine::Modulo, xy)),
        Op::FmaKHR => |c| c.rounded(Basic::MultiplyAdd, |e, xyz| e.fma(xyz)),
        Op::Dot => |c| c.dot(),
        Op::ExpectKHR | Op::ArithmeticFenceEXT => |c| c.identity(),
        _ => return None,
    })
}

fn bits(op: Op) -> Option<Rule> {
    Some(match op {
        Op::Not | Op::LogicalNot => |c| c.int(|e, [x]| e.bxor(x, e.all_ones())),
        Op::BitwiseAnd | Op::LogicalAnd => |c| c.int(|e, [x, y]| e.band(x, y)),
        Op::BitwiseOr | Op::LogicalOr => |c| c.int(|e, [x, y]| e.bor(x, y)),
        Op::BitwiseXor | Op::LogicalNotEqual => |c| c.int(|e, [x, y]| e.bxor(x, y)),
        Op::ShiftLeftLogical => |c| c.int_resized(|e, [x, count]| e.ishl(x, count)),
        Op::ShiftRightLogical => |c| c.int_resized(|e, xy| e.shift_right(Unsigned, xy)),
        Op::ShiftRightArithmetic => |c| c.int_resized(|e, xy| e.shift_right(Signed, xy)),
        Op::BitFieldInsert => |c| c.int_resized(|e, operands| e.insert_field(operands)),
        Op::BitFieldSExtract => |c| c.int_resized(|e, operands| e.extract_field(Signed, operands)),
        Op::BitFieldUExtract => {
            |c| c.int_resized(|e, operands| e.extract_field(Unsigned, operands))
        }
        Op::BitwiseFunctionINTEL => |c| c.int_resized(|e, operands| e.look_up_bits(operands)),
        Op::BitReverse => |c| c.int(|e, [x]| e.reverse_bits(x)),
        Op::BitCount => |c| c.bit_count(),
        Op::UCountLeadingZerosINTEL => |c| c.int(|e, [x]| e.leading_zeros(x)),
        Op::UCountTrailingZerosINTEL => |c| c.int(|e, [x]| e.trailing_zeros(x)),
        _ => return None,
    })
}

impl Call<'_> {
    fn compare_ints(&self, sign: Sign, condition: IntCC) -> Lowered {
        let e = self.ints(self.common::<2>()?.scalar)?;
        self.test(&|xy| e.compare(sign, condition, xy))
    }

    fn compare_floats(&self, condition: FloatCC) -> Lowered {
        let e = self.floats(self.common::<2>()?.scalar)?;
        self.test(&|xy| e.ordering(condition, xy))
    }
}

fn tests(op: Op) -> Option<Rule> {
    use IntCC::{
        SignedGreaterThan as Greater, SignedGreaterThanOrEqual as AtLeast, SignedLessThan as Less,
        SignedLessThanOrEqual as AtMost,
    };
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => |c| c.compare_ints(Unsigned, IntCC::Equal),
        Op::INotEqual | Op::PtrNotEqual => |c| c.compare_ints(Unsigned, IntCC::NotEqual),
        Op::ULessThan => |c| c.compare_ints(Unsigned, Less),
        Op::SLessThan => |c| c.compare_ints(Signed, Less),
        Op::ULessThanEqual => |c| c.compare_ints(Unsigned, AtMost),
        Op::SLessThanEqual => |c| c.compare_ints(Signed, AtMost),
        Op::UGreaterThan => |c| c.compare_ints(Unsigned, Greater),
        Op::SGreaterThan => |c| c.compare_ints(Signed, Greater),
        Op::UGreaterThanEqual => |c| c.compare_ints(Unsigned, AtLeast),
        Op::SGreaterThanEqual => |c| c.compare_ints(Signed, AtLeast),
        Op::FOrdEqual => |c| c.compare_floats(FloatCC::Equal),
        Op::FUnordEqual => |c| c.compare_floats(FloatCC::UnorderedOrEqual),
        Op::FOrdNotEqual | Op::LessOrGreater => |c| c.compare_floats(FloatCC::OrderedNotEqual),
        Op::FUnordNotEqual => |c| c.compare_floats(FloatCC::NotEqual),
        Op::FOrdLessThan => |c| c.compare_floats(FloatCC::LessThan),
        Op::FUnordLessThan => |c| c.compare_floats(FloatCC::UnorderedOrLessThan),
        Op::FOrdLessThanEqual => |c| c.compare_floats(FloatCC::LessThanOrEqual),
        Op::FUnordLessThanEqual => |c| c.compare_floats(FloatCC::UnorderedOrLessThanOrEqual),
        Op::FOrdGreaterThan => |c| c.compare_floats(FloatCC::GreaterThan),
        Op::FUnordGreaterThan => |c| c.compare_floats(FloatCC::UnorderedOrGreaterThan),
        Op::FOrdGreaterThanEqual => |c| c.compare_floats(FloatCC::GreaterThanOrEqual),
        Op::FUnordGreaterThanEqual => |c| c.compare_floats(FloatCC::UnorderedOrGreaterThanOrEqual),
        Op::Ordered => |c| c.compare_floats(FloatCC::Ordered),
        Op::Unordered => |c| c.compare_floats(FloatCC::Unordered),
        Op::IsNan => |c| c.classify(|e, [x]| e.is_nan(x)),
        Op::IsInf => |c| c.classify(|e, [x]| e.is_infinite(x)),
        Op::IsFinite => |c| c.classify(|e, [x]| e.is_finite(x)),
        Op::IsNormal => |c| c.classify(|e, [x]| e.is_normal(x)),
        Op::SignBitSet => |c| c.classify(|e, [x]| e.sign_bit(x)),
        Op::Any => |c| c.quantify(|e, [x, y]| e.bor(x, y)),
        Op::All => |c| c.quantify(|e, [x, y]| e.band(x, y)),
        Op::Select => |c| c.select(),
        _ => return None,
    })
}

fn conversions(op: Op) -> Option<Rule> {
    Some(match op {
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => {
            |c| c.int_to_int(Unsigned, Unsigned)
        }
        Op::SConvert => |c| c.int_to_int(Signed, Signed),
        Op::SatConvertSToU => |c| c.saturating().int_to_int(Signed, Unsigned),
        Op::SatConvertUToS => |c| c.saturating().int_to_int(Unsigned, Signed),
        Op::ConvertFToU => |c| c.float_to_int(Unsigned),
        Op::ConvertFToS => |c| c.float_to_int(Signed),
        Op::ConvertUToF => |c| c.int_to_float(Unsigned),
        Op::ConvertSToF => |c| c.int_to_float(Signed),
        Op::FConvert => |c| c.float_to_float(),
        Op::ConvertFToBF16INTEL => |c| c.float_to_bfloat(),
        Op::ConvertBF16ToFINTEL => |c| c.bfloat_to_float(),
        Op::RoundFToTF32INTEL => |c| c.float_to_tensor_float(),
        Op::Bitcast => |c| c.bitcast(),
        _ => return None,
    })
}
