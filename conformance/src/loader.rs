//! Chooses the Level Zero loader for a program: the user's, the machine's, or our stand-in.

use crate::loader_alias;
use crate::notice::Notice;
use anyhow::{Context, Result, anyhow, ensure};
use libloading::Library;
use std::env;
use std::error::Error;
use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use zesim_control::attachment::LOADER_ADVICE;

const NAME: &str = "libze_loader.so.1";
/// OpenMP and oneCCL open this one.
const UNVERSIONED: &str = "libze_loader.so";
/// pyzes opens this one.
const SYSTEM_PATH: &str = "/usr/lib/x86_64-linux-gnu/libze_loader.so.1";
const LAYERS: [&str; 2] = ["libze_tracing_layer.so.1", "libze_validation_layer.so.1"];

/// Each asks for something that only a real loader does.
const FEATURES: [&str; 3] =
    ["ZE_ENABLE_VALIDATION_LAYER", "ZE_ENABLE_TRACING_LAYER", "ZE_ENABLE_LOADER_INTERCEPT"];

type Variables = Vec<(&'static str, OsString)>;

/// Gives a folder in which each name leads to its file.
pub type Linker<'a> = &'a dyn Fn(&[(&str, PathBuf)]) -> Result<PathBuf>;

/// Gives the path of a lasting file with this name and these contents.
pub type Keeper<'a> = &'a dyn Fn(&str, &[u8]) -> Result<PathBuf>;

/// The variables that make a program use `file`. Only a preloaded library overrides the one that
/// the SYCL runtime keeps in its own folder.
pub fn select(file: &Path, link: Linker, keep: Keeper) -> Result<Variables> {
    let file = path::absolute(file)?;
    open(file.as_os_str()).with_context(|| format!("cannot use the loader {}", file.display()))?;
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
    let has_space = contains(folder, b' ');
    let preloaded =
        libraries.filter_map(|it| if has_space { it.file_name() } else { Some(it.as_os_str()) });
    let alias = loader_alias::library(SYSTEM_PATH.as_bytes(), file.as_os_str().as_bytes());
    let alias = keep("libze_loader_alias.so", &alias)?;
    let is_usable =
        file != Path::new(SYSTEM_PATH) && !contains(&alias, b' ') && !contains(&alias, b':');
    let preloaded = preloaded.chain(is_usable.then_some(alias.as_os_str()));
    let names = all_names(&file, link)?;
    let searched = has_space.then_some(folder).into_iter().chain(names.as_deref());
    Ok(vec![
        prepend("LD_PRELOAD", preloaded),
        prepend("LD_LIBRARY_PATH", searched.map(Path::as_os_str)),
        // AddressSanitizer otherwise insists on being the first library.
        prepend("ASAN_OPTIONS", ["verify_asan_link_order=0".as_ref()]),
    ])
}

/// The variables for a program that was given no loader. A recent one on the machine is used, and
/// so is whichever the program finds if a loader's feature is asked for. Otherwise `stand_in` takes its place.
pub fn provide(stand_in: impl FnOnce() -> Result<PathBuf>, link: Linker) -> Result<Variables> {
    let file = match open(NAME.as_ref()) {
        Ok(found) if found.is_recent && !found.file.with_file_name(UNVERSIONED).exists() => {
            found.file
        }
        Ok(found) if found.is_recent => return Ok(Vec::new()),
        _ if wanted_feature().is_some() => return Ok(Vec::new()),
        _ => stand_in()?,
    };
    let names = all_names(&file, link)?;
    Ok(Vec::from_iter(names.map(|folder| prepend("LD_LIBRARY_PATH", [folder.as_os_str()]))))
}

/// To be called when a program never loaded the driver: says so if the user meant a real loader to
/// be found, and none works.
pub fn explain_absence() -> Option<Notice> {
    let cause = open(NAME.as_ref()).err()?;
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let remark = match wanted_feature() {
        Some(feature) => format!("{feature} needs a real one"),
        None if env::split_paths(&path).any(|it| it.join(NAME).exists()) => "zesim stood in".into(),
        None => return None,
    };
    Some(Notice::Warning(format!(
        "the program did not load the simulator, and no Level Zero loader works here \
         ({cause:#}); {remark}. {LOADER_ADVICE}"
    )))
}

fn wanted_feature() -> Option<&'static str> {
    FEATURES.into_iter().find(|name| env::var_os(name).is_some_and(|value| value == "1"))
}

/// A folder with every name of the loader and its layers, if the search path can take it.
fn all_names(file: &Path, link: Linker) -> Result<Option<PathBuf>> {
    let layers = LAYERS.map(|name| (name, file.with_file_name(name)));
    let layers = layers.into_iter().filter(|(_, layer)| layer.exists());
    let names = [NAME, UNVERSIONED].map(|name| (name, file.to_owned()));
    let folder = link(&Vec::from_iter(names.into_iter().chain(layers)))?;
    Ok(Some(folder).filter(|folder| !contains(folder, b':') && !contains(folder, b';')))
}

struct Loader {
    file: PathBuf,
    /// SYCL crashes on one that is not.
    is_recent: bool,
}

fn open(name: &OsStr) -> Result<Loader> {
    // SAFETY: this is the library that the user's program is about to run.
    let library = unsafe { Library::new(name) }
        .map_err(|error| anyhow!("{}", error.source().unwrap_or(&error)))?;
    // Loaders do not all survive being unloaded.
    let library = Box::leak(Box::new(library));
    // SAFETY: nothing is called, and `dladdr` fills in a C string when it succeeds.
    unsafe {
        let address = |name: &CStr| library.get::<*const libc::c_void>(name).ok().map(|it| *it);
        let mut place = std::mem::zeroed();
        let found = address(c"zeInit").is_some_and(|it| libc::dladdr(it, &mut place) != 0);
        ensure!(found, "it has no zeInit, so it is not {NAME}");
        let file = path::absolute(OsStr::from_bytes(CStr::from_ptr(place.dli_fname).to_bytes()))?;
        Ok(Loader { file, is_recent: address(c"zeInitDrivers").is_some() })
    }
}

fn contains(path: &Path, byte: u8) -> bool {
    path.as_os_str().as_bytes().contains(&byte)
}

/// `variable` with `first` before the entries that it has.
pub fn prepend<'a>(
    variable: &'static str,
    first: impl IntoIterator<Item = &'a OsStr>,
) -> (&'static str, OsString) {
    let inherited = env::var_os(variable).filter(|value| !value.is_empty());
    let entries: Vec<_> = first.into_iter().map(OsString::from).chain(inherited).collect();
    (variable, entries.join(":".as_ref()))
}
