//! Says why a member was taken, and warns when kernels were not.

use super::{Candidate, Reason, Selected, Selection, Side, symbols_of};
use crate::Printable;
use crate::error::Result;
use std::collections::BTreeSet;
use zesim_spirv::{demangle, is_called};

/// A warning for each candidate with a kernel that the link will lack, or with wrapped images:
/// no symbol ever needs those, so whoever put them in a library has lost them.
pub(super) fn warnings(candidates: &[Candidate], selected: &[Selected]) -> Result<Vec<String>> {
    let mut left_out = Vec::new();
    let givers: BTreeSet<_> = selected.iter().map(|selected| selected.candidate).collect();
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.taken.is_none() && !candidate.images.is_empty() {
            left_out.push((candidate, candidate.device.kernels.clone()));
        } else if !givers.contains(&index) {
            // Another target's code must not fail this link, even if it is damaged.
            left_out
                .push((candidate, symbols_of(&candidate.other_images).unwrap_or_default().kernels));
        }
    }
    left_out.retain(|(candidate, kernels)| !kernels.is_empty() || has_wrapped(candidate));
    if left_out.is_empty() {
        return Ok(Vec::new());
    }
    let linked = symbols_of(selected.iter().map(|selected| &selected.image))?.kernels;
    let warning = |(candidate, mut kernels): (&Candidate, Vec<String>)| {
        kernels.retain(|kernel| linked.binary_search(kernel).is_err());
        (!kernels.is_empty() || has_wrapped(candidate)).then(|| warning(candidate, &kernels))
    };
    Ok(left_out.into_iter().filter_map(warning).collect())
}

fn has_wrapped(candidate: &Candidate) -> bool {
    candidate.images.iter().any(|image| image.is_wrapped)
}

fn warning(candidate: &Candidate, kernels: &[String]) -> String {
    let names: Vec<_> = kernels.iter().map(|name| quoted(name)).collect();
    let lost = match &names[..] {
        [] => "wrapped device code".to_owned(),
        [only] => format!("kernel {only}"),
        _ => format!("kernels {}", names.join(", ")),
    };
    let origin = &candidate.origin;
    if candidate.images.is_empty() {
        let targets: BTreeSet<_> =
            candidate.other_images.iter().map(|image| image.target.to_string()).collect();
        let targets = Vec::from_iter(targets).join(", ");
        return format!(
            "{origin} is left out with its {lost}, because it only has code for {targets}; \
             to keep it, compile it for this link's target"
        );
    }
    format!(
        "{origin} is left out with its {lost}, because no host or device symbol needs it; \
         to keep it, pass --whole-archive or name the object as an input"
    )
}

/// The name as stored, and as written in the source if that differs.
fn quoted(name: &str) -> String {
    match demangle(name) {
        plain if plain == name => format!("`{}`", Printable(name)),
        plain => format!("`{}` ({})", Printable(&plain), Printable(name)),
    }
}

impl Selection {
    /// Explains, one step a line, why the link has or lacks a symbol or an archive member. `None`
    /// if no input has a definition or a member of that name.
    pub fn why(&self, asked: &str) -> Option<String> {
        let mut lines = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate() {
            if candidate.origin.member() == Some(asked) || candidate.origin.to_string() == asked {
                lines.extend(self.reasons(index));
            } else if let Some(symbol) = self.definitions(index).find(|name| is_called(name, asked))
            {
                lines.push(format!("{} is defined in {}", quoted(&symbol), candidate.origin));
                lines.extend(self.reasons(index).into_iter().map(|line| format!("  {line}")));
            }
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Every name that [`Selection::why`] can explain.
    pub fn names(&self) -> BTreeSet<String> {
        let members = self.candidates.iter().filter_map(|candidate| candidate.origin.member());
        let defined = (0..self.candidates.len()).flat_map(|candidate| self.definitions(candidate));
        defined.chain(members.map(str::to_owned)).collect()
    }

    fn definitions(&self, candidate: usize) -> impl Iterator<Item = String> {
        let first = self.images.partition_point(|selected| selected.candidate < candidate);
        let images =
            self.images[first..].iter().take_while(|selected| selected.candidate == candidate);
        let linked = symbols_of(images.map(|selected| &selected.image)).unwrap_or_default();
        let candidate = &self.candidates[candidate];
        let listed = candidate.definitions(Side::Device).chain(candidate.definitions(Side::Host));
        linked.kernels.into_iter().chain(linked.exports).chain(listed.map(str::to_owned))
    }

    /// The chain from a candidate back to something that the user named.
    fn reasons(&self, index: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let mut next = Some(index);
        while let Some(candidate) = next.take().map(|index| &self.candidates[index]) {
            let reason = match &candidate.taken {
                None => "is left out, because no host or device symbol needs it".to_owned(),
                Some(Reason::Named) => "is an input".to_owned(),
                Some(Reason::WholeArchive) => "is taken by --whole-archive".to_owned(),
                Some(Reason::Undefined(symbol)) => format!("is taken by -u {symbol}"),
                Some(Reason::Needed { by, symbol, side }) => {
                    next = Some(*by);
                    let code = match side {
                        Side::Host => "host",
                        Side::Device => "device",
                    };
                    let (by, symbol) = (&self.candidates[*by].origin, quoted(symbol));
                    format!("is taken because the {code} code of {by} needs {symbol}")
                }
            };
            lines.push(format!("{} {reason}", candidate.origin));
        }
        lines
    }
}
