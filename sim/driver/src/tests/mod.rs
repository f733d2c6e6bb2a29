//! Tests that call the driver through its C ABI.

mod advertised;
mod chains;
mod cooperative;
mod events;
mod footprints;
mod graphs;
mod handshake;
mod isolated;
mod kernels;
mod leniency;
mod memory;
mod order;
mod processes;
mod queries;
mod random;
mod support;
mod usage;
mod work;

use crate::{guard, tables};
use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use zesim_abi::*;

static API: LazyLock<Api> = LazyLock::new(|| {
    // SAFETY: `find` gives the function of each name.
    unsafe { Api::from_symbols(|name| tables::find(name).unwrap_or_default()) }
});

const NO_EVENT: ze_event_handle_t = ze_event_handle_t::NULL;
const MILLISECOND: u64 = 1_000_000;

/// Calls a function and gives its result.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        // SAFETY: tests pass pointers that are valid, or bad in a way that the driver checks.
        unsafe { $crate::tests::API.$name($($argument),*) }
    }};
}

/// Calls a function that must succeed.
macro_rules! ok {
    ($($call:tt)*) => {
        assert_eq!(call!($($call)*), ze_result_t::SUCCESS, "{}", $crate::tests::last_error())
    };
}

/// Calls a function that must succeed, and gives its last argument, which is left out.
macro_rules! get {
    ($name:ident($($argument:expr),*)) => {{
        let mut output = Default::default();
        ok!($name($($argument,)* &raw mut output));
        output
    }};
}

/// Calls a function that must fail with this code and these words.
macro_rules! refused {
    ($code:ident, $words:expr, $($call:tt)*) => {{
        assert_eq!(call!($($call)*), ze_result_t::$code);
        let description = $crate::tests::last_error();
        assert!(description.contains($words), "{description}");
    }};
}

use {call, get, ok, refused};

fn last_error() -> String {
    // SAFETY: the text lasts until this thread's next error.
    unsafe { CStr::from_ptr(guard::last_error()) }.to_string_lossy().into_owned()
}

/// A context on the first device.
#[derive(Clone, Copy)]
struct Gpu {
    driver: ze_driver_handle_t,
    device: ze_device_handle_t,
    context: ze_context_handle_t,
}

/// Eight words of shared memory.
#[derive(Clone, Copy)]
struct Words(*mut c_void);

impl Words {
    fn read(self) -> [u64; 8] {
        // SAFETY: tests read only live memory, while no command writes it.
        unsafe { self.0.cast::<[u64; 8]>().read() }
    }
}

impl Gpu {
    fn new() -> Self {
        let driver = get!(zeDriverGet(&mut 1));
        let device = get!(zeDeviceGet(driver, &mut 1));
        Self { driver, device, context: get!(zeContextCreate(driver, &Default::default())) }
    }

    fn words(self) -> Words {
        let (device, host) = (Default::default(), Default::default());
        Words(get!(zeMemAllocShared(self.context, &device, &host, 64, 0, self.device)))
    }

    fn queue(self) -> ze_command_queue_handle_t {
        get!(zeCommandQueueCreate(self.context, self.device, &Default::default()))
    }

    fn list(self) -> ze_command_list_handle_t {
        get!(zeCommandListCreate(self.context, self.device, &Default::default()))
    }

    fn immediate(self) -> ze_command_list_handle_t {
        get!(zeCommandListCreateImmediate(self.context, self.device, &Default::default()))
    }

    fn in_order(self) -> ze_command_list_handle_t {
        let desc =
            ze_command_queue_desc_t { flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER, ..Default::default() };
        get!(zeCommandListCreateImmediate(self.context, self.device, &desc))
    }

    /// The same context on the second device.
    fn second(self) -> Self {
        let mut devices = [self.device; 2];
        ok!(zeDeviceGet(self.driver, &mut 2, devices.as_mut_ptr()));
        Self { device: devices[1], ..self }
    }

    fn counter_event(self, flags: u32, next: *const c_void) -> ze_event_handle_t {
        let desc =
            ze_event_counter_based_desc_t { flags, pNext: next.cast_mut(), ..Default::default() };
        get!(zeEventCounterBasedCreate(self.context, self.device, &desc))
    }

    fn event(self) -> ze_event_handle_t {
        self.event_with(ZE_EVENT_POOL_FLAG_HOST_VISIBLE)
    }

    fn event_with(self, flags: u32) -> ze_event_handle_t {
        let desc = ze_event_pool_desc_t { flags, count: 1, ..Default::default() };
        let pool = get!(zeEventPoolCreate(self.context, &desc, 0, null()));
        get!(zeEventCreate(pool, &Default::default()))
    }

    fn module(self) -> ze_module_handle_t {
        static SPIRV: LazyLock<Vec<u8>> =
            LazyLock::new(|| zesim_spirv::assemble(include_str!("kernels.spvasm")).unwrap());
        let (result, module) = self.build(&SPIRV);
        assert_eq!(result, ze_result_t::SUCCESS, "{}", last_error());
        module
    }

    fn build(self, spirv: &[u8]) -> (ze_result_t, ze_module_handle_t) {
        let (inputSize, pInputModule) = (spirv.len(), spirv.as_ptr());
        let desc = ze_module_desc_t { inputSize, pInputModule, ..Default::default() };
        let mut module = Default::default();
        (call!(zeModuleCreate(self.context, self.device, &desc, &mut module, null_mut())), module)
    }

    fn kernel(self, name: &CStr) -> ze_kernel_handle_t {
        let desc = ze_kernel_desc_t { pKernelName: name.as_ptr(), ..Default::default() };
        get!(zeKernelCreate(self.module(), &desc))
    }
}

fn untyped<T>(value: &T) -> *const c_void {
    std::ptr::from_ref(value).cast()
}

fn link<T>(structure: &T) -> *mut c_void {
    untyped(structure).cast_mut()
}

/// Appends a fill of all of `words`.
fn fill(
    list: ze_command_list_handle_t,
    words: Words,
    value: u64,
    signal: ze_event_handle_t,
    waits: &[ze_event_handle_t],
) {
    let (pattern, count) = (untyped(&value), waits.len() as u32);
    ok!(zeCommandListAppendMemoryFill(
        list,
        words.0,
        pattern,
        8,
        64,
        signal,
        count,
        waits.as_ptr()
    ));
}
