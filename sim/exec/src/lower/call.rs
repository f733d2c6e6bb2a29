//! Kernels' arguments, and calls: inlined, direct, through pointers, or of built-ins.

use std::mem::{offset_of, replace};
use std::sync::Arc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Value};

use super::Lowerer;
use super::control::Activation;
use super::ir::Pseudo;
use super::value::{Operand, Origin, Pointer};
use crate::compile::CONSTANT;
use crate::error::{BuildError, Result, ensure, error};
use crate::image::{EntryPoint, Id, Instruction};
use crate::limits;
use crate::ops::Import;
use crate::run::{Action, Context, Object, Space};

/// A function of up to this many instructions is inlined wherever it is called.
const SMALL_FUNCTION: usize = 60;
/// Past this many instructions, or this depth, only what must be inlined is.
const INLINE_BUDGET: usize = 20_000;
const INLINE_DEPTH: usize = 16;

/// What a failed `assert` calls, with its text, file, line and function first.
const ASSERT_HANDLERS: [&str; 2] = ["__devicelib_assert_fail", "__assert_fail"];

impl Lowerer<'_, '_> {
    pub(super) fn locate(&self, error: BuildError, instruction: Instruction<'_>) -> BuildError {
        error.within(instruction).within(self.image.function_label(self.function().id))
    }

    pub(super) fn kernel(&mut self, entry: &EntryPoint) -> Result<()> {
        let block = self.context_field(offset_of!(Context, arguments));
        let mut arguments = Vec::new();
        for (index, &(ty, id)) in self.function().parameters.iter().enumerate() {
            let size = entry.parameters[index].size() as u64;
            let object =
                Object { space: Space::Argument, size, name: self.image.name(id).map(Into::into) };
            let address = self.advance(block, entry.offsets[index]);
            let place = Pointer::to(ty, Origin::at(address, Some(Arc::new(object))));
            arguments.push(if self.is_by_value(ty, id) {
                place.into()
            } else {
                self.load(ty, &place)?
            });
        }
        self.enter(arguments)?;
        self.builder.ins().return_(&[]);
        Ok(())
    }

    pub(super) fn subroutine(&mut self) -> Result<()> {
        let label = || self.image.function_label(self.function().id);
        ensure!(
            !self.shared.nodes[self.activation.node].synchronises,
            "{} has a barrier or group operation, and is recursive or called through a pointer",
            label()
        );
        let start =
            self.builder.current_block().ok_or_else(|| error!("there is no entry block"))?;
        let parameters = self.function().parameters.iter();
        let arguments: Vec<_> =
            parameters.map(|&(ty, _)| self.parameters(start, ty)).collect::<Result<_>>()?;
        let parameters = self.abi(self.builder.block_params(start));
        let result = self.enter(arguments)?;
        self.builder.func.signature.returns = self.abi(&result.lanes);
        self.builder.func.signature.params = parameters;
        self.escape(result.origin.as_ref());
        self.builder.ins().return_(&result.lanes);
        Ok(())
    }

    fn abi(&self, values: &[Value]) -> Vec<AbiParam> {
        values.iter().map(|&value| AbiParam::new(self.type_of(value))).collect()
    }

    fn is_by_value(&self, ty: Id, id: Id) -> bool {
        self.image.decorations.of(id).by_value && self.image.types.pointer(ty).is_ok()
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
                bound.map_err(|error| error.within(self.image.function_label(function.id)))?;
            if let Some(origin) = &mut bound.origin {
                origin.is_volatile |= self.image.decorations.of(id).volatile;
            }
            self.define(id, bound);
        }
        self.body()
    }

    pub(super) fn call(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let inlined =
            self.start_call(instruction).map_err(|error| self.locate(error, instruction))?;
        let Some((callee, arguments)) = inlined else { return Ok(()) };
        let [ty, id] = instruction.first()?;
        let node = &self.shared.nodes[callee];
        self.inlined += node.function().instructions;
        self.callers.push(self.activation.node);
        let activation = Activation::new(callee, self.place());
        let activation = replace(&mut self.activation, activation);
        let image = replace(&mut self.image, &node.program.image);
        let result = self.enter(arguments);
        (self.activation, self.image) = (activation, image);
        self.callers.pop();
        let result = self.retyped(ty, result?).map_err(|error| self.locate(error, instruction))?;
        self.define(id, result);
        Ok(())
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
                .and_then(|lanes| self.define_lanes(ty, id, lanes))
                .map(|()| None);
        }
        let callee = self.shared.nodes[self.activation.node].callee(target)?;
        let function = self.shared.nodes[callee].function();
        if let Some(import) = &function.built_in {
            let called = self.call_built_in(import, ty, id, arguments);
            return called
                .map(|()| None)
                .map_err(|error| error.within(self.image.function_label(target)));
        }
        ensure!(arguments.len() == function.parameters.len(), "the number of arguments is wrong");
        if self.should_inline(callee)? {
            let arguments = arguments.iter().map(|&id| self.tracked(id)).collect::<Result<_>>()?;
            return Ok(Some((callee, arguments)));
        }
        if !self.shared.called.contains(&callee) {
            self.shared.called.push(callee);
        }
        let table = self.word(self.shared.table + 8 * callee as u64);
        let address = self.builder.ins().load(I64, CONSTANT, table, 0);
        let values = self.flat_arguments(arguments)?;
        let types = &self.shared.nodes[callee].program.image.types;
        let machine = |ty| Ok(types.leaves(ty)?.into_iter().map(|leaf| leaf.scalar.machine_type()));
        let wanted: Vec<_> =
            function.parameters.iter().map(|&(ty, _)| machine(ty)).collect::<Result<_>>()?;
        let suits =
            wanted.into_iter().flatten().eq(values.iter().map(|&value| self.type_of(value)));
        ensure!(
            suits && machine(function.result)?.eq(self.machine_types(ty)?),
            "the callee has another type"
        );
        self.call_address(address, &values, ty, id).map(|()| None)
    }

    fn should_inline(&self, callee: usize) -> Result<bool> {
        let node = &self.shared.nodes[callee];
        let function = node.function();
        if callee == self.activation.node || self.callers.contains(&callee) {
            return Ok(false);
        }
        if node.synchronises {
            let limit = limits::INLINE_DEPTH;
            ensure!(
                self.callers.len() < limit,
                "calls nest over {limit} deep on the way to a barrier"
            );
            return Ok(true);
        }
        // An entry point is often a wrapper around the function that does the work.
        let is_wrapped = self.callers.is_empty()
            && self.activation.node == 0
            && self.function().instructions <= 3;
        let is_cheap = function.instructions <= SMALL_FUNCTION || function.call_sites == 1;
        let has_room = self.inlined < INLINE_BUDGET && self.callers.len() < INLINE_DEPTH;
        Ok(is_wrapped || is_cheap && has_room && !function.avoid_inlining)
    }

    fn flat_arguments(&mut self, arguments: &[Id]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for &id in arguments {
            values.extend(self.operand(id)?.lanes);
            ensure!(values.len() as u64 <= limits::VALUE_SCALARS, "the arguments are too large");
        }
        Ok(values)
    }

    fn call_address(&mut self, address: Value, values: &[Value], ty: Id, id: Id) -> Result<()> {
        let site = self.site(Action::Unwind);
        let results = self.pseudo(
            Pseudo::Call(site),
            &[&[address], values].concat(),
            &self.machine_types(ty)?,
        );
        self.define_lanes(ty, id, results)
    }

    pub(super) fn call_pointer(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id, pointer] = instruction.first()?;
        let pointer = self.operand(pointer)?.into_pointer()?.address;
        let values = self.flat_arguments(instruction.from(3))?;
        let mut signature = self.builder.func.signature.clone();
        signature.params = self.abi(&[&[self.context], &values[..]].concat());
        signature.returns = self.machine_types(ty)?.into_iter().map(AbiParam::new).collect();
        let address = self.service(Action::Resolve(signature), &[pointer]);
        self.call_address(address, &values, ty, id)
    }

    fn call_built_in(&mut self, import: &Import, ty: Id, id: Id, arguments: &[Id]) -> Result<()> {
        let result = match import {
            &Import::Operation(operation) => {
                return self.decoded(Some((operation, arguments)), ty, id);
            }
            &Import::Variable(built_in) => Some(self.built_in_call(built_in, ty, arguments)?),
            Import::Instruction(op, sources) => self.by_name(*op, sources, ty, arguments)?,
            Import::Nothing => None,
        };
        match result {
            Some(result) => self.define(id, result),
            None => self.zeros(ty).and_then(|lanes| self.define_lanes(ty, id, lanes))?,
        }
        Ok(())
    }

    /// Returns whether the call is that of a failed `assert`, and is now dealt with.
    fn assertion(&mut self, target: Id, arguments: &[Id]) -> Result<bool> {
        let &[text, file, line, ..] = arguments else { return Ok(false) };
        if !self.image.name(target).is_some_and(|name| ASSERT_HANDLERS.contains(&&*name)) {
            return Ok(false);
        }
        if let Some(&function) = arguments.get(3) {
            let function = self.integer(function, false)?;
            self.service(Action::Asserter, &[function]);
        }
        let values =
            [self.integer(text, false)?, self.integer(file, false)?, self.integer(line, false)?];
        self.service(Action::Assertion, &values);
        // Without checks the kernel goes on, into the module's own handler if it has one.
        Ok(self.shared.variant.checks
            || self.shared.nodes[self.activation.node].callee(target).is_err())
    }
}
