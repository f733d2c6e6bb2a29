//! What the checks must be told while the meaning of an instruction is still known.

use std::sync::Arc;

use zesim_contract::{Action, Barrier, Misuse, Object, Probe, Site, Space, UnsetVariable};
use zesim_control::Check;

use super::lowerer::Lowerer;
use crate::ir::{Binary, IntCC, Mirror, Op, Type, Value};

/// Each start of a variable's life fills its mirror, word by word.
const MIRRORED_BYTES: u64 = 1024;
const MIRRORED_FRAME: u64 = 32 << 10;

impl Lowerer<'_, '_> {
    pub(super) fn checks(&self, check: Check) -> bool {
        self.shared.variant.checks.has(check)
    }

    pub(super) fn probe_if(&mut self, condition: Value, probe: Probe, operands: &[Value]) {
        let site = Site { action: Action::Probe(probe), place: self.place() };
        let (site, condition) = (self.builder.func.new_site(site), self.builder.test(condition));
        self.builder.effect(Op::ServiceIf(site), &[&[condition], operands].concat());
    }

    /// `what` is an operation that every work-item of the sub-group must come to.
    pub(super) fn need_whole_sub_group(&mut self, what: &'static str) {
        if self.checks(Check::Usage) {
            let active = self.builder.emit(Op::Mask, Type::I64, &[]);
            let present = self.builder.present(self.shared.variant.lanes());
            let is_partial = self.builder.compare(IntCC::NotEqual, active, present);
            self.probe_if(is_partial, Probe::Misuse(Misuse::PartialSubGroup(what)), &[]);
        }
    }

    /// A `source` outside the sub-group is allowed: shifts name one at their edge.
    pub(super) fn check_shuffle(&mut self, source: Value) {
        if self.checks(Check::Usage) {
            let active = self.builder.emit(Op::Mask, Type::I64, &[]);
            let present = self.builder.present(self.shared.variant.lanes());
            let absent = self.builder.band_not(present, active);
            let from_source = self.builder.binary(Binary::ShrU, absent, source);
            let (is_absent, no) = (self.builder.band_imm(from_source, 1), self.word(0));
            let is_lane = self.builder.icmp_imm(IntCC::UnsignedLessThan, source, 64);
            let is_absent = self.builder.select(is_lane, is_absent, no);
            self.probe_if(is_absent, Probe::Misuse(Misuse::PartialSubGroup("shuffle")), &[]);
        }
    }

    /// All must name the same one of the `members`.
    pub(super) fn check_broadcast(&mut self, source: Value, members: Value) {
        if self.checks(Check::Usage) {
            let is_outside =
                self.builder.compare(IntCC::UnsignedGreaterThanOrEqual, source, members);
            self.probe_if(
                is_outside,
                Probe::Misuse(Misuse::BroadcastFromOutside),
                &[source, members],
            );
            let lane = self.first_lane();
            let first = self.shuffled(source, lane);
            let differs = self.builder.compare(IntCC::NotEqual, source, first);
            self.probe_if(differs, Probe::Misuse(Misuse::BroadcastFromSeveral), &[source, first]);
        }
    }

    /// Work-items that meet in an operation order their accesses as a barrier would.
    pub(super) fn mark_meeting(&mut self, barrier: Barrier) {
        if self.checks(Check::Race) {
            self.mark_group_barrier(barrier);
        }
    }

    pub(super) fn mark_group_barrier(&mut self, barrier: Barrier) {
        use spirv::MemorySemantics as Semantics;
        let spaces = Semantics::WORKGROUP_MEMORY | Semantics::CROSS_WORKGROUP_MEMORY;
        let order = [spirv::Scope::Workgroup as u32, spaces.bits()].map(|it| self.word(it.into()));
        let place = self.here();
        self.builder.effect(Op::Barrier(barrier, place), &order);
    }

    /// Makes room for the shadows of the small variables that only accesses name.
    pub(super) fn reserve_mirrors(&mut self) {
        if !self.checks(Check::Uninit) {
            return;
        }
        let tables = &mut self.builder.func.tables;
        for (offset, of) in self.frame.objects().to_vec() {
            let is_enclosed = || tables.enclosed.iter().any(|it| Arc::ptr_eq(it, &of));
            if of.size <= MIRRORED_BYTES && self.frame.size() < MIRRORED_FRAME && is_enclosed() {
                let size = of.size.next_multiple_of(8).max(8);
                let half = || Arc::new(Object { space: Space::Private, size, name: None });
                let halves = [(); 2].map(|()| (self.frame.reserve(size) - offset, half()));
                tables.enclosed.extend(halves.iter().map(|it| it.1.clone()));
                tables.mirrors.push(Mirror { of, halves });
            }
        }
    }

    /// The program branches on this value.
    pub(super) fn mark_decision(&mut self, value: Value) {
        if self.checks(Check::Uninit) {
            let place = self.here();
            self.builder.effect(Op::Decision(place), &[value]);
        }
    }

    /// What stands for each piece of a variable, or of a value, that nothing has set.
    pub(super) fn unset(&mut self, name: Option<String>) -> Op {
        if !self.checks(Check::Uninit) {
            return Op::Const(0);
        }
        let variable = UnsetVariable { name, place: self.place() };
        let variables = &mut self.builder.func.tables.unset_variables;
        variables.push(variable);
        Op::Unset(variables.len() as u32 - 1)
    }
}
