//! The memory that the program has allocated, which every check on an address consults.

mod access;
mod allocate;
mod allocation;
mod block;
mod fault;
mod file;
mod heap;
mod host;
mod kernels;
mod leak;
mod mappings;
mod os;
mod physical;
mod protection;
mod resources;
mod rows;
mod runs;
mod sharing;
mod spare_stack;
mod state;
mod step;
mod table;
mod usage;
mod virtual_memory;

pub(crate) use access::Access;
pub use allocate::{Contents, Request};
pub use allocation::{AllocationInfo, Atomics, MemoryKind, Source};
pub use file::{Extent, SharedFile, Ticket};
pub use leak::Leaks;
pub use mappings::Rights;
pub use os::{PAGE, is_readable, virtual_page_size};
pub use physical::PhysicalMemory;
pub use protection::Forbid;
pub use rows::Rows;
pub use state::{HostTouch, Memory};
pub use usage::User;
