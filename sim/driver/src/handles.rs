//! Handles are addresses that are never reused, so a stale one is always recognised. The driver
//! looks them up, and never reads through one.

use crate::api::{self, BuildLog};
use crate::caller::FromCaller;
use crate::error::require;
use crate::headers::Headers;
use crate::{Error, Result, caller, guard, state};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{Arc, LazyLock};
use zesim_abi::*;
use zesim_control::Check;
use zesim_core::{Context, Device, Kernel, Platform};

struct Table {
    objects: FxHashMap<usize, Arc<dyn Any + Send + Sync>>,
    headers: Headers,
}

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(|| {
    let headers = Headers::new().expect("the process can map a small file");
    RwLock::new(Table { objects: FxHashMap::default(), headers })
});

pub(crate) trait Handle: Copy {
    type Object: Any + Send + Sync;
    const NOUN: &str;

    fn from_number(number: usize) -> Self;
    fn number(self) -> usize;
}

macro_rules! handles {
    ($($handle:ident => $object:ty, $noun:literal;)*) => {$(
        impl Handle for $handle {
            type Object = $object;
            const NOUN: &str = $noun;

            fn from_number(number: usize) -> Self {
                Self(number)
            }

            fn number(self) -> usize {
                self.0
            }
        }

        impl FromCaller<$handle> for Arc<$object> {
            unsafe fn convert(handle: $handle, _: &str) -> Result<Self> {
                get(handle)
            }
        }

        impl FromCaller<$handle> for Option<Arc<$object>> {
            unsafe fn convert(handle: $handle, _: &str) -> Result<Self> {
                (!handle.is_null()).then(|| get(handle)).transpose()
            }
        }
    )*};
}

handles! {
    ze_driver_handle_t => Platform, "driver";
    ze_device_handle_t => Device, "device";
    ze_context_handle_t => Context, "context";
    ze_command_queue_handle_t => api::Queue, "command queue";
    ze_command_list_handle_t => api::List, "command list";
    ze_fence_handle_t => api::Fence, "fence";
    ze_event_pool_handle_t => api::EventPool, "event pool";
    ze_event_handle_t => api::Event, "event";
    ze_module_handle_t => api::Module, "module";
    ze_module_build_log_handle_t => BuildLog, "build log";
    ze_kernel_handle_t => Kernel, "kernel";
    zes_mem_handle_t => api::MemoryModule, "memory module";
}

pub(crate) fn create<H: Handle>(object: Arc<H::Object>) -> H {
    let mut table = TABLE.write();
    let number = table.headers.issue();
    table.objects.insert(number, object);
    guard::trace_detail(|| format!("new {} {number:#x}", H::NOUN));
    H::from_number(number)
}

pub(crate) fn get<H: Handle>(handle: H) -> Result<Arc<H::Object>> {
    let (number, noun) = (handle.number(), H::NOUN);
    require!(number != 0, INVALID_NULL_HANDLE, "the {noun} handle is null");
    let table = TABLE.read();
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
    let removed = TABLE.write().objects.remove(&handle.number());
    // Another thread may have destroyed it in between.
    removed.map_or_else(|| get(handle).map(drop), |_| Ok(()))
}
