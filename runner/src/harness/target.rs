//! The driver under test, and how a process reaches it.

use crate::assets;
use anyhow::{Context, Result};
use clap::error::ErrorKind;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use zesim_conformance::Library;
use zesim_control::{Quirk, Quirks, Settings};

const SYSTEM_LOADER: &str = "libze_loader.so.1";
const INTEL_DRIVER: &str = "libze_intel_gpu.so.1";
const DEFAULT_TIMEOUT: &str = "30";

/// With these, Intel's driver compiles and links without hardware, and executes nothing.
const INTEL_OFFLINE: [(&str, &str); 4] = [
    ("NEOReadDebugKeys", "1"),
    ("SetCommandStreamReceiver", "1"),
    ("ProductFamilyOverride", "tgllp"),
    ("AUBDumpCaptureFileName", "/dev/null"),
];

#[derive(clap::Args)]
pub struct DriverArgs {
    /// The driver: sim, system (what the loader finds), intel-offline, or a driver library
    #[arg(long, default_value = "sim", value_name = "sim|system|intel-offline|FILE.so")]
    #[arg(value_parser = parse_driver)]
    driver: Driver,
    /// Reach the driver through this Level Zero loader
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
    /// Make the simulator imitate a real driver's bug; `zesim quirks` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    quirk: Vec<Quirk>,
    /// End a case's process after this long
    #[arg(long, value_name = "SECONDS", default_value = DEFAULT_TIMEOUT, value_parser = parse_timeout)]
    timeout: Duration,
}

#[derive(Clone, PartialEq)]
enum Driver {
    Sim,
    System,
    IntelOffline,
    File(PathBuf),
}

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

impl DriverArgs {
    pub fn has_quirks(&self) -> bool {
        !self.quirk.is_empty()
    }

    pub fn target(&self) -> Result<Target> {
        if self.has_quirks() && matches!(self.driver, Driver::System | Driver::IntelOffline) {
            let message = "--quirk changes the simulator, so it needs --driver sim\n";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message).into());
        }
        let (name, file) = match &self.driver {
            Driver::Sim => ("sim".into(), Some(assets::driver()?)),
            Driver::System => ("system".into(), None),
            Driver::IntelOffline => ("intel-offline".into(), Some(INTEL_DRIVER.into())),
            Driver::File(path) => (path.display().to_string(), Some(existing(path)?)),
        };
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
        if self.driver == Driver::IntelOffline {
            // The user's own value, such as another product, wins.
            for (name, default) in INTEL_OFFLINE {
                target.set(name, std::env::var_os(name).unwrap_or(default.into()));
            }
        }
        if let Some(loader) = &self.loader {
            target.library = Library::Loader(existing(loader)?);
            target.label += &format!(" through {}", loader.display());
            target.add_option("--loader", loader.display());
            if let Some(file) = file {
                target.set("ZE_ENABLE_ALT_DRIVERS", file);
            }
        }
        if self.has_quirks() {
            let quirks = Quirks::from_iter(self.quirk.iter().copied()).to_string();
            target.label += &format!(" with {quirks}");
            target.add_option("--quirk", &quirks);
            target.set(Settings::QUIRKS, quirks);
        }
        if Ok(self.timeout) != parse_timeout(DEFAULT_TIMEOUT) {
            target.add_option("--timeout", self.timeout.as_secs_f64());
        }
        Ok(target)
    }
}

impl Target {
    fn set(&mut self, variable: &str, value: impl Into<OsString>) {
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

fn parse_driver(text: &str) -> Result<Driver, String> {
    match text {
        "sim" => Ok(Driver::Sim),
        "system" => Ok(Driver::System),
        "intel-offline" => Ok(Driver::IntelOffline),
        _ if text.contains(['/', '.']) => Ok(Driver::File(text.into())),
        _ => Err("expected sim, system, intel-offline or the path of a driver library".into()),
    }
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    let timeout = zesim_control::parse_seconds(text)?;
    if timeout.is_zero() { Err("the limit must be above 0".into()) } else { Ok(timeout) }
}
