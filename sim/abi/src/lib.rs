//! Level Zero's types, constants and table layouts: those that the driver and the client use.
//!
//! Items keep their C names, so that the specification is their documentation.

#![allow(non_camel_case_types, non_snake_case)]

mod architecture;
mod constants;
mod dispatch;
mod fields;
mod functions;
mod handles;
mod result;
mod structures;
mod tables;

pub use architecture::{ARCHITECTURES, ip_version, matrix_lanes};
pub use constants::*;
pub use dispatch::{DIRECTORIES, Directory};
pub use fields::Fields;
pub use handles::*;
pub use result::ze_result_t;
pub use std::ffi::{c_char, c_void};
pub use structures::*;
pub use tables::{Api, Slot, TABLES, Table, TableGetter, slots, ze_host_function_callback_t};
