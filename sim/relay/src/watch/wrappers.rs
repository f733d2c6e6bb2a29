//! The functions that take the driver's places in the tables.

use super::calls::Calls;
use super::watcher::Watcher;
use std::sync::LazyLock;
use zesim_abi::*;

static WATCHER: LazyLock<Option<Watcher>> = LazyLock::new(|| Watcher::start(wrapper));

macro_rules! wrap {
    ($($getter:ident {$($minor:literal $name:ident $(($($argument:ident: $type:ty),*))?;)*})*) => {
        /// `None` if nothing is being watched, or if the driver or our list lacks the function.
        pub fn wrapper(name: &str) -> Option<*const c_void> {
            let next = WATCHER.as_ref()?.next();
            $($($(if name == stringify!($name) {
                unsafe extern "C" fn $name($($argument: $type),*) -> ze_result_t {
                    let Some(watcher) = &*WATCHER else { return ze_result_t::UNINITIALIZED };
                    let shown: &[(_, &dyn std::fmt::Debug)] =
                        &[$((stringify!($argument), &$argument)),*];
                    // SAFETY: callers of the API promise valid arguments.
                    watcher.pass(stringify!($name), shown, &|| unsafe { watcher.$name($($argument),*) })
                }
                return next.$name.map(|_| $name as *const c_void);
            })?)*)*
            None
        }
    };
}

with_functions!(wrap);
