//! The JSON that `--summary` writes.

use super::history::{History, Injected, ModuleCall};
use super::suppressed::Tally;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use zesim_control::journal::{self, Call, Format, Outcome, Report};

const VERSION: u32 = 1;

/// In place of the result of a call in which the process died.
const NO_RESULT: &str = "NO_RETURN";

#[derive(Serialize, Deserialize)]
pub struct Summary {
    version: u32,
    /// One for each `zeModuleCreate`.
    pub modules: Vec<Module>,
    pub dynamic_links: Vec<DynamicLink>,
    pub reports: Vec<Report>,
    injected: Vec<Injected>,
    #[serde(default)]
    suppressions: Vec<Tally>,
}

#[derive(Serialize, Deserialize)]
pub struct Module {
    process: u32,
    device: usize,
    pub format: Format,
    descriptor: bool,
    pub inputs: usize,
    /// Those of all the inputs, joined by spaces.
    pub flags: String,
    pub sources: Vec<Source>,
    pub kernels: Vec<String>,
    unresolved: Vec<String>,
    pub result: String,
    log: String,
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub sha256: String,
    size: usize,
    flags: Option<String>,
    /// Each value's bytes in hexadecimal, the lowest first.
    pub constants: BTreeMap<u32, String>,
}

#[derive(Serialize, Deserialize)]
pub struct DynamicLink {
    /// Indexes into the summary's modules.
    pub modules: Vec<usize>,
    pub result: String,
    log: String,
}

impl Summary {
    pub(super) fn new(history: &History, suppressions: &[Tally]) -> Self {
        Self {
            version: VERSION,
            modules: history.calls.iter().filter_map(Module::new).collect(),
            dynamic_links: history.calls.iter().filter_map(DynamicLink::new).collect(),
            reports: history.reports.clone(),
            injected: history.injected.clone(),
            suppressions: suppressions.to_vec(),
        }
    }

    pub(super) fn write(&self, file: &Path) -> Result<()> {
        crate::output::write(file, serde_json::to_string_pretty(self)? + "\n")
    }
}

impl Module {
    fn new(call: &ModuleCall) -> Option<Self> {
        let &Call::Create { device, format, descriptor, ref inputs } = &call.call else {
            return None;
        };
        let Outcome { result, log, kernels, unresolved, .. } = outcome(call);
        let flags = inputs.iter().flat_map(|input| &input.flags).flat_map(|f| f.split_whitespace());
        Some(Self {
            process: call.process,
            device,
            format,
            descriptor,
            inputs: inputs.len(),
            flags: flags.collect::<Vec<_>>().join(" "),
            sources: inputs.iter().map(Source::new).collect(),
            kernels,
            unresolved,
            result,
            log,
        })
    }
}

impl Source {
    fn new(input: &journal::Input) -> Self {
        Self {
            sha256: input.sha256.clone(),
            size: input.size,
            flags: input.flags.clone(),
            constants: input
                .constants
                .iter()
                .map(|(id, bytes)| (*id, hex::encode(bytes)))
                .collect(),
        }
    }
}

impl DynamicLink {
    fn new(call: &ModuleCall) -> Option<Self> {
        matches!(call.call, Call::DynamicLink { .. }).then(|| {
            let Outcome { result, log, .. } = outcome(call);
            Self { modules: call.modules.clone(), result, log }
        })
    }
}

fn outcome(call: &ModuleCall) -> Outcome {
    let unfinished = || Outcome { result: NO_RESULT.to_owned(), ..Outcome::default() };
    call.outcome.clone().unwrap_or_else(unfinished)
}
