//! What `zesim exec` tells the relay, which keeps the journal for a driver that has none.

use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// The loader's list of the drivers to use in place of those that it would find.
pub const DRIVERS: &str = "ZE_ENABLE_ALT_DRIVERS";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Orders {
    pub driver: PathBuf,
    pub journal: PathBuf,
    /// Each as `--fail` takes it.
    pub faults: Vec<String>,
    pub launches: Option<Launches>,
}

/// The launches to record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launches {
    /// Parts of kernels' names. Without any, every kernel is wanted.
    pub kernels: Vec<String>,
    /// Counted from 1 in each process, among the launches of those kernels.
    pub numbers: RangeInclusive<u64>,
}

impl Orders {
    pub const VARIABLE: &str = "ZESIM_RELAY";

    pub fn from_environment() -> serde_json::Result<Option<Self>> {
        let text = std::env::var(Self::VARIABLE).ok().filter(|text| !text.is_empty());
        text.map(|text| serde_json::from_str(&text)).transpose()
    }
}
