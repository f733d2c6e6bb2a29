//! The driver library and the built-in suite, which the binary carries and unpacks on first use.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

static DRIVER: &[u8] = include_bytes!(env!("ZESIM_DRIVER_LIBRARY"));
static SUITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../cases");

const DRIVER_NAME: &str = "libze_sim.so";

/// The path of `libze_sim.so`.
pub fn driver() -> Result<PathBuf> {
    let name = concat!("driver-", env!("ZESIM_DRIVER_HASH"));
    let folder = unpacked(name, |to| fs::write(to.join(DRIVER_NAME), DRIVER))?;
    Ok(folder.join(DRIVER_NAME))
}

/// The folder of the built-in suite.
pub fn suite() -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    hash_tree(&SUITE, &mut hasher);
    unpacked(&format!("cases-{:016x}", hasher.finish()), |to| SUITE.extract(to))
}

fn hash_tree(folder: &Dir, hasher: &mut DefaultHasher) {
    for file in folder.files() {
        (file.path(), file.contents()).hash(hasher);
    }
    for child in folder.dirs() {
        hash_tree(child, hasher);
    }
}

/// A cache folder named after its contents. It appears whole, so several processes may race.
fn unpacked(name: &str, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<PathBuf> {
    let cache = cache()?;
    let folder = cache.join(name);
    if !folder.is_dir() {
        let staged = tempfile::tempdir_in(&cache).and_then(|staging| {
            fill(staging.path())?;
            fs::rename(staging.path(), &folder)
        });
        if !folder.is_dir() {
            staged.with_context(|| format!("cannot unpack to {}", folder.display()))?;
        }
    }
    Ok(folder)
}

/// The user's cache, or a private temporary folder where the home folder is read-only, as it
/// often is in CI containers.
fn cache() -> Result<PathBuf> {
    if let Some(cache) = dirs::cache_dir().map(|root| root.join("zesim"))
        && fs::create_dir_all(&cache).is_ok()
    {
        return Ok(cache);
    }
    // SAFETY: geteuid has no preconditions.
    let user = unsafe { libc::geteuid() };
    let cache = std::env::temp_dir().join(format!("zesim-{user}"));
    let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(&cache);
    let owner = created.and_then(|()| fs::symlink_metadata(&cache)).map(|found| found.uid());
    let advice =
        || format!("cannot use {}: set XDG_CACHE_HOME to a folder of yours", cache.display());
    anyhow::ensure!(owner.with_context(advice)? == user, advice());
    Ok(cache)
}
