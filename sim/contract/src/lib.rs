//! What generated code and the runtime agree on.
//!
//! Code runs one *bundle* at a time: the work-items of a sub-group, each in a *lane*. It finds its
//! ids and arguments in a [`Context`], and reaches the host only through numbered [`Request`]s.

#![forbid(unsafe_code)]

mod access;
mod artifact;
pub mod context;
pub mod debug;
mod float;
mod image;
mod kernel;
pub mod limits;
mod object;
mod place;
mod probe;
mod routine;
mod site;

pub use access::{Access, AccessKind, Provenance};
pub use artifact::{
    ArgumentRange, Artifact, CallSite, Cut, CutKind, Frame, Import, Relocation, Survey, Symbol,
};
pub use context::{Bundle, Context};
pub use float::{FloatFormat, FloatMode, Rounding};
pub use image::{ImageAction, LiteralSampler, Lookup};
pub use kernel::{Interface, LINEAR_ID_BITS, Parameter, Target, Variant};
pub use object::{FRAME_ALIGNMENT, Layout, Object, Space, distance};
pub use place::{Line, Place};
pub use probe::{
    Barrier, COMPUTED, Misuse, Piece, Probe, TAGGED, Tag, UnsetVariable, Use, WATCH_ACCESSES,
    WATCH_SHADOW, tag,
};
pub use routine::{Basic, Routine};
pub use site::{Action, Operand, PRINTED, PrintOperand, Request, Signature, Site, Vector};
