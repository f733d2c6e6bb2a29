//! The `order` check under the SYCL runtime, whose adapters order commands in different ways.

use crate::memory::{passes, reports};
use crate::sycl_corpus;
use crate::tools::{Found, trial};
use libtest_mimic::Trial;

/// Each case of `order.cpp`, and what its report says. One with no words has no bad twin.
const CASES: &[(&str, &[&str])] = &[
    ("copy-kernel", &["error: nothing orders a copy, which writes memory, and kernel `Next`"]),
    ("two-queues", &["error: nothing orders kernel `Next`", "1024 bytes of device memory"]),
    ("barrier", &["error: nothing orders kernel `Next`", "read of 1024 bytes"]),
    ("interleaved", &["error: nothing orders kernel `Next`", "write of 4 bytes"]),
    ("host-reads", &["error: the host reads memory that kernel `Next` writes", "offset 1020"]),
    ("last-event", &["error: the host reads memory that kernel `Next` writes"]),
    ("host-reads-early", &["error: the host reads memory that kernel"]),
    ("host-reads-on", &["error: the host reads memory that kernel `Next` writes", "offset 512"]),
    ("host-writes", &["error: the host writes memory that kernel `Next` reads"]),
    ("free", &["error: the host frees memory that kernel `Next` reads"]),
    ("polling", &[]),
    ("flag", &[]),
    ("host-task", &[]),
    ("graph", &[]),
];

/// Adapter v1, the same with copy engines, and adapter v2.
const SETUPS: [[&str; 2]; 3] = [["v1", "generic"], ["v1", "pvc"], ["v2", "bmg"]];

pub fn trials() -> Vec<Trial> {
    let each = |&(case, words)| trial(format!("order::{case}"), move || is_judged(case, words));
    CASES.iter().map(each).collect()
}

fn is_judged(case: &str, words: &[&str]) -> Found<()> {
    let program = sycl_corpus::build("bugs", "order")?;
    for [adapter, device] in SETUPS {
        let options = ["exec", "--check", "order,usage", "--adapter", adapter, "--device", device];
        passes(program.under_zesim(options).args([case, "good"]));
        if !words.is_empty() {
            let source = program.folder.join("order.cpp");
            reports(program.under_zesim(options).args([case, "bad"]), words, source, case);
        }
    }
    Ok(())
}
