//! Barriers and group operations, each reduced to a fold over a group or a read from one member.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value};
use smallvec::smallvec;
use spirv::{BuiltIn, GroupOperation, Op};

use super::Lowerer;
use super::inputs::Inputs;
use super::ir::{Cut, Pseudo, Scope};
use crate::error::{Result, bail, ensure, error};
use crate::ops::{Lanes, Operation, Scalar};
use crate::run::{Collective, Combine, Context, Span};

/// How an arithmetic group operation combines, and whether its operands are booleans.
#[rustfmt::skip]
fn combination(op: Op) -> Option<(Combine, bool)> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => (Combine::Add, false),
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => (Combine::Multiply, false),
        GroupFMin | GroupUMin | GroupNonUniformFMin | GroupNonUniformUMin => (Combine::Min, false),
        GroupFMax | GroupUMax | GroupNonUniformFMax | GroupNonUniformUMax => (Combine::Max, false),
        GroupSMin | GroupNonUniformSMin => (Combine::SignedMin, false),
        GroupSMax | GroupNonUniformSMax => (Combine::SignedMax, false),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => (Combine::And, false),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => (Combine::Or, false),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => (Combine::Xor, false),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => (Combine::And, true),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => (Combine::Or, true),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => (Combine::Xor, true),
        _ => return None,
    })
}

pub(crate) fn is_arithmetic_collective(op: Op) -> bool {
    combination(op).is_some()
}

impl Lowerer<'_, '_> {
    /// DPC++ writes a barrier for part of a sub-group as a fence of that scope, and counts on the
    /// sub-group running in step. So those that are there wait for each other.
    pub(super) fn meet_at_fence(&mut self, inputs: &Inputs) -> Result<()> {
        let (scope, sub_group) = (self.integer_input(inputs, 0)?, spirv::Scope::Subgroup as u64);
        if self.function().cuts == 0 || self.known(scope).is_some_and(|scope| scope != sub_group) {
            return Ok(());
        }
        let [meet, done] = [(); 2].map(|()| self.builder.create_block());
        let is_narrow = self.builder.ins().icmp_imm_u(IntCC::Equal, scope, sub_group as i64);
        self.builder.ins().brif(is_narrow, meet, &[], done, &[]);
        self.builder.switch_to_block(meet);
        self.cut(Scope::SubGroup, None, &[], 0);
        self.builder.ins().jump(done, &[]);
        self.builder.switch_to_block(done);
        Ok(())
    }

    pub(super) fn collective(&mut self, inputs: &Inputs) -> Result<Lanes> {
        if (Op::SubgroupShuffleINTEL as u32..=Op::SubgroupShuffleXorINTEL as u32)
            .contains(&(inputs.op as u32))
        {
            return self.intel_shuffle(inputs);
        }
        let scope = self.integer_input(inputs, 0)?;
        let work_group = spirv::Scope::Workgroup as u64;
        match self.known(scope) {
            Some(scope) if scope <= work_group => return self.within(Scope::WorkGroup, inputs),
            Some(_) => return self.within(Scope::SubGroup, inputs),
            None => {}
        }
        // Unoptimised code passes the scope in a variable.
        let [wide, narrow, done] = [(); 3].map(|()| self.builder.create_block());
        let is_wide =
            self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, scope, work_group as i64);
        self.builder.ins().brif(is_wide, wide, &[], narrow, &[]);
        for (block, scope) in [(wide, Scope::WorkGroup), (narrow, Scope::SubGroup)] {
            self.builder.switch_to_block(block);
            let results = self.within(scope, inputs)?;
            for &result in results.iter().filter(|_| block == wide) {
                self.builder.append_block_param(done, self.type_of(result));
            }
            self.builder
                .ins()
                .jump(done, &results.into_iter().map(BlockArg::from).collect::<Vec<_>>());
        }
        self.builder.switch_to_block(done);
        Ok(self.builder.block_params(done).into())
    }

    fn within(&mut self, scope: Scope, inputs: &Inputs) -> Result<Lanes> {
        match inputs.op {
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL => {
                // One fence for each work-item is needed only where the scope says so for certain.
                if self.known_input(inputs, 1)?.is_some() {
                    self.fence(inputs, 1)?;
                }
                Ok(self.cut(scope, None, &[], 0))
            }
            Op::GroupWaitEvents => Ok(self.cut(scope, None, &[], 0)),
            Op::GroupAll | Op::GroupNonUniformAll | Op::GroupAny | Op::GroupNonUniformAny => {
                let is_all = matches!(inputs.op, Op::GroupAll | Op::GroupNonUniformAll);
                let predicate = self.truths(inputs, 1)?;
                Ok(self.reduce(scope, if is_all { Combine::And } else { Combine::Or }, &predicate))
            }
            Op::GroupNonUniformElect => {
                let item = self.pseudo_value(Pseudo::Item);
                let first = self.reduce(scope, Combine::First, &[item])[0];
                Ok(smallvec![self.builder.ins().icmp(IntCC::Equal, item, first)])
            }
            Op::GroupNonUniformBroadcastFirst => {
                let value = self.input(inputs, 1)?;
                Ok(self.reduce(scope, Combine::First, &value.lanes))
            }
            Op::GroupNonUniformAllEqual => self.all_equal(scope, inputs),
            Op::GroupNonUniformBallot => {
                let predicate = self.integer_input(inputs, 1)?;
                let (own, zero) = (self.lane_mask(BuiltIn::SubgroupEqMask), self.word(0));
                let bit = self.builder.ins().select(predicate, own, zero);
                let mask = self.reduce(scope, Combine::Or, &[bit])[0];
                Ok((0..4).map(|index| self.ballot_word(mask, index)).collect())
            }
            op => match combination(op) {
                Some((combine, logical)) => self.arithmetic(scope, combine, logical, inputs),
                None => {
                    let (value, source) = (self.input(inputs, 1)?, self.source(scope, inputs)?);
                    Ok(self.read_from(scope, &value.lanes, source))
                }
            },
        }
    }

    fn cut(
        &mut self,
        scope: Scope,
        collective: Option<Collective>,
        values: &[Value],
        results: usize,
    ) -> Lanes {
        let cells: Lanes = values.iter().map(|&value| self.resize(value, I64)).collect();
        let cut = Cut { scope, collective, place: self.place() };
        let results = self.pseudo(Pseudo::Cut(cut), &cells, &vec![I64; results]);
        results
            .iter()
            .zip(values)
            .map(|(&result, &like)| self.resize(result, self.type_of(like)))
            .collect()
    }

    fn fold(
        &mut self,
        scope: Scope,
        combine: Combine,
        scalar: Scalar,
        span: Span,
        values: &[Value],
    ) -> Lanes {
        let collective = Collective::Fold { combine, scalar, span, cells: values.len() };
        self.cut(scope, Some(collective), values, values.len())
    }

    /// A reduction that works on bits, whatever their type.
    fn reduce(&mut self, scope: Scope, combine: Combine, values: &[Value]) -> Lanes {
        self.fold(scope, combine, Scalar::Int(64), Span::All, values)
    }

    fn read_from(&mut self, scope: Scope, values: &[Value], source: Value) -> Lanes {
        let cells: Lanes = values.iter().copied().chain([source]).collect();
        self.cut(scope, Some(Collective::Read { cells: values.len() }), &cells, values.len())
    }

    fn truths(&mut self, inputs: &Inputs, index: usize) -> Result<Lanes> {
        Ok(self.input(inputs, index)?.lanes.into_iter().map(|lane| self.truth(lane)).collect())
    }

    fn arithmetic(
        &mut self,
        scope: Scope,
        combine: Combine,
        logical: bool,
        inputs: &Inputs,
    ) -> Result<Lanes> {
        let operation = self.literal_input(inputs, 1)?;
        let span = match GroupOperation::from_u32(operation) {
            Some(GroupOperation::Reduce) => Span::All,
            Some(GroupOperation::InclusiveScan) => Span::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Span::Exclusive,
            Some(GroupOperation::ClusteredReduce) => {
                let size = self.known_input(inputs, 3)?.filter(|&size| size > 0);
                Span::Cluster(
                    size.ok_or_else(|| error!("a cluster's size must be a positive constant"))?
                        as usize,
                )
            }
            _ => bail!("group operation {operation} is not supported"),
        };
        let (scalar, values) = if logical {
            (Scalar::Bool, self.truths(inputs, 2)?)
        } else {
            self.input(inputs, 2).map(|value| (value.scalar, value.lanes))?
        };
        Ok(self.fold(scope, combine, scalar, span, &values))
    }

    fn all_equal(&mut self, scope: Scope, inputs: &Inputs) -> Result<Lanes> {
        let value = self.input(inputs, 1)?;
        ensure!(self.image.types.shape(value.ty)?.is_some(), "a scalar or vector is needed");
        let is_float = matches!(value.scalar, Scalar::Half | Scalar::Float | Scalar::Double);
        let mut same = self.number(Scalar::Bool.machine_type(), 1);
        for (&own, first) in
            value.lanes.iter().zip(self.reduce(scope, Combine::First, &value.lanes))
        {
            let equal = match Operation::core(Op::FOrdEqual, &[0; 2]).filter(|_| is_float) {
                Some((compare, _)) => {
                    self.operate(compare, value.scalar, &[own, first], Scalar::Bool)?
                }
                None => self.builder.ins().icmp(IntCC::Equal, own, first),
            };
            same = self.builder.ins().band(same, equal);
        }
        Ok(self.reduce(scope, Combine::And, &[same]))
    }

    /// The member of the group whose value a broadcast or shuffle takes.
    fn source(&mut self, scope: Scope, inputs: &Inputs) -> Result<Value> {
        if inputs.op == Op::GroupBroadcast {
            return self.linear_id(inputs);
        }
        let operand = self.integer_input(inputs, 2)?;
        let own =
            if scope == Scope::SubGroup { self.lane_id() } else { self.pseudo_value(Pseudo::Item) };
        Ok(match inputs.op {
            Op::GroupNonUniformShuffleXor => self.builder.ins().bxor(own, operand),
            Op::GroupNonUniformShuffleUp => self.builder.ins().isub(own, operand),
            Op::GroupNonUniformShuffleDown => self.builder.ins().iadd(own, operand),
            Op::GroupNonUniformRotateKHR => {
                let cluster = match inputs.len() {
                    4 => self.integer_input(inputs, 3)?,
                    _ => self.word(self.shared.variant.sub_group_size.into()),
                };
                let within = self.advance(cluster, u64::MAX);
                let moved = self.builder.ins().iadd(own, operand);
                self.builder.ins().bitselect(within, moved, own)
            }
            _ => operand,
        })
    }

    /// A local id of one to three components, in one operand or several.
    fn linear_id(&mut self, inputs: &Inputs) -> Result<Value> {
        let mut components = Lanes::new();
        for index in 2..inputs.len() {
            components.extend(self.input(inputs, index)?.lanes);
        }
        ensure!((1..=3).contains(&components.len()), "a local id has one to three components");
        let mut linear = self.word(0);
        for (dimension, &component) in components.iter().enumerate().rev() {
            let size = self.context_field(offset_of!(Context, group_size) + 8 * dimension);
            let (start, component) =
                (self.builder.ins().imul(linear, size), self.resize(component, I64));
            linear = self.builder.ins().iadd(start, component);
        }
        Ok(linear)
    }

    fn intel_shuffle(&mut self, inputs: &Inputs) -> Result<Lanes> {
        let first = self.input(inputs, 0)?;
        let lane = self.lane_id();
        if matches!(inputs.op, Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL) {
            let mut source = self.integer_input(inputs, 1)?;
            if inputs.op == Op::SubgroupShuffleXorINTEL {
                source = self.builder.ins().bxor(lane, source);
            }
            return Ok(self.read_from(Scope::SubGroup, &first.lanes, source));
        }
        // The two operands are one row of twice the sub-group's size.
        let size = u64::from(self.shared.variant.sub_group_size);
        let second = self.input(inputs, 1)?;
        let second = self.retyped(first.ty, second)?;
        let distance = self.integer_input(inputs, 2)?;
        let position = if inputs.op == Op::SubgroupShuffleDownINTEL {
            self.builder.ins().iadd(lane, distance)
        } else {
            let own = self.advance(lane, size);
            self.builder.ins().isub(own, distance)
        };
        let source = self.builder.ins().band_imm_u(position, size as i64 - 1);
        if first.lanes == second.lanes {
            return Ok(self.read_from(Scope::SubGroup, &first.lanes, source));
        }
        let both =
            self.read_from(Scope::SubGroup, &[&first.lanes[..], &second.lanes].concat(), source);
        let (low, high) = both.split_at(first.lanes.len());
        let is_low = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, position, size as i64);
        Ok(low
            .iter()
            .zip(high)
            .map(|(&low, &high)| self.builder.ins().select(is_low, low, high))
            .collect())
    }
}
