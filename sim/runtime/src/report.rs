//! What every finding says: which work-item it was, and where in the source.

use zesim_contract::{Line, Place};
use zesim_control::Finding;
use zesim_control::finding::{self, Access, WorkItem};

use crate::job::coordinates;
use crate::ledger::Effect;
use crate::operands::Call;
use crate::worker::Worker;

/// Deep recursion must not bury a report in callers.
const PLACES: usize = 9;

/// The lines, innermost first, starting with the first that is not in a SYCL runtime's header.
pub(crate) fn places<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Vec<finding::Place> {
    let lines: Vec<&Line> = lines.into_iter().collect();
    let is_own = |line: &&Line| {
        !["/include/sycl/", "/include/CL/", "/include/c++/"].iter().any(|it| line.file.contains(it))
    };
    let own = lines.iter().skip(lines.iter().position(is_own).unwrap_or(0));
    own.take(PLACES).map(|line| finding::Place::new(&*line.file, line.number)).collect()
}

impl Worker<'_> {
    pub(crate) fn work_item_in(&self, group: u64, item: u64) -> WorkItem {
        let range = self.job.launch.range;
        let (group, local) =
            (coordinates(group, range.group_count), coordinates(item, range.group_size));
        let first = |at: usize| {
            (group[at] * u64::from(range.group_size[at])).wrapping_add(range.offset[at])
        };
        WorkItem { global: [0, 1, 2].map(|at| first(at).wrapping_add(local[at])), local, group }
    }

    pub(crate) fn work_item(&self, item: u64) -> WorkItem {
        self.work_item_in(self.group(), item)
    }

    /// The places of the calls that are open, innermost first.
    fn callers(&self, stack: usize) -> Vec<Place> {
        let end = self.with_context(|context| context.kernel_stack);
        let caller = |pair: usize| {
            // SAFETY: each open call has pushed its return address, and then its caller's frame.
            let address = unsafe { ((pair + 8) as *const usize).read() };
            self.with_code(address, |code, offset| {
                let calls = &code.artifact.calls;
                let call = calls.binary_search_by_key(&offset, |call| call.return_offset).ok()?;
                Some(calls[call].place.clone())
            })?
        };
        (stack..end).step_by(16).take(8 * PLACES).filter_map(caller).collect()
    }

    /// The work-item in one lane of a request, and where it is.
    pub(crate) fn party(&self, call: &Call<'_>, lane: u64) -> Access {
        let callers = self.callers(call.stack);
        let lines = call.site().place.lines().iter().chain(callers.iter().flat_map(Place::lines));
        Access {
            work_item: Some(self.work_item(self.bundle().first_item + lane)),
            places: places(lines),
            ..Access::default()
        }
    }

    /// Notes a fault at a request's site, of a kind that the caller numbers. `describe` is called
    /// only the first time. Returns whether the launch goes on.
    pub(crate) fn found(
        &self,
        call: &Call<'_>,
        kind: u64,
        effect: Effect,
        describe: impl FnOnce() -> Finding,
    ) -> bool {
        self.found_at((std::ptr::from_ref(call.request) as usize, kind), effect, || {
            let finding = describe();
            // Copies of one line are one site. Without lines, only the request tells sites apart.
            let number = finding.places().next().is_none().then_some(call.number);
            finding.at_site((kind, number))
        })
    }

    pub(crate) fn found_at(
        &self,
        key: (usize, u64),
        effect: Effect,
        describe: impl FnOnce() -> Finding,
    ) -> bool {
        let known = self.state.borrow().known.get(&key).copied();
        if let Some(index) = known {
            let entry = &mut self.state.borrow_mut().entries[index];
            entry.finding.count += 1;
            return !entry.stops;
        }
        let entry = self.job.ledger.judge(self.job.launch, describe(), effect, self.group());
        let (goes_on, state) = (!entry.stops, &mut *self.state.borrow_mut());
        if !goes_on {
            self.stop();
        }
        state.known.insert(key, state.entries.len());
        state.entries.push(entry);
        goes_on
    }

    /// Stops the launch for a fault of the request's first work-item.
    pub(crate) fn fail(&self, call: &Call<'_>, finding: Finding) {
        self.found(call, 0, Effect::Fatal, || {
            finding.with_access(self.party(call, call.first_lane()))
        });
    }
}
