//! Which program, and which of its tests, a finding comes from.

use serde::{Deserialize, Serialize};
use std::env;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    /// The name that the process was started by.
    pub program: String,
    pub test: Option<String>,
}

impl Caller {
    /// Lets any test runner name its tests.
    pub const TEST: &str = "ZESIM_TEST";

    pub fn current() -> Self {
        // Its value ends in the phase, as in `test_a.py::test_b (call)`.
        let pytest = env::var("PYTEST_CURRENT_TEST").ok();
        let pytest = pytest.and_then(|text| Some(text.rsplit_once(" (")?.0.to_owned()));
        let program = env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        Self { program, test: pytest.or_else(|| env::var(Self::TEST).ok()) }
    }
}

/// What a process under ctest prints with its first error. ctest tells a test nothing of its name,
/// so `zesim exec` finds this line in ctest's log.
pub fn ctest_mark(process: u32) -> String {
    format!("zesim: this test fails, since a check found a bug in process {process}")
}
