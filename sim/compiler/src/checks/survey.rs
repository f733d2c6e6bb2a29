//! Which memory code can reach, so that a launch may leave the rest unwatched.

use rustc_hash::FxHashMap;
use zesim_contract::context::{ARGUMENTS, LOCAL_RANGE};
use zesim_contract::{Access, ArgumentRange, Provenance, Space, Survey};

use crate::ir::{Function, Op};

/// For each access through a pointer among the kernel's arguments, the index of that one's range.
#[derive(Default)]
pub(super) struct Ranges(FxHashMap<u32, usize>);

impl Ranges {
    pub(super) fn of(&self, access: &Access) -> Option<usize> {
        self.0.get(&access.number).copied()
    }
}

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
        ranges.0.extend(range.map(|range| (access.number, range)));
    }
    ranges
}

fn index_of(all: &mut Vec<ArgumentRange>, range: ArgumentRange) -> Option<usize> {
    all.iter().position(|&known| known == range).or_else(|| {
        (all.len() < LOCAL_RANGE).then(|| all.push(range))?;
        Some(all.len() - 1)
    })
}
