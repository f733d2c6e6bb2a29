//! How the watched program was run.

use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use zesim_control::suppression::Suppressions;
use zesim_control::{Fault, Settings};

#[derive(Default)]
pub struct Invocation {
    pub command_line: String,
    pub arguments: Vec<OsString>,
    pub device: Option<OsString>,
    pub faults: Vec<Fault>,
    pub suppressions: Suppressions,
}

impl Invocation {
    pub fn of(command: &Command) -> Result<Self> {
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        let words = [program].into_iter().chain(command.get_args());
        let settings = Settings::from_variables(|name| variable(command, name))?;
        Ok(Self {
            command_line: Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" "),
            arguments: command.get_args().map(OsString::from).collect(),
            device: variable(command, Settings::DEVICE).filter(|name| !name.is_empty()),
            faults: settings.faults,
            suppressions: settings.suppressions,
        })
    }
}

/// As the command's process will have it.
pub fn variable(command: &Command, name: &str) -> Option<OsString> {
    match command.get_envs().find(|(key, _)| *key == name) {
        Some((_, value)) => value.map(OsString::from),
        None => std::env::var_os(name),
    }
}
