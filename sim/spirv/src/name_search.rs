//! Finds the symbols that a user means by a name.

use crate::demangle;
use std::collections::BTreeSet;

/// The `names` that are called `asked`, or else those of which it is a part.
pub fn meant_by<'a>(asked: &str, names: &'a BTreeSet<String>) -> Vec<&'a str> {
    let all = || names.iter().map(String::as_str);
    let called: Vec<_> = all().filter(|name| is_called(name, asked)).collect();
    if !called.is_empty() {
        return called;
    }
    all().filter(|name| name.contains(asked) || demangle(name).contains(asked)).collect()
}

/// As stored, demangled, or without its parameters.
pub fn is_called(name: &str, asked: &str) -> bool {
    name == asked || demangle(name) == asked || base_name(name) == asked
}

/// The demangled name without its parameters.
pub(crate) fn base_name(name: &str) -> String {
    let plain = demangle(name);
    plain.split('(').next().unwrap_or(&plain).to_owned()
}
