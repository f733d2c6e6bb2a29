//! What the suppressions did in a run, and those that it would take to silence it.

use super::history::History;
use crate::notice::{Notice, counted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use zesim_control::suppression::{Origin, Suppression, Suppressions};

#[derive(Clone, Serialize, Deserialize)]
pub struct Tally {
    #[serde(flatten)]
    origin: Origin,
    suppression: Suppression,
    hits: u64,
}

/// Every entry of the user's, and the built-in ones that were hit.
pub fn tallies(suppressions: &Suppressions, history: &History) -> Vec<Tally> {
    let tallies = suppressions.iter().cloned().map(|(origin, suppression)| {
        let hits = history.suppressed.get(&origin).copied().unwrap_or(0);
        Tally { origin, suppression, hits }
    });
    tallies.filter(|tally| tally.hits > 0 || !tally.origin.is_built_in()).collect()
}

impl Tally {
    pub fn notice(&self) -> Notice {
        let Self { origin, suppression, hits } = self;
        match *hits as usize {
            0 => Notice::Warning(format!("unused suppression ({origin}): {suppression}")),
            hits => {
                let findings = counted(hits, "finding");
                Notice::Status(format!("suppressed {findings} ({origin}): {suppression}"))
            }
        }
    }
}

/// A file under which the same run reports nothing: the user's entries that were hit, and one
/// for each finding.
pub fn file(tallies: &[Tally], history: &History) -> String {
    let used = tallies.iter().filter(|tally| tally.hits > 0 && !tally.origin.is_built_in());
    let mut seen = BTreeSet::new();
    let is_new = |entry: &Suppression| seen.insert(entry.to_string());
    let found = history.reports.iter().filter_map(|report| Suppression::of(report));
    let mut found = Vec::from_iter(found.filter(is_new));
    found.sort();
    Suppressions::to_yaml(used.map(|tally| tally.suppression.clone()).chain(found))
}
