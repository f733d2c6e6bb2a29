//! Judges two runs.

use super::run::Run;
use crate::journal::summary::Summary;
use crate::manager::FalseError;
use std::collections::BTreeMap;
use std::fmt;
use zesim_spirv::demangle;

/// The most modules to list as different.
const SHOWN: usize = 5;

pub enum Verdict {
    Same,
    /// With the options of the link that failed, if any.
    FalseError(FalseError, String),
    Different(Vec<String>),
    /// The runs agree, but nothing shows that the link path ran.
    Ignored(&'static str),
}

impl Verdict {
    pub fn of(build: &Run, link: &Run) -> Self {
        if let Some(false_error) = &link.trace.false_error
            && link.trace.false_error != build.trace.false_error
        {
            return Self::FalseError(*false_error, link.trace.linker_options.clone());
        }
        let in_driver = driver_differences(&build.summary, &link.summary);
        if in_driver.is_empty() && mentions_build_call(build) && !mentions_build_call(link) {
            return Self::FalseError(FalseError::BuildCallExpected, String::new());
        }
        let status = (build.status != link.status)
            .then(|| contrast("the status", &build.status, &link.status));
        let stdout = first_difference("standard output", &build.stdout, &link.stdout);
        let stderr = first_difference("standard error", &build.stderr, &link.stderr);
        let differences: Vec<_> =
            status.into_iter().chain(stdout).chain(stderr).chain(in_driver).collect();
        match (link.trace.builds, link.trace.links) {
            _ if !differences.is_empty() => Self::Different(differences),
            (0, 0) if link.summary.modules.is_empty() => Self::Ignored("the program built nothing"),
            (0, 0) => Self::Ignored("no SYCL runtime traced a build or a link"),
            (1.., links) if links <= build.trace.links => {
                Self::Ignored("the runtime's trace shows builds, and no more links than before")
            }
            _ => Self::Same,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Same => f.write_str("same: the status, the output and the modules agree"),
            Self::FalseError(which, options) => {
                write!(f, "known false error: {}", advice(*which, options))
            }
            Self::Different(differences) => {
                write!(f, "different: a real difference in\n{}", differences.join("\n"))
            }
            Self::Ignored(evidence) => {
                write!(f, "ignored: SYCL_FORCE_LINK had no effect: {evidence}")
            }
        }
    }
}

fn advice(error: FalseError, linker_options: &str) -> String {
    match error {
        FalseError::AotImage => "an ahead-of-time (AOT) image\n  The runtime cannot link native \
                                 code. Compile for spir64 only."
            .into(),
        FalseError::CachedBinary => "a hit in the persistent cache\n  The runtime cannot compile \
                                     a cached binary. Unset SYCL_CACHE_PERSISTENT."
            .into(),
        FalseError::LinkerOptions => format!(
            "a linker option, `{linker_options}`\n  The runtime refuses any without asking the \
             driver. Drop -Xsycl-target-linker and SYCL_PROGRAM_LINK_OPTIONS."
        ),
        FalseError::BuildCallExpected => "an expected build call\n  The program looks for \
                                          urProgramBuild in a trace, and forced link never makes \
                                          that call."
            .into(),
    }
}

fn contrast(what: &str, build: &dyn fmt::Display, link: &dyn fmt::Display) -> String {
    format!("  {what}\n    build path:  {build}\n    forced link: {link}")
}

fn mentions_build_call(run: &Run) -> bool {
    let mut lines = run.stdout.iter().chain(&run.stderr);
    lines.any(|line| String::from_utf8_lossy(line).contains("urProgramBuild"))
}

fn first_difference(stream: &str, build: &[Vec<u8>], link: &[Vec<u8>]) -> Option<String> {
    let index = (0..build.len().max(link.len())).find(|&i| build.get(i) != link.get(i))?;
    let show = |lines: &[Vec<u8>]| match lines.get(index) {
        Some(line) => format!("{:?}", String::from_utf8_lossy(line)),
        None => "(the end)".to_owned(),
    };
    Some(contrast(&format!("{stream}, line {}", index + 1), &show(build), &show(link)))
}

/// Threads may create modules in any order, so only the number of each kind counts.
fn driver_differences(build: &Summary, link: &Summary) -> Vec<String> {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for (side, summary) in [build, link].into_iter().enumerate() {
        events(summary).for_each(|event| counts.entry(event).or_default()[side] += 1);
    }
    let different = counts.iter().filter(|(_, [build, link])| build != link);
    let mut lines: Vec<_> = different.map(|(event, [a, b])| contrast(event, a, b)).collect();
    if lines.len() > SHOWN {
        let more = format!("  and {} more", lines.len() - SHOWN);
        lines.splice(SHOWN.., [more]);
    }
    lines
}

fn events(summary: &Summary) -> impl Iterator<Item = String> {
    let modules = summary.modules.iter().map(|module| {
        let sources = module.sources.iter().map(|source| {
            let constants = source.constants.iter().map(|(id, value)| format!(" {id}={value}"));
            format!("{:.12}{}", source.sha256, constants.collect::<String>())
        });
        let kernels: Vec<_> = module.kernels.iter().map(|name| demangle(name)).collect();
        let (format, flags, result) = (module.format, &module.flags, &module.result);
        let sources = sources.collect::<Vec<_>>().join(", ");
        format!("modules of {format} [{sources}], flags {flags:?}, kernels {kernels:?}, {result}")
    });
    let links = summary.dynamic_links.iter();
    let links =
        links.map(|link| format!("dynamic links of {}, {}", link.modules.len(), link.result));
    let reports = summary.reports.iter().map(|report| match &report.kernel {
        Some(kernel) => format!("check reports on `{kernel}`"),
        None => "check reports on calls".to_owned(),
    });
    modules.chain(links).chain(reports)
}
