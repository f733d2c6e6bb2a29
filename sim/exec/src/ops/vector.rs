//! Operations that choose between lanes or combine them.

use cranelift_codegen::ir::Value;
use smallvec::smallvec;

use super::call::{Call, LaneRule, Lowered, require};
use super::{Lanes, Mismatch, Operand, Scalar};

impl Call<'_, '_> {
    /// `OpSelect`, whose choices may be any values at all.
    pub(super) fn select(&self) -> Lowered {
        let [_, yes, no] = self.operands else {
            return Err(Mismatch("expected 3 operands".into()));
        };
        let [condition] = self.first(1).operands()?;
        let e = self.ints(condition.scalar)?;
        let has_lanes = [1, yes.lanes.len()].contains(&condition.lanes.len());
        require(has_lanes, "a condition with as many components as the result")?;
        let types = |x: &Operand| x.lanes.iter().map(|&x| e.type_of(x)).collect::<Vec<_>>();
        require(types(yes) == types(no), "choices of one type")?;
        let choices = yes.lanes.iter().zip(&no.lanes).enumerate();
        Ok(choices.map(|(index, (&yes, &no))| e.select(condition.lane(index), yes, no)).collect())
    }

    /// OpenCL's `select`, which tests a vector's sign bits and a scalar against zero.
    pub(super) fn select_by_sign(&self) -> Lowered {
        let [_, _, condition] = self.operands()?;
        self.first(2).uniform::<2>()?;
        let e = self.ints(condition.scalar)?;
        let holds = |x| if condition.lanes.len() > 1 { e.is_negative(x) } else { e.is_nonzero(x) };
        self.map(&|[no, yes, condition]| e.select(holds(condition), yes, no))
    }

    pub(super) fn bitselect(&self) -> Lowered {
        let e = self.uniform::<3>()?;
        self.map(&|[zeros, ones, mask]| {
            e.reinterpret(e.bitselect(e.bits(mask), e.bits(ones), e.bits(zeros)))
        })
    }

    /// `any` or `all` of booleans, or of the sign bits of OpenCL C's integers.
    pub(super) fn quantify(&self, combine: LaneRule<2>) -> Lowered {
        let [vector] = self.operands()?;
        let (e, result) = (self.ints(vector.scalar)?, self.ints(self.result()?.scalar)?);
        let bits = fold(&vector.lanes, |pair| combine(e, pair));
        Ok(smallvec![result.resize(e.is_negative(bits))])
    }

    /// Combines the integer lanes of the only operand.
    pub(super) fn reduce_ints(&self, rule: LaneRule<2>) -> Lowered {
        let ([vector], e) = (self.operands()?, self.ints(self.uniform::<1>()?.scalar)?);
        Ok(smallvec![fold(&vector.lanes, |pair| e.wrap(rule(e, pair)))])
    }

    /// Combines the floating-point lanes of all `N` operands, in order.
    pub(super) fn reduce_floats<const N: usize>(&self, rule: LaneRule<2>) -> Lowered {
        let e = self.floats(self.uniform::<N>()?.scalar)?;
        let lanes: Lanes = self.operands.iter().flat_map(|x| &x.lanes).copied().collect();
        Ok(smallvec![fold(&lanes, |pair| e.leave(rule(e, pair.map(|x| e.enter(x)))))])
    }

    /// Picks from the lanes of the first `N` operands by the indices in the last.
    pub(super) fn shuffle<const N: usize>(&self) -> Lowered {
        let e = self.first(N).uniform::<N>()?;
        let indices = Self { operands: &self.operands[N..], ..*self };
        let [mask] = indices.operands()?;
        let (long, size) = (self.ints(mask.scalar)?.long(), e.scalar.machine_type().bytes());
        let source: Lanes = self.operands[..N].iter().flat_map(|x| &x.lanes).copied().collect();
        let (count, array) = (long.int(source.len() as u64), e.spill(&source));
        indices.map(&|[index]| {
            let offset = long.imul(long.urem(long.resize(index), count), long.int(size.into()));
            e.load(long.iadd(array, offset), 0)
        })
    }

    /// `high` and `low` side by side in an integer of twice their width.
    pub(super) fn upsample(&self) -> Lowered {
        let half = self.common::<2>()?.scalar.bits();
        require(self.result()?.scalar == Scalar::Int(2 * half), "a result of twice the width")?;
        self.int_resized(|e, [high, low]| e.bor(e.ishl(high, e.int(e.width() / 2)), low))
    }

    /// Counts bits; the result may have another width.
    pub(super) fn bit_count(&self) -> Lowered {
        let (e, result) =
            (self.ints(self.common::<1>()?.scalar)?, self.ints(self.result()?.scalar)?);
        self.map(&|[x]| result.resize(e.popcnt(x)))
    }
}

fn fold(lanes: &[Value], combine: impl Fn([Value; 2]) -> Value) -> Value {
    lanes[1..].iter().fold(lanes[0], |total, &x| combine([total, x]))
}
