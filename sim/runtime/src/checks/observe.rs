//! Which accesses the checks want to see, and the bytes of them that the driver is told of.

use zesim_contract::context::LOCAL;
use zesim_contract::{Access, AccessKind, WATCH_ACCESSES, WATCH_SHADOW};
use zesim_control::Check;

use crate::footprint::Touch;
use crate::operands::Call;
use crate::worker::{Watched, Worker};

impl Worker<'_> {
    /// Sets what is wanted of each argument's range. `is_lost` says that code may write through an
    /// argument that leads to no memory that we know.
    pub(crate) fn watch_arguments(&self, is_lost: bool) {
        let survey = &self.job.code.artifact.survey;
        let ranges = self.with_context(|it| it.ranges[..survey.argument_ranges.len()].to_vec());
        let written = ranges.iter().zip(&survey.argument_ranges).filter(|it| it.1.writes);
        for (index, range) in ranges.iter().enumerate() {
            let may_change = survey.writes_anywhere
                || is_lost
                || range.size == 0
                || written.clone().any(|it| it.0.start == range.start);
            let is_observed = self.wants_footprints() || may_change;
            // Another worker could store unset bytes, and hand the memory over through an atomic.
            let is_handed_on = may_change && survey.has_atomics && self.job.threads > 1;
            let has_shadow = self.job.checks(Check::Uninit)
                && (range.size == 0 || self.may_be_unset(range.start, is_handed_on));
            let watch =
                u32::from(is_observed) * WATCH_ACCESSES + u32::from(has_shadow) * WATCH_SHADOW;
            self.with_context(|context| context.ranges[index].watch = watch);
            let may_race = may_change && self.job.checks(Check::Race);
            self.state.borrow_mut().watched.push(Watched { may_race, ..Watched::default() });
        }
    }

    fn wants_footprints(&self) -> bool {
        self.job.checks(Check::Order) || self.job.checks(Check::Usage)
    }

    /// Whether an address lies in this worker's local or private memory, or among the arguments.
    #[inline]
    pub(crate) fn is_own(&self, address: u64) -> bool {
        (self.arena.at(0)..self.end).contains(&address)
    }

    #[inline]
    pub(crate) fn is_local(&self, address: u64) -> bool {
        (self.arena.at(LOCAL)..self.frames).contains(&address)
    }

    #[inline]
    pub(super) fn observe(&self, call: &Call<'_>, access: &Access, range: Option<usize>) {
        if !self.wants_footprints() || access.space == Some(zesim_contract::Space::Local) {
            return;
        }
        let touch = match access.kind {
            _ if !access.is_atomic && access.kind.writes() => Touch::Write,
            AccessKind::Read if !access.is_atomic => Touch::Read,
            _ => Touch::Atomic,
        };
        // For `usage`, one access of each kind speaks for a whole allocation.
        let is_whole = |it: usize| self.with_context(|context| context.ranges[it].size != 0);
        let mut mask = call.mask;
        if let Some(range) =
            range.filter(|&it| mask != 0 && !self.job.checks(Check::Order) && is_whole(it))
        {
            let watched = &mut self.state.borrow_mut().watched[range];
            if !(access.is_atomic || watched.may_race) {
                self.with_context(|context| context.ranges[range].watch &= !WATCH_ACCESSES);
            }
            if std::mem::replace(&mut watched.has_sample[touch as usize], true) {
                return;
            }
            mask &= mask.wrapping_neg();
        }
        let is_system_wide = access.is_atomic
            && call.lanes().any(|lane| call.operand(2, lane) == spirv::Scope::CrossDevice as u64);
        let touched = &mut *self.touched.borrow_mut();
        Call { mask, ..*call }.runs(|run| {
            if !self.is_own(run.address) {
                touched.add(touch, run.address, run.bytes());
                if is_system_wide {
                    touched.add(Touch::SystemAtomic, run.address, 1);
                }
            }
        });
    }
}
