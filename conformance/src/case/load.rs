//! Reads a case, and says what is wrong with a bad one.

use super::forms::suggest;
use super::lines::{Lines, MAX_DEPTH};
use super::{Action, Case, FORMAT_VERSION};
use serde::Deserialize;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_SIZE: usize = 16 << 20;

/// Serde's words, and those of the manual.
const PLAIN_WORDS: [(&str, &str); 8] = [
    ("missing field", "missing key"),
    ("duplicate field", "repeated key"),
    ("invalid type: ", "found "),
    ("expected a sequence", "expected a list such as `[a, b]`"),
    ("expected u8", "expected a whole number up to 255"),
    ("expected u32", "expected a whole number, 0 or more"),
    ("expected usize", "expected a whole number, 0 or more"),
    ("expected isize", "expected a whole number"),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LoadError {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub problem: String,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map_or_else(String::new, |line| format!(":{line}"));
        write!(f, "{}{line}: {}", self.file.display(), self.problem)
    }
}

impl Case {
    /// The case that the second process of a `peer` step sees.
    pub(crate) fn for_peer(mut self, step: usize) -> Option<Self> {
        let Action::Peer(peer) = self.steps.drain(..).nth(step)?.action else { return None };
        let lines = self.lines.within(&format!("steps.{step}.peer"));
        Some(Self { steps: peer.steps, lines, ..self })
    }

    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let error = |problem| LoadError { file: path.to_owned(), line: None, problem };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes))
            .map_err(|it| error(it.to_string()))?;
        if bytes.len() > MAX_SIZE {
            let limit = MAX_SIZE >> 20;
            return Err(error(format!(
                "a case is at most {limit} MiB; keep large inputs in files"
            )));
        }
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, path)
    }

    /// Reads a case as if it were the file `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let error = |line, problem| LoadError { file: path.to_owned(), line, problem };
        if text.contains('\0') {
            return Err(error(None, "this is not UTF-8 text; save it as UTF-8".to_owned()));
        }
        let too_deep = format!("a case is nested at most {MAX_DEPTH} deep");
        let lines = Lines::new(text).map_err(|line| error(Some(line), too_deep))?;
        // First, so that a newer file is not blamed for its new keys.
        if let Some(problem) = wrong_version(text) {
            return Err(error(Some(lines.nearest("version")), problem));
        }
        let mut case: Self = serde_yaml::from_str(text).map_err(|it| {
            let line = it.location().map(|at| at.line());
            let written = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
            error(line, explain(&it) + unseen_cause(written))
        })?;
        case.path = path.to_owned();
        case.lines = lines;
        match super::validate::case(&case) {
            Ok(()) => Ok(case),
            Err((key, problem)) => Err(error(Some(case.lines.nearest(&key)), problem)),
        }
    }
}

fn wrong_version(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let Versioned { version } = serde_yaml::from_str(text).ok()?;
    (version != FORMAT_VERSION).then(|| {
        format!("the case has format version {version}, and this zesim reads {FORMAT_VERSION}")
    })
}

/// Words serde's error for someone who writes YAML, with a guess at a misspelt word.
fn explain(error: &serde_yaml::Error) -> String {
    let mut message = error.to_string();
    if let Some(at) = error.location() {
        message = message.replace(&format!(" at line {} column {}", at.line(), at.column()), "");
    }
    for (theirs, ours) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((_, rest)) = message.split_once(theirs) {
            let mut words = rest.split('`').step_by(2).filter(|word| !word.is_empty());
            let word = words.next().unwrap_or_default();
            let known: Vec<_> = words.collect();
            let guess = suggest(word, known.iter().copied());
            let stop = if guess.is_empty() { "." } else { "" };
            let known = known.join(", ");
            return format!("unknown {ours} `{word}`{guess}{stop} The {ours}s here are: {known}");
        }
    }
    PLAIN_WORDS.iter().fold(message, |message, (theirs, ours)| message.replace(theirs, ours))
}

/// What is wrong with a line that may look right in an editor.
fn unseen_cause(line: &str) -> &'static str {
    if line.trim_start_matches(' ').starts_with('\t') {
        " (indent with spaces, not tabs)"
    } else if line.contains('\u{a0}') {
        " (the line holds a no-break space; use a plain one)"
    } else if line.starts_with("```") {
        " (remove the Markdown fence)"
    } else {
        ""
    }
}
