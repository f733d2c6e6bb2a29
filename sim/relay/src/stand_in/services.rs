//! The loader's own functions. Runtimes have a stub linked in that asks for most of them.

use crate::warn;
use std::ptr::null_mut;
use zesim_abi::{NEWEST_VERSION, c_void, ze_result_t};
use zesim_control::attachment::LOADER_ADVICE;

/// `zel_component_version_t`.
#[repr(C)]
struct Component {
    name: [u8; 64],
    api: u32,
    release: [i32; 3],
}

impl Component {
    fn loader() -> Self {
        let mut name = [0; _];
        name[..6].copy_from_slice(b"loader");
        // The release whose exports we have. Runtimes choose the calls that they make by it.
        Self { name, api: NEWEST_VERSION, release: [1, 33, 0] }
    }
}

type Out<'a, T> = Option<&'a mut std::mem::MaybeUninit<T>>;

fn give<T>(out: Out<T>, value: T) -> ze_result_t {
    out.map(|out| out.write(value))
        .map_or(ze_result_t::INVALID_NULL_POINTER, |_| ze_result_t::SUCCESS)
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderGetVersions(count: Out<usize>, list: Out<Component>) -> ze_result_t {
    give(list, Component::loader());
    give(count, 1)
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderGetVersionsInternal(count: Out<usize>, list: Out<Component>) -> ze_result_t {
    zelLoaderGetVersions(count, list)
}

#[unsafe(no_mangle)]
extern "C" fn zelGetLoaderVersion(version: Out<Component>) -> ze_result_t {
    give(version, Component::loader())
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderGetVersion(version: Out<Component>) -> ze_result_t {
    zelGetLoaderVersion(version)
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderTranslateHandle(_kind: u32, handle: usize, out: Out<usize>) -> ze_result_t {
    give(out, handle)
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderTranslateHandleInternal(
    kind: u32,
    handle: usize,
    out: Out<usize>,
) -> ze_result_t {
    zelLoaderTranslateHandle(kind, handle, out)
}

/// Nothing here is ever torn down, so the program's callback is never due.
#[unsafe(no_mangle)]
extern "C" fn zelRegisterTeardownCallback(
    _theirs: usize,
    ours: Out<extern "C" fn(u32)>,
    index: Out<u32>,
) -> ze_result_t {
    extern "C" fn forget(_index: u32) {}
    give(index, 1);
    give(ours, forget)
}

#[unsafe(no_mangle)]
extern "C" fn zelCheckIsLoaderInTearDown() -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn zeLoaderGetTracingHandle() -> *mut c_void {
    null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn zelLoaderGetContext() -> *mut c_void {
    null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn zelEnableTracingLayer() -> ze_result_t {
    warn(&format!("tracing needs a real Level Zero loader. {LOADER_ADVICE}"));
    ze_result_t::UNSUPPORTED_FEATURE
}

#[unsafe(no_mangle)]
extern "C" fn zelGetTracingLayerState(enabled: Out<bool>) -> ze_result_t {
    give(enabled, false)
}

/// Functions that have nothing to do without layers, wrapped handles or a teardown.
macro_rules! succeed {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ze_result_t {
            ze_result_t::SUCCESS
        }
    )*};
}

succeed! {
    zeLoaderInit zelLoaderDriverCheck zelLoaderTracingLayerInit zelLoaderZerTracingLayerInit
    zelDisableTracingLayer zelSetDriverTeardown zelSetDelayLoaderContextTeardown
    zelLoaderContextTeardown
}
