//! Clang's offload bundles, as files and as sections.

use super::signature::Signature;
use super::{Label, Walker, split};
use crate::error::Result;
use crate::region::Region;
use crate::target::Target;
use object::{Endian, Endianness};

/// The target of a bundle ID, or `None` for the host's entry.
fn device_target(id: &str) -> Option<Target> {
    let (offload, triple) = id.split_once('-').unwrap_or((id, ""));
    (offload != "host").then(|| Target::new(offload, triple))
}

impl Walker<'_> {
    /// Reads the binary bundle that `rest` starts with, and returns its length.
    pub(super) fn bundle(&mut self, rest: Region, outer: &Label) -> Result<u64> {
        let count = rest.record(24, 8, "the bundle's entry count")?.u64(0);
        rest.table(32, count, 24, &format!("a table of {count} bundle entries"))?;
        let (mut offset, mut end) = (32, 32);
        for _ in 0..count {
            let entry = rest.record(offset, 24, "a bundle entry")?;
            let id = rest.slice(offset + 24, entry.u64(16), "a bundle ID")?;
            let data = rest.slice(entry.u64(0), entry.u64(8), "a bundled image")?;
            offset += 24 + id.len;
            end = end.max(offset).max(entry.u64(0) + data.len);
            let container = outer.compression.map_or("binary-bundle", |_| "compressed-bundle");
            let target = device_target(&id.text()?);
            let label =
                target.map_or_else(|| outer.host(), |target| outer.inside(container, target));
            self.payload(data, &label)?;
        }
        Ok(end)
    }

    /// Reads a bundle section, which after `ld -r` holds the images of several objects.
    pub(super) fn bundle_section(
        &mut self,
        id: &str,
        data: Region,
        sizes: Option<(Region, Endianness)>,
        outer: &Label,
    ) -> Result<()> {
        let Some(target) = device_target(id) else { return Ok(()) };
        let Some((table, endian)) = sizes else {
            return self.contents(data, &outer.inside("bundle-section", target));
        };
        let stored = table.bytes()?;
        let (sizes, []) = stored.as_chunks() else {
            return Err(table.error(0, format!("its size section has {} bytes", table.len)));
        };
        let sizes: Vec<u64> = sizes.iter().map(|&size| endian.read_u64(size)).collect();
        let total = sizes.iter().fold(0_u64, |total, &size| total.saturating_add(size));
        if total < data.len && covers_some_images(data, &sizes).unwrap_or(false) {
            return self.contents(data, &outer.inside("bundle-section", target));
        }
        if total != data.len {
            let problem =
                format!("its size section adds up to {total} bytes, but it has {}", data.len);
            return Err(table.error(0, problem));
        }
        let label = outer.inside("sized-section", target);
        let mut rest = data;
        for size in sizes {
            self.payload(rest.take(size), &label)?;
            rest = rest.skip(size);
        }
        Ok(())
    }
}

/// Whether `sizes` are those of some of the images in `data`: `ld -r` may have joined objects that
/// have size sections with others that lack them.
fn covers_some_images(mut data: Region, mut sizes: &[u64]) -> Result<bool> {
    while !data.is_empty() {
        let len = split::length(data, Signature::of(data)?)?;
        sizes = sizes.strip_prefix(&[len]).unwrap_or(sizes);
        data = data.skip(len);
    }
    Ok(sizes.is_empty())
}
