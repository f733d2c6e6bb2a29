//! How the watched program was run.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use zesim_control::{Fault, Settings};

pub struct Invocation {
    pub command_line: String,
    pub device: Option<OsString>,
    pub faults: Vec<Fault>,
}

impl Invocation {
    pub fn of(command: &Command) -> Self {
        let variable = |name: &str| match command.get_envs().find(|(key, _)| *key == name) {
            Some((_, value)) => value.map(OsString::from),
            None => std::env::var_os(name),
        };
        let program = Path::new(command.get_program()).file_name().unwrap_or_default();
        let words: Vec<_> =
            [program].into_iter().chain(command.get_args()).map(|w| w.to_string_lossy()).collect();
        let faults = variable(Settings::FAIL).unwrap_or_default();
        Self {
            command_line: words.join(" "),
            device: variable(Settings::DEVICE).filter(|name| !name.is_empty()),
            faults: faults.to_string_lossy().split(',').filter_map(|f| f.parse().ok()).collect(),
        }
    }
}
