//! The search: tries each kind of edit, in large groups first, until none helps.

use super::case_edits::{CASE_EDITS, create_mut, forget_kernels};
use super::job::Reduction;
use super::module_edits::{MODULE_EDITS, ModuleEdit};
use super::oracle::Oracle;
use super::workspace::Workspace;
use crate::Case;
use crate::case::Action;
use crate::notice::Notice;
use anyhow::Result;
use std::ops::Range;
use std::time::{Duration, Instant};
use zesim_spirv::Op;

/// The longest that the user hears nothing.
const SILENCE: Duration = Duration::from_secs(5);

struct Shrinker<'a, 'b> {
    best: Case,
    oracle: &'a mut Oracle<'b>,
    workspace: &'a mut Workspace,
    job: &'a Reduction<'a>,
    last_told: Instant,
}

pub fn shrink(
    case: Case,
    job: &Reduction,
    oracle: &mut Oracle,
    workspace: &mut Workspace,
) -> Result<Case> {
    let mut shrinker = Shrinker { best: case, oracle, workspace, job, last_told: Instant::now() };
    loop {
        let before = shrinker.best.clone();
        for (name, edit) in CASE_EDITS {
            let edited = |it: &mut Shrinker, sites| {
                let mut case = it.best.clone();
                edit.apply(&mut case, sites);
                Ok(Some(case))
            };
            shrinker.bisect(name, |it| edit.count(&it.best), edited)?;
        }
        for edit in MODULE_EDITS {
            for place in input_places(&shrinker.best) {
                shrinker.edit_module(edit, place)?;
            }
        }
        if shrinker.best == before {
            return Ok(before);
        }
    }
}

/// The index of each `create` step, with that of each of its inputs.
fn input_places(case: &Case) -> Vec<(usize, usize)> {
    let counts = case.steps.iter().map(|step| match &step.action {
        Action::Create(create) => create.inputs.len(),
        _ => 0,
    });
    counts
        .enumerate()
        .flat_map(|(step, count)| (0..count).map(move |input| (step, input)))
        .collect()
}

impl Shrinker<'_, '_> {
    /// Tries to edit all the sites at once, then halves, and so on down to single ones. It goes
    /// from the last to the first, because later things use earlier ones.
    fn bisect(
        &mut self,
        name: &str,
        count: impl Fn(&Self) -> usize,
        edited: impl Fn(&mut Self, Range<usize>) -> Result<Option<Case>>,
    ) -> Result<()> {
        let (mut group, mut has_shrunk) = (count(self), false);
        while group > 0 {
            let mut end = count(self);
            while end > 0 && !self.job.is_interrupted() {
                let start = end.saturating_sub(group);
                let mut candidate = edited(self, start..end)?;
                candidate.iter_mut().for_each(|it| forget_kernels(&self.best, it, self.workspace));
                if let Some(case) = candidate
                    && case != self.best
                    && let Some(case) = self.oracle.accepted(&case, self.workspace)?
                {
                    (self.best, has_shrunk) = (case, true);
                }
                if self.last_told.elapsed() > SILENCE {
                    self.tell(&format!(
                        "after {} runs, trying to drop {name} from",
                        self.oracle.runs()
                    ));
                }
                end = start.min(count(self));
            }
            group = if group == 1 { 0 } else { group.div_ceil(2).min(count(self)) };
        }
        if has_shrunk {
            self.tell(&format!("dropped {name}, leaving"));
        }
        Ok(())
    }

    fn tell(&mut self, what: &str) {
        self.job.tell(Notice::Progress(format!("{what} {}", self.workspace.measure(&self.best))));
        self.last_told = Instant::now();
    }

    fn edit_module(&mut self, edit: &ModuleEdit, (step, input): (usize, usize)) -> Result<()> {
        let module = |it: &Self| match &it.best.steps[step].action {
            Action::Create(create) => it.workspace.module(&create.inputs[input]),
            _ => None,
        };
        // An undefined value may come out differently on two correct drivers.
        let blank = if self.oracle.learns(&self.best) { Op::ConstantNull } else { Op::Undef };
        let count = |it: &Self| module(it).map_or(0, |module| (edit.sites)(&module).len());
        self.bisect(edit.name, count, |it, sites| {
            let Some(before) = module(it) else { return Ok(None) };
            let Some(after) = edit.apply(&before, sites, blank) else { return Ok(None) };
            let mut case = it.best.clone();
            if let Some(create) = create_mut(&mut case.steps[step]) {
                create.inputs[input].file = Some(it.workspace.store(after.as_bytes())?);
            }
            Ok(Some(case))
        })
    }
}
