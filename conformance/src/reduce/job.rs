//! What a reduction is given.

use crate::harness::Target;
use crate::notice::{Listener, Notice};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Reduction<'a> {
    pub target: &'a Target,
    /// Our own driver, which tells a driver's bug from a mistake in the case.
    pub simulator: &'a Path,
    pub listener: Listener<'a>,
    /// Once this is set, the smallest case so far is written.
    pub interrupted: &'a AtomicBool,
}

impl Reduction<'_> {
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub(super) fn tell(&self, notice: Notice) {
        (self.listener)(notice);
    }
}
