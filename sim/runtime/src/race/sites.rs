//! The sites of a launch's accesses, and the races that each has had.

use rustc_hash::FxHashMap;
use zesim_control::{Finding, finding};

use super::detector::Detector;

/// A request, as it was reached through one chain of calls.
pub(crate) struct Site {
    pub(crate) places: Vec<finding::Place>,
    pub(crate) size: u64,
    /// The request's number, which tells sites without places apart.
    pub(crate) number: u32,
}

pub(crate) struct Race {
    pub(crate) group: u64,
    pub(crate) is_in_step: bool,
    pub(crate) finding: Finding,
}

#[derive(Default)]
pub(crate) struct Races {
    pub(crate) detector: Detector,
    pub(crate) sites: Vec<Site>,
    /// By the address of the request, and a hash of the calls that are open.
    pub(crate) site_indexes: FxHashMap<(usize, usize), usize>,
    pub(crate) found: Vec<Race>,
    /// By site, and by whether the values are equal.
    pub(crate) race_indexes: FxHashMap<(usize, bool), usize>,
}
