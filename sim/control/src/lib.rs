//! What the zesim command and the driver tell each other.

#![forbid(unsafe_code)]

pub mod attachment;
mod fault;
pub mod journal;
pub mod native;
mod profile;
mod quirk;
mod settings;

pub use fault::{Fault, FaultError, Injector};
pub use profile::{DeviceProfile, Profile, ProfileError};
pub use quirk::{Quirk, Quirks, UnknownQuirk};
pub use settings::{Settings, SettingsError, parse_seconds};
