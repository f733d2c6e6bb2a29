//! Shrinks a failing case, and writes it with a reproducer in C.

mod case_edits;
mod control;
mod job;
mod launch_edits;
mod module_edits;
mod oracle;
mod patience;
mod preparation;
mod reproducer;
mod rewrite;
mod shrink;
mod symptom;
mod workspace;

pub use job::Reduction;

use crate::notice::Notice;
use crate::{Case, output};
use anyhow::{Context, Result, bail};
use oracle::Oracle;
use std::fs;
use std::path::{Path, PathBuf};
use workspace::{Form, Workspace};

pub struct Reduced {
    /// The size of the case in words, before and after.
    pub sizes: [String; 2],
    pub runs: usize,
    /// How the reduced case fails.
    pub failure: String,
    pub files: Vec<PathBuf>,
}

impl Reduction<'_> {
    /// Reduces the case at `path`, or the only one in that folder, into `folder`.
    pub fn run(&self, path: &Path, folder: &Path) -> Result<Reduced> {
        let original = Case::load(find_case(path)?)?;
        let mut workspace = Workspace::new()?;
        let (mut oracle, case) = Oracle::start(self, &mut workspace, &original)?;
        // A wrong path should show before a long run, not after it.
        fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?;

        let before = workspace.measure(&case);
        let mut case = loop {
            let smallest = shrink::shrink(case.clone(), self, &mut oracle, &mut workspace)?;
            if oracle.confirms(&workspace.save(&smallest)?)? {
                break smallest;
            }
        };
        let title = original.title.trim_start_matches("Reduced from: ");
        case.title = format!("Reduced from: {title}");
        let sizes = [before, workspace.measure(&case)];
        let written = self.write_case(&case, &mut oracle, &workspace, folder)?;
        let failure = oracle.describe(&written)?;
        let reproducer = self.write_reproducer(&written, &oracle, folder)?;
        let files = [written.path].into_iter().chain(reproducer).collect();
        Ok(Reduced { sizes, runs: oracle.runs(), failure, files })
    }

    fn write_case(
        &self,
        case: &Case,
        oracle: &mut Oracle,
        workspace: &Workspace,
        folder: &Path,
    ) -> Result<Case> {
        // Text does not keep the numbers of ids, and a driver's bug can depend on them.
        let rehearsal = tempfile::tempdir()?;
        if oracle.failure(&workspace.export(case, rehearsal.path(), Form::Text)?)?.is_some() {
            return workspace.export(case, folder, Form::Text);
        }
        let warning = "the failure needs the exact bytes, so the case uses them and not the text";
        if !self.is_interrupted() {
            self.tell(Notice::Warning(warning.into()));
        }
        workspace.export(case, folder, Form::BinaryBesideText)
    }

    fn write_reproducer(
        &self,
        case: &Case,
        oracle: &Oracle,
        folder: &Path,
    ) -> Result<Option<PathBuf>> {
        let path = folder.join("reproducer.c");
        match reproducer::write(case, &oracle.setting()) {
            Ok(source) => output::write(&path, source).map(|()| Some(path)),
            Err(reason) => {
                let warning = format!("{} is not written: {reason:#}", path.display());
                self.tell(Notice::Warning(warning));
                Ok(None)
            }
        }
    }
}

fn find_case(path: &Path) -> Result<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return Ok(path.to_owned()) };
    let files = entries.filter_map(|entry| Some(entry.ok()?.path()));
    let mut cases: Vec<_> =
        files.filter(|it| it.extension().is_some_and(|it| it == "yaml")).collect();
    cases.sort();
    match cases.as_slice() {
        [only] => Ok(only.clone()),
        [] => bail!("there is no case (*.yaml) in {}", path.display()),
        [first, ..] => bail!(
            "{} holds {} cases; name one, such as {}",
            path.display(),
            cases.len(),
            first.display()
        ),
    }
}
