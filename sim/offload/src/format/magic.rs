//! The bytes and the section names by which formats are known.

pub(crate) const SPIRV_MAGIC: [u8; 4] = [0x03, 0x02, 0x23, 0x07];
pub(crate) const SWAPPED_SPIRV_MAGIC: [u8; 4] = [0x07, 0x23, 0x02, 0x03];
pub(crate) const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";
pub(crate) const SIMULATOR_MAGIC: &[u8] = b"ZESIMBIN";
pub(crate) const THIN_MAGIC: &[u8] = b"!<thin>\n";
pub(crate) const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The magic of a binary bundle, and the start of a bundle section's name.
pub(crate) const BUNDLE_PREFIX: &str = "__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const BUNDLE_SIZE_PREFIX: &str = "__CLANG_OFFLOAD_BUNDLE_SIZE__";
/// `zesim wrap --kind sections` puts the target after this.
pub(crate) const WRAPPER_PREFIX: &str = ".omp_offloading.";
