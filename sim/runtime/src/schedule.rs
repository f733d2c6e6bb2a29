//! Groups whose bundles do not all wait in one place. Generated code takes the others by itself.

use zesim_contract::{Cut, CutKind, Place};
use zesim_control::finding::Access;
use zesim_control::{Check, Finding};

use crate::ledger::Effect;
use crate::operands::{Call, lanes_of};
use crate::report::places;
use crate::worker::{Partial, Worker};

impl Worker<'_> {
    /// Each operand of the request is a mask of lanes that are bound for one of `cuts`.
    pub(crate) fn note_partial_cut(&self, call: &Call<'_>, cuts: &[Place]) {
        let bundle = self.bundle();
        let missing = lanes_of(bundle.present & !call.mask).next().unwrap_or(0);
        let elsewhere = (0..cuts.len())
            .find(|&at| call.operand(at, 0) >> missing & 1 == 1)
            .map(|at| cuts[at].clone());
        self.state.borrow_mut().partials.push(Partial {
            bundle: bundle.index as usize,
            lanes: call.mask,
            elsewhere,
        });
        self.with_context(|context| context.is_irregular = 1);
    }

    /// The first bundle to go on waits for the other groups, and so holds up its own.
    pub(crate) fn meet_groups(&self, call: &Call<'_>) {
        let here = |finding: Finding| finding.with_access(self.party(call, call.first_lane()));
        let Some(meeting) = &self.job.meeting else {
            if self.job.checks(Check::Usage) && self.job.launch.range.group_count != [1; 3] {
                self.found(call, 0, Effect::Harmless, || {
                    let summary =
                        "a barrier across work-groups in a launch that is not cooperative";
                    here(Finding::error(Check::Usage, summary))
                        .with_advice("use zeCommandListAppendLaunchCooperativeKernel")
                });
            }
            return;
        };
        let is_first = {
            let passed = &mut self.state.borrow_mut().meetings;
            let most = passed.values().max().copied().unwrap_or(0);
            let own = passed.entry(self.bundle().index).or_default();
            *own += 1;
            *own > most
        };
        let missing = if is_first { meeting.attend(|| self.is_stopped()) } else { 0 };
        if missing > 0 && self.job.checks(Check::Barrier) {
            self.found(call, 0, Effect::Unsafe, || {
                let note = format!("{missing} of {} work-groups left the kernel", meeting.groups);
                here(Finding::error(Check::Barrier, "barrier divergence"))
                    .with_note("missing", note)
            });
        }
    }

    /// `None` for a bundle that has finished.
    fn cut_at(&self, resume: usize) -> Option<&Cut> {
        let (cuts, offset) = (&self.job.code.artifact.cuts, self.job.code.offset_of(resume)?);
        cuts.binary_search_by_key(&offset, |cut| cut.resume).ok().map(|index| &cuts[index])
    }

    /// Chooses the bundles that run in the next round, and makes the others pass.
    pub(crate) fn untangle(&self) {
        let count = self.job.bundles();
        let mut resumes: Vec<usize> =
            self.with_context(|it| it.bundles[..count].iter().map(|it| it.resume).collect());
        self.state
            .borrow_mut()
            .parked
            .drain(..)
            .for_each(|(bundle, resume)| resumes[bundle] = resume);
        let is_spinning =
            |resume| self.cut_at(resume).is_some_and(|cut| cut.kind == CutKind::Schedule);
        let any_spins = resumes.iter().copied().any(is_spinning);
        let earliest =
            resumes.iter().copied().filter(|&resume| self.cut_at(resume).is_some()).min();
        if let (Some(earliest), false) = (earliest, any_spins) {
            let partials = std::mem::take(&mut self.state.borrow_mut().partials);
            let has_diverged =
                !partials.is_empty() || resumes.iter().any(|&resume| resume != earliest);
            if has_diverged && self.job.checks(Check::Barrier) {
                self.found_at((earliest, 0), Effect::Unsafe, || {
                    self.divergence(earliest, &resumes, &partials)
                });
                self.cut_at(earliest).inspect(|cut| self.pause_at(cut.pause));
            }
        }
        let (pass, state) =
            (self.job.code.address(self.job.code.artifact.pass), &mut *self.state.borrow_mut());
        self.with_context(|context| {
            for (index, &resume) in resumes.iter().enumerate() {
                let runs = if any_spins {
                    is_spinning(resume)
                } else {
                    earliest.is_none_or(|it| it == resume)
                };
                state.parked.extend((!runs).then_some((index, resume)));
                context.bundles[index].resume = if runs { resume } else { pass };
            }
            context.is_irregular = (!state.partials.is_empty()).into();
            context.mask = earliest.is_some().into();
        });
    }

    fn divergence(&self, at: usize, resumes: &[usize], partials: &[Partial]) -> Finding {
        let (mut waiting, mut missing) = (Vec::new(), None);
        for (index, &resume) in resumes.iter().enumerate() {
            let bundle = self.with_context(|context| context.bundles[index]);
            let partial = partials.iter().find(|partial| partial.bundle == index);
            let here = if resume == at { partial.map_or(bundle.present, |it| it.lanes) } else { 0 };
            waiting.extend(lanes_of(here).map(|lane| bundle.first_item + lane));
            if let (None, Some(lane)) = (&missing, lanes_of(bundle.present & !here).next()) {
                let elsewhere = match partial.filter(|partial| partial.lanes >> lane & 1 == 0) {
                    Some(partial) => partial.elsewhere.clone(),
                    None => self.cut_at(resume).map(|cut| cut.place.clone()),
                };
                missing = Some((bundle.first_item + lane, elsewhere));
            }
        }
        let ((item, elsewhere), cut) = (missing.unwrap_or_default(), self.cut_at(at));
        let elsewhere = match elsewhere.map(|place| places(place.lines())) {
            None => "has left the kernel".into(),
            Some(places) => places
                .first()
                .map_or("waits at another".into(), |it| format!("waits at another, at {it}")),
        };
        let what = if cut.is_some_and(|cut| cut.kind == CutKind::Collective) {
            "group operation"
        } else {
            "barrier"
        };
        let places = places(cut.iter().flat_map(|cut| cut.place.lines()));
        let site = places.is_empty().then(|| self.job.code.offset_of(at));
        Finding::error(Check::Barrier, "barrier divergence")
            .at_site(site)
            .with_access(Access {
                work_item: Some(self.work_item(waiting[0])),
                places,
                ..Access::default()
            })
            .with_note(
                "waiting",
                format!("{} of {} work-items reached this {what}", waiting.len(), self.job.items),
            )
            .with_note("missing", format!("{} {elsewhere}", self.work_item(item)))
    }
}
