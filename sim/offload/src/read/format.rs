//! Tells formats apart by their first bytes.

use super::{archive, bundle, compressed, offload_binary, thin};
use crate::error::Result;
use crate::image::{Kind, SIMULATOR_MAGIC};
use crate::region::Region;
use crate::{intel, syclbin};

const CUDA_MAGIC: &[u8] = &[0x50, 0xed, 0x55, 0xba];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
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

impl Format {
    pub fn of(region: Region) -> Result<Self> {
        const MAGICS: [(&[u8], Format); 9] = [
            (SIMULATOR_MAGIC, Format::Native),
            (b"\x7fELF", Format::Object),
            (archive::MAGIC, Format::Archive),
            (thin::MAGIC, Format::ThinArchive),
            (bundle::PREFIX.as_bytes(), Format::Bundle),
            (compressed::MAGIC, Format::CompressedBundle),
            (&offload_binary::MAGIC, Format::OffloadBinary),
            (syclbin::MAGIC, Format::Syclbin),
            (CUDA_MAGIC, Format::CudaFatBinary),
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
