//! Says why a member was taken, and warns when kernels were not.

use super::{Reason, Selected, Selection, Side, Unit, symbols_of};
use crate::error::Result;
use crate::image::Printable;
use std::collections::BTreeSet;
use zesim_spirv::demangle;

/// A warning for each unit with a kernel that the link will lack.
pub(super) fn warnings(units: &[Unit], selected: &[Selected]) -> Result<Vec<String>> {
    let mut left_out = Vec::new();
    let givers: BTreeSet<_> = selected.iter().map(|selected| selected.unit).collect();
    for (index, unit) in units.iter().enumerate() {
        if unit.taken.is_none() && !unit.images.is_empty() {
            left_out.push((unit, unit.device.kernels.clone()));
        } else if !givers.contains(&index) {
            // Another target's code must not fail this link, even if it is damaged.
            left_out.push((unit, symbols_of(&unit.other_images).unwrap_or_default().kernels));
        }
    }
    left_out.retain(|(_, kernels)| !kernels.is_empty());
    if left_out.is_empty() {
        return Ok(Vec::new());
    }
    let linked = symbols_of(selected.iter().map(|selected| &selected.image))?.kernels;
    let warning = |(unit, mut kernels): (&Unit, Vec<String>)| {
        kernels.retain(|kernel| linked.binary_search(kernel).is_err());
        (!kernels.is_empty()).then(|| warning(unit, &kernels))
    };
    Ok(left_out.into_iter().filter_map(warning).collect())
}

fn warning(unit: &Unit, kernels: &[String]) -> String {
    let names: Vec<_> = kernels.iter().map(|name| quoted(name)).collect();
    let noun = if names.len() == 1 { "kernel" } else { "kernels" };
    let (origin, names) = (&unit.origin, names.join(", "));
    if unit.images.is_empty() {
        let targets: BTreeSet<_> =
            unit.other_images.iter().map(|image| image.target.to_string()).collect();
        let targets = Vec::from_iter(targets).join(", ");
        return format!(
            "{origin} is left out with its {noun} {names}, because it only has code for {targets}; \
             to keep it, compile it for this link's target"
        );
    }
    format!(
        "{origin} is left out with its {noun} {names}, because no host or device symbol needs it; \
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

/// Whether the user means `symbol` by `asked`: as stored, demangled, or without its parameters.
fn is_meant(symbol: &str, asked: &str) -> bool {
    symbol == asked || {
        let plain = demangle(symbol);
        plain == asked || plain.split_once('(').is_some_and(|(name, _)| name == asked)
    }
}

impl Selection {
    /// Explains, one step a line, why the link has or lacks a symbol or an archive member. `None`
    /// if no input has a definition or a member of that name.
    pub fn why(&self, asked: &str) -> Option<String> {
        let mut lines = Vec::new();
        for (index, unit) in self.units.iter().enumerate() {
            if unit.origin.member() == Some(asked) || unit.origin.to_string() == asked {
                lines.extend(self.reasons(index));
            } else if let Some(symbol) = self.definition(index, asked) {
                lines.push(format!("{} is defined in {}", quoted(&symbol), unit.origin));
                lines.extend(self.reasons(index).into_iter().map(|line| format!("  {line}")));
            }
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn definition(&self, unit: usize, asked: &str) -> Option<String> {
        let first = self.images.partition_point(|selected| selected.unit < unit);
        let images = self.images[first..].iter().take_while(|selected| selected.unit == unit);
        let linked = symbols_of(images.map(|selected| &selected.image)).unwrap_or_default();
        let unit = &self.units[unit];
        let linked = linked.kernels.iter().chain(&linked.exports).map(String::as_str);
        let mut names =
            linked.chain(unit.definitions(Side::Device)).chain(unit.definitions(Side::Host));
        names.find(|name| is_meant(name, asked)).map(str::to_owned)
    }

    /// The chain from a unit back to something that the user named.
    fn reasons(&self, index: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let mut next = Some(index);
        while let Some(unit) = next.take().map(|index| &self.units[index]) {
            let reason = match &unit.taken {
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
                    let (by, symbol) = (&self.units[*by].origin, quoted(symbol));
                    format!("is taken because the {code} code of {by} needs {symbol}")
                }
            };
            lines.push(format!("{} {reason}", unit.origin));
        }
        lines
    }
}
