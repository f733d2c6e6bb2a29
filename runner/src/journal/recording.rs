//! Turns a program's module calls into a case.

use super::{History, Journal, Path, PathBuf, Result, Run};

pub fn write(_: &History, _: &Journal, run: &Run, _: &Path) -> Result<Option<PathBuf>> {
    anyhow::bail!("recording `{}` on {:?} is not built yet", run.command_line, run.device)
}
