//! A driver's known failures.

use crate::{CaseResult, Error, Mode, Results, Status, Versioned, text};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    #[serde(default)]
    failures: Vec<Known>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    id: String,
    modes: Vec<Mode>,
    /// Written from the failure's message at first, and kept from then on.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    reason: String,
    /// Undefined behaviour can go either way, so a pass is no surprise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    flaky: bool,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, failures: Vec::new() }
    }
}

impl Baseline {
    pub fn from_yaml(bytes: &[u8]) -> Result<Self, Error> {
        let text = text::decode(bytes)?;
        serde_yaml::from_str::<Versioned>(&text)?.expect(VERSION)?;
        Ok(serde_yaml::from_str(&text)?)
    }

    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(self).expect("a baseline is plain data")
    }

    pub fn lists(&self, id: &str, mode: Mode) -> bool {
        self.find(id, mode).is_some()
    }

    /// Turns a known failure into `xfail` and a surprise pass into `xpass`.
    pub fn judge(&self, result: &mut CaseResult) {
        let Some(known) = self.find(&result.id, result.mode) else { return };
        result.status = match result.status {
            Status::Pass if !known.flaky => Status::Xpass,
            status if status.is_failure() => Status::Xfail,
            _ => return,
        };
        result.reason = Some(known.reason.clone());
    }

    /// Makes the baseline say what `results` found. Cases that did not run keep their entries.
    pub fn update(&mut self, results: &Results) {
        for result in results.cases() {
            if result.status == Status::Xpass {
                let entries = self.failures.iter_mut().filter(|known| known.id == result.id);
                entries.for_each(|known| known.modes.retain(|&mode| mode != result.mode));
            } else if result.status.is_failure() {
                self.add(result);
            }
        }
        self.failures.retain(|known| !known.modes.is_empty());
        self.failures.sort_by(|a, b| a.id.cmp(&b.id));
    }

    fn add(&mut self, result: &CaseResult) {
        match self.failures.iter_mut().find(|known| known.id == result.id) {
            Some(known) => {
                known.modes.push(result.mode);
                known.modes.sort();
                known.modes.dedup();
            }
            None => self.failures.push(Known {
                id: result.id.clone(),
                modes: vec![result.mode],
                reason: result.headline(),
                flaky: false,
            }),
        }
    }

    fn find(&self, id: &str, mode: Mode) -> Option<&Known> {
        self.failures.iter().find(|known| known.id == id && known.modes.contains(&mode))
    }
}
