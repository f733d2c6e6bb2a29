//! Tells formats apart by their first bytes.

use crate::Kind;
use crate::error::Result;
use crate::format::{archive, magic, offload_binary};
use crate::region::Region;
use crate::{intel, syclbin};

const CUDA_MAGIC: &[u8] = &[0x50, 0xed, 0x55, 0xba];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    Spirv,
    Bitcode,
    /// Intel's or the simulator's.
    Native,
    /// ELF or COFF.
    Object,
    Archive,
    ThinArchive,
    Bundle,
    CompressedBundle,
    OffloadBinary,
    Syclbin,
    CudaFatBinary,
    Unknown,
}

impl Signature {
    pub fn of(region: Region) -> Result<Self> {
        const MAGICS: [(&[u8], Signature); 9] = [
            (magic::SIMULATOR_MAGIC, Signature::Native),
            (b"\x7fELF", Signature::Object),
            (archive::MAGIC, Signature::Archive),
            (magic::THIN_MAGIC, Signature::ThinArchive),
            (magic::BUNDLE_PREFIX.as_bytes(), Signature::Bundle),
            (magic::COMPRESSED_MAGIC, Signature::CompressedBundle),
            (&offload_binary::MAGIC, Signature::OffloadBinary),
            (syclbin::MAGIC, Signature::Syclbin),
            (CUDA_MAGIC, Signature::CudaFatBinary),
        ];
        let head = region.take(32).bytes()?;
        Ok(match Kind::of(&head) {
            Kind::Spirv => Self::Spirv,
            Kind::LlvmBc => Self::Bitcode,
            Kind::Native if intel::is_intel_elf(&head) => Self::Native,
            Kind::Native if is_coff(&head) => Self::Object,
            Kind::Native => {
                let known = MAGICS.iter().find(|(magic, _)| head.starts_with(magic));
                known.map_or(Self::Unknown, |&(_, format)| format)
            }
        })
    }
}

/// COFF has only a machine number for a magic, so also ask that it has no optional header.
fn is_coff(head: &[u8]) -> bool {
    use object::FileKind;
    match FileKind::parse(head) {
        Ok(FileKind::Coff) => head.get(16..18).is_none_or(|size| size == [0, 0]),
        kind => kind == Ok(FileKind::CoffBig),
    }
}
