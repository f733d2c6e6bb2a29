//! The arithmetic of ESIMD that neither SPIR-V nor OpenCL has.

use spirv::FPRoundingMode;
use zesim_contract::Routine;

use super::Scalar;
use super::call::{Call, ComponentRule, Lowered, require};
use super::emitter::Emitter;
use super::integer::Sign;
use crate::ir::Value;

impl Emitter<'_> {
    /// The position of a bit of `x`, or all ones if it has none.
    pub(super) fn found_at(self, x: Value, position: Value) -> Value {
        self.select(self.is_nonzero(x), position, self.all_ones())
    }

    pub(super) fn first_unlike_sign(self, x: Value) -> Value {
        let unlike = self.select(self.is_negative(x), self.bxor(x, self.all_ones()), x);
        self.found_at(unlike, self.leading_zeros(unlike))
    }

    /// Both count modulo the width, and a field ends at the highest bit.
    fn field_place(self, count: Value, offset: Value) -> [Value; 2] {
        let [count, offset] = [count, offset].map(|it| self.band(it, self.int(self.width() - 1)));
        [self.umin(count, self.isub(self.int(self.width()), offset)), offset]
    }

    pub(super) fn insert_bits(self, [count, offset, field, base]: [Value; 4]) -> Value {
        let [count, offset] = self.field_place(count, offset);
        self.insert_field([base, field, offset, count])
    }

    pub(super) fn extract_bits(self, sign: Sign, [count, offset, base]: [Value; 3]) -> Value {
        let [count, offset] = self.field_place(count, offset);
        self.extract_field(sign, [base, offset, count])
    }

    pub(super) fn carry_first(self, [result, carry]: [Value; 2]) -> [Value; 2] {
        [self.resize(carry), result]
    }

    /// A 64-bit result as this type: saturated to a sign, or else cut short.
    fn fit(self, from: Sign, saturation: Option<Sign>, x: Value) -> Value {
        saturation.map_or_else(|| self.resize(x), |to| self.saturate(from, to, x))
    }
}

impl Call<'_> {
    /// A shift that loses no bits before the result is fitted to its own type.
    pub(super) fn wide_shift(&self, sign: Sign, saturation: Option<Sign>) -> Lowered {
        let (e, result) =
            (self.ints(self.common::<2>()?.scalar)?, self.ints(self.result()?.scalar)?);
        let (long, widest) = (e.long(), e.width().max(result.width()).max(32));
        self.map(&|[x, count]| {
            let (x, count) =
                (e.extend_to_long(sign, x), long.band(long.resize(count), long.int(widest - 1)));
            let shifted = match saturation {
                // What is not negative has all 64 bits to grow into.
                Some(Sign::Unsigned) => {
                    let floor = if sign == Sign::Signed { long.smax(x, long.int(0)) } else { x };
                    let shifted = long.shl_saturating(Sign::Unsigned, [floor, count]);
                    return result.fit(Sign::Unsigned, saturation, shifted);
                }
                Some(Sign::Signed) => long.shl_saturating(sign, [x, count]),
                None => long.ishl(x, count),
            };
            result.fit(sign, saturation, shifted)
        })
    }

    /// The first operand, and the products of the four bytes of the other two.
    pub(super) fn add_byte_products(&self, sign: Sign, saturation: Option<Sign>) -> Lowered {
        let (e, result) = (self.common::<3>()?, self.ints(self.result()?.scalar)?);
        require(e.scalar == Scalar::Int(32), "32-bit integers")?;
        self.map(&|[total, x, y]| {
            let byte = |x, index: u64| e.extract_field(sign, [x, e.int(8 * index), e.int(8)]);
            let products =
                (0..4).fold(e.int(0), |sum, at| e.iadd(sum, e.imul(byte(x, at), byte(y, at))));
            let [total, products] = [total, products].map(|it| e.extend_to_long(sign, it));
            result.fit(Sign::Signed, saturation, e.iadd(total, products))
        })
    }

    /// It turns within the operand's width, whatever that of the result.
    pub(super) fn rotation(&self, rule: ComponentRule<2>) -> Lowered {
        let (e, result) =
            (self.ints(self.common::<2>()?.scalar)?, self.ints(self.result()?.scalar)?);
        self.map(&|row| result.resize(e.wrap(rule(e, row))))
    }

    /// Between `float` and the bits of a bfloat16, which have any type of 16 bits.
    pub(super) fn convert_bfloat(&self) -> Lowered {
        let (from, to) = (self.common::<1>()?.scalar, self.result()?.scalar);
        let e = self.emitter.of(Scalar::Float);
        if from == Scalar::Float && to.bits() == 16 {
            return self.map(&|[x]| e.to_bfloat(x));
        }
        require(from.bits() == 16 && to == Scalar::Float, "a float and 16 bits")?;
        self.map(&|[x]| e.of_bfloat(x))
    }

    pub(super) fn tensor_float_bits(&self) -> Lowered {
        let (e, result) = (self.common::<1>()?, self.emitter.of(self.result()?.scalar));
        require(e.scalar == Scalar::Float && result.width() == 32, "a float and 32 bits")?;
        self.map(&|[x]| result.reinterpret(e.shorten_fraction(x, 10)))
    }

    /// Adds random bits to the 13 that a `half` lacks, and then drops those.
    pub(super) fn round_at_random(&self) -> Lowered {
        let ([x, _], half) = (self.operands()?, self.emitter.of(self.result()?.scalar));
        require(x.scalar == Scalar::Float && half.scalar == Scalar::Half, "a float and a half")?;
        let (e, raw) = (self.emitter.of(Scalar::Float), self.emitter.of(Scalar::Int(32)));
        let random = self.emitter.of(self.operands[1].scalar);
        self.map(&|[x, noise]| {
            let noise = raw.band(raw.resize(random.bits(noise)), raw.int(0x1fff));
            let raised = e.reinterpret(raw.iadd(e.bits(x), noise));
            let (x, mode) = (e.select(e.is_finite(x), raised, x), FPRoundingMode::RTZ as u64);
            half.round_on_host(Routine::FromDouble, e.widen(x), e.long().int(mode))
        })
    }
}
