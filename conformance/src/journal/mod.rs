//! Watches a program through the driver's journal: summaries, recordings and count assertions.

mod history;
mod invocation;
mod recording;
mod session;
pub mod summary;

pub use session::{Request, Session, record_in};
