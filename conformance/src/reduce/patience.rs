//! How often and how long to try a case, when the failure is flaky or is a hang.

use crate::harness::Run;
use std::time::Duration;

/// How many runs tell how flaky a failure is.
pub const SAMPLES: usize = 8;
/// The most runs of one case.
pub const MOST_TRIES: usize = 50;
/// The chance of overlooking the failure in a case that has it.
const RISK: f64 = 0.02;
const SHORTEST_LIMIT: Duration = Duration::from_millis(250);

/// The runs that it takes to see a failure which showed in `failures` out of `runs`.
pub fn tries(failures: usize, runs: usize) -> usize {
    let miss = 1.0 - failures as f64 / runs as f64;
    (RISK.log(miss).ceil() as usize).clamp(1, MOST_TRIES)
}

/// A time limit that a run which does not hang stays well within.
pub fn limit(hung: &Run, on_simulator: &Run) -> Duration {
    SHORTEST_LIMIT.max(4 * hung.last_heard.max(on_simulator.last_heard))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rarer_failure_gets_more_tries() {
        // 0.5 to the 6th, and 0.75 to the 14th, are the first powers below 0.02.
        assert_eq!([8, 4, 2].map(|failures| tries(failures, 8)), [1, 6, 14]);
        assert_eq!(tries(1, 1000), MOST_TRIES);
    }
}
