//! `zesim test`.

use crate::driver_args::DriverArgs;
use crate::{assets, console};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use zesim_conformance::harness::Target;
use zesim_conformance::notice::Notice;
use zesim_conformance::suite::Judge;
use zesim_conformance::suite::discover::{self, Found, Shard};
use zesim_conformance::{Mode, output};
use zesim_reports::{Baseline, Results};

#[derive(clap::Args)]
pub struct Args {
    /// Case files, or folders of them [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    driver: DriverArgs,
    /// The path to take [default: both, or link if SYCL_FORCE_LINK=1]
    #[arg(long)]
    mode: Option<Modes>,
    /// Run only the cases whose id contains TEXT, or that test the rule TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Run only the case with this id
    #[arg(long, value_name = "ID")]
    case: Vec<String>,
    /// Run the Ith of N equal parts, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The driver's known failures: a new failure and a surprise pass both fail the run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write this run's failures to a baseline; the entries of cases that did not run stay
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Advisory cases fail the run too, as they do with --quirk and --baseline
    #[arg(long)]
    strict: bool,
    /// Write results.json, junit.xml and index.html here
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// The driver's name in reports
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Run this many cases at a time [default: one per core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// List the cases and run none
    #[arg(long)]
    list: bool,
    /// Show every result, and the details of missed advice and known failures
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Modes {
    /// One input is one plain zeModuleCreate
    Build,
    /// Even one input goes through the program descriptor
    Link,
    /// Each of the two, and they must agree
    Both,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut target = args.driver.target()?;
    target.label = args.label.clone().unwrap_or(target.label);
    let cases = args.select()?;
    if args.list {
        return list(&cases);
    }
    let to_update = args.write_baseline.as_ref().filter(|path| path.exists());
    let mut baseline = match args.baseline.as_ref().or(to_update) {
        Some(path) => read_baseline(path).with_context(|| path.display().to_string())?,
        None => Baseline::default(),
    };
    let judge = Judge {
        target: &target,
        simulator: &Target::plain_simulator(&assets::driver()?, target.timeout),
        modes: args.modes(),
        baseline: &baseline,
        strict: args.strict || args.baseline.is_some() || args.driver.has_quirks(),
        built_in: args.paths.is_empty(),
    };
    let results = args.run_all(&judge, &cases)?;

    if let Some(folder) = &args.report {
        super::report::write(&results, folder)?;
    }
    let mut passed = results.passed();
    if let Some(path) = &args.write_baseline {
        let all_read = cases.iter().all(|found| found.case.is_ok());
        ensure!(all_read, "{} is not written, since a case cannot be read", path.display());
        baseline.update(&results);
        output::write(path, baseline.to_yaml())?;
        console::tell(Notice::Progress(format!("wrote the baseline {}", path.display())));
        passed = true;
    }
    write!(io::stdout(), "{}", results.summary())?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    fn modes(&self) -> &'static [Mode] {
        // SYCL runtimes look at the first character only.
        let forced = std::env::var("SYCL_FORCE_LINK").is_ok_and(|value| value.starts_with('1'));
        match self.mode.unwrap_or(if forced { Modes::Link } else { Modes::Both }) {
            Modes::Build => &[Mode::Build],
            Modes::Link => &[Mode::Link],
            Modes::Both => &[Mode::Build, Mode::Link],
        }
    }

    fn select(&self) -> Result<Vec<Found>> {
        let paths = if self.paths.is_empty() { vec![assets::suite()?] } else { self.paths.clone() };
        let baselines: Vec<_> =
            self.baseline.iter().chain(&self.write_baseline).map(PathBuf::as_path).collect();
        let mut cases = discover::cases(&paths, &baselines)?;
        let places: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        ensure!(!cases.is_empty(), "there is no case (*.yaml) in {}", places.join(" or "));

        for id in &self.case {
            let known = cases.iter().any(|found| found.id == *id);
            ensure!(known, "there is no case `{id}`; --list shows them");
        }
        if !self.case.is_empty() || !self.filter.is_empty() {
            cases.retain(|found| {
                self.case.contains(&found.id) || self.filter.iter().any(|text| found.matches(text))
            });
            ensure!(!cases.is_empty(), "no case matches --filter; --list shows them");
        }
        let runs = |modes: &[Mode]| modes.iter().any(|mode| self.modes().contains(mode));
        cases.retain(|found| found.case.iter().all(|case| runs(&case.modes)));
        ensure!(!cases.is_empty(), "no chosen case runs in mode {}", self.modes()[0]);
        Ok(match self.shard {
            Some(shard) => shard.pick(cases),
            None => cases,
        })
    }

    fn run_all(&self, judge: &Judge, cases: &[Found]) -> Result<Results> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?;
        let progress = ProgressBar::new(cases.len() as u64).with_style(style);
        let run_one = |found: &Found| {
            progress.set_message(found.id.clone());
            let results = judge.results(found)?;
            let shown = results.iter().filter(|result| self.verbose || result.is_notable());
            let text: String = shown.map(|result| result.to_text(self.verbose)).collect();
            progress.suspend(|| match &found.case {
                Ok(_) => io::stdout().write_all(text.as_bytes()),
                Err(error) => writeln!(io::stderr(), "error: {error}"),
            })?;
            progress.inc(1);
            Ok(results)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, usize::from));
        let results: Result<Vec<_>> =
            pool.build()?.install(|| cases.iter().par_bridge().map(run_one).collect());
        progress.finish_and_clear();
        Ok(Results::new(results?.into_iter().flatten()))
    }
}

fn list(cases: &[Found]) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for found in cases {
        match &found.case {
            Ok(case) => writeln!(io::stdout(), "{}\t{}", found.id, case.title)?,
            Err(error) => {
                console::error(error);
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    Ok(Baseline::from_yaml(&std::fs::read(path)?)?)
}
