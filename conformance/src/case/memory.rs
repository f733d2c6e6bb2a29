//! The steps that launch kernels and use memory.

use super::data::with_data;
use super::forms::is_default;
use super::{OneOrMany, Tolerance, Values};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Runs a kernel and waits for it. The result is that of the first call that fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `kernel` and `args`")]
pub struct Launch {
    /// The module that has the kernel. With no module or program, an earlier `kernel` step made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub module: Option<String>,
    /// The program that has the kernel.
    #[serde(default, skip_serializing_if = "is_default")]
    pub program: Option<String>,
    pub kernel: String,
    /// The number of work-items in up to three dimensions; one by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: OneOrMany<u32>,
    /// The size of a work-group; one work-item by default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: OneOrMany<u32>,
    /// The index of the device, for a program that has several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<Argument>,
    /// Makes the kernel wait for an event that nothing signals.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after_unsignalled_event: bool,
}

impl Launch {
    /// The number of work-items and the size of a work-group, in three dimensions.
    pub fn range(&self) -> ([u32; 3], [u32; 3]) {
        (self.items.padded(1), self.group.padded(1))
    }

    /// The number of work-groups.
    pub(crate) fn groups(&self) -> [u32; 3] {
        let (items, group) = self.range();
        std::array::from_fn(|axis| items[axis] / group[axis])
    }
}

with_data! {
    /// A kernel's argument. One number or `bytes` goes by value; a list or series is a new buffer.
    pub struct Argument() {
        /// A buffer that an earlier step named.
        buffer: Option<String>,
        /// Bytes to add to the buffer's address.
        offset: isize,
        /// An image or a sampler that an earlier step named.
        object: Option<String>,
        /// This many bytes of local memory.
        local: Option<usize>,
        /// Passes the list by value, as a vector or a structure.
        by_value: bool,
        /// Leaves the argument unset.
        unset: bool,
        /// What the buffer must hold afterwards.
        expect: Option<Values>,
        /// Contents of which the buffer must hold one, where drivers may differ.
        expect_any: Vec<Values>,
        tolerance: Option<Tolerance>,
        /// If the driver executes nothing, looks for the expected values in its native binary.
        marker: bool,
    }
}

impl Argument {
    /// Each of the contents that are allowed afterwards.
    pub fn expected(&self) -> impl Iterator<Item = &Values> {
        self.expect.iter().chain(&self.expect_any)
    }

    pub(crate) fn expects(&self) -> bool {
        self.expected().next().is_some()
    }
}

with_data! {
    /// Allocates a buffer, and fills it with the values.
    pub struct Allocate(
        /// What later steps call the buffer.
        name: String
    ) {
        kind: Memory,
        /// The device's index.
        device: usize,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    #[default]
    Device,
    Host,
    Shared,
}

/// `zeCommandListAppendMemoryCopy` between two buffers, executed and waited for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `from`, `to` and `size`")]
pub struct MemoryCopy {
    pub from: String,
    pub to: String,
    /// In bytes, like the offsets.
    pub size: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_offset: isize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub to_offset: isize,
}

with_data! {
    /// Reads a buffer, which must hold the values.
    pub struct Read(buffer: String) {
        /// In bytes.
        offset: isize,
        tolerance: Option<Tolerance>,
    }
}

/// `zeMemFree`. The buffer's name goes on meaning the freed address.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `buffer`")]
pub struct Free {
    pub buffer: String,
    /// Bytes to add to the buffer's address.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: isize,
}
