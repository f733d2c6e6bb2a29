//! The entry points, as plain functions under their C names: one module per kind of object.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod atomics;
mod capture;
mod command;
mod context;
mod counter;
mod device;
mod driver;
mod event;
mod fabric;
mod graph;
mod image;
mod ipc;
mod kernel;
mod lasting;
mod launch;
mod list;
mod memory;
mod misuse;
mod module;
mod mutable;
mod queue;
mod requirements;
mod runtime;
mod shared_events;
mod sysman;
mod transfer;
mod virtual_memory;

pub(crate) use atomics::*;
pub(crate) use capture::Graph;
pub(crate) use command::*;
pub(crate) use context::*;
pub(crate) use counter::*;
pub(crate) use device::*;
pub(crate) use driver::*;
pub(crate) use event::*;
pub(crate) use fabric::*;
pub(crate) use graph::*;
pub(crate) use image::*;
pub(crate) use ipc::*;
pub(crate) use kernel::*;
pub(crate) use launch::*;
pub(crate) use list::*;
pub(crate) use memory::*;
pub(crate) use module::*;
pub(crate) use mutable::*;
pub(crate) use queue::*;
pub(crate) use requirements::*;
pub(crate) use runtime::*;
pub(crate) use shared_events::*;
pub(crate) use sysman::*;
pub(crate) use transfer::*;
pub(crate) use virtual_memory::*;

use crate::Result;
use crate::error::require;
use std::time::Duration;
use zesim_control::Quirk;

/// Entry points that give one value about one object.
macro_rules! getters {
    ($($name:ident($object:ident: $type:ty) -> $output:ty = $value:expr;)*) => {$(
        pub(crate) fn $name($object: Arc<$type>, out: Out<$output>) -> Result<()> {
            out.set($value);
            Ok(())
        }
    )*};
}

use getters;

/// Whether the driver is to imitate this bug.
fn imitates(quirk: Quirk) -> bool {
    crate::state::driver().is_ok_and(|driver| driver.platform.settings.quirks.has(quirk))
}

/// Refuses an enumerator or a set of flags beyond those that the specification defines.
fn check_at_most(largest: u32, value: u32, name: &str) -> Result<()> {
    require!(value <= largest, INVALID_ENUMERATION, "{value:#x} is not a valid `{name}`");
    Ok(())
}

/// Programs spell "without limit" in several ways, all longer than a day.
fn timeout(nanoseconds: u64) -> Option<Duration> {
    Some(Duration::from_nanos(nanoseconds)).filter(|&timeout| timeout < Duration::from_hours(24))
}
