//! What a link gets.

use super::candidate::Candidate;
use crate::DeviceImage;

#[derive(Clone, Debug)]
pub struct Selected {
    /// What messages should call it, such as `libabc.a(a1.o)` or `partial.o[2]`.
    pub name: String,
    /// Its index in [`Request::inputs`](super::Request::inputs).
    pub input: usize,
    /// SPIR-V or native code: bitcode has been translated.
    pub image: DeviceImage,
    pub(super) candidate: usize,
}

#[derive(Clone, Debug)]
pub struct Selection {
    /// In the order of the inputs and their members. It may be empty.
    pub images: Vec<Selected>,
    /// The archive members that give images, by name.
    pub members: Vec<String>,
    /// One for each file or member whose kernels are left out.
    pub warnings: Vec<String>,
    pub(super) candidates: Vec<Candidate>,
}
