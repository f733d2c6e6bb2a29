//! Creating, looking up and ending handles.

use crate::error::require;
use crate::{Error, Result, caller, guard, leaks, state};
use std::any::Any;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Check;

pub(crate) trait Handle: Copy {
    type Object: Any + Send + Sync;
    const NOUN: &str;

    fn from_number(number: usize) -> Self;
    fn number(self) -> usize;
}

pub(crate) fn create<H: Handle>(object: Arc<H::Object>) -> H {
    let number = state::driver().expect("every call starts the driver").registry.insert(object);
    leaks::made(number, H::NOUN);
    guard::trace_detail(|| format!("new {} {number:#x}", H::NOUN));
    H::from_number(number)
}

pub(crate) fn get<H: Handle>(handle: H) -> Result<Arc<H::Object>> {
    let (number, noun) = (handle.number(), H::NOUN);
    require!(number != 0, INVALID_NULL_HANDLE, "the {noun} handle is null");
    let table = state::driver()?.registry.lock();
    let message = match table.objects.get(&number).map(|object| object.clone().downcast()) {
        Some(Ok(object)) => return Ok(object),
        None if table.headers.has_issued(number) => {
            format!("stale handle: the {noun} {number:#x} was destroyed")
        }
        _ => format!("invalid handle: {number:#x} is no {noun}"),
    };
    drop(table);
    let error = Error::new(ze_result_t::INVALID_NULL_HANDLE, message);
    let checked = state::driver()?.platform.checks(Check::Call);
    Err(if checked { error.reported(Check::Call) } else { error })
}

pub(crate) fn is_live<H: Handle>(handle: H) -> bool {
    state::driver().is_ok_and(|it| it.registry.lock().objects.contains_key(&handle.number()))
}

/// The objects behind an array of handles.
pub(crate) fn get_all<H: Handle>(
    handles: caller::Array<H>,
    count: u32,
) -> Result<Vec<Arc<H::Object>>> {
    handles.first(count as usize)?.iter().map(|&handle| get(handle)).collect()
}

/// Ends a handle. Its object lives on while other objects or submitted work use it.
pub(crate) fn destroy<H: Handle>(handle: H) -> Result<()> {
    let _dropped_after_unlocking = get(handle)?;
    let removed = state::driver()?.registry.lock().objects.remove(&handle.number());
    leaks::forget(handle.number());
    // Another thread may have destroyed it in between.
    removed.map_or_else(|| get(handle).map(drop), |_| Ok(()))
}
