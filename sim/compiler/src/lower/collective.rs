//! Barriers and group operations, each reduced to a fold over a group or a read from one member.

use std::mem::offset_of;

use smallvec::smallvec;
use spirv::{BuiltIn, GroupOperation, Op};
use zesim_contract::{Action, Barrier, Context, CutKind};

use super::inputs::Inputs;
use super::lowerer::Lowerer;
use crate::decode::types::bit_width;
use crate::error::{Result, bail, ensure, error};
use crate::family::combination;
use crate::ir::Type::{I32, I64};
use crate::ir::{self, Combine, IntCC, Span, Value};
use crate::ops::{Components, Operation, Scalar};

/// The work-items that take part.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    WorkGroup,
    SubGroup,
}

impl Scope {
    fn barrier(self) -> Barrier {
        if self == Self::WorkGroup { Barrier::WorkGroup } else { Barrier::SubGroup }
    }
}

/// Whether any part of a group may do it without the rest.
fn is_non_uniform(op: Op) -> bool {
    (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op)
        || op == Op::GroupNonUniformRotateKHR
}

impl Lowerer<'_, '_> {
    pub(super) fn collective(&mut self, inputs: &Inputs) -> Result<Components> {
        if (Op::SubgroupShuffleINTEL as u32..=Op::SubgroupShuffleXorINTEL as u32)
            .contains(&(inputs.op as u32))
        {
            self.mark_meeting(Barrier::SubGroup);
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
        let is_wide = self.builder.icmp_imm(IntCC::UnsignedLessThanOrEqual, scope, work_group);
        self.builder.brif(is_wide, wide, &[], narrow, &[]);
        for (block, scope) in [(wide, Scope::WorkGroup), (narrow, Scope::SubGroup)] {
            self.builder.switch_to_block(block);
            let results = self.within(scope, inputs)?;
            for &result in results.iter().filter(|_| block == wide) {
                self.builder.append_block_param(done, self.type_of(result));
            }
            self.builder.jump(done, &results);
        }
        self.builder.switch_to_block(done);
        Ok(self.builder.block_params(done).into())
    }

    fn within(&mut self, scope: Scope, inputs: &Inputs) -> Result<Components> {
        let name = match inputs.op {
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL => "barrier",
            Op::GroupWaitEvents => "wait for copies",
            Op::GroupBroadcast => "broadcast",
            Op::GroupAll | Op::GroupAny => "vote",
            _ => "reduction or scan",
        };
        if scope == Scope::SubGroup && !is_non_uniform(inputs.op) {
            self.need_whole_sub_group(name);
        }
        match inputs.op {
            Op::ControlBarrier | Op::ControlBarrierWaitINTEL => {
                self.barrier(scope.barrier(), inputs, 1)?;
                if scope == Scope::WorkGroup {
                    self.meet_other_groups(inputs)?;
                }
                return Ok(Components::new());
            }
            Op::GroupWaitEvents => {
                if scope == Scope::WorkGroup {
                    let place = self.here();
                    self.builder.effect(ir::Op::Cut(CutKind::Barrier, place), &[]);
                }
                [scope.barrier(), Barrier::Copies]
                    .into_iter()
                    .for_each(|it| self.mark_group_barrier(it));
                return Ok(Components::new());
            }
            _ => {}
        }
        let results = self.together(scope, inputs)?;
        // A non-uniform operation on a work-group need not make it wait.
        if scope == Scope::SubGroup || !is_non_uniform(inputs.op) {
            self.mark_meeting(scope.barrier());
        }
        Ok(results)
    }

    /// What a barrier of device scope adds to that of a work-group.
    fn meet_other_groups(&mut self, inputs: &Inputs) -> Result<()> {
        let (scope, device) = (self.integer_input(inputs, 0)?, spirv::Scope::Device as u64);
        if self.known(scope).is_none_or(|scope| scope <= device) {
            let [wide, done] = [(); 2].map(|()| self.builder.create_block());
            let is_wide = self.builder.icmp_imm(IntCC::UnsignedLessThanOrEqual, scope, device);
            self.builder.brif(is_wide, wide, &[], done, &[]);
            self.builder.switch_to_block(wide);
            self.service(Action::MeetGroups, &[]);
            self.builder.jump(done, &[]);
            self.builder.switch_to_block(done);
        }
        Ok(())
    }

    fn together(&mut self, scope: Scope, inputs: &Inputs) -> Result<Components> {
        match inputs.op {
            Op::GroupAll | Op::GroupNonUniformAll | Op::GroupAny | Op::GroupNonUniformAny => {
                let is_all = matches!(inputs.op, Op::GroupAll | Op::GroupNonUniformAll);
                Ok(self
                    .truths(inputs, 1)?
                    .into_iter()
                    .map(|truth| self.vote(scope, is_all, truth))
                    .collect())
            }
            Op::GroupNonUniformElect => {
                let (own, first) = (self.member(scope), self.first_member(scope));
                Ok(smallvec![self.builder.icmp(IntCC::Equal, own, first)])
            }
            Op::GroupNonUniformBroadcastFirst => {
                let (value, first) = (self.input(inputs, 1)?, self.first_member(scope));
                Ok(self.broadcast(scope, &value.components, first))
            }
            Op::GroupNonUniformAllEqual => self.all_equal(scope, inputs),
            Op::GroupNonUniformBallot => {
                let predicate = self.integer_input(inputs, 1)?;
                let mask = self.ballot(scope, predicate);
                Ok((0..4).map(|index| self.ballot_word(mask, index)).collect())
            }
            op => match combination(op) {
                Some((combine, logical)) => self.arithmetic(scope, combine, logical, inputs),
                None => {
                    let (value, source) = (self.input(inputs, 1)?, self.source(scope, inputs)?);
                    Ok(match op {
                        Op::GroupBroadcast | Op::GroupNonUniformBroadcast => {
                            let members = self.members(scope);
                            self.check_broadcast(source, members);
                            self.broadcast(scope, &value.components, source)
                        }
                        // OpenCL C may read from an absent work-item and drop the result. SYCL may not.
                        _ if scope == Scope::SubGroup && self.module.is_from_cpp => {
                            self.exchange(&value.components, source)
                        }
                        _ => self.read_from(scope, &value.components, source),
                    })
                }
            },
        }
    }

    fn members(&mut self, scope: Scope) -> Value {
        if scope == Scope::SubGroup { self.lane_count() } else { self.item_count() }
    }

    fn member(&mut self, scope: Scope) -> Value {
        if scope == Scope::SubGroup { self.lane_id() } else { self.item() }
    }

    pub(super) fn first_lane(&mut self) -> Value {
        let mask = self.builder.emit(ir::Op::Mask, I64, &[]);
        self.builder.emit(ir::Op::Lowest, I64, &[mask])
    }

    fn first_member(&mut self, scope: Scope) -> Value {
        if scope == Scope::SubGroup { self.first_lane() } else { self.word(0) }
    }

    fn ballot(&mut self, scope: Scope, predicate: Value) -> Value {
        if scope == Scope::SubGroup {
            let holds = self.builder.test(predicate);
            return self.builder.emit(ir::Op::Ballot, I64, &[holds]);
        }
        let (own, zero) = (self.lane_mask(BuiltIn::SubgroupEqMask), self.word(0));
        let bit = self.builder.select(predicate, own, zero);
        self.fold(scope, Combine::Or, Span::All, bit)
    }

    fn vote(&mut self, scope: Scope, is_all: bool, truth: Value) -> Value {
        if scope == Scope::WorkGroup {
            return self.fold(
                scope,
                if is_all { Combine::And } else { Combine::Or },
                Span::All,
                truth,
            );
        }
        let counted = self.builder.bxor_imm(truth, is_all.into());
        let lanes = self.ballot(scope, counted);
        self.builder.icmp_imm(if is_all { IntCC::Equal } else { IntCC::NotEqual }, lanes, 0)
    }

    fn fold(&mut self, scope: Scope, combine: Combine, span: Span, value: Value) -> Value {
        let is_narrow =
            matches!(span, Span::Cluster(size) if size <= self.shared.variant.sub_group_size);
        let op = match scope {
            Scope::WorkGroup if !is_narrow => ir::Op::GroupFold(combine, span, self.here()),
            _ => ir::Op::Fold(combine, span),
        };
        self.builder.emit(op, self.type_of(value), &[value])
    }

    /// Folds a scalar of any type as one that the machine has.
    fn fold_scalar(
        &mut self,
        scope: Scope,
        combine: Combine,
        span: Span,
        scalar: Scalar,
        value: Value,
    ) -> Result<Value> {
        if scalar == Scalar::Half {
            let wide = self.convert(value, scalar, Scalar::Float)?;
            let folded = self.fold(scope, combine, span, wide);
            return self.convert(folded, Scalar::Float, scalar);
        }
        let spare = u64::from(scalar.machine_type().bits() - bit_width(scalar));
        if spare == 0 || !matches!(combine, Combine::SignedMin | Combine::SignedMax) {
            return Ok(self.fold(scope, combine, span, value));
        }
        let raised = self.builder.ishl_imm(value, spare);
        let folded = self.fold(scope, combine, span, raised);
        Ok(self.builder.ushr_imm(folded, spare))
    }

    pub(super) fn shuffled(&mut self, value: Value, lane: Value) -> Value {
        let lane = self.resize(lane, I32);
        self.builder.emit(ir::Op::Shuffle, self.type_of(value), &[value, lane])
    }

    /// From outside the group the result is undefined, and stays the operand.
    fn read_from(&mut self, scope: Scope, values: &[Value], source: Value) -> Components {
        let members = self.members(scope);
        let is_member = self.builder.icmp(IntCC::UnsignedLessThan, source, members);
        let read = |&value: &Value| {
            let other = if scope == Scope::SubGroup {
                self.shuffled(value, source)
            } else {
                let (first, place) = (self.word(0), self.here());
                let member = self.builder.select(is_member, source, first);
                self.builder.emit(ir::Op::GroupRead(place), self.type_of(value), &[value, member])
            };
            self.builder.select(is_member, other, value)
        };
        values.iter().map(read).collect()
    }

    /// A shuffle that every lane which it names must have come to.
    fn exchange(&mut self, values: &[Value], source: Value) -> Components {
        self.check_shuffle(source);
        self.read_from(Scope::SubGroup, values, source)
    }

    /// All lanes name the same member, so all get the same value.
    fn broadcast(&mut self, scope: Scope, values: &[Value], source: Value) -> Components {
        if scope == Scope::WorkGroup {
            return self.read_from(scope, values, source);
        }
        values.iter().map(|&value| self.shuffled(value, source)).collect()
    }

    fn truths(&mut self, inputs: &Inputs, index: usize) -> Result<Components> {
        Ok(self
            .input(inputs, index)?
            .components
            .into_iter()
            .map(|component| self.truth(component))
            .collect())
    }

    fn arithmetic(
        &mut self,
        scope: Scope,
        combine: Combine,
        logical: bool,
        inputs: &Inputs,
    ) -> Result<Components> {
        let operation = self.literal_input(inputs, 1)?;
        let span = match GroupOperation::from_u32(operation) {
            Some(GroupOperation::Reduce) => Span::All,
            Some(GroupOperation::InclusiveScan) => Span::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Span::Exclusive,
            Some(GroupOperation::ClusteredReduce) => {
                let size = self.known_input(inputs, 3)?.filter(|&size| size > 0);
                let size =
                    size.ok_or_else(|| error!("a cluster's size must be a positive constant"))?;
                ensure!(size.is_power_of_two(), "a cluster's size must be a power of two");
                Span::Cluster(size.min(1 << 31) as u32)
            }
            _ => bail!("group operation {operation} is not supported"),
        };
        let (scalar, values) = if logical {
            (Scalar::Bool, self.truths(inputs, 2)?)
        } else {
            self.input(inputs, 2).map(|value| (value.scalar, value.components))?
        };
        let takes_floats = !matches!(combine, Combine::And | Combine::Or | Combine::Xor);
        ensure!(takes_floats || !scalar.is_float(), "the operand has the wrong type");
        values
            .into_iter()
            .map(|value| self.fold_scalar(scope, combine, span, scalar, value))
            .collect()
    }

    fn all_equal(&mut self, scope: Scope, inputs: &Inputs) -> Result<Components> {
        let value = self.input(inputs, 1)?;
        ensure!(self.module.types.shape(value.ty)?.is_some(), "a scalar or vector is needed");
        let is_float = value.scalar.is_float();
        let mut same = self.number(Scalar::Bool.machine_type(), 1);
        let first = self.first_member(scope);
        for (&own, first) in
            value.components.iter().zip(self.broadcast(scope, &value.components, first))
        {
            let equal = match Operation::core(Op::FOrdEqual, &[0; 2]).filter(|_| is_float) {
                Some((compare, _)) => {
                    self.operate(compare, value.scalar, &[own, first], Scalar::Bool)?
                }
                None => self.builder.icmp(IntCC::Equal, own, first),
            };
            same = self.builder.band(same, equal);
        }
        Ok(smallvec![self.vote(scope, true, same)])
    }

    /// The member of the group whose value a broadcast or shuffle takes.
    fn source(&mut self, scope: Scope, inputs: &Inputs) -> Result<Value> {
        if inputs.op == Op::GroupBroadcast {
            return self.linear_id(inputs);
        }
        let operand = self.integer_input(inputs, 2)?;
        let own = self.member(scope);
        Ok(match inputs.op {
            Op::GroupNonUniformShuffleXor => self.builder.bxor(own, operand),
            Op::GroupNonUniformShuffleUp => self.builder.isub(own, operand),
            Op::GroupNonUniformShuffleDown => self.builder.iadd(own, operand),
            Op::GroupNonUniformRotateKHR => {
                let cluster = match inputs.len() {
                    4 => self.integer_input(inputs, 3)?,
                    _ => self.word(self.shared.variant.sub_group_size.into()),
                };
                let within = self.advance(cluster, u64::MAX);
                let moved = self.builder.iadd(own, operand);
                self.builder.bitselect(within, moved, own)
            }
            _ => operand,
        })
    }

    /// A local id of one to three components, in one operand or several.
    fn linear_id(&mut self, inputs: &Inputs) -> Result<Value> {
        let mut components = Components::new();
        for index in 2..inputs.len() {
            components.extend(self.input(inputs, index)?.components);
        }
        ensure!((1..=3).contains(&components.len()), "a local id has one to three components");
        let mut linear = self.word(0);
        for (dimension, &component) in components.iter().enumerate().rev() {
            let size = self.builder.field(offset_of!(Context, group_size) + 8 * dimension);
            let (start, component) = (self.builder.imul(linear, size), self.resize(component, I64));
            linear = self.builder.iadd(start, component);
        }
        Ok(linear)
    }

    fn intel_shuffle(&mut self, inputs: &Inputs) -> Result<Components> {
        let first = self.input(inputs, 0)?;
        let lane = self.lane_id();
        if matches!(inputs.op, Op::SubgroupShuffleINTEL | Op::SubgroupShuffleXorINTEL) {
            let mut source = self.integer_input(inputs, 1)?;
            if inputs.op == Op::SubgroupShuffleXorINTEL {
                source = self.builder.bxor(lane, source);
            }
            return Ok(self.exchange(&first.components, source));
        }
        // The two operands are one row of twice the sub-group's size.
        let size = u64::from(self.shared.variant.sub_group_size);
        let second = self.input(inputs, 1)?;
        let second = self.retyped(first.ty, second)?;
        let distance = self.integer_input(inputs, 2)?;
        let position = if inputs.op == Op::SubgroupShuffleDownINTEL {
            self.builder.iadd(lane, distance)
        } else {
            let own = self.advance(lane, size);
            self.builder.isub(own, distance)
        };
        let source = self.builder.band_imm(position, size - 1);
        if first.components == second.components {
            return Ok(self.exchange(&first.components, source));
        }
        let both = self.exchange(&[&first.components[..], &second.components].concat(), source);
        let (low, high) = both.split_at(first.components.len());
        let is_low = self.builder.icmp_imm(IntCC::UnsignedLessThan, position, size);
        Ok(low
            .iter()
            .zip(high)
            .map(|(&low, &high)| self.builder.select(is_low, low, high))
            .collect())
    }
}
