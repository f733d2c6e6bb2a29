//! What makes two failures the same one.

use crate::harness::{Ending, Run};
use crate::{Event, Failure, Outcome, Verdict};
use std::collections::BTreeSet;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    /// The index of the step that goes wrong.
    pub step: usize,
    /// What was checked, or how the process ended and in which call.
    subject: String,
    /// The items that only the expected or only the actual value has, with which of the two.
    differences: BTreeSet<(bool, String)>,
    /// The first line of the log of a failed call, without its numbers.
    cause: String,
}

impl Symptom {
    /// `None` if the case passed or was skipped.
    pub fn of(run: &Run) -> Option<Self> {
        let ending = match &run.ending {
            Ending::Finished(Outcome { verdict: Verdict::Fail(failure), .. }) => {
                return Some(Self::of_failure(failure));
            }
            Ending::Finished(_) => return None,
            Ending::Crashed(how) => how,
            Ending::TimedOut => "hung",
        };
        let (mut step, mut call) = (None, "");
        for event in &run.events {
            match event {
                Event::Step { index, .. } => step = Some(*index),
                Event::Call { name, .. } => call = name,
                _ => {}
            }
        }
        let subject = format!("the process {ending} in {call}");
        Some(Self { step: step?, subject, differences: BTreeSet::new(), cause: String::new() })
    }

    fn of_failure(failure: &Failure) -> Self {
        let items = |list: &str| -> BTreeSet<String> {
            list.split(", ").filter(|item| *item != "none").map(str::to_owned).collect()
        };
        let (expected, actual) = (items(&failure.expected), items(&failure.actual));
        let one_sided = expected.symmetric_difference(&actual);
        let first_line = failure.log.lines().find(|line| !line.trim().is_empty());
        let cause = first_line.filter(|_| failure.actual != "SUCCESS").unwrap_or_default();
        Self {
            step: failure.step,
            subject: failure.subject.clone(),
            differences: one_sided.map(|item| (actual.contains(item), item.clone())).collect(),
            cause: without_numbers(cause),
        }
    }

    /// Whether this is `original`, or a part of it: one wrong name out of ten is the same bug.
    pub fn is_like(&self, original: &Self) -> bool {
        (&self.subject, &self.cause) == (&original.subject, &original.cause)
            && self.differences.is_subset(&original.differences)
            && self.differences.is_empty() == original.differences.is_empty()
    }

    /// For a wrong result, whose values change with every edit.
    pub fn has_subject_of(&self, original: &Self) -> bool {
        self.subject == original.subject
    }

    pub fn subject(&self) -> &str {
        &self.subject
    }
}

/// Addresses change from run to run, and offsets and ids with every edit.
fn without_numbers(line: &str) -> String {
    let parts = line.split("0x").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
    });
    parts.collect::<String>().replace(|c: char| c.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::without_numbers;

    #[test]
    fn addresses_and_offsets_do_not_tell_causes_apart() {
        let line = "Module <0x55a39efbbc90>: symbol <face> at offset 364";
        assert_eq!(without_numbers(line), "Module <>: symbol <face> at offset ");
    }
}
