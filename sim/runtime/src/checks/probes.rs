//! Hands each request of an optional check to its owner, and tells them where groups begin and end.

use zesim_contract::{Barrier, Probe};
use zesim_control::Check;

use crate::operands::Call;
use crate::worker::Worker;

impl Worker<'_> {
    #[inline]
    pub(crate) fn probe(&self, call: &Call<'_>, probe: &Probe) {
        match probe {
            Probe::Observe { access, stored, range } => {
                if self.job.checks(Check::Race) {
                    self.look_for_races(call, access, stored);
                }
                self.observe(call, access, *range);
            }
            &Probe::Synchronise(barrier) => {
                if barrier == Barrier::Copies {
                    self.end_copies();
                }
                if self.job.checks(Check::Race) {
                    self.synchronise(call, barrier);
                }
            }
            Probe::StartCopy => self.start_copy(call),
            Probe::Misaligned(access) => self.misaligned(call, access),
            &Probe::Misuse(misuse) => self.misuse(call, misuse),
            Probe::ReadShadow(pieces) => self.read_shadow(call, pieces),
            Probe::WriteShadow(pieces) => self.write_shadow(call, pieces),
            Probe::Unset => self.unset_variable(call),
            &Probe::Use(used) => self.use_unset(call, used),
        }
    }

    /// Whether a check or a debugger must be told of each group.
    pub(crate) fn follows_groups(&self) -> bool {
        let starts_copy = |it: &zesim_contract::Request| {
            matches!(it.site.action, zesim_contract::Action::Probe(Probe::StartCopy))
        };
        self.is_debugged()
            || self.job.checks(Check::Race)
            || self.job.checks(Check::Uninit) && self.job.local.size() > 0
            || self.job.checks(Check::Usage)
                && self.job.code.artifact.requests.iter().any(starts_copy)
    }

    pub(crate) fn begin_group(&self) {
        if self.is_debugged() {
            self.show_group();
        }
        if self.job.checks(Check::Race) {
            self.races.borrow_mut().detector.begin_group();
        }
        if self.job.checks(Check::Uninit) {
            self.unset_local_memory();
        }
    }
}
