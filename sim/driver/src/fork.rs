//! Lets a forked child go on using the driver, though it has none of the driver's threads.

use crate::registry::Table;
use crate::state;
use std::cell::RefCell;
use std::sync::MutexGuard;
use zesim_core::Frozen;

thread_local! {
    /// The locks are held across the fork, so that the child finds nothing half done.
    static HELD: RefCell<Option<(MutexGuard<'static, Table>, Frozen<'static>)>> = const { RefCell::new(None) };
}

pub(crate) fn prepare_for_forks() {
    // SAFETY: the library is never unloaded, so the functions stay.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

extern "C" fn before() {
    if let Ok(driver) = state::driver() {
        let locks = (driver.registry.lock(), driver.platform.freeze());
        let _ = HELD.try_with(|held| held.replace(Some(locks)));
    }
}

extern "C" fn in_parent() {
    let _ = HELD.try_with(RefCell::take);
}

extern "C" fn in_child() {
    if let Ok(Some((_, frozen))) = HELD.try_with(RefCell::take) {
        frozen.continue_in_child();
    }
}
