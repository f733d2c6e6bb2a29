//! Each check is a pass over a work-item's accesses and barriers, which adds what it needs to see.

mod align;
mod bounds;
mod intervals;
mod mirror;
mod observe;
mod pass;
mod propagate;
mod survey;
mod uninit;

use zesim_contract::{Survey, Variant};
use zesim_control::Check;

use crate::ir::Function;

/// Takes the functions of one artifact in turn.
pub(crate) struct Instrumenter {
    variant: Variant,
    pub(crate) survey: Survey,
    caches: usize,
}

impl Instrumenter {
    pub(crate) fn new(variant: Variant) -> Self {
        Self { variant, survey: Survey::default(), caches: 0 }
    }

    pub(crate) fn instrument(&mut self, mut function: Function) -> Function {
        let checks = self.variant.checks;
        let has = |check| checks.has(check);
        if ![Check::Bounds, Check::Uninit, Check::Align].into_iter().any(has) && !observes(has) {
            return function;
        }
        let ranges = survey::add(&mut self.survey, &function);
        if has(Check::Bounds) {
            function = bounds::instrument(function, &ranges, &mut self.caches);
        }
        if has(Check::Uninit) {
            function = uninit::instrument(function, &ranges);
        }
        if has(Check::Align) {
            function = align::instrument(function);
        }
        if observes(has) {
            function = observe::instrument(function, &ranges, checks);
        }
        function
    }
}

fn observes(has: impl Fn(Check) -> bool) -> bool {
    [Check::Race, Check::Order, Check::Usage].into_iter().any(has)
}
