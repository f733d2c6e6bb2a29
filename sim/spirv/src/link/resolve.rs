//! Chooses the definition of each name, and binds the imports and spare copies to it.

use super::input::MOST_IDS;
use super::same_code::are_same;
use super::{LinkError, LinkInput, LinkOptions, LinkProblem, Place, check_binding};
use crate::environment::addressing_name;
use crate::{Kernel, Linkage, Module, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

#[derive(Default)]
pub(super) struct SymbolTable<'a> {
    /// The chosen definitions with their inputs, in the order in which names were first defined.
    pub definitions: Vec<(usize, Symbol<'a>)>,
    /// From an import or a spare copy to the chosen definition.
    pub bindings: FxHashMap<Place, Place>,
    pub kernels: Vec<(usize, Kernel<'a>)>,
    by_name: FxHashMap<&'a str, usize>,
}

/// Fails if the inputs cannot be merged at all. Other problems come back beside the table, so
/// that one log can also name the missing symbols.
pub(super) fn resolve<'a>(
    inputs: &[LinkInput<'a>],
    options: LinkOptions,
) -> Result<(SymbolTable<'a>, Vec<LinkProblem>), LinkError> {
    let problems = check_inputs(inputs);
    if !problems.is_empty() {
        return Err(LinkError { problems });
    }
    let symbols: Vec<(usize, Symbol)> = (inputs.iter().enumerate())
        .flat_map(|(index, input)| input.module.symbols().map(move |symbol| (index, symbol)))
        .collect();
    let mut resolver =
        Resolver { inputs, table: SymbolTable::default(), copies: FxHashSet::default(), problems };
    resolver.choose_kernels(options);
    for &(input, symbol) in symbols.iter().filter(|(_, symbol)| symbol.linkage.is_definition()) {
        resolver.define(input, symbol);
    }
    for &(input, symbol) in &symbols {
        resolver.bind(input, symbol);
    }
    Ok((resolver.table, resolver.problems))
}

fn check_inputs(inputs: &[LinkInput]) -> Vec<LinkProblem> {
    let Some(first) = inputs.first() else { return vec![LinkProblem::NoInputs] };
    if inputs.iter().map(|input| u64::from(input.module.id_bound())).sum::<u64>() > MOST_IDS.into()
    {
        return vec![LinkProblem::TooManyIds { limit: MOST_IDS }];
    }
    let foreign = inputs.iter().filter_map(|input| {
        let cause = input.module.check_kernel_dialect().err()?;
        Some(LinkProblem::Environment { input: input.name.to_owned(), cause })
    });
    let mut problems: Vec<LinkProblem> = foreign.collect();
    let addressing = |input: &LinkInput| input.module.memory_model()[0];
    if problems.is_empty()
        && let Some(other) = inputs.iter().find(|other| addressing(other) != addressing(first))
    {
        problems.push(LinkProblem::AddressingModels {
            models: [first, other].map(|input| addressing_name(addressing(input))),
            inputs: [first, other].map(|input| input.name.to_owned()),
        });
    }
    problems
}

struct Resolver<'a, 'b> {
    inputs: &'b [LinkInput<'a>],
    table: SymbolTable<'a>,
    /// The kernels that an earlier input has too, each with its own input.
    copies: FxHashSet<(usize, &'a str)>,
    problems: Vec<LinkProblem>,
}

impl<'a> Resolver<'a, '_> {
    fn names(&self, inputs: [usize; 2]) -> [String; 2] {
        inputs.map(|index| self.inputs[index].name.to_owned())
    }

    fn choose_kernels(&mut self, options: LinkOptions) {
        let mut first_seen = FxHashMap::default();
        for (index, input) in self.inputs.iter().enumerate() {
            for kernel in input.module.kernels() {
                match first_seen.entry(kernel.name) {
                    Entry::Vacant(entry) => {
                        self.table.kernels.push(*entry.insert((index, kernel)));
                    }
                    Entry::Occupied(entry) => {
                        let (earlier, original) = *entry.get();
                        let first = self.inputs[earlier].module;
                        if is_link_once(first, original) && is_link_once(input.module, kernel) {
                            continue;
                        }
                        let (name, inputs) = (kernel.name.into(), self.names([earlier, index]));
                        if !options.merge_kernels {
                            self.problems.push(LinkProblem::DuplicateKernel { name, inputs });
                        } else if are_same([first, input.module], [original, kernel]) {
                            self.copies.insert((index, kernel.name));
                        } else {
                            self.problems.push(LinkProblem::DifferentKernels { name, inputs });
                        }
                    }
                }
            }
        }
    }

    fn define(&mut self, input: usize, symbol: Symbol<'a>) {
        let definitions = &mut self.table.definitions;
        let slot = *self.table.by_name.entry(symbol.name).or_insert(definitions.len());
        match (definitions.get(slot).copied(), symbol.linkage) {
            (None, _) => definitions.push((input, symbol)),
            (Some(_), Linkage::LinkOnce) => {}
            (Some(_), _) if self.copies.contains(&(input, symbol.name)) => {}
            (Some((_, chosen)), _) if chosen.linkage == Linkage::LinkOnce => {
                definitions[slot] = (input, symbol);
            }
            // The function behind a duplicate kernel has the kernel's name; one report is enough.
            (Some(_), _)
                if self.inputs[input].module.kernels().any(|k| k.name == symbol.name)
                    && !self.problems.is_empty() => {}
            (Some((earlier, _)), _) => {
                let (name, inputs) = (symbol.name.to_owned(), self.names([earlier, input]));
                self.problems.push(LinkProblem::DuplicateSymbol { name, inputs });
            }
        }
    }

    fn bind(&mut self, input: usize, symbol: Symbol<'a>) {
        let Some(&slot) = self.table.by_name.get(symbol.name) else { return };
        let (owner, chosen) = self.table.definitions[slot];
        let (from, to) = (Place { input, id: symbol.id }, Place { input: owner, id: chosen.id });
        let is_copy = self.copies.contains(&(input, symbol.name));
        if from == to || (symbol.linkage == Linkage::Export && !is_copy) {
            return;
        }
        match check_binding(self.inputs[input], symbol.id, self.inputs[owner], chosen.id) {
            Ok(()) => drop(self.table.bindings.insert(from, to)),
            Err(mismatch) => self.problems.push(LinkProblem::Mismatch(mismatch)),
        }
    }
}

impl SymbolTable<'_> {
    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }
}

/// Whether the kernel, or the function of the same name that it wraps, is `LinkOnceODR`.
fn is_link_once(module: &Module, kernel: Kernel) -> bool {
    module.exports().any(|symbol| {
        symbol.linkage == Linkage::LinkOnce
            && (symbol.id == kernel.function || symbol.name == kernel.name)
    })
}
