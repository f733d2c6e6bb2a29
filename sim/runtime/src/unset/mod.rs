//! Which bits of memory nothing has set, and where they came from.

mod device;
mod shadow;

pub use self::device::UnsetMemory;
pub(crate) use self::device::{Origin, Tracked};
pub(crate) use self::shadow::Shadow;
