//! What surrounds every call: injected faults, the panic barrier, reports and the trace.

use crate::state::{self, Driver};
use crate::{Error, Result, refusal};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Debug;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use zesim_abi::ze_result_t;
use zesim_control::{Check, Finding};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static DETAILS: RefCell<Vec<String>> = RefCell::default();
}

fn is_tracing(driver: &Driver) -> bool {
    driver.platform.journal.as_ref().is_some_and(|journal| journal.options().trace)
}

/// Adds what the arguments do not show, such as a new handle, to this call's line in the trace.
pub(crate) fn trace_detail(detail: impl FnOnce() -> String) {
    if state::driver().is_ok_and(is_tracing) {
        let _ = DETAILS.try_with(|details| details.borrow_mut().push(detail()));
    }
}

/// The description of this thread's last error, valid until its next.
pub(crate) fn last_error() -> *const c_char {
    // Runtimes call drivers from exit handlers, after thread-local storage is gone.
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn call(
    start: fn() -> Result<Driver>,
    name: &'static str,
    arguments: &[(&str, &dyn Debug)],
    body: impl FnOnce() -> Result<()>,
) -> ze_result_t {
    let guarded = || {
        let driver = match state::driver_from(start) {
            Ok(driver) => driver,
            Err(error) => return error.code,
        };
        let attempt = AssertUnwindSafe(|| {
            let _call = zesim_core::CurrentCall::enter(name);
            driver.platform.demand(!zesim_core::is_in_host_function(), || {
                "a host function must not call Level Zero".into()
            });
            inject(name).and_then(|()| body())
        });
        let outcome = catch_unwind(attempt).unwrap_or_else(|_| {
            Err(Error::new(ze_result_t::UNKNOWN, "zesim failed; this is a bug in zesim")
                .reported(Check::Internal))
        });
        conclude(driver, name, arguments, outcome)
    };
    catch_unwind(AssertUnwindSafe(guarded)).unwrap_or(ze_result_t::UNKNOWN)
}

fn inject(name: &str) -> Result<()> {
    // That call injects its own faults, once it has put its inputs in the journal.
    if name == "zeModuleCreate" { Ok(()) } else { injected_fault(name) }
}

pub(crate) fn injected_fault(name: &str) -> Result<()> {
    let driver = state::driver()?;
    let Some(code) = driver.injector.intercept(name) else { return Ok(()) };
    if let Some(journal) = &driver.platform.journal {
        journal.injected(name, code);
    }
    Err(Error::new(code, format!("{code} was injected by --fail")).expected())
}

fn conclude(
    driver: &Driver,
    name: &str,
    arguments: &[(&str, &dyn Debug)],
    outcome: Result<()>,
) -> ze_result_t {
    if is_tracing(driver) {
        trace(name, arguments, &outcome);
    }
    let Err(Error { code, message, bug, expected }) = outcome else { return ze_result_t::SUCCESS };
    if let Some(bug) = bug {
        driver.platform.report(Finding { call: Some(name.to_owned()), ..*bug });
    } else if code.is_error() && !expected && !is_tracing(driver) {
        refusal::explain(driver, name, code, &message);
    }
    if code.is_error() {
        let text = CString::new(format!("{name}: {message}").replace('\0', "\\0"));
        let _ = LAST_ERROR.try_with(|last| last.replace(text.unwrap_or_default()));
    }
    code
}

fn trace(name: &str, arguments: &[(&str, &dyn Debug)], outcome: &Result<()>) {
    let arguments: Vec<_> =
        arguments.iter().map(|(name, value)| format!("{name}={value:?}")).collect();
    let mut details = DETAILS.try_with(RefCell::take).unwrap_or_default();
    let mut result = ze_result_t::SUCCESS;
    if let Err(error) = outcome {
        result = error.code;
        details.extend(error.message.lines().next().map(str::to_owned));
    }
    let details = if details.is_empty() { "".into() } else { format!(" ({})", details.join(", ")) };
    let line = format!("zesim: {name}({}) -> {result}{details}\n", arguments.join(", "));
    let _ = io::stderr().write_all(line.as_bytes());
}
