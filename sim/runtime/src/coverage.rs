//! Counts the work-items that enter each block.

use zesim_contract::{Action, Request};

use crate::operands::Call;
use crate::worker::Worker;

fn key(request: &Request) -> usize {
    std::ptr::from_ref(request) as usize
}

impl Worker<'_> {
    /// Each worker counts by itself, so that the cores do not fight over a loop's counter.
    pub(crate) fn count(&self, call: &Call<'_>) {
        let counts = &mut self.state.borrow_mut().counts;
        *counts.entry(key(call.request)).or_default() += u64::from(call.mask.count_ones());
    }

    pub(crate) fn hand_in_counts(&self) {
        let state = self.state.borrow();
        if state.counts.is_empty() {
            return;
        }
        for code in std::iter::once(self.job.code).chain(state.callees.values()) {
            for request in &code.artifact.requests {
                if let Action::Count { module, label } = request.site.action
                    && let Some(&count) = state.counts.get(&key(request))
                    && let Some(counters) = &code.counters[module]
                {
                    counters.add(label, count);
                }
            }
        }
    }
}
