//! Each check is a pass over a work-item's accesses and barriers, which adds what it needs to see.

mod bounds;

use zesim_contract::{ArgumentRange, Variant};
use zesim_control::Check;

use crate::ir::Function;

/// Takes the functions of one artifact in turn.
pub(crate) struct Instrumenter {
    variant: Variant,
    pub(crate) argument_ranges: Vec<ArgumentRange>,
    caches: usize,
}

impl Instrumenter {
    pub(crate) fn new(variant: Variant) -> Self {
        Self { variant, argument_ranges: Vec::new(), caches: 0 }
    }

    pub(crate) fn instrument(&mut self, mut function: Function) -> Function {
        if self.variant.checks.has(Check::Bounds) {
            function = bounds::instrument(function, &mut self.argument_ranges, &mut self.caches);
        }
        function
    }
}
