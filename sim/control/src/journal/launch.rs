//! A launch as the relay records it.

use super::CallId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// Counts the appends of one process. A list that is executed again repeats its numbers.
    pub number: u64,
    pub module: CallId,
    pub kernel: String,
    pub groups: [u32; 3],
    pub group: [u32; 3],
    pub offset: [u32; 3],
    pub arguments: Vec<Argument>,
    /// All that the arguments lead to.
    pub buffers: Vec<Buffer>,
    /// A launch is written when it begins, and again, with its results, when it has ended.
    pub ended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    Unset,
    Value(Vec<u8>),
    /// A size without a value: local memory, or a null pointer.
    Local(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    pub address: u64,
    pub size: u64,
    pub memory: Memory,
    /// The hash under which the journal keeps the contents.
    pub before: String,
    /// `None` if the launch changed nothing.
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Memory {
    Device,
    Host,
    Shared,
    Variable { module: CallId, name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LaunchEntry {
    Launch(Launch),
    /// The driver did not take the launch of this number, so nothing ran between its gates.
    Refused {
        process: u32,
        number: u64,
    },
    /// Why a launch could not be recorded.
    LeftOut(String),
}

impl Launch {
    pub fn new(module: CallId, kernel: String) -> Self {
        let (groups, group, offset) = ([1; 3], [1; 3], [0; 3]);
        let (arguments, buffers) = Default::default();
        Self { number: 0, module, kernel, groups, group, offset, arguments, buffers, ended: false }
    }
}
