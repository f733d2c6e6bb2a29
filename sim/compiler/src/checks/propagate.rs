//! Which bits of a result are unset, given those of its operands.
//!
//! Moving, masking and packing bits is *copying*, which compilers do freely with padding and with
//! fields that nothing has set. Anything else *computes*. A result that the set bits settle is set.

use zesim_contract::COMPUTED;

use crate::ir::Type::{Bool, I32, I64};
use crate::ir::{Binary, Builder, Combine, Function, IntCC, Op, Span, Type, Value};

/// How far the search for the bits that an operand may have goes.
const DEPTH: u32 = 6;

#[derive(Clone, Copy)]
pub(super) struct Shadow {
    /// A one for each unset bit, in the value's [`shadow_type`].
    pub(super) bits: Value,
    pub(super) tag: Value,
    /// The tag, perhaps without the mark of computing, which a chain of operations needs only once.
    origin: Value,
}

pub(super) fn shadow_type(ty: Type) -> Type {
    if ty == Bool { I32 } else { ty.as_int() }
}

impl Shadow {
    pub(super) fn new(bits: Value, tag: Value) -> Self {
        Self { bits, tag, origin: tag }
    }
}

/// Builds shadows. Most of what it builds is never used, and is pruned.
pub(super) struct Rules<'a>(pub(super) &'a mut Builder);

impl Rules<'_> {
    pub(super) fn set(&mut self, ty: Type) -> Shadow {
        Shadow::new(self.0.number(shadow_type(ty), 0), self.0.number(I32, 0))
    }

    pub(super) fn is_set(&self, shadow: Shadow) -> bool {
        self.0.known(shadow.origin) == Some(0)
    }

    /// Every bit that a value can have.
    pub(super) fn all_bits(&mut self, value: Value) -> Value {
        let inst = &self.0.func[value];
        let bits = u64::MAX.unbounded_shr(inst.max.leading_zeros());
        self.0.number(shadow_type(inst.ty), bits)
    }

    fn origin(&mut self, shadows: &[Shadow]) -> Value {
        let unset = shadows.iter().filter(|&&it| !self.is_set(it)).map(|it| it.origin);
        let unset: Vec<Value> = unset.collect();
        let origin = unset.into_iter().reduce(|x, y| self.0.binary(Binary::MaxU, x, y));
        origin.unwrap_or_else(|| self.0.number(I32, 0))
    }

    fn computed(&mut self, bits: Value, origin: Value) -> Shadow {
        let raised = self.0.ishl_imm(origin, 1);
        let mark = self.0.band_imm(raised, COMPUTED.into());
        Shadow { bits, tag: self.0.bor(origin, mark), origin }
    }

    /// The tag, or none where no bit is left unset.
    fn where_unset(&mut self, bits: Value, tag: Value) -> Value {
        let none = self.0.number(I32, 0);
        self.0.select(bits, tag, none)
    }

    fn computed_bits(&mut self, bits: Value, operands: &[Shadow]) -> Shadow {
        let origin = self.origin(operands);
        let origin = self.where_unset(bits, origin);
        self.computed(bits, origin)
    }

    fn copied_bits(&mut self, bits: Value, operands: &[Shadow]) -> Shadow {
        let tags: Vec<Shadow> = operands.iter().map(|it| Shadow::new(it.bits, it.tag)).collect();
        let tag = self.origin(&tags);
        Shadow::new(bits, self.where_unset(bits, tag))
    }

    /// The whole result is unset if any bit of an operand is.
    pub(super) fn spoilt(&mut self, value: Value, operands: &[Shadow]) -> Shadow {
        let origin = self.origin(operands);
        self.spoilt_by(value, origin)
    }

    fn spoilt_by(&mut self, value: Value, origin: Value) -> Shadow {
        let (all, none) = (self.all_bits(value), self.set(self.0.type_of(value)).bits);
        let bits = self.0.select(origin, all, none);
        self.computed(bits, origin)
    }

    /// A value's own bits, in the type of its shadow.
    fn raw(&mut self, value: Value) -> Value {
        self.0.resize(value, shadow_type(self.0.type_of(value)))
    }

    /// `shadows` are those of the operands.
    pub(super) fn result(&mut self, value: Value, shadows: &[Shadow]) -> Shadow {
        let ((op, args), ty) = (self.0.parts(value), self.0.type_of(value));
        if shadows.iter().all(|&it| self.is_set(it)) {
            return self.set(ty);
        }
        let (x, bits_type) = (shadows[0], shadow_type(ty));
        match op {
            Op::Bitcast | Op::FromBool | Op::Truncate | Op::Extend { is_signed: false } => {
                let bits = self.0.resize(x.bits, bits_type);
                let is_whole = bits_type.bits() >= self.0.type_of(args[0]).bits();
                if is_whole { Shadow { bits, ..x } } else { self.copied_bits(bits, shadows) }
            }
            Op::Extend { is_signed: true } => Shadow { bits: self.0.sextend(I64, x.bits), ..x },
            Op::Binary(binary) => self.binary(value, binary, [args[0], args[1]], shadows),
            Op::Compare(condition) => self.compare(condition, [args[0], args[1]], shadows),
            Op::Select => self.select(value, args[0], shadows),
            Op::Shuffle | Op::GroupRead(_) => {
                let [bits, tag] =
                    [x.bits, x.tag].map(|it| self.0.emit(op, self.0.type_of(it), &[it, args[1]]));
                self.chosen_by(value, shadows[1], Shadow::new(bits, tag))
            }
            Op::Ballot => {
                let (is_unset, fold) = (self.0.test(x.bits), Op::Fold(Combine::Max, Span::All));
                let bits = self.0.emit(op, I64, &[is_unset]);
                let origin = self.0.emit(fold, I32, &[x.origin]);
                self.computed(bits, origin)
            }
            Op::Fold(_, span) => self.folded(value, Op::Fold(Combine::Max, span), x),
            Op::GroupFold(_, span, at) => {
                self.folded(value, Op::GroupFold(Combine::Max, span, at), x)
            }
            _ => self.spoilt(value, shadows),
        }
    }

    fn folded(&mut self, value: Value, greatest: Op, x: Shadow) -> Shadow {
        let origin = self.0.emit(greatest, I32, &[x.origin]);
        self.spoilt_by(value, origin)
    }

    fn binary(
        &mut self,
        value: Value,
        binary: Binary,
        args: [Value; 2],
        shadows: &[Shadow],
    ) -> Shadow {
        let (x, y) = (shadows[0].bits, shadows[1].bits);
        let either = self.0.bor(x, y);
        let [ones_x, ones_y] = args.map(|it| possible_ones(&self.0.func, it, DEPTH));
        let are_disjoint = ones_x & ones_y == 0;
        match binary {
            Binary::Add | Binary::Or if are_disjoint => self.copied_bits(either, shadows),
            Binary::And | Binary::Or => {
                // An unset bit stays so unless the other operand has a set bit that settles it.
                let [open_x, open_y] = [(args[0], x), (args[1], y)].map(|(value, unset)| {
                    let raw = self.raw(value);
                    let flip = if binary == Binary::Or { u64::MAX } else { 0 };
                    let open = self.0.bxor_imm(raw, flip);
                    self.0.bor(open, unset)
                });
                let open = self.0.band(open_x, open_y);
                let bits = self.0.band(either, open);
                if args.iter().any(|&it| self.0.known(it).is_some()) {
                    return self.copied_bits(bits, shadows);
                }
                self.computed_bits(bits, shadows)
            }
            Binary::Xor => {
                let origin = self.origin(shadows);
                self.computed(either, origin)
            }
            Binary::Shl | Binary::ShrU | Binary::ShrS => {
                let bits = self.0.binary(binary, x, args[1]);
                // Other counts are mostly what has become of a multiplication or a division.
                let moved = match self.0.known(args[1]) {
                    Some(count) if count.is_multiple_of(8) => self.copied_bits(bits, &shadows[..1]),
                    _ => self.computed_bits(bits, &shadows[..1]),
                };
                self.chosen_by(value, shadows[1], moved)
            }
            Binary::Add | Binary::Sub | Binary::Mul => {
                // A carry can reach every bit above an unset one.
                let negated = self.0.ineg(either);
                let (carried, possible) = (self.0.bor(either, negated), self.all_bits(value));
                let mut bits = self.0.band(carried, possible);
                for (factor, unset) in
                    [(args[0], x), (args[1], y)].into_iter().filter(|_| binary == Binary::Mul)
                {
                    let (may_count, none) =
                        (self.0.bor(factor, unset), self.set(self.0.type_of(value)));
                    bits = self.0.select(may_count, bits, none.bits);
                }
                self.computed_bits(bits, shadows)
            }
            _ => self.spoilt(value, shadows),
        }
    }

    fn compare(&mut self, condition: IntCC, [a, b]: [Value; 2], shadows: &[Shadow]) -> Shadow {
        let (x, y, ty) = (shadows[0].bits, shadows[1].bits, self.0.type_of(a));
        let is_open = if matches!(condition, IntCC::Equal | IntCC::NotEqual) {
            let (either, difference) = (self.0.bor(x, y), self.0.bxor(a, b));
            let sure_difference = self.0.band_not(difference, either);
            let (may_differ, may_agree) =
                (self.0.test(either), self.0.compare_imm(IntCC::Equal, sure_difference, 0));
            self.0.band(may_differ, may_agree)
        } else {
            let flip = if condition.is_signed() { ty.sign_bit() } else { 0 };
            let [[least_a, most_a], [least_b, most_b]] = [(a, x), (b, y)].map(|(value, unset)| {
                let value = self.0.bxor_imm(value, flip);
                [self.0.band_not(value, unset), self.0.bor(value, unset)]
            });
            let one_way = self.0.compare(condition.unsigned(), least_a, most_b);
            let other_way = self.0.compare(condition.unsigned(), most_a, least_b);
            self.0.bxor(one_way, other_way)
        };
        let bits = self.0.resize(is_open, I32);
        self.computed_bits(bits, shadows)
    }

    fn select(&mut self, value: Value, condition: Value, shadows: &[Shadow]) -> Shadow {
        let (yes, no) = (shadows[1], shadows[2]);
        let [bits, tag, origin] = [(yes.bits, no.bits), (yes.tag, no.tag), (yes.origin, no.origin)]
            .map(|(yes, no)| self.0.select(condition, yes, no));
        self.chosen_by(value, shadows[0], Shadow { bits, tag, origin })
    }

    /// The shadow of a value that another has picked out, which may itself be unset.
    fn chosen_by(&mut self, value: Value, chooser: Shadow, chosen: Shadow) -> Shadow {
        if self.is_set(chooser) {
            return chosen;
        }
        let spoilt = self.spoilt(value, &[chooser]);
        Shadow::new(
            self.0.bor(spoilt.bits, chosen.bits),
            self.0.binary(Binary::MaxU, spoilt.tag, chosen.tag),
        )
    }
}

/// The bits of a value that may be ones.
fn possible_ones(function: &Function, value: Value, depth: u32) -> u64 {
    let inst = &function[value];
    let of = |index: usize| possible_ones(function, inst.args[index], depth - 1);
    let count = || function.constant(inst.args[1]).map(|count| count as u32);
    let by_operands = match inst.op {
        Op::Const(bits) => Some(bits),
        _ if depth == 0 => None,
        Op::Binary(Binary::And) => Some(of(0) & of(1)),
        Op::Binary(Binary::Or) => Some(of(0) | of(1)),
        Op::Binary(Binary::Add) => {
            Some((of(0), of(1))).filter(|(x, y)| x & y == 0).map(|(x, y)| x | y)
        }
        Op::Binary(Binary::Shl) => count().map(|count| of(0).wrapping_shl(count)),
        Op::Binary(Binary::ShrU) => count().map(|count| of(0).wrapping_shr(count)),
        Op::Bitcast | Op::Truncate | Op::Extend { is_signed: false } => Some(of(0)),
        _ => None,
    };
    let by_facts = u64::MAX.unbounded_shr(inst.max.leading_zeros())
        & u64::MAX.unbounded_shl(inst.zeros.into());
    by_operands.unwrap_or(u64::MAX) & by_facts
}
