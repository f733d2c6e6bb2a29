//! The result model, whose JSON form is `results.json`.

use crate::{Error, Versioned, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

const VERSION: u32 = 1;

/// The results of one or more runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    version: u32,
    cases: Vec<CaseResult>,
}

/// One case, in one mode, on one driver.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    pub id: String,
    pub mode: Mode,
    pub rules: Vec<String>,
    pub status: Status,
    #[serde(default)]
    pub driver: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub class: Class,
    /// The run held this case to its expectations even if it is advisory.
    #[serde(default)]
    pub strict: bool,
    #[serde(default)]
    pub seconds: f64,
    /// Why it was skipped, or what the baseline says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Build,
    Link,
    /// The comparison of the other two. It has a result only when they disagree.
    Both,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pass,
    Fail,
    Crash,
    Timeout,
    Skip,
    /// Failed, as the baseline says.
    Xfail,
    /// Passed, though the baseline says that it fails.
    Xpass,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    #[default]
    Spec,
    Advisory,
}

/// What went wrong, and all that is needed to look into it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Failure {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// The driver's build or link log.
    pub log: String,
    /// What the case's process printed.
    pub output: String,
    /// The steps that began, the failing one last.
    pub steps: Vec<Step>,
    /// A shell command that runs this case again.
    pub rerun: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    pub line: Option<usize>,
    pub title: String,
    /// The driver calls that it made, with their results.
    pub calls: Vec<String>,
}

impl Results {
    /// Of several results for one case, mode and driver, the last is kept.
    pub fn new(cases: impl IntoIterator<Item = CaseResult>) -> Self {
        let keyed = cases.into_iter().map(|it| ((it.driver.clone(), it.id.clone(), it.mode), it));
        Self { version: VERSION, cases: keyed.collect::<BTreeMap<_, _>>().into_values().collect() }
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self, Error> {
        let text = text::decode(bytes)?;
        serde_json::from_str::<Versioned>(&text)?.expect(VERSION)?;
        Ok(serde_json::from_str(&text)?)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the model has only string keys") + "\n"
    }

    /// Ordered by driver, case and mode.
    pub fn cases(&self) -> &[CaseResult] {
        &self.cases
    }

    pub fn passed(&self) -> bool {
        !self.cases.iter().any(CaseResult::fails_the_run)
    }

    pub(crate) fn by_driver(&self) -> impl Iterator<Item = (&str, &[CaseResult])> {
        self.cases.chunk_by(|a, b| a.driver == b.driver).map(|run| (run[0].driver.as_str(), run))
    }
}

impl CaseResult {
    pub fn fails_the_run(&self) -> bool {
        self.status == Status::Xpass || (self.status.is_failure() && !self.is_only_advice())
    }

    /// A failure that is reported, but is no failure of conformance.
    pub(crate) fn is_only_advice(&self) -> bool {
        self.status.is_failure() && self.class == Class::Advisory && !self.strict
    }

    pub(crate) fn name(&self) -> String {
        format!("{} [{}]", self.id, self.mode)
    }
}

impl Status {
    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Crash | Self::Timeout)
    }
}

impl Failure {
    pub(crate) fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

/// Each of these is displayed as it is stored.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}
display_as_stored!(Mode, Status, Class);
