//! The static linker.
//!
//! | Phase | File |
//! |---|---|
//! | Bind each import to a definition, and check that they fit | `resolve`, `binding`, `same_code` |
//! | Copy what the roots reach, giving it new ids | `merge` |
//! | Work out call chains and entry-point interfaces | `graph`, `unresolved` |
//! | Join the sections | `output` |

mod binding;
mod graph;
mod input;
mod merge;
mod output;
mod problems;
mod resolve;
mod same_code;
mod types;
mod unresolved;
mod why;

pub use binding::check_binding;
pub use input::{LinkInput, LinkOptions};
pub use problems::{LinkError, LinkProblem, Mismatch, Quoted, Unresolved};
pub use why::{ChainLink, why_kept};

use crate::{Module, ParseError};
use input::Place;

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

/// Merges `inputs` into one module, leaving out what nothing reaches. The same inputs in the same
/// order give the same bytes.
pub fn link(inputs: &[LinkInput], options: LinkOptions) -> Result<Linked, LinkError> {
    let (symbols, mut problems) = resolve::resolve(inputs, options)?;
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
