//! The options that say what to learn from the program's run.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use zesim_conformance::journal::Request;
use zesim_control::relay::Launches;

#[derive(clap::Args)]
pub struct Watch {
    /// Write every module that the program created, and every check report, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Save the program's module calls as a case for `zesim test`, beside any earlier recordings
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Record the launches too, with their data: all, or those counted here, as in --launches=7-9
    #[arg(long, value_name = "N[-M]", requires = "record", value_parser = parse_numbers)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "1-")]
    launches: Option<RangeInclusive<u64>>,
    /// Record and count only the launches of kernels whose names hold this text
    #[arg(long, value_name = "TEXT", requires = "launches")]
    kernel: Vec<String>,
    /// Write the findings here as junit.xml, findings.sarif and index.html
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Write how often each line and function of device code ran, as a tracefile for lcov
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// Write a file for --suppress that matches this run's findings
    #[arg(long, value_name = "FILE")]
    write_suppressions: Option<PathBuf>,
    /// Print every Level Zero call and its result on standard error
    #[arg(long)]
    trace: bool,
    /// Fail unless the program calls zeModuleCreate this many times
    #[arg(long, value_name = "N")]
    expect_modules: Option<usize>,
    /// Fail unless the modules have these numbers of inputs, one number a module, in any order
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    expect_inputs: Option<Vec<usize>>,
}

impl Watch {
    pub fn request(self) -> Request {
        Request {
            summary: self.summary,
            record: self.record,
            launches: self.launches.map(|numbers| Launches { kernels: self.kernel, numbers }),
            report: self.report,
            coverage: self.coverage,
            write_suppressions: self.write_suppressions,
            trace: self.trace,
            expect_modules: self.expect_modules,
            expect_inputs: self.expect_inputs,
        }
    }
}

fn parse_numbers(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.is_empty() { Some(u64::MAX) } else { last.parse().ok() };
    let numbers = first.parse().ok().zip(last).map(|(first, last)| first..=last);
    let valid = numbers.filter(|numbers| *numbers.start() > 0 && !numbers.is_empty());
    valid.ok_or("expected N, N-M or N-, counted from 1")
}
