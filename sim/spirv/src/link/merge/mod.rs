//! Copies what the roots reach into the output.
//!
//! Nothing is copied until something asks for it, so dead code costs nothing, and a global is
//! written after all that it needs.

mod bridges;
mod debug_info;
mod functions;
mod globals;
mod id_map;
mod metadata;
mod step;

use super::graph::Graph;
use super::output::{Output, Section};
use super::resolve::SymbolTable;
use super::{LinkInput, LinkOptions, LinkProblem, Place};
use crate::{Id, Module, Symbol, Version};
use id_map::{IdMap, Mapping};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

pub(super) struct Merged<'a> {
    pub output: Output,
    pub graph: Graph,
    /// The declarations in the output.
    pub imports: Vec<(Id, Symbol<'a>)>,
    pub problems: Vec<LinkProblem>,
}

struct Merger<'a, 'b> {
    inputs: &'b [LinkInput<'a>],
    symbols: &'b SymbolTable<'a>,
    options: LinkOptions,
    map: IdMap,
    output: Output,
    graph: Graph,
    imports: Vec<(Id, Symbol<'a>)>,
    problems: Vec<LinkProblem>,
    /// Functions that have an id but have not been copied yet.
    pending_functions: VecDeque<Place>,
    pending_decorations: VecDeque<Place>,
    /// Which inputs have given something to the output.
    contributes: Vec<bool>,
    /// The storage class of each global variable in the output.
    variables: FxHashMap<Id, u32>,
    /// The pointer types from inputs that have recursive types, by fingerprint.
    recursive_pointers: FxHashMap<u64, Vec<Place>>,
    capabilities: Vec<u32>,
    has_linkage: bool,
    // Buffers that are kept to save allocations.
    steps: Vec<step::Step>,
    scratch: Vec<u32>,
}

pub(super) fn merge<'a>(
    inputs: &[LinkInput<'a>],
    symbols: &SymbolTable<'a>,
    options: LinkOptions,
) -> Merged<'a> {
    let version = inputs.iter().map(|input| input.module.version()).max();
    let mut merger = Merger {
        inputs,
        symbols,
        options,
        map: IdMap::new(inputs),
        output: Output::new(version.unwrap_or(Version::one(0))),
        graph: Graph::default(),
        imports: Vec::new(),
        problems: Vec::new(),
        pending_functions: VecDeque::new(),
        pending_decorations: VecDeque::new(),
        contributes: vec![false; inputs.len()],
        variables: FxHashMap::default(),
        recursive_pointers: FxHashMap::default(),
        capabilities: Vec::new(),
        has_linkage: false,
        steps: Vec::new(),
        scratch: Vec::new(),
    };
    // Room that is never written costs nothing, and growing would copy the largest section.
    let input_words = inputs.iter().map(|input| input.module.words.len()).sum();
    merger.output.section(Section::Definitions).reserve(input_words);
    merger.copy_roots();
    merger.copy_metadata();
    merger.graph.seal();
    merger.write_entry_points();
    merger.write_preamble();
    let Merger { output, graph, imports, problems, .. } = merger;
    Merged { output, graph, imports, problems }
}

impl<'a> Merger<'a, '_> {
    fn module(&self, place: Place) -> &'a Module {
        self.inputs[place.input].module
    }

    fn copy_roots(&mut self) {
        for &(input, kernel) in &self.symbols.kernels {
            let id = self.copy_root(Place { input, id: kernel.function });
            self.graph.kernels.push(id);
        }
        let exports = self.symbols.definitions.iter().filter(|_| self.options.library);
        let mut roots: Vec<Place> =
            exports.map(|&(input, symbol)| Place { input, id: symbol.id }).collect();
        // The host reaches these by name, whether or not a kernel does.
        for (input, LinkInput { module, .. }) in self.inputs.iter().enumerate() {
            let named = module.host_names().filter(|&(_, id)| module.is_linkable(id));
            roots.extend(named.map(|(_, id)| Place { input, id }));
        }
        for root in roots {
            let id = self.copy_root(root);
            self.graph.other_roots.push(id);
        }
    }

    fn copy_root(&mut self, root: Place) -> Id {
        let id = self.global(root).id();
        self.copy_pending();
        id
    }

    fn copy_pending(&mut self) {
        loop {
            if let Some(function) = self.pending_functions.pop_front() {
                self.copy_function(function);
            } else if let Some(target) = self.pending_decorations.pop_front() {
                self.copy_decorations(target);
            } else {
                return;
            }
        }
    }

    /// Makes the output's `id` the copy of `place`, with its decorations and its name.
    fn adopt(&mut self, place: Place, id: Id) -> Mapping {
        if self.map.get(place).is_decorated() {
            self.pending_decorations.push_back(place);
        }
        self.map.set(place, Mapping::original(id))
    }

    /// The words in `span` with each id replaced. The ids must be global, or already mapped.
    fn renumbered(&mut self, input: usize, span: Range<usize>) -> Vec<u32> {
        let module = self.inputs[input].module;
        let mut words = module.words[span.clone()].to_vec();
        for offset in module.id_words.within(span.clone()) {
            words[offset - span.start] =
                self.global(Place { input, id: module.words[offset] }).id();
        }
        words
    }
}
