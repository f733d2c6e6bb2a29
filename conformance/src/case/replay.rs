//! The step that repeats a recorded launch.

use super::forms::is_default;
use super::{Hex, Memory};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Runs a kernel on new copies of all the memory that it reached, and compares what it leaves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module`, `kernel`, `groups` and `group`")]
pub struct Replay {
    /// Its number in the recorded process.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: u64,
    pub module: String,
    pub kernel: String,
    /// The number of work-groups.
    pub groups: [u32; 3],
    /// The size of a work-group.
    pub group: [u32; 3],
    /// The global offset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: [u32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<RawArgument>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub buffers: Vec<Snapshot>,
    /// The widths in bits at which the kernel rounds, and so at which results may differ a little.
    #[serde(default, skip_serializing_if = "is_default")]
    pub floats: Vec<u8>,
    /// The kernel acts on what its atomics return, so results may come in another order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unordered: bool,
    /// The recorded launch never ended, so there are no results to compare.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfinished: bool,
}

/// What `zeKernelSetArgumentValue` was given. With neither key, the argument stays unset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a map with `bytes` or `local`")]
pub struct RawArgument {
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<Hex>,
    /// A size with a null value.
    #[serde(skip_serializing_if = "is_default")]
    pub local: Option<usize>,
}

/// One allocation around a launch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `address`, `size` and `before`")]
pub struct Snapshot {
    /// Where it was. Each aligned word that points into it, in an argument or a buffer, is moved.
    pub address: u64,
    pub size: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Memory,
    /// It is this variable of a module, and not an allocation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variable: Option<Variable>,
    /// The file with its contents.
    pub before: PathBuf,
    /// The file with what it must hold afterwards, if that differs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `module` and `name`")]
pub struct Variable {
    pub module: String,
    pub name: String,
}

/// A word that points into a buffer, or just past it.
pub struct Pointer {
    pub at: usize,
    pub buffer: usize,
    pub offset: u64,
}

impl Replay {
    /// The pointers in `bytes`, if the buffers lie at `addresses`.
    pub fn pointers(&self, bytes: &[u8], addresses: &[u64]) -> Vec<Pointer> {
        let mut sorted = Vec::from_iter(addresses.iter().copied().zip(0..));
        sorted.sort_unstable();
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).enumerate();
        let pointer = |(index, word): (usize, u64)| {
            let &(start, buffer): &(u64, usize) =
                sorted[..sorted.partition_point(|it| it.0 <= word)].last()?;
            let offset = word - start;
            (offset <= self.buffers[buffer].size as u64).then_some(Pointer {
                at: index * 8,
                buffer,
                offset,
            })
        };
        words.filter_map(pointer).collect()
    }

    /// Makes the pointers to buffers at `from` point to those at `to`.
    pub fn relocate(&self, mut bytes: Vec<u8>, from: &[u64], to: &[u64]) -> Vec<u8> {
        for Pointer { at, buffer, offset } in self.pointers(&bytes, from) {
            bytes[at..][..8].copy_from_slice(&to[buffer].wrapping_add(offset).to_ne_bytes());
        }
        bytes
    }

    pub fn addresses(&self) -> Vec<u64> {
        self.buffers.iter().map(|buffer| buffer.address).collect()
    }
}

impl Snapshot {
    /// The first `size` bytes of `file`, which is `before` or `after`.
    pub fn read(&self, file: &Path) -> Result<Vec<u8>, String> {
        let named = |problem: String| format!("{}: {problem}", file.display());
        let mut bytes = std::fs::read(file).map_err(|it| named(it.to_string()))?;
        if bytes.len() < self.size {
            return Err(named(format!("it has {} bytes, not {}", bytes.len(), self.size)));
        }
        bytes.truncate(self.size);
        Ok(bytes)
    }

    pub fn expected(&self) -> &PathBuf {
        self.after.as_ref().unwrap_or(&self.before)
    }
}
