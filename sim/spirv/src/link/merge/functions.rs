//! Copies functions.

use super::Merger;
use crate::instruction::{first_word, push_instruction};
use crate::link::Place;
use crate::link::output::Section;
use crate::{Instruction, Op, Version};

impl Merger<'_, '_> {
    pub(super) fn copy_function(&mut self, place: Place) {
        let module = self.module(place);
        let function = module.function(place.id).expect("only functions are queued");
        let section =
            if function.is_declaration() { Section::Declarations } else { Section::Definitions };
        let (span, user) = (function.span(), self.map.get(place).id());

        // Mapping a global writes to other sections, but never to this one.
        let mut words = std::mem::take(self.output.section(section));
        let start = words.len();
        words.extend_from_slice(&module.words[span.clone()]);
        let copy = &mut words[start..];
        for offset in module.id_words.within(span.clone()) {
            let used = place.with(module.words[offset]);
            let mut mapping = self.map.get(used);
            if !mapping.is_mapped() {
                let is_local = span.contains(&(module.definitions[used.id as usize] as usize));
                mapping = if is_local { self.adopt_as_new(used) } else { self.global(used) };
            }
            if mapping.is_in_graph() {
                self.graph.add_use(user, mapping.id());
            }
            copy[offset - span.start] = mapping.id();
        }
        for instruction in function.body() {
            if let Some(op) = self.replacement(place, instruction) {
                copy[instruction.offset() - span.start] = first_word(op, instruction.words().len());
            }
        }
        if self.output.version >= Version::one(6) && module.version() < Version::one(6) {
            let old = words.split_off(start);
            straighten_branches(&old, &mut words);
        }
        *self.output.section(section) = words;
    }

    /// The opcode that must take an instruction's place for the output to be valid.
    fn replacement(&self, function: Place, instruction: Instruction) -> Option<Op> {
        let version = self.output.version;
        match instruction.op() {
            Op::AtomicCompareExchangeWeak if version > Version::one(3) => {
                Some(Op::AtomicCompareExchange)
            }
            Op::LessOrGreater if version > Version::one(5) => Some(Op::FOrdNotEqual),
            // These need two types, which merging may have made one.
            Op::Bitcast | Op::CopyLogical => {
                let from =
                    self.module(function).defined(instruction.operands()[0]).result_type()?;
                let to = instruction.result_type()?;
                let mapped = |id| self.map.get(function.with(id)).id();
                (from != to && mapped(from) == mapped(to)).then_some(Op::CopyObject)
            }
            _ => None,
        }
    }
}

/// From SPIR-V 1.6 on, the two targets of a conditional branch must differ.
fn straighten_branches(function: &[u32], words: &mut Vec<u32>) {
    let mut selection_merge = None;
    for instruction in (crate::Instructions { words: function, offset: 0 }) {
        let start = words.len();
        match (instruction.op(), instruction.operands()) {
            (Op::BranchConditional, &[_, target, other, ..]) if target == other => {
                words.truncate(selection_merge.unwrap_or(start));
                push_instruction(words, Op::Branch, &[target]);
            }
            _ => words.extend_from_slice(instruction.words()),
        }
        selection_merge = (instruction.op() == Op::SelectionMerge).then_some(start);
    }
}
