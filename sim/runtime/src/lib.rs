//! Loads compiled kernels, runs their work-groups on every core, and hosts their built-in functions
//! and their checks.

mod arena;
mod checks;
mod code;
mod counters;
mod coverage;
mod debugging;
mod engine;
mod float_mode;
mod footprint;
mod image;
mod job;
mod launch;
mod ledger;
mod meeting;
mod memory;
mod operands;
mod per_process;
mod pool;
mod printf;
mod race;
mod report;
mod routines;
mod run;
mod schedule;
mod service;
mod stop;
mod storage;
mod unset;
mod worker;

pub use code::{Code, Resident, best_target};
pub use counters::Counters;
pub use engine::Engine;
pub use launch::{Allocation, Allocations, Argument, Footprint, Launch, Outcome, Range};
pub use storage::{Storage, Variable};
pub use unset::UnsetMemory;
