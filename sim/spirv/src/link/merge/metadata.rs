//! Copies what describes the code: decorations, names, entry points and capabilities.

use super::Merger;
use crate::grammar;
use crate::instruction::{first_word, push_string};
use crate::link::output::Section;
use crate::link::{LinkProblem, Place};
use crate::{Annotation, Id, Instruction, Op, Version};
use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, ExecutionModel, StorageClass};

impl Merger<'_, '_> {
    pub(super) fn copy_decorations(&mut self, target: Place) {
        let annotations = self.module(target).annotations(target.id);
        let same = |a: &Annotation, b: &Annotation| {
            (a.decoration, a.member, a.operands) == (b.decoration, b.member, b.operands)
        };
        for (index, annotation) in annotations.clone().enumerate() {
            // Some translators repeat a decoration, which validators refuse. Looking at the first
            // few is enough for that, and keeps this linear.
            let mut earlier = annotations.clone().take(index.min(16));
            if earlier.any(|earlier| same(&earlier, &annotation)) {
                continue;
            }
            if annotation.decoration == Decoration::LinkageAttributes as u32 {
                let symbol = self.module(target).symbol(target.id);
                if !symbol.is_some_and(|s| self.options.library || !s.linkage.is_definition()) {
                    continue;
                }
                self.has_linkage = true;
            }
            self.copy_annotation(target, annotation);
        }
    }

    /// The annotation may be written for a decoration group, so its target is set here.
    fn copy_annotation(&mut self, target: Place, annotation: Annotation) {
        let (module, end) = (self.module(target), annotation.instruction.end());
        let op = match (annotation.instruction.op(), annotation.member) {
            (Op::Decorate, Some(_)) => Op::MemberDecorate,
            (Op::DecorateString, Some(_)) => Op::MemberDecorateString,
            (Op::DecorateId, Some(_)) => Op::MemberDecorateIdEXT,
            (op, _) => op,
        };
        let mut words = std::mem::take(self.output.section(Section::Annotations));
        let start = words.len();
        words.extend([0, self.map.get(target).id()]);
        words.extend(annotation.member.into_iter().chain([annotation.decoration]));
        for (offset, &word) in (end - annotation.operands.len()..).zip(annotation.operands) {
            words.push(if module.is_id(offset) {
                self.global(target.with(word)).id()
            } else {
                word
            });
        }
        words[start] = first_word(op, words.len() - start);
        *self.output.section(Section::Annotations) = words;
    }

    /// Copies the rest of each input that gave something to the output.
    pub(super) fn copy_metadata(&mut self) {
        // An output without code still needs some capabilities.
        self.contributes[0] |= !self.contributes.contains(&true);
        let mut is_done = vec![false; self.inputs.len()];
        while self.contributes != is_done {
            for (input, done) in is_done.iter_mut().enumerate() {
                if self.contributes[input] && !std::mem::replace(done, true) {
                    self.copy_metadata_of(input);
                    self.copy_pending();
                }
            }
        }
    }

    fn copy_metadata_of(&mut self, input: usize) {
        let mut keeps_source = true;
        for instruction in self.inputs[input].module.outside_functions() {
            let words = instruction.words();
            let target = |merger: &Self| merger.map.get(Place { input, id: words[1] });
            match instruction.op() {
                Op::Capability => self.capabilities.push(words[1]),
                Op::Extension => drop(self.output.push_once(Section::Extensions, words)),
                Op::SourceExtension => drop(self.output.push_once(Section::Sources, words)),
                Op::ModuleProcessed => drop(self.output.push_once(Section::Processes, words)),
                Op::Source => keeps_source = self.copy_once(Section::Sources, input, instruction),
                Op::SourceContinued if keeps_source => {
                    self.output.section(Section::Sources).extend_from_slice(words);
                }
                Op::ExecutionMode | Op::ExecutionModeId if target(self).is_mapped() => {
                    self.copy_once(Section::ExecutionModes, input, instruction);
                }
                Op::Name | Op::MemberName if target(self).is_original() => {
                    let head = [words[0], target(self).id()];
                    self.output.section(Section::Names).extend(head.iter().chain(&words[2..]));
                }
                op if grammar::is_extended(op) => self.copy_debug_record(input, instruction),
                _ => {}
            }
        }
    }

    fn copy_once(&mut self, section: Section, input: usize, instruction: Instruction) -> bool {
        let words = self.renumbered(input, instruction.offset()..instruction.end());
        self.output.push_once(section, &words)
    }

    /// Lists each kernel with the variables that its linked call tree uses.
    pub(super) fn write_entry_points(&mut self) {
        let lists_all = self.output.version >= Version::one(4);
        let is_listed = |id: &Id| {
            let in_out = [StorageClass::Input as u32, StorageClass::Output as u32];
            self.variables.get(id).is_some_and(|class| lists_all || in_out.contains(class))
        };
        for (&(_, kernel), &function) in self.symbols.kernels.iter().zip(&self.graph.kernels) {
            let mut operands = vec![ExecutionModel::Kernel as u32, function];
            push_string(&mut operands, kernel.name.as_bytes());
            operands.extend(self.graph.reached_from(function).into_iter().filter(is_listed));
            if operands.len() >= usize::from(u16::MAX) {
                self.problems.push(LinkProblem::InterfaceTooLong { name: kernel.name.to_owned() });
            }
            self.output.push(Section::EntryPoints, Op::EntryPoint, &operands);
        }
    }

    pub(super) fn write_preamble(&mut self) {
        // A module without entry points must declare Linkage.
        let needs_linkage = self.has_linkage || self.symbols.kernels.is_empty();
        // A device may lack doubles, so code that was left out must not demand them.
        let has_double = self.output.contains(&[first_word(Op::TypeFloat, 3), 0, 64]);
        let is_needed = |&capability: &u32| match Capability::from_u32(capability) {
            Some(Capability::Linkage) => needs_linkage,
            Some(Capability::Float64) => has_double,
            _ => true,
        };
        let mut seen = FxHashSet::default();
        let declared = self.capabilities.iter().copied().chain([Capability::Linkage as u32]);
        for capability in declared.filter(is_needed).filter(|&found| seen.insert(found)) {
            self.output.push(Section::Capabilities, Op::Capability, &[capability]);
        }
        let model = self.inputs[0].module.memory_model();
        self.output.push(Section::MemoryModel, Op::MemoryModel, &model);
    }
}
