//! A module's kernels, exports and imports, and what reaches what.

use crate::instruction::string_bytes;
use crate::module::AnnotationEntry;
use crate::{Id, Module, Op, grammar, is_builtin};
use rustc_hash::FxHashMap;
use spirv::{Decoration, ExecutionModel, LinkageType};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel<'a> {
    pub name: &'a str,
    pub function: Id,
}

/// A function or a variable with a linkage name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub id: Id,
    pub kind: SymbolKind,
    pub linkage: Linkage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Variable,
}

impl fmt::Display for SymbolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Function => "function",
            Self::Variable => "variable",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// The one definition of its name.
    Export,
    /// A definition of which any copy will do: `LinkOnceODR`, or a `spirv.llvm_*` helper.
    LinkOnce,
    /// A declaration that another module must define.
    Import,
    /// A declaration that the driver supplies, so it is never unresolved.
    BuiltIn,
}

impl Linkage {
    pub fn is_definition(self) -> bool {
        matches!(self, Self::Export | Self::LinkOnce)
    }
}

/// An import, and the shortest path to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NeededImport<'a> {
    pub symbol: Symbol<'a>,
    /// Mangled names, from the root to the function or variable that uses the import.
    pub chain: Vec<String>,
}

/// A symbol's name, which the reader has checked to be UTF-8.
fn checked_name(words: &[u32]) -> &str {
    str::from_utf8(string_bytes(words)).unwrap_or_default()
}

impl Module {
    /// The kernels, in the order of their entry points.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel<'_>> {
        let entries = self.entry_points.iter().map(|&at| self.instruction_at(at).operands());
        entries
            .filter(|operands| operands[0] == ExecutionModel::Kernel as u32)
            .map(|operands| Kernel { name: checked_name(&operands[2..]), function: operands[1] })
    }

    /// Every function and variable with a linkage name, in the order of their ids.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        let mut previous = 0;
        let symbols = self.annotations.iter().filter_map(|entry| self.symbol_from(entry));
        // Some translators repeat a decoration.
        symbols.filter(move |symbol| std::mem::replace(&mut previous, symbol.id) != symbol.id)
    }

    /// The definitions that other modules can link to.
    pub fn exports(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.symbols().filter(|symbol| symbol.linkage.is_definition())
    }

    /// The declarations that other modules must define, used or not. Built-ins are left out.
    pub fn imports(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.symbols().filter(|symbol| symbol.linkage == Linkage::Import)
    }

    pub fn symbol(&self, id: Id) -> Option<Symbol<'_>> {
        let first = self.annotations.partition_point(|entry| entry.target < id);
        let mut entries = self.annotations[first..].iter().take_while(|entry| entry.target == id);
        entries.find_map(|entry| self.symbol_from(entry))
    }

    fn symbol_from(&self, entry: &AnnotationEntry) -> Option<Symbol<'_>> {
        let annotation = self.annotation(entry);
        if annotation.decoration != Decoration::LinkageAttributes as u32
            || annotation.operands.last() == Some(&crate::grammar::INTERNAL_LINKAGE)
        {
            return None;
        }
        let (id, name) = (entry.target, checked_name(annotation.operands));
        let kind = match self.defined(id).op() {
            Op::Function => SymbolKind::Function,
            _ => SymbolKind::Variable,
        };
        let linkage = match LinkageType::from_u32(*annotation.operands.last()?) {
            // LLVM's `available_externally` arrives like this, and its body is as good as any.
            Some(LinkageType::Import) if self.function(id).is_some_and(|f| !f.is_declaration()) => {
                return None;
            }
            Some(LinkageType::Import) => {
                let supplied =
                    self.decoration(id, Decoration::BuiltIn).is_some() || is_builtin(name);
                if supplied { Linkage::BuiltIn } else { Linkage::Import }
            }
            // The translator writes the same helper into each module that uses an intrinsic.
            Some(LinkageType::Export) if !name.starts_with("spirv.llvm_") => Linkage::Export,
            _ => Linkage::LinkOnce,
        };
        Some(Symbol { name, id, kind, linkage })
    }

    /// The variables that the host can look up by a name of their own, with that name.
    pub fn host_names(&self) -> impl Iterator<Item = (&str, Id)> {
        self.annotations.iter().filter_map(|entry| {
            let annotation = self.annotation(entry);
            let numbers = [Decoration::HostAccessINTEL as u32, grammar::DRAFT_HOST_ACCESS];
            let named = numbers.contains(&annotation.decoration);
            named.then(|| (checked_name(&annotation.operands[1..]), entry.target))
        })
    }

    /// The best name for a function or variable in a message, still mangled.
    pub fn label(&self, id: Id) -> String {
        let kernel = || self.kernels().find(|kernel| kernel.function == id).map(|k| k.name);
        match self.symbol(id).map(|symbol| symbol.name).or_else(kernel) {
            Some(name) => name.to_owned(),
            None => self.debug_name(id).map_or_else(|| format!("%{id}"), Cow::into_owned),
        }
    }

    /// The imports that the functions and variables in `roots` reach. Built-ins are left out.
    pub fn needed_imports(&self, roots: impl IntoIterator<Item = Id>) -> Vec<NeededImport<'_>> {
        if self.imports().next().is_none() {
            return Vec::new();
        }
        let mut queue: VecDeque<Id> =
            roots.into_iter().filter(|&id| self.definition(id).is_some()).collect();
        let mut users: FxHashMap<Id, Option<Id>> = queue.iter().map(|&id| (id, None)).collect();
        while let Some(user) = queue.pop_front() {
            for id in self.references(user) {
                if let Entry::Vacant(entry) = users.entry(id) {
                    entry.insert(Some(user));
                    queue.push_back(id);
                }
            }
        }
        let reached = self.imports().filter_map(|symbol| Some((symbol, *users.get(&symbol.id)?)));
        reached
            .map(|(symbol, user)| {
                let path = std::iter::successors(user, |id| users[id]);
                let named = path.filter(|&id| !grammar::is_constant(self.defined(id).op()));
                NeededImport { symbol, chain: chain_from_root(named.map(|id| self.label(id))) }
            })
            .collect()
    }

    /// The functions, variables and constants that a function or a global value uses.
    fn references(&self, id: Id) -> impl Iterator<Item = Id> {
        let definition = self.defined(id);
        let span = self.function(id).map_or(definition.offset()..definition.end(), |f| f.span());
        self.ids_in(span.clone()).filter(move |&id| {
            !span.contains(&(self.definitions[id as usize] as usize)) && {
                let op = self.defined(id).op();
                op == Op::Function || grammar::is_variable(op) || grammar::is_constant(op)
            }
        })
    }
}

/// Turns a path that ends at its root around. A kernel's wrapper and body count as one step.
pub(crate) fn chain_from_root(path: impl Iterator<Item = String>) -> Vec<String> {
    let mut chain: Vec<String> = path.collect();
    chain.reverse();
    chain.dedup();
    chain
}

/// The C++ spelling of a mangled name. Any other name is returned as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    let demangled = || {
        let text = cpp_demangle::Symbol::new(name).ok()?.demangle().ok()?;
        // SYCL names a kernel after the type-information string of its name type.
        Some(text.strip_prefix("typeinfo name for ").map(str::to_owned).unwrap_or(text))
    };
    name.starts_with("_Z").then(demangled).flatten().map_or(Cow::Borrowed(name), Cow::Owned)
}
