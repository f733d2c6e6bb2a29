//! The steps that are one module call each.

use super::forms::is_default;
use super::{Constant, Format, Input};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A pointer or handle that a step can pass as null, by its name in the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Parameter {
    HModule,
    InputSizes,
    PInputModule,
    PInputModules,
    PhBuildLog,
    PhModules,
    PhLinkLog,
    PKernelName,
    PSize,
    Pptr,
}

/// `zeModuleCreate`. Several inputs go through `ze_module_program_exp_desc_t`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `name` and `inputs`")]
pub struct Create {
    /// What later steps call the module.
    pub name: String,
    pub inputs: Vec<Input>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Format,
    /// Whether to use the program descriptor, whatever the mode.
    #[serde(default, skip_serializing_if = "is_default")]
    pub descriptor: Option<bool>,
    /// What the outer descriptor holds beside a program descriptor. By default, as in Unified
    /// Runtime, its input is the address 1 with size 1, and it has no flags or constants.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outer: Option<Outer>,
    /// Chains a structure of a type that no driver knows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unknown_extension: bool,
    /// Makes the call on this many threads at once; the expectations hold for each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub threads: Option<u8>,
    /// The device's index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: usize,
    /// Any of pInputModule, pInputModules, inputSizes and phBuildLog.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omit: Vec<Parameter>,
}

impl Create {
    /// Whether the inputs go through the program descriptor.
    pub fn uses_descriptor(&self, mode: super::Mode) -> bool {
        let forced = mode == super::Mode::Link && self.format == Format::Spirv;
        self.descriptor.unwrap_or(self.inputs.len() != 1 || self.outer.is_some() || forced)
    }
}

/// The fields that a driver must ignore beside a program descriptor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a map of `input`, `flags` and `constants`")]
pub struct Outer {
    #[serde(skip_serializing_if = "is_default")]
    pub input: Option<Input>,
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub constants: Option<Vec<Constant>>,
}

/// `zeModuleDynamicLink`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `modules`")]
pub struct DynamicLink {
    pub modules: Vec<String>,
    /// Any of phModules and phLinkLog.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omit: Vec<Parameter>,
}

/// `zeModuleGetProperties`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module`")]
pub struct Properties {
    pub module: String,
}

/// `zeModuleInspectLinkageExt`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module`")]
pub struct InspectLinkage {
    pub module: String,
    /// The sum of 1 for imports, 2 for unresolvable imports and 4 for exports.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: u32,
}

/// `zeKernelCreate`. Later steps know the kernel by its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module` and `name`")]
pub struct Kernel {
    /// A module or a program.
    pub module: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: u32,
    /// Any of hModule and pKernelName.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omit: Vec<Parameter>,
}

/// `zeKernelGetName`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `kernel`")]
pub struct KernelName {
    pub kernel: String,
    /// The size passed in; by default, what the driver asks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<usize>,
    /// Passes null in place of the buffer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub null_buffer: bool,
}

/// A call that fills a buffer from a module. Writing past the stated size always fails the step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module`")]
pub struct Query {
    pub module: String,
    /// The size or count passed in; by default, what the driver asks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Option<usize>,
    /// Passes null in place of the buffer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub null_buffer: bool,
}

/// `zeModuleGetFunctionPointer`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module` and `name`")]
pub struct FunctionPointer {
    pub module: String,
    pub name: String,
    /// The output holds an old value, not null, when the call is made.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stale_output: bool,
}

/// `zeModuleGetGlobalPointer`. Later steps know the variable as a buffer of that name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module` and `name`")]
pub struct GlobalPointer {
    /// A module or a program.
    pub module: String,
    pub name: String,
    /// Any of pSize and pptr.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omit: Vec<Parameter>,
}

/// Destroys one object. Its name goes on meaning the stale handle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a map such as `{module: app}`")]
pub struct Destroy {
    #[serde(skip_serializing_if = "is_default")]
    pub module: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub kernel: Option<String>,
    /// The module whose build log to destroy.
    #[serde(skip_serializing_if = "is_default")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub context: bool,
    /// A queue, list, pool, event, fence, reservation, physical memory, image or sampler, or what
    /// a `peer` has opened.
    #[serde(skip_serializing_if = "is_default")]
    pub object: Option<String>,
    /// hModule, to destroy a null module.
    #[serde(skip_serializing_if = "is_default")]
    pub omit: Vec<Parameter>,
}
