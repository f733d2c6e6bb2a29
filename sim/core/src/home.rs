//! Where an object belongs.

use crate::context::Context;
use crate::lifetime::Lifetime;
use crate::memory::User;
use crate::platform::{Device, Platform};
use std::sync::Arc;

/// A context and a device. It does not keep the context's memory.
#[derive(Clone)]
pub struct Home {
    pub device: Arc<Device>,
    pub context: u64,
    pub(crate) context_lifetime: Arc<Lifetime>,
}

impl Home {
    pub fn new(context: &Context, device: Arc<Device>) -> Self {
        Self { device, context: context.id(), context_lifetime: context.lifetime.clone() }
    }

    pub fn platform(&self) -> &Arc<Platform> {
        &self.device.platform
    }

    pub(crate) fn user(&self) -> User<'_> {
        User { device: &self.device, context: self.context }
    }

    /// Reports a `guest`, such as "kernel", that was made for another place than this `host`.
    pub(crate) fn check_guest(&self, host: &str, guest: &str, context: u64, device: &Device) {
        let platform = self.platform();
        let other = |what| format!("the {guest} belongs to another {what} than the {host}");
        platform.demand(context == self.context, || other("context"));
        platform.demand(device.root == self.device.root, || other("device"));
        platform.expect(device.root != self.device.root || device.covers(&self.device), || {
            other("sub-device")
        });
    }
}
