//! Which memory code can reach, so that a launch may leave the rest unwatched.

use rustc_hash::FxHashMap;
use zesim_contract::context::{ARGUMENT_RANGES, ARGUMENTS};
use zesim_contract::{ArgumentRange, Provenance, Space, Survey};

use crate::ir::{Function, Op, Value};

/// For each access through a pointer among the kernel's arguments, the index of that one's range.
pub(super) type Ranges = FxHashMap<Value, usize>;

pub(super) fn add(survey: &mut Survey, function: &Function) -> Ranges {
    let mut ranges = Ranges::default();
    survey.unset_variables.extend(function.tables.unset_variables.iter().cloned());
    for &value in function.blocks.iter().flat_map(|block| &block.insts) {
        let calls_unknown = matches!(function[value].op, Op::CallCode { .. });
        survey.writes_anywhere |= calls_unknown;
        survey.has_atomics |= calls_unknown;
        let Some(access) = function.marker(value).map(|marker| &marker.access) else { continue };
        let writes = access.kind.writes();
        survey.has_atomics |= access.is_atomic;
        let range = match (&access.provenance, function[function[value].args[2]].op) {
            (Provenance::Object(_), _) => continue,
            (Provenance::Argument, Op::Field { offset, .. }) if function.tables.is_kernel => {
                let range = ArgumentRange { offset: (offset - ARGUMENTS) as u64, writes };
                index_of(&mut survey.argument_ranges, range)
            }
            _ => None,
        };
        let may_be_global = matches!(access.space, None | Some(Space::Global));
        survey.writes_anywhere |= writes && may_be_global && range.is_none();
        ranges.extend(range.map(|range| (value, range)));
    }
    ranges
}

fn index_of(all: &mut Vec<ArgumentRange>, range: ArgumentRange) -> Option<usize> {
    all.iter().position(|&known| known == range).or_else(|| {
        (all.len() < ARGUMENT_RANGES).then(|| all.push(range))?;
        Some(all.len() - 1)
    })
}
