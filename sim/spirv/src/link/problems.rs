//! What can be wrong with a link, and how it is worded.

use crate::{EnvironmentError, SymbolKind, demangle};
use std::fmt;

/// Everything that is wrong with a link. It displays as a log, one `error:` after another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LinkError {
    pub problems: Vec<LinkProblem>,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.problems.iter().map(|p| format!("error: {p}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkProblem {
    #[error(transparent)]
    Unresolved(Box<Unresolved>),
    #[error(transparent)]
    Mismatch(Box<Mismatch>),
    #[error("duplicate symbol {}{}", Quoted(.name), defined_in(.inputs))]
    DuplicateSymbol { name: String, inputs: [String; 2] },
    #[error("duplicate kernel {}{}", Quoted(.name), defined_in(.inputs))]
    DuplicateKernel { name: String, inputs: [String; 2] },
    #[error(
        "duplicate kernel {}{}\n  the two differ: give each its own name, or compile both alike",
        Quoted(.name), defined_in(.inputs)
    )]
    DifferentKernels { name: String, inputs: [String; 2] },
    #[error("{input}: {cause}")]
    Environment { input: String, cause: EnvironmentError },
    #[error(
        "the addressing models differ: {} uses {}, but {} uses {}",
        .inputs[0], .models[0], .inputs[1], .models[1]
    )]
    AddressingModels { models: [String; 2], inputs: [String; 2] },
    #[error(
        "the initializer of {} leads back to it through {input}, which one module cannot express",
        Quoted(.name)
    )]
    CyclicInitializer { name: String, input: String },
    #[error("kernel {} uses more variables than one OpEntryPoint can list", Quoted(.name))]
    InterfaceTooLong { name: String },
    #[error("the inputs have more than {limit} ids in all")]
    TooManyIds { limit: u32 },
    #[error("there is nothing to link")]
    NoInputs,
}

fn defined_in([first, second]: &[String; 2]) -> String {
    format!("\n  defined in {first}\n  defined again in {second}")
}

/// A name as it was written in the source, then as it is in the module if that differs.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match demangle(self.0) {
            plain if plain == self.0 => write!(f, "`{plain}`"),
            plain => write!(f, "`{plain}` ({})", self.0),
        }
    }
}

/// An import that is needed and that no input defines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Unresolved {
    pub name: String,
    pub kind: SymbolKind,
    /// The input that needs it at the end of `chain`.
    pub input: String,
    /// Mangled names, from a kernel or an export to the function or variable that uses it.
    pub chain: Vec<String>,
    /// False if only exports reach it.
    pub needed_by_kernel: bool,
    /// Other inputs that need it, and what may have been meant.
    pub notes: Vec<String>,
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = if self.needed_by_kernel { "kernel" } else { "export" };
        write!(f, "unresolved {} {}", self.kind, Quoted(&self.name))?;
        write!(f, "\n  imported by {}\n  needed by {root} ", self.input)?;
        for step in &self.chain {
            write!(f, "{} -> ", demangle(step))?;
        }
        f.write_str(&demangle(&self.name))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}

/// An import and a definition of the same name that do not fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "type mismatch for {}: {reason}\n  declared in {importer} as {imported}\n  \
     defined in {exporter} as {exported}",
    Quoted(.name)
)]
pub struct Mismatch {
    pub name: String,
    pub reason: String,
    pub importer: String,
    /// The signature that `importer` expects.
    pub imported: String,
    pub exporter: String,
    pub exported: String,
}
