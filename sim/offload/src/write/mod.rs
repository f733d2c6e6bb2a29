//! Packs device images into containers.

mod archive;
mod bundle;
mod wrap;

pub use archive::ArchiveWriter;
pub use bundle::bundle;
pub use wrap::{WrapKind, wrap};

use crate::Printable;
use crate::error::{Cause, Result};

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
