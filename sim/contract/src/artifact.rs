//! Machine code that can be loaded at any address, with all that the runtime must know about it.

use std::sync::Arc;

use crate::debug::DebugMap;
use crate::kernel::Variant;
use crate::object::Layout;
use crate::place::Place;
use crate::probe::UnsetVariable;
use crate::site::{Request, Signature};

/// A kernel or a function, compiled with everything that it calls by name.
#[derive(Debug)]
pub struct Artifact {
    pub variant: Variant,
    /// It must be loaded at a multiple of 64.
    pub code: Vec<u8>,
    /// For a kernel, `extern "C" fn(context)`, which runs the groups that the context names.
    pub entry: usize,
    /// Where a bundle starts the kernel.
    pub start: usize,
    /// Where a bundle gives up its turn at once.
    pub pass: usize,
    /// Where the entry after the last bundle resumes.
    pub round_end: usize,
    pub signature: Signature,
    pub relocations: Vec<Relocation>,
    pub requests: Vec<Request>,
    pub cuts: Vec<Cut>,
    /// In order of their offsets.
    pub calls: Vec<CallSite>,
    /// The kernel's or the root's comes first.
    pub frames: Vec<Frame>,
    /// The bytes that the frames of nested calls can take, unless they recurse or go by pointer.
    pub stack_bytes: Option<u64>,
    pub local: Layout,
    pub survey: Survey,
    pub debug: DebugMap,
}

/// What the checks know of the code before it runs.
#[derive(Debug, Default)]
pub struct Survey {
    /// What the first of the context's ranges are to hold throughout a launch.
    pub argument_ranges: Vec<ArgumentRange>,
    /// Whether it may write global memory through a pointer that is none of those.
    pub writes_anywhere: bool,
    pub has_atomics: bool,
    pub unset_variables: Vec<UnsetVariable>,
}

/// The memory that a pointer among the arguments leads into, if it may be accessed in this way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentRange {
    pub offset: u64,
    pub writes: bool,
}

/// Eight bytes of the code that are to hold an address.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: usize,
    pub import: Import,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// Its index among the modules that the compiler was given.
    pub module: usize,
    pub symbol: Symbol,
}

/// By its index in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Variable(usize),
    Function(usize),
}

/// A point where a bundle stops, and the next one runs.
#[derive(Clone, Debug)]
pub struct Cut {
    pub kind: CutKind,
    pub place: Place,
    /// The offset at which the bundle goes on.
    pub resume: usize,
    /// The offset at which a bundle that waits here stops in a debugger, in code for one.
    pub pause: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CutKind {
    Barrier,
    /// A barrier that one lane comes to for its whole bundle, in `invoke_simd`.
    Delegated,
    /// A work-group operation.
    Collective,
    /// A loop may be waiting for another bundle.
    Schedule,
}

#[derive(Clone, Debug)]
pub struct CallSite {
    pub return_offset: usize,
    pub place: Place,
}

/// A header, each lane's private variables, and then spilled values.
#[derive(Clone, Debug)]
pub struct Frame {
    pub variables: Arc<Layout>,
    pub bytes: u64,
}
