//! The wording that build and link logs share.

use zesim_spirv::demangle;

/// A name in backticks. A mangled one is given both ways, for people and for `grep`.
pub(super) fn quoted(name: &str) -> String {
    match demangle(name) {
        plain if plain == name => format!("`{name}`"),
        plain => format!("`{plain}` ({name})"),
    }
}

pub(super) fn errors(problems: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    problems.into_iter().map(|problem| format!("error: {problem}\n")).collect()
}
