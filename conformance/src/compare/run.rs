//! One run of the program under `zesim exec`, with the runtime's trace switched on.

use super::trace::Trace;
use crate::harness::Driver;
use crate::journal::summary::Summary;
use crate::notice::counted;
use anyhow::{Context, Result, bail};
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fmt, thread};

pub struct Run {
    pub status: ExitStatus,
    pub stdout: Vec<Vec<u8>>,
    pub stderr: Vec<Vec<u8>>,
    pub summary: Summary,
    pub trace: Trace,
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let modules = counted(self.summary.modules.len(), "module");
        let (builds, links) =
            (counted(self.trace.builds, "build"), counted(self.trace.links, "link"));
        write!(f, "{}, {modules}; the runtime made {builds} and {links}", self.status)
    }
}

pub struct Runner<'a> {
    program: &'a [OsString],
    variables: &'a [(&'static str, OsString)],
    /// Output lines that hold one of these texts are not compared.
    ignored: &'a [String],
    driver: &'a Driver,
    /// What has been read from standard input, so that both runs get it.
    input: Arc<Mutex<Vec<u8>>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        program: &'a [OsString],
        variables: &'a [(&'static str, OsString)],
        ignored: &'a [String],
        driver: &'a Driver,
    ) -> Self {
        Self { program, variables, ignored, driver, input: Arc::default() }
    }

    pub fn run(&self, force_link: bool) -> Result<Run> {
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        let (summary, pipe) = (folder.path().join("summary.json"), folder.path().join("trace"));
        let mut command = Command::new(env::current_exe()?);
        command.arg("exec").arg("--summary").arg(&summary).arg(format!("--driver={}", self.driver));
        command.args(force_link.then_some("--force-link")).arg("--").args(self.program);
        command.envs(self.variables.iter().cloned()).env_remove("SYCL_FORCE_LINK");

        let (output, mut trace) = with_trace(&mut command, &pipe, |command| self.output(command))?;
        let Ok(summary) = fs::read(summary) else {
            let message = String::from_utf8_lossy(&output.stderr);
            bail!("{}", message.trim().trim_start_matches("error: "));
        };
        let summary: Summary = serde_json::from_slice(&summary)?;
        let stdout = self.lines(&output.stdout, &mut trace);
        let mut stderr = self.lines(&output.stderr, &mut trace);
        // Check reports hold addresses, which differ from run to run.
        for reported in summary.reports.iter().flat_map(|report| report.message.lines()) {
            stderr.retain(|line| !line.trim_ascii_end().ends_with(reported.as_bytes()));
        }
        Ok(Run { status: output.status, stdout, stderr, summary, trace })
    }

    fn output(&self, command: &mut Command) -> io::Result<Output> {
        if !io::stdin().is_terminal() {
            command.stdin(Stdio::piped());
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(pipe) = child.stdin.take() {
            // Not joined: it may wait for input that the program never wanted.
            let input = Arc::clone(&self.input);
            thread::spawn(move || feed(pipe, &input));
        }
        child.wait_with_output()
    }

    /// The lines to compare. With `SYCL_UR_TRACE` set, the trace is among them.
    fn lines(&self, output: &[u8], trace: &mut Trace) -> Vec<Vec<u8>> {
        let lines = output.split_inclusive(|&byte| byte == b'\n').filter(|line| {
            let text = String::from_utf8_lossy(line);
            !trace.read(text.trim_end()) && !self.ignored.iter().any(|it| text.contains(it))
        });
        lines.map(<[u8]>::to_vec).collect()
    }
}

/// Sends what earlier runs read, then reads on.
fn feed(mut program: ChildStdin, input: &Mutex<Vec<u8>>) -> io::Result<()> {
    let known = || input.lock().expect("no holder panics");
    let mut sent = 0;
    loop {
        if sent == known().len() {
            let mut stdin = io::stdin().lock();
            // The earlier run's thread may have held standard input, and read more.
            if sent == known().len() {
                let mut chunk = [0; 1 << 16];
                match stdin.read(&mut chunk)? {
                    0 => return Ok(()),
                    size => known().extend(&chunk[..size]),
                }
            }
        }
        let unsent = known()[sent..].to_vec();
        program.write_all(&unsent)?;
        sent += unsent.len();
    }
}

/// The trace goes to a named pipe, because each process of the program would truncate a file.
fn with_trace(
    command: &mut Command,
    pipe: &Path,
    run: impl FnOnce(&mut Command) -> io::Result<Output>,
) -> Result<(Output, Trace)> {
    let layers = env::var("UR_ENABLE_LAYERS").ok().filter(|layers| !layers.is_empty());
    let layers = layers.map(|layers| layers + ";").unwrap_or_default() + "UR_LAYER_TRACING";
    let logging = format!("level:info;flush:info;output:file,{}", pipe.display());
    command.env("UR_ENABLE_LAYERS", layers).env("UR_LOG_TRACING", logging);

    let name = CString::new(pipe.as_os_str().as_bytes())?;
    // SAFETY: `name` is a C string that outlives the call.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        return Err(io::Error::last_os_error()).context("cannot create a pipe for the trace");
    }
    // While this end is open, the reader sees no end of file between two processes.
    let holder = File::options().read(true).write(true).open(pipe)?;
    let lines = BufReader::new(File::open(pipe)?).split(b'\n').map_while(Result::ok);
    let mut trace = Trace::default();
    let output = thread::scope(|scope| {
        scope.spawn(|| lines.for_each(|line| _ = trace.read(&String::from_utf8_lossy(&line))));
        let output = run(command);
        drop(holder);
        output
    });
    Ok((output.context("cannot run zesim exec")?, trace))
}
