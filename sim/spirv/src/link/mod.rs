//! The static linker.
//!
//! | Phase | File |
//! |---|---|
//! | Bind each import to a definition, and check that they fit | `resolve`, `binding` |
//! | Copy what the roots reach, giving it new ids | `merge` |
//! | Work out call chains and entry-point interfaces | `graph`, `unresolved` |
//! | Join the sections | `output` |

mod binding;
mod graph;
mod merge;
mod output;
mod problems;
mod resolve;
mod types;
mod unresolved;

pub use binding::check_binding;
pub use problems::{LinkError, LinkProblem, Mismatch, Quoted, Unresolved};

use crate::{Id, Module, ParseError, demangle};

/// A module, and what messages call it.
#[derive(Clone, Copy, Debug)]
pub struct LinkInput<'a> {
    pub name: &'a str,
    pub module: &'a Module,
}

/// A driver sets both options, and reads [`Linked::unresolved`].
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkOptions {
    /// Keep the exports, and what they reach, as well as the kernels.
    pub library: bool,
    /// Leave an import that no input defines in the output, instead of failing.
    pub allow_unresolved: bool,
}

#[derive(Clone, Debug)]
pub struct Linked {
    words: Vec<u32>,
    /// The imports that are left in the output, apart from built-ins.
    pub unresolved: Vec<Unresolved>,
}

impl Linked {
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// Fails only if the output is past one of the [`limits`](crate::limits).
    pub fn to_module(&self) -> Result<Module, ParseError> {
        Module::from_words(self.words.clone())
    }
}

/// An id in one of the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    input: usize,
    id: Id,
}

impl Place {
    /// Another id in the same input.
    fn with(self, id: Id) -> Self {
        Self { id, ..self }
    }
}

/// Merges `inputs` into one module, leaving out what nothing reaches. The same inputs in the same
/// order give the same bytes.
pub fn link(inputs: &[LinkInput], options: LinkOptions) -> Result<Linked, LinkError> {
    let (symbols, mut problems) = resolve::resolve(inputs)?;
    let merged = merge::merge(inputs, &symbols, options);
    let unresolved = unresolved::explain(inputs, &symbols, &merged, options);
    problems.extend(merged.problems);
    if !options.allow_unresolved {
        problems.extend(unresolved.iter().cloned().map(Box::new).map(LinkProblem::Unresolved));
    }
    if !problems.is_empty() {
        return Err(LinkError { problems });
    }
    Ok(Linked { words: merged.output.finish(), unresolved })
}

/// One step on the way from a kernel or an export to a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChainLink {
    /// The mangled name of a function or variable.
    pub name: String,
    pub input: String,
}

/// The shortest chain of uses that keeps `symbol` in a link, ending at the symbol itself, or
/// `None` if nothing reaches it. The name may be mangled or demangled, with or without parameters.
pub fn why_kept(
    inputs: &[LinkInput],
    options: LinkOptions,
    symbol: &str,
) -> Result<Option<Vec<ChainLink>>, LinkError> {
    let (symbols, _) = resolve::resolve(inputs)?;
    let merged = merge::merge(inputs, &symbols, options);
    let paths = merged.graph.shortest_paths();
    let step = |place: Place| {
        let input = inputs[place.input];
        ChainLink { name: input.module.label(place.id), input: input.name.to_owned() }
    };
    let is_wanted = |name: &str| {
        name == symbol || demangle(name) == symbol || unresolved::base_name(name) == symbol
    };
    let mut reached = paths.reached().filter_map(|id| Some((id, merged.graph.origin(id)?)));
    Ok(reached.find(|&(_, place)| is_wanted(&step(place).name)).map(|(id, _)| {
        let path = paths.path_to(id).into_iter().filter_map(|id| merged.graph.origin(id));
        let mut chain: Vec<ChainLink> = path.map(step).collect();
        chain.dedup();
        chain
    }))
}
