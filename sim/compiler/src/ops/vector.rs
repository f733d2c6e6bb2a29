//! Operations that choose between components or combine them.

use smallvec::smallvec;

use super::call::{Call, ComponentRule, Lowered, require};
use super::{Components, Mismatch, Operand, Scalar};
use crate::ir::{IntCC, Value};

impl Call<'_> {
    /// `OpSelect`, whose choices may be any values at all.
    pub(super) fn select(&self) -> Lowered {
        let [_, yes, no] = self.operands else {
            return Err(Mismatch("expected 3 operands".into()));
        };
        let [condition] = self.first(1).operands()?;
        let e = self.ints(condition.scalar)?;
        let has_components = [1, yes.components.len()].contains(&condition.components.len());
        require(has_components, "a condition with as many components as the result")?;
        let types = |x: &Operand| x.components.iter().map(|&x| e.type_of(x)).collect::<Vec<_>>();
        require(types(yes) == types(no), "choices of one type")?;
        let choices = yes.components.iter().zip(&no.components).enumerate();
        Ok(choices
            .map(|(index, (&yes, &no))| e.select(condition.component(index), yes, no))
            .collect())
    }

    /// OpenCL's `select`, which tests a vector's sign bits and a scalar against zero.
    pub(super) fn select_by_sign(&self) -> Lowered {
        let [_, _, condition] = self.operands()?;
        self.first(2).uniform::<2>()?;
        let e = self.ints(condition.scalar)?;
        let holds =
            |x| if condition.components.len() > 1 { e.is_negative(x) } else { e.is_nonzero(x) };
        self.map(&|[no, yes, condition]| e.select(holds(condition), yes, no))
    }

    pub(super) fn bitselect(&self) -> Lowered {
        let e = self.uniform::<3>()?;
        self.map(&|[zeros, ones, mask]| {
            e.reinterpret(e.bitselect(e.bits(mask), e.bits(ones), e.bits(zeros)))
        })
    }

    /// `any` or `all` of booleans, or of the sign bits of OpenCL C's integers.
    pub(super) fn quantify(&self, combine: ComponentRule<2>) -> Lowered {
        let [vector] = self.operands()?;
        let (e, result) = (self.ints(vector.scalar)?, self.ints(self.result()?.scalar)?);
        let bits = fold(&vector.components, |pair| combine(e, pair));
        Ok(smallvec![result.resize(e.is_negative(bits))])
    }

    /// Combines the integer components of the only operand.
    pub(super) fn reduce_ints(&self, rule: ComponentRule<2>) -> Lowered {
        let ([vector], e) = (self.operands()?, self.ints(self.uniform::<1>()?.scalar)?);
        Ok(smallvec![fold(&vector.components, |pair| e.wrap(rule(e, pair)))])
    }

    /// Combines the floating-point components of all `N` operands, in order.
    pub(super) fn reduce_floats<const N: usize>(&self, rule: ComponentRule<2>) -> Lowered {
        let e = self.floats(self.uniform::<N>()?.scalar)?;
        let components: Components =
            self.operands.iter().flat_map(|x| &x.components).copied().collect();
        Ok(smallvec![fold(&components, |pair| e.leave(rule(e, pair.map(|x| e.enter(x)))))])
    }

    /// Picks from the components of the first `N` operands by the indices in the last.
    pub(super) fn shuffle<const N: usize>(&self) -> Lowered {
        let e = self.first(N).uniform::<N>()?;
        let indices = Self { operands: &self.operands[N..], ..*self };
        let [mask] = indices.operands()?;
        let int = self.ints(mask.scalar)?.of(Scalar::Int(32));
        let source: Components =
            self.operands[..N].iter().flat_map(|x| &x.components).copied().collect();
        indices.map(&|[index]| {
            let index = int.urem(int.resize(index), int.int(source.len() as u64));
            let is_at = |position| int.icmp(IntCC::Equal, index, int.int(position));
            (1..)
                .zip(&source[1..])
                .fold(source[0], |chosen, (position, &x)| e.select(is_at(position), x, chosen))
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

fn fold(components: &[Value], combine: impl Fn([Value; 2]) -> Value) -> Value {
    components[1..].iter().fold(components[0], |total, &x| combine([total, x]))
}
