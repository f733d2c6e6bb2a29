//! `zesim reduce`.

mod case_edits;
mod module_edits;
mod oracle;
mod reproducer;
mod rewrite;
mod shrink;
mod symptom;
mod workspace;

use crate::harness::{DriverArgs, Target};
use crate::output;
use anyhow::{Context, Result, bail};
use oracle::Oracle;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use workspace::{Form, Workspace};
use zesim_conformance::Case;

#[derive(clap::Args)]
pub struct Args {
    /// A case that fails on the driver, or a folder with one case, such as a recording
    case: PathBuf,
    #[command(flatten)]
    driver: DriverArgs,
    /// Where to write reduced.yaml, its inputs and reproducer.c
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let target = args.driver.target()?;
    let original = Case::load(find_case(&args.case)?)?;
    let mut workspace = Workspace::new()?;
    let (mut oracle, case) = Oracle::start(&target, &mut workspace, &original)?;
    // A wrong path should show before a long run, not after it.
    fs::create_dir_all(&args.output)
        .and_then(|()| tempfile::tempfile_in(&args.output))
        .with_context(|| format!("cannot write to {}", args.output.display()))?;

    let before = workspace.measure(&case);
    let mut case = shrink::shrink(case, &mut oracle, &mut workspace)?;
    case.title = format!("Reduced from: {}", original.title.trim_start_matches("Reduced from: "));
    let summary = format!("reduced {before}\n     to {}", workspace.measure(&case));
    let written = write_case(&case, &mut oracle, &workspace, &args.output)?;

    let mut stdout = std::io::stdout();
    writeln!(stdout, "{summary}, in {} runs", oracle.runs())?;
    writeln!(stdout, "{}", oracle.describe(&written)?)?;
    writeln!(stdout, "wrote {}", written.path.display())?;
    write_reproducer(&written, &oracle, &target, &args.output)?;
    Ok(ExitCode::SUCCESS)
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

fn write_case(
    case: &Case,
    oracle: &mut Oracle,
    workspace: &Workspace,
    folder: &Path,
) -> Result<Case> {
    // Text does not keep the numbers of ids, and a driver's bug can depend on them.
    let rehearsal = tempfile::tempdir()?;
    if oracle.shows_symptom(&workspace.export(case, rehearsal.path(), Form::Text)?)? {
        return workspace.export(case, folder, Form::Text);
    }
    eprintln!("warning: the failure needs the exact bytes, so the case uses them and not the text");
    workspace.export(case, folder, Form::BinaryBesideText)
}

fn write_reproducer(case: &Case, oracle: &Oracle, target: &Target, folder: &Path) -> Result<()> {
    let path = folder.join("reproducer.c");
    match reproducer::write(case, &oracle.setting(target)) {
        Ok(source) => {
            output::write(&path, source)?;
            writeln!(std::io::stdout(), "wrote {}", path.display())?;
        }
        Err(reason) => eprintln!("warning: {} is not written: {reason:#}", path.display()),
    }
    Ok(())
}
