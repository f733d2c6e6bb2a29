//! Result codes and their names.

use std::fmt;

/// What every call returns. It prints as its short name, such as `DEVICE_LOST`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ze_result_t(pub u32);

macro_rules! results {
    ($($name:ident = $value:literal,)*) => {
        impl ze_result_t {
            $(pub const $name: Self = Self($value);)*

            /// Every code with its short name.
            pub const ALL: &[(&str, Self)] = &[$((stringify!($name), Self::$name)),*];
        }
    };
}

results! {
    SUCCESS = 0,
    NOT_READY = 1,
    DEVICE_LOST = 0x7000_0001,
    OUT_OF_HOST_MEMORY = 0x7000_0002,
    OUT_OF_DEVICE_MEMORY = 0x7000_0003,
    MODULE_BUILD_FAILURE = 0x7000_0004,
    MODULE_LINK_FAILURE = 0x7000_0005,
    DEVICE_REQUIRES_RESET = 0x7000_0006,
    DEVICE_IN_LOW_POWER_STATE = 0x7000_0007,
    INSUFFICIENT_PERMISSIONS = 0x7001_0000,
    NOT_AVAILABLE = 0x7001_0001,
    DEPENDENCY_UNAVAILABLE = 0x7002_0000,
    UNINITIALIZED = 0x7800_0001,
    UNSUPPORTED_VERSION = 0x7800_0002,
    UNSUPPORTED_FEATURE = 0x7800_0003,
    INVALID_ARGUMENT = 0x7800_0004,
    INVALID_NULL_HANDLE = 0x7800_0005,
    HANDLE_OBJECT_IN_USE = 0x7800_0006,
    INVALID_NULL_POINTER = 0x7800_0007,
    INVALID_SIZE = 0x7800_0008,
    UNSUPPORTED_SIZE = 0x7800_0009,
    UNSUPPORTED_ALIGNMENT = 0x7800_000a,
    INVALID_SYNCHRONIZATION_OBJECT = 0x7800_000b,
    INVALID_ENUMERATION = 0x7800_000c,
    UNSUPPORTED_ENUMERATION = 0x7800_000d,
    UNSUPPORTED_IMAGE_FORMAT = 0x7800_000e,
    INVALID_NATIVE_BINARY = 0x7800_000f,
    INVALID_GLOBAL_NAME = 0x7800_0010,
    INVALID_KERNEL_NAME = 0x7800_0011,
    INVALID_FUNCTION_NAME = 0x7800_0012,
    INVALID_GROUP_SIZE_DIMENSION = 0x7800_0013,
    INVALID_GLOBAL_WIDTH_DIMENSION = 0x7800_0014,
    INVALID_KERNEL_ARGUMENT_INDEX = 0x7800_0015,
    INVALID_KERNEL_ARGUMENT_SIZE = 0x7800_0016,
    INVALID_KERNEL_ATTRIBUTE_VALUE = 0x7800_0017,
    INVALID_MODULE_UNLINKED = 0x7800_0018,
    INVALID_COMMAND_LIST_TYPE = 0x7800_0019,
    OVERLAPPING_REGIONS = 0x7800_001a,
    INVALID_KERNEL_HANDLE = 0x7800_001c,
    ADDRESS_NOT_FOUND = 0x7800_0021,
    QUERY_TRUE = 0x7800_0022,
    QUERY_FALSE = 0x7800_0023,
    INVALID_GRAPH = 0x7800_0024,
    GRAPH_CAPTURE_UNSUPPORTED = 0x7800_0025,
    GRAPH_CAPTURE_MERGE_ATTEMPT = 0x7800_0027,
    COMMAND_LIST_NOT_CAPTURING = 0x7800_0028,
    GRAPH_UNJOINED_FORKS = 0x7800_0029,
    GRAPH_INTERNAL_EVENT = 0x7800_002a,
    UNKNOWN = 0x7fff_fffe,
}

impl ze_result_t {
    /// The name without `ZE_RESULT_` and `ERROR_`.
    pub fn name(self) -> Option<&'static str> {
        Self::ALL.iter().find(|(_, code)| *code == self).map(|(name, _)| *name)
    }

    /// The name as C spells it.
    pub fn c_name(self) -> Option<String> {
        let error = if self.is_error() { "ERROR_" } else { "" };
        self.name().map(|name| format!("ZE_RESULT_{error}{name}"))
    }

    /// Takes a short name or the C name.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("ZE_RESULT_").unwrap_or(name);
        let name = name.strip_prefix("ERROR_").unwrap_or(name);
        Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, code)| *code)
    }

    pub fn is_error(self) -> bool {
        ![Self::SUCCESS, Self::NOT_READY, Self::QUERY_TRUE, Self::QUERY_FALSE].contains(&self)
    }
}

impl fmt::Display for ze_result_t {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => out.pad(name),
            None => write!(out, "{:#x}", self.0),
        }
    }
}

impl fmt::Debug for ze_result_t {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::ze_result_t;

    #[test]
    fn names_work_both_ways() {
        for &(name, code) in ze_result_t::ALL {
            assert_eq!(code.to_string(), name);
            assert_eq!(ze_result_t::from_name(name), Some(code));
            assert_eq!(ze_result_t::from_name(&code.c_name().unwrap()), Some(code));
        }
        assert_eq!(ze_result_t::from_name("LOST"), None);
        assert_eq!(ze_result_t(0x1234).to_string(), "0x1234");
    }
}
