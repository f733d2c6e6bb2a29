//! The walk over a module's instructions, and its declarations outside functions.

use std::borrow::Cow;
use std::mem::take;

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, LinkageType, Op, SourceLanguage};

use super::audit;
use super::instruction::{Id, Instruction};
use super::module::{Decoded, Global, InstructionSet, Variable};
use crate::error::{BuildError, Result, bail, ensure};
use crate::family::{family, has_built_in};
use crate::ops::{self, Import, Operation};

const HEADER_WORDS: usize = 5;

impl Decoded {
    /// Checks that we support every instruction.
    pub fn parse(words: &[u32]) -> Result<Self, BuildError> {
        let has_header = words.len() >= HEADER_WORDS && words[0] == spirv::MAGIC_NUMBER;
        ensure!(has_header, "this is not a SPIR-V module");
        let mut module = Self { words: words.to_vec(), ..Self::default() };
        let mut entry_points = Vec::new();
        let mut modes = FxHashMap::<Id, Vec<_>>::default();
        let mut position = HEADER_WORDS;
        while position < words.len() {
            let start = position;
            let first = Instruction::read(words, &mut position)?;
            let operands = join_continued(first, words, &mut position);
            match first.op {
                Op::EntryPoint => entry_points.push(first),
                Op::ExecutionMode | Op::ExecutionModeId => {
                    modes.entry(first.word(0)?).or_default().push(first);
                }
                Op::Name => drop(module.names.insert(first.word(0)?, start)),
                Op::Function => {
                    let id = first.word(1)?;
                    let added = module.add_function(first, words, &mut position);
                    added.map_err(|error| error.within(module.function_label(id)))?;
                }
                Op::AsmTargetINTEL | Op::AsmINTEL => {
                    bail!(
                        "{first} is not supported: it is inline vISA, the assembly language of ESIMD and of Intel's GPUs"
                    )
                }
                op => {
                    let whole = Instruction::new(op, &operands);
                    let known = module.declare(whole).map_err(|error| error.within(first))?;
                    ensure!(known, "{first} is not supported");
                }
            }
        }
        for entry in entry_points {
            let modes = modes.get(&entry.word(1)?).map_or(&[][..], Vec::as_slice);
            let added = module.add_entry_point(entry, modes);
            added.map_err(|error| error.within(format_args!("kernel `{}`", entry.string(2).0)))?;
        }
        module.settle_sub_groups();
        module.count_call_sites();
        Ok(module)
    }

    /// Returns false for an instruction that we lack.
    fn declare(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        match instruction.op {
            Op::Source => {
                let language = SourceLanguage::from_u32(instruction.word(0)?);
                self.is_from_cpp |=
                    matches!(language, Some(SourceLanguage::OpenCL_CPP | SourceLanguage::SYCL));
            }
            Op::Nop
            | Op::Capability
            | Op::Extension
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::ModuleProcessed
            | Op::MemberName
            | Op::String
            | Op::ExtInst
            | Op::ExtInstWithForwardRefsKHR
            | Op::Line
            | Op::NoLine
            | Op::DecorationGroup
            | Op::GroupMemberDecorate
            | Op::AliasDomainDeclINTEL
            | Op::AliasScopeDeclINTEL
            | Op::AliasScopeListDeclINTEL => {}
            Op::MemoryModel => ensure!(
                instruction.word(0)? == AddressingModel::Physical64 as u32,
                "only Physical64 addressing is supported"
            ),
            Op::ExtInstImport => {
                let set = InstructionSet::named(instruction.string(1).0);
                self.sets.insert(instruction.word(0)?, set);
            }
            Op::Decorate | Op::DecorateId | Op::DecorateString | Op::GroupDecorate => {
                self.decorations.add(instruction)?;
            }
            // Those that we honour mean nothing on a member, or only in a shader.
            Op::MemberDecorate | Op::MemberDecorateString => {
                audit::decoration(instruction.word(2)?)?;
            }
            Op::Variable | Op::UntypedVariableKHR => {
                let variable = self.variable(instruction)?;
                let is_unknown = self.decorations.of(variable.id).is_built_in;
                if variable.built_in.map_or(is_unknown, |built_in| !has_built_in(built_in)) {
                    self.lacking_built_ins.push(variable.id);
                }
                self.define(variable.id, Global::Variable(self.variables.len()))?;
                self.variables.push(variable);
            }
            _ => return Ok(self.add_type(instruction)? || self.add_constant(instruction)?),
        }
        Ok(true)
    }

    fn add_type(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        let is_packed = instruction.word(0).is_ok_and(|id| self.decorations.of(id).packed);
        let mut types = take(&mut self.types);
        let is_type = types.declare(instruction, is_packed, |id| self.integer(id));
        self.types = types;
        is_type
    }

    pub(super) fn define(&mut self, id: Id, global: Global) -> Result<()> {
        ensure!(self.globals.insert(id, global).is_none(), "%{id} is defined twice");
        if let Some((name, kind)) = &self.decorations.of(id).linkage
            && (*kind != LinkageType::Import || !self.symbols.contains_key(name))
        {
            self.symbols.insert(name.clone(), id);
        }
        Ok(())
    }

    /// Decodes an `OpVariable` or `OpUntypedVariableKHR`.
    pub(crate) fn variable(&self, instruction: Instruction<'_>) -> Result<Variable> {
        let [ty, id] = instruction.first()?;
        let (content, rest) = match instruction.op {
            Op::Variable => (self.types.pointee(ty)?, 3),
            _ => (instruction.word(3)?, 4),
        };
        let decorated = self.decorations.of(id);
        let by_name = || match &decorated.linkage {
            Some((name, LinkageType::Import)) => match ops::import(name)? {
                Import::Variable(built_in) => Some(built_in),
                _ => None,
            },
            _ => None,
        };
        let layout = self.types.get(content)?;
        let by_id = decorated.alignment_id.map_or(Ok(0), |id| self.integer(id))? as u32;
        Ok(Variable {
            id,
            ty,
            content,
            class: self.types.pointer(ty)?.0,
            size: layout.size,
            alignment: layout
                .alignment
                .max(decorated.alignment.max(by_id).into())
                .next_power_of_two(),
            initialiser: instruction.words.get(rest).copied(),
            built_in: decorated.built_in.or_else(by_name),
        })
    }

    /// The linkage name of `id`, or else its debug name.
    pub(crate) fn name(&self, id: Id) -> Option<Cow<'_, str>> {
        if let Some((name, _)) = &self.decorations.of(id).linkage {
            return Some(name.into());
        }
        let mut position = *self.names.get(&id)?;
        Some(Instruction::read(&self.words, &mut position).ok()?.string(1).0.into())
    }

    pub(crate) fn function_label(&self, id: Id) -> String {
        match self.name(id) {
            Some(name) => format!("function `{}`", zesim_spirv::demangle(&name)),
            None => format!("function %{id}"),
        }
    }

    pub(crate) fn is_import(&self, id: Id) -> bool {
        matches!(self.decorations.of(id).linkage, Some((_, LinkageType::Import)))
    }
}

/// Whether [`Decoded::parse`] takes an instruction with this opcode, given fitting operands.
#[rustfmt::skip]
pub fn supports(op: Op) -> bool {
    use Op::*;
    let words = &[0; 8];
    matches!(op, EntryPoint | ExecutionMode | ExecutionModeId | Name | Function | FunctionParameter
        | FunctionEnd | Label | TypeStructContinuedINTEL | ConstantCompositeContinuedINTEL
        | SpecConstantCompositeContinuedINTEL)
        || family(op).is_some()
        || (0..words.len()).any(|count| Operation::core(op, &words[..count]).is_some())
        || Decoded::default().declare(Instruction::new(op, words)) != Ok(false)
}

/// The operands of an instruction and of those that continue it, which `position` then passes.
pub(crate) fn join_continued<'a>(
    first: Instruction<'a>,
    words: &[u32],
    position: &mut usize,
) -> Cow<'a, [u32]> {
    let continuation = match first.op {
        Op::TypeStruct => Op::TypeStructContinuedINTEL,
        Op::ConstantComposite => Op::ConstantCompositeContinuedINTEL,
        Op::SpecConstantComposite => Op::SpecConstantCompositeContinuedINTEL,
        _ => return first.words.into(),
    };
    let mut operands = Cow::from(first.words);
    let mut after = *position;
    while let Ok(next) = Instruction::read(words, &mut after)
        && next.op == continuation
    {
        operands.to_mut().extend(next.words);
        *position = after;
    }
    operands
}
