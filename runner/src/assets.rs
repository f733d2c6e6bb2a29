//! The driver library and the built-in suite, which the binary carries and unpacks on first use.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use zesim_conformance::output;

static DRIVER: &[u8] = include_bytes!(env!("ZESIM_DRIVER_LIBRARY"));
static RELAY: &[u8] = include_bytes!(env!("ZESIM_RELAY_LIBRARY"));
static PYTEST_PLUGIN: &[u8] = include_bytes!("../python/zesim_pytest.py");
static SUITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../cases");

/// Contents, by their path in a folder.
type Files<'a> = BTreeMap<&'a Path, &'a [u8]>;

/// The path of `libze_sim.so`.
pub fn driver() -> Result<PathBuf> {
    unpacked_alone("driver", "libze_sim.so", DRIVER)
}

/// The path of `libze_relay.so`.
pub fn relay() -> Result<PathBuf> {
    unpacked_alone("relay", "libze_relay.so", RELAY)
}

pub fn pytest_plugin() -> Result<PathBuf> {
    unpacked_alone("python", "zesim_pytest.py", PYTEST_PLUGIN)
}

/// The path of a small file that was made for this run's options.
pub fn kept(name: &str, contents: &[u8]) -> Result<PathBuf> {
    unpacked_alone("made", name, contents)
}

fn unpacked_alone(kind: &str, name: &str, contents: &[u8]) -> Result<PathBuf> {
    Ok(unpacked(kind, &Files::from([(name.as_ref(), contents)]))?.join(name))
}

/// A cache folder in which each name is a symbolic link to its file.
pub fn linked(links: &[(&str, PathBuf)]) -> Result<PathBuf> {
    let sum = crc32fast::hash(format!("{links:?}").as_bytes());
    let folder = cache()?.join(format!("loader-{sum:08x}"));
    for (name, file) in links {
        let link = folder.join(name);
        if !fs::read_link(&link).is_ok_and(|found| found == *file) {
            let staged = fs::create_dir_all(&folder).and_then(|()| {
                tempfile::Builder::new().make_in(&folder, |at| std::os::unix::fs::symlink(file, at))
            });
            let made = staged.and_then(|staged| Ok(staged.persist(&link)?));
            made.with_context(|| format!("cannot create {}", link.display()))?;
        }
    }
    Ok(folder)
}

/// The folder of the built-in suite.
pub fn suite() -> Result<PathBuf> {
    let (mut files, mut folders) = (Files::new(), vec![&SUITE]);
    while let Some(folder) = folders.pop() {
        files.extend(folder.files().map(|file| (file.path(), file.contents())));
        folders.extend(folder.dirs());
    }
    unpacked("cases", &files)
}

/// A cache folder that holds exactly `files`, and is named after them. Cleaners and full disks
/// damage caches, so every use compares it and mends it.
fn unpacked(kind: &str, files: &Files) -> Result<PathBuf> {
    let (mut sum, mut size) = (crc32fast::Hasher::new(), 0);
    for (path, contents) in files {
        sum.update(path.as_os_str().as_encoded_bytes());
        sum.update(contents);
        size += contents.len();
    }
    let cache = cache()?;
    let folder = cache.join(format!("{kind}-{size:08x}{:08x}", sum.finalize()));
    if !survey(&folder, files).is_ok_and(|damage| damage.is_none()) {
        mend(&cache, &folder, files)
            .with_context(|| format!("cannot unpack to {}", folder.display()))?;
    }
    Ok(folder)
}

struct Damage<'a> {
    strays: Vec<walkdir::DirEntry>,
    missing: Files<'a>,
}

fn survey<'a>(folder: &Path, files: &Files<'a>) -> Result<Option<Damage<'a>>> {
    let folders: HashSet<_> = files.keys().flat_map(|path| path.ancestors().skip(1)).collect();
    let mut damage = Damage { strays: Vec::new(), missing: files.clone() };
    let mut entries = WalkDir::new(folder).min_depth(1).into_iter();
    while let Some(entry) = entries.next().transpose()? {
        let (path, kind) = (entry.path().strip_prefix(folder)?, entry.file_type());
        match files.get(path) {
            Some(contents) if kind.is_file() => {
                if holds(entry.path(), contents).unwrap_or(false) {
                    damage.missing.remove(path);
                }
            }
            _ if kind.is_dir() && folders.contains(path) => {}
            _ => {
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
                damage.strays.push(entry);
            }
        }
    }
    Ok(Some(damage).filter(|it| !it.strays.is_empty() || !it.missing.is_empty()))
}

fn holds(path: &Path, contents: &[u8]) -> io::Result<bool> {
    let (mut file, mut buffer) = (File::open(path)?, [0; 1 << 16]);
    for expected in contents.chunks(buffer.len()) {
        let found = &mut buffer[..expected.len()];
        file.read_exact(found)?;
        if found != expected {
            return Ok(false);
        }
    }
    Ok(file.read(&mut buffer)? == 0)
}

/// Processes take turns, and replace single files, which others may be using.
fn mend(cache: &Path, folder: &Path, files: &Files) -> Result<()> {
    let turn = File::create(cache.join("lock"))?;
    turn.lock()?;
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        fs::remove_file(folder)?;
    }
    fs::create_dir_all(folder)?;
    let Some(Damage { strays, missing }) = survey(folder, files)? else { return Ok(()) };
    for stray in strays {
        let remove = if stray.file_type().is_dir() { fs::remove_dir_all } else { fs::remove_file };
        remove(stray.into_path())?;
    }
    for (path, contents) in missing {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        output::write(&path, contents)?;
    }
    Ok(())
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
