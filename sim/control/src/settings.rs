//! The driver's configuration, and the environment variables that carry it.

use crate::suppression::Suppressions;
use crate::topology::{self, Card, Hierarchy};
use crate::{Checks, Fault, Pattern, Profile, Quirks};
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Settings {
    pub profile: Profile,
    pub hierarchy: Hierarchy,
    pub affinity_mask: String,
    pub fill: Pattern,
    pub quirks: Quirks,
    pub faults: Vec<Fault>,
    pub checks: Checks,
    /// Whether a kernel goes on after an error that need not stop it.
    pub keep_going: bool,
    /// The seed by which commands that nothing orders are reordered.
    pub shuffle: Option<u64>,
    pub suppressions: Suppressions,
    /// How long a kernel may run, and a wait may last while nothing runs.
    pub timeout: Option<Duration>,
    pub journal: Option<PathBuf>,
    /// The machine code that kernels must run as. `None` leaves the choice to the engine.
    pub code: Option<Code>,
    pub phases: Option<Phases>,
    /// Whether each device has an OpenCL twin.
    pub opencl: bool,
    /// Whether kernels are shown to gdb and perf.
    pub debug: bool,
}

/// What is printed about the phases of each compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phases {
    Time,
    /// The code after each phase, and then the times.
    Dump,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Scalar,
    Simd,
}

#[derive(Debug, thiserror::Error)]
#[error("{variable}: {cause}")]
pub struct SettingsError {
    variable: &'static str,
    cause: String,
}

impl Settings {
    pub const DEVICE: &str = "ZESIM_DEVICE";
    pub const HIERARCHY: &str = "ZE_FLAT_DEVICE_HIERARCHY";
    pub const AFFINITY_MASK: &str = "ZE_AFFINITY_MASK";
    pub const FILL: &str = "ZESIM_FILL";
    pub const QUIRKS: &str = "ZESIM_QUIRKS";
    pub const FAIL: &str = "ZESIM_FAIL";
    pub const CHECKS: &str = "ZESIM_CHECKS";
    pub const KEEP_GOING: &str = "ZESIM_KEEP_GOING";
    pub const SHUFFLE: &str = "ZESIM_SHUFFLE";
    pub const SUPPRESS: &str = "ZESIM_SUPPRESS";
    pub const BUILT_IN_SUPPRESSIONS: &str = "ZESIM_BUILT_IN_SUPPRESSIONS";
    pub const TIMEOUT: &str = "ZESIM_TIMEOUT";
    pub const CODE: &str = "ZESIM_CODE";
    pub const PHASES: &str = "ZESIM_PHASES";
    pub const OPENCL: &str = "ZESIM_OPENCL";
    pub const DEBUG: &str = "ZESIM_DEBUG";
    pub const JOURNAL: &str = "ZESIM_JOURNAL";

    /// The devices of the profile that the program sees.
    pub fn cards(&self) -> Vec<Card> {
        topology::visible(&self.profile, self.hierarchy, &self.affinity_mask)
    }

    pub fn from_environment() -> Result<Self, SettingsError> {
        Self::from_variables(|name| std::env::var_os(name))
    }

    /// A variable that is absent or empty has its default.
    pub fn from_variables(get: impl Fn(&str) -> Option<OsString>) -> Result<Self, SettingsError> {
        let get = |name: &str| get(name).filter(|value| !value.is_empty());
        let mut suppressions = Suppressions::default();
        read(get, Self::SUPPRESS, "", |list| {
            let mut files = std::env::split_paths(list).filter(|file| *file != PathBuf::new());
            Ok(files.try_for_each(|file| suppressions.add_file(&file))?)
        })?;
        if read(get, Self::BUILT_IN_SUPPRESSIONS, "1", switch)? {
            suppressions.add_built_in();
        }
        let debug = read(get, Self::DEBUG, "0", switch)?;
        Ok(Self {
            suppressions,
            debug,
            profile: read(get, Self::DEVICE, "default", |name| Ok(Profile::load(name)?))?,
            // As on Intel's driver, a name that is not known counts for nothing.
            hierarchy: get(Self::HIERARCHY)
                .and_then(|name| Hierarchy::named(name.to_str()?))
                .unwrap_or(Hierarchy::Flat),
            affinity_mask: get(Self::AFFINITY_MASK).unwrap_or_default().to_string_lossy().into(),
            fill: read(get, Self::FILL, "", |hex| Ok(hex.to_string_lossy().parse()?))?,
            quirks: read(get, Self::QUIRKS, "", |list| Ok(list.to_string_lossy().parse()?))?,
            faults: read(get, Self::FAIL, "", |list| {
                let list = list.to_string_lossy();
                Ok(list.split_terminator(',').map(str::parse).collect::<Result<_, _>>()?)
            })?,
            checks: read(get, Self::CHECKS, "", |list| Ok(list.to_string_lossy().parse()?))?,
            shuffle: read(get, Self::SHUFFLE, "", |seed| {
                let refusal = |_| format!("`{}` is not a seed from 0 to 2^64 - 1", seed.display());
                let parse = || seed.to_string_lossy().trim().parse().map_err(refusal);
                Ok((!seed.is_empty()).then(parse).transpose()?)
            })?,
            keep_going: read(get, Self::KEEP_GOING, "0", switch)?,
            // The clock would go on while a kernel stands at a breakpoint.
            timeout: read(get, Self::TIMEOUT, if debug { "0" } else { "60" }, |seconds| {
                let limit = parse_seconds(&seconds.to_string_lossy())?;
                Ok(Some(limit).filter(|limit| !limit.is_zero()))
            })?,
            code: read(get, Self::CODE, "", |code| match code.to_str() {
                Some("") => Ok(None),
                Some("scalar") => Ok(Some(Code::Scalar)),
                Some("simd") => Ok(Some(Code::Simd)),
                _ => Err(format!("`{}` is not scalar or simd", code.display()).into()),
            })?,
            phases: read(get, Self::PHASES, "", |phases| match phases.to_str() {
                Some("") => Ok(None),
                Some("time") => Ok(Some(Phases::Time)),
                Some("dump") => Ok(Some(Phases::Dump)),
                _ => Err(format!("`{}` is not time or dump", phases.display()).into()),
            })?,
            opencl: read(get, Self::OPENCL, "1", switch)?,
            journal: get(Self::JOURNAL).map(PathBuf::from),
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_variables(|_| None).expect("the defaults are valid")
    }
}

/// Reads a time limit such as `30` or `0.5`.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or(format!("`{text}` is not a number of seconds"))
}

fn switch(value: &OsStr) -> Result<bool, Box<dyn Error>> {
    match value.to_str() {
        Some("0") => Ok(false),
        Some("1") => Ok(true),
        _ => Err(format!("`{}` is not 0 or 1", value.display()).into()),
    }
}

fn read<T>(
    get: impl Fn(&str) -> Option<OsString>,
    variable: &'static str,
    default: &str,
    parse: impl FnOnce(&OsStr) -> Result<T, Box<dyn Error>>,
) -> Result<T, SettingsError> {
    parse(&get(variable).unwrap_or(default.into()))
        .map_err(|cause| SettingsError { variable, cause: cause.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn with(variable: &str, value: &str) -> Result<Settings, SettingsError> {
        Settings::from_variables(|name| (name == variable).then(|| value.into()))
    }

    #[test]
    fn variables_replace_the_defaults() {
        assert_eq!(Settings::default().checks, Checks::DEFAULT);
        assert_eq!(with("ZESIM_CHECKS", "0").unwrap().checks, Checks::NONE);
        assert_eq!(with("ZESIM_TIMEOUT", "0").unwrap().timeout, None);
        assert_eq!(with("ZESIM_TIMEOUT", "0.5").unwrap().timeout.unwrap().as_millis(), 500);
        assert_eq!(with("ZESIM_DEVICE", "dual").unwrap().profile.devices.len(), 2);
    }

    #[rstest]
    #[case("ZESIM_CHECKS", "off")]
    #[case("ZESIM_CODE", "vector")]
    #[case("ZESIM_PHASES", "all")]
    #[case("ZESIM_SHUFFLE", "-1")]
    #[case("ZESIM_TIMEOUT", "-1")]
    #[case("ZESIM_TIMEOUT", "NaN")]
    #[case("ZESIM_DEVICE", "no-such-profile")]
    #[case("ZESIM_QUIRKS", "no-such-quirk")]
    #[case("ZESIM_FAIL", "zeInit")]
    fn a_bad_value_is_named_with_its_variable(#[case] variable: &str, #[case] value: &str) {
        let message = with(variable, value).unwrap_err().to_string();
        assert!(message.starts_with(variable) && message.contains(value), "{message}");
    }
}
