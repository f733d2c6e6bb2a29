//! What the handles of images and samplers stand for.

use std::sync::{Arc, Weak};
use zesim_core::memory::Source;
use zesim_core::{Context, Platform};

pub(crate) struct Image {
    pub(super) texels: zesim_texel::Image,
    /// Absent if the texels are in the program's own allocation. Views share it.
    pub(super) storage: Option<Arc<Storage>>,
    pub(super) context: u64,
    pub(super) platform: Arc<Platform>,
}

pub(crate) struct Sampler {
    pub(super) platform: Arc<Platform>,
}

/// An allocation, which ends with the last image in it or with its context.
pub(super) struct Storage {
    pub address: usize,
    pub context: Weak<Context>,
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.context.upgrade().inspect(|context| _ = context.end(self.address, Source::Image));
    }
}
