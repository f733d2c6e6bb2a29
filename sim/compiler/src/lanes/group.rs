//! Operations between the lanes of a bundle.

use super::each::{Row, TAKE_RESULT, give_result};
use super::plan::Shape;
use super::widener::Widener;
use crate::ir::Type::{I32, I64};
use crate::ir::{Binary, Combine, IntCC, Op, Span, Type, Value};

/// Whether the result depends on the order of the steps.
pub(super) fn rounds(combine: Combine, ty: Type) -> bool {
    ty.is_float() && matches!(combine, Combine::Add | Combine::Multiply)
}

impl Widener<'_> {
    pub(super) fn group_operation(&mut self, value: Value) -> Value {
        let inst = &self.source[value];
        let Some(&operand) = inst.args.first() else { return self.mask };
        let x = self.value(operand);
        match inst.op {
            Op::Fold(combine, span) => self.fold(combine, span, x, self.mask),
            Op::Shuffle => self.shuffle(x, inst.args[1]),
            _ => self.lanes_where(x, self.mask),
        }
    }

    fn shuffle(&mut self, x: Value, index: Value) -> Value {
        let (ty, last) = (self.out.type_of(x), u64::from(self.variant.lanes()) - 1);
        let inst = &self.source[index];
        if inst.op == Op::Binary(Binary::Xor)
            && self.source[inst.args[0]].op == Op::Ramp(1)
            && let Some(bits) = self.source.constant(inst.args[1])
        {
            return self.out.emit(Op::Butterfly((bits & last) as u32), ty, &[x]);
        }
        let lane = self.value(index);
        if self.plan.shapes[index] != Shape::Linear(0) {
            let lane = self.out.spread(lane);
            return self.out.emit(Op::Shuffle, ty, &[x, lane]);
        }
        let lane = self.out.band_imm(lane, last);
        let lane = self.out.widen(lane, false);
        self.out.emit(Op::ReadLane, ty, &[x, lane])
    }

    pub(super) fn fold(&mut self, combine: Combine, span: Span, x: Value, mask: Value) -> Value {
        let (ty, size) = (self.out.type_of(x), self.variant.sub_group_size);
        let (is_active, neutral) = (self.in_mask(mask), self.out.neutral(combine, ty));
        let mut total = self.out.select(is_active, x, neutral);
        let reach = if let Span::Cluster(cluster) = span { cluster.min(size) } else { size };
        let distances = (0..reach.ilog2()).map(|step| 1 << step);
        if matches!(span, Span::All | Span::Cluster(_)) {
            for distance in distances {
                let other = self.out.emit(Op::Butterfly(distance), ty, &[total]);
                total = self.out.combine(combine, total, other);
            }
            let first = self.out.word(0);
            return if span == Span::All {
                self.out.emit(Op::ReadLane, ty, &[total, first])
            } else {
                total
            };
        }
        if rounds(combine, ty) {
            total = self.scan_in_order(combine, total);
        } else {
            for distance in distances {
                let earlier = self.earlier(total, distance, neutral);
                total = self.out.combine(combine, earlier, total);
            }
        }
        if span == Span::Inclusive {
            return total;
        }
        let (earlier, identity) = (self.earlier(total, 1, neutral), self.out.identity(combine, ty));
        if !ty.is_float() {
            return earlier;
        }
        let (first, lane) = (self.out.emit(Op::Lowest, I64, &[mask]), self.out.ramp(I32, 1));
        let first = self.out.low_half(first);
        let is_first = self.out.compare(IntCC::Equal, lane, first);
        self.out.select(is_first, identity, earlier)
    }

    /// One lane after another, so that the sums of positive numbers never decrease.
    fn scan_in_order(&mut self, combine: Combine, x: Value) -> Value {
        let ty = self.out.type_of(x);
        let (row, mut total) = (Row::of(&mut self.out, x, 0), None);
        for lane in 0..self.variant.sub_group_size {
            let lane = self.out.word(lane.into());
            let own = row.at(&mut self.out, lane);
            let so_far = total.map_or(own, |earlier| self.out.combine(combine, earlier, own));
            give_result(&mut self.out, lane, so_far);
            total = Some(so_far);
        }
        self.out.emit(TAKE_RESULT, ty, &[])
    }

    /// The value of the lane that lies `distance` before, if there is one.
    fn earlier(&mut self, x: Value, distance: u32, otherwise: Value) -> Value {
        let lane = self.out.ramp(I32, 1);
        let source = self.out.iadd_imm(lane, u64::from(distance).wrapping_neg());
        let moved = self.out.emit(Op::Shuffle, self.out.type_of(x), &[x, source]);
        let has_source =
            self.out.compare_imm(IntCC::SignedGreaterThan, lane, u64::from(distance) - 1);
        self.out.select(has_source, moved, otherwise)
    }
}
