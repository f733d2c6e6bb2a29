//! Floating-point formats and rounding modes.

/// Numbered as in SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    /// Any other number stands for the nearest.
    pub fn numbered(number: u64) -> Self {
        match number {
            1 => Self::TowardZero,
            2 => Self::Up,
            3 => Self::Down,
            _ => Self::Nearest,
        }
    }
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
pub struct FloatFormat {
    width: u64,
    pub fraction_bits: u64,
}

impl FloatFormat {
    /// The format of 16, 32 or 64 bits.
    pub fn new(width: u64) -> Self {
        let fraction_bits = match width {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Self { width, fraction_bits }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    pub fn least_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub fn infinity(self) -> u64 {
        self.sign_bit() - self.least_normal()
    }

    pub fn quiet_nan(self) -> u64 {
        self.infinity() | (self.least_normal() >> 1)
    }

    /// The exponent of the least subnormal number.
    pub fn least_exponent(self) -> i64 {
        let bias = self.infinity() >> (self.fraction_bits + 1);
        1 - (bias + self.fraction_bits).cast_signed()
    }
}

/// How a kernel or function asks for results to be rounded and flushed.
///
/// Each array is for `half`, `float` and `double`. `None` leaves the choice open: rounding is then
/// to the nearest, and subnormal numbers are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    rounding: [Option<Rounding>; 3],
    flushes: [Option<bool>; 3],
}

fn index(width: u32) -> Option<usize> {
    [16, 32, 64].iter().position(|&known| known == width)
}

impl FloatMode {
    /// A width of which we have no floats changes nothing, here and in [`Self::set_flushing`].
    pub fn set_rounding(&mut self, width: u32, mode: Rounding) {
        if let Some(index) = index(width) {
            self.rounding[index] = Some(mode);
        }
    }

    pub fn set_flushing(&mut self, width: u32, flushes: bool) {
        if let Some(index) = index(width) {
            self.flushes[index] = Some(flushes);
        }
    }

    /// Takes what this mode leaves open from `outer`.
    pub fn or(self, outer: Self) -> Self {
        Self {
            rounding: [0, 1, 2].map(|at| self.rounding[at].or(outer.rounding[at])),
            flushes: [0, 1, 2].map(|at| self.flushes[at].or(outer.flushes[at])),
        }
    }

    pub fn rounding(self, width: u32) -> Option<Rounding> {
        self.rounding[index(width)?]
    }

    pub fn flushes(self, width: u32) -> bool {
        index(width).is_some_and(|index| self.flushes[index] == Some(true))
    }
}
