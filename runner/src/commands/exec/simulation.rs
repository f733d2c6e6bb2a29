//! The options that shape the simulation, and the environment that they become.

use crate::assets;
use anyhow::{Result, ensure};
use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use zesim_conformance::harness::Driver;
use zesim_conformance::loader;
use zesim_control::relay::DRIVERS;
use zesim_control::{
    Check, Checks, Fault, Pattern, Profile, Quirk, Quirks, Settings, parse_seconds,
};

pub type Variables = Vec<(&'static str, OsString)>;

const DEVICE_SELECTOR: &str = "ONEAPI_DEVICE_SELECTOR";
const OPENCL_LAYERS: &str = "OPENCL_LAYERS";

const IMMEDIATE_LISTS: &str = "UR_L0_USE_IMMEDIATE_COMMANDLISTS";
/// How the faults begin that adapter v1 meets only when it does without immediate lists.
const QUEUE_CALLS: [&str; 5] = [
    "zeCommandQueue",
    "zeFence",
    "zeCommandListCreate:",
    "zeCommandListClose",
    "zeCommandListReset",
];

/// A runtime's memory pool would hide small allocations' bounds and frees from the driver. For
/// each: the variables that configure it, and the value of the first that makes it pool nothing.
const POOLS: [(&[&str], &str); 2] = [
    // SYCL's stays on with a largest size of 0. Switched off, it frees at once in `async_free`.
    (
        &[
            "UR_L0_USM_ALLOCATOR",
            "UR_L0_DISABLE_USM_ALLOCATOR",
            "SYCL_PI_LEVEL_ZERO_USM_ALLOCATOR",
            "SYCL_PI_LEVEL_ZERO_DISABLE_USM_ALLOCATOR",
        ],
        "1;;0,0",
    ),
    (&["LIBOMPTARGET_LEVEL_ZERO_MEMORY_POOL", "LIBOMPTARGET_LEVEL0_MEMORY_POOL"], "0"),
];

#[derive(clap::Args)]
pub struct Simulation {
    /// The driver: sim, system (the machine's own), intel-offline, or a driver library
    #[arg(long, default_value = "sim", value_name = "sim|system|intel-offline|FILE.so")]
    pub driver: Driver,
    /// Make the SYCL runtime compile and link every program instead of building it
    #[arg(long)]
    force_link: bool,
    #[arg(long, value_name = "PROFILE", help = device_help())]
    device: Option<PathBuf>,
    /// Use this Level Zero loader instead of the one that the program would find
    #[arg(long, value_name = "FILE")]
    loader: Option<PathBuf>,
    /// Make the SYCL runtime use this Level Zero adapter
    #[arg(long)]
    adapter: Option<Adapter>,
    /// Imitate a real driver's bug; `zesim quirks` lists them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    quirk: Vec<Quirk>,
    /// Make the Nth call of a function fail, as in zeMemAllocDevice:2:OUT_OF_DEVICE_MEMORY; N+
    /// also fails all later ones
    #[arg(long, value_name = "CALL:N:CODE", value_delimiter = ',')]
    fail: Vec<Fault>,
    /// Change the set of checks from left to right, as in `race,order` or `all,-leak`
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = check_list)]
    check: Vec<String>,
    /// Let a kernel go on after an error, so that one run finds several
    #[arg(long)]
    keep_going: bool,
    /// Show kernels to gdb and perf, as in `--debug -- gdb --args PROGRAM`; sets no time limit
    #[arg(long)]
    debug: bool,
    /// Reorder, by this seed, the commands that nothing orders
    #[arg(long, value_name = "SEED")]
    shuffle: Option<u64>,
    /// Neither report nor fail for the findings that this file lists
    #[arg(long, value_name = "FILE")]
    suppress: Vec<PathBuf>,
    /// Report the known faults of shipped libraries too
    #[arg(long)]
    no_built_in_suppressions: bool,
    /// Start from no checks instead of the default ones
    #[arg(long)]
    no_checks: bool,
    /// Fill new memory with this number instead of zeros, as in 0xa5 or 0x7fc00000
    #[arg(long, value_name = "HEX")]
    fill: Option<Pattern>,
    /// End a kernel, or a wait that nothing can satisfy, after this long; 0 means never
    /// [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Adapter {
    V1,
    V2,
}

fn check_list(list: &str) -> Result<String> {
    Ok(list.parse::<Checks>().map(|_| list.to_owned())?)
}

fn device_help() -> String {
    let names = Vec::from_iter(Profile::built_in_names()).join(", ");
    format!("A device profile: a YAML file, or one of {names}")
}

/// The driver library is a layer of the OpenCL loader too, unless the list cannot take its path.
fn opencl_layer(driver: &Path) -> Option<(&'static str, OsString)> {
    let inherited = env::var_os(OPENCL_LAYERS).filter(|list| !list.is_empty());
    // An outer `exec` or `env` may have added one, perhaps of another release.
    let others = inherited.iter().flat_map(env::split_paths);
    let others = others.filter(|layer| layer.file_name() != driver.file_name());
    Some((OPENCL_LAYERS, env::join_paths([driver.into()].into_iter().chain(others)).ok()?))
}

impl Simulation {
    pub(super) fn names_loader(&self) -> bool {
        self.loader.is_some()
    }

    /// What to add to the environment. An option overrides a variable that is already there.
    pub fn variables(&self) -> Result<Variables> {
        let shapes_simulator =
            self.device.is_some() || !self.quirk.is_empty() || !self.check.is_empty() || self.debug;
        if shapes_simulator && self.driver.is_real() {
            let message = "--device, --quirk, --check and --debug change the simulator, so they need --driver sim\n";
            return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).into());
        }
        let driver = self.driver.library(assets::driver)?;
        ensure!(
            !driver.as_os_str().as_bytes().contains(&b','),
            "the loader cannot take the comma in {}: set XDG_CACHE_HOME to another folder",
            driver.display()
        );
        let mut variables = vec![(DRIVERS, driver.clone().into())];
        variables.extend(self.driver.variables());
        variables.extend(self.for_driver()?);
        let settings = Settings::from_variables(|name| {
            let ours = variables.iter().find(|(ours, _)| *ours == name);
            ours.map(|(_, value)| value.clone()).or_else(|| env::var_os(name))
        })?;
        variables.extend(self.for_runtime(&settings));
        if settings.opencl && self.driver == Driver::Sim {
            variables.extend(opencl_layer(&driver));
        }
        variables.extend(match &self.loader {
            Some(file) => loader::select(file, &assets::linked, &assets::kept)?,
            None => loader::provide(assets::relay, &assets::linked)?,
        });
        Ok(variables)
    }

    fn for_driver(&self) -> Result<Variables> {
        let mut variables = Variables::new();
        let inherited = env::var_os(Settings::DEVICE).filter(|name| !name.is_empty());
        if let Some(device) = self.device.clone().or(inherited.map(PathBuf::from)) {
            Profile::load(&device)?;
            // The program may change its folder before it loads the driver.
            let built_in = Profile::built_in_names().any(|name| device.as_os_str() == name);
            let device = if built_in { device } else { path::absolute(device)? };
            variables.push((Settings::DEVICE, device.into()));
        }
        if !self.quirk.is_empty() {
            let quirks: Quirks = self.quirk.iter().copied().collect();
            variables.push((Settings::QUIRKS, quirks.to_string().into()));
        }
        if !self.fail.is_empty() {
            let faults: Vec<_> = self.fail.iter().map(Fault::to_string).collect();
            variables.push((Settings::FAIL, faults.join(",").into()));
        }
        if self.no_checks || !self.check.is_empty() {
            let start = if self.no_checks { Checks::NONE } else { Checks::DEFAULT };
            let checks = start.changed_by(&self.check.join(","))?;
            variables.push((Settings::CHECKS, checks.to_string().into()));
        }
        if let Some(seed) = self.shuffle {
            variables.push((Settings::SHUFFLE, seed.to_string().into()));
        }
        let inherited = env::var_os(Settings::SUPPRESS).filter(|list| !list.is_empty());
        let inherited =
            inherited.iter().flat_map(env::split_paths).filter(|_| self.suppress.is_empty());
        let files = self.suppress.iter().cloned().chain(inherited).map(path::absolute);
        let files = files.collect::<Result<Vec<_>, _>>()?;
        if !files.is_empty() {
            variables.push((Settings::SUPPRESS, env::join_paths(files)?));
        }
        if self.no_built_in_suppressions {
            variables.push((Settings::BUILT_IN_SUPPRESSIONS, "0".into()));
        }
        if self.debug {
            variables.push((Settings::DEBUG, "1".into()));
        }
        if self.keep_going {
            variables.push((Settings::KEEP_GOING, "1".into()));
        }
        if let Some(pattern) = &self.fill {
            variables.push((Settings::FILL, pattern.to_string().into()));
        }
        if let Some(timeout) = self.timeout {
            variables.push((Settings::TIMEOUT, timeout.as_secs_f64().to_string().into()));
        }
        Ok(variables)
    }

    fn for_runtime(&self, settings: &Settings) -> Variables {
        // A selector such as `level_zero:1` already chooses among our devices.
        let selector = env::var(DEVICE_SELECTOR)
            .ok()
            .filter(|terms| terms.split(';').all(|term| term.starts_with("level_zero:")));
        let mut variables =
            vec![(DEVICE_SELECTOR, selector.unwrap_or("level_zero:*".into()).into())];
        let fails = |call| settings.faults.iter().any(|it| it.to_string().starts_with(call));
        if !settings.checks.is_empty() {
            let is_set = |name: &&str| env::var_os(name).is_some();
            let untouched = POOLS.iter().filter(|(names, _)| !names.iter().any(is_set));
            // While it is on, SYCL's allocator makes allocations of its own, which would be counted.
            let counts = fails("zeMem");
            variables.extend(untouched.map(|&(names, value)| match names {
                [_, switch_off, ..] if counts && names == POOLS[0].0 => (*switch_off, "1".into()),
                _ => (names[0], value.into()),
            }));
        }
        // With immediate lists, adapter v1's `queue::wait` makes no call once the latest event has
        // been waited for, and earlier commands would seem to be in flight for ever.
        let needs_waits = settings.shuffle.is_some()
            || [Check::Order, Check::Usage].into_iter().any(|check| settings.checks.has(check));
        let wanted = [
            (IMMEDIATE_LISTS, "0", needs_waits || QUEUE_CALLS.into_iter().any(fails)),
            // A command that it held back for a batch would seem to come after the host's accesses.
            ("UR_L0_BATCH_SIZE", "1", needs_waits),
            ("UR_L0_COPY_BATCH_SIZE", "1", needs_waits),
        ];
        for (name, value, is_wanted) in wanted {
            if is_wanted && env::var_os(name).is_none() {
                variables.push((name, value.into()));
            }
        }
        if self.force_link {
            variables.push(("SYCL_FORCE_LINK", "1".into()));
        }
        if let Some(adapter) = self.adapter {
            let second = if adapter == Adapter::V2 { "1" } else { "0" };
            variables.push(("SYCL_UR_USE_LEVEL_ZERO_V2", second.into()));
        }
        variables
    }
}
