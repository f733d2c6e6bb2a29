//! Keeps the journal for a driver, and makes its calls fail on request.

mod calls;
mod descriptor;
mod hooks;
mod launches;
mod modules;
mod watcher;
mod wrappers;

pub use wrappers::wrapper;
