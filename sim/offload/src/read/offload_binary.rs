//! Walks an OffloadBinary's entries.

use super::{Label, Walker};
use crate::error::Result;
use crate::format::offload_binary::OffloadBinary;
use crate::region::Region;
use crate::syclbin::Layout;

impl Walker<'_> {
    /// Reads the OffloadBinary that `rest` starts with, and returns its length.
    pub(super) fn offload_binary(&mut self, rest: Region, outer: &Label) -> Result<u64> {
        let binary = OffloadBinary::read(rest)?;
        if let Some(layout) = Layout::in_binary(&binary)? {
            self.syclbin(&layout, outer)?;
        } else {
            for entry in binary.entries.iter().filter(|entry| !entry.is_metadata) {
                self.payload(entry.image, &outer.inside("offload-binary", entry.target()))?;
            }
        }
        Ok(binary.whole.len)
    }
}
