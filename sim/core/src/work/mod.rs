//! Commands, and the lists, queues, events and graphs that order them.

mod action;
mod command;
mod counter;
mod event;
mod graph;
mod grid;
mod list;
mod mutable;
mod operation;
mod queue;
mod semaphore;
mod shared_events;

pub use action::is_in_host_function;
pub use command::Command;
pub use counter::Counter;
pub use event::{Event, EventTraits};
pub use graph::{ExecutableGraph, Graph};
pub use grid::Grid;
pub use list::{List, ListTraits};
pub use mutable::{Mutation, Mutations};
pub use operation::Operation;
pub use queue::{Queue, QueueTraits};
pub use semaphore::Semaphore;
pub use shared_events::SharedEvents;
