//! What every finding says: which work-item it was, and where in the source.

use zesim_contract::{Action, Line, Place};
use zesim_control::Finding;
use zesim_control::finding::{self, Access, AccessKind, Bytes, WorkItem};

use crate::job::coordinates;
use crate::ledger::Effect;
use crate::operands::Call;
use crate::worker::Worker;

/// Deep recursion must not bury a report in callers.
const PLACES: usize = 9;

/// The lines, innermost first, starting with the first that is not in a SYCL runtime's header.
pub(crate) fn places<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Vec<finding::Place> {
    let lines: Vec<&Line> = lines.into_iter().collect();
    let is_own = |line: &&Line| !finding::is_runtime_header(&line.file);
    let own = lines.iter().skip(lines.iter().position(is_own).unwrap_or(0));
    own.take(PLACES).map(|line| finding::Place::new(&*line.file, line.number)).collect()
}

pub(crate) fn bytes_of(access: &zesim_contract::Access, address: u64, size: u64) -> Bytes {
    Bytes {
        kind: if access.kind.writes() { AccessKind::Write } else { AccessKind::Read },
        address,
        size,
    }
}

pub(crate) fn phrase(Bytes { kind, size, .. }: Bytes) -> String {
    format!("{kind} of {size} byte{}", if size == 1 { "" } else { "s" })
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

    #[inline]
    fn return_addresses(&self, stack: usize) -> impl Iterator<Item = usize> {
        let pairs = (stack..self.with_context(|context| context.kernel_stack)).step_by(16);
        // SAFETY: each open call has pushed its return address, and then its caller's frame.
        pairs.take(8 * PLACES).map(|pair| unsafe { ((pair + 8) as *const usize).read() })
    }

    /// A number for the innermost calls that are open.
    #[inline]
    pub(crate) fn callers_hash(&self, stack: usize) -> usize {
        let addresses = self.return_addresses(stack).take(PLACES);
        addresses.fold(0, |hash, address| hash.rotate_left(13) ^ address)
    }

    /// The places of the calls that are open, innermost first.
    fn callers(&self, stack: usize) -> Vec<Place> {
        let caller = |address: usize| {
            self.with_code(address, |code, offset| {
                let calls = &code.artifact.calls;
                let call = calls.binary_search_by_key(&offset, |call| call.return_offset).ok()?;
                Some(calls[call].place.clone())
            })?
        };
        self.return_addresses(stack).filter_map(caller).collect()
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
        self.found_at(self.key(call, kind), effect, || {
            let finding = describe();
            // Copies of one line are one site. Without lines, only a number tells sites apart.
            let number = match &call.site().action {
                Action::Bounds { access, .. } => access.number,
                _ => call.number,
            };
            let number = finding.places().next().is_none().then_some(number);
            finding.at_site((kind, number))
        })
    }

    fn key(&self, call: &Call<'_>, kind: u64) -> (usize, u64) {
        ((std::ptr::from_ref(call.request) as usize) ^ self.callers_hash(call.stack) << 16, kind)
    }

    /// Whether what has been `found` there was suppressed.
    pub(crate) fn was_suppressed(&self, call: &Call<'_>, kind: u64) -> bool {
        let (key, state) = (self.key(call, kind), self.state.borrow());
        state.known.get(&key).is_some_and(|&index| state.entries[index].is_suppressed)
    }

    pub(crate) fn found_at(
        &self,
        key: (usize, u64),
        effect: Effect,
        describe: impl FnOnce() -> Finding,
    ) -> bool {
        self.found_in(self.group(), key, effect, describe)
    }

    pub(crate) fn found_in(
        &self,
        group: u64,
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
        let entry = self.job.ledger.judge(self.job.launch, describe(), effect, group);
        self.pause_for(&entry);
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
