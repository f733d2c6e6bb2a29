//! Constants, and the evaluation of `OpSpecConstantOp`.

use spirv::Op;

use super::constants::{Constant, from_float, sign_extend, to_float, truncate};
use super::instruction::literal;
use super::types::{Kind, bit_width};
use super::{Decoded, Global, Id, Instruction};
use crate::error::{Result, bail, ensure, error};
use crate::ops::Scalar;
use zesim_contract::{LiteralSampler, limits};

/// One component of an arithmetic instruction whose first operand is a `from`.
fn compute(op: Op, a: u64, b: u64, from: Scalar, to: Scalar) -> Result<u64> {
    let (signed_a, signed_b) = (sign_extend(a, from), sign_extend(b, from));
    let (x, y) = (to_float(a, from), to_float(b, from));
    let remainder = signed_a.checked_rem(signed_b).unwrap_or(0);
    Ok(match op {
        Op::UConvert => a,
        Op::SConvert => signed_a as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SDiv => signed_a.checked_div(signed_b).unwrap_or(signed_a) as u64,
        Op::SMod if remainder != 0 && (remainder ^ signed_b) < 0 => (remainder + signed_b) as u64,
        Op::SRem | Op::SMod => remainder as u64,
        Op::ShiftLeftLogical => a.wrapping_shl(b as u32),
        Op::ShiftRightLogical => a.wrapping_shr(b as u32),
        Op::ShiftRightArithmetic => signed_a.wrapping_shr(b as u32) as u64,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        Op::ConvertFToU => x as u64,
        Op::ConvertFToS => x as i64 as u64,
        // Going through a double would round twice.
        Op::ConvertUToF if to == Scalar::Float => (a as f32).to_bits().into(),
        Op::ConvertSToF if to == Scalar::Float => (signed_a as f32).to_bits().into(),
        Op::ConvertUToF => from_float(a as f64, to),
        Op::ConvertSToF => from_float(signed_a as f64, to),
        Op::FConvert => from_float(x, to),
        Op::FNegate => from_float(-x, to),
        Op::FAdd => from_float(x + y, to),
        Op::FSub => from_float(x - y, to),
        Op::FMul => from_float(x * y, to),
        Op::FDiv => from_float(x / y, to),
        Op::FMod if x % y * y < 0.0 => from_float(x % y + y, to),
        Op::FRem | Op::FMod => from_float(x % y, to),
        _ => bail!("Op{op:?} is not supported in a constant"),
    })
}

impl Decoded {
    /// A constant's type and value. A variable stands for its address.
    pub(crate) fn constant(&self, id: Id) -> Result<(Id, Constant)> {
        match self.globals.get(&id) {
            Some(Global::Constant(ty, value)) => Ok((*ty, value.clone())),
            Some(&Global::Variable(index)) => {
                Ok((self.variables[index].ty, Constant::Address { symbol: id, offset: 0 }))
            }
            _ => bail!("%{id} is not defined where it is used"),
        }
    }

    pub(crate) fn integer(&self, id: Id) -> Result<u64> {
        self.constant(id)?.1.bits()
    }

    /// Calls `visit` with the scalars of a constant and their offsets, except those under a `Zero`.
    pub(crate) fn visit_scalars(
        &self,
        ty: Id,
        value: &Constant,
        offset: u64,
        visit: &mut dyn FnMut(Scalar, &Constant, u64) -> Result<()>,
    ) -> Result<()> {
        let whole = self.types.get(ty)?;
        match (value, whole.scalar()) {
            (Constant::Zero, _) => Ok(()),
            (Constant::Composite(_), None) if whole.scalars == 0 => Ok(()),
            (Constant::Composite(members), None)
                if members.len() as u64 == whole.member_count() =>
            {
                (0..).zip(members.iter()).try_for_each(|(index, member)| {
                    let (inner, start) = self.types.member(ty, index)?;
                    self.visit_scalars(inner, member, offset + start, visit)
                })
            }
            (Constant::Bits(_) | Constant::Address { .. }, Some(scalar)) => {
                visit(scalar, value, offset)
            }
            _ => bail!("a constant does not match its type %{ty}"),
        }
    }

    /// Returns false if the instruction declares no constant that we know.
    pub(super) fn add_constant(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        let &[ty, id, ref operands @ ..] = instruction.words else { return Ok(false) };
        let value = match instruction.op {
            Op::Undef | Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => {
                Constant::Zero
            }
            Op::ConstantTrue | Op::SpecConstantTrue => Constant::Bits(1),
            Op::Constant | Op::SpecConstant => {
                Constant::Bits(truncate(literal(operands), self.scalar_of(ty)?))
            }
            Op::ConstantSampler => {
                let &[mode @ ..=4, normalised @ ..=1, linear @ ..=1] = operands else {
                    bail!("a sampler's modes are not valid");
                };
                let [is_normalised, is_linear] = [normalised == 1, linear == 1];
                let sampler = LiteralSampler { addressing: mode as u8, is_normalised, is_linear };
                Constant::Bits(sampler.handle())
            }
            Op::ConstantComposite | Op::SpecConstantComposite if self.types.is_matrix(ty) => {
                self.composite(ty, &vec![instruction.word(2)?; self.spelt_out(ty)? as usize])?
            }
            Op::ConstantComposite | Op::SpecConstantComposite => self.composite(ty, operands)?,
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                self.composite(ty, &vec![instruction.word(2)?; self.spelt_out(ty)? as usize])?
            }
            Op::ConstantFunctionPointerINTEL => {
                self.pointed_to.push(instruction.word(2)?);
                Constant::Address { symbol: instruction.word(2)?, offset: 0 }
            }
            Op::SpecConstantOp => {
                let opcode = instruction.word(2)?;
                let op = Op::from_u32(opcode).ok_or_else(|| error!("unknown opcode {opcode}"))?;
                self.evaluate(ty, Instruction::new(op, instruction.from(3)))?
            }
            _ => return Ok(false),
        };
        self.undefined.extend((instruction.op == Op::Undef).then_some(id));
        self.define(id, Global::Constant(ty, value))?;
        Ok(true)
    }

    fn scalar_of(&self, ty: Id) -> Result<Scalar> {
        let shape = self.types.shape(ty)?;
        Ok(shape.ok_or_else(|| error!("%{ty} is not a scalar or vector type"))?.scalar)
    }

    /// The member count of a composite that is built without a word for each member.
    fn spelt_out(&self, ty: Id) -> Result<u64> {
        let count = self.types.get(ty)?.member_count();
        ensure!(count <= limits::VALUE_SCALARS, "a constant of {count} members is over the limit");
        Ok(count)
    }

    fn constant_like(&self, id: Id, wanted: Id) -> Result<Constant> {
        let (ty, value) = self.constant(id)?;
        ensure!(self.types.get(ty)?.is_like(self.types.get(wanted)?), "%{id} has the wrong type");
        Ok(value)
    }

    fn composite(&self, ty: Id, members: &[Id]) -> Result<Constant> {
        let wanted = self.types.get(ty)?.member_count();
        ensure!(members.len() as u64 == wanted, "the type %{ty} has {wanted} members");
        let member = |(index, &id)| self.constant_like(id, self.types.member(ty, index)?.0);
        Ok(Constant::Composite((0..).zip(members).map(member).collect::<Result<_>>()?))
    }

    fn evaluate(&self, ty: Id, inner: Instruction<'_>) -> Result<Constant> {
        let operand = |index| self.constant(inner.word(index)?);
        match inner.op {
            Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
                self.constant_like(inner.word(0)?, ty)
            }
            Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr => self.cast(ty, operand(0)?),
            Op::AccessChain | Op::InBoundsAccessChain => self.chain(None, inner.words, false),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.chain(None, inner.words, true),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => {
                self.chain(Some(inner.word(0)?), inner.from(1), false)
            }
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => {
                self.chain(Some(inner.word(0)?), inner.from(1), true)
            }
            Op::CompositeExtract => {
                let (whole, value) = operand(0)?;
                let part = self.types.get(self.types.part(whole, inner.from(1))?.0)?;
                ensure!(part.is_like(self.types.get(ty)?), "the result has the wrong type");
                Ok(inner.from(1).iter().fold(value, |value, &index| value.member(index.into())))
            }
            Op::CompositeInsert => {
                let part = self.types.part(ty, inner.from(2))?.0;
                let new = self.constant_like(inner.word(0)?, part)?;
                self.insert(ty, &self.constant_like(inner.word(1)?, ty)?, inner.from(2), new)
            }
            Op::VectorShuffle => {
                let ((first_type, first), (second_type, second)) = (operand(0)?, operand(1)?);
                self.scalar_of(first_type).and(self.scalar_of(second_type))?;
                let count = self.types.get(first_type)?.member_count();
                self.each_component(ty, |component| {
                    let index = u64::from(inner.word(2 + component as usize)?);
                    Ok(if index < count {
                        first.member(index)
                    } else {
                        second.member(index - count)
                    })
                })
            }
            Op::Select => {
                let condition = operand(0)?.1;
                let arm = |component| {
                    let index = if condition.component(component).bits()? != 0 { 1 } else { 2 };
                    self.constant_like(inner.word(index)?, ty)
                };
                match condition {
                    Constant::Composite(_) => self
                        .each_component(ty, |component| Ok(arm(component)?.component(component))),
                    _ => arm(0),
                }
            }
            _ => self.arithmetic(ty, inner),
        }
    }

    fn each_component(
        &self,
        ty: Id,
        component: impl Fn(u64) -> Result<Constant>,
    ) -> Result<Constant> {
        match self.types.get(ty)?.kind {
            Kind::Vector(_, count) => {
                Ok(Constant::Composite((0..count).map(component).collect::<Result<_>>()?))
            }
            _ => self.scalar_of(ty).and_then(|_| component(0)),
        }
    }

    fn arithmetic(&self, ty: Id, inner: Instruction<'_>) -> Result<Constant> {
        let (from, a) = self.constant(inner.word(0)?)?;
        let b = inner.words.get(1).map_or(Ok(Constant::Zero), |&id| Ok(self.constant(id)?.1))?;
        let has_bfloat = self.types.is_bfloat(from) || self.types.is_bfloat(ty);
        ensure!(!has_bfloat, "{inner} on bfloat16 is not supported in a constant");
        let (from, to) = (self.scalar_of(from)?, self.scalar_of(ty)?);
        self.each_component(ty, |component| {
            match (inner.op, a.component(component), b.component(component)) {
                (Op::IAdd, address @ Constant::Address { .. }, other)
                | (Op::IAdd, other, address @ Constant::Address { .. }) => {
                    address.moved(other.bits()?)
                }
                (Op::ISub, address @ Constant::Address { .. }, other) => {
                    address.moved(other.bits()?.wrapping_neg())
                }
                (op, a, b) => {
                    Ok(Constant::Bits(truncate(compute(op, a.bits()?, b.bits()?, from, to)?, to)))
                }
            }
        })
    }

    fn cast(&self, ty: Id, (from, value): (Id, Constant)) -> Result<Constant> {
        let (from_scalar, to) = (self.scalar_of(from)?, self.scalar_of(ty)?);
        let from_components = self.types.get(from)?.scalars;
        if from_components == self.types.get(ty)?.scalars {
            return self.each_component(ty, |component| match value.component(component) {
                Constant::Bits(bits) => Ok(Constant::Bits(truncate(bits, to))),
                other => Ok(other),
            });
        }
        let (from_width, to_width) = (u64::from(bit_width(from_scalar)), u64::from(bit_width(to)));
        self.each_component(ty, |component| {
            let mut bits = 0;
            for bit in 0..to_width {
                let source = component * to_width + bit;
                bits |= (value.component(source / from_width).bits()? >> (source % from_width) & 1)
                    << bit;
            }
            Ok(Constant::Bits(bits))
        })
    }

    fn chain(&self, pointee: Option<Id>, operands: &[Id], has_element: bool) -> Result<Constant> {
        let (&base, indexes) = operands.split_first().ok_or_else(|| error!("no base pointer"))?;
        let (pointer, mut address) = self.constant(base)?;
        let mut ty = pointee.map_or_else(|| self.types.pointee(pointer), Ok)?;
        for (position, &id) in indexes.iter().enumerate() {
            let (index_type, index) = self.constant(id)?;
            let index = sign_extend(index.bits()?, self.scalar_of(index_type)?) as u64;
            let offset;
            (ty, offset) = match position {
                0 if has_element => (ty, index.wrapping_mul(self.types.get(ty)?.size)),
                _ => self.types.member(ty, index)?,
            };
            address = address.moved(offset)?;
        }
        Ok(address)
    }

    fn insert(&self, ty: Id, whole: &Constant, path: &[u32], new: Constant) -> Result<Constant> {
        let Some((&index, rest)) = path.split_first() else { return Ok(new) };
        let mut members: Vec<_> = (0..self.spelt_out(ty)?).map(|at| whole.member(at)).collect();
        let member = &mut members[index as usize];
        *member = self.insert(self.types.member(ty, index.into())?.0, member, rest, new)?;
        Ok(Constant::Composite(members.into()))
    }
}
