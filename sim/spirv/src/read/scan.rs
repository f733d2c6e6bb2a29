//! The one pass that needs the grammar: finds instructions, ids and functions.

use crate::ParseError;
use crate::grammar::{self, Class, Decoder, ExtendedSet, OperandError, is_id_kind};
use crate::id_words::IdWords;
use crate::instruction::string_bytes;
use crate::module::HEADER_WORDS;
use crate::{Id, Instruction, Module, Op};
use rspirv::grammar::OperandKind;
use std::ops::Range;

/// Where the scan is in the module's structure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Globals,
    Parameters,
    InBlock,
    BetweenBlocks,
    BetweenFunctions,
}

struct Scanner<'a> {
    words: &'a [u32],
    bound: Id,
    place: Place,
    id_words: IdWords,
    definitions: Vec<u32>,
    functions: Vec<Range<u32>>,
    entry_points: Vec<u32>,
    forward_pointers: Vec<Id>,
    has_memory_model: bool,
}

pub(super) fn scan(mut words: Vec<u32>) -> Result<Module, ParseError> {
    let mut scanner = Scanner {
        words: &words,
        bound: words[3],
        place: Place::Globals,
        id_words: IdWords::new(words.len()),
        // The header's bound may be far too high; the table grows if ids really are that sparse.
        definitions: vec![0; words.len().min(words[3] as usize).max(1)],
        functions: Vec::new(),
        entry_points: Vec::new(),
        forward_pointers: Vec::new(),
        has_memory_model: false,
    };
    let end = scanner.run()?;
    let Scanner {
        id_words, mut definitions, functions, entry_points, mut forward_pointers, ..
    } = scanner;
    definitions.truncate(definitions.iter().rposition(|&offset| offset != 0).unwrap_or(0) + 1);
    forward_pointers.sort_unstable();
    words.truncate(end);
    Ok(Module {
        words,
        id_words,
        definitions,
        functions,
        entry_points,
        forward_pointers,
        annotations: Vec::new(),
        layouts: Vec::new(),
        names: Default::default(),
    })
}

impl<'a> Scanner<'a> {
    /// Returns where the instructions end and any padding starts.
    fn run(&mut self) -> Result<usize, ParseError> {
        let mut offset = HEADER_WORDS;
        while self.words[offset..].iter().any(|&word| word != 0) {
            let instruction = self.instruction_at(offset)?;
            self.find_ids(instruction)?;
            self.advance(instruction)?;
            offset = instruction.end();
        }
        if !matches!(self.place, Place::Globals | Place::BetweenFunctions) {
            return Err(ParseError::at_word(offset, "truncated: the last function has no end"));
        }
        if !self.has_memory_model {
            return Err(ParseError::at_word(offset, "the module has no OpMemoryModel"));
        }
        Ok(offset)
    }

    fn instruction_at(&self, offset: usize) -> Result<Instruction<'a>, ParseError> {
        let (opcode, length) = (self.words[offset] as u16, (self.words[offset] >> 16) as usize);
        let left = self.words.len() - offset;
        let message = match grammar::shape(opcode) {
            None => format!("opcode {opcode} is not supported"),
            Some(shape) if length < shape.first_operand() => {
                format!("Op{} cannot be {length} words long", shape.name)
            }
            Some(shape) if length > left => {
                format!("truncated: Op{} needs {length} words, but {left} are left", shape.name)
            }
            Some(_) => return Ok(Instruction::at(self.words, offset)),
        };
        Err(ParseError::at_word(offset, message))
    }

    fn find_ids(&mut self, instruction: Instruction<'a>) -> Result<(), ParseError> {
        let (shape, operands) = (instruction.shape, instruction.operands());
        let start = instruction.offset() + shape.first_operand();
        if let Some(id) = instruction.result_type()
            && self.earlier(id).is_none_or(|found| found.shape.class != Class::Type)
        {
            let cause = format!("its result type %{id} is not a type defined before it");
            return Err(ParseError::at(instruction, cause));
        }
        let mut plain_ids = instruction.offset() + 1..start;
        let outcome = match &shape.only_ids {
            Some(count) if operands.len() < *count.start() => {
                Err(OperandError::Missing(OperandKind::IdRef))
            }
            Some(count) if operands.len() > *count.end() => Err(OperandError::TooMany),
            Some(_) => {
                plain_ids.end = instruction.end();
                Ok(())
            }
            None => {
                let decoder = decoder_for(instruction, |id| self.earlier(id))?;
                decoder.decode(shape, operands, |kind, span| {
                    if is_id_kind(kind) {
                        self.id_words.insert(start + span.start);
                    }
                })
            }
        };
        outcome.map_err(|cause| ParseError::at(instruction, cause))?;
        plain_ids.for_each(|offset| self.id_words.insert(offset));
        instruction.result_id().map_or(Ok(()), |id| self.define(id, instruction))
    }

    fn earlier(&self, id: Id) -> Option<Instruction<'a>> {
        let offset = *self.definitions.get(id as usize)?;
        (offset != 0).then(|| Instruction::at(self.words, offset as usize))
    }

    fn define(&mut self, id: Id, instruction: Instruction) -> Result<(), ParseError> {
        if id == 0 || id >= self.bound {
            let cause =
                format!("its result %{id} is outside the header's id bound of {}", self.bound);
            return Err(ParseError::at(instruction, cause));
        }
        if id as usize >= self.definitions.len() {
            self.definitions.resize(id as usize + 1, 0);
        }
        match std::mem::replace(&mut self.definitions[id as usize], instruction.offset() as u32) {
            0 => Ok(()),
            first => {
                let cause = format!("%{id} is defined twice, first at byte {:#x}", first * 4);
                Err(ParseError::at(instruction, cause))
            }
        }
    }

    /// Checks that the instruction may stand here, and moves on.
    fn advance(&mut self, instruction: Instruction) -> Result<(), ParseError> {
        use Place::*;
        let misplaced = |cause| Err(ParseError::at(instruction, cause));
        self.place = match (self.place, instruction.op(), instruction.shape.class) {
            (Globals | BetweenFunctions, Op::Function, _) => {
                self.functions.push(instruction.offset() as u32..0);
                Parameters
            }
            (Parameters, Op::FunctionParameter, _) => Parameters,
            (Parameters | BetweenBlocks, Op::Label, _) => InBlock,
            (Parameters | BetweenBlocks, Op::FunctionEnd, _) => {
                if let Some(function) = self.functions.last_mut() {
                    function.end = instruction.end() as u32;
                }
                BetweenFunctions
            }
            (InBlock, Op::Label | Op::FunctionEnd | Op::Function, _) => {
                return misplaced("the block before it has no branch or return");
            }
            (_, Op::FunctionParameter, _) => return misplaced("it does not follow OpFunction"),
            (InBlock, _, Class::Body | Class::Anywhere) => InBlock,
            (InBlock, _, Class::Terminator) => BetweenBlocks,
            (place, Op::Line | Op::NoLine | Op::Nop, _) => place,
            (place, op, _) if grammar::is_extended(op) => {
                self.check_non_semantic(instruction)?;
                place
            }
            (Globals, _, Class::Type | Class::Constant | Class::Global | Class::Anywhere) => {
                self.note_global(instruction)?;
                Globals
            }
            (_, _, Class::Type | Class::Constant | Class::Global) => {
                return misplaced("it must come before the first function");
            }
            _ => return misplaced("it is outside any block"),
        };
        Ok(())
    }

    fn check_non_semantic(&self, instruction: Instruction<'a>) -> Result<(), ParseError> {
        let set = decoder_for(instruction, |id| self.earlier(id))?.set;
        if set.is_debug() || set == ExtendedSet::NonSemantic {
            return Ok(());
        }
        Err(ParseError::at(instruction, "it is outside any block"))
    }

    fn note_global(&mut self, instruction: Instruction) -> Result<(), ParseError> {
        match instruction.op() {
            Op::EntryPoint => self.entry_points.push(instruction.offset() as u32),
            Op::TypeForwardPointer => self.forward_pointers.push(instruction.operands()[0]),
            Op::MemoryModel if self.has_memory_model => {
                return Err(ParseError::at(instruction, "the module already has one"));
            }
            Op::MemoryModel => self.has_memory_model = true,
            _ => {}
        }
        Ok(())
    }
}

/// Looks up what decoding an instruction depends on: its number type or its extended set.
pub(crate) fn decoder_for<'a>(
    instruction: Instruction<'a>,
    definition: impl Fn(Id) -> Option<Instruction<'a>>,
) -> Result<Decoder, ParseError> {
    let mut decoder = Decoder { number_words: 1, set: ExtendedSet::Unknown };
    let first = || instruction.operands().first().and_then(|&id| definition(id));
    let fail = |cause: &str| ParseError::at(instruction, cause);
    let number_words = |number_type: Option<Id>| {
        let found = number_type.and_then(&definition)?;
        let is_number = matches!(found.op(), Op::TypeInt | Op::TypeFloat);
        is_number.then(|| found.operands()[0].div_ceil(32).max(1) as usize)
    };
    match instruction.op() {
        Op::Constant | Op::SpecConstant => {
            decoder.number_words = number_words(instruction.result_type())
                .ok_or_else(|| fail("its type is not an integer or a float"))?;
        }
        Op::Switch => {
            decoder.number_words = number_words(first().and_then(|value| value.result_type()))
                .ok_or_else(|| fail("its selector is not a number defined before it"))?;
        }
        op if grammar::is_extended(op) => {
            let import = first().filter(|found| found.op() == Op::ExtInstImport);
            let import = import.ok_or_else(|| fail("its set is not an OpExtInstImport"))?;
            decoder.set = ExtendedSet::named(string_bytes(import.operands()));
            if decoder.set == ExtendedSet::Unknown {
                let name = import.string(0);
                return Err(fail(&format!("the instruction set `{name}` is not supported")));
            }
        }
        _ => {}
    }
    Ok(decoder)
}
