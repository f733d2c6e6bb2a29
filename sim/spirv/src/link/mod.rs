//! The static linker.

use crate::{Id, Module, ParseError, SymbolKind};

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

/// An import that is needed and that no input defines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("undefined {kind} `{name}`")]
pub struct Unresolved {
    pub name: String,
    pub kind: SymbolKind,
    /// The first input that needs it.
    pub input: String,
    /// Mangled names, from a kernel or an export to the function or variable that uses it.
    pub chain: Vec<String>,
    /// False if only exports reach it.
    pub needed_by_kernel: bool,
}

/// An import and a definition of the same name that do not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` does not match its definition")]
pub struct Mismatch {
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkProblem {
    #[error(transparent)]
    Unresolved(Box<Unresolved>),
    #[error(transparent)]
    Mismatch(Box<Mismatch>),
    #[error("duplicate symbol `{name}`")]
    DuplicateSymbol { name: String, inputs: [String; 2] },
    #[error("duplicate kernel `{name}`")]
    DuplicateKernel { name: String, inputs: [String; 2] },
    #[error("there is nothing to link")]
    NoInputs,
}

/// Everything that is wrong with a link. It displays as a log, one problem after another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problems:?}")]
pub struct LinkError {
    pub problems: Vec<LinkProblem>,
}

/// Merges `inputs` into one module, leaving out what nothing reaches.
pub fn link(_inputs: &[LinkInput], _options: LinkOptions) -> Result<Linked, LinkError> {
    todo!()
}

/// Checks that the symbol `export` can stand for the symbol `import`, as the static linker does.
pub fn check_binding(
    _importer: LinkInput,
    _import: Id,
    _exporter: LinkInput,
    _export: Id,
) -> Result<(), Box<Mismatch>> {
    todo!()
}
