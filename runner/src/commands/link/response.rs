//! Expands `@file` arguments.

use anyhow::{Context, Result, bail};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const DEEPEST_NESTING: usize = 16;

/// Replaces each `@file` by the arguments in that file, which are quoted as in a shell.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        push(argument, 0, &mut expanded)?;
    }
    Ok(expanded)
}

fn push(argument: OsString, depth: usize, expanded: &mut Vec<OsString>) -> Result<()> {
    let Some(name) = argument.as_bytes().strip_prefix(b"@") else {
        expanded.push(argument);
        return Ok(());
    };
    let path = Path::new(OsStr::from_bytes(name));
    if depth == DEEPEST_NESTING {
        bail!("{}: response files nest more than {DEEPEST_NESTING} deep", path.display());
    }
    let text = super::text::read_text(path)?.replace('\r', "\n");
    let words = shlex::split(&text)
        .with_context(|| format!("{}: a quotation is not closed", path.display()))?;
    words.into_iter().try_for_each(|word| push(word.into(), depth + 1, expanded))
}
