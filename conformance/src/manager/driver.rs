//! What the program manager asks of a driver. The Level Zero client implements it; tests mock it.

use super::Format;
use std::collections::BTreeMap;
use zesim_abi::ze_result_t;

/// A `ze_module_handle_t`, as a number so that threads can share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleHandle(pub usize);

/// What a runtime asks about a device before it chooses images and libraries for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceInfo {
    pub name: String,
    /// The driver's extensions.
    pub extensions: Vec<String>,
    /// From `ze_device_ip_version_ext_t`, or 0.
    pub ip_version: u32,
    pub fp64: bool,
}

/// One input of `zeModuleCreate`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleInput {
    pub code: Vec<u8>,
    pub flags: String,
    /// The bytes of each specialization constant, by id.
    pub constants: BTreeMap<u32, Vec<u8>>,
}

/// The arguments of `zeModuleCreate`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Create {
    /// A `ze_module_desc_t` alone.
    Plain(Format, ModuleInput),
    /// SPIR-V inputs in a `ze_module_program_exp_desc_t`. As in Unified Runtime, the outer
    /// descriptor has `pInputModule = 0x1`, `inputSize = 1`, and null flags and constants.
    Program(Vec<ModuleInput>),
}

/// A driver call that did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{call} returned {code}")]
pub struct CallError {
    pub call: &'static str,
    pub code: ze_result_t,
    /// The build or link log, if the call gave one.
    pub log: String,
}

/// Devices are indices into [`Driver::devices`]; all of them share one context.
#[cfg_attr(test, mockall::automock)]
pub trait Driver: Sync {
    fn devices(&self) -> Vec<DeviceInfo>;

    /// `zeModuleCreate`, with a build log. The implementation destroys the module when the case ends.
    fn create_module(&self, device: usize, create: &Create) -> Result<ModuleHandle, CallError>;

    /// `zeModuleGetProperties`: whether `ZE_MODULE_PROPERTY_FLAG_IMPORTS` is set.
    fn has_imports(&self, module: ModuleHandle) -> Result<bool, CallError>;

    /// `zeModuleDynamicLink`, with a link log only if `with_log`.
    fn dynamic_link(&self, modules: &[ModuleHandle], with_log: bool) -> Result<(), CallError>;

    /// `zeModuleGetNativeBinary`.
    fn native_binary(&self, module: ModuleHandle) -> Result<Vec<u8>, CallError>;
}
