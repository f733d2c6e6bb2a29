//! The journal's entries, and how a trace shows them.

use super::{CallId, Caller, LaunchEntry};
use crate::Finding;
use crate::ModuleFormat as Format;
use crate::suppression::Origin;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Deref;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant)]
pub enum Entry {
    Began(CallId, Call),
    /// Missing if the process died in the call.
    Ended(CallId, Outcome),
    Report(Report),
    /// This many findings matched the suppression.
    Suppressed(Origin, u64),
    Launch(LaunchEntry),
    Injected {
        call: String,
        result: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Call {
    /// `descriptor`: the inputs came in a `ze_module_program_exp_desc_t`. There are no inputs if
    /// the arguments were too broken to read.
    Create {
        device: usize,
        format: Format,
        descriptor: bool,
        inputs: Vec<Input>,
    },
    DynamicLink {
        modules: Vec<CallId>,
    },
    Kernel {
        module: CallId,
        name: String,
    },
    Global {
        module: CallId,
        name: String,
    },
    Function {
        module: CallId,
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub sha256: String,
    pub size: usize,
    pub flags: Option<String>,
    /// Specialization constants: each id with the bytes of its value, or with none if the input
    /// lacks that id, since only the input tells a value's size.
    pub constants: Vec<(u32, Vec<u8>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The result code without its prefix, such as `SUCCESS`.
    pub result: String,
    pub injected: bool,
    /// The call created a module.
    pub created: bool,
    pub log: String,
    pub kernels: Vec<String>,
    pub unresolved: Vec<String>,
    /// Something is unresolved, though the driver did not say what.
    pub has_imports: bool,
    /// The size of a global that was found.
    pub size: Option<usize>,
}

/// A finding as the journal and the summary keep it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub finding: Finding,
    /// The whole report, as it was printed.
    pub message: String,
    #[serde(default)]
    pub process: u32,
    #[serde(flatten)]
    pub caller: Caller,
    /// Shared by the repeats of one bug in one process.
    #[serde(default)]
    pub identity: String,
}

impl From<Finding> for Report {
    fn from(finding: Finding) -> Self {
        Self {
            message: finding.to_string(),
            process: std::process::id(),
            caller: Caller::current(),
            identity: format!("{:016x}", finding.identity()),
            finding,
        }
    }
}

impl Deref for Report {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

impl Call {
    pub fn function(&self) -> &'static str {
        match self {
            Self::Create { .. } => "zeModuleCreate",
            Self::DynamicLink { .. } => "zeModuleDynamicLink",
            Self::Kernel { .. } => "zeKernelCreate",
            Self::Global { .. } => "zeModuleGetGlobalPointer",
            Self::Function { .. } => "zeModuleGetFunctionPointer",
        }
    }
}

/// The arguments.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Create { device, format, descriptor, inputs } => {
                let through = if *descriptor { ", through the program descriptor" } else { "" };
                write!(f, "from {format} on device {device}{through}")?;
                let mut inputs = inputs.iter().enumerate();
                inputs.try_for_each(|(index, input)| write!(f, "\nzesim:   input {index}: {input}"))
            }
            Self::DynamicLink { modules } => {
                f.write_str("of modules")?;
                modules.iter().try_for_each(|module| write!(f, " {module}"))
            }
            Self::Kernel { module, name }
            | Self::Global { module, name }
            | Self::Function { module, name } => write!(f, "{name:?} in module {module}"),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes, sha256 {:.12}", self.size, self.sha256)?;
        self.flags.iter().try_for_each(|flags| write!(f, ", flags {flags:?}"))?;
        self.constants.iter().try_for_each(|(id, value)| {
            let digits: Vec<u8> = value.iter().rev().copied().collect();
            write!(f, ", constant {id} = 0x{}", hex::encode(digits))
        })
    }
}

impl Outcome {
    /// The lines of a trace between a call's arguments and its result.
    pub(super) fn details(&self, call: CallId) -> String {
        let created = self.created.then(|| format!("module {call}"));
        let kernels = self.kernels.iter().map(|name| format!("kernel {name:?}"));
        let log = self.log.lines().map(|line| format!("log: {line}"));
        let lines = created.into_iter().chain(kernels).chain(log);
        lines.map(|line| format!("zesim:   {line}\n")).collect()
    }
}
