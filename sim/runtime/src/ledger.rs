//! The findings of a launch: one for each site, the same however its groups were shared out.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use zesim_contract::Tag;
use zesim_control::Finding;

use crate::launch::{Launch, Outcome};
use crate::unset::UnsetMemory;

/// What a finding means for the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It cannot go on.
    Fatal,
    /// It stops, unless the user has asked for the faulty step to be left out.
    Unsafe,
    /// It runs to its end, and only then fails.
    Harmless,
}

pub(crate) struct Entry {
    /// Of two for one site, the lower is reported: the index of the group, as a rule.
    pub(crate) rank: u64,
    pub(crate) finding: Finding,
    pub(crate) stops: bool,
    pub(crate) is_suppressed: bool,
    /// The origin of an unset value, which is settled only when every worker has ended.
    pub(crate) unset: Option<Tag>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    entries: Mutex<Vec<Entry>>,
    suppressed: Mutex<FxHashMap<u64, bool>>,
}

impl Ledger {
    pub(crate) fn judge(
        &self,
        launch: &Launch<'_>,
        finding: Finding,
        effect: Effect,
        rank: u64,
    ) -> Entry {
        let finding = finding.in_kernel((launch.name)());
        let ask = || (launch.is_suppressed)(&finding);
        let is_suppressed = effect != Effect::Fatal
            && *self.suppressed.lock().entry(finding.identity()).or_insert_with(ask);
        let stops = effect == Effect::Fatal
            || effect == Effect::Unsafe && !is_suppressed && !launch.keep_going;
        Entry { rank, finding, stops, is_suppressed, unset: None }
    }

    pub(crate) fn add(&self, entries: impl IntoIterator<Item = Entry>) {
        self.entries.lock().extend(entries.into_iter().filter(|entry| !entry.is_suppressed));
    }

    pub(crate) fn outcome(self, keep_going: bool, memory: &UnsetMemory) -> Outcome {
        let mut entries = self.entries.into_inner();
        entries.sort_by_key(|entry| entry.rank);
        let stop = entries.iter().position(|entry| entry.stops).map(|at| entries.remove(at));
        // Other workers may have got further than the one that stopped, or not.
        entries.retain(|entry| {
            !entry.stops && stop.as_ref().is_none_or(|stop| entry.rank <= stop.rank)
        });
        let (mut others, mut positions) = (Vec::<Finding>::new(), FxHashMap::default());
        for Entry { mut finding, unset, .. } in entries {
            unset.inspect(|&tag| memory.origin(tag).replace_in(&mut finding));
            match *positions.entry(finding.identity()).or_insert(others.len()) {
                known if known < others.len() => others[known].count += finding.count,
                _ => others.push(finding),
            }
        }
        let first_error =
            || Some(others.remove(others.iter().position(|it| it.is_error() && !keep_going)?));
        Outcome {
            failure: stop.map(|stop| stop.finding).or_else(first_error).map(Box::new),
            others,
            footprints: Vec::new(),
        }
    }
}
