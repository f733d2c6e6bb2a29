//! Checks that a module is meant for the environment that it is given to.

use crate::{Module, Op};
use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel};
use std::fmt::Debug;

/// The vendors whose extensions appear in kernels. Their instructions are judged one by one.
const KERNEL_VENDORS: [&str; 5] =
    ["SPV_KHR_", "SPV_EXT_", "SPV_INTEL_", "SPV_ALTERA_", "SPV_GOOGLE_"];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EnvironmentError {
    #[error("entry point `{name}` has execution model {model}, but only Kernel is supported")]
    ExecutionModel { name: String, model: String },
    #[error("the memory model is {0}, but kernels need OpenCL")]
    MemoryModel(String),
    #[error("the addressing model is {0}, but Level Zero needs Physical64")]
    AddressingModel(String),
    #[error("the Kernel capability is not declared")]
    NoKernelCapability,
    #[error("the Shader capability is declared, which Level Zero does not allow")]
    ShaderCapability,
    #[error("the extension {0} is not supported")]
    Extension(String),
}

fn spelled<T: Debug>(word: u32, decode: fn(u32) -> Option<T>) -> String {
    decode(word).map_or_else(|| word.to_string(), |value| format!("{value:?}"))
}

pub(crate) fn addressing_name(model: u32) -> String {
    spelled(model, AddressingModel::from_u32)
}

impl Module {
    /// Checks that this is a module for a Level Zero device.
    pub fn check_environment(&self) -> Result<(), EnvironmentError> {
        self.check_kernel_dialect()?;
        let [addressing, _] = self.memory_model();
        if addressing != AddressingModel::Physical64 as u32 {
            return Err(EnvironmentError::AddressingModel(addressing_name(addressing)));
        }
        if !self.capabilities().any(|declared| declared == Capability::Kernel as u32) {
            return Err(EnvironmentError::NoKernelCapability);
        }
        if self.capabilities().any(|declared| declared == Capability::Shader as u32) {
            return Err(EnvironmentError::ShaderCapability);
        }
        let foreign = |name: &str| !KERNEL_VENDORS.iter().any(|vendor| name.starts_with(vendor));
        match self.extensions().find(|name| foreign(name)) {
            Some(name) => Err(EnvironmentError::Extension(name.into_owned())),
            None => Ok(()),
        }
    }

    /// Checks that this is not a shader.
    pub(crate) fn check_kernel_dialect(&self) -> Result<(), EnvironmentError> {
        for entry in self.entry_points.iter().map(|&offset| self.instruction_at(offset)) {
            let model = entry.operands()[0];
            if model != ExecutionModel::Kernel as u32 {
                let (name, model) =
                    (entry.string(2).into_owned(), spelled(model, ExecutionModel::from_u32));
                return Err(EnvironmentError::ExecutionModel { name, model });
            }
        }
        match self.memory_model() {
            [_, model] if model == MemoryModel::OpenCL as u32 => Ok(()),
            [_, model] => Err(EnvironmentError::MemoryModel(spelled(model, MemoryModel::from_u32))),
        }
    }

    /// The addressing model and the memory model.
    pub(crate) fn memory_model(&self) -> [u32; 2] {
        let model = self.globals().find(|instruction| instruction.op() == Op::MemoryModel);
        let operands = model.expect("the reader requires a memory model").operands();
        [operands[0], operands[1]]
    }
}
