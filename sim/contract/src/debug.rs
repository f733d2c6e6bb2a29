//! What a debugger or a profiler must know about code, and what code keeps for a debugger.

use std::ops::Range;

use zesim_spirv::Id;
use zesim_spirv::debug::{Position, Step};

use crate::limits::GROUP_ITEMS;

/// How much of itself code shows to other tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exposure {
    Nothing,
    /// The code is the usual one, and its parts have names.
    Names,
    /// It can be stopped at each line for each work-item, and keeps its variables in memory.
    Source,
}

/// With [`Exposure::Source`] a kernel leaves this much of the machine stack unused. A debugger is
/// told that each bundle's frame lies at another byte of it, and so steps over the others' turns.
pub const STACK_GAP: i32 = GROUP_ITEMS as i32 + 16;

/// The part of the context that only code with [`Exposure::Source`] uses.
#[repr(C)]
pub struct Debugging {
    /// The lane whose variables the debugger shows. The user may change it.
    pub lane: u64,
    /// The lanes that run the line in hand, and those that a breakpoint there is yet to stop for.
    pub active: u64,
    pub unvisited: u64,
    /// The index in the group of the work-item that the user steps through.
    pub followed: u64,
    /// The address of an [`ItemIds`] for each work-item of the group.
    pub items: usize,
    /// Not zero if the code is to stop in the debugger after this request. After
    /// [`crate::Action::Untangle`], the address at which the context's bundle is to do that.
    pub pause: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ItemIds {
    pub linear: u64,
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub group: [u64; 3],
}

/// Empty with [`Exposure::Nothing`].
#[derive(Debug, Default)]
pub struct DebugMap {
    /// In order of their offsets.
    pub parts: Vec<Part>,
    /// From each offset on, the machine stack holds this many bytes more.
    pub stack_moves: Vec<(usize, i32)>,
    pub statics: Vec<Static>,
}

#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub kind: PartKind,
    pub offsets: Range<usize>,
    pub source: SourceMap,
    pub rows: Vec<Row>,
    /// The bytes between the private variables of neighbouring lanes.
    pub lane_stride: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    /// It is called, and has no frame.
    Stub,
    Scheduler,
    Kernel,
    Called,
}

/// Where a function's code comes from.
#[derive(Debug, Default)]
pub struct SourceMap {
    pub bodies: Vec<Body>,
    pub marks: Vec<Mark>,
    pub variables: Vec<Declared>,
}

/// One copy of a SPIR-V function. A caller comes before what is inlined into it.
#[derive(Debug)]
pub struct Body {
    pub module: usize,
    pub call: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub body: usize,
    pub position: Position,
}

/// The code from this offset on belongs to the mark of this index.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub offset: usize,
    pub mark: usize,
    /// Whether the line starts here.
    pub is_statement: bool,
}

/// A variable of the source, which `steps` lead to from an offset among a lane's variables.
#[derive(Debug)]
pub struct Declared {
    pub at: Mark,
    pub variable: Id,
    pub offset: u64,
    pub steps: Vec<Step>,
}

/// An `OpVariable` outside any function.
#[derive(Debug)]
pub struct Static {
    pub module: usize,
    pub id: Id,
    /// Its index among the module's variables.
    pub index: usize,
    /// Its offset in local memory, if that is where it is.
    pub local: Option<u64>,
}
