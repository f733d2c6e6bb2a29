//! The library's only exports: the table getters, made from the list in `zesim_abi`.

use crate::caller;
use crate::start::{self, Functions};
use crate::state::Driver;
use crate::{Error, Result, api, guard};
use std::io::{self, Write};
use std::sync::Once;
use zesim_abi::*;

/// The C function for a slot: a call of its namesake in `api`, or a refusal that names it.
macro_rules! slot {
    ($name:ident($($argument:ident: $type:ty),*)) => {{
        #[allow(non_snake_case, clippy::too_many_arguments)]
        unsafe extern "C" fn $name($($argument: $type),*) -> ze_result_t {
            let arguments: &[(_, &dyn std::fmt::Debug)] = &[$((stringify!($argument), &$argument)),*];
            guard::call(start, stringify!($name), arguments, || {
                let count = std::cell::Cell::new(0);
                api::$name($({
                    count.set(caller::count_in(&$argument).unwrap_or(count.get()));
                    // SAFETY: callers of the API promise valid pointers, and arrays as long as their counts.
                    unsafe { caller::take($argument, stringify!($argument), count.get()) }?
                }),*)
            })
        }
        $name as *const c_void
    }};
    ($name:ident) => {{
        // In the C calling convention, a function may ignore the arguments that it is given.
        extern "C" fn refuse() -> ze_result_t {
            static WARNED: Once = Once::new();
            unsupported(stringify!($name), &WARNED)
        }
        refuse as *const c_void
    }};
}

macro_rules! export {
    ($($getter:ident {$($minor:literal $name:ident $(($($parameters:tt)*))?;)*})*) => {
        $(
            /// # Safety
            /// `table` must be null, or as long as that table is in `version`.
            #[unsafe(no_mangle)]
            pub unsafe extern "C" fn $getter(version: u32, table: *mut *const c_void) -> ze_result_t {
                // SAFETY: the caller's promise.
                unsafe { fill(table, version, &slots_of(stringify!($getter))) }
            }
        )*

        /// We never call our own exports: the loader's, which have the same names, would answer.
        #[allow(non_snake_case)]
        mod slots {
            use super::*;

            $(pub fn $getter() -> Slots {
                vec![$(($minor, slot!($name $(($($parameters)*))?))),*]
            })*
        }

        const SLOTS: &[fn() -> Slots] = &[$(slots::$getter),*];
    };
}

/// Each function of a table, with the minor version that added it.
type Slots = Vec<(u32, *const c_void)>;

with_functions!(export);

/// # Safety
/// `table` must be null, or as long as that table is in `version`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zerGetGlobalProcAddrTable(
    version: u32,
    table: *mut *const c_void,
) -> ze_result_t {
    // SAFETY: the caller's promise.
    unsafe { fill(table, version, &slots_of("zerGetGlobalProcAddrTable")) }
}

/// The same as `slot` for a function that returns a value, or `$failure`, and no result code.
macro_rules! valued {
    ($name:ident($($argument:ident: $type:ty),*) -> $output:ty = $failure:expr) => {{
        #[allow(non_snake_case)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $output {
            let mut output = $failure;
            guard::call(start, stringify!($name), &[$((stringify!($argument), &$argument)),*], || {
                // SAFETY: none of these takes a pointer.
                output = api::$name($(unsafe { caller::take($argument, stringify!($argument), 0) }?),*)?;
                Ok(())
            });
            output
        }
        (14, $name as *const c_void)
    }};
}

/// The list has no place for functions without a result code, so they are added here.
fn slots_of(getter: &str) -> Slots {
    const NO_CONTEXT: ze_context_handle_t = ze_context_handle_t::NULL;
    let listed = TABLES.iter().position(|table| table.getter == getter);
    let mut slots = listed.map_or(Vec::new(), |index| SLOTS[index]());
    match getter {
        "zeGetDriverProcAddrTable" => slots.push(valued!(
            zeDriverGetDefaultContext(driver: ze_driver_handle_t) -> ze_context_handle_t = NO_CONTEXT
        )),
        "zerGetGlobalProcAddrTable" => slots.extend([
            (14, slot!(zerGetLastErrorDescription(text: *mut *const c_char))),
            valued!(zerTranslateDeviceHandleToIdentifier(device: ze_device_handle_t) -> u32 = u32::MAX),
            valued!(zerTranslateIdentifierToDeviceHandle(identifier: u32) -> ze_device_handle_t = ze_device_handle_t::NULL),
            valued!(zerGetDefaultContext() -> ze_context_handle_t = NO_CONTEXT),
        ]),
        _ => {}
    }
    slots
}

/// # Safety
/// `table` must be null, or have room for the slots that `version` has.
unsafe fn fill(
    table: *mut *const c_void,
    version: u32,
    slots: &[(u32, *const c_void)],
) -> ze_result_t {
    if table.is_null() {
        return ze_result_t::INVALID_NULL_POINTER;
    }
    if version >> 16 != 1 {
        return ze_result_t::UNSUPPORTED_VERSION;
    }
    let known = slots.iter().take_while(|(minor, _)| *minor <= version & 0xffff);
    for (index, (_, function)) in known.enumerate() {
        // SAFETY: the version is the only sign of the table's length, and it has this slot.
        unsafe { table.add(index).write(*function) };
    }
    ze_result_t::SUCCESS
}

/// The table of any getter, with room for slots that are not in our list.
pub(crate) fn filled(getter: &str) -> Vec<*const c_void> {
    const ROOM: usize = 128;
    extern "C" fn refuse() -> ze_result_t {
        ze_result_t::UNSUPPORTED_FEATURE
    }
    let mut functions = Vec::from_iter(slots_of(getter).into_iter().map(|(_, function)| function));
    functions.resize(
        ROOM,
        if functions.is_empty() { refuse as *const c_void } else { std::ptr::null() },
    );
    functions
}

/// The address of a function that we implement.
pub(crate) fn find(name: &str) -> Option<*const c_void> {
    TABLES.iter().find_map(|table| {
        let index = table.slots.iter().position(|slot| slot.declared && slot.name == name)?;
        Some(filled(table.getter)[index])
    })
}

pub(crate) fn start() -> Result<Driver> {
    start::start(Functions { table: filled, find })
}

fn unsupported(name: &'static str, warned: &Once) -> ze_result_t {
    guard::call(start, name, &[], || {
        // Runtimes probe the management API for features, and expect refusals.
        if !name.starts_with("zes") {
            warned.call_once(|| {
                _ = writeln!(io::stderr(), "zesim: warning: {name} is not supported")
            });
        }
        Err(Error::new(ze_result_t::UNSUPPORTED_FEATURE, "zesim does not support this call")
            .expected())
    })
}
