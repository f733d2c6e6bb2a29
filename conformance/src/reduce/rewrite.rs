//! Removes instructions from a module, and mends what used them.

use std::collections::{HashMap, HashSet};
use zesim_spirv::{Function, Id, Instruction, Module, Op};

pub const HEADER_WORDS: usize = 5;

/// Changes to a module, by the offsets of its instructions.
pub struct Rewrite<'a> {
    pub module: &'a Module,
    removed: HashSet<usize>,
    /// What follows an instruction, whether or not that is removed.
    pub added: HashMap<usize, Vec<u32>>,
    /// The positions of the parameters that each function loses.
    pub lost_parameters: HashMap<Id, Vec<usize>>,
    /// The ids that are gone, with the blank value that takes the place of each that had a value.
    gone: HashMap<Id, Option<Id>>,
    /// `OpUndef`, or `OpConstantNull` where results matter.
    blank: Op,
    new_globals: Vec<Vec<u32>>,
    next_id: Id,
}

pub fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

impl<'a> Rewrite<'a> {
    pub fn new(module: &'a Module, blank: Op) -> Self {
        let (removed, added, lost_parameters, gone, new_globals) = Default::default();
        Self {
            module,
            blank,
            removed,
            added,
            lost_parameters,
            gone,
            new_globals,
            next_id: module.id_bound(),
        }
    }

    fn is_void(&self, type_id: Id) -> bool {
        self.module.definition(type_id).is_some_and(|found| found.op() == Op::TypeVoid)
    }

    /// The id of a global with these operands, leaving out the result at `operands[result]`.
    fn global(&mut self, op: Op, operands: &[u32], result: usize) -> Id {
        let mut words = encode(op, operands);
        let kept = self.module.globals().filter(|it| !self.removed.contains(&it.offset()));
        let mut known = kept.map(|it| it.words()).chain(self.new_globals.iter().map(Vec::as_slice));
        let at = result + 1;
        let is_same =
            |other: &&[u32]| other.starts_with(&words[..at]) && other[at + 1..] == words[at + 1..];
        if let Some(found) = known.find(is_same) {
            return found[at];
        }
        words[at] = self.next_id;
        self.new_globals.push(words);
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn remove(&mut self, instruction: Instruction) {
        let function = instruction.result_id().and_then(|id| self.module.function(id));
        let whole = function.map_or(vec![instruction], |it| it.instructions().collect());
        self.removed.extend(whole.iter().map(Instruction::offset));
        self.gone.extend(whole.iter().filter_map(|it| Some((it.result_id()?, None))));
    }

    /// What stands for `id` in the instructions that are kept.
    fn stand_in(&mut self, id: Id) -> Id {
        let definition = self.module.definition(id).filter(|_| self.gone.contains_key(&id));
        let value = definition.filter(|it| it.op() != Op::Function && !is_global(self.module, it));
        match (value.and_then(|it| it.result_type()), self.gone.get(&id)) {
            (_, Some(&Some(undefined))) => undefined,
            (Some(type_id), _) if !self.is_void(type_id) => {
                let undefined = self.global(self.blank, &[type_id, 0], 1);
                self.gone.insert(id, Some(undefined));
                undefined
            }
            // The reader then refuses the result.
            _ => id,
        }
    }

    pub fn add_return(&mut self, function: &Function) {
        let result_type = function.header.words()[1];
        let words = match self.is_void(result_type) {
            true => encode(Op::Return, &[]),
            false => encode(Op::ReturnValue, &[self.global(self.blank, &[result_type, 0], 1)]),
        };
        self.added.extend(function.body().last().map(|last| (last.offset(), words)));
    }

    fn rewritten(&mut self, instruction: Instruction) -> Vec<u32> {
        let describes_gone = is_description(&instruction)
            && instruction.operands().first().is_some_and(|id| self.gone.contains_key(id));
        if self.removed.contains(&instruction.offset()) || describes_gone {
            return Vec::new();
        }
        let mut words = Vec::new();
        for (offset, &word) in (instruction.offset()..).zip(instruction.words()) {
            match self.module.is_id(offset) && self.gone.contains_key(&word) {
                true if instruction.op() == Op::EntryPoint => {}
                true => words.push(self.stand_in(word)),
                false => words.push(word),
            }
        }
        match instruction.op() {
            Op::FunctionCall => self.drop_lost(words[3], &mut words, 4),
            Op::Function if self.lost_parameters.contains_key(&words[2]) => {
                let old = self.module.definition(words[4]).map_or(&[][..], |it| it.operands());
                let mut signature = [&[0], old].concat();
                self.drop_lost(words[2], &mut signature, 2);
                words[4] = self.global(Op::TypeFunction, &signature, 0);
            }
            _ => {}
        }
        words[0] = (words.len() as u32) << 16 | words[0] & 0xffff;
        words
    }

    /// Drops from a list of arguments or their types, which starts at `first`.
    fn drop_lost(&self, function: Id, words: &mut Vec<u32>, first: usize) {
        for position in self.lost_parameters.get(&function).into_iter().flatten().rev() {
            words.remove(first + position);
        }
    }

    pub fn finish(mut self) -> Vec<u32> {
        let (mut globals, mut functions) =
            (self.module.words()[..HEADER_WORDS].to_vec(), Vec::new());
        for instruction in self.module.instructions() {
            let words =
                if is_global(self.module, &instruction) { &mut globals } else { &mut functions };
            words.extend(self.rewritten(instruction));
            words.extend(self.added.remove(&instruction.offset()).unwrap_or_default());
        }
        globals[3] = self.next_id;
        [globals, self.new_globals.concat(), functions].concat()
    }
}

pub fn is_global(module: &Module, instruction: &Instruction) -> bool {
    module.functions().next().is_none_or(|first| instruction.offset() < first.header.offset())
}

/// Whether the instruction only says something about its first operand.
pub fn is_description(instruction: &Instruction) -> bool {
    use Op::*;
    matches!(
        instruction.op(),
        Name | MemberName
            | Decorate
            | DecorateId
            | DecorateString
            | MemberDecorate
            | ExecutionMode
            | ExecutionModeId
            | TypeForwardPointer
    )
}
