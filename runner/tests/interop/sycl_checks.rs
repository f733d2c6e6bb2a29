//! Faulty SYCL programs and the checks that catch them.

use crate::sycl_corpus;
use crate::tools::{self, Found, Ran, trial};
use libtest_mimic::Trial;

/// Each bug of `tests/sycl/bugs`, and what its report must say.
const BUGS: &[(&str, &[&str])] = &[
    ("write-past-end", &["WritePastEnd", "write", "400 bytes", "bugs.cpp:24"]),
    ("read-before-start", &["ReadBeforeStart", "read", "400 bytes", "bugs.cpp:26"]),
    ("use-after-free", &["UseAfterFree", "free", "400 bytes"]),
    ("skipped-barrier", &["SkippedBarrier", "barrier"]),
    ("null-pointer", &["NullPointer", "null"]),
    ("local-overrun", &["LocalOverrun", "local", "252 bytes"]),
    ("failed-assert", &["FailedAssert", "i != 42"]),
    ("endless", &["Endless", "--timeout"]),
    ("copy-overrun", &["a copy writes 404 bytes", "400 bytes"]),
    ("buffer-overrun", &["BufferOverrun", "offset 400"]),
];

pub fn trials() -> Vec<Trial> {
    let caught = BUGS
        .iter()
        .map(|&(bug, words)| trial(format!("sycl_checks::{bug}"), move || is_caught(bug, words)));
    let quiet = trial("sycl_checks::quiet_without_bugs_or_checks", || {
        for (options, bug) in [(&[][..], "none"), (&["--no-checks"], "read-before-start")] {
            let Ran { code, stdout, stderr } = commit(bug, options)?;
            assert_eq!((code, &*stdout, &*stderr), (Some(0), "survived\n", ""));
        }
        Ok(())
    });
    caught.chain([quiet]).collect()
}

fn commit(bug: &str, options: &[&str]) -> Found<Ran> {
    let program = sycl_corpus::build("bugs", "bugs")?;
    Ok(tools::run(program.under_zesim(["exec"].iter().chain(options)).arg(bug)))
}

fn is_caught(bug: &str, words: &[&str]) -> Found<()> {
    let summary = tempfile::NamedTempFile::new().unwrap();
    let timeout = if bug == "endless" { "0.3" } else { "60" };
    for adapter in ["v1", "v2"] {
        let path = summary.path().to_str().unwrap();
        let options = ["--adapter", adapter, "--timeout", timeout, "--summary", path];
        let Ran { code, stdout, stderr } = commit(bug, &options)?;
        let output = format!("adapter {adapter}:\n{stdout}{stderr}");
        assert_eq!(code, Some(1), "{output}");
        assert!(stdout.ends_with("survived\n"), "{output}");
        assert_eq!(stderr.matches("zesim: error:").count(), 1, "{output}");
        let summary = std::fs::read_to_string(path).unwrap();
        let standard_line = "global id: [42,0,0], local id: [";
        assert_eq!(stderr.contains(standard_line), bug == "failed-assert", "{output}");
        for word in words {
            assert!(stderr.contains(word) && summary.contains(word), "no {word:?} on {output}");
        }
    }
    Ok(())
}
