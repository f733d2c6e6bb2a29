//! The forms that a value takes for several work-items, and the conversions between them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I8X16, I32, I32X4};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::FunctionBuilder;

use super::LANES;
use crate::compile::output::Values;

#[derive(Clone)]
pub(super) enum Form {
    /// The first lane, and the stride to the next.
    Linear(Value, i64),
    Vectors(Values),
    /// Booleans, as `I32X4`s of zeros or ones.
    Mask(Values),
    Scalars(Values),
}

/// Narrow and 64-bit integers are mostly flags and addresses, and are better off as scalars.
pub(super) fn vector_of(ty: Type) -> Option<Type> {
    matches!(ty, I32 | F32 | F64).then(|| ty.by(16 / ty.bytes()))?
}

/// The type and number of the values that hold every lane of a `ty`.
pub(super) fn parts_of(ty: Type) -> (Type, usize) {
    let part = vector_of(ty).unwrap_or(ty);
    (part, LANES / part.lane_count() as usize)
}

pub(super) struct Lanes<'a, 'f>(pub(super) &'a mut FunctionBuilder<'f>);

impl Form {
    pub(super) fn of_parts(ty: Type, parts: Values) -> Self {
        if vector_of(ty).is_some() { Self::Vectors(parts) } else { Self::Scalars(parts) }
    }
}

impl Lanes<'_, '_> {
    fn type_of(&self, value: Value) -> Type {
        self.0.func.dfg.value_type(value)
    }

    pub(super) fn cast(&mut self, vector: Value, to: Type) -> Value {
        if self.type_of(vector) == to {
            return vector;
        }
        self.0.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    pub(super) fn lane(&mut self, form: &Form, lane: usize) -> Value {
        match form {
            &Form::Linear(first, stride) if stride == 0 || lane == 0 => first,
            &Form::Linear(first, stride) => {
                let spare = 64 - self.type_of(first).bits();
                self.0.ins().iadd_imm_s(first, stride.wrapping_mul(lane as i64) << spare >> spare)
            }
            Form::Scalars(lanes) => lanes[lane],
            Form::Vectors(parts) => {
                let count = self.type_of(parts[0]).lane_count() as usize;
                self.0.ins().extractlane(parts[lane / count], (lane % count) as u8)
            }
            Form::Mask(parts) => {
                let bits = self.0.ins().extractlane(parts[lane / 4], (lane % 4) as u8);
                let byte = self.0.ins().ireduce(I8, bits);
                self.0.ins().band_imm_u(byte, 1)
            }
        }
    }

    /// The value in the parts that [`parts_of`] its type gives.
    pub(super) fn parts(&mut self, form: &Form, ty: Type) -> Values {
        let (vector, count) = parts_of(ty);
        match *form {
            _ if !vector.is_vector() => (0..LANES).map(|lane| self.lane(form, lane)).collect(),
            Form::Vectors(ref parts) => parts.clone(),
            Form::Linear(first, 0) => Values::from_elem(self.0.ins().splat(vector, first), count),
            Form::Linear(first, stride) => {
                let first = self.0.ins().splat(vector, first);
                let ramp = |part: usize| {
                    (4 * part..4 * part + 4).flat_map(move |lane| {
                        (stride.wrapping_mul(lane as i64) as i32).to_le_bytes()
                    })
                };
                let with_ramp = |part| {
                    let constant = self.0.func.dfg.constants.insert(ramp(part).collect());
                    let steps = self.0.ins().vconst(vector, constant);
                    self.0.ins().iadd(first, steps)
                };
                (0..count).map(with_ramp).collect()
            }
            _ => {
                let lanes: Values = (0..LANES).map(|lane| self.lane(form, lane)).collect();
                self.gather(vector, &lanes)
            }
        }
    }

    fn gather(&mut self, vector: Type, lanes: &[Value]) -> Values {
        let part = |lanes: &[Value]| {
            let first = self.0.ins().scalar_to_vector(vector, lanes[0]);
            (1..)
                .zip(&lanes[1..])
                .fold(first, |part, (index, &lane)| self.0.ins().insertlane(part, lane, index))
        };
        lanes.chunks(vector.lane_count() as usize).map(part).collect()
    }

    /// Which lanes are not zero.
    pub(super) fn mask(&mut self, form: &Form) -> Values {
        match *form {
            Form::Mask(ref parts) => parts.clone(),
            Form::Linear(first, 0) => {
                let bits = self.0.ins().bmask(I32, first);
                Values::from_elem(self.0.ins().splat(I32X4, bits), LANES / 4)
            }
            _ => {
                let ones = |lane| {
                    let value = self.lane(form, lane);
                    self.0.ins().bmask(I32, value)
                };
                let lanes: Values = (0..LANES).map(ones).collect();
                self.gather(I32X4, &lanes)
            }
        }
    }

    /// Picks 32-bit words, numbered 0 to 7, from two vectors.
    pub(super) fn shuffle(&mut self, a: Value, b: Value, words: [u8; 4], to: Type) -> Value {
        let bytes: ConstantData =
            words.into_iter().flat_map(|word| 4 * word..4 * word + 4).collect();
        let pattern = self.0.func.dfg.immediates.push(bytes);
        let (a, b) = (self.cast(a, I8X16), self.cast(b, I8X16));
        let shuffled = self.0.ins().shuffle(a, b, pattern);
        self.cast(shuffled, to)
    }

    pub(super) fn reversed(&mut self, parts: &[Value]) -> Values {
        let ty = self.type_of(parts[0]);
        let words = if ty.lane_count() == 4 { [3, 2, 1, 0] } else { [2, 3, 0, 1] };
        parts.iter().rev().map(|&part| self.shuffle(part, part, words, ty)).collect()
    }

    /// The results of a comparison of vectors as a mask.
    pub(super) fn narrowed(&mut self, parts: Values) -> Values {
        if parts.len() == LANES / 4 {
            return parts;
        }
        parts.chunks(2).map(|pair| self.shuffle(pair[0], pair[1], [0, 2, 4, 6], I32X4)).collect()
    }

    /// Takes each lane from `yes` or `no`, which are vectors.
    pub(super) fn blend(&mut self, mask: &[Value], yes: &[Value], no: &[Value]) -> Values {
        let vector = self.type_of(yes[0]);
        let part = |index: usize| {
            let mask = match (vector.lane_count(), index % 2) {
                (4, _) => self.cast(mask[index], vector),
                (_, 0) => self.shuffle(mask[index / 2], mask[index / 2], [0, 0, 1, 1], vector),
                _ => self.shuffle(mask[index / 2], mask[index / 2], [2, 2, 3, 3], vector),
            };
            self.0.ins().bitselect(mask, yes[index], no[index])
        };
        (0..yes.len()).map(part).collect()
    }

    /// Whether all lanes are other than zero, and whether any is.
    pub(super) fn all_and_any(&mut self, form: &Form) -> (Value, Value) {
        let parts: Values = match form {
            Form::Mask(parts) => parts.clone(),
            _ => (0..LANES)
                .map(|lane| {
                    let value = self.lane(form, lane);
                    self.0.ins().icmp_imm_u(IntCC::NotEqual, value, 0)
                })
                .collect(),
        };
        let all = parts[1..].iter().fold(parts[0], |all, &part| self.0.ins().band(all, part));
        let any = parts[1..].iter().fold(parts[0], |any, &part| self.0.ins().bor(any, part));
        match form {
            Form::Mask(_) => (self.0.ins().vall_true(all), self.0.ins().vany_true(any)),
            _ => (all, any),
        }
    }
}
