//! Explains what keeps a symbol in a link.

use super::{LinkError, LinkInput, LinkOptions, Place, merge, resolve};
use crate::name_search::is_called;

/// One step on the way from a kernel or an export to a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChainLink {
    /// The mangled name of a function or variable.
    pub name: String,
    pub input: String,
}

/// The shortest chain of uses that keeps `symbol` in a link, ending at the symbol itself, or
/// `None` if nothing reaches it. The name may be mangled or demangled, with or without parameters.
pub fn why_kept(
    inputs: &[LinkInput],
    options: LinkOptions,
    symbol: &str,
) -> Result<Option<Vec<ChainLink>>, LinkError> {
    let (symbols, _) = resolve::resolve(inputs, options)?;
    let merged = merge::merge(inputs, &symbols, options);
    let paths = merged.graph.shortest_paths();
    let step = |place: Place| {
        let input = inputs[place.input];
        ChainLink { name: input.module.label(place.id), input: input.name.to_owned() }
    };
    let mut reached = paths.reached().filter_map(|id| Some((id, merged.graph.origin(id)?)));
    Ok(reached.find(|&(_, place)| is_called(&step(place).name, symbol)).map(|(id, _)| {
        let path = paths.path_to(id).into_iter().filter_map(|id| merged.graph.origin(id));
        let mut chain: Vec<ChainLink> = path.map(step).collect();
        chain.dedup();
        chain
    }))
}
