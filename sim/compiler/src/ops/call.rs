//! One use of an operation: checks its operands' types, and applies a rule to each component.

use spirv::FPRoundingMode;

use super::emitter::Emitter;
use super::integer::Sign;
use super::{Components, Mismatch, Operand, Scalar, Shape};
use crate::ir::Value;
use zesim_contract::{Basic, Routine};

pub(super) type Lowered = Result<Components, Mismatch>;

/// Emits an operation.
pub(super) type Rule = fn(&Call<'_>) -> Lowered;

/// Emits one component of an operation with `N` operands.
pub(super) type ComponentRule<const N: usize, R = Value> = fn(Emitter<'_>, [Value; N]) -> R;

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) emitter: Emitter<'a>,
    pub(super) operands: &'a [Operand],
    pub(super) result: Option<Shape>,
    pub(super) rounding: Option<FPRoundingMode>,
    pub(super) saturate: bool,
}

pub(super) fn require(condition: bool, expected: &str) -> Result<(), Mismatch> {
    if condition { Ok(()) } else { Err(Mismatch(format!("expected {expected}"))) }
}

impl Operand {
    /// A scalar stands for each component, as in OpenCL C's `max(vector, scalar)`.
    pub(super) fn component(&self, index: usize) -> Value {
        self.components[index.min(self.components.len() - 1)]
    }
}

impl<'a> Call<'a> {
    /// The same call without the operands after the first `count`, which are only hints.
    pub(super) fn first(&self, count: usize) -> Self {
        Self { operands: self.operands.get(..count).unwrap_or(self.operands), ..*self }
    }

    /// Exactly `N` operands, each a scalar or a vector.
    pub(super) fn operands<const N: usize>(&self) -> Result<&'a [Operand; N], Mismatch> {
        self.require_plain_operands()?;
        self.operands
            .try_into()
            .map_err(|_| Mismatch(format!("expected {N} operands, found {}", self.operands.len())))
    }

    pub(super) fn require_plain_operands(&self) -> Result<(), Mismatch> {
        let is_plain = |operand: &Operand| {
            let ty = operand.scalar.machine_type();
            !operand.components.is_empty()
                && operand.components.iter().all(|&component| self.emitter.type_of(component) == ty)
        };
        require(self.operands.iter().all(is_plain), "scalar or vector operands")
    }

    pub(super) fn result(&self) -> Result<Shape, Mismatch> {
        let shape = self.result.filter(|shape| shape.components > 0);
        shape.ok_or_else(|| Mismatch("expected a scalar or vector result".into()))
    }

    /// The emitter for a type that must be an integer, a boolean or a pointer.
    pub(super) fn ints(&self, scalar: Scalar) -> Result<Emitter<'a>, Mismatch> {
        require(!scalar.is_float(), "an integer type")?;
        Ok(self.emitter.of(scalar))
    }

    /// The emitter for a type that must be floating-point.
    pub(super) fn floats(&self, scalar: Scalar) -> Result<Emitter<'a>, Mismatch> {
        require(scalar.is_float(), "a floating-point type")?;
        Ok(self.emitter.of(scalar))
    }

    /// The emitter for the one type of all `N` operands.
    pub(super) fn common<const N: usize>(&self) -> Result<Emitter<'a>, Mismatch> {
        let operands = self.operands::<N>()?;
        let scalar = operands[0].scalar;
        require(operands.iter().all(|operand| operand.scalar == scalar), "operands of one type")?;
        Ok(self.emitter.of(scalar))
    }

    /// The emitter for the one type of all `N` operands and the result.
    pub(super) fn uniform<const N: usize>(&self) -> Result<Emitter<'a>, Mismatch> {
        let e = self.common::<N>()?;
        require(e.scalar == self.result()?.scalar, "operands of the result's type")?;
        Ok(e)
    }

    /// The operands' values for each component of the result.
    pub(super) fn rows<const N: usize>(
        &self,
    ) -> Result<impl Iterator<Item = [Value; N]> + 'a, Mismatch> {
        let (operands, components) = (self.operands::<N>()?, self.result()?.components);
        let fits = |operand: &Operand| [1, components].contains(&operand.components.len());
        require(operands.iter().all(fits), "operands with as many components as the result")?;
        Ok((0..components)
            .map(move |index| operands.each_ref().map(|operand| operand.component(index))))
    }

    pub(super) fn map<const N: usize>(&self, rule: &dyn Fn([Value; N]) -> Value) -> Lowered {
        Ok(self.rows()?.map(rule).collect())
    }

    /// The first operand, unchanged.
    pub(super) fn identity(&self) -> Lowered {
        self.first(1).map(&|[x]| x)
    }

    /// An integer operation. The rule may leave anything in the spare bits.
    pub(super) fn int<const N: usize>(&self, rule: ComponentRule<N>) -> Lowered {
        let e = self.ints(self.uniform::<N>()?.scalar)?;
        self.map(&|row| e.wrap(rule(e, row)))
    }

    /// An integer operation whose operands, such as shift counts, may have other widths.
    pub(super) fn int_resized<const N: usize>(&self, rule: ComponentRule<N>) -> Lowered {
        let e = self.ints(self.result()?.scalar)?;
        for operand in self.operands {
            self.ints(operand.scalar)?;
        }
        self.map(&|row: [Value; N]| e.wrap(rule(e, row.map(|x| e.resize(x)))))
    }

    /// An integer operation whose result is a structure of two members.
    pub(super) fn int_pair(&self, rule: ComponentRule<2, [Value; 2]>) -> Lowered {
        let e = self.ints(self.uniform::<2>()?.scalar)?;
        Ok(members(self.rows()?.map(|row| rule(e, row))))
    }

    /// A floating-point operation. The rule sees `half` widened to `double`.
    pub(super) fn float<const N: usize>(&self, rule: ComponentRule<N>) -> Lowered {
        let e = self.floats(self.uniform::<N>()?.scalar)?;
        self.map(&|row: [Value; N]| e.leave(rule(e, row.map(|x| e.enter(x)))))
    }

    /// The rounding mode for a result of this type, unless it is to the nearest.
    pub(super) fn directed_rounding(&self, to: Scalar) -> Option<FPRoundingMode> {
        let mode = self.rounding.or_else(|| {
            FPRoundingMode::from_u32(self.emitter.float_mode.rounding(to.bits().into())? as u32)
        });
        mode.filter(|&mode| mode != FPRoundingMode::RTE)
    }

    /// An operation that is rounded in any mode. The rule rounds to the nearest.
    pub(super) fn rounded<const N: usize>(&self, basic: Basic, rule: ComponentRule<N>) -> Lowered {
        let e = self.floats(self.uniform::<N>()?.scalar)?;
        match self.directed_rounding(e.scalar) {
            Some(mode) => self.map(&|row: [Value; N]| e.directed(basic, &row, mode)),
            None => self.float(rule),
        }
    }

    /// A floating-point operation whose result is a structure of two members of that type.
    pub(super) fn float_pair(&self, rule: ComponentRule<1, [Value; 2]>) -> Lowered {
        let e = self.floats(self.uniform::<1>()?.scalar)?;
        Ok(members(self.rows()?.map(|[x]| rule(e, [e.enter(x)]).map(|x| e.leave(x)))))
    }

    /// The same where the second member is a 32-bit integer, which the rule gives as a whole number.
    pub(super) fn float_and_int<const N: usize>(
        &self,
        rule: ComponentRule<N, [Value; 2]>,
    ) -> Lowered {
        let e = self.floats(self.uniform::<N>()?.scalar)?;
        Ok(members(self.rows::<N>()?.map(|row| {
            let [real, whole] = rule(e, row.map(|x| e.enter(x)));
            [e.leave(real), e.of(Scalar::Int(32)).truncate(Sign::Signed, whole)]
        })))
    }

    /// A host function of a floating-point value and an integer.
    pub(super) fn float_with_int(&self, function: Routine) -> Lowered {
        let [_, count] = self.operands()?;
        let e = self.floats(self.first(1).uniform::<1>()?.scalar)?;
        let count = self.ints(count.scalar)?;
        self.map(&|[x, n]| {
            let n = count.approximate(Sign::Signed, n, Scalar::Double);
            e.narrow(e.double().binary(function, [e.widen(x), n]))
        })
    }

    /// A test of a floating-point value as it is held, not widened.
    pub(super) fn classify(&self, rule: ComponentRule<1>) -> Lowered {
        let e = self.floats(self.common::<1>()?.scalar)?;
        self.test(&|row| rule(e, row))
    }

    /// OpenCL C's tests return integers: true is 1 in a scalar and -1 in a vector.
    pub(super) fn test<const N: usize>(&self, rule: &dyn Fn([Value; N]) -> Value) -> Lowered {
        let result = self.result()?;
        let e = self.ints(result.scalar)?;
        let is_mask = result.components > 1 && result.scalar != Scalar::Bool;
        self.map(&|row| {
            let truth = e.resize(rule(row));
            if is_mask { e.wrap(e.ineg(truth)) } else { truth }
        })
    }
}

/// A structure of two vectors, from a pair for each component.
fn members(pairs: impl Iterator<Item = [Value; 2]>) -> Components {
    let (mut first, second): (Components, Components) = pairs.map(|[x, y]| (x, y)).unzip();
    first.extend(second);
    first
}
