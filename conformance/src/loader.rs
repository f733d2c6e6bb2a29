//! Chooses the Level Zero loader, and explains its absence.

use crate::notice::Notice;
use anyhow::{Context, Result, anyhow, ensure};
use libloading::Library;
use std::env;
use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path};
use zesim_control::attachment::LOADER_ADVICE;

const NAME: &str = "libze_loader.so.1";

/// The variables that make a program use `file`. Only a preloaded library overrides the one that
/// the SYCL runtime keeps in its own folder.
pub fn select(file: &Path) -> Result<Vec<(&'static str, OsString)>> {
    let file = path::absolute(file)?;
    check(file.as_os_str()).with_context(|| format!("cannot use the loader {}", file.display()))?;
    let folder = file.parent().unwrap_or(&file);
    ensure!(
        !contains(&file, b':'),
        "the dynamic linker cannot take the colon in {}",
        file.display()
    );

    // A loader from outside the system needs the C++ library that it came with.
    let bundled = folder.join("libstdc++.so.6");
    let system = folder.starts_with("/usr/lib") || folder.starts_with("/lib");
    let libraries = (bundled.exists() && !system).then_some(&bundled).into_iter().chain([&file]);

    // LD_PRELOAD splits at spaces, but the search path does not.
    Ok(if contains(folder, b' ') {
        let names = libraries.filter_map(|library| library.file_name());
        vec![prepend("LD_PRELOAD", names), prepend("LD_LIBRARY_PATH", [folder.as_os_str()])]
    } else {
        vec![prepend("LD_PRELOAD", libraries.map(|library| library.as_os_str()))]
    })
}

/// To be called when a program never loaded the driver: says why, if the loader is the cause.
pub fn explain_absence() -> Option<Notice> {
    let cause = check(NAME.as_ref()).err()?;
    Some(Notice::Warning(format!(
        "the program did not load the simulator, and no Level Zero loader works here \
         ({cause:#}). {LOADER_ADVICE}"
    )))
}

fn check(file: &OsStr) -> Result<()> {
    // SAFETY: this is the library that the user's program is about to run.
    let library = unsafe { Library::new(file) }
        .map_err(|error| anyhow!("{}", error.source().unwrap_or(&error)))?;
    // SAFETY: the symbol is not used.
    let found = unsafe { library.get::<*const ()>(c"zeInit") }.is_ok();
    // Loaders do not all survive being unloaded.
    std::mem::forget(library);
    ensure!(found, "it has no zeInit, so it is not {NAME}");
    Ok(())
}

fn contains(path: &Path, byte: u8) -> bool {
    path.as_os_str().as_bytes().contains(&byte)
}

fn prepend<'a>(
    variable: &'static str,
    first: impl IntoIterator<Item = &'a OsStr>,
) -> (&'static str, OsString) {
    let inherited = env::var_os(variable).filter(|value| !value.is_empty());
    let entries: Vec<_> = first.into_iter().map(OsString::from).chain(inherited).collect();
    (variable, entries.join(":".as_ref()))
}
