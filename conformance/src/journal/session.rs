//! The journal of one run, from its creation to what is written and said about it.

use super::history::History;
use super::invocation::{Invocation, variable};
use super::recording::Recording;
use super::summary::Summary;
use super::suppressed::{self, Tally};
use super::{Relay, Request, coverage, ctest};
use crate::harness::{DEFAULT_TIMEOUT, Target};
use crate::notice::{Notice, counted};
use crate::output;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use tempfile::TempDir;
use zesim_control::journal::{Journal, Options, Tallies};
use zesim_control::relay::{DRIVERS, Orders};
use zesim_control::{Fault, Settings, attachment};
use zesim_reports::Findings;

/// The relay's journal, inside the simulator's.
const RELAYED: &str = "relayed";

pub struct Session {
    request: Request,
    invocation: Invocation,
    journal: Journal,
    counts: Option<Tallies>,
    /// If there is one, it has the calls, and the other only the findings.
    relayed: Option<Journal>,
    /// For a second opinion on the calls that another driver fails.
    simulator: Option<Target>,
    folder: TempDir,
}

impl Session {
    /// Points `command`, which is otherwise ready, at a new journal.
    pub fn start(request: Request, relay: Option<Relay>, command: &mut Command) -> Result<Self> {
        request.check_destinations()?;
        let invocation = Invocation::of(command)?;
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let create = |path: &Path, options| {
            Journal::create(path, options)
                .with_context(|| format!("cannot write to {}", path.display()))
        };
        let journal = create(
            folder.path(),
            if relay.is_some() { Options::default() } else { request.options() },
        )?;
        let counts = request.coverage.as_ref().map(|_| journal.start_coverage()).transpose()?;
        command.env(Settings::JOURNAL, folder.path());

        // An outer `zesim exec` may have left its own.
        command.env_remove(Orders::VARIABLE);
        let (mut relayed, mut simulator) = (None, None);
        if let Some(relay) = relay {
            let orders = Orders {
                driver: variable(command, DRIVERS).unwrap_or_default().into(),
                journal: folder.path().join(RELAYED),
                faults: invocation.faults.iter().map(Fault::to_string).collect(),
                launches: request.launches.clone(),
            };
            relayed = Some(create(&orders.journal, request.options())?);
            simulator = relay.simulator.map(|it| Target::plain_simulator(&it, DEFAULT_TIMEOUT));
            command.env(Orders::VARIABLE, serde_json::to_string(&orders)?);
            command.env(DRIVERS, relay.library).env_remove(Settings::FAIL);
        }
        Ok(Self { request, invocation, journal, counts, relayed, simulator, folder })
    }

    /// Whether any process of the program has loaded the driver.
    pub fn is_attached(&self) -> bool {
        let folder = self.folder.path();
        attachment::is_marked(folder) || attachment::is_marked(&folder.join(RELAYED))
    }

    /// Writes what was asked for. The run fails if any notice is an error.
    pub fn finish(self, status: ExitStatus) -> Result<Vec<Notice>> {
        let entries = self.relayed.iter().chain([&self.journal]).map(Journal::entries);
        let entries = entries.collect::<Result<Vec<_>, _>>().context("cannot read the journal")?;
        let mut history = History::new(entries.into_iter().flatten().collect());
        ctest::name_tests(&mut history.reports, &self.invocation.arguments);
        let tallies = suppressed::tallies(&self.invocation.suppressions, &history);
        let summary = Summary::new(&history, &tallies);
        let miscount = self.request.miscount(&summary);
        let failure = miscount
            .clone()
            .or((!status.success()).then(|| format!("the program ended with {status}")));

        // One output that fails must not cost the others.
        let Request { summary: summary_file, record, report, write_suppressions, .. } =
            &self.request;
        let written = [
            summary_file.as_ref().map(|file| summary.write(file).map(|()| Vec::new())),
            record.as_ref().map(|folder| self.record(&history, folder)),
            report.as_ref().map(|it| self.report(&history, failure, it).map(|()| Vec::new())),
            self.counts
                .as_ref()
                .zip(self.request.coverage.as_ref())
                .map(|(counts, file)| coverage::write(counts, file)),
            write_suppressions.as_ref().map(|file| {
                output::write(file, suppressed::file(&tallies, &history))?;
                Ok(vec![Notice::Status(format!("wrote {}", file.display()))])
            }),
        ];
        let told =
            |it: Result<_>| it.unwrap_or_else(|error| vec![Notice::Error(format!("{error:#}"))]);
        let mut notices = Vec::from_iter(written.into_iter().flatten().flat_map(told));
        notices.extend(self.invocation.faults.iter().map(|fault| strikes(fault, &history)));
        notices.extend(tallies.iter().map(Tally::notice));
        notices.extend(miscount.map(Notice::Error));
        let errors = Vec::from_iter(history.reports.iter().filter(|report| report.is_error()));
        if let Some(first) = errors.first() {
            let problems = counted(errors.len(), "problem");
            let headline = first.message.lines().next().unwrap_or_default();
            let found = format!("the checks found {problems}, beginning with: {headline}");
            notices.push(Notice::Error(found));
        }
        Ok(notices)
    }

    fn record(&self, history: &History, folder: &Path) -> Result<Vec<Notice>> {
        let recording = Recording {
            history,
            journal: self.relayed.as_ref().unwrap_or(&self.journal),
            invocation: &self.invocation,
            simulator: self.simulator.as_ref(),
        };
        let written = recording
            .write(folder)
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        let recorded =
            written.cases.iter().map(|it| Notice::Status(format!("recorded {}", it.display())));
        let nothing = "nothing was recorded: the program created no module";
        let nothing = written.cases.is_empty().then(|| Notice::Warning(nothing.into()));
        Ok(recorded.chain(nothing).chain(written.notices).collect())
    }

    fn report(&self, history: &History, failure: Option<String>, folder: &Path) -> Result<()> {
        let (command_line, reports) = (&self.invocation.command_line, &history.reports);
        let findings = Findings { command_line, failure, reports, root: std::env::current_dir()? };
        output::write(&folder.join("junit.xml"), findings.to_junit())?;
        output::write(&folder.join("findings.sarif"), findings.to_sarif())?;
        output::write(&folder.join("index.html"), findings.to_html())
    }
}

fn strikes(fault: &Fault, history: &History) -> Notice {
    let call = fault.call();
    match history.injected.iter().filter(|injected| injected.call == call).count() {
        0 => {
            Notice::Warning(format!("the program made too few calls for --fail {fault} to strike"))
        }
        count => Notice::Status(format!("--fail made {} of {call} fail", counted(count, "call"))),
    }
}

/// Records the module calls of the process that `run` starts with the given journal folder.
pub fn record_in(folder: &Path, run: impl FnOnce(&Path) -> Result<()>) -> Result<Option<PathBuf>> {
    let scratch = tempfile::tempdir()?;
    let options = Options { module_calls: true, inputs: true, trace: false };
    let journal = &Journal::create(scratch.path(), options)?;
    run(scratch.path())?;
    let (history, invocation) = (&History::new(journal.entries()?), &Invocation::default());
    Ok(Recording { history, journal, invocation, simulator: None }.write(folder)?.cases.pop())
}
