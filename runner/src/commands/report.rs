//! `zesim report`.

use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use zesim_conformance::output;
use zesim_reports::Results;

const RESULTS: &str = "results.json";

#[derive(clap::Args)]
pub struct Args {
    /// `results.json` files, or the folders that hold them: shards of a run, or runs on several drivers
    #[arg(required = true, value_name = "RESULTS.json")]
    results: Vec<PathBuf>,
    /// Write results.json, junit.xml and index.html here
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut cases = Vec::new();
    let mut seen = BTreeMap::new();
    for path in &args.results {
        let path = if path.is_dir() { path.join(RESULTS) } else { path.clone() };
        for case in read(&path).with_context(|| path.display().to_string())?.cases() {
            let key = (case.driver.clone(), case.id.clone(), case.mode);
            if let Some((earlier, status)) = seen.insert(key, (path.clone(), case.status))
                && status != case.status
            {
                bail!(
                    "{} [{}] on {} is `{status}` in {} but `{}` in {}: \
                     to set two runs side by side, name each with `zesim test --label`",
                    case.id,
                    case.mode,
                    case.driver,
                    earlier.display(),
                    case.status,
                    path.display(),
                );
            }
            cases.push(case.clone());
        }
    }
    let merged = Results::new(cases);
    write(&merged, &args.output)?;
    write!(std::io::stdout(), "{}", merged.summary())?;
    Ok(ExitCode::SUCCESS)
}

fn read(path: &Path) -> Result<Results> {
    Ok(Results::from_json(&fs::read(path)?)?)
}

/// Writes the three report files.
pub fn write(results: &Results, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    output::write(&folder.join(RESULTS), results.to_json())?;
    output::write(&folder.join("junit.xml"), results.to_junit())?;
    output::write(&folder.join("index.html"), results.to_html())
}
