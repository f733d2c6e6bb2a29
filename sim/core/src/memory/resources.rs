//! The images and samplers that kernels can name. A kernel holds the handles that the program has.

use super::state::Memory;
use zesim_contract::LiteralSampler;
use zesim_texel::{Resource, Sampler};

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

    /// Turns a sampler's handle into its settings. SYCL destroys a sampler before its kernel has run.
    pub(crate) fn spell_out_sampler(&self, argument: &mut Vec<u8>) {
        let handle = argument.first_chunk().map(|&it| usize::from_ne_bytes(it));
        if let Some(Resource::Sampler(sampler)) = handle.and_then(|it| self.resource(it)) {
            let Sampler { addressing, is_normalised, is_linear } = sampler;
            let literal = LiteralSampler { addressing: addressing as u8, is_normalised, is_linear };
            *argument = literal.handle().to_ne_bytes().into();
        }
    }

    /// Where the texels are, if `handle` names an image.
    pub(crate) fn texels(&self, handle: usize) -> Option<usize> {
        match self.resource(handle)? {
            Resource::Image(image) => Some(image.address as usize),
            Resource::Sampler(_) => None,
        }
    }
}
