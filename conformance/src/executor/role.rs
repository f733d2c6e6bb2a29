//! The two processes of a case, and what passes between them.

use crate::Verdict;
use crate::case::{Element, Hex};
use crate::client::IpcHandle;
use serde::{Deserialize, Serialize};
use std::os::fd::RawFd;

/// What the second process needs besides the case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handover {
    /// The index of the `peer` step.
    pub(crate) step: usize,
    pub(super) shared: Vec<Shared>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Shared {
    pub(super) name: String,
    pub(super) handle: Hex,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Kind {
    Memory { device: usize, element: Element },
    Pool { events: Vec<String> },
}

/// Runs the second process, which inherits these descriptors, to its end.
type RunSecond<'a> = dyn Fn(&Handover, &[RawFd]) -> Result<Verdict, String> + 'a;

/// Which process of a case this is.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    First(&'a RunSecond<'a>),
    Second(&'a Handover),
}

impl Shared {
    pub(super) fn handle(&self) -> IpcHandle {
        self.handle.0.as_slice().try_into().unwrap_or([0; _])
    }

    /// Intel's drivers put one first, and for years wanted it passed on.
    pub(super) fn descriptor(&self) -> RawFd {
        RawFd::from_ne_bytes(self.handle().as_chunks().0[0])
    }
}
