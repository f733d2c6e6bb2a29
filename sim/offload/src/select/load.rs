//! Finds and reads a link's inputs.

use super::{Candidate, Input, Reason, Request};
use crate::error::{Cause, Result};
use crate::read::Walker;
use crate::{DeviceImage, Entry, Origin, Symbols};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

pub(super) fn candidates(request: &Request) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (index, input) in request.inputs.iter().enumerate() {
        match input {
            Input::File(path) => candidates.extend(read(path, index)?),
            Input::Library(name) => {
                candidates.extend(read(&find(name, &request.library_dirs)?, index)?)
            }
            Input::Module { name, spirv } => {
                let image = DeviceImage::bare(Origin::new(name), spirv.clone());
                candidates.push(Candidate {
                    images: vec![image],
                    ..Candidate::new(Origin::new(name), index)
                });
            }
        }
    }
    if request.whole_archive {
        candidates
            .iter_mut()
            .for_each(|candidate| _ = candidate.taken.get_or_insert(Reason::WholeArchive));
    }
    Ok(candidates)
}

impl Candidate {
    fn new(origin: Origin, input: usize) -> Self {
        let taken = origin.members.is_empty().then_some(Reason::Named);
        let (host, device) = (Symbols::default(), Symbols::default());
        Self { origin, input, images: Vec::new(), other_images: Vec::new(), host, device, taken }
    }
}

/// The file itself, then each of its members.
fn read(path: &Path, input: usize) -> Result<Vec<Candidate>> {
    let mut entries = Vec::new();
    let mut keep = |entry| {
        entries.push(entry);
        Ok(())
    };
    let mut walker = Walker::new(&mut keep);
    walker.host_symbols = Some(Vec::new());
    walker.file(path)?;
    let hosts = walker.host_symbols.unwrap_or_default();

    let mut candidates = vec![Candidate::new(Origin::new(path.display().to_string()), input)];
    let mut by_members = FxHashMap::default();
    for entry in entries {
        match entry {
            Entry::Member(origin) => {
                by_members.insert(origin.members.clone(), candidates.len());
                candidates.push(Candidate::new(origin, input));
            }
            Entry::Image(image) => {
                let candidate = by_members.get(&image.origin.members).copied().unwrap_or(0);
                candidates[candidate].images.push(*image);
            }
            Entry::Foreign(_) => {}
        }
    }
    for (origin, symbols) in hosts {
        candidates[by_members.get(&origin.members).copied().unwrap_or(0)].host.extend(symbols);
    }
    Ok(candidates)
}

/// Unlike a host linker this prefers the static library: a shared one's device code is already
/// linked, and is loaded with it.
fn find(name: &str, folders: &[PathBuf]) -> Result<PathBuf> {
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None => vec![format!("lib{name}.a"), format!("lib{name}.so"), format!("{name}.lib")],
    };
    let mut paths = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
        let searched = match folders.is_empty() {
            true => "name its folder with -L".to_owned(),
            false => format!("there is no {} in {}", files.join(" or "), folders.join(" or ")),
        };
        Cause::MissingLibrary { name: name.to_owned(), searched }.into()
    })
}
