//! The steps for virtual and physical memory. Sizes and offsets are in bytes.

use super::forms::{arguments, is_default};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

arguments! {
    /// `zeVirtualMemReserve`, whose addresses become a buffer of that name, or
    /// `zePhysicalMemCreate`. The case is skipped if the size is not whole pages of the device.
    Pages("a map", name: String, size: usize) {
        device: usize,
    }

    /// `zeVirtualMemMap`.
    Map("a map", buffer: String, physical: String, size: usize) {
        offset: isize,
        physical_offset: usize,
        access: Access,
    }

    /// Part of a reservation.
    Span("a map", buffer: String, size: usize) {
        offset: isize,
    }

    /// `zeVirtualMemSetAccessAttribute`.
    SetAccess("a map", buffer: String, size: usize, access: Access) {
        offset: isize,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    None = 0,
    #[default]
    ReadWrite = 1,
    ReadOnly = 2,
}

impl Access {
    /// The word that a case has for a `ze_memory_access_attribute_t`.
    pub(crate) fn word(attribute: u32) -> String {
        let word = ["none", "read_write", "read_only"].get(attribute as usize);
        word.map_or_else(|| attribute.to_string(), |it| (*it).to_owned())
    }
}
