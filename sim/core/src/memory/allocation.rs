//! What is known about one allocation.

use std::fmt;
use std::ops::Range;
use zesim_control::finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Host,
    Device,
    Shared,
}

impl MemoryKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Shared => "shared",
        }
    }
}

/// How it came to be, which decides the call that ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Allocated,
    /// The program's own memory, made known to the devices.
    Borrowed,
    /// From an IPC handle.
    Opened,
    /// A range of virtual memory.
    Reserved,
    /// The texels of an image.
    Image,
}

/// What the program has said about atomic operations on an allocation.
#[derive(Clone, Copy, Debug)]
pub struct Atomics {
    /// In its own terms.
    pub attributes: u8,
    pub on_device: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct AllocationInfo {
    pub address: usize,
    pub size: usize,
    pub kind: MemoryKind,
    pub source: Source,
    /// Kernels and commands must not write it.
    pub read_only: bool,
    /// The index of its device.
    pub device: Option<usize>,
    pub context: u64,
    pub id: u64,
}

impl AllocationInfo {
    pub fn range(&self) -> Range<usize> {
        self.address..self.address + self.size
    }

    pub fn holds(&self, address: usize, size: usize) -> bool {
        let offset = address.checked_sub(self.address);
        offset.and_then(|offset| offset.checked_add(size)).is_some_and(|end| end <= self.size)
    }
}

impl fmt::Display for AllocationInfo {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { address, size, kind, .. } = self;
        match self.source {
            Source::Reserved => write!(out, "{size} bytes of virtual memory at {address:#x}"),
            Source::Image => write!(out, "an image of {size} bytes at {address:#x}"),
            _ => write!(out, "a {} allocation of {size} bytes at {address:#x}", kind.name()),
        }
    }
}

impl From<AllocationInfo> for finding::Allocation {
    fn from(info: AllocationInfo) -> Self {
        let (address, size) = (info.address as u64, info.size as u64);
        Self { address, size, kind: info.kind.name().into(), ..Self::default() }
    }
}
