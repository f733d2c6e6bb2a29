//! Records launches, each with all that it can reach, before and after.
//!
//! When a launch will run is the driver's affair, so it is appended between two gates: events at
//! which its command list stops until our thread has copied the memory. The program's own calls
//! never wait for that, and one launch, copy or fill runs at a time.

mod allocations;
mod gate;
mod keeper;
mod recorder;
mod site;

pub use gate::Ordering;
pub use recorder::Recorder;
