//! Shows compiled kernels to gdb and perf.
//!
//! gdb gets an ELF file in memory, whose DWARF is made from the modules' debug information and the
//! compiler's map of the code. perf gets a list of names.

mod elf;
mod gdb;
mod perf;
mod scopes;
mod subject;
mod types;
mod unit;
mod unwind;
mod work_item;

pub use gdb::{Registration, is_attached, pause};
pub use perf::announce;
pub use subject::Subject;
