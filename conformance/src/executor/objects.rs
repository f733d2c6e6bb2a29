//! The driver's objects that steps have named.

use crate::case::Element;
use crate::client::Object;
use std::collections::{BTreeMap, BTreeSet};
use zesim_abi::*;

#[derive(Default)]
pub(super) struct Names {
    /// A program may be several modules, each on one device.
    pub(super) modules: BTreeMap<String, Vec<Module>>,
    pub(super) logs: BTreeMap<String, ze_module_build_log_handle_t>,
    pub(super) kernels: BTreeMap<String, Kernel>,
    pub(super) buffers: BTreeMap<String, Buffer>,
    /// Queues, lists, pools, events, fences, images, samplers, and virtual and physical memory.
    pub(super) objects: BTreeMap<String, Object>,
    /// The names of each pool's events.
    pub(super) pools: BTreeMap<String, Vec<String>>,
    pub(super) open_lists: BTreeSet<String>,
    /// What a step was left out of making, or failed to make as the case allowed.
    pub(super) absent: BTreeSet<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Module {
    pub(super) device: usize,
    pub(super) handle: ze_module_handle_t,
}

#[derive(Clone, Copy)]
pub(super) struct Kernel {
    pub(super) module: Module,
    pub(super) handle: ze_kernel_handle_t,
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub(super) device: usize,
    pub(super) address: usize,
    pub(super) element: Element,
}

impl Buffer {
    pub(super) fn at(self, offset: isize) -> usize {
        self.address.wrapping_add_signed(offset)
    }
}
