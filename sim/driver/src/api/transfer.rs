//! The commands that copy and fill memory, and the hints about it.

use super::device::longest_pattern;
use super::list::{Events, Signal};
use super::{List, check_at_most, imitates, misuse};
use crate::Result;
use crate::caller::array;
use crate::error::require;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::finding::AccessKind::{self, Read, Write};
use zesim_control::{Check, Quirk};
use zesim_core::memory::Rows;
use zesim_core::{Context, Device, Grid, Operation};

const COPY: &str = "zeCommandListAppendMemoryCopy";
const FILL: &str = "zeCommandListAppendMemoryFill";

/// Reports memory that a list's commands must not use. `owner` stands in for the list's context.
fn check_use(call: &str, list: &List, owner: Option<&Context>, address: usize, kind: AccessKind) {
    let device = list.core.device();
    if device.platform.checks(Check::Usage)
        && let Ok(context) = list.context()
    {
        let user = owner.unwrap_or(&context).user(device);
        misuse::report(
            &device.platform,
            call,
            context.memory().transfer_misuse(user, address, kind),
        );
    }
}

/// Refuses memory that the device has never been told of. `what` is such as "a fill".
fn check_known(list: &List, what: &str, address: usize) -> Result<()> {
    require!(address != 0, INVALID_NULL_POINTER, "{what} has a null pointer");
    let device = list.core.device();
    misuse::refuse(&device.platform, device.platform.memory.unknown_to(device, what, address))
}

/// For each pointer of an indirect launch.
pub(super) fn check_indirect(list: &List, address: usize) -> Result<()> {
    require!(!list.is_copy_only(), INVALID_ARGUMENT, "a copy-only list takes no kernels");
    check_known(list, "an indirect launch's read", address)
}

fn copy(list: &List, to: usize, owner: Option<&Context>, from: usize, size: usize) -> Operation {
    check_use(COPY, list, None, to, Write);
    check_use(COPY, list, owner, from, Read);
    let problem = || misuse::warning("the ranges overlap, and a GPU copies in no particular order");
    let overlaps = (1..size).contains(&to.abs_diff(from));
    misuse::report(&list.core.device().platform, COPY, overlaps.then(problem));
    // SAFETY: the caller of the API answers for host addresses.
    unsafe { Operation::copy(to, from, size) }
}

pub(crate) fn zeCommandListAppendMemoryCopy(
    list: Arc<List>,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let signal = signal.filter(|_| size > 0 || !imitates(Quirk::EmptyCopyNoSignal));
    list.append(copy(&list, to.addr(), None, from.addr(), size), signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryCopyFromContext(
    list: Arc<List>,
    to: *mut c_void,
    owner: Arc<Context>,
    from: *const c_void,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    list.append(copy(&list, to.addr(), Some(&owner), from.addr(), size), signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryCopyRegion(
    list: Arc<List>,
    to: *mut c_void,
    to_region: &ze_copy_region_t,
    to_pitch: u32,
    to_slice_pitch: u32,
    from: *const c_void,
    from_region: &ze_copy_region_t,
    from_pitch: u32,
    from_slice_pitch: u32,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let (to, extent) = grid(to.addr(), to_region, to_pitch, to_slice_pitch);
    let (from, other) = grid(from.addr(), from_region, from_pitch, from_slice_pitch);
    require!(extent == other, INVALID_ARGUMENT, "the regions differ: {extent:?} and {other:?}");
    let copy = copy_region("zeCommandListAppendMemoryCopyRegion", &list, to, from, extent)?;
    list.append(copy, signal, wait_count, waits)
}

pub(super) fn copy_region(
    call: &str,
    list: &List,
    to: Grid,
    from: Grid,
    extent: [u32; 3],
) -> Result<Operation> {
    // SAFETY: the caller of the API answers for host addresses.
    let copy = unsafe { Operation::copy_grid(to, from, extent) }?;
    check_regions(call, list, to, from, extent);
    Ok(copy)
}

fn grid(address: usize, region: &ze_copy_region_t, pitch: u32, slices: u32) -> (Grid, [u32; 3]) {
    let ze_copy_region_t { originX, originY, originZ, width, height, depth } = *region;
    // A depth of 0 means a flat region, whose slice pitch is ignored.
    let slice_pitch = if depth == 0 { 0 } else { slices };
    let grid = Grid { address, origin: [originX, originY, originZ], pitch, slice_pitch };
    (grid, [width, height, depth.max(1)])
}

fn check_regions(call: &str, list: &List, to: Grid, from: Grid, extent: [u32; 3]) {
    let platform = &list.core.device().platform;
    if !platform.checks(Check::Usage) || extent.contains(&0) {
        return;
    }
    check_use(call, list, None, to.address, Write);
    check_use(call, list, None, from.address, Read);
    let [written, read] = [to, from]
        .map(|side| Rows::new(side.address, side.origin, [side.pitch, side.slice_pitch], extent));
    let too_small = |side, Grid { pitch, slice_pitch, .. }| {
        format!("the {side}'s pitches, {pitch} and {slice_pitch}, are too small for {extent:?}")
    };
    let finding = if !written.are_apart() {
        Some(misuse::error(too_small("destination", to)))
    } else if !read.are_apart() {
        Some(misuse::warning(too_small("source", from)))
    } else {
        written.overlap(&read).then(|| misuse::error("the two regions overlap"))
    };
    misuse::report(platform, call, finding);
}

pub(crate) fn zeCommandListAppendMemoryFill(
    list: Arc<List>,
    to: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    let (device, to) = (list.core.device(), to.addr());
    let longest =
        longest_pattern(device, list.is_copy_only()).min(device.profile.max_allocation as usize);
    require!(
        pattern_size.is_power_of_two() && pattern_size <= longest,
        INVALID_SIZE,
        "the pattern's size, {pattern_size}, is not a power of two up to {longest}"
    );
    // SAFETY: the caller promises a pattern of that size.
    let pattern = unsafe { array(pattern.cast(), pattern_size) }?;
    // The `call` check has more to say about a fill near an allocation.
    if size > 0 && !device.platform.memory.is_near_allocation(to) {
        check_known(&list, "a fill", to)?;
    }
    check_use(FILL, &list, None, to, Write);
    let of_pattern =
        |what| format!("{what} is not a multiple of the pattern's size, {pattern_size}");
    let finding = if !size.is_multiple_of(pattern_size) {
        Some(misuse::error(of_pattern(format!("the size {size}"))))
    } else {
        // SYCL does this for a type whose alignment is less than its size.
        let problem = || misuse::warning(of_pattern(format!("the address {to:#x}")));
        (!to.is_multiple_of(pattern_size)).then(problem)
    };
    misuse::report(&device.platform, FILL, finding);
    // SAFETY: the caller of the API answers for host addresses.
    let fill = unsafe { Operation::fill(to, pattern, size) }?;
    list.append(fill, signal, wait_count, waits)
}

/// Only a hint.
pub(crate) fn zeCommandListAppendMemoryPrefetch(
    list: Arc<List>,
    pointer: *const c_void,
    _size: usize,
) -> Result<()> {
    check_use("zeCommandListAppendMemoryPrefetch", &list, None, pointer.addr(), Read);
    check_known(&list, "a prefetch", pointer.addr())
}

/// Only a hint.
pub(crate) fn zeCommandListAppendMemAdvise(
    list: Arc<List>,
    _: Arc<Device>,
    pointer: *const c_void,
    _size: usize,
    advice: u32,
) -> Result<()> {
    check_at_most(9, advice, "advice")?;
    check_use("zeCommandListAppendMemAdvise", &list, None, pointer.addr(), Read);
    check_known(&list, "advice on the use", pointer.addr())
}

// The parameters that these two can be given are hints about hardware.

pub(crate) fn zeCommandListAppendMemoryCopyWithParameters(
    list: Arc<List>,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    _next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendMemoryCopy(list, to, from, size, signal, wait_count, waits)
}

pub(crate) fn zeCommandListAppendMemoryFillWithParameters(
    list: Arc<List>,
    to: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    _next: *const c_void,
    signal: Signal,
    wait_count: u32,
    waits: Events,
) -> Result<()> {
    zeCommandListAppendMemoryFill(list, to, pattern, pattern_size, size, signal, wait_count, waits)
}
