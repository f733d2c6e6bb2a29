//! Takes archive members until nothing more is needed.

use super::{Candidate, Reason, Side};
use crate::Symbols;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The host link comes first and alone: a member that only the device needs is not in it, so that
/// member's host references take nothing.
pub(super) fn take_members(candidates: &mut [Candidate], undefined: &[String]) {
    for side in [Side::Host, Side::Device] {
        for (index, reason) in needed(candidates, side, undefined) {
            candidates[index].taken = Some(reason);
        }
    }
}

impl Candidate {
    fn symbols(&self, side: Side) -> &Symbols {
        match side {
            Side::Host => &self.host,
            Side::Device => &self.device,
        }
    }

    pub(super) fn definitions(&self, side: Side) -> impl Iterator<Item = &str> {
        let Symbols { kernels, exports, .. } = self.symbols(side);
        exports.iter().chain(kernels).map(String::as_str)
    }
}

/// The further members that one side's references take, each with the first reason found.
fn needed(candidates: &[Candidate], side: Side, undefined: &[String]) -> Vec<(usize, Reason)> {
    let references = |index: usize| {
        candidates[index].symbols(side).imports.iter().map(move |symbol| (Some(index), symbol))
    };
    let mut providers = FxHashMap::default();
    let mut defined = FxHashSet::default();
    let mut wanted: VecDeque<_> = undefined.iter().map(|symbol| (None, symbol)).collect();
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.taken.is_some() {
            defined.extend(candidate.definitions(side));
            wanted.extend(references(index));
        } else {
            candidate.definitions(side).for_each(|name| _ = providers.entry(name).or_insert(index));
        }
    }

    let mut taken = Vec::new();
    while let Some((by, symbol)) = wanted.pop_front() {
        let name = symbol.as_str();
        let Some(&index) = providers.get(name).filter(|_| !defined.contains(name)) else {
            continue;
        };
        defined.extend(candidates[index].definitions(side));
        wanted.extend(references(index));
        let reason = match by {
            Some(by) => Reason::Needed { by, symbol: symbol.clone(), side },
            None => Reason::Undefined(symbol.clone()),
        };
        taken.push((index, reason));
    }
    taken
}
