//! The dispatch tables, and a client's typed view of them.

use crate::*;

/// What a driver or a loader exports for each table.
pub type TableGetter = unsafe extern "C" fn(version: u32, table: *mut *const c_void) -> ze_result_t;

pub type ze_host_function_callback_t = unsafe extern "C" fn(data: *mut c_void);

/// A dispatch table: an array of function pointers that its getter fills.
pub struct Table {
    pub getter: &'static str,
    pub slots: &'static [Slot],
}

pub struct Slot {
    pub name: &'static str,
    /// The version that added it. An older caller's table is too short to hold it.
    pub since: u32,
    /// Whether it is in [`Api`], and so whether the simulator implements it.
    pub declared: bool,
}

/// The slots of all tables.
pub fn slots() -> impl Iterator<Item = &'static Slot> {
    TABLES.iter().flat_map(|table| table.slots)
}

macro_rules! declare {
    ($($getter:ident {$($minor:literal $name:ident $(($($argument:ident: $type:ty),*))?;)*})*) => {
        pub static TABLES: &[Table] = &[$(Table {
            getter: stringify!($getter),
            slots: &[$(Slot {
                name: stringify!($name),
                since: version(1, $minor),
                declared: !stringify!($(($($argument)*))?).is_empty(),
            }),*],
        }),*];

        declare!(@api $($($name $(($($argument: $type),*))?;)*)*);
    };
    (@api $($name:ident $(($($argument:ident: $type:ty),*))?;)*) => {
        /// A driver's or a loader's functions. One that it lacks is `None`.
        #[derive(Clone)]
        pub struct Api {
            $($(pub $name: Option<unsafe extern "C" fn($($argument: $type),*) -> ze_result_t>,)?)*
        }

        impl Api {
            /// Looks each function up by name, as in a loader; `find` gives null for an absent one.
            ///
            /// # Safety
            /// Each address must be that of the Level Zero function of that name.
            pub unsafe fn from_symbols(mut find: impl FnMut(&str) -> *const c_void) -> Self {
                Self {$($(
                    // SAFETY: the caller vouches for the signature, and null becomes `None`.
                    $name: unsafe {
                        std::mem::transmute::<
                            *const c_void,
                            Option<unsafe extern "C" fn($($type),*) -> ze_result_t>,
                        >(find(stringify!($name)))
                    },
                )?)*}
            }

            $($(
                /// Calls the function, or answers `UNSUPPORTED_FEATURE` as a loader does.
                ///
                /// # Safety
                /// The arguments must be as the specification requires.
                #[allow(clippy::too_many_arguments)]
                pub unsafe fn $name(&self, $($argument: $type),*) -> ze_result_t {
                    match self.$name {
                        // SAFETY: the caller's promise.
                        Some(function) => unsafe { function($($argument),*) },
                        None => ze_result_t::UNSUPPORTED_FEATURE,
                    }
                }
            )?)*
        }
    };
}

with_functions!(declare);

impl Api {
    /// Asks a driver's table getters, as a loader of `version` would.
    ///
    /// # Safety
    /// `find` must give null or the address of the Level Zero table getter of that name.
    pub unsafe fn from_tables(version: u32, mut find: impl FnMut(&str) -> *const c_void) -> Self {
        // A driver that is newer than we are may fill more slots than we know of.
        const ROOM: usize = 256;
        let mut found = std::collections::HashMap::new();
        for table in TABLES.iter().filter(|table| table.slots.iter().any(|slot| slot.declared)) {
            let mut addresses = [std::ptr::null(); ROOM];
            // SAFETY: the caller vouches for the getter, and the array outsizes every table.
            let result = unsafe {
                std::mem::transmute::<*const c_void, Option<TableGetter>>(find(table.getter))
                    .map(|getter| getter(version, addresses.as_mut_ptr()))
            };
            if result == Some(ze_result_t::SUCCESS) {
                found.extend(table.slots.iter().map(|slot| slot.name).zip(addresses));
            }
        }
        // SAFETY: each address comes from the slot of that name.
        unsafe { Self::from_symbols(|name| found.get(name).copied().unwrap_or(std::ptr::null())) }
    }
}
