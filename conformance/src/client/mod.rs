//! A Level Zero client that reaches its driver through the C ABI alone, and tells of every call.

/// Makes a call and tells the observer, with the arguments worded as by `format!`.
macro_rules! ze {
    ($client:expr, $name:ident($($argument:expr),*) $(, $($words:tt)+)?) => {{
        let words = String::new() $(+ &format!($($words)+))?;
        let client = &$client;
        // SAFETY: each use passes pointers to values that outlive the call, and handles that the
        // driver gave. A case may break the API's rules on purpose, which is why it has a process
        // of its own.
        client.traced(stringify!($name), words, || unsafe { client.api.$name($($argument),*) })
    }};
}

mod commands;
mod connect;
mod create;
mod for_manager;
mod images;
mod ipc;
mod modules;
mod query;
mod queues;
mod virtual_memory;

pub use connect::Library;
pub(crate) use create::{ModuleRequest, Source};
pub(crate) use images::Ends;
pub(crate) use ipc::IpcHandle;
pub(crate) use query::Query;
pub(crate) use queues::{Awaited, Slot};

use crate::Event;
use crate::case::Version;
use crate::manager::{CallError, DeviceInfo};
use parking_lot::Mutex;
use std::ffi::{CStr, CString};
use std::sync::OnceLock;
use zesim_abi::*;

pub(crate) type Called<T = ()> = Result<T, CallError>;

pub(crate) struct Client<'a> {
    api: Api,
    observer: &'a (dyn Fn(Event) + Sync),
    driver: ze_driver_handle_t,
    context: ze_context_handle_t,
    pub(crate) api_version: Version,
    pub(crate) extensions: Vec<String>,
    pub(crate) is_simulator: bool,
    pub(crate) devices: Vec<Device>,
    /// Whether a copy took effect; an error if it did not even end.
    probed: OnceLock<Called<bool>>,
    /// What has been created and not yet destroyed, oldest first.
    live: Mutex<Vec<Object>>,
}

pub(crate) struct Device {
    handle: ze_device_handle_t,
    pub(crate) info: DeviceInfo,
    pub(crate) spirv: Version,
    commands: Mutex<Option<(ze_command_queue_handle_t, ze_command_list_handle_t)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    Context(ze_context_handle_t),
    Module(ze_module_handle_t),
    Log(ze_module_build_log_handle_t),
    Kernel(ze_kernel_handle_t),
    Queue(ze_command_queue_handle_t),
    List(ze_command_list_handle_t),
    EventPool(ze_event_pool_handle_t),
    Event(ze_event_handle_t),
    Fence(ze_fence_handle_t),
    Image(ze_image_handle_t),
    Sampler(ze_sampler_handle_t),
    Physical(ze_physical_mem_handle_t),
    Memory(usize),
    /// Each of these two is a start and a size.
    Reservation(usize, usize),
    Mapping(usize, usize),
    OpenedMemory(usize),
    OpenedPool(ze_event_pool_handle_t),
}

/// The result of a call that has a log whether or not it succeeds.
pub(crate) struct Logged<T> {
    pub(crate) result: Called<T>,
    pub(crate) handle: ze_module_build_log_handle_t,
    pub(crate) log: String,
}

impl Client<'_> {
    pub(crate) fn tell(&self, event: Event) {
        (self.observer)(event);
    }

    fn traced(
        &self,
        name: &'static str,
        arguments: String,
        call: impl FnOnce() -> ze_result_t,
    ) -> Called {
        self.tell(Event::Call { name: name.to_owned(), arguments });
        let code = call();
        self.tell(Event::Return { name: name.to_owned(), result: code.to_string() });
        match code {
            ze_result_t::SUCCESS => Ok(()),
            _ => Err(CallError { call: name, code, log: self.last_error() }),
        }
    }

    fn last_error(&self) -> String {
        let mut text = std::ptr::null();
        // SAFETY: the driver handle is live, and on success the driver leaves null or a C string.
        unsafe {
            let described = !self.driver.is_null()
                && self.api.zeDriverGetLastErrorDescription(self.driver, &mut text)
                    == ze_result_t::SUCCESS;
            if described { read_text(text) } else { String::new() }
        }
    }

    fn keep(&self, object: Object) {
        self.live.lock().push(object);
    }

    pub(crate) fn context(&self) -> Object {
        Object::Context(self.context)
    }

    /// How many times the driver has handed `object` out since it was last destroyed.
    pub(crate) fn times_live(&self, object: Object) -> usize {
        self.live.lock().iter().filter(|it| **it == object).count()
    }

    pub(crate) fn destroy(&self, object: Object) -> Called {
        match object {
            Object::Context(it) => ze!(self, zeContextDestroy(it)),
            Object::Module(it) => ze!(self, zeModuleDestroy(it), "{it:?}"),
            Object::Log(it) => ze!(self, zeModuleBuildLogDestroy(it), "{it:?}"),
            Object::Kernel(it) => ze!(self, zeKernelDestroy(it), "{it:?}"),
            Object::Queue(it) => ze!(self, zeCommandQueueDestroy(it)),
            Object::List(it) => ze!(self, zeCommandListDestroy(it)),
            Object::EventPool(it) => ze!(self, zeEventPoolDestroy(it)),
            Object::Event(it) => ze!(self, zeEventDestroy(it)),
            Object::Memory(it) => ze!(self, zeMemFree(self.context, it as *mut c_void), "{it:#x}"),
            Object::Fence(it) => ze!(self, zeFenceDestroy(it)),
            Object::Image(it) => ze!(self, zeImageDestroy(it)),
            Object::Sampler(it) => ze!(self, zeSamplerDestroy(it)),
            Object::Physical(it) => ze!(self, zePhysicalMemDestroy(self.context, it)),
            Object::Reservation(it, size) => {
                ze!(self, zeVirtualMemFree(self.context, it as _, size))
            }
            Object::Mapping(it, size) => ze!(self, zeVirtualMemUnmap(self.context, it as _, size)),
            Object::OpenedMemory(it) => ze!(self, zeMemCloseIpcHandle(self.context, it as _)),
            Object::OpenedPool(it) => ze!(self, zeEventPoolCloseIpcHandle(it)),
        }?;
        self.live.lock().retain(|it| *it != object);
        Ok(())
    }

    /// Destroys what is left, newest first. What outlived its context is left alone.
    pub(crate) fn close(&self) {
        let live = self.live.lock().clone();
        // Destroying a queue whose command never ends would hang.
        let stuck = self.probed.get().is_some_and(Result::is_err);
        if live.contains(&self.context()) && !stuck {
            for object in live.into_iter().rev() {
                // The case is over, and may well have lost the device on purpose.
                _ = self.destroy(object);
            }
        }
    }
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn read_text(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// The text before the first NUL.
pub(crate) fn text_in(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

/// As much of `text` as C would see.
fn c_string(text: &str) -> CString {
    CString::new(text_in(text.as_bytes())).unwrap_or_default()
}

fn pointer_if<T>(wanted: bool, pointer: *const T) -> *mut T {
    if wanted { pointer.cast_mut() } else { std::ptr::null_mut() }
}
