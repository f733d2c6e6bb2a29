//! Taking the work-items of one group from cut to cut.

use std::ops::Range;

use super::context::{DONE, State};
use super::report::located;
use super::worker::Worker;
use crate::error::{Fault, FaultKind};
use crate::lower::ir::{Cut, Scope};

impl Worker<'_> {
    /// Ends only once every work-item has finished, or the launch has been stopped.
    #[inline]
    pub(super) fn run_group(&self) {
        let all = 0..self.items;
        self.advance(0, all.clone());
        while !self.job.unit.cuts.is_empty() && !self.is_stopped() {
            match self.common_state() {
                Some(DONE) => return,
                Some(state) => {
                    self.with_context(|context| context.shared.swap(0, 1));
                    self.resolve(state, all.clone(), |_| true);
                    self.advance(state, all.clone());
                }
                None if self.job.unit.in_step => self.fail(Fault::new(
                    FaultKind::Build,
                    "a fault in zesim: work-items parted where its compiler had ruled that out"
                        .into(),
                )),
                None => self.untangle(),
            }
        }
    }

    #[inline]
    fn advance(&self, state: State, items: Range<usize>) {
        let entries =
            if items.len() == self.items { self.entries.get() } else { &self.job.unit.entries };
        self.enter(entries[usize::from(state)], items);
    }

    #[inline]
    fn common_state(&self) -> Option<State> {
        self.with_context(|context| {
            let states = &context.states[..self.items];
            // Without an early exit the loop runs in SIMD lanes.
            let differences = states.iter().fold(0, |bits, state| bits | state ^ states[0]);
            (differences == 0).then_some(states[0])
        })
    }

    fn state(&self, item: usize) -> State {
        self.with_context(|context| context.states[item])
    }

    fn cut(&self, state: State) -> Option<&Cut> {
        self.job.unit.cuts.get(usize::from(state) - 1)
    }

    /// Splits work-items into their sub-groups.
    fn sub_groups(&self, items: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let size = self.job.unit.variant.sub_group_size as usize;
        items.clone().step_by(size).map(move |first| first..items.end.min(first + size))
    }

    /// Does the group operation that the `active` ones among `items` wait for.
    #[inline]
    fn resolve(&self, state: State, items: Range<usize>, active: impl Fn(usize) -> bool + Copy) {
        let Some(&Cut { scope, collective: Some(collective), .. }) = self.cut(state) else {
            return;
        };
        let scratch = &mut self.scratch.borrow_mut();
        let mut perform = |group: Range<usize>| {
            collective.perform(
                |row| &self.row(row)[group.clone()],
                |at| active(group.start + at),
                scratch,
            );
        };
        match scope {
            Scope::WorkGroup => perform(items),
            Scope::SubGroup => self.sub_groups(items).for_each(perform),
        }
    }

    /// Lets those of `items` go on that wait in `state`.
    fn release(&self, state: State, items: Range<usize>) {
        let waits = |item| self.state(item) == state;
        self.resolve(state, items.clone(), waits);
        let mut next = items.start;
        while let Some(first) =
            (next..items.end).find(|&item| waits(item)).filter(|_| !self.is_stopped())
        {
            next = (first..items.end).find(|&item| !waits(item)).unwrap_or(items.end);
            self.advance(state, first..next);
        }
    }

    /// Takes one step for a group whose work-items wait in different places.
    fn untangle(&self) {
        let within_sub_group =
            |state: &State| self.cut(*state).is_some_and(|cut| cut.scope == Scope::SubGroup);
        let mut moved = false;
        for sub_group in self.sub_groups(0..self.items) {
            if let Some(state) =
                sub_group.clone().map(|item| self.state(item)).filter(within_sub_group).min()
            {
                self.release(state, sub_group);
                moved = true;
            }
        }
        if moved {
            return;
        }
        let earliest = (0..self.items).map(|item| self.state(item)).min().unwrap_or(DONE);
        if self.job.unit.variant.checks {
            self.fail(self.divergence(earliest));
        } else {
            self.release(earliest, 0..self.items);
        }
    }

    fn divergence(&self, state: State) -> Box<Fault> {
        let (waiting, others): (Vec<_>, Vec<_>) =
            (0..self.items).partition(|&item| self.state(item) == state);
        let cut = self.cut(state);
        let what = if cut.is_some_and(|cut| cut.collective.is_some()) {
            "group operation"
        } else {
            "barrier"
        };
        let elsewhere = match self.cut(self.state(others[0])) {
            None => "has left the kernel".into(),
            Some(Cut { place: Some(place), .. }) => format!("waits at another, at {}", place.0[0]),
            Some(_) => "waits at another".into(),
        };
        let fault = Fault::new(FaultKind::BarrierDivergence, "barrier divergence".into())
            .with(
                "waiting",
                format!("{} of {} work-items reached this {what}", waiting.len(), self.items),
            )
            .with("missing", format!("{} {elsewhere}", self.describe_item(others[0])));
        located(self.blame(fault, waiting[0]), cut.and_then(|cut| cut.place.as_deref()))
    }
}
