//! Checks that know the path of the key at fault.

/// The path of a key, and what is wrong there.
pub(super) type Checked = Result<(), (String, String)>;

pub(super) fn require(holds: bool, key: &str, problem: impl Into<String>) -> Checked {
    if holds { Ok(()) } else { Err((key.to_owned(), problem.into())) }
}

pub(super) fn within(outer: impl std::fmt::Display, checked: Checked) -> Checked {
    checked.map_err(|(key, problem)| (format!("{outer}.{key}"), problem))
}

pub(super) fn each<T>(key: &str, items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| within(format_args!("{key}.{index}"), check(item)))
}

pub(super) fn valid<T>(key: &str, result: Result<T, String>) -> Result<T, (String, String)> {
    result.map_err(|problem| (key.to_owned(), problem))
}
