//! What running a case tells its caller.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::PathBuf;

/// Something that happened, told at once so that a crash leaves a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The driver has started.
    Connected { device: String, api: String, simulator: bool },
    /// A step begins. `index` counts from 0, and `text` is like `create app`.
    Step { index: usize, line: usize, text: String },
    /// A call is about to be made.
    Call { name: String, arguments: String },
    /// The call returned; `result` is like `MODULE_BUILD_FAILURE`.
    Return { name: String, result: String },
    /// A build log, a link log or the description of an error.
    Log { text: String },
    /// The driver executes nothing, so a launch is judged by the constants in its native binary.
    MarkersSought,
    /// A recorded launch left other bytes in a buffer than it should: these, in hexadecimal.
    Contents { step: usize, buffer: usize, bytes: String },
    /// A check that was left out or made in another way, and why.
    Note { text: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub observations: Vec<Observation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Skip {
        reason: String,
    },
    Fail(Failure),
    /// The driver could not be started, so that no case can run.
    NoDriver {
        reason: String,
    },
}

/// The first expectation that did not hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub file: PathBuf,
    pub line: usize,
    /// The step's index, from 0.
    pub step: usize,
    /// What was checked, such as `the result of zeModuleCreate`.
    pub subject: String,
    pub expected: String,
    pub actual: String,
    /// What the driver said, if anything.
    pub log: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:{}: {}", self.file.display(), self.line, self.subject)?;
        write!(f, "  expected: {}\n  actual:   {}", self.expected, self.actual)?;
        if !self.log.trim().is_empty() {
            write!(f, "\n  the driver's log:")?;
            self.log.trim_end().lines().try_for_each(|line| write!(f, "\n    {line}"))?;
        }
        Ok(())
    }
}

/// Kernels, symbols or values that must be the same in both modes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    pub step: usize,
    pub line: usize,
    pub subject: String,
    pub value: String,
}

impl Outcome {
    /// The first thing that both runs observed and saw differently, as a failure of the link run.
    pub fn disagreement(file: impl Into<PathBuf>, build: &Self, link: &Self) -> Option<Failure> {
        let (built, linked) = build.observations.iter().find_map(|built| {
            let mut others = link.observations.iter();
            let linked = others.find(|it| it.step == built.step && it.subject == built.subject)?;
            (linked.value != built.value).then_some((built, linked))
        })?;
        Some(Failure {
            file: file.into(),
            line: built.line,
            step: built.step,
            subject: format!("the two modes disagree on {}", built.subject),
            expected: format!("{} (mode build)", built.value),
            actual: format!("{} (mode link)", linked.value),
            log: String::new(),
        })
    }
}
