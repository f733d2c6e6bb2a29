//! The `leak` check's record of handles, and its report when the process exits.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use zesim_control::Check;
use zesim_core::memory::Leaks;
use zesim_core::{Platform, Stack};

/// Set only under the check. A forked child does not answer for what its parent made.
static CHECKED: OnceLock<(Arc<Platform>, u32)> = OnceLock::new();
static HANDLES: Mutex<BTreeMap<usize, (&str, Stack)>> = Mutex::new(BTreeMap::new());

/// This runs after the program's exit handlers and static destructors, which may release much.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = report;

pub(crate) fn start(platform: &Arc<Platform>) {
    if platform.checks(Check::Leak) {
        CHECKED.get_or_init(|| (platform.clone(), std::process::id()));
    }
}

pub(crate) fn made(handle: usize, noun: &'static str) {
    if CHECKED.get().is_some() {
        let stack = Stack::capture();
        HANDLES.lock().insert(handle, (noun, stack));
    }
}

/// For a handle that has been destroyed, or that the program cannot destroy.
pub(crate) fn forget(handle: usize) {
    if CHECKED.get().is_some() {
        HANDLES.lock().remove(&handle);
    }
}

extern "C" fn report() {
    let Some((platform, _)) = CHECKED.get().filter(|(_, maker)| *maker == std::process::id())
    else {
        return;
    };
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        platform.memory.report_leaks(None);
        let (mut leaks, handles) = (Leaks::default(), std::mem::take(&mut *HANDLES.lock()));
        handles.values().for_each(|(noun, made)| leaks.add_handle(noun, made));
        leaks.findings().for_each(|finding| platform.report(finding));
    }));
}
