//! Conversions between types, with their rounding modes and saturation.

use spirv::FPRoundingMode;

use super::call::{Call, Lowered, require};
use super::emitter::Emitter;
use super::integer::Sign::{self, Signed, Unsigned};
use super::{Components, Mismatch, Scalar};
use crate::ir::{Type, Value};
use zesim_contract::Routine;

impl Emitter<'_> {
    /// Clamps an integer that is extended to 64 bits to this type's range.
    pub(super) fn saturate(self, from: Sign, to: Sign, x: Value) -> Value {
        let long = self.long();
        let ((least, greatest), (floor, ceiling)) = (to.range(self.width()), from.range(64));
        let x = if least > floor { long.max(from, [x, long.int(least as u64)]) } else { x };
        let x = if greatest < ceiling { long.min(from, [x, long.int(greatest as u64)]) } else { x };
        self.resize(x)
    }

    /// Truncates a working value to this integer type. Like a GPU, it always saturates.
    pub(super) fn truncate(self, sign: Sign, x: Value) -> Value {
        let is_native = matches!(self.width(), 32 | 64);
        let is_narrow = self.width() < 31;
        let ty = if is_native {
            self.scalar.machine_type()
        } else if is_narrow {
            Type::I32
        } else {
            Type::I64
        };
        let whole = self.build(|builder| builder.float_to_int(ty, x, sign == Signed));
        let long = self.of(Scalar::Int(ty.bits() as u8)).extend_to_long(sign, whole);
        let (int, (least, greatest)) = (self.of(Scalar::Int(32)), sign.range(self.width()));
        match (is_native, is_narrow) {
            (true, _) => whole,
            (_, true) => self
                .resize(int.clamp(sign, [whole, int.int(least as u64), int.int(greatest as u64)])),
            _ => self.saturate(sign, sign, long),
        }
    }

    /// The bits of the bfloat16 that is nearest to a `float`.
    pub(super) fn to_bfloat(self, x: Value) -> Value {
        self.of(Scalar::Int(16)).resize(self.ushr(self.shorten_fraction(x, 7), self.raw().int(16)))
    }

    pub(super) fn of_bfloat(self, bits: Value) -> Value {
        self.reinterpret(self.ishl(self.raw().resize(bits), self.raw().int(16)))
    }

    /// Converts an integer of this type to the nearest `float` or `double`.
    pub(super) fn approximate(self, sign: Sign, x: Value, to: Scalar) -> Value {
        let x = self.fill(sign, x);
        self.build(|builder| builder.int_to_float(to.machine_type(), x, sign == Signed))
    }
}

impl Call<'_> {
    /// The types of the only operand and of the result.
    fn conversion(&self) -> Result<(Scalar, Scalar), Mismatch> {
        let [operand] = self.operands()?;
        Ok((operand.scalar, self.result()?.scalar))
    }

    pub(super) fn saturating(&self) -> Self {
        Self { saturate: true, ..*self }
    }

    pub(super) fn int_to_int(&self, from_sign: Sign, to_sign: Sign) -> Lowered {
        let (from, to) = self.conversion()?;
        let (from, to) = (self.ints(from)?, self.ints(to)?);
        self.map(&|[x]| match self.saturate {
            true => to.saturate(from_sign, to_sign, from.extend_to_long(from_sign, x)),
            false => from.extend(from_sign, x, to.scalar),
        })
    }

    pub(super) fn float_to_int(&self, sign: Sign) -> Lowered {
        self.round_to_int(sign, &|e, x| match self.rounding {
            None | Some(FPRoundingMode::RTZ) => x,
            Some(mode) => e.integral(mode, x),
        })
    }

    /// Converts what `rule` makes of each working value.
    pub(super) fn round_to_int(
        &self,
        sign: Sign,
        rule: &dyn Fn(Emitter<'_>, Value) -> Value,
    ) -> Lowered {
        let (from, to) = self.conversion()?;
        let (from, to) = (self.floats(from)?, self.ints(to)?);
        self.map(&|[x]| to.truncate(sign, rule(from, from.enter(x))))
    }

    pub(super) fn int_to_float(&self, sign: Sign) -> Lowered {
        let (from, to) = self.conversion()?;
        let (from, to) = (self.ints(from)?, self.floats(to)?);
        if self.directed_rounding(to.scalar).is_none() {
            // An integer that a `float` cannot hold is too large for a `half` anyway.
            let float = to.of(Scalar::Float);
            return self.map(&|[x]| match to.scalar {
                Scalar::Half => to.nearest(float, from.approximate(sign, x, float.scalar)),
                _ => from.approximate(sign, x, to.scalar),
            });
        }
        let function = match sign {
            Signed => Routine::FromSigned,
            Unsigned => Routine::FromUnsigned,
        };
        self.map(&|[x]| {
            to.round_on_host(function, from.extend_to_long(sign, x), self.mode(to.scalar))
        })
    }

    pub(super) fn float_to_float(&self) -> Lowered {
        let (from, to) = self.conversion()?;
        let (from, to) = (self.floats(from)?, self.floats(to)?);
        self.map(&|[x]| match self.directed_rounding(to.scalar) {
            Some(_) => to.round_on_host(Routine::FromDouble, from.widen(x), self.mode(to.scalar)),
            None => to.nearest(from, x),
        })
    }

    /// The rounding mode of a conversion to floating-point, as a host function takes it.
    pub(super) fn mode(&self, to: Scalar) -> Value {
        self.emitter.long().int(self.directed_rounding(to).unwrap_or(FPRoundingMode::RTE) as u64)
    }

    pub(super) fn float_to_bfloat(&self) -> Lowered {
        require(self.conversion()? == (Scalar::Float, Scalar::Int(16)), "float to 16 bits")?;
        let e = self.emitter.of(Scalar::Float);
        self.map(&|[x]| e.to_bfloat(x))
    }

    pub(super) fn bfloat_to_float(&self) -> Lowered {
        require(self.conversion()? == (Scalar::Int(16), Scalar::Float), "16 bits to float")?;
        let e = self.emitter.of(Scalar::Float);
        self.map(&|[x]| e.of_bfloat(x))
    }

    pub(super) fn float_to_tensor_float(&self) -> Lowered {
        require(self.conversion()? == (Scalar::Float, Scalar::Float), "float to float")?;
        let e = self.emitter.of(Scalar::Float);
        self.map(&|[x]| e.reinterpret(e.shorten_fraction(x, 10)))
    }

    /// The components may be cut differently; the first holds the lowest bits.
    pub(super) fn bitcast(&self) -> Lowered {
        let ([operand], result) = (self.operands()?, self.result()?);
        let (from, to) = (self.emitter.of(operand.scalar), self.emitter.of(result.scalar));
        let size = from.width() * operand.components.len() as u64;
        require(size == to.width() * result.components as u64, "an operand of the result's size")?;
        let pieces: Components = operand.components.iter().map(|&x| from.bits(x)).collect();
        let (from, raw) = (from.raw(), to.raw());
        let gather = |start: u64| {
            let piece = |index: u64| {
                let (x, position) = (pieces[index as usize], index * from.width());
                match position.checked_sub(start) {
                    Some(0) => raw.resize(x),
                    Some(shift) => raw.wrap(raw.ishl(raw.resize(x), raw.int(shift))),
                    None => raw.resize(from.ushr(x, from.int(start - position))),
                }
            };
            let (first, last) = (start / from.width(), (start + raw.width() - 1) / from.width());
            (first + 1..=last).fold(piece(first), |bits, index| raw.bor(bits, piece(index)))
        };
        Ok((0..result.components as u64)
            .map(|component| to.reinterpret(gather(component * to.width())))
            .collect())
    }
}
