//! Runs submitted commands. It knows nothing of devices, kernels or lists.
//!
//! Each queue is a stream of jobs that start in order. One lock guards them all, so that a fork can
//! take it and a wait can tell that it is hopeless. Only a job that can run has a thread.

mod job;
mod scheduler;
mod signal;
mod state;
mod stream;
mod threads;

pub(crate) use job::{Job, Rule, Task, Work};
pub use scheduler::Frozen;
pub(crate) use scheduler::{Scheduler, Waiting};
pub(crate) use signal::{Remote, Signal};
