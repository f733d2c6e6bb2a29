//! The case format. `docs/cases.md` is its manual, and these comments become the JSON Schema's.

mod calls;
mod code;
mod commands;
mod data;
mod expect;
mod forms;
mod images;
mod input;
mod lines;
mod load;
mod memory;
mod programs;
mod replay;
mod step;
mod validate;
mod virtual_memory;

pub use calls::*;
pub use code::Code;
pub use commands::*;
pub use data::{Data, Element, Hex, Number, Series, Tolerance, Values};
pub use expect::Expect;
pub(crate) use forms::suggest;
pub use forms::{OneOrMany, Version};
pub use images::*;
pub use input::{Constant, Input, InputError, Replacement};
pub use load::LoadError;
pub use memory::*;
pub use programs::*;
pub use replay::{Pointer, RawArgument, Replay, Snapshot, Variable};
pub use step::{Action, Peer, Step};
pub use virtual_memory::*;
pub use zesim_control::ModuleFormat as Format;

use forms::is_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

/// The version of the case format that this build reads and writes.
pub const FORMAT_VERSION: u32 = 1;

/// A zesim conformance case: steps to take on a Level Zero driver, and what must come of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a case, with `version`, `title`, `class` and `steps`")]
pub struct Case {
    /// The version of the case format.
    #[schemars(range(min = 1, max = 1))]
    pub version: u32,
    /// What holds if the case passes, in one line.
    pub title: String,
    pub class: Class,
    /// The rules that the case tests.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<String>,
    /// The modes that the case runs in; both by default.
    #[serde(default = "Mode::both", skip_serializing_if = "Mode::is_both")]
    pub modes: Vec<Mode>,
    /// On a driver that lacks any of this, the case is skipped.
    #[serde(default, skip_serializing_if = "is_default")]
    pub requires: Requirements,
    /// The simulator's device profile: a built-in name or a file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: Option<String>,
    /// Values for the simulator's ZESIM_CHECKS, ZESIM_FAIL, ZESIM_QUIRKS and ZESIM_TIMEOUT.
    #[serde(default, skip_serializing_if = "is_default")]
    pub environment: BTreeMap<String, String>,
    /// Folders in which to look for files that are not beside the case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub search: Vec<PathBuf>,
    pub steps: Vec<Step>,
    /// The file that the case came from.
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    lines: lines::Lines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// The specification requires it of every driver.
    Spec,
    /// Good practice; a miss never fails conformance.
    Advisory,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// One input is one plain `zeModuleCreate`.
    Build,
    /// Even one SPIR-V input goes through the program descriptor.
    Link,
}

/// What a case or a step needs from the driver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a map of requirements")]
pub struct Requirements {
    /// The lowest API version, such as "1.6".
    #[serde(skip_serializing_if = "is_default")]
    pub api: Option<Version>,
    /// The lowest SPIR-V version that the device must report.
    #[serde(skip_serializing_if = "is_default")]
    pub spirv: Option<Version>,
    /// Extensions that the driver must list.
    #[serde(skip_serializing_if = "is_default")]
    pub extensions: Vec<String>,
    /// The least number of devices.
    #[serde(skip_serializing_if = "is_default")]
    pub devices: usize,
    /// The driver must really execute commands.
    #[serde(skip_serializing_if = "is_default")]
    pub execution: bool,
    /// The driver must be zesim's simulator.
    #[serde(skip_serializing_if = "is_default")]
    pub simulator: bool,
}

impl Case {
    /// A case to be written to a file.
    pub fn new(title: impl Into<String>, class: Class, steps: Vec<Step>) -> Self {
        Self {
            version: FORMAT_VERSION,
            title: title.into(),
            class,
            rules: Vec::new(),
            modes: Mode::both(),
            requires: Requirements::default(),
            device: None,
            environment: BTreeMap::new(),
            search: Vec::new(),
            steps,
            path: PathBuf::new(),
            lines: lines::Lines::default(),
        }
    }

    pub fn to_yaml(&self) -> String {
        serde_yaml::to_string(self).expect("every key of a case is a string or a number")
    }

    /// The JSON Schema of the format.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Case).as_value())
    }

    /// Where a file that the case names is: beside it, or else in a `search` folder.
    pub fn resolve(&self, name: impl AsRef<Path>) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let beside = folder.join(&name);
        let elsewhere = self.search.iter().map(|search| folder.join(search).join(&name));
        std::iter::once(beside.clone()).chain(elsewhere).find(|it| it.exists()).unwrap_or(beside)
    }

    /// Gives the case another path, from which it still finds its files.
    pub fn move_to(&mut self, path: PathBuf) -> std::io::Result<()> {
        let home = std::path::absolute(&self.path)?.with_file_name("");
        let search = self.search.iter().map(|folder| home.join(folder));
        self.search = std::iter::once(home.clone()).chain(search).collect();
        self.path = path;
        Ok(())
    }

    /// The variables that the process which runs the case must have.
    pub fn variables(&self) -> Vec<(String, OsString)> {
        let device = self.device.iter().map(|name| {
            let file = self.resolve(name).canonicalize().ok().filter(|it| it.is_file());
            ("ZESIM_DEVICE".to_owned(), file.map_or_else(|| name.into(), OsString::from))
        });
        let others = self.environment.iter().map(|(name, value)| (name.clone(), value.into()));
        others.chain(device).collect()
    }

    /// The line of a step, or of the nearest thing to `key` (such as `expect.result`) in it.
    pub fn line(&self, step: usize, key: &str) -> usize {
        self.lines.nearest(&format!("steps.{step}.{key}"))
    }
}

impl Mode {
    fn both() -> Vec<Self> {
        vec![Self::Build, Self::Link]
    }

    fn is_both(modes: &[Self]) -> bool {
        modes == Self::both()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Build => "build",
            Self::Link => "link",
        })
    }
}
