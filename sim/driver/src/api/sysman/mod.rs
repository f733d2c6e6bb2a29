//! The system management API, as monitoring tools read it. Its driver and device handles are those
//! of the core API. Figures come from the profile and from this process's own work.

mod device;
mod load;
mod memory;
mod parts;

pub(crate) use device::*;
pub(crate) use load::*;
pub(crate) use memory::*;
