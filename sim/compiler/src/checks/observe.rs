//! Shows the host the accesses that others can see, and for `race` the barriers that order them.

use rustc_hash::FxHashSet;
use zesim_contract::{Barrier, Probe, Space, WATCH_ACCESSES};
use zesim_control::{Check, Checks};

use super::intervals::undisturbed_reads;
use super::pass::{Pass, Pieces};
use super::survey::Ranges;
use crate::ir::{Function, Marker, Op, Value};

pub(super) fn instrument(function: Function, ranges: &Ranges, checks: Checks) -> Function {
    let undisturbed = checks.has(Check::Race).then(|| undisturbed_reads(&function));
    let undisturbed = undisturbed.unwrap_or_default();
    let mut observer = Observer { pass: Pass::new(function), ranges, checks, undisturbed };
    for block in observer.pass.out.func.block_ids() {
        observer.pass.open(block).into_iter().for_each(|value| observer.instruction(value));
    }
    observer.pass.out.func
}

struct Observer<'a> {
    pass: Pass,
    ranges: &'a Ranges,
    checks: Checks,
    undisturbed: FxHashSet<Value>,
}

impl Observer<'_> {
    fn instruction(&mut self, value: Value) {
        let (op, args) = self.pass.out.parts(value);
        if matches!(op, Op::Store { .. }) && self.is_observed(args[0]) {
            // The stores wait for the last, so that the host sees both the old bytes and the new.
            let stores = self.pass.pieces(value);
            if stores.insts.last() == Some(&value) {
                self.observe(stores.access, Some(&stores));
                stores.insts.iter().for_each(|&store| self.pass.keep(store));
            }
            return;
        }
        self.pass.keep(value);
        match op {
            Op::Barrier(barrier, place)
                if self.checks.has(Check::Race)
                    || barrier == Barrier::Copies && self.checks.has(Check::Usage) =>
            {
                let place = self.pass.out.func.tables.places[place as usize].clone();
                self.pass.probe(None, (Probe::Synchronise(barrier), place), &args);
            }
            _ if self.is_observed(value) => {
                let first = self.pass.makers(value).first().map(|&it| self.pass.out.func[it].op);
                if first.is_some_and(|op| !matches!(op, Op::Store { .. })) {
                    self.observe(value, None);
                }
            }
            _ => {}
        }
    }

    fn is_observed(&self, access: Value) -> bool {
        self.pass.marker(access).is_some_and(|marker| match marker.access.space {
            Some(Space::Local) => {
                self.checks.has(Check::Race) && !self.undisturbed.contains(&access)
            }
            Some(Space::Private) => false,
            _ => true,
        })
    }

    fn observe(&mut self, value: Value, stores: Option<&Pieces>) {
        let Some(Marker { access, place }) = self.pass.marker(value) else { return };
        let function = &self.pass.out.func;
        let [address, size, scope, semantics] = [0, 1, 3, 4].map(|at| function[value].args[at]);
        let stores = stores.filter(|it| it.address == address && self.checks.has(Check::Race));
        let mut operands = vec![value, address, size, scope, semantics];
        operands.extend(stores.iter().flat_map(|it| &it.insts).map(|&it| function[it].args[2]));
        let range = self.ranges.of(&access).filter(|_| access.space != Some(Space::Local));
        let is_wanted = range
            .filter(|_| !access.is_atomic)
            .map(|range| self.pass.is_watched(range, WATCH_ACCESSES));
        let stored = stores.map(|it| it.pieces.clone()).unwrap_or_default();
        self.pass.probe(is_wanted, (Probe::Observe { access, stored, range }, place), &operands);
    }
}
