//! The calls that a runtime makes to its adapter.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A call from the runtime to the adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// `urProgramCreateWithIL`
    Il,
    /// `urProgramCreateWithBinary`
    Bin,
    /// `urProgramBuildExp`
    Build,
    /// `urProgramCompileExp`
    Compile,
    /// `urProgramLinkExp`
    Link,
    /// `urProgramDynamicLinkExp`
    DynamicLink,
}
