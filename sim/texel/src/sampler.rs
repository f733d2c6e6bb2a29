//! From a coordinate to the texels that it stands for, along one axis.

/// What a coordinate outside the image means, in the order of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// The program promises that there is none. Intel's GPUs give the border.
    None,
    Edge,
    Border,
    Repeat,
    Mirror,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub addressing: Addressing,
    pub is_linear: bool,
    /// Whether coordinates run from 0 to 1.
    pub is_normalised: bool,
}

/// A texel's index, or `None` for the border, and its weight.
pub(crate) type Tap = (Option<u32>, f32);

impl Sampler {
    /// From the operands of `OpConstantSampler`.
    pub fn literal(addressing: u32, is_normalised: bool, is_linear: bool) -> Option<Self> {
        use Addressing::*;
        let addressing = *[None, Edge, Border, Repeat, Mirror].get(addressing as usize)?;
        Some(Self { addressing, is_linear, is_normalised })
    }

    pub(crate) fn index(self, index: i64, size: u32) -> Option<u32> {
        let size = i64::from(size);
        let index = match self.addressing {
            Addressing::None | Addressing::Border => index,
            Addressing::Edge => index.clamp(0, size - 1),
            Addressing::Repeat => index.rem_euclid(size),
            Addressing::Mirror => {
                let within_two = index.rem_euclid(2 * size);
                within_two.min(2 * size - 1 - within_two)
            }
        };
        (0..size).contains(&index).then_some(index as u32)
    }

    /// The second has no weight unless the filter is linear.
    pub(crate) fn taps(self, coordinate: f32, size: u32) -> [Tap; 2] {
        let place =
            f64::from(if self.is_normalised { coordinate * size as f32 } else { coordinate });
        let place = if self.is_linear { place - 0.5 } else { place };
        let beyond = (place - place.floor()) as f32;
        let beyond = if self.is_linear && !beyond.is_nan() { beyond } else { 0.0 };
        let first = place.floor() as i64;
        [(first, 1.0 - beyond), (first.saturating_add(1), beyond)]
            .map(|(index, weight)| (self.index(index, size), weight))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(Addressing::Edge, "0 0 0 0 1 2 2 2 2 2")]
    #[case(Addressing::Border, "- - - 0 1 2 - - - -")]
    #[case(Addressing::Repeat, "0 1 2 0 1 2 0 1 2 0")]
    #[case(Addressing::Mirror, "2 1 0 0 1 2 2 1 0 0")]
    fn an_index_is_brought_inside(#[case] addressing: Addressing, #[case] expected: &str) {
        let sampler = Sampler { addressing, is_linear: false, is_normalised: true };
        let tap = |at: i32| sampler.taps((at as f32 + 0.5) / 3.0, 3)[0].0;
        let seen = (-3..7).map(|at| tap(at).map_or("-".into(), |index| index.to_string()));
        assert_eq!(Vec::from_iter(seen).join(" "), expected);
        for wild in [f32::NAN, f32::INFINITY, f32::MIN] {
            assert_eq!(Sampler { is_linear: true, ..sampler }.taps(wild, 3)[0].1, 1.0);
        }
    }
}
