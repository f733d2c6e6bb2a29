//! Simpler forms of pure instructions.
//!
//! Besides the usual identities, these move work from 64 bits to 32, where a register holds twice
//! the lanes, and bring indexes into the forms in which rows of addresses can be recognised.

use super::builder::Builder;
use super::function::{Value, Values};
use super::op::Binary::{self, *};
use super::op::Type::{self, Bool, I32, I64};
use super::op::{FloatCC, IntCC, Op};

/// How far the search for a narrower form goes into the operands.
const DEPTH: u32 = 6;

fn evaluate(binary: Binary, ty: Type, x: u64, y: u64) -> Option<u64> {
    let ty = if ty.is_wide() { I64 } else { I32 };
    let (signed_x, signed_y) = (ty.sign_extend(x), ty.sign_extend(y));
    Some(match binary {
        Add => x.wrapping_add(y),
        Sub => x.wrapping_sub(y),
        Mul => x.wrapping_mul(y),
        MulHighU => ((u128::from(x) * u128::from(y)) >> ty.bits()) as u64,
        MulHighS => ((i128::from(signed_x) * i128::from(signed_y)) >> ty.bits()) as u64,
        DivU => x.checked_div(y)?,
        RemU => x.checked_rem(y)?,
        DivS => signed_x.checked_div(signed_y)? as u64,
        RemS => signed_x.checked_rem(signed_y)? as u64,
        MinU => x.min(y),
        MaxU => x.max(y),
        MinS => signed_x.min(signed_y) as u64,
        MaxS => signed_x.max(signed_y) as u64,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x.wrapping_shl(y as u32),
        ShrU => x.wrapping_shr(y as u32),
        ShrS => signed_x.wrapping_shr(y as u32) as u64,
        FAdd | FSub | FMul | FDiv | FMin | FMax => return None,
    })
}

impl Builder {
    pub(crate) fn binary(&mut self, binary: Binary, x: Value, y: Value) -> Value {
        self.emit(Op::Binary(binary), self.type_of(x), &[x, y])
    }

    pub(crate) fn binary_imm(&mut self, binary: Binary, x: Value, y: u64) -> Value {
        let y = self.number(self.type_of(x), y);
        self.binary(binary, x, y)
    }

    pub(crate) fn compare(&mut self, condition: IntCC, x: Value, y: Value) -> Value {
        self.emit(Op::Compare(condition), Bool, &[x, y])
    }

    pub(crate) fn compare_imm(&mut self, condition: IntCC, x: Value, y: u64) -> Value {
        let y = self.number(self.type_of(x), y);
        self.compare(condition, x, y)
    }

    pub(crate) fn not(&mut self, x: Value) -> Value {
        self.binary_imm(Xor, x, u64::MAX)
    }

    pub(crate) fn widen(&mut self, x: Value, is_signed: bool) -> Value {
        self.emit(Op::Extend { is_signed }, I64, &[x])
    }

    pub(crate) fn low_half(&mut self, x: Value) -> Value {
        self.emit(Op::Truncate, I32, &[x])
    }

    /// The operation and operands of a value, with splats looked through.
    pub(crate) fn parts(&self, value: Value) -> (Op, Values) {
        let inst = &self.func[value];
        (inst.op, inst.args.iter().map(|&arg| self.unsplat(arg)).collect())
    }

    /// The other operand and the constant, if the value is this operation with a constant.
    pub(crate) fn with_constant(&self, binary: Binary, value: Value) -> Option<(Value, u64)> {
        let inst = &self.func[value];
        (inst.op == Op::Binary(binary)).then(|| Some((inst.args[0], self.known(inst.args[1])?)))?
    }

    pub(crate) fn is_non_negative(&self, x: Value) -> bool {
        let sign_bit = if self.type_of(x).is_wide() { I64.sign_bit() } else { I32.sign_bit() };
        self.func[x].max < sign_bit
    }

    fn is_small(&self, x: Value) -> bool {
        self.func[x].max <= u32::MAX.into()
    }

    /// May put the operands in their usual order even if it finds nothing simpler.
    pub(super) fn fold(&mut self, op: Op, ty: Type, args: &mut Values) -> Option<Value> {
        let x = args[0];
        match op {
            Op::Binary(binary) => {
                if binary.commutes() && self.is_constant(x) && !self.is_constant(args[1]) {
                    args.swap(0, 1);
                }
                self.fold_binary(binary, ty, args[0], args[1])
            }
            Op::Compare(condition) => self.fold_compare(condition, x, args[1]),
            Op::Select => self.fold_select(ty, x, args[1], args[2]),
            Op::Splat => Some(self.spread(x)),
            Op::Shuffle | Op::Butterfly(_) | Op::ReadLane if !self.is_varying(self.unsplat(x)) => {
                Some(self.unsplat(x))
            }
            Op::InMask => (self.known(x)? == 0).then(|| self.number(Bool, 0)),
            Op::Lowest => Some(self.word(self.known(x)?.trailing_zeros().into())),
            Op::Highest => Some(self.word(self.known(x)?.checked_ilog2()?.into())),
            _ => self.fold_conversion(op, ty, x),
        }
    }

    fn is_constant(&self, x: Value) -> bool {
        self.known(x).is_some()
    }

    fn fold_binary(&mut self, binary: Binary, ty: Type, x: Value, y: Value) -> Option<Value> {
        if let (Some(x), Some(y)) = (self.known(x), self.known(y)) {
            return Some(self.number(ty, evaluate(binary, ty, x, y)?));
        }
        if ty.is_float() {
            return None;
        }
        if let Some(constant) = self.known(y)
            && let Some(simpler) = self.fold_with_constant(binary, ty, x, constant)
        {
            return Some(simpler);
        }
        let is_below = |low: Value, high: Value| {
            self.func[low].max.unbounded_shr(self.func[high].zeros.into()) == 0
        };
        let are_disjoint = is_below(x, y) || is_below(y, x);
        let are_non_negative = self.is_non_negative(x) && self.is_non_negative(y);
        Some(match binary {
            And | Or | MinU | MaxU | MinS | MaxS if x == y => x,
            Sub | Xor if x == y => self.number(ty, 0),
            And | Or | Xor
                if let (Some(x), Some(y)) = (self.as_condition(x), self.as_condition(y))
                    && ty != Bool =>
            {
                let both = self.binary(binary, x, y);
                self.emit(Op::FromBool, ty, &[both])
            }
            Or if ty != Bool && are_disjoint => self.binary(Add, x, y),
            DivS if are_non_negative => self.binary(DivU, x, y),
            RemS if are_non_negative => self.binary(RemU, x, y),
            ShrS if self.is_non_negative(x) => self.binary(ShrU, x, y),
            MinU if self.func[x].max <= self.known(y).unwrap_or(0) => x,
            DivU | RemU | MinU | MaxU | Or | Xor
                if ty == I64 && self.is_small(x) && self.is_small(y) =>
            {
                self.in_32_bits(binary, x, y)
            }
            And if ty == I64 && (self.is_small(x) || self.is_small(y)) => {
                self.in_32_bits(binary, x, y)
            }
            ShrU if ty == I64 && self.is_small(x) && self.func[y].max < 32 => {
                self.in_32_bits(binary, x, y)
            }
            _ => return None,
        })
    }

    /// The condition that a value is 1 or 0 for.
    fn as_condition(&mut self, x: Value) -> Option<Value> {
        match self.func[x].op {
            Op::FromBool => Some(self.unsplat(self.func[x].args[0])),
            Op::Const(bit @ (0 | 1)) => Some(self.number(Bool, bit)),
            _ => None,
        }
    }

    fn in_32_bits(&mut self, binary: Binary, x: Value, y: Value) -> Value {
        let (x, y) = (self.low_half(x), self.low_half(y));
        let narrow = self.binary(binary, x, y);
        self.widen(narrow, false)
    }

    fn fold_with_constant(&mut self, binary: Binary, ty: Type, x: Value, y: u64) -> Option<Value> {
        let (max, zeros) = (self.func[x].max, self.func[x].zeros);
        let possible =
            u64::MAX.unbounded_shr(max.leading_zeros()) & u64::MAX.unbounded_shl(zeros.into());
        Some(match (binary, y) {
            (Add | Sub | Or | Xor | Shl | ShrU | ShrS | MaxU, 0) | (Mul | DivU | DivS, 1) => x,
            (Mul, 0) | (RemU | RemS, 1) => self.number(ty, 0),
            (And, _) if possible & y == 0 => self.number(ty, 0),
            (And, _) if possible & !y == 0 => x,
            (Or, _) if y == ty.all_ones() => self.number(ty, y),
            (ShrU, _) if max.unbounded_shr(y as u32) == 0 => self.number(ty, 0),
            (DivU, _) if max < y => self.number(ty, 0),
            (RemU, _) if max < y => x,
            (Sub, _) => self.binary_imm(Add, x, y.wrapping_neg()),
            (Mul, _) if y.is_power_of_two() => self.binary_imm(Shl, x, y.ilog2().into()),
            (DivU, _) if y.is_power_of_two() => self.binary_imm(ShrU, x, y.ilog2().into()),
            (RemU, _) if y.is_power_of_two() => self.binary_imm(And, x, y - 1),
            (Xor, 1)
                if ty == Bool
                    && let (Op::Compare(condition), args) = self.parts(x) =>
            {
                self.compare(condition.negated(), args[0], args[1])
            }
            (Add | And | Or | Xor, _)
                if let Some((inner, first)) = self.with_constant(binary, x) =>
            {
                self.binary_imm(binary, inner, evaluate(binary, ty, first, y)?)
            }
            // LLVM writes the sign extension of an `int` in a 64-bit register as a pair of shifts.
            (ShrS, ..=32)
                if ty == I64
                    && let Some(high) = self.high_half(x, DEPTH) =>
            {
                let whole = self.widen(high, true);
                self.binary_imm(Shl, whole, 32 - y)
            }
            _ => return None,
        })
    }

    /// The high half of a value whose low half is zero, if that is cheap.
    fn high_half(&mut self, x: Value, depth: u32) -> Option<Value> {
        let (op, args) = self.parts(x);
        if self.func[x].zeros < 32 {
            return None;
        }
        Some(match op {
            Op::Const(bits) => self.number(I32, bits >> 32),
            Op::Binary(Shl) => {
                let (count, low) = (self.known(args[1])?.checked_sub(32)?, self.low_half(args[0]));
                self.binary_imm(Shl, low, count)
            }
            Op::Binary(Mul) if self.func[args[1]].zeros >= 32 => {
                let high = self.high_half(args[1], depth.checked_sub(1)?)?;
                let low = self.low_half(args[0]);
                self.binary(Mul, low, high)
            }
            Op::Binary(binary @ (Add | Sub | Or | Xor)) => {
                let x = self.high_half(args[0], depth.checked_sub(1)?)?;
                let y = self.high_half(args[1], depth - 1)?;
                self.binary(binary, x, y)
            }
            _ => return None,
        })
    }

    fn fold_compare(&mut self, condition: IntCC, x: Value, y: Value) -> Option<Value> {
        let ty = if self.type_of(x).is_wide() { I64 } else { I32 };
        let max = self.func[x].max;
        Some(match (self.known(x), self.known(y)) {
            (Some(x), Some(y)) => self.number(Bool, condition.holds(ty, x, y).into()),
            _ if x == y => self.number(Bool, condition.holds(ty, 0, 0).into()),
            (Some(_), None) => self.compare(condition.swapped(), y, x),
            (_, Some(y)) if max < y && !condition.is_signed() => {
                self.number(Bool, condition.holds(ty, max, y).into())
            }
            (_, Some(y)) if self.func[x].op == Op::FromBool => {
                let inner = self.unsplat(self.func[x].args[0]);
                match [0, 1].map(|x| condition.holds(ty, x, y)) {
                    [false, true] => inner,
                    [true, false] => self.not(inner),
                    [always, _] => self.number(Bool, always.into()),
                }
            }
            _ if ty == I64 && self.is_small(x) && self.is_small(y) => {
                let (x, y) = (self.low_half(x), self.low_half(y));
                self.compare(condition.unsigned(), x, y)
            }
            _ if let (Some(x), Some(y)) = (self.signed_half(x), self.signed_half(y)) => {
                self.compare(condition, x, y)
            }
            _ => return None,
        })
    }

    /// The 32 bits that a 64-bit value is the sign extension of.
    fn signed_half(&mut self, x: Value) -> Option<Value> {
        match self.func[x].op {
            _ if self.type_of(x) != I64 => None,
            Op::Extend { is_signed: true } => Some(self.unsplat(self.func[x].args[0])),
            Op::Const(bits) if I32.sign_extend(bits & I32.all_ones()) as u64 == bits => {
                Some(self.number(I32, bits))
            }
            _ => (self.func[x].max <= i32::MAX as u64).then(|| self.low_half(x)),
        }
    }

    fn fold_select(&mut self, ty: Type, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (op, args) = self.parts(condition);
        Some(match (op, self.known(yes), self.known(no)) {
            (Op::Const(holds), ..) => [no, yes][holds as usize],
            _ if yes == no => yes,
            (Op::Binary(Xor), ..) if self.known(args[1]) == Some(1) => {
                self.emit(Op::Select, ty, &[args[0], no, yes])
            }
            (_, Some(1), Some(0)) if ty == Bool => condition,
            (_, _, Some(0)) if ty == Bool => self.binary(And, condition, yes),
            (_, Some(1), _) if ty == Bool => self.binary(Or, condition, no),
            _ if ty.bits() == 8
                && let (Some(yes), Some(no)) = (self.as_condition(yes), self.as_condition(no)) =>
            {
                let chosen = self.emit(Op::Select, Bool, &[condition, yes, no]);
                self.emit(Op::FromBool, ty, &[chosen])
            }
            (Op::FloatCompare(FloatCC::LessThan), ..) if args[..] == [yes, no] => {
                self.binary(FMin, yes, no)
            }
            (Op::FloatCompare(FloatCC::LessThan), ..) if args[..] == [no, yes] => {
                self.binary(FMax, yes, no)
            }
            _ => return None,
        })
    }

    fn fold_conversion(&mut self, op: Op, ty: Type, x: Value) -> Option<Value> {
        let (from, (inner, args)) = (self.type_of(x), self.parts(x));
        Some(match (op, inner) {
            (Op::Bitcast, _) if from == ty => x,
            (Op::Bitcast | Op::Truncate | Op::FromBool, Op::Const(bits)) => self.number(ty, bits),
            (Op::Bitcast, Op::Bitcast) => self.emit(op, ty, &args),
            (Op::Bitcast, Op::FromBool) if !ty.is_float() => self.emit(inner, ty, &args),
            (Op::Extend { is_signed: true }, _) if self.is_non_negative(x) => self.widen(x, false),
            (Op::Extend { is_signed: true }, Op::Const(bits)) => {
                self.word(I32.sign_extend(bits) as u64)
            }
            (Op::Extend { .. }, Op::Const(bits)) => self.word(bits),
            (Op::Extend { is_signed: false }, Op::Truncate) if self.is_small(args[0]) => args[0],
            (Op::Extend { is_signed: false }, Op::Ramp(step)) if self.is_non_negative(x) => {
                self.ramp(I64, step)
            }
            (Op::Truncate, _) => self.cheap_low_half(x, DEPTH)?,
            (Op::IntToFloat, Op::Const(bits)) if ty == Type::F32 => {
                self.number(ty, (from.sign_extend(bits) as f32).to_bits().into())
            }
            (Op::IntToFloat, Op::Const(bits)) => {
                self.number(ty, (from.sign_extend(bits) as f64).to_bits())
            }
            (Op::IntToFloat, _) => {
                let half = self.signed_half(x)?;
                self.emit(op, ty, &[half])
            }
            (Op::FloatToFloat, Op::FloatToFloat) if self.type_of(args[0]) == Type::F32 => args[0],
            _ => return None,
        })
    }

    /// The low half, if it can be computed without the high halves of what it is made of.
    fn cheap_low_half(&mut self, x: Value, depth: u32) -> Option<Value> {
        let (op, args) = self.parts(x);
        let half = |this: &mut Self, x: Value| {
            let deeper = depth.checked_sub(1).and_then(|depth| this.cheap_low_half(x, depth));
            // Taking the half of a leaf, or of a uniform value, costs next to nothing.
            let is_free =
                this.func[x].op.is_leaf() || this.func.tables.has_lanes && !this.is_varying(x);
            (deeper.or_else(|| is_free.then(|| this.truncated(x))), x)
        };
        Some(match op {
            Op::Const(bits) => self.number(I32, bits),
            Op::Ramp(step) => self.ramp(I32, step),
            Op::Extend { .. } => self.emit(Op::Bitcast, I32, &args),
            Op::Field { offset, bits } => self.leaf(Op::Field { offset, bits: bits.min(32) }, I32),
            Op::BundleField { offset, bits } => {
                self.leaf(Op::BundleField { offset, bits: bits.min(32) }, I32)
            }
            Op::Binary(Shl) if self.func[args[1]].max >= 32 => return None,
            Op::Binary(binary @ (Add | Sub | Mul | And | Or | Xor | Shl)) => {
                let halves = [half(self, args[0]), half(self, args[1])];
                let gains =
                    |(half, x): &(Option<Value>, Value)| half.is_some() && !self.is_constant(*x);
                if !halves.iter().any(gains) {
                    return None;
                }
                let [x, y] = halves.map(|(half, x)| half.unwrap_or_else(|| self.truncated(x)));
                self.binary(binary, x, y)
            }
            _ => return None,
        })
    }

    /// The low half, with no further search for a simpler form.
    fn truncated(&mut self, x: Value) -> Value {
        self.emit_as_is(Op::Truncate, I32, &[x])
    }
}
