//! The driver that gets the calls.

use crate::warn;
use libloading::Library;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;
use zesim_abi::{TableGetter, c_void};
use zesim_control::relay::{DRIVERS, Orders};

pub static ORDERS: LazyLock<Option<Orders>> = LazyLock::new(|| {
    Orders::from_environment()
        .inspect_err(|error| warn(&format!("{}: {error}", Orders::VARIABLE)))
        .ok()?
});

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    let file = ORDERS.as_ref().map(|orders| orders.driver.clone().into()).or_else(first_listed)?;
    // SAFETY: the user chose this library to be run.
    let opened = unsafe { Library::new(&file) };
    let explain = |error: &libloading::Error| {
        warn(&format!("cannot load the driver: {}", error.source().unwrap_or(error)));
    };
    opened.inspect_err(explain).ok()
});

fn first_listed() -> Option<OsString> {
    let list = std::env::var_os(DRIVERS)?;
    let mut files = list.as_bytes().split(|&byte| byte == b',');
    let first = files.next();
    if files.any(|file| !file.is_empty()) {
        warn("several drivers need a real loader, so only the first is used; pass --loader");
    }
    first.map(|file| OsStr::from_bytes(file).to_owned())
}

pub fn is_loaded() -> bool {
    LIBRARY.is_some()
}

pub fn getter(name: &str) -> Option<TableGetter> {
    // SAFETY: every table getter has this type, and the library is never closed.
    unsafe { LIBRARY.as_ref()?.get::<TableGetter>(name) }.ok().map(|getter| *getter)
}

/// For `Api::from_tables`.
pub fn getter_address(name: &str) -> *const c_void {
    getter(name).map_or(std::ptr::null(), |getter| getter as _)
}
