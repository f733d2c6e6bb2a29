//! Packs device images into containers.

mod archive;
mod bundle;
mod wrap;

pub use archive::ArchiveWriter;
pub use bundle::bundle;
pub use wrap::{WrapKind, wrap};

use crate::error::{Cause, Result};
use crate::image::Printable;
use crate::read::offload_binary::{ENTRY_SIZE, HEADER_SIZE, MAGIC};

pub(crate) fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn pad(bytes: &mut Vec<u8>, alignment: usize) {
    bytes.resize(bytes.len().next_multiple_of(alignment), 0);
}

/// A version 1 OffloadBinary, and the offset of `image` in it.
pub(crate) fn offload_binary(
    image_kind: u16,
    offload_kind: u16,
    strings: &[[&str; 2]],
    image: &[u8],
) -> (Vec<u8>, u64) {
    let strings_at = HEADER_SIZE + ENTRY_SIZE;
    let text_at = strings_at + 16 * strings.len() as u64;
    let (mut offsets, mut text) = (Vec::new(), Vec::new());
    for string in strings.as_flattened() {
        offsets.push(text_at + text.len() as u64);
        text.extend(string.bytes().chain([0]));
    }
    pad(&mut text, 8);
    let (image_at, len) = (text_at + text.len() as u64, image.len() as u64);
    let magic_and_version = u64::from(u32::from_le_bytes(MAGIC)) | 1 << 32;
    let header = [magic_and_version, (image_at + len).next_multiple_of(8), HEADER_SIZE, ENTRY_SIZE];
    let kinds = u64::from(image_kind) | u64::from(offload_kind) << 16;
    let entry = [kinds, strings_at, strings.len() as u64, image_at, len];
    let mut binary = [&words(&header), &words(&entry), &words(&offsets), &text, image].concat();
    pad(&mut binary, 8);
    (binary, image_at)
}

fn refuse<T>(problem: String) -> Result<T> {
    Err(Cause::Refused(problem).into())
}

/// A target becomes part of section and symbol names.
fn check_image(target: &str, image: &[u8]) -> Result<()> {
    let shown = Printable(target);
    if target.is_empty() || !target.bytes().all(|byte| byte.is_ascii_graphic()) {
        return refuse(format!("`{shown}` is not a target, such as spir64-unknown-unknown"));
    }
    if image.is_empty() {
        return refuse(format!("the image for `{shown}` is empty"));
    }
    Ok(())
}
