//! Summaries, recordings, comparisons and injected faults on real programs.

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    Vec::new()
}
