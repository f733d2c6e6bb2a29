//! Whether two unordered touches of the same bytes are a bug, and how it is reported.

use super::clock::same_stream;
use super::record::Record;
use crate::memory::Memory;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use zesim_control::finding::{Access, AccessKind, Bytes};
use zesim_control::{Check, Finding, Severity};

pub(super) struct Party {
    pub record: Arc<Record>,
    pub kind: AccessKind,
}

pub(super) struct Conflict {
    /// In the order in which they were seen.
    pub parties: [Party; 2],
    pub bytes: Range<usize>,
    /// Both made atomic accesses to one place, which may have ordered them.
    pub share_atomics: bool,
}

impl Conflict {
    pub fn finding(mut self, memory: &Memory) -> Option<Finding> {
        // Which was seen first can depend on timing, so the report does not show it.
        self.parties.sort_by_key(|party| party.record.serial);
        let [first, second] = &self.parties;
        let (severity, advice) = self.verdict()?;
        let (first_name, second_name) = (&first.record.name, &second.record.name);
        let (first_verb, second_verb) = (verb(first.kind), verb(second.kind));
        let summary = match second.record.id {
            None => format!(
                "the host {second_verb} memory that {first_name} {first_verb}, \
                 and has not waited for it"
            ),
            Some(_) => format!(
                "nothing orders {first_name}, which {first_verb} memory, \
                 and {second_name}, which {second_verb} it"
            ),
        };
        let site = (first_name, first.kind, second_name, second.kind);
        let mut finding = Finding::error(Check::Order, summary).at_site(site).with_advice(advice);
        finding.severity = severity;
        finding.kernel = [second_name, first_name]
            .iter()
            .find_map(|name| Some(name.strip_prefix("kernel `")?.strip_suffix('`')?.to_owned()));
        finding.allocation = memory.describe(self.bytes.start);
        finding.accesses = vec![self.access("first", first), self.access("second", second)];
        Some(finding)
    }

    fn verdict(&self) -> Option<(Severity, &'static str)> {
        let [first, second] = &self.parties;
        let (Some(first_id), second_id) = (first.record.id, second.record.id) else { return None };
        let executions = [first, second].map(|party| party.record.unsignalled_in);
        let talks = second.kind != AccessKind::Free && first.record.talks_to_host.load(Relaxed);
        let doubt = "it is right only if their atomic accesses release and acquire this memory";
        Some(match second_id {
            // The host's side of a handshake cannot be seen.
            None if talks => return None,
            None => (Severity::Error, "wait for the command's event or its queue first"),
            Some(_) if self.share_atomics => (Severity::Warning, doubt),
            Some(id)
                if same_stream(first_id, id)
                    && executions[0].is_some()
                    && executions[0] != executions[1] =>
            {
                let advice = "lists on one queue start in order but may overlap: \
                              end the first with a barrier";
                (Severity::Warning, advice)
            }
            Some(_) => (
                Severity::Error,
                "make one wait for the other's event, or use a barrier or an in-order queue",
            ),
        })
    }

    fn access(&self, label: &str, Party { record, kind }: &Party) -> Access {
        let (address, size) = (self.bytes.start as u64, self.bytes.len() as u64);
        Access {
            label: label.into(),
            by: Some(record.name.to_string()),
            work_item: None,
            bytes: Some(Bytes { kind: *kind, address, size }),
            places: record.origin.as_ref().map(|stack| stack.places()).unwrap_or_default(),
        }
    }
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "reads",
        AccessKind::Write => "writes",
        AccessKind::Atomic => "atomically accesses",
        AccessKind::Free => "frees",
    }
}
