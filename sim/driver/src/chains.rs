//! `pNext` chains. Each structure that a call can be given is honoured by that call, harmless to
//! skip, or refused here; docs/simulator.md has the list. One that we have never heard of is
//! skipped, as the specification asks.

use crate::error::{Error, Result};
use std::ffi::c_void;
use std::ptr::NonNull;
use zesim_abi::{Chained, ze_base_desc_t, ze_result_t};
use zesim_core::memory::is_readable;

/// Ends the walk along a chain that loops.
const LONGEST_CHAIN: usize = 64;

/// These change what a call means, so that skipping one would give a wrong answer.
pub(crate) const REFUSED: &[(u32, &str)] = &[
    (0x22, "ze_external_memory_import_win32_handle_t"),
    (0x23, "ze_external_memory_export_win32_handle_t"),
    (0x3_001d, "zex_counter_based_event_external_sync_alloc_properties_t"),
    (0x3_0027, "zex_counter_based_event_external_storage_properties_t"),
    (0x3_0030, "zex_memory_free_callback_ext_desc_t"),
];

/// Refuses a chain with a structure that we can neither honour nor skip.
///
/// # Safety
/// As for `find`.
pub(crate) unsafe fn check(next: *const c_void) -> Result<()> {
    let listed = |(stype, _)| REFUSED.iter().find(|refused| refused.0 == stype);
    // SAFETY: the caller's promise.
    let Some((_, name)) = unsafe { links(next) }.find_map(listed) else { return Ok(()) };
    let message = format!("zesim does not support the chained structure `{name}`");
    Err(Error::new(ze_result_t::UNSUPPORTED_FEATURE, message))
}

/// The first `T` in a chain.
///
/// # Safety
/// Each link that can be read must stay valid, and be what its `stype` says.
pub(crate) unsafe fn find<T: Chained>(next: *const c_void) -> Option<NonNull<T>> {
    // SAFETY: the caller's promise.
    unsafe { links(next) }.find(|(stype, _)| *stype == T::STYPE).map(|(_, link)| link.cast())
}

/// Each link's `stype` and address, however long the chain is. It must not loop.
///
/// # Safety
/// As for `find`.
pub(crate) unsafe fn all(next: *const c_void) -> Result<Vec<(u32, NonNull<ze_base_desc_t>)>> {
    let mut seen = std::collections::HashSet::new();
    let loops = || Error::new(ze_result_t::INVALID_ARGUMENT, "the chain of structures loops");
    // SAFETY: the caller's promise.
    unsafe { walk(next) }
        .map(|link| seen.insert(link.1).then_some(link).ok_or_else(loops))
        .collect()
}

/// # Safety
/// As for `find`.
unsafe fn links(next: *const c_void) -> impl Iterator<Item = (u32, NonNull<ze_base_desc_t>)> {
    // SAFETY: the caller's promise.
    unsafe { walk(next) }.take(LONGEST_CHAIN)
}

/// Programs leave `pNext` unset where their driver never reads it, so a wild one ends the chain.
///
/// # Safety
/// As for `find`.
unsafe fn walk(mut next: *const c_void) -> impl Iterator<Item = (u32, NonNull<ze_base_desc_t>)> {
    let step = move || {
        let link = NonNull::new(next.cast::<ze_base_desc_t>().cast_mut())?;
        (link.is_aligned() && is_readable(next.addr(), size_of::<ze_base_desc_t>()))
            .then_some(())?;
        // SAFETY: it is aligned and readable, and any bytes are a valid header.
        let header = unsafe { link.read() };
        next = header.pNext;
        Some((header.stype, link))
    };
    std::iter::from_fn(step)
}
