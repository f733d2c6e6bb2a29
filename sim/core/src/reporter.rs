//! Where findings go: standard error and the journal, each bug once.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::io::{self, Write};
use std::sync::Arc;
use zesim_control::journal::{Caller, Journal};
use zesim_control::suppression::Suppressions;
use zesim_control::{Check, Finding, Settings, Severity};

/// Of each severity. Many bugs would otherwise bury the first.
const MAX_PRINTED: usize = 20;
/// Of each severity.
const MAX_KEPT: usize = 1000;
/// Beyond this, a count reaches the journal only when it has doubled.
const EXACT_COUNTS: u64 = 1000;

thread_local! {
    static CALL: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// While one exists, its thread's findings of the `usage` check name this Level Zero function.
pub struct CurrentCall(Option<&'static str>);

impl CurrentCall {
    pub fn enter(name: &'static str) -> Self {
        Self(CALL.replace(Some(name)))
    }
}

impl Drop for CurrentCall {
    fn drop(&mut self) {
        CALL.set(self.0);
    }
}

pub(crate) struct Reporter {
    journal: Option<Arc<Journal>>,
    suppressions: Suppressions,
    debug: bool,
    errors: Mutex<Seen>,
    warnings: Mutex<Seen>,
}

/// By the identity of a finding.
type Seen = FxHashMap<u64, Count>;

#[derive(Default)]
struct Count {
    happened: u64,
    journalled: u64,
}

impl Reporter {
    pub fn new(journal: Option<Arc<Journal>>, settings: &Settings) -> Self {
        let (suppressions, debug) = (settings.suppressions.clone(), settings.debug);
        Self { journal, suppressions, debug, errors: Mutex::default(), warnings: Mutex::default() }
    }

    pub fn suppresses(&self, finding: &Finding) -> bool {
        let origin = self.suppressions.matching(finding);
        if let Some((journal, origin)) = self.journal.as_ref().zip(origin) {
            journal.suppressed(origin, finding.count.max(1));
        }
        origin.is_some()
    }

    pub fn report(&self, mut finding: Finding) {
        if finding.check == Check::Usage && finding.call.is_none() {
            finding.call = CALL.get().map(str::to_owned);
        }
        if self.suppresses(&finding) {
            return;
        }
        // Each test that meets a bug hears of it.
        let finding = finding.at_site(Caller::current().test);
        if finding.is_error() && self.journal.is_some() {
            crate::ctest::fail_this_test();
        }
        let severity = finding.severity;
        let mut seen =
            if severity == Severity::Error { &self.errors } else { &self.warnings }.lock();
        let (identity, before) = (finding.identity(), seen.len());
        if before == MAX_KEPT && !seen.contains_key(&identity) {
            return;
        }
        let count = seen.entry(identity).or_default();
        if count.happened == 0 && before < MAX_PRINTED {
            let mut text = format!("zesim: {severity}: {finding}\n");
            if before + 1 == MAX_PRINTED {
                text += &format!(
                    "zesim: {MAX_PRINTED} {severity}s were reported; later ones will not be\n"
                );
            }
            let _ = io::stderr().write_all(text.as_bytes());
        }
        // A work-item's bug has already stopped the program, at its line.
        let is_in_kernel = finding.accesses.iter().any(|access| access.work_item.is_some());
        if self.debug && count.happened == 0 && finding.is_error() && !is_in_kernel {
            zesim_debugger::pause();
        }
        count.happened = count.happened.saturating_add(finding.count.max(1));
        if let Some(journal) = &self.journal
            && (count.happened <= EXACT_COUNTS || count.happened / 2 >= count.journalled)
        {
            count.journalled = count.happened;
            journal.report(Finding { count: count.happened, ..finding });
        }
    }
}
