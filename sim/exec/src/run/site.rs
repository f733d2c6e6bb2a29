//! What compiled code asks of the host, and the variables that it may touch.

use std::sync::Arc;

use cranelift_codegen::ir::Signature;
use spirv::StorageClass;

use crate::image::debug::Place;
use crate::image::{Image, Variable};
use crate::variables::distance;

const CACHE_KEYS: usize = 256;
/// Accesses of 1 to 128 bytes.
const SIZE_CLASSES: usize = 8;
pub(super) const CACHE_ENTRIES: usize = CACHE_KEYS * SIZE_CLASSES * 2;

pub(crate) const FRAME_ALIGNMENT: u64 = 128;

pub(crate) struct Site {
    pub(crate) action: Action,
    pub(crate) place: Option<Arc<Place>>,
}

pub(crate) enum Action {
    /// Of an address, a size and a base.
    Access(Checked),
    /// Answers how many bytes can be read from an address.
    Measure,
    /// Answers the code that a function pointer stands for.
    Resolve(Signature),
    /// With the name of the function whose assertion follows.
    Asserter,
    /// With the text, the file and the line.
    Assertion,
    Unreachable,
    Overflow,
    /// A call has ended because the launch was stopped.
    Unwind,
    /// Runs work-items that leave their SIMD lanes through this detour.
    Detour(usize),
}

pub(crate) struct Checked {
    pub(crate) writes: bool,
    /// Whether it writes through a pointer to constant memory, wherever that points.
    pub(crate) is_forbidden: bool,
    /// The size of one work-item's access, if it is constant.
    pub(crate) bytes: Option<u64>,
    pub(crate) provenance: Provenance,
    pub(crate) key: u32,
}

impl Checked {
    /// The cached range for an access of a constant size or not, and the size that it vouches for.
    pub(crate) fn cache_entry(&self, bytes: Option<u64>) -> (usize, u64) {
        let covered = bytes
            .filter(|&bytes| bytes.is_power_of_two() && bytes < 1 << SIZE_CLASSES)
            .unwrap_or(1);
        let class = covered.ilog2() as usize * 2 + usize::from(self.writes);
        (self.key as usize % CACHE_KEYS * SIZE_CLASSES * 2 + class, covered)
    }
}

/// What the base of an access is.
pub(crate) enum Provenance {
    Unknown,
    /// A pointer that the host passed.
    Argument,
    Object(Arc<Object>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Constant,
    Local,
    Private,
    /// A kernel's argument, which is private to the kernel but is read where the host put it.
    Argument,
}

/// A variable, or a local buffer.
#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) space: Space,
    pub(crate) size: u64,
    pub(crate) name: Option<String>,
}

impl Object {
    pub(crate) fn of(image: &Image, variable: &Variable) -> Self {
        let space = match variable.class {
            StorageClass::Workgroup => Space::Local,
            StorageClass::UniformConstant => Space::Constant,
            _ if image.decorations.of(variable.id).constant => Space::Constant,
            _ => Space::Global,
        };
        Self { space, size: variable.size, name: image.name(variable.id).map(Into::into) }
    }
}

/// Objects side by side, with unused bytes around each so that a stray access hits no neighbour.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    objects: Vec<(u64, Arc<Object>)>,
    end: u64,
}

impl Layout {
    /// Returns the object's offset.
    pub(crate) fn place(&mut self, object: Arc<Object>, alignment: u64) -> u64 {
        let gap = object.size.clamp(16, 512);
        let offset = self.end.saturating_add(gap).next_multiple_of(alignment.clamp(16, 4096));
        self.end = offset.saturating_add(object.size).saturating_add(gap).min(u64::MAX / 2);
        self.objects.push((offset, object));
        offset
    }

    pub(crate) fn size(&self) -> u64 {
        self.end.next_multiple_of(FRAME_ALIGNMENT)
    }

    /// The size without the gaps.
    pub(crate) fn used(&self) -> u64 {
        self.objects.iter().fold(0, |total, (_, object)| total.saturating_add(object.size))
    }

    /// The object closest to `address`, and where it starts, for a layout that starts at `base`.
    pub(super) fn nearest(&self, base: u64, address: u64) -> Option<(u64, &Arc<Object>)> {
        let after = self.objects.partition_point(|(offset, _)| base + offset <= address);
        let around = self.objects.iter().skip(after.saturating_sub(1)).take(2);
        let placed = around.map(|(offset, object)| (base + offset, object));
        placed.min_by_key(|(start, object)| distance(address, *start, object.size))
    }
}
