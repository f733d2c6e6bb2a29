//! Recognises the pairing of loader and SYCL runtime that would crash inside the loader.

use std::ffi::CStr;
use zesim_control::attachment::LOADER_ADVICE;

const LOADER: &CStr = c"libze_loader.so.1";
const ADAPTERS: [&CStr; 2] =
    [c"libur_adapter_level_zero.so.0", c"libur_adapter_level_zero_v2.so.0"];

/// Why the process must not go on to use a device, if so.
pub(crate) fn mismatch() -> Option<String> {
    let sycl =
        ADAPTERS.iter().any(|adapter| exports(adapter, c"urGetGlobalProcAddrTable").is_some());
    (sycl && exports(LOADER, c"zeInitDrivers") == Some(false)).then(|| {
        format!(
            "the Level Zero loader is too old for this SYCL runtime, which would crash: \
             it lacks zeInitDrivers. {LOADER_ADVICE}"
        )
    })
}

/// `None` unless the process has loaded the library.
fn exports(library: &CStr, symbol: &CStr) -> Option<bool> {
    // SAFETY: the names are C strings, and with RTLD_NOLOAD no code is loaded, run or unloaded.
    unsafe {
        let handle = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        (!handle.is_null()).then(|| {
            let found = !libc::dlsym(handle, symbol.as_ptr()).is_null();
            libc::dlclose(handle);
            found
        })
    }
}
