//! Finds the name that a misspelt one was meant to be.

/// The candidate that is fewest edits from `name`, if it is near enough to be a slip.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = (name.len() / 4).clamp(1, 3);
    let distance = |candidate: &str| {
        if candidate.eq_ignore_ascii_case(name) {
            return Some(0);
        }
        // Mangled names are long and mostly alike, so only the part that differs is compared.
        let (left, right) = differing_parts(name, candidate);
        let comparable = left.len().abs_diff(right.len()) <= allowed && left.len() <= 32;
        comparable.then(|| strsim::osa_distance(left, right)).filter(|&edits| edits <= allowed)
    };
    let near = candidates.filter(|&candidate| candidate != name);
    near.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, best)| best)
}

fn differing_parts<'a>(left: &'a str, right: &'a str) -> (&'a str, &'a str) {
    let is_shared = |(a, b): &(u8, u8)| a == b && a.is_ascii();
    let prefix = left.bytes().zip(right.bytes()).take_while(is_shared).count();
    let (left, right) = (&left[prefix..], &right[prefix..]);
    let suffix = left.bytes().rev().zip(right.bytes().rev()).take_while(is_shared).count();
    (&left[..left.len() - suffix], &right[..right.len() - suffix])
}
