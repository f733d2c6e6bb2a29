//! The code of one work-item: Cranelift's IR, in which calls stand for what a later phase fills in.

use std::sync::Arc;

use cranelift_codegen::ir::{Function, Inst, InstructionData};

use crate::image::debug::Place;
use crate::run::{Collective, Layout, Site};

/// The work-items that wait for each other at a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    WorkGroup,
    SubGroup,
}

/// A point where a work-item stops, so that others can catch up.
#[derive(Clone)]
pub(crate) struct Cut {
    pub(crate) scope: Scope,
    /// What turns the work-items' arguments into their results, all of them `I64`.
    pub(crate) collective: Option<Collective>,
    pub(crate) place: Option<Arc<Place>>,
}

#[derive(Clone)]
pub(crate) enum Pseudo {
    /// The work-item's index in its group.
    Item,
    LocalId(usize),
    /// The address at this offset in the private frame.
    Private(u64),
    /// Checks the access of an address, a size and the base that the address came from.
    Check(Arc<Site>),
    /// Has the host act on three values; it may stop the work-item. Its result is optional.
    Service(Arc<Site>),
    /// Calls the address in the first argument with the rest.
    Call(Arc<Site>),
    Cut(Cut),
}

/// A function whose first parameter is the worker's context.
pub(crate) struct Body {
    pub(crate) function: Function,
    /// Indexed by the function reference of the call.
    pub(crate) pseudos: Vec<Pseudo>,
    /// Indexed by the source location of a branch.
    pub(crate) places: Vec<Arc<Place>>,
    pub(crate) frame: Arc<Layout>,
    /// Whether an atomic operation is a load and a store, between which no other work-item may run.
    pub(crate) updates_in_steps: bool,
}

impl Body {
    pub(crate) fn pseudo(&self, inst: Inst) -> Option<&Pseudo> {
        match self.function.dfg.insts[inst] {
            InstructionData::Call { func_ref, .. } => self.pseudos.get(func_ref.as_u32() as usize),
            _ => None,
        }
    }

    pub(crate) fn cut(&self, inst: Inst) -> Option<&Cut> {
        match self.pseudo(inst)? {
            Pseudo::Cut(cut) => Some(cut),
            _ => None,
        }
    }
}
