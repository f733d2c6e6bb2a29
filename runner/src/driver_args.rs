//! The options that choose the driver under test.

use crate::assets;
use anyhow::Result;
use clap::error::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;
use zesim_conformance::harness::{Choice, DEFAULT_TIMEOUT, Driver, Target};
use zesim_control::Quirk;

#[derive(clap::Args)]
pub struct DriverArgs {
    /// The driver: sim, system (what the loader finds), intel-offline, or a driver library
    #[arg(long, default_value = "sim", value_name = "sim|system|intel-offline|FILE.so")]
    driver: Driver,
    /// Reach the driver through this Level Zero loader
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
    /// Make the simulator imitate a real driver's bug; `zesim quirks` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    quirk: Vec<Quirk>,
    /// End a case's process after this long [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

impl DriverArgs {
    pub fn has_quirks(&self) -> bool {
        !self.quirk.is_empty()
    }

    pub fn target(&self) -> Result<Target> {
        if self.has_quirks() && self.driver.is_real() {
            let message = "--quirk changes the simulator, so it needs --driver sim\n";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message).into());
        }
        let choice = Choice {
            driver: self.driver.clone(),
            loader: self.loader.clone(),
            quirks: self.quirk.clone(),
            timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT),
        };
        choice.target(assets::driver)
    }
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    let timeout = zesim_control::parse_seconds(text)?;
    if timeout.is_zero() { Err("the limit must be above 0".into()) } else { Ok(timeout) }
}
