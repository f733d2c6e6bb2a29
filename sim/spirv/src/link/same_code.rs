//! Decides whether two kernels are copies of one source.
//!
//! They are if they, and all that they reach, have the same instructions and decorations under
//! other ids. Debug information does not count.

use crate::grammar::{self, ExtendedSet};
use crate::instruction::string_bytes;
use crate::{Id, Instruction, Kernel, Linkage, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Decoration;
use std::ops::Range;

pub(super) fn are_same(modules: [&Module; 2], kernels: [Kernel; 2]) -> bool {
    let functions = kernels.map(|kernel| kernel.function);
    let mut walk = Walk {
        modules,
        seen: FxHashSet::from_iter([functions]),
        pending: vec![functions],
        partners: Default::default(),
    };
    if !walk.agree_on(functions, execution_modes) {
        return false;
    }
    while let Some(ids) = walk.pending.pop() {
        if !walk.are_alike(ids) {
            return false;
        }
    }
    true
}

/// Runs of words in one module.
type Spans = Vec<Range<usize>>;

struct Walk<'a> {
    modules: [&'a Module; 2],
    /// Pairs of ids that are taken to be alike until a difference shows.
    seen: FxHashSet<[Id; 2]>,
    pending: Vec<[Id; 2]>,
    /// For each side, the other's id of each value and variable.
    partners: [FxHashMap<Id, Id>; 2],
}

impl Walk<'_> {
    fn are_alike(&mut self, ids: [Id; 2]) -> bool {
        let sides = [0, 1].map(|side| (self.modules[side], ids[side]));
        let symbols = sides.map(|(module, id)| module.symbol(id));
        let [left, right] = symbols.map(|symbol| symbol.map(|symbol| symbol.name));
        // Both will be bound to the one definition of the name.
        if symbols.iter().flatten().any(|symbol| symbol.linkage == Linkage::Import) {
            return left == right;
        }
        // Two equal types may stand for one, but two equal variables may not.
        let is_object = |(module, id): (&Module, Id)| {
            module.is_local(id) || grammar::is_variable(module.defined(id).op())
        };
        let mut is_paired = |side: usize| {
            *self.partners[side].entry(ids[side]).or_insert(ids[1 - side]) == ids[1 - side]
        };
        if sides.into_iter().any(is_object) && !(is_paired(0) && is_paired(1)) {
            return false;
        }
        left == right && self.agree_on(ids, decorations) && self.agree_on(ids, definition)
    }

    /// Whether the literals in the `part` of both ids agree. The ids in it become pending.
    fn agree_on(&mut self, ids: [Id; 2], part: fn(&Module, Id) -> Spans) -> bool {
        let [left, right] = self.modules;
        let (ours, theirs) = (part(left, ids[0]), part(right, ids[1]));
        if !ours.iter().map(Range::len).eq(theirs.iter().map(Range::len)) {
            return false;
        }
        ours.into_iter().flatten().zip(theirs.into_iter().flatten()).all(|(ours, theirs)| {
            let words = [left.words[ours], right.words[theirs]];
            match (left.is_id(ours), right.is_id(theirs)) {
                (true, true) => {
                    self.pending.extend(self.seen.insert(words).then_some(words));
                    true
                }
                (ours, theirs) => ours == theirs && words[0] == words[1],
            }
        })
    }
}

/// Empty for an id inside a function, whose instruction was compared with that function.
fn definition(module: &Module, id: Id) -> Spans {
    match module.function(id) {
        Some(function) => {
            let code = function.instructions().filter(|it| !is_debug_info(module, *it));
            code.map(|instruction| instruction.offset()..instruction.end()).collect()
        }
        None => Vec::from_iter((!module.is_local(id)).then(|| module.extent(module.defined(id)))),
    }
}

fn decorations(module: &Module, id: Id) -> Spans {
    let linkage = Decoration::LinkageAttributes as u32;
    let mut found: Vec<_> = module.annotations(id).filter(|it| it.decoration != linkage).collect();
    found.sort_by_key(|it| (it.member, it.decoration));
    // After the target, which may be a decoration group.
    found.iter().map(|it| it.instruction.offset() + 2..it.instruction.end()).collect()
}

fn execution_modes(module: &Module, function: Id) -> Spans {
    let is_mode = |it: &Instruction| matches!(it.op(), Op::ExecutionMode | Op::ExecutionModeId);
    let mut modes: Vec<_> =
        module.globals().filter(|it| is_mode(it) && it.operands()[0] == function).collect();
    modes.sort_by_key(|mode| mode.operands()[1]);
    modes.iter().map(|mode| mode.offset()..mode.end()).collect()
}

fn is_debug_info(module: &Module, instruction: Instruction) -> bool {
    let set = || string_bytes(module.defined(instruction.operands()[0]).operands());
    matches!(instruction.op(), Op::Line | Op::NoLine | Op::Nop)
        || (grammar::is_extended(instruction.op()) && ExtendedSet::named(set()).is_debug())
}
