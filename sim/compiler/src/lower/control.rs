//! The walk over a function's blocks and instructions.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;
use zesim_contract::{Place, limits};
use zesim_spirv::debug::Position;

use super::lowerer::Lowerer;
use super::state::Operand;
use crate::decode::constants::truncate;
use crate::decode::types::bit_width;
use crate::decode::{Function, Id, Instruction, InstructionSet, literal};
use crate::error::{Result, bail, ensure, error};
use crate::family::{Family, family};
use crate::ir::{Block, End, IntCC, Value};
use crate::ops::{Operation, Scalar};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn function(&self) -> &'a Function {
        self.shared.nodes[self.activation.node].function()
    }

    pub(super) fn place(&self) -> Place {
        self.module.place(self.activation.position, &self.activation.caller)
    }

    pub(super) fn check_size(&self) -> Result<()> {
        let size = self.builder.func.insts.len().max(self.inlined);
        ensure!(
            size <= limits::INSTRUCTIONS,
            "the code is over {} instructions",
            limits::INSTRUCTIONS
        );
        Ok(())
    }

    /// Emits the function in hand, whose parameters are defined, and returns its result.
    pub(super) fn body(&mut self) -> Result<Operand> {
        let function = self.function();
        let entry = function.entry.ok_or_else(|| error!("it has no body"))?;
        let exit = self.builder.create_block();
        self.activation.exit = Some(exit);
        let merged =
            (function.returns > 1).then(|| self.parameters(exit, function.result)).transpose()?;
        self.jump(entry)?;
        while let Some(label) = self.activation.pending.pop() {
            self.block_body(label)?;
        }
        self.builder.switch_to_block(exit);
        match merged.or(self.activation.result.take()) {
            Some(result) => Ok(result),
            None => self
                .zeros(function.result)
                .and_then(|components| self.typed(function.result, components)),
        }
    }

    pub(super) fn parameters(&mut self, block: Block, ty: Id) -> Result<Operand> {
        let types = self.machine_types(ty)?;
        let count = self.builder.block_params(block).len() + types.len();
        ensure!(count as u64 <= limits::VALUE_SCALARS, "too many values meet in one block");
        let components =
            types.into_iter().map(|ty| self.builder.append_block_param(block, ty)).collect();
        self.typed(ty, components)
    }

    fn block_body(&mut self, label: Id) -> Result<()> {
        self.builder.switch_to_block(self.activation.blocks[&label]);
        self.activation.label = label;
        self.activation.position = Position::default();
        self.note_block(label);
        let mut position = self.function().blocks[&label];
        loop {
            let instruction = Instruction::read(&self.module.words, &mut position)?;
            self.activation.next = position;
            self.note_instruction(instruction)?;
            if instruction.op == Op::FunctionCall {
                // An error in an inlined callee already names its place.
                self.call(instruction)?;
                self.check_size().map_err(|error| self.locate(error, instruction))?;
                self.release(instruction.words);
                continue;
            }
            if self.defer(instruction, position).map_err(|error| self.locate(error, instruction))? {
                continue;
            }
            let ended =
                self.instruction(instruction).and_then(|ended| self.check_size().map(|()| ended));
            if ended.map_err(|error| self.locate(error, instruction))? {
                return Ok(());
            }
            self.release(instruction.words);
        }
    }

    /// Returns whether the instruction ends its block.
    fn instruction(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        if self.long_instruction(instruction)? {
            return Ok(false);
        }
        match (instruction.op, family(instruction.op)) {
            (Op::Label | Op::FunctionEnd, _) => bail!("the block before it has no terminator"),
            (Op::Line | Op::NoLine, _) => self.follow_position(instruction),
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, _) => self.extended(instruction)?,
            (Op::Phi, _) => {
                let is_known = self.receive_vector(instruction)?
                    || self.activation.values.contains_key(&instruction.word(1)?);
                ensure!(is_known, "it is not at the start of its block");
            }
            (Op::FunctionPointerCallINTEL, _) => self.call_pointer(instruction)?,
            (Op::Unreachable, _) => {
                self.by_opcode(instruction)?;
                self.builder.end(End::Trap);
                return Ok(true);
            }
            (_, Some(Family::Control)) => return self.terminator(instruction).map(|()| true),
            (_, Some(Family::Hint)) => {}
            (_, Some(Family::Composite)) => self.composite(instruction)?,
            (_, Some(Family::Memory)) => self.memory(instruction)?,
            (_, Some(Family::Masked)) => self.masked(instruction)?,
            (_, family) if family == Some(Family::Matrix) || instruction.draft.is_some() => {
                self.matrix_instruction(instruction)?
            }
            (_, Some(_)) => self.by_opcode(instruction)?,
            (_, None) => self.core_operation(instruction)?,
        }
        Ok(false)
    }

    fn extended(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [ty, id, set, number] = instruction.first()?;
        if let Some(InstructionSet::OpenCl) = self.module.sets.get(&set) {
            return self.decoded(Operation::opencl(number, instruction.from(4)), ty, id);
        }
        self.follow_position(instruction);
        Ok(())
    }

    fn follow_position(&mut self, Instruction { op, words, .. }: Instruction<'_>) {
        self.activation.position.follow(self.module.debug_info(), op, words);
    }

    fn terminator(&mut self, instruction: Instruction<'_>) -> Result<()> {
        // A loop that never ends is reported at its branch.
        let block = self.builder.current_block();
        self.builder.func.blocks[block].place = self.place();
        match instruction.op {
            Op::Branch => self.jump(instruction.word(0)?),
            Op::BranchConditional => {
                let [condition, yes, no] = instruction.first()?;
                let condition = self.condition(condition)?;
                self.mark_decision(condition);
                let ((yes, yes_values), (no, no_values)) = (self.edge(yes)?, self.edge(no)?);
                self.builder.brif(condition, yes, &yes_values, no, &no_values);
                Ok(())
            }
            Op::Switch => self.switch(instruction),
            _ => self.leave(instruction.words.first().copied()),
        }
    }

    fn leave(&mut self, value: Option<Id>) -> Result<()> {
        let function = self.function();
        let merges = function.returns > 1;
        let result = match value {
            Some(id) if merges => self.operand(id).and_then(|it| self.retyped(function.result, it)),
            Some(id) => self.tracked(id).and_then(|it| self.retyped(function.result, it)),
            None => self.typed(function.result, <_>::default()),
        }?;
        let exit = self.activation.exit.ok_or_else(|| error!("there is nowhere to return to"))?;
        self.builder.jump(exit, if merges { &result.components } else { &[] });
        self.activation.result = Some(result);
        Ok(())
    }

    fn jump(&mut self, label: Id) -> Result<()> {
        let (block, values) = self.edge(label)?;
        self.builder.jump(block, &values);
        Ok(())
    }

    /// The block of a label, and the values that its `OpPhi`s take from the block in hand.
    fn edge(&mut self, label: Id) -> Result<(Block, Vec<Value>)> {
        let start = self.function().blocks.get(&label);
        let mut position =
            *start.ok_or_else(|| error!("%{label} is not a block of this function"))?;
        let known = self.activation.blocks.get(&label).copied();
        let block = known.unwrap_or_else(|| self.builder.create_block());
        if known.is_none() {
            self.activation.blocks.insert(label, block);
            self.activation.pending.push(label);
        }
        let mut values = Vec::new();
        loop {
            let phi = Instruction::read(&self.module.words, &mut position)?;
            match phi.op {
                Op::Phi => {}
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR => continue,
                op if family(op) == Some(Family::Hint) => continue,
                _ => return Ok((block, values)),
            }
            let [ty, id] = phi.first()?;
            let from = self.activation.label;
            let pair = phi.from(2).chunks_exact(2).find(|pair| pair[1] == from);
            let value = pair.ok_or_else(|| error!("the OpPhi %{id} has no value for %{from}"))?[0];
            match self.long_shape(ty) {
                Some(shape) => self.pass_vector(id, shape, value)?,
                None => {
                    values.extend(self.merge([ty, id], value, known.is_none().then_some(block))?)
                }
            }
        }
    }

    fn switch(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let [selector, default] = instruction.first()?;
        let selector = self.operand(selector)?;
        let (&[value], scalar @ Scalar::Int(_)) = (&selector.components[..], selector.scalar)
        else {
            bail!("the selector is not an integer");
        };
        self.mark_decision(value);
        let width = bit_width(scalar).div_ceil(32) as usize;
        let mut targets = Vec::new();
        let mut steps = FxHashMap::default();
        let mut step = |label: Id| {
            *steps.entry(label).or_insert_with(|| {
                let block = self.builder.create_block();
                targets.push((block, label));
                block
            })
        };
        let otherwise = step(default);
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for case in instruction.from(2).chunks_exact(width + 1) {
            let key = truncate(literal(&case[..width]), scalar);
            cases.extend(seen.insert(key).then(|| (key, step(case[width]))));
        }
        cases.sort_unstable();
        self.search(value, &cases, otherwise);
        targets.into_iter().try_for_each(|(block, label)| {
            self.builder.switch_to_block(block);
            self.jump(label)
        })
    }

    /// Branches to the block of the case that has this value, halving the cases each time.
    fn search(&mut self, value: Value, cases: &[(u64, Block)], otherwise: Block) {
        match *cases {
            [] => self.builder.jump(otherwise, &[]),
            [(key, block)] => {
                let is_key = self.builder.icmp_imm(IntCC::Equal, value, key);
                self.builder.brif(is_key, block, &[], otherwise, &[]);
            }
            _ => {
                let (lower, higher) = cases.split_at(cases.len() / 2);
                let blocks = [(); 2].map(|()| self.builder.create_block());
                let is_lower = self.builder.icmp_imm(IntCC::UnsignedLessThan, value, higher[0].0);
                self.builder.brif(is_lower, blocks[0], &[], blocks[1], &[]);
                for (block, half) in blocks.into_iter().zip([lower, higher]) {
                    self.builder.switch_to_block(block);
                    self.search(value, half, otherwise);
                }
            }
        }
    }
}
