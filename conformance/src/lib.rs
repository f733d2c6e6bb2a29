//! Conformance cases, and a client that runs them on any Level Zero driver.

pub mod case;
pub mod manager;
mod outcome;

pub use case::{Case, Class, LoadError, Mode};
pub use outcome::{Event, Failure, Observation, Outcome, Verdict};

/// How to reach a driver.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Library {
    /// A driver, through its table getters.
    Driver(std::path::PathBuf),
    /// A loader, which finds the driver as the environment tells it.
    Loader(std::path::PathBuf),
}

/// Runs a case in this process, which a bad driver may end.
pub fn run(
    _case: &Case,
    _mode: Mode,
    _library: &Library,
    _observer: &(dyn Fn(Event) + Sync),
) -> Outcome {
    let verdict = Verdict::Skip { reason: "there is no client yet".to_owned() };
    Outcome { verdict, observations: Vec::new() }
}
