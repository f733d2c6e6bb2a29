//! Where an image's texels lie, and sampling among them.

use crate::channel::Number;
use crate::format::{Format, Texel};
use crate::sampler::{Sampler, Tap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Line,
    Lines,
    Plane,
    Planes,
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub address: u64,
    pub format: Format,
    pub shape: Shape,
    /// An array's layers follow its other dimensions. Those that it lacks are 1.
    pub size: [u32; 3],
    /// The bytes from one row to the next, and from one slice to the next.
    pub pitches: [u64; 2],
    /// The one that a bindless sampled image brings along.
    pub sampler: Option<Sampler>,
    /// It has further levels. No call of the host's reaches those, and we do not store them.
    pub is_mipmap: bool,
}

/// Those beyond the image's dimensions are ignored.
#[derive(Clone, Copy, Debug)]
pub enum Coordinates {
    Integers([i32; 3]),
    Reals([f32; 3]),
}

/// The steps of a weight that blends integers, and of the product of three.
const STEPS: i64 = 256;
const WHOLE: i64 = STEPS.pow(3);

/// Such weights multiply and add up exactly, so equal texels blend to their value and not one less.
fn in_steps([(first, _), (second, weight)]: [Tap; 2]) -> [Tap; 2] {
    let weight = (weight * STEPS as f32).round() / STEPS as f32;
    [(first, 1.0 - weight), (second, weight)]
}

impl Shape {
    /// The dimensions that a filter blends.
    pub fn dimensions(self) -> usize {
        match self {
            Self::Line | Self::Lines => 1,
            Self::Plane | Self::Planes => 2,
            Self::Volume => 3,
        }
    }

    /// The dimensions, with an array's layers.
    pub fn axes(self) -> usize {
        self.dimensions() + usize::from(matches!(self, Self::Lines | Self::Planes))
    }
}

impl Image {
    /// From its first byte to its last.
    pub fn bytes(&self) -> u64 {
        self.offset(self.size.map(|size| size - 1)) + self.format.bytes() as u64
    }

    pub fn offset(&self, [x, y, z]: [u32; 3]) -> u64 {
        let [row, slice] = self.pitches;
        u64::from(x) * self.format.bytes() as u64 + u64::from(y) * row + u64::from(z) * slice
    }

    /// The offset of a texel, unless it is outside the image.
    pub fn locate(&self, at: [i32; 3]) -> Option<u64> {
        let at: [u32; 3] =
            std::array::from_fn(|axis| if axis < self.shape.axes() { at[axis] as u32 } else { 0 });
        (0..3).all(|axis| at[axis] < self.size[axis]).then(|| self.offset(at))
    }

    /// `load` gives the stored texel at an offset.
    pub fn sample(
        &self,
        sampler: Sampler,
        at: Coordinates,
        mut load: impl FnMut(u64) -> u128,
    ) -> Texel {
        let number = self.format.number;
        let [across, down, through] = [0, 1, 2].map(|axis| {
            let taps = self.taps(sampler, at, axis);
            if number.is_integer() { in_steps(taps) } else { taps }
        });
        let (mut reals, mut integers) = ([0.0; 4], [0_i64; 4]);
        for corner in 0..8 {
            let [(x, wx), (y, wy), (z, wz)] =
                [across[corner & 1], down[corner >> 1 & 1], through[corner >> 2]];
            let weight = wx * wy * wz;
            if weight == 0.0 {
                continue;
            }
            let texel = match (x, y, z) {
                (Some(x), Some(y), Some(z)) => self.format.decode(load(self.offset([x, y, z]))),
                _ => self.format.border(),
            };
            if weight == 1.0 {
                return texel;
            }
            let share = (weight * WHOLE as f32) as i64;
            for (component, bits) in texel.into_iter().enumerate() {
                match number {
                    Number::Unsigned => integers[component] += share * i64::from(bits),
                    Number::Signed => integers[component] += share * i64::from(bits as i32),
                    _ => reals[component] += weight * f32::from_bits(bits),
                }
            }
        }
        // OpenCL leaves a blend of integers undefined. Intel's GPUs round it down.
        if number.is_integer() {
            integers.map(|sum| sum.div_euclid(WHOLE) as u32)
        } else {
            reals.map(f32::to_bits)
        }
    }

    fn taps(&self, sampler: Sampler, at: Coordinates, axis: usize) -> [Tap; 2] {
        let size = self.size[axis];
        let layer = |layer: i64| Some(layer.clamp(0, i64::from(size) - 1) as u32);
        let only = match (at, axis < self.shape.dimensions()) {
            (Coordinates::Reals(at), true) => return sampler.taps(at[axis], size),
            (Coordinates::Integers(at), true) => sampler.index(at[axis].into(), size),
            (Coordinates::Reals(at), false) => layer(at[axis].round_ties_even() as i64),
            (Coordinates::Integers(at), false) => layer(at[axis].into()),
        };
        [(only, 1.0), (None, 0.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Addressing, Swizzle};
    use rstest::rstest;

    /// Each texel of a 4 by 3 by 2 image holds x + 10 y + 100 z.
    #[rstest]
    #[case(Shape::Volume, Addressing::Edge, [1.5, 2.5, 0.5], 21.0)]
    #[case(Shape::Volume, Addressing::Edge, [2.0, 1.25, 1.0], 1.5 + 7.5 + 50.0)]
    #[case(Shape::Volume, Addressing::Edge, [9.0, -4.0, 0.5], 3.0)]
    #[case(Shape::Volume, Addressing::Border, [4.0, 1.5, 0.5], 6.5)]
    #[case(Shape::Volume, Addressing::Repeat, [0.25, 0.5, 0.5], 0.75)]
    #[case(Shape::Planes, Addressing::Border, [1.0, 0.5, 0.6], 100.5)]
    #[case(Shape::Planes, Addressing::Border, [0.5, 0.5, 7.0], 100.0)]
    fn a_linear_filter_blends_neighbours_but_not_layers(
        #[case] shape: Shape,
        #[case] addressing: Addressing,
        #[case] at: [f32; 3],
        #[case] expected: f32,
    ) {
        let swizzle = [0, 1, 2, 3].map(Swizzle::Channel);
        let format = Format { widths: &[32], number: Number::Float, swizzle, is_srgb: false };
        let (size, pitches) = ([4, 3, 2], [40, 400]);
        let image =
            Image { address: 0, format, shape, size, pitches, sampler: None, is_mipmap: false };
        let sampler = Sampler { addressing, is_linear: true, is_normalised: false };
        let load = |offset| (offset as f32 / 4.0).to_bits().into();
        let texel = image.sample(sampler, Coordinates::Reals(at), load);
        assert_eq!(texel.map(f32::from_bits), [expected, 0.0, 0.0, 1.0]);
    }

    /// The left texels of a 2 by 2 by 2 image hold one value, and the right ones another.
    #[rstest]
    #[case(Number::Unsigned, [10, 13], 1.0, 11)]
    #[case(Number::Unsigned, [0, 100], 1.25, 75)]
    #[case(Number::Signed, [-10, -13], 1.0, -12)]
    #[case(Number::Signed, [i32::MIN, i32::MAX], 1.0, -1)]
    #[case(Number::Unsigned, [-1, -1], 0.8, -1)]
    #[case(Number::Unsigned, [1, 1], 1.1, 1)]
    fn a_blend_of_integers_is_rounded_down(
        #[case] number: Number,
        #[case] values: [i32; 2],
        #[case] x: f32,
        #[case] expected: i32,
    ) {
        let swizzle = [0, 1, 2, 3].map(Swizzle::Channel);
        let format = Format { widths: &[32], number, swizzle, is_srgb: false };
        let (shape, size, pitches) = (Shape::Volume, [2; 3], [8, 16]);
        let image =
            Image { address: 0, format, shape, size, pitches, sampler: None, is_mipmap: false };
        let sampler =
            Sampler { addressing: Addressing::Edge, is_linear: true, is_normalised: false };
        let load = |offset| (values[offset as usize / 4 % 2] as u32).into();
        let texel = image.sample(sampler, Coordinates::Reals([x, 0.7, 1.2]), load);
        assert_eq!(texel, [expected as u32, 0, 0, 1]);
    }
}
