//! Spells out short loops, and takes loads out of loops that cannot change what they read.

use rustc_hash::{FxHashMap, FxHashSet};
use zesim_contract::Space;

use crate::ir::{Binary, Block, Builder, Edge, End, Flow, Function, Nest, Op, Step, Value, Values};

const TURNS: usize = 32;
/// The instructions that one loop may become, and that all of a function's may.
const LOOP_SIZE: usize = 320;
const FUNCTION_GROWTH: usize = 2000;

/// The parameter that a value is a constant away from, and that constant.
fn stepped(function: &Function, value: Value) -> (Value, u64) {
    let inst = &function[value];
    let step = (inst.op == Op::Binary(Binary::Add)).then(|| function.constant(inst.args[1]));
    step.flatten().map_or((value, 0), |step| (inst.args[0], step))
}

/// A loop of one block, which takes a known number of turns.
struct Counted {
    entry: Edge,
    /// The index of the edge that leads back.
    back: usize,
    turns: usize,
}

fn counted(function: &Function, flow: &Flow, block: Block) -> Option<Counted> {
    let data = &function.blocks[block];
    let End::Branch(condition, edges) = &data.end else { return None };
    let back = edges.iter().position(|edge| edge.to == block)?;
    let End::Jump(entry) = &function.blocks[flow.dominator[block]].end else { return None };
    let (Op::Compare(comparison), &[x, limit]) =
        (function[*condition].op, &function[*condition].args[..])
    else {
        return None;
    };
    let ((counter, ahead), ty) = (stepped(function, x), function[x].ty);
    let index = data.params.iter().position(|&param| param == counter)?;
    let (next, step) = stepped(function, edges[back].args[index]);
    (next == counter && flow.predecessors[block].len() == 2 && edges[1 - back].to != block)
        .then_some(())?;
    let (start, limit) = (function.constant(entry.args[index])?, function.constant(limit)?);
    let is_last = |&turn: &usize| {
        let x = start.wrapping_add(step.wrapping_mul(turn as u64)).wrapping_add(ahead);
        comparison.holds(ty, x & ty.all_ones(), limit) != (back == 0)
    };
    Some(Counted { entry: entry.clone(), back, turns: (0..TURNS).find(is_last)? + 1 })
}

/// Returns whether anything has changed.
pub(super) fn spell_out(function: &mut Function) -> bool {
    let (flow, mut room) = (Flow::new(function), FUNCTION_GROWTH);
    let mut out = Builder::new(std::mem::take(function));
    let mut last_values = FxHashMap::default();
    for &block in &flow.order[1..] {
        let Some(Counted { entry, back, turns }) = counted(&out.func, &flow, block) else {
            continue;
        };
        let ops = || out.func.blocks[block].insts.iter().map(|&it| out.func[it].op);
        let is_plain = |op: Op| !op.has_effect() || matches!(op, Op::Access(_) | Op::Store { .. });
        let size = turns * ops().len();
        // Arithmetic alone gains little, since a bundle has enough of it to hide the counting.
        if size > LOOP_SIZE.min(room) || !ops().all(is_plain) || !ops().any(|op| op.has_effect()) {
            continue;
        }
        room -= size;
        let data = std::mem::take(&mut out.func.blocks[block]);
        out.switch_to_block(block);
        let (mut passed, mut renamed) = (entry.args, FxHashMap::<Value, Value>::default());
        let rename = |renamed: &FxHashMap<Value, Value>, values: &[Value]| -> Values {
            values.iter().map(|value| *renamed.get(value).unwrap_or(value)).collect()
        };
        for _ in 0..turns {
            renamed.extend(data.params.iter().copied().zip(passed));
            for &value in &data.insts {
                let (inst, args) = (&out.func[value], rename(&renamed, &out.func[value].args));
                let copy = out.emit(inst.op, inst.ty, &args);
                renamed.insert(value, copy);
            }
            passed = rename(&renamed, &data.end.edges()[back].args);
        }
        out.end(End::Jump(data.end.edges()[1 - back].clone()));
        out.func.blocks[flow.dominator[block]].end =
            End::Jump(Edge { to: block, args: Values::new() });
        last_values.extend(renamed);
    }
    *function = out.func;
    // A loop's last value may be one that an earlier loop has left.
    let last = |value| std::iter::successors(Some(value), |it| last_values.get(it).copied()).last();
    function.replace_uses(|value| last(value).unwrap_or(value));
    !last_values.is_empty()
}

/// Returns whether anything has changed.
pub(super) fn hoist_loads(function: &mut Function) -> bool {
    let flow = Flow::new(function);
    let (nest, mut has_changed) = (Nest::new(&flow), false);
    for found in nest.loops.iter().filter(|it| it.repeat - it.enter <= TURNS) {
        let blocks = nest.steps[found.enter..found.repeat].iter();
        let blocks: Vec<Block> = blocks
            .filter_map(|it| if let Step::Block(it) = it { Some(*it) } else { None })
            .collect();
        let before = flow.dominator[found.header];
        if matches!(function.blocks[before].end, End::Jump(_))
            && is_counted(function, found.header, &blocks)
        {
            let fixed = fixed_loads(function, found.header, &blocks);
            function.blocks[found.header].insts.retain(|value| !fixed.contains(value));
            has_changed |= !fixed.is_empty();
            function.blocks[before].insts.extend(fixed);
        }
    }
    has_changed
}

/// Any other loop may be waiting for another work-group to change what it reads.
fn is_counted(function: &Function, header: Block, blocks: &[Block]) -> bool {
    let params = &function.blocks[header].params;
    blocks.iter().any(|&block| {
        let End::Branch(condition, edges) = &function.blocks[block].end else { return false };
        let Some(back) = edges.iter().find(|edge| edge.to == header) else { return false };
        let counts = |&operand: &Value| {
            let counter = stepped(function, operand).0;
            let index = params.iter().position(|&param| param == counter);
            index.is_some_and(
                |index| matches!(stepped(function, back.args[index]), (it, 1..) if it == counter),
            )
        };
        matches!(function[*condition].op, Op::Compare(_))
            && function[*condition].args.iter().any(counts)
    })
}

/// The header's accesses, and their loads, that give the same in every turn.
fn fixed_loads(function: &Function, header: Block, blocks: &[Block]) -> Vec<Value> {
    let all = blocks.iter().map(|&block| &function.blocks[block]);
    let mut changing: FxHashSet<Value> =
        all.flat_map(|it| it.params.iter().chain(&it.insts)).copied().collect();
    let mut written = Vec::new();
    for &value in &changing {
        match (function.marker(value), function[value].op) {
            (Some(marker), _) if marker.access.is_atomic || marker.access.is_volatile => {
                return Vec::new();
            }
            (Some(marker), _) => {
                written.extend(marker.access.kind.writes().then_some(marker.access.space))
            }
            (None, Op::Store { .. }) => written
                .push(function.marker(function[value].args[0]).and_then(|it| it.access.space)),
            (None, op) if op.has_effect() => return Vec::new(),
            _ => {}
        }
    }
    // A pointer to constant memory may lead to what another argument writes.
    let kind = |space: Option<Space>| {
        space.map(|it| if it == Space::Constant { Space::Global } else { it })
    };
    let stays = |space| {
        written.iter().all(|&other| kind(space).zip(kind(other)).is_some_and(|(x, y)| x != y))
    };
    let mut fixed = Vec::new();
    for &value in &function.blocks[header].insts {
        let is_read = match function.marker(value) {
            Some(marker) => stays(marker.access.space),
            None => {
                matches!(function[value].op, Op::Load { .. })
                    && fixed.contains(&function[value].args[0])
            }
        };
        if is_read && !function[value].args.iter().any(|arg| changing.contains(arg)) {
            changing.remove(&value);
            fixed.push(value);
        }
    }
    fixed
}
