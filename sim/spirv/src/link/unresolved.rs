//! Explains the imports that are left: who needs each, and what may have been meant.

use super::graph::Graph;
use super::merge::Merged;
use super::problems::Quoted;
use super::resolve::SymbolTable;
use super::{LinkInput, LinkOptions, Unresolved};
use crate::builtins::is_unknown_spirv_name;
use crate::name_search::base_name;
use crate::near_miss::nearest;
use crate::{Id, Linkage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Looking for a near miss visits every name, so only the first few symbols get one.
const MOST_SUGGESTIONS: usize = 32;
const MOST_OTHER_INPUTS: usize = 3;

pub(super) fn explain(
    inputs: &[LinkInput],
    symbols: &SymbolTable,
    merged: &Merged,
    options: LinkOptions,
) -> Vec<Unresolved> {
    let is_missing = |symbol: &Symbol| match symbol.linkage {
        // No driver supplies it. A driver that links finds that out for itself.
        Linkage::BuiltIn => !options.allow_unresolved && is_unknown_spirv_name(symbol.name),
        // One that has a definition did not fit it, and has been reported.
        _ => !symbols.defines(symbol.name),
    };
    let missing: FxHashMap<Id, Symbol> =
        merged.imports.iter().copied().filter(|(_, symbol)| is_missing(symbol)).collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let graph = &merged.graph;
    let (paths, importers) = (graph.shortest_paths(), importers(graph, &missing));
    let kernels: FxHashSet<Id> = graph.kernels.iter().copied().collect();
    let mut reported = FxHashSet::default();
    let mut unresolved = Vec::new();
    for (id, symbol) in paths.reached().filter_map(|id| Some((id, missing.get(&id)?))) {
        if !reported.insert(symbol.name) {
            continue;
        }
        let path = paths.path_to(id);
        let users: Vec<_> =
            path[..path.len() - 1].iter().filter_map(|&id| graph.origin(id)).collect();
        let input = users.last().copied().or(graph.origin(id)).map_or(0, |place| place.input);
        let mut chain: Vec<_> =
            users.iter().map(|at| inputs[at.input].module.label(at.id)).collect();
        chain.dedup();
        let mut notes = Vec::from_iter(also_needed(inputs, importers.get(symbol.name), input));
        if unresolved.len() < MOST_SUGGESTIONS {
            notes.extend(suggestion(inputs, symbols, symbol.name));
        }
        unresolved.push(Unresolved {
            name: symbol.name.to_owned(),
            kind: symbol.kind,
            input: inputs[input].name.to_owned(),
            chain,
            needed_by_kernel: kernels.contains(&path[0]),
            notes,
        });
    }
    unresolved
}

/// For each missing name, the inputs whose kept code uses it.
fn importers<'a>(
    graph: &Graph,
    missing: &FxHashMap<Id, Symbol<'a>>,
) -> FxHashMap<&'a str, BTreeSet<usize>> {
    let mut importers: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
    for (user, used) in graph.uses() {
        if let Some((symbol, place)) = missing.get(used).zip(graph.origin(*user)) {
            importers.entry(symbol.name).or_default().insert(place.input);
        }
    }
    importers
}

fn also_needed(
    inputs: &[LinkInput],
    all: Option<&BTreeSet<usize>>,
    first: usize,
) -> Option<String> {
    let others = all?.iter().filter(|&&index| index != first);
    let names: Vec<&str> = others.map(|&index| inputs[index].name).collect();
    match names.split_at(names.len().min(MOST_OTHER_INPUTS)) {
        ([], _) => None,
        (shown, []) => Some(format!("also imported by {}", shown.join(", "))),
        (shown, more) => {
            Some(format!("also imported by {} and {} more", shown.join(", "), more.len()))
        }
    }
}

fn suggestion(inputs: &[LinkInput], symbols: &SymbolTable, name: &str) -> Option<String> {
    if let Some((input, _)) = symbols.kernels.iter().find(|(_, kernel)| kernel.name == name) {
        let input = inputs[*input].name;
        return Some(format!("{input} has a kernel of this name, but a kernel is not an export"));
    }
    let has_private = |input: &&LinkInput| {
        let module = input.module;
        let mut named = module.debug_names().filter(|(_, found)| found == name);
        named.any(|(id, _)| module.is_linkable(id) && module.symbol(id).is_none())
    };
    if let Some(input) = inputs.iter().find(has_private) {
        return Some(format!("{} defines this name, but does not export it", input.name));
    }
    let defined = || symbols.definitions.iter().map(|(_, symbol)| symbol.name);
    // Another overload, or the same function without `extern "C"`.
    let base = base_name(name);
    let identifier = base.rsplit("::").next().unwrap_or(&base);
    let overload = defined().find(|other| other.contains(identifier) && base_name(other) == base);
    let near = overload.or_else(|| nearest(name, defined()))?;
    let (input, _) = symbols.definitions.iter().find(|(_, symbol)| symbol.name == near)?;
    Some(format!("did you mean {}, defined in {}?", Quoted(near), inputs[*input].name))
}
