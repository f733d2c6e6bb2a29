//! Copies the debug and non-semantic instructions that stand outside functions.
//!
//! They keep nothing alive: where one names code that was left out, it gets a placeholder.

use super::Merger;
use crate::grammar::{self, Class, ExtendedSet};
use crate::instruction::string_bytes;
use crate::link::Place;
use crate::link::output::Section;
use crate::{Id, Instruction, Op};

impl Merger<'_, '_> {
    pub(super) fn copy_debug_record(&mut self, input: usize, record: Instruction) {
        let module = self.inputs[input].module;
        let place = Place { input, id: record.words()[2] };
        let set = ExtendedSet::named(string_bytes(module.defined(record.operands()[0]).operands()));
        let is_gone = |merger: &Self, id| merger.is_gone(place.with(id), record);
        // Other sets have no way to say "none", so such a record goes too if it can.
        if !set.is_debug()
            && !self.map.get(place).is_mapped()
            && module.operand_ids(record).any(|id| is_gone(self, id))
        {
            return;
        }
        let mut words = record.words().to_vec();
        for offset in module.id_words.within(record.offset()..record.end()) {
            let (index, used) = (offset - record.offset(), module.words[offset]);
            words[index] = if is_gone(self, used) {
                self.placeholder(set, &words)
            } else {
                self.global(place.with(used)).id()
            };
        }
        let after_functions = record.offset() > module.functions_start();
        let section = if after_functions { Section::Trailing } else { Section::DebugInfo };
        self.output.section(section).extend(words);
    }

    fn is_gone(&self, place: Place, user: Instruction) -> bool {
        let (module, mapping) = (self.module(place), self.map.get(place));
        let definition = module.defined(place.id);
        if module.is_linkable(place.id) || module.is_local(place.id) {
            return !mapping.is_original();
        }
        let is_free_to_copy = match definition.op() {
            op if grammar::is_extended(op) => definition.offset() >= user.offset(),
            // One with ids for operands could lead to a variable or a function.
            _ if definition.shape.class == Class::Constant => {
                module.operand_ids(definition).next().is_none()
            }
            _ => true,
        };
        !mapping.is_mapped() && !is_free_to_copy
    }

    /// `record` has its result type and its set renumbered already.
    fn placeholder(&mut self, set: ExtendedSet, record: &[u32]) -> Id {
        const DEBUG_INFO_NONE: u32 = 0;
        if set.is_debug() {
            let none = [record[1], 0, record[3], DEBUG_INFO_NONE];
            self.output.push_shared(Section::DebugInfo, Op::ExtInst, &none, 1)
        } else {
            self.output.push_shared(Section::Sources, Op::String, &[0, 0], 0)
        }
    }
}
