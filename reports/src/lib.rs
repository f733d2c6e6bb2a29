//! Results and findings as text, JSON, JUnit, SARIF and HTML, baselines of known failures, and coverage.

#![forbid(unsafe_code)]

mod baseline;
mod coverage;
mod findings;
mod html;
mod junit;
mod model;
mod terminal;
mod text;

pub use baseline::Baseline;
pub use coverage::Coverage;
pub use findings::Findings;
pub use model::{CaseResult, Class, Failure, Mode, Results, Status, Step};

/// A stored file that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    #[error("this is version {0} of the format, which this zesim does not know: upgrade zesim")]
    Version(u32),
    #[error("the text is not UTF-8: save it as UTF-8")]
    Encoding,
}

/// Read before the rest of a file, so that a newer format is named as such.
#[derive(serde::Deserialize)]
#[serde(expecting = "a map with a `version`")]
struct Versioned {
    version: u32,
}

impl Versioned {
    fn expect(self, known: u32) -> Result<(), Error> {
        if self.version == known { Ok(()) } else { Err(Error::Version(self.version)) }
    }
}
