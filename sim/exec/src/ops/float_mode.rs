//! How a kernel or function asks for floating-point results to be rounded and flushed.

use spirv::FPRoundingMode;

use super::Scalar;

/// Each array is for `half`, `float` and `double`. `None` leaves the choice open: rounding is then
/// to the nearest, and subnormal numbers are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FloatMode {
    rounding: [Option<FPRoundingMode>; 3],
    flushes: [Option<bool>; 3],
}

fn index(width: u32) -> Option<usize> {
    [16, 32, 64].iter().position(|&known| known == width)
}

impl FloatMode {
    /// A width of which we have no floats changes nothing, here and in [`Self::set_flushing`].
    pub(crate) fn set_rounding(&mut self, width: u32, mode: FPRoundingMode) {
        if let Some(index) = index(width) {
            self.rounding[index] = Some(mode);
        }
    }

    pub(crate) fn set_flushing(&mut self, width: u32, flushes: bool) {
        if let Some(index) = index(width) {
            self.flushes[index] = Some(flushes);
        }
    }

    /// Takes what this mode leaves open from `outer`.
    pub(crate) fn or(self, outer: Self) -> Self {
        Self {
            rounding: [0, 1, 2].map(|at| self.rounding[at].or(outer.rounding[at])),
            flushes: [0, 1, 2].map(|at| self.flushes[at].or(outer.flushes[at])),
        }
    }

    pub(super) fn rounding(self, float: Scalar) -> Option<FPRoundingMode> {
        self.rounding[index(float.bits().into())?]
    }

    pub(super) fn flushes(self, float: Scalar) -> bool {
        index(float.bits().into()).is_some_and(|index| self.flushes[index] == Some(true))
    }
}
