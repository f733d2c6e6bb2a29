//! ctest judges a test by its status alone, so under it a process with a finding must not end well.

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::process;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use zesim_control::journal::ctest_mark;

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// A forked child inherits the handler, but not the blame.
static FAILED: AtomicU32 = AtomicU32::new(0);

pub(crate) fn fail_this_test() {
    // ctest sets this for every test.
    let is_test = std::env::var_os("CTEST_INTERACTIVE_DEBUG_MODE").is_some();
    if is_test && FAILED.swap(process::id(), Relaxed) != process::id() {
        _ = io::stderr().write_all(format!("{}\n", ctest_mark(process::id())).as_bytes());
        // SAFETY: the driver is never unloaded, so the handler stays callable.
        unsafe { on_exit(spoil_success, std::ptr::null_mut()) };
    }
}

extern "C" fn spoil_success(status: c_int, _: *mut c_void) {
    if status == 0 && FAILED.load(Relaxed) == process::id() {
        // SAFETY: glibc, whose function `on_exit` is, goes on with the remaining handlers.
        unsafe { libc::exit(1) }
    }
}
