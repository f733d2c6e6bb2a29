//! The memory of one worker thread, as generated code sees it.
//!
//! | Offset | Holds |
//! |---|---|
//! | [`STOP`] | The stop flag. Other threads set it, so it lies outside the context |
//! | 0 | The [`Context`] |
//! | [`ARGUMENTS`] | The kernel's arguments |
//! | [`EXCHANGE`] | Slots through which values pass to and from the host and called functions |
//! | [`SINK`] | Where a faulty access goes if the launch is to go on |
//! | [`LOCAL`] | Local memory, then the bundles' frames, then the frames of called functions |

use crate::debug::Debugging;
use crate::limits::{ARGUMENT_BYTES, GROUP_ITEMS, SUB_GROUP_ITEMS, VALUE_SCALARS};

pub const PAGE: u64 = 4096;

pub const STOP: i32 = -64;
pub const ARGUMENTS: i32 = size_of::<Context>().next_multiple_of(PAGE as usize) as i32;
pub const EXCHANGE: i32 = ARGUMENTS + ARGUMENT_BYTES as i32;
pub const SINK: i32 = slot_offset(SLOTS as u32);
/// A page apart, since a bundle may read a whole row around its last valid element.
pub const LOCAL: i32 = SINK + SINK_BYTES as i32 + PAGE as i32;

/// No address in the first 64 MiB from the context has a low half this close to zero, so ESIMD code
/// can tell an offset into local memory from a pointer that has been cut to 32 bits.
pub const LOCAL_OFFSETS: u64 = 1 << 24;

/// Each scalar that is passed may bring its shadow and that shadow's origin.
pub const SLOTS: usize = 3 * VALUE_SCALARS as usize + 64;
pub const SLOT_BYTES: usize = 8 * SUB_GROUP_ITEMS;
pub const SINK_BYTES: usize = 2 << 20;
/// The first ranges belong to the kernel's arguments, and the rest are a cache.
pub const RANGES: usize = 512;
pub const ARGUMENT_RANGES: usize = RANGES / 2;
/// The last of those only says what to watch of local memory.
pub const LOCAL_RANGE: usize = ARGUMENT_RANGES - 1;

/// A frame starts with the address of its code and its function's index there.
pub const FRAME_HEADER: u64 = 128;

/// How many turns a loop that may be waiting takes before the next bundle gets one.
pub const SPINS: u64 = 64;

#[inline]
pub const fn slot_offset(slot: u32) -> i32 {
    EXCHANGE + slot as i32 * SLOT_BYTES as i32
}

#[repr(C, align(64))]
pub struct Context {
    /// `extern "C" fn(context, request: u32, code: usize, stack: usize)`, which serves a request of
    /// the artifact whose code starts there. `stack` leads to the return addresses of open calls.
    pub service: usize,
    /// The runtime's own.
    pub worker: usize,
    /// The machine stack pointer in the kernel's own code.
    pub kernel_stack: usize,
    /// The lowest machine stack pointer that may still make a call.
    pub call_limit: usize,
    /// The bundle that made the request.
    pub bundle: usize,
    /// The lanes that take part in a request or a call. The host may take faulty ones out.
    pub mask: u64,
    /// Not zero if only part of a bundle has come to a cut.
    pub is_irregular: u64,
    pub spins: u64,
    /// The groups to run before returning, which follow each other in the first dimension.
    pub groups_left: u64,
    pub bundle_count: u64,

    pub group_id: [u64; 3],
    /// The global id of the group's first work-item.
    pub first_id: [u64; 3],
    pub group_size: [u64; 3],
    pub group_count: [u64; 3],
    pub global_size: [u64; 3],
    pub offset: [u64; 3],
    pub dimensions: u64,
    pub items: u64,

    /// Where local memory ends.
    pub frames: u64,
    pub stack_top: u64,
    pub stack_end: u64,

    /// For values on their way from lanes to single registers.
    pub scratch: [u64; 16],
    /// What each bundle adds to a work-group operation. Operations take the two rows in turn, so
    /// that a bundle may start the next before all have read the last.
    pub partials: [[u64; GROUP_ITEMS + SUB_GROUP_ITEMS]; 2],
    pub ranges: [Range; RANGES],
    pub bundles: [Bundle; GROUP_ITEMS + 1],
    pub local_ids: [LocalIds; 3],
    pub debugging: Debugging,
}

/// One component of each work-item's local id. Only code without linear ids reads it.
pub type LocalIds = [u32; GROUP_ITEMS + SUB_GROUP_ITEMS];

/// Memory that a check has found valid, so that accesses within it need no request.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Range {
    pub start: u64,
    pub size: u64,
    /// For a private variable, how much further on each lane's copy lies.
    pub lane_stride: u64,
    /// For an argument, which requests the checks want for accesses through it.
    pub watch: u32,
}

/// The work-items of one sub-group, which run in step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Bundle {
    /// Where its code goes on. A bundle that has finished waits at the start, for the next group.
    pub resume: usize,
    pub frame: u64,
    /// The lanes that hold a work-item.
    pub present: u64,
    pub index: u64,
    /// The index in the group, and the local id, of the work-item in lane 0.
    pub first_item: u64,
    pub local_id: [u64; 3],
}
