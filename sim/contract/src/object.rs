//! The variables that code may touch, and how they lie side by side.

use std::sync::Arc;

pub const FRAME_ALIGNMENT: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
    /// A kernel's argument, which is private to the kernel but is read where the host put it.
    Argument,
}

/// A variable, or a local buffer.
#[derive(Debug)]
pub struct Object {
    pub space: Space,
    pub size: u64,
    pub name: Option<String>,
}

/// How far `address` is from the bytes of an object: zero inside it.
pub fn distance(address: u64, start: u64, size: u64) -> u64 {
    if address < start {
        start - address
    } else {
        (address - start).saturating_add(1).saturating_sub(size)
    }
}

/// Objects side by side, with unused bytes around each so that a stray access hits no neighbour.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    objects: Vec<(u64, Arc<Object>)>,
    end: u64,
}

impl Layout {
    /// Returns the object's offset.
    pub fn place(&mut self, object: Arc<Object>, alignment: u64) -> u64 {
        let gap = object.size.clamp(16, 512);
        let offset = self.end.saturating_add(gap).next_multiple_of(alignment.clamp(16, 4096));
        self.end = offset.saturating_add(object.size).saturating_add(gap).min(u64::MAX / 2);
        self.objects.push((offset, object));
        offset
    }

    /// Room that belongs to no object. Returns its offset.
    pub fn reserve(&mut self, size: u64) -> u64 {
        let offset = self.end.next_multiple_of(16);
        self.end = offset + size;
        offset
    }

    pub fn size(&self) -> u64 {
        self.end.next_multiple_of(FRAME_ALIGNMENT)
    }

    /// The size without the gaps.
    pub fn used(&self) -> u64 {
        self.objects.iter().fold(0, |total, (_, object)| total.saturating_add(object.size))
    }

    /// Each object with its offset, in order.
    pub fn objects(&self) -> &[(u64, Arc<Object>)] {
        &self.objects
    }

    /// The object closest to `address`, and where it starts, for a layout that starts at `base`.
    pub fn nearest(&self, base: u64, address: u64) -> Option<(u64, &Arc<Object>)> {
        let after = self.objects.partition_point(|(offset, _)| base + offset <= address);
        let around = self.objects.iter().skip(after.saturating_sub(1)).take(2);
        let placed = around.map(|(offset, object)| (base + offset, object));
        placed.min_by_key(|(start, object)| distance(address, *start, object.size))
    }
}
