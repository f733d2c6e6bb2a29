//! The steps that make images and samplers.

use super::{Session, Stop};
use crate::case::{Expect, Image, ImageCopy, Sampler};
use crate::client::{Ends, Object};

impl Session<'_> {
    fn need_images(&mut self, device: usize) -> Result<(), Stop> {
        let has_images = self.must(self.client.has_images(self.device(device)?))?;
        has_images.then_some(()).ok_or_else(|| Stop::Skip("the device has no images".to_owned()))
    }

    pub(super) fn image(&mut self, step: &Image, expect: &Expect) -> Result<(), Stop> {
        self.need_images(step.device)?;
        self.define(&step.name, self.client.create_image(step).map(Object::Image), expect).map(drop)
    }

    pub(super) fn sampler(&mut self, step: &Sampler, expect: &Expect) -> Result<(), Stop> {
        self.need_images(step.device)?;
        let sampler = self.client.create_sampler(step).map(Object::Sampler);
        self.define(&step.name, sampler, expect).map(drop)
    }

    pub(super) fn ends(&self, ImageCopy { from, to, .. }: &ImageCopy) -> Result<Ends, Stop> {
        let buffer = |name| self.names.buffers.get(name).map(|it| it.address);
        Ok(match (buffer(from), buffer(to)) {
            (Some(from), _) => Ends::Upload { from, to: self.image_named(to)? },
            (None, Some(to)) => Ends::Download { from: self.image_named(from)?, to },
            _ => Ends::Images { from: self.image_named(from)?, to: self.image_named(to)? },
        })
    }
}
