//! Where the pointers that a function merges come from.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use spirv::Op;

use super::instruction::{Id, Instruction};

/// A pointer that is made from more values than this loses its origin.
const MOST_VALUES: usize = 256;

/// What one function's instructions tell, before any is lowered.
#[derive(Default)]
pub(crate) struct Walks {
    /// For each value that may be a pointer moved, cast or merged, those that it is made from.
    sources: FxHashMap<Id, SmallVec<[Id; 2]>>,
    /// The addresses, as integers, that nothing uses but comparisons.
    compared: FxHashSet<Id>,
}

impl Walks {
    pub(super) fn of<'a>(instructions: impl Iterator<Item = Instruction<'a>> + Clone) -> Self {
        let mut walks = Self::default();
        for Instruction { op, words, .. } in instructions.clone() {
            let &[_, id, first, ..] = words else { continue };
            let sources = match op {
                Op::Phi => words[2..].iter().step_by(2).copied().collect(),
                Op::AccessChain | Op::InBoundsAccessChain => smallvec![first],
                Op::PtrAccessChain | Op::InBoundsPtrAccessChain => smallvec![first],
                Op::Bitcast | Op::CopyObject => smallvec![first],
                Op::PtrCastToGeneric | Op::GenericCastToPtr => smallvec![first],
                _ => {
                    walks.compared.extend((op == Op::ConvertPtrToU).then_some(id));
                    continue;
                }
            };
            walks.sources.insert(id, sources);
        }
        // A literal that looks like one of them only costs speed.
        let compares =
            |op| op == Op::ConvertPtrToU || (Op::IEqual..=Op::SLessThanEqual).contains(&op);
        for word in instructions.filter(|it| !compares(it.op)).flat_map(|it| it.words) {
            walks.compared.remove(word);
        }
        walks
    }

    pub(crate) fn is_only_compared(&self, id: Id) -> bool {
        self.compared.contains(&id)
    }

    pub(crate) fn has_one_root(&self, id: Id) -> bool {
        let (mut seen, mut pending, mut roots) = (FxHashSet::default(), vec![id], 0);
        while let Some(id) = pending.pop().filter(|_| seen.len() < MOST_VALUES) {
            match self.sources.get(&id) {
                _ if !seen.insert(id) => {}
                Some(sources) => pending.extend(sources),
                None => roots += 1,
            }
        }
        roots == 1 && seen.len() < MOST_VALUES
    }
}
