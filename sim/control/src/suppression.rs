//! Findings that the user knows of, and does not want to hear again.

use crate::finding::{AccessKind, Place};
use crate::{Check, Finding};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const VERSION: u32 = 1;
const MAX_SIZE: u64 = 4 << 20;
const BUILT_IN: &str = "built in";

/// Matches a finding if every key that it has does. In a text, `*` stands for anything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a map with `check`, `kernel` or `source`")]
pub struct Suppression {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// The Level Zero function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// `FILE` or `FILE:LINE`, of any of the finding's places. Leading folders may be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The file name of a library that was on the stack when the kernel was created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    /// Of the access that the summary speaks of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<AccessKind>,
    /// The kind of the allocation or variable, such as `device` or `local`; or `freed-in-flight`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    pub reason: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    suppressions: Vec<Suppression>,
}

/// Where a suppression stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    pub file: String,
    /// Counted from 1.
    pub entry: usize,
}

/// The first that matches gets the hit.
#[derive(Clone, Debug, Default)]
pub struct Suppressions(Vec<(Origin, Suppression)>);

#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct SuppressionError {
    file: String,
    problem: String,
}

impl Suppressions {
    pub fn add_file(&mut self, path: &Path) -> Result<(), SuppressionError> {
        let (file, mut bytes) = (path.display().to_string(), Vec::new());
        let read = File::open(path).and_then(|it| it.take(MAX_SIZE + 1).read_to_end(&mut bytes));
        let added = match read {
            Ok(size) if size as u64 > MAX_SIZE => Err(format!("the limit is {MAX_SIZE} bytes")),
            Ok(_) => self.add(&file, &encoding_rs::UTF_8.decode(&bytes).0),
            Err(error) => Err(error.to_string()),
        };
        added.map_err(|problem| SuppressionError { file, problem })
    }

    pub fn add_built_in(&mut self) {
        self.add(BUILT_IN, include_str!("../suppressions.yaml")).expect("a test reads them");
    }

    fn add(&mut self, file: &str, text: &str) -> Result<(), String> {
        #[derive(Deserialize)]
        #[serde(expecting = "a map with `version` and `suppressions`")]
        struct Head {
            version: u32,
        }
        let Head { version } = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
        if version != VERSION {
            return Err(format!("this is version {version}, but this zesim reads {VERSION}"));
        }
        let stored: Stored = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
        for (entry, suppression) in (1..).zip(stored.suppressions) {
            suppression.validate().map_err(|problem| format!("entry {entry}: {problem}"))?;
            self.0.push((Origin { file: file.to_owned(), entry }, suppression));
        }
        Ok(())
    }

    pub fn matching(&self, finding: &Finding) -> Option<&Origin> {
        self.iter().find(|(_, suppression)| suppression.matches(finding)).map(|(origin, _)| origin)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Origin, Suppression)> {
        self.0.iter()
    }

    pub fn to_yaml(entries: impl IntoIterator<Item = Suppression>) -> String {
        let stored = Stored { version: VERSION, suppressions: entries.into_iter().collect() };
        serde_yaml::to_string(&stored).expect("the entries are plain data")
    }
}

impl Suppression {
    /// The narrowest entry that also matches the finding on another machine. `None` for a failure
    /// such as the time limit, which ends the work whatever is said about it.
    pub fn of(finding: &Finding) -> Option<Self> {
        let source = |place: &Place| {
            let name = place.file.rsplit('/').next().unwrap_or_default();
            if place.line == 0 { name.to_owned() } else { format!("{name}:{}", place.line) }
        };
        finding.check.can_be_switched().then(|| Self {
            check: Some(finding.check),
            kernel: finding.kernel.clone(),
            // A launch's finding may surface in any of several calls.
            call: finding.call.clone().filter(|_| finding.kernel.is_none()),
            source: finding.places().next().map(source),
            reason: finding.summary.clone(),
            ..Self::default()
        })
    }

    fn validate(&self) -> Result<(), String> {
        match self.check {
            Some(check) if !check.can_be_switched() => {
                Err(format!("`{check}` ends the work, so it cannot be suppressed"))
            }
            None if [&self.kernel, &self.call, &self.source, &self.library] == [&None; 4] => {
                Err("it would match everything; give `check`, `kernel` or `source`".into())
            }
            _ => Ok(()),
        }
    }

    fn matches(&self, finding: &Finding) -> bool {
        let agrees = |pattern: &Option<String>, text: &Option<String>| {
            pattern.as_ref().is_none_or(|it| text.as_ref().is_some_and(|text| fits(it, text)))
        };
        let access = finding.accesses.first().and_then(|it| Some(it.bytes?.kind));
        let made = |it: &String| finding.makers.iter().any(|file| fits(it, file));
        finding.check.can_be_switched()
            && self.library.as_ref().is_none_or(made)
            && self.access.is_none_or(|kind| access == Some(kind))
            && (agrees(&self.memory, &finding.allocation.as_ref().map(|it| it.kind.clone()))
                || finding.is_freed_in_flight && self.memory.as_deref() == Some("freed-in-flight"))
            && self.check.is_none_or(|check| check == finding.check)
            && agrees(&self.kernel, &finding.kernel)
            && agrees(&self.call, &finding.call)
            && self.source.as_ref().is_none_or(|it| finding.places().any(|at| is_at(it, at)))
    }
}

fn is_at(source: &str, place: &Place) -> bool {
    let texts = [place.file.clone(), format!("{}:{}", place.file, place.line)];
    texts.iter().any(|text| fits(source, text) || fits(&format!("*/{source}"), text))
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    let find_all =
        |text| middle.split('*').try_fold(text, |rest: &str, it| Some(rest.split_once(it)?.1));
    between.and_then(find_all).is_some()
}

impl Origin {
    pub fn is_built_in(&self) -> bool {
        self.file == BUILT_IN
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, entry {}", self.file, self.entry)
    }
}

/// The keys that it matches by.
impl fmt::Display for Suppression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let check = self.check.map(|check| check.to_string());
        let access = self.access.map(|kind| kind.to_string());
        let keys = [
            ("check", &check),
            ("kernel", &self.kernel),
            ("call", &self.call),
            ("source", &self.source),
            ("library", &self.library),
            ("access", &access),
            ("memory", &self.memory),
        ];
        let given =
            keys.iter().filter_map(|(key, value)| Some(format!("{key} `{}`", value.as_ref()?)));
        f.write_str(&Vec::from_iter(given).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Access, Allocation, Bytes};
    use rstest::rstest;

    fn race() -> Finding {
        let places = vec![Place::new("/src/lib/scan.hpp", 12), Place::new("main.cpp", 120)];
        let bytes = Some(Bytes { kind: AccessKind::Read, address: 64, size: 4 });
        let finding = Finding::error(Check::Race, "data race")
            .in_kernel("Scan<int*>")
            .with_access(Access { places, bytes, ..Access::default() })
            .with_allocation(Allocation { kind: "local".into(), ..Allocation::default() });
        Finding { makers: vec!["libsycl.so.8".into(), "libscan.so.2".into()], ..finding }
    }

    fn read(text: &str) -> Result<Suppressions, String> {
        let mut suppressions = Suppressions::default();
        suppressions.add("test", text).map(|()| suppressions)
    }

    #[rstest]
    #[case("check: race", true)]
    #[case("check: bounds", false)]
    #[case("check: race, kernel: 'Scan<*>'", true)]
    #[case("kernel: '*can*int*'", true)]
    #[case("kernel: Scan", false)]
    #[case("kernel: 'Scan<int*int*>'", false)]
    #[case("call: '*'", false)]
    #[case("source: scan.hpp", true)]
    #[case("source: 'lib/*:12'", true)]
    #[case("source: can.hpp", false)]
    #[case("source: 'main.cpp:120'", true)]
    #[case("source: 'main.cpp:12'", false)]
    #[case("library: 'libscan.so*'", true)]
    #[case("library: 'libsort.so*'", false)]
    #[case("check: race, access: read, memory: local", true)]
    #[case("check: race, access: write", false)]
    #[case("check: race, memory: device", false)]
    fn every_key_must_match(#[case] keys: &str, #[case] matches: bool) {
        let suppressions = read(&format!("{{version: 1, suppressions: [{{{keys}}}]}}")).unwrap();
        assert_eq!(suppressions.matching(&race()).is_some(), matches);
        assert_eq!(suppressions.matching(&Finding { check: Check::Timeout, ..race() }), None);
    }

    #[rstest]
    #[case("", "version")]
    #[case("{version: 2, other: 1}", "this is version 2")]
    #[case("{version: 1, suppressions: [{kernal: k}]}", "unknown field `kernal`")]
    #[case("{version: 1, suppressions: [{check: races}]}", "unknown variant `races`")]
    #[case("{version: 1, suppressions: [{check: race}, {reason: r}]}", "entry 2: it would match")]
    #[case("{version: 1, suppressions: [{check: timeout}]}", "cannot be suppressed")]
    fn a_mistake_is_named(#[case] text: &str, #[case] expected: &str) {
        let problem = read(text).unwrap_err();
        assert!(problem.contains(expected), "{problem}");
    }

    #[test]
    fn a_written_entry_matches_its_finding_and_no_other_line() {
        let suppressions = read(&Suppressions::to_yaml(Suppression::of(&race()))).unwrap();
        let mut elsewhere = race();
        elsewhere.accesses[0].places[0].line += 1;
        assert!(suppressions.matching(&race()).is_some());
        assert_eq!(suppressions.matching(&elsewhere), None);
    }

    #[test]
    fn built_in_entries_are_narrow_and_give_evidence() {
        let mut suppressions = Suppressions::default();
        suppressions.add_built_in();
        for (origin, entry) in suppressions.iter() {
            let is_narrow =
                entry.check.is_some() && (entry.kernel.is_some() || entry.source.is_some());
            assert!(origin.is_built_in() && is_narrow && !entry.reason.is_empty(), "{origin}");
        }
    }
}
