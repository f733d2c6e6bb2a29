//! Loops that may be waiting for another work-item of their own group.
//!
//! Lanes that leave a loop normally wait for the rest. One that has just taken a lock must not, or
//! it would never give the lock back. So the code up to the release is made a part of the loop, by
//! an edge back to the header that is never taken.

use std::cmp::Reverse;
use std::mem::offset_of;

use rustc_hash::FxHashSet;
use zesim_contract::{Barrier, Context};

use crate::ir::{Block, Builder, End, Flow, Function, IntCC, Nest, Op, Value};

fn is_shared(function: &Function, value: Value) -> bool {
    let marker = function[value].args.first().and_then(|&access| function.marker(access));
    marker.is_some_and(|marker| marker.access.is_atomic || marker.access.is_volatile)
}

fn releases(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Store { .. } | Op::Atomic(_)) && is_shared(function, value)
}

fn needs_all_lanes(op: Op) -> bool {
    matches!(op, Op::Ballot | Op::Mask | Op::Shuffle | Op::Fold(..))
        || op.cut_place().is_some()
        || matches!(op, Op::Barrier(kind, _) if kind != Barrier::Fence)
}

/// For each loop, whether it looks at what an atomic or volatile access has read.
pub(super) fn waiting_loops(function: &Function, nest: &Nest) -> Vec<bool> {
    let mut waits = vec![false; nest.loops.len()];
    for block in nest.blocks() {
        let Some(id) = nest.loop_of[block] else { continue };
        let data = &function.blocks[block];
        let passed = data.end.edges().iter().flat_map(|edge| &edge.args);
        let mut used = data.insts.iter().flat_map(|&value| &function[value].args).chain(passed);
        waits[id] |= used.any(|&value| {
            matches!(function[value].op, Op::Load { .. } | Op::Atomic(_))
                && is_shared(function, value)
        });
    }
    waits
}

pub(super) fn enclose_critical_sections(function: &mut Function) {
    if !function.tables.markers.iter().any(|it| it.access.is_atomic || it.access.is_volatile) {
        return;
    }
    let flow = Flow::new(function);
    let nest = Nest::new(&flow);
    let waits = waiting_loops(function, &nest);
    let mut sections = Vec::new();
    for waiting in (0..waits.len()).filter(|&id| waits[id]) {
        let header = nest.loops[waiting].header;
        for block in nest.blocks().filter(|&block| flow.dominates(header, block)) {
            if let Some(left) = nest.left_loop(header, block)
                && nest.loops[left].parent == nest.loop_of[block]
                && let Some(release) = last_release(function, block)
                && has_plain_way(function, &flow, &nest, left, block)
            {
                sections.push((block, release, nest.loops[left].header));
            }
        }
    }
    // A block's edges go to the latest header first, so that its loop lies inside the others.
    sections.sort_by_key(|&(block, _, header)| (block, Reverse(nest.step_of[header])));
    sections.dedup();
    let mut builder = Builder::new(std::mem::take(function));
    for of_block in sections.chunk_by(|x, y| x.0 == y.0) {
        let (block, release, _) = of_block[0];
        let data = &mut builder.func.blocks[block];
        let (insts, end) = (data.insts.split_off(release + 1), std::mem::take(&mut data.end));
        let place = data.place.clone();
        builder.switch_to_block(block);
        for &(_, _, header) in of_block {
            let (after, dimensions) =
                (builder.create_block(), builder.field(offset_of!(Context, dimensions)));
            let never = builder.compare_imm(IntCC::Equal, dimensions, 0);
            let unchanged = builder.block_params(header).to_vec();
            builder.brif(never, header, &unchanged, after, &[]);
            builder.switch_to_block(after);
            builder.func.blocks[after].place = place.clone();
        }
        let last = builder.current_block();
        (builder.func.blocks[last].insts, builder.func.blocks[last].end) = (insts, end);
    }
    *function = builder.func;
}

/// The index of the block's last release before anything that lanes must do together.
fn last_release(function: &Function, block: Block) -> Option<usize> {
    let data = &function.blocks[block];
    let plain = data.insts.iter().take_while(|&&value| !needs_all_lanes(function[value].op));
    let last = plain.enumerate().filter(|&(_, &value)| releases(function, value)).last()?.0;
    (!matches!(data.end, End::Trap)).then_some(last)
}

/// Whether lanes need not do anything together between a loop and a block after it.
fn has_plain_way(function: &Function, flow: &Flow, nest: &Nest, left: usize, to: Block) -> bool {
    let inside = nest.loops[left].enter..nest.loops[left].repeat;
    let (mut seen, mut pending) = (FxHashSet::default(), flow.predecessors[to].to_vec());
    while let Some(block) = pending.pop() {
        if !inside.contains(&nest.step_of[block]) && seen.insert(block) {
            if function.blocks[block].insts.iter().any(|&it| needs_all_lanes(function[it].op)) {
                return false;
            }
            pending.extend(&flow.predecessors[block]);
        }
    }
    true
}
