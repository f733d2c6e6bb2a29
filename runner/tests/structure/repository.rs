//! The repository's files and packages.

use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::Command;
use walkdir::WalkDir;

#[derive(Deserialize)]
pub struct Package {
    name: String,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub name: String,
    /// `dev` or `build`, unless the product uses it.
    pub kind: Option<String>,
}

impl Package {
    pub fn short_name(&self) -> &str {
        self.name.strip_prefix("zesim-").unwrap_or("runner")
    }

    pub fn sources(&self) -> PathBuf {
        self.manifest_path.with_file_name("src")
    }

    /// The packages that its library or binary depends on.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().filter(|it| it.kind.is_none()).map(|it| it.name.as_str())
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn packages() -> Vec<Package> {
    #[derive(Deserialize)]
    struct Workspace {
        packages: Vec<Package>,
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(root());
    serde_json::from_slice::<Workspace>(&cargo.output().unwrap().stdout).unwrap().packages
}

/// The path and the text of each file below `folder` that ends in `.suffix`.
pub fn files(folder: impl AsRef<Path>, suffix: &str) -> Vec<(PathBuf, String)> {
    let paths = WalkDir::new(root().join(folder)).into_iter().map(|it| it.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|found| found == suffix));
    wanted.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}
