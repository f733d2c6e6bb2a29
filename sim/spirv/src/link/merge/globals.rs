//! Maps an id from outside a function: a type, a constant, a variable or a function.
//!
//! The walk keeps its own stack, since chains of constants and variables can be long. It ends
//! because every cycle passes through a variable, a function or a forward pointer, and those get
//! their ids before their operands are visited.

use super::step::Step;
use super::{Mapping, Merger};
use crate::grammar::{self, Class};
use crate::instruction::first_word;
use crate::link::output::Section;
use crate::link::types::{Likeness, Type};
use crate::link::{LinkProblem, Place};
use crate::{Instruction, Op, Symbol};
use spirv::Decoration;
use std::ops::Range;

impl<'a> Merger<'a, '_> {
    /// Maps a global id, copying its definition and all that it needs.
    pub(super) fn global(&mut self, place: Place) -> Mapping {
        let known = self.map.get(place);
        if known.is_mapped() {
            return known;
        }
        self.contributes[place.input] = true;
        self.visit(place);
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Write(place) => self.write(place),
                Step::Visit(at) | Step::Share(at) | Step::Declare(at) | Step::Bind(at, _)
                    if self.map.get(at).is_mapped() => {}
                Step::Visit(place) => self.visit(place),
                Step::Share(place) => self.share(place),
                Step::Declare(place) => self.declare(place),
                Step::Bind(place, definition) => self.bind(place, definition),
            }
        }
        self.map.get(place)
    }

    fn visit(&mut self, place: Place) {
        let module = self.module(place);
        let instruction = module.defined(place.id);
        match instruction.op() {
            op if op == Op::Function || grammar::is_variable(op) => self.visit_linkable(place),
            // These are written later, in their input's order.
            op if grammar::is_extended(op) => drop(self.adopt_as_new(place)),
            _ if module.forward_pointers.binary_search(&place.id).is_ok() => {
                if !self.reuse_recursive_pointer(place) {
                    let operands = [self.adopt_as_new(place).id(), instruction.operands()[0]];
                    self.output.push(Section::Globals, Op::TypeForwardPointer, &operands);
                    self.offer_recursive_pointer(place);
                    self.after_operands(Step::Write(place), place);
                }
            }
            _ => self.after_operands(Step::Share(place), place),
        }
    }

    fn visit_linkable(&mut self, place: Place) {
        let module = self.module(place);
        if let Some(&definition) = self.symbols.bindings.get(&place) {
            self.steps.push(Step::Bind(place, definition));
            let needed = [definition, self.type_of(definition), self.type_of(place)];
            return self.steps.extend(needed.map(Step::Visit));
        }
        self.contributes[place.input] = true;
        if module.symbol(place.id).is_some_and(|symbol| !symbol.linkage.is_definition()) {
            return self.steps.extend([Step::Declare(place), Step::Visit(self.type_of(place))]);
        }
        let id = self.output.new_id();
        self.adopt_linkable(place, id);
    }

    /// Gives a function or a variable its id, and sees to it that it is written.
    fn adopt_linkable(&mut self, place: Place, id: u32) {
        let instruction = self.module(place).defined(place.id);
        let is_variable = instruction.op() != Op::Function;
        let mapping = self.adopt(place, id).in_graph_if(true).unfinished_if(is_variable);
        self.map.set(place, mapping);
        self.graph.set_origin(id, place);
        if is_variable {
            self.variables.insert(id, instruction.operands()[0]);
            self.after_operands(Step::Write(place), place);
        } else {
            self.pending_functions.push_back(place);
        }
    }

    pub(super) fn adopt_as_new(&mut self, place: Place) -> Mapping {
        let id = self.output.new_id();
        self.adopt(place, id)
    }

    /// The type of a function, or the pointer type of a variable.
    pub(super) fn type_of(&self, place: Place) -> Place {
        let instruction = self.module(place).defined(place.id);
        place.with(instruction.words()[if instruction.op() == Op::Function { 4 } else { 1 }])
    }

    fn extent(&self, place: Place) -> Range<usize> {
        let module = self.module(place);
        module.extent(module.defined(place.id))
    }

    fn after_operands(&mut self, step: Step, place: Place) {
        self.steps.push(step);
        let first = self.steps.len();
        let operands = self.module(place).ids_in(self.extent(place)).filter(|&id| id != place.id);
        let missing = operands.map(|id| place.with(id)).filter(|&at| !self.map.get(at).is_mapped());
        self.steps.extend(missing.map(Step::Visit));
        self.steps[first..].reverse();
    }

    /// Puts the renumbered instruction in `scratch`, with a result id of 0 if it has none yet.
    /// Returns whether an operand is in the graph.
    fn renumber_into_scratch(&mut self, place: Place) -> bool {
        let (module, span) = (self.module(place), self.extent(place));
        self.scratch.clear();
        self.scratch.extend_from_slice(&module.words[span.clone()]);
        let mut leads_on = false;
        for offset in module.id_words.within(span.clone()) {
            let mapping = self.map.get(place.with(module.words[offset]));
            self.scratch[offset - span.start] = mapping.id();
            leads_on |= mapping.is_in_graph();
        }
        leads_on
    }

    fn write(&mut self, place: Place) {
        let (module, mapping) = (self.module(place), self.map.get(place));
        let instruction = module.defined(place.id);
        if self.renumber_into_scratch(place) {
            for used in module.ids_in(self.extent(place)).map(|id| self.map.get(place.with(id))) {
                if used.is_in_graph() {
                    self.graph.add_use(mapping.id(), used.id());
                }
            }
        }
        self.output.section(section_for(instruction.op())).extend_from_slice(&self.scratch);
        self.map.set(place, mapping.unfinished_if(false));
        if module.forward_pointers.binary_search(&place.id).is_ok() {
            self.scratch[1] = 0;
            self.output.register(&self.scratch, mapping.id());
        }
    }

    fn share(&mut self, place: Place) {
        let module = self.module(place);
        let instruction = module.defined(place.id);
        let may_be_recursive =
            instruction.op() == Op::TypePointer && !module.forward_pointers.is_empty();
        if may_be_recursive && self.reuse_recursive_pointer(place) {
            return;
        }
        let leads_on = self.renumber_into_scratch(place);
        let (id, is_new) = match self.add_decorations_to_key(place, instruction) {
            Identity::Structural => self.output.share(&self.scratch),
            Identity::Unique => (self.output.new_id(), true),
        };
        let mapping = if is_new { self.adopt(place, id) } else { Mapping::shared(id) };
        self.map.set(place, mapping.in_graph_if(leads_on));
        if is_new {
            self.write(place);
        }
        if may_be_recursive {
            self.offer_recursive_pointer(place);
        }
    }

    fn add_decorations_to_key(&mut self, place: Place, instruction: Instruction) -> Identity {
        if grammar::is_aliasing(instruction.op()) {
            return Identity::Unique;
        }
        // Other types must not be declared twice, however they are decorated.
        let may_repeat = instruction.shape.class != Class::Type
            || matches!(
                instruction.op(),
                Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer
            );
        if may_repeat && self.map.get(place).is_decorated() {
            let module = self.module(place);
            for annotation in module.annotations(place.id) {
                if module.operand_ids(annotation.instruction).nth(1).is_some() {
                    return Identity::Unique;
                }
                let head = [annotation.decoration, annotation.member.unwrap_or(u32::MAX)];
                self.scratch.push(annotation.operands.len() as u32);
                self.scratch.extend(head.iter().chain(annotation.operands));
            }
        }
        Identity::Structural
    }

    /// A recursive type has no finite key, so it is compared with the earlier ones instead.
    fn reuse_recursive_pointer(&mut self, place: Place) -> bool {
        let as_type = |place: Place| Type { module: self.module(place), id: place.id };
        let wanted = as_type(place);
        let mut earlier = self.recursive_pointers.get(&wanted.fingerprint()).into_iter().flatten();
        let found = earlier.find(|&&other| wanted.is_like(as_type(other), Likeness::Identical));
        let id = found.map(|&other| self.map.get(other).id());
        id.map(|id| self.map.set(place, Mapping::shared(id))).is_some()
    }

    fn offer_recursive_pointer(&mut self, place: Place) {
        let fingerprint = Type { module: self.module(place), id: place.id }.fingerprint();
        self.recursive_pointers.entry(fingerprint).or_default().push(place);
    }

    /// Imports of one name and type become one declaration.
    fn declare(&mut self, place: Place) {
        let module = self.module(place);
        let symbol: Symbol<'a> = module.symbol(place.id).expect("only symbols are declared");
        let decoration = |wanted| module.decoration(place.id, wanted).unwrap_or_default();
        let head = [first_word(Op::Nop, 0), self.map.get(self.type_of(place)).id()];
        self.scratch.clear();
        self.scratch.extend(head.iter().chain(decoration(Decoration::LinkageAttributes)));
        self.scratch.extend(decoration(Decoration::BuiltIn));
        let (id, is_new) = self.output.share(&self.scratch);
        if is_new {
            self.imports.push((id, symbol));
            self.adopt_linkable(place, id);
        } else {
            self.map.set(place, Mapping::shared(id).in_graph_if(true));
        }
    }

    fn bind(&mut self, place: Place, definition: Place) {
        let target = self.map.get(definition);
        if target.is_unfinished() {
            let (name, input) = (self.module(place).label(place.id), self.inputs[place.input].name);
            self.problems.push(LinkProblem::CyclicInitializer { name, input: input.to_owned() });
        }
        let [wanted, found] = [place, definition].map(|at| self.map.get(self.type_of(at)).id());
        let id = if wanted == found { target.id() } else { self.bridge(place, definition) };
        self.graph.add_use(id, target.id());
        self.map.set(place, Mapping::shared(id).in_graph_if(true));
    }
}

/// Whether two instructions with the same operands are the same thing.
enum Identity {
    Structural,
    Unique,
}

fn section_for(op: Op) -> Section {
    match op {
        Op::String => Section::Sources,
        Op::ExtInstImport => Section::ExtendedSets,
        _ if grammar::is_aliasing(op) => Section::Aliasing,
        _ => Section::Globals,
    }
}
