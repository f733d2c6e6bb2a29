//! The driver under test, and how a process reaches it.

use crate::Library;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use zesim_control::relay::DRIVERS;
use zesim_control::{Quirk, Quirks, Settings};

const SYSTEM_LOADER: &str = "libze_loader.so.1";
const INTEL_DRIVER: &str = "libze_intel_gpu.so.1";
/// Those that a loader looks for.
const SYSTEM_DRIVERS: [&str; 3] =
    [INTEL_DRIVER, "libze_intel_gpu_legacy1.so.1", "libze_intel_npu.so.1"];
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// With these, Intel's driver compiles and links without hardware, and executes nothing.
const INTEL_OFFLINE: [(&str, &str); 4] = [
    ("NEOReadDebugKeys", "1"),
    ("SetCommandStreamReceiver", "1"),
    ("ProductFamilyOverride", "tgllp"),
    ("AUBDumpCaptureFileName", "/dev/null"),
];

/// What the user asked for.
pub struct Choice {
    pub driver: Driver,
    pub loader: Option<PathBuf>,
    pub quirks: Vec<Quirk>,
    pub timeout: Duration,
}

#[derive(Clone, PartialEq)]
pub enum Driver {
    Sim,
    System,
    IntelOffline,
    File(PathBuf),
}

#[derive(Clone)]
pub struct Target {
    /// The driver's name in reports.
    pub label: String,
    pub library: Library,
    /// What a process needs in its environment.
    pub variables: Vec<(String, OsString)>,
    pub timeout: Duration,
    /// The options that choose this target again.
    pub options: Vec<String>,
}

impl Driver {
    /// The library behind the name, which for `system` is the first that a loader would find.
    pub fn library(&self, simulator: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        let loads = |name: &&&str| {
            // SAFETY: the user is about to run this driver. It stays loaded, as drivers expect.
            unsafe { libloading::Library::new(**name) }.map(std::mem::forget).is_ok()
        };
        let listed = std::env::var(DRIVERS).unwrap_or_default();
        match (self, listed.split(',').find(|file| !file.is_empty())) {
            (Self::Sim, _) => simulator(),
            (Self::System, Some(file)) => Ok(file.into()),
            (Self::System, None) => SYSTEM_DRIVERS
                .iter()
                .find(loads)
                .map(PathBuf::from)
                .with_context(|| format!("there is no driver here, such as {INTEL_DRIVER}")),
            (Self::IntelOffline, _) => Ok(INTEL_DRIVER.into()),
            (Self::File(path), _) => existing(path),
        }
    }

    /// What it needs in the environment. The user's own value, such as another product, wins.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let defaults = INTEL_OFFLINE.iter().filter(|_| *self == Self::IntelOffline);
        defaults.map(|&(name, it)| (name, std::env::var_os(name).unwrap_or(it.into()))).collect()
    }

    /// Whether it is known not to be the simulator. A file may be a copy of that.
    pub fn is_real(&self) -> bool {
        matches!(self, Self::System | Self::IntelOffline)
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sim => f.write_str("sim"),
            Self::System => f.write_str("system"),
            Self::IntelOffline => f.write_str("intel-offline"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl Choice {
    /// `simulator` gives the path of our own driver, and is called only if that is the choice.
    pub fn target(&self, simulator: impl FnOnce() -> Result<PathBuf>) -> Result<Target> {
        let name = self.driver.to_string();
        let file =
            (self.driver != Driver::System).then(|| self.driver.library(simulator)).transpose()?;
        let mut target = Target {
            label: name.clone(),
            library: file.clone().map_or(Library::Loader(SYSTEM_LOADER.into()), Library::Driver),
            variables: Vec::new(),
            timeout: self.timeout,
            options: Vec::new(),
        };
        if self.driver != Driver::Sim {
            target.add_option("--driver", name);
        }
        self.driver.variables().into_iter().for_each(|(name, value)| target.set(name, value));
        if let Some(loader) = &self.loader {
            target.library = Library::Loader(existing(loader)?);
            target.label += &format!(" through {}", loader.display());
            target.add_option("--loader", loader.display());
            if let Some(file) = file {
                target.set(DRIVERS, file);
            }
        }
        if !self.quirks.is_empty() {
            let quirks = Quirks::from_iter(self.quirks.iter().copied()).to_string();
            target.label += &format!(" with {quirks}");
            target.add_option("--quirk", &quirks);
            target.set(Settings::QUIRKS, quirks);
        }
        if self.timeout != DEFAULT_TIMEOUT {
            target.add_option("--timeout", self.timeout.as_secs_f64());
        }
        Ok(target)
    }
}

impl Target {
    pub(super) fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.push((variable.to_owned(), value.into()));
    }

    fn add_option(&mut self, option: &str, value: impl ToString) {
        self.options.extend([option.to_owned(), value.to_string()]);
    }
}

/// An absolute path, which `dlopen` does not look for on the library path.
fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot open {}", path.display()))
}

impl FromStr for Driver {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "sim" => Ok(Self::Sim),
            "system" => Ok(Self::System),
            "intel-offline" => Ok(Self::IntelOffline),
            _ if text.contains(['/', '.']) => Ok(Self::File(text.into())),
            _ => Err("expected sim, system, intel-offline or the path of a driver library"),
        }
    }
}
