//! Kernels' arguments, and calls: inlined, direct, through pointers, or of built-ins.

use std::mem::replace;
use std::sync::Arc;

use zesim_contract::context::ARGUMENTS;
use zesim_contract::{Action, Object, Signature, Space, limits};
use zesim_control::Check;

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Activation, Operand, Origin, Pointer};
use crate::decode::{EntryPoint, Id, Instruction};
use crate::error::{BuildError, Result, ensure, error};
use crate::ir::{End, IntCC, Op, Type, Value, Values};
use crate::ops::Import;

/// A function of up to this many instructions is inlined wherever it is called.
const SMALL_FUNCTION: usize = 60;
/// Past this many instructions, or this depth, only what must be inlined is.
const INLINE_BUDGET: usize = 20_000;
const INLINE_DEPTH: usize = 16;

/// What a failed `assert` calls, with its text, file, line and function first.
const ASSERT_HANDLERS: [&str; 2] = ["__devicelib_assert_fail", "__assert_fail"];

impl Lowerer<'_, '_> {
    pub(super) fn locate(&self, error: BuildError, instruction: Instruction<'_>) -> BuildError {
        error.within(instruction).within(self.module.function_label(self.function().id))
    }

    pub(super) fn kernel(&mut self, entry: &EntryPoint) -> Result<()> {
        let block = self.builder.context_address(ARGUMENTS);
        let mut arguments = Vec::new();
        for (index, &(ty, id)) in self.function().parameters.iter().enumerate() {
            let size = entry.interface.parameters[index].size() as u64;
            let object =
                Object { space: Space::Argument, size, name: self.module.name(id).map(Into::into) };
            let address = self.advance(block, entry.interface.offsets[index]);
            let place = Pointer::to(ty, Origin::at(address, Some(Arc::new(object))));
            arguments.push(if self.is_by_value(ty, id) {
                place.into()
            } else {
                self.load(ty, &place, Manner::default())?
            });
        }
        self.prepare_esimd(entry)?;
        self.enter(arguments)?;
        self.builder.end(End::Return(Values::new()));
        Ok(())
    }

    pub(super) fn subroutine(&mut self) -> Result<()> {
        let (mut arguments, mut values, mut types) = (Vec::new(), Values::new(), Vec::new());
        for &(ty, _) in &self.function().parameters {
            let first = values.len();
            for machine_type in self.machine_types(ty)? {
                values.push(self.builder.emit(
                    Op::Argument(values.len() as u32),
                    machine_type,
                    &[],
                ));
            }
            ensure!(values.len() as u64 <= limits::VALUE_SCALARS, "the arguments are too large");
            types.push((ty, first..values.len()));
        }
        for (ty, range) in types {
            let components = values[range].iter().map(|&value| self.settled(value)).collect();
            arguments.push(self.typed(ty, components)?);
        }
        let result = self.enter(arguments)?;
        let results: Vec<_> = result.components.iter().map(|&value| self.type_of(value)).collect();
        self.builder.func.tables.signature = self.signature(&values, &results);
        self.escape(result.origin.as_ref());
        self.builder.end(End::Return(result.components));
        Ok(())
    }

    fn signature(&self, arguments: &[Value], results: &[Type]) -> Signature {
        let code = |ty: Type| if ty.is_float() { -(ty.bytes() as i8) } else { ty.bytes() as i8 };
        Signature {
            parameters: arguments.iter().map(|&value| code(self.type_of(value))).collect(),
            results: results.iter().copied().map(code).collect(),
        }
    }

    fn is_by_value(&self, ty: Id, id: Id) -> bool {
        self.module.decorations.of(id).by_value && self.module.types.pointer(ty).is_ok()
    }

    /// Binds the parameters of the function in hand, and emits its body.
    fn enter(&mut self, arguments: Vec<Operand>) -> Result<Operand> {
        let function = self.function();
        for (&(ty, id), argument) in function.parameters.iter().zip(arguments) {
            let bound =
                self.retyped(ty, argument).and_then(|argument| match self.is_by_value(ty, id) {
                    true => Ok(self.copy_parameter(id, argument.into_pointer()?)?.into()),
                    false => Ok(argument),
                });
            let mut bound =
                bound.map_err(|error| error.within(self.module.function_label(function.id)))?;
            if let Some(origin) = &mut bound.origin {
                origin.is_volatile |= self.module.decorations.of(id).volatile;
            }
            self.define(id, bound);
        }
        self.body()
    }

    pub(super) fn call(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let inlined =
            self.start_call(instruction).map_err(|error| self.locate(error, instruction))?;
        let Some((callee, arguments)) = inlined else { return Ok(()) };
        let ([ty, id], result) = (instruction.first()?, self.inline(callee, arguments)?);
        let result = self.retyped(ty, result).map_err(|error| self.locate(error, instruction))?;
        self.define(id, result);
        Ok(())
    }

    pub(super) fn inline(&mut self, callee: usize, arguments: Vec<Operand>) -> Result<Operand> {
        let node = &self.shared.nodes[callee];
        self.inlined += node.function().instructions;
        self.callers.push(self.activation.node);
        let activation = Activation::new(callee, self.place());
        let activation = replace(&mut self.activation, activation);
        let module = replace(&mut self.module, node.module);
        let result = self.enter(arguments);
        (self.activation, self.module) = (activation, module);
        self.callers.pop();
        result
    }

    /// Emits a call, or returns the callee and arguments of one that is to be inlined.
    fn start_call(
        &mut self,
        instruction: Instruction<'_>,
    ) -> Result<Option<(usize, Vec<Operand>)>> {
        let [ty, id, target] = instruction.first()?;
        let arguments = instruction.from(3);
        if self.assertion(target, arguments)? {
            return self
                .zeros(ty)
                .and_then(|components| self.define_components(ty, id, components))
                .map(|()| None);
        }
        let callee = self.shared.nodes[self.activation.node].callee(target)?;
        let function = self.shared.nodes[callee].function();
        if let Some(import) = &function.built_in {
            let called = self.call_built_in(import, ty, id, arguments);
            return called
                .map(|()| None)
                .map_err(|error| error.within(self.module.function_label(target)));
        }
        ensure!(arguments.len() == function.parameters.len(), "the number of arguments is wrong");
        if self.should_inline(callee)? {
            let arguments = arguments.iter().map(|&id| self.tracked(id)).collect::<Result<_>>()?;
            return Ok(Some((callee, arguments)));
        }
        let called = &mut self.shared.called;
        let position = called.iter().position(|&known| known == callee).unwrap_or_else(|| {
            called.push(callee);
            called.len() - 1
        });
        let values = self.flat_arguments(arguments)?;
        let types = &self.shared.nodes[callee].module.types;
        let machine = |ty| Ok(types.leaves(ty)?.into_iter().map(|leaf| leaf.scalar.machine_type()));
        let wanted: Vec<_> =
            function.parameters.iter().map(|&(ty, _)| machine(ty)).collect::<Result<_>>()?;
        let suits =
            wanted.into_iter().flatten().eq(values.iter().map(|&value| self.type_of(value)));
        ensure!(
            suits && machine(function.result)?.eq(self.machine_types(ty)?),
            "the callee has another type"
        );
        let op = Op::Call { function: position as u32 + 1, place: self.here() };
        let results = self.call_with(op, &values, &self.machine_types(ty)?);
        self.define_components(ty, id, results).map(|()| None)
    }

    fn should_inline(&self, callee: usize) -> Result<bool> {
        let node = &self.shared.nodes[callee];
        let function = node.function();
        if callee == self.activation.node || self.callers.contains(&callee) {
            return Ok(false);
        }
        if node.synchronises || !self.own_globals.is_empty() {
            let limit = limits::INLINE_DEPTH;
            ensure!(
                self.callers.len() < limit,
                "calls nest over {limit} deep on the way to a barrier"
            );
            return Ok(true);
        }
        let is_cheap = function.instructions <= SMALL_FUNCTION || function.call_sites == 1;
        let has_room = self.inlined < INLINE_BUDGET && self.callers.len() < INLINE_DEPTH;
        // Only within one function can a lane that has taken a lock go on to release it.
        let may_lock = node.has_atomics
            && self.inlined < INLINE_BUDGET
            && self.callers.len() < limits::INLINE_DEPTH / 2;
        Ok(self.is_wrapper() || may_lock || is_cheap && has_room && !function.avoid_inlining)
    }

    /// An entry point is often a wrapper around the function that does the work.
    pub(super) fn is_wrapper(&self) -> bool {
        let function = self.function();
        let is_outermost = self.callers.is_empty() && self.activation.node == 0;
        is_outermost && function.instructions <= function.parameters.len() + 3
    }

    fn flat_arguments(&mut self, arguments: &[Id]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &id in arguments {
            values.extend(self.operand(id)?.components);
            ensure!(values.len() as u64 <= limits::VALUE_SCALARS, "the arguments are too large");
        }
        Ok(values)
    }

    fn call_with(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Values {
        let call = self.builder.emit(op, Type::Void, operands);
        let answers: Values = (0..)
            .zip(results)
            .map(|(index, &ty)| self.builder.emit(Op::Answer(index), ty, &[call]))
            .collect();
        answers.into_iter().map(|answer| self.settled(answer)).collect()
    }

    /// Each turn of a loop serves the lanes that have the same pointer as the first.
    pub(super) fn call_pointer(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id, pointer] = instruction.first()?;
        let pointer = self.operand(pointer)?.into_pointer()?.address;
        let (values, types) = (self.flat_arguments(instruction.from(3))?, self.machine_types(ty)?);
        let [turn, call, after, done] = [(); 4].map(|()| self.builder.create_block());
        let (results, zeros) = (self.parameters(after, ty)?, self.zeros(ty)?);
        self.builder.jump(turn, &[]);
        self.builder.switch_to_block(turn);
        let lane = self.first_lane();
        let first = self.shuffled(pointer, lane);
        let is_served = self.builder.icmp(IntCC::Equal, pointer, first);
        self.builder.brif(is_served, call, &[], after, &zeros);

        self.builder.switch_to_block(call);
        let code =
            self.answer(Action::Resolve(self.signature(&values, &types)), &[first], Type::I64);
        let op = Op::CallCode { place: self.here() };
        let answers = self.call_with(op, &[&[code], &values[..]].concat(), &types);
        self.builder.jump(after, &answers);
        self.builder.switch_to_block(after);
        self.builder.brif(is_served, done, &[], turn, &[]);
        self.builder.switch_to_block(done);
        self.define(id, results);
        Ok(())
    }

    fn call_built_in(&mut self, import: &Import, ty: Id, id: Id, arguments: &[Id]) -> Result<()> {
        let result = match import {
            &Import::Operation(operation) => {
                return self.decoded(Some((operation, arguments)), ty, id);
            }
            &Import::Variable(built_in) => Some(self.built_in_call(built_in, ty, arguments)?),
            Import::Instruction(op, sources) => self.by_name(*op, sources, ty, arguments)?,
            &Import::Esimd(intrinsic) => return self.intrinsic(intrinsic, ty, id, arguments),
            &Import::MatrixProduct { depth, operands } => {
                let matrices =
                    arguments.try_into().map_err(|_| error!("three matrices are needed"))?;
                let product = self.multiply_columns(ty, depth, matrices, operands)?;
                return self.define_vector(ty, id, product);
            }
            &Import::MatrixBlock(direction, tiles) => {
                let operands =
                    arguments.try_into().map_err(|_| error!("six arguments are needed"))?;
                self.move_block(direction, tiles, operands).map(|()| None)?
            }
            Import::Exit => {
                self.service(Action::Exit, &[]);
                None
            }
            Import::Nothing => None,
        };
        match result {
            Some(result) => self.define(id, result),
            None => {
                self.zeros(ty).and_then(|components| self.define_components(ty, id, components))?
            }
        }
        Ok(())
    }

    /// Returns whether the call is that of a failed `assert`, and is now dealt with.
    fn assertion(&mut self, target: Id, arguments: &[Id]) -> Result<bool> {
        if arguments.len() < 3
            || !self.module.name(target).is_some_and(|name| ASSERT_HANDLERS.contains(&&*name))
        {
            return Ok(false);
        }
        let mut values = [self.word(0); 4];
        for (value, &argument) in values.iter_mut().zip(arguments) {
            *value = self.integer(argument, false)?;
        }
        self.service(Action::Assertion, &values);
        // Without checks the kernel goes on, into the module's own handler if it has one.
        Ok(self.shared.variant.checks.has(Check::Assert)
            || self.shared.nodes[self.activation.node].callee(target).is_err())
    }
}
