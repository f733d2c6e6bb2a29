//! What generated code asks the host about images. An image or a sampler is its handle.

/// Handles are addresses, so numbers this small are free for the samplers that a module declares.
const LITERAL: u64 = 0x100;

/// All but a query begin with the operands image, sampler and three coordinates. A sampler of 0 is
/// the image's own.
#[derive(Clone, Copy, Debug)]
pub enum ImageAction {
    /// Answers the address and size of a texel that the access touches, for the checks.
    Locate(Lookup),
    /// Answers four components.
    Read(Lookup),
    /// Takes four components more, which had so many bits in the kernel.
    Write { width: u8 },
    /// Answers the three sizes, the channel order and the channel type of an image.
    Query,
}

/// How coordinates lead to texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    Fetch,
    Store,
    SampleAtIntegers,
    SampleAtReals,
}

/// The operands of `OpConstantSampler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiteralSampler {
    pub addressing: u8,
    pub is_normalised: bool,
    pub is_linear: bool,
}

impl LiteralSampler {
    pub fn handle(self) -> u64 {
        let flags = u64::from(self.is_normalised) << 1 | u64::from(self.is_linear);
        LITERAL + (u64::from(self.addressing) << 2 | flags)
    }

    pub fn of(handle: u64) -> Option<Self> {
        let bits = u8::try_from(handle.checked_sub(LITERAL)?).ok()?;
        Some(Self { addressing: bits >> 2, is_normalised: bits & 2 != 0, is_linear: bits & 1 != 0 })
    }
}
