//! Finds conflicting accesses that nothing orders. `docs/memory-model.md` states the rules.
//!
//! Groups run in order on one thread. A counter *ticks* at each group, barrier and release, and each
//! access is remembered with its tick. So a barrier only notes the tick, and nothing is ever cleared.

mod cells;
mod detector;
mod order;
mod record;
mod releases;
mod sites;

pub(crate) use self::detector::{Conflict, Detector};
pub(crate) use self::record::{Manner, Record, SITES, Scope};
pub(crate) use self::sites::{Race, Races, Site};
