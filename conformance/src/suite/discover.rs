//! Finds case files, names them and picks among them.

use crate::{Case, LoadError};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use walkdir::{DirEntry, WalkDir};

pub struct Found {
    /// `FOLDER/NAME`, however the case was reached, so that one baseline serves every run.
    pub id: String,
    pub path: PathBuf,
    pub case: Result<Case, LoadError>,
}

/// The cases in `paths`, ordered by id. The files in `others` are known not to be cases.
pub fn cases(paths: &[PathBuf], others: &[&Path]) -> Result<Vec<Found>> {
    let mut files = BTreeMap::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        path.metadata().with_context(cannot_read)?;
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(may_hold_cases)
        {
            let entry = entry.with_context(cannot_read)?;
            if !entry.file_type().is_dir() && (entry.depth() == 0 || is_yaml(entry.path())) {
                files.insert(entry.path().canonicalize()?, entry.into_path());
            }
        }
    }
    let mut loaded: Vec<_> =
        files.into_par_iter().map(|(real, path)| (real, Case::load(&path), path)).collect();

    let valid = loaded.iter().filter_map(|(_, case, _)| case.as_ref().ok());
    let profiles = valid.filter_map(|case| Some(case.resolve(case.device.as_ref()?)));
    let others = profiles.chain(others.iter().map(PathBuf::from));
    let others: HashSet<_> = others.filter_map(|path| path.canonicalize().ok()).collect();
    loaded.retain(|(real, case, _)| case.is_ok() || !others.contains(real));

    let ids = unique_ids(&loaded.iter().map(|(real, ..)| real.as_path()).collect::<Vec<_>>());
    let named = ids.into_iter().zip(loaded);
    let mut found: Vec<_> = named.map(|(id, (_, case, path))| Found { id, path, case }).collect();
    found.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(found)
}

fn may_hold_cases(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || name == "inputs" || name == "baselines")
}

fn is_yaml(path: &Path) -> bool {
    let suffix = path.extension().unwrap_or_default();
    suffix.eq_ignore_ascii_case("yaml") || suffix.eq_ignore_ascii_case("yml")
}

/// Each file's folder and name, with as many more folders as it takes to tell it from the rest.
fn unique_ids(files: &[&Path]) -> Vec<String> {
    let endings = |file: &Path| {
        let stem = file.with_extension("");
        let parts: Vec<_> = stem.iter().map(|part| part.to_string_lossy().into_owned()).collect();
        (1..parts.len().saturating_sub(1)).rev().map(move |start| parts[start..].join("/"))
    };
    let mut uses = HashMap::<_, usize>::new();
    for ending in files.iter().flat_map(|file| endings(file)) {
        *uses.entry(ending).or_default() += 1;
    }
    let id = |file| endings(file).find(|ending| uses[ending] == 1);
    files.iter().map(|file| id(file).unwrap_or_else(|| file.display().to_string())).collect()
}

impl Found {
    /// Says whether `text` is part of the id or is one of the rules.
    pub fn matches(&self, text: &str) -> bool {
        self.id.contains(text) || self.case.iter().flat_map(|case| &case.rules).any(|it| it == text)
    }
}

/// Every `count`th case, from the `index`th, counted from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub fn pick(self, cases: Vec<Found>) -> Vec<Found> {
        cases.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (index, count) = text.split_once('/')?;
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let valid = parse().filter(|shard| (1..=shard.count).contains(&shard.index));
        valid.ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}
