//! Reads, samples and writes images for generated code.

use zesim_contract::{ImageAction, LiteralSampler, Lookup};
use zesim_control::{Check, Finding};
use zesim_texel::{Coordinates, Image, Number, Resource, Sampler, Texel};

use crate::ledger::Effect;
use crate::operands::Call;
use crate::worker::Worker;

/// The first operand after the image, the sampler and the coordinates.
const COMPONENTS: usize = 5;

impl Worker<'_> {
    pub(crate) fn serve_image(&self, call: &Call<'_>, action: ImageAction) {
        let mut last = None;
        for lane in call.lanes() {
            let handle = call.operand(0, lane);
            if last.is_none_or(|(known, _)| known != handle) {
                last = self.resource(handle).map(|resource| (handle, resource));
            }
            let served = match &last {
                Some((_, Resource::Image(image))) if image.is_mipmap => {
                    let summary = "use of a mipmap, which zesim does not support in kernels";
                    return self.fail(call, Finding::error(Check::Launch, summary));
                }
                Some((_, Resource::Image(image))) => self.serve_lane(call, lane, action, image),
                _ => Err(("image", handle)),
            };
            if let Err((noun, handle)) = served {
                let summary = format!("use of a handle that is no {noun}, or has been destroyed");
                let finding = Finding::error(Check::Bounds, summary);
                return self.fail(call, finding.with_note("handle", format!("{handle:#x}")));
            }
        }
    }

    fn resource(&self, handle: u64) -> Option<Resource> {
        let Some(literal) = LiteralSampler::of(handle) else {
            return self.job.launch.allocations.resource(handle);
        };
        let LiteralSampler { addressing, is_normalised, is_linear } = literal;
        Sampler::literal(addressing.into(), is_normalised, is_linear).map(Resource::Sampler)
    }

    /// The error is a handle that does not stand for what it should.
    fn serve_lane(
        &self,
        call: &Call<'_>,
        lane: u64,
        action: ImageAction,
        image: &Image,
    ) -> Result<(), (&'static str, u64)> {
        let answer = |words: &[u32]| {
            words
                .iter()
                .enumerate()
                .for_each(|(index, &word)| call.answer(index, lane, word.into()));
        };
        let (format, size) = (image.format, image.format.bytes());
        match action {
            ImageAction::Query => {
                let [width, height, depth] = image.size;
                answer(&[width, height, depth, format.channel_order(), format.channel_type()]);
            }
            ImageAction::Locate(lookup) => {
                let mut first = None;
                self.look_up(call, lane, lookup, image, |offset| {
                    first.get_or_insert(image.address + offset);
                    0
                })?;
                if first.is_none() && matches!(lookup, Lookup::Fetch | Lookup::Store) {
                    self.outside_image(call, lane, lookup, image);
                }
                call.answer(0, lane, first.unwrap_or(image.address));
                call.answer(1, lane, first.map_or(0, |_| size as u64));
            }
            ImageAction::Read(lookup) => {
                answer(&self.look_up(call, lane, lookup, image, |offset| {
                    let (mut bytes, from) = ([0; 16], (image.address + offset) as *const u8);
                    // SAFETY: the texel is in the image, whose memory has had the launch's checks.
                    unsafe { from.copy_to_nonoverlapping(bytes.as_mut_ptr(), size) };
                    u128::from_le_bytes(bytes)
                })?)
            }
            ImageAction::Write { width } => {
                let Some(offset) = image.locate(coordinates(call, lane).map(|it| it as i32)) else {
                    return Ok(());
                };
                let spare = if format.number == Number::Signed { 32 - width } else { 0 };
                let component = |index| call.operand(COMPONENTS + index, lane) as i32;
                let texel =
                    std::array::from_fn(|index| (component(index) << spare >> spare) as u32);
                let (bytes, to) = (format.encode(texel).to_le_bytes(), image.address + offset);
                // SAFETY: as for a read.
                unsafe { (to as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), size) };
            }
        }
        Ok(())
    }

    fn look_up(
        &self,
        call: &Call<'_>,
        lane: u64,
        lookup: Lookup,
        image: &Image,
        load: impl FnMut(u64) -> u128,
    ) -> Result<Texel, (&'static str, u64)> {
        let (handle, at) = (call.operand(1, lane), coordinates(call, lane));
        let integers = at.map(|it| it as i32);
        let at = match lookup {
            Lookup::SampleAtIntegers => Coordinates::Integers(integers),
            Lookup::SampleAtReals => Coordinates::Reals(at.map(f32::from_bits)),
            Lookup::Fetch | Lookup::Store => {
                return Ok(image.format.decode(image.locate(integers).map_or(0, load)));
            }
        };
        let own = image.sampler.filter(|_| handle == 0).map(Resource::Sampler);
        match own.or_else(|| self.resource(handle)) {
            Some(Resource::Sampler(sampler)) => Ok(image.sample(sampler, at, load)),
            _ => Err(("sampler", handle)),
        }
    }

    fn outside_image(&self, call: &Call<'_>, lane: u64, lookup: Lookup, image: &Image) {
        let describe = || {
            let what = if lookup == Lookup::Store { "write" } else { "read" };
            let (at, axes) = (coordinates(call, lane).map(|it| it as i32), image.shape.axes());
            Finding::error(Check::Bounds, format!("out-of-bounds {what} of an image"))
                .with_access(self.party(call, lane))
                .with_note("texel", format!("{:?} of {:?}", &at[..axes], &image.size[..axes]))
        };
        if self.job.checks(Check::Bounds) {
            self.found(call, 1, Effect::Unsafe, describe);
        }
    }
}

fn coordinates(call: &Call<'_>, lane: u64) -> [u32; 3] {
    [2, 3, 4].map(|index| call.operand(index, lane) as u32)
}
