//! Compressed bundles and images.

use super::{Label, Walker};
use crate::Origin;
use crate::error::Result;
use crate::limits::MAX_INFLATED;
use crate::region::Region;
use md5::{Digest, Md5};
use ruzstd::decoding::StreamingDecoder;
use std::io::{self, Read};

pub(super) const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

#[derive(Clone, Copy)]
enum Method {
    Zlib,
    Zstd,
}

impl Walker<'_> {
    /// Reads the compressed bundle that `rest` starts with, and returns its length.
    pub(super) fn compressed_bundle(&mut self, rest: Region, outer: &Label) -> Result<u64> {
        let header = |len| rest.record(0, len, "the compressed bundle's header");
        let start = header(8)?;
        let (header_size, total, raw_size) = match start.u16(4) {
            1 => (20, None, header(20)?.u32(8).into()),
            2 => {
                header(24).map(|fields| (24, Some(fields.u32(8).into()), fields.u32(12).into()))?
            }
            3 => header(32).map(|fields| (32, Some(fields.u64(8)), fields.u64(16)))?,
            other => {
                return Err(rest.error(4, format!("compressed bundle version {other} is unknown")));
            }
        };
        let method = match start.u16(6) {
            0 => Method::Zlib,
            1 => Method::Zstd,
            other => return Err(rest.error(6, format!("compression method {other} is unknown"))),
        };
        let packed = rest.slice(0, total.unwrap_or(rest.len), "the compressed bundle")?;
        let packed = packed.skip(header_size);
        let (raw, used) = self.inflate(packed, method, Some(raw_size))?;

        let hash: [u8; 8] = header(header_size)?.array(header_size as usize - 8);
        if hash != [0; 8] && !Md5::digest(&raw).starts_with(&hash) {
            return Err(packed.error(0, "the decompressed bundle does not match its hash"));
        }
        self.inflated(packed, &raw, method, outer, Self::contents)?;
        // Version 1 has no total size, so only the stream's own end tells where the next starts.
        Ok(total.unwrap_or(header_size + used))
    }

    /// Reads an image that is one zstd frame.
    pub(super) fn compressed_image(&mut self, packed: Region, label: &Label) -> Result<()> {
        let (raw, _) = self.inflate(packed, Method::Zstd, None)?;
        self.inflated(packed, &raw, Method::Zstd, label, Self::payload)
    }

    fn inflated(
        &mut self,
        packed: Region,
        raw: &[u8],
        method: Method,
        outer: &Label,
        read: fn(&mut Self, Region, &Label) -> Result<()>,
    ) -> Result<()> {
        let origin = Origin { inflated: true, ..packed.origin.clone() };
        let compression = Some(match method {
            Method::Zlib => "zlib",
            Method::Zstd => "zstd",
        });
        let region = Region::of_memory(raw, &origin, packed.budget);
        self.inflated += region.len;
        read(self, region, &Label { compression, ..outer.clone() })?;
        self.inflated -= region.len;
        Ok(())
    }

    /// Returns the data, and how many bytes of `packed` it took.
    fn inflate(&self, packed: Region, method: Method, size: Option<u64>) -> Result<(Vec<u8>, u64)> {
        let allowed = MAX_INFLATED - self.inflated;
        let too_large = || {
            packed.error(0, format!("decompressed data exceeds the limit of {MAX_INFLATED} bytes"))
        };
        let damaged =
            |error: &dyn std::error::Error| packed.error(0, format!("cannot decompress: {error}"));
        let mut source = io::BufReader::new(Source(packed));
        let (mut decoder, size): (Box<dyn Read>, _) = match method {
            Method::Zlib => (Box::new(flate2::bufread::ZlibDecoder::new(&mut source)), size),
            Method::Zstd => {
                let frame = StreamingDecoder::new(&mut source).map_err(|error| damaged(&error))?;
                let size = size.or(Some(frame.decoder.content_size()).filter(|&size| size > 0));
                (Box::new(frame), size)
            }
        };
        let limit = size.unwrap_or(allowed);
        if limit > allowed {
            return Err(too_large());
        }
        let mut raw = Vec::with_capacity(size.unwrap_or(0) as usize);
        decoder.by_ref().take(limit).read_to_end(&mut raw).map_err(|error| damaged(&error))?;
        let more = decoder.read(&mut [0]).map_err(|error| damaged(&error))? > 0;
        drop(decoder);
        packed.charge(raw.len() as u64)?;
        match size {
            None if more => Err(too_large()),
            Some(size) if more || raw.len() as u64 != size => {
                Err(packed
                    .error(0, format!("the data does not decompress to the stated {size} bytes")))
            }
            _ => Ok((raw, packed.len - source.get_ref().0.len - source.buffer().len() as u64)),
        }
    }
}

/// The part of a region that a decoder has yet to read.
struct Source<'a>(Region<'a>);

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.take(buffer.len() as u64).bytes().map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.0 = self.0.skip(bytes.len() as u64);
        Ok(bytes.len())
    }
}
