//! How a texel is stored.

use crate::channel::{Number, from_srgb, to_srgb};

/// What a kernel sees: integers, or the bits of floats.
pub type Texel = [u32; 4];

/// Where one of a kernel's four components comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swizzle {
    Channel(usize),
    Zero,
    One,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The bits of each channel, from the lowest.
    pub widths: &'static [u32],
    pub number: Number,
    pub swizzle: [Swizzle; 4],
    pub is_srgb: bool,
}

const ALPHA: usize = 3;

impl Format {
    pub fn bytes(&self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    /// Each channel's index, first bit and width.
    fn channels(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        let place = |first: &mut u32, (index, &width): (usize, &u32)| {
            *first += width;
            Some((index, *first - width, width))
        };
        self.widths.iter().enumerate().scan(0, place)
    }

    /// A channel that is not stored reads as 0, and alpha as 1.
    pub fn decode(&self, stored: u128) -> Texel {
        let mut channels = [0, 0, 0, self.number.one()];
        for (index, first, width) in self.channels() {
            let value =
                self.number.decode((stored >> first) as u32 & u32::MAX >> (32 - width), width);
            channels[index] = if self.is_srgb && index != ALPHA { from_srgb(value) } else { value };
        }
        self.swizzle.map(|source| match source {
            Swizzle::Channel(index) => channels[index],
            Swizzle::Zero => 0,
            Swizzle::One => self.number.one(),
        })
    }

    /// Each channel takes the first component that would be read from it.
    pub fn encode(&self, texel: Texel) -> u128 {
        let stored = |(index, first, width)| {
            let component = self.swizzle.iter().position(|&it| it == Swizzle::Channel(index));
            let value = component.map_or(0, |component| texel[component]);
            let value = if self.is_srgb && index != ALPHA { to_srgb(value) } else { value };
            u128::from(self.number.encode(value, width)) << first
        };
        self.channels().map(stored).sum()
    }

    /// What lies outside the image: black, and opaque unless alpha is stored.
    pub fn border(&self) -> Texel {
        self.decode(0)
    }

    /// The value of SPIR-V's `ImageChannelOrder`.
    pub fn channel_order(&self) -> u32 {
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(Swizzle::Channel);
        match (self.widths.len(), self.swizzle) {
            (4, [first, ..]) if first == blue => [6, 18][usize::from(self.is_srgb)],
            (4, [first, second, ..]) if first == alpha => [19, 7][usize::from(second == red)],
            (4, _) => [5, 17][usize::from(self.is_srgb)],
            (3, _) => 4,
            (2, [_, second, ..]) if second != green => 3,
            (2, _) => 2,
            (_, [first, ..]) => u32::from(first != red),
        }
    }

    /// The value of SPIR-V's `ImageChannelDataType`.
    pub fn channel_type(&self) -> u32 {
        let size = self.widths[0].ilog2().saturating_sub(3);
        match (self.number, self.widths) {
            (Number::Normalised, [5, 6, 5]) => 4,
            (Number::Normalised, [5, 5, 5, 1]) => 5,
            (Number::Normalised, [10, 10, 10, 2]) => 16,
            (Number::SignedNormalised, _) => size.min(1),
            (Number::Normalised, _) => 2 + size.min(1),
            (Number::Signed, _) => 7 + size,
            (Number::Unsigned, _) => 10 + size,
            (Number::Float, _) => 13 + size / 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Swizzle::*, *};

    fn format(widths: &'static [u32], swizzle: [Swizzle; 4]) -> Format {
        Format { widths, number: Number::Unsigned, swizzle, is_srgb: false }
    }

    #[test]
    fn channels_are_packed_from_the_lowest_bit() {
        let packed = format(&[10, 10, 10, 2], [0, 1, 2, 3].map(Channel));
        assert_eq!(packed.decode(3 << 30 | 5 << 20 | 6 << 10 | 7), [7, 6, 5, 3]);
        assert_eq!(packed.encode([7, 6, 5, 9]), 3 << 30 | 5 << 20 | 6 << 10 | 7);
    }

    #[test]
    fn a_swizzle_works_both_ways() {
        let bgra = format(&[8; 4], [2, 1, 0, 3].map(Channel));
        assert_eq!(bgra.decode(0x0403_0201), [3, 2, 1, 4]);
        assert_eq!(bgra.encode([3, 2, 1, 4]), 0x0403_0201);
        assert_eq!((bgra.border(), bgra.channel_order(), bgra.channel_type()), ([0; 4], 6, 10));

        let red = format(&[16], [0, 1, 2, 3].map(Channel));
        assert_eq!((red.decode(9), red.border()), ([9, 0, 0, 1], [0, 0, 0, 1]));
        assert_eq!(format(&[8], [One, Channel(0), Zero, Zero]).decode(9), [1, 9, 0, 0]);
    }
}
