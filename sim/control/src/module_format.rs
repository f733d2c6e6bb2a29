//! The forms in which a module's code reaches a driver.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use zesim_abi::{ZE_MODULE_FORMAT_IL_SPIRV, ZE_MODULE_FORMAT_NATIVE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Format")]
pub enum ModuleFormat {
    #[default]
    Spirv,
    Native,
    /// A number that names no format.
    Invalid,
}

impl ModuleFormat {
    /// From a `ze_module_format_t`.
    pub fn of(number: u32) -> Self {
        let mut known = [Self::Spirv, Self::Native].into_iter();
        known.find(|format| format.number() == number).unwrap_or(Self::Invalid)
    }

    pub fn number(self) -> u32 {
        match self {
            Self::Spirv => ZE_MODULE_FORMAT_IL_SPIRV,
            Self::Native => ZE_MODULE_FORMAT_NATIVE,
            Self::Invalid => 77,
        }
    }
}

impl fmt::Display for ModuleFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Spirv => "SPIR-V",
            Self::Native => "native code",
            Self::Invalid => "an unknown format",
        })
    }
}
