//! The images and samplers that kernels can name. A kernel holds the very handle that the program has.

use super::state::Memory;
use zesim_texel::Resource;

impl Memory {
    pub fn publish(&self, handle: usize, resource: Resource) {
        self.resources.write().insert(handle, resource);
    }

    pub fn withdraw(&self, handle: usize) {
        self.resources.write().remove(&handle);
    }

    pub(super) fn resource(&self, handle: usize) -> Option<Resource> {
        self.resources.read().get(&handle).copied()
    }

    /// Where the texels are, if `handle` names an image.
    pub(crate) fn texels(&self, handle: usize) -> Option<usize> {
        match self.resource(handle)? {
            Resource::Image(image) => Some(image.address as usize),
            Resource::Sampler(_) => None,
        }
    }
}
