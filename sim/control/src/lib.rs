//! What the zesim command and the driver tell each other.

#![forbid(unsafe_code)]

pub mod attachment;
mod check;
mod fault;
pub mod finding;
pub mod journal;
mod module_format;
pub mod native;
mod pattern;
mod profile;
mod quirk;
pub mod relay;
mod settings;
pub mod suppression;
mod topology;

pub use check::{Check, Checks, UnknownCheck};
pub use fault::{Fault, FaultError, Injector};
pub use finding::{Finding, Severity};
pub use module_format::ModuleFormat;
pub use pattern::Pattern;
pub use profile::{Capabilities, DeviceProfile, MemoryAccess, Profile, ProfileError};
pub use quirk::{Quirk, Quirks, UnknownQuirk};
pub use settings::{Code, Phases, Settings, SettingsError, parse_seconds};
pub use topology::{Card, Hierarchy};
