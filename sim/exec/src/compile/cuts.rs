//! The order in which waiting work-items go on, and the cuts that we add to the kernel's own.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Inst, InstBuilder};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::divergence::Divergence;
use super::flow::Flow;
use crate::lower::declare;
use crate::lower::ir::{Body, Cut, Pseudo, Scope};

/// A block is compiled once for each region that it is in, but for no more than this many.
const COPIES: usize = 4;

pub(super) fn cuts_in(body: &Body, block: Block) -> impl Iterator<Item = Inst> {
    body.function.layout.block_insts(block).filter(|&inst| body.cut(inst).is_some())
}

/// Adds the cuts that the schedule needs, and returns all in the order of their priority.
///
/// The work-items of a sub-group that wait at the earliest cut go first, so they meet again as soon
/// as they can. For that, all of a loop comes before whatever follows it.
pub(super) fn arrange(body: &mut Body, flow: &mut Flow, divergence: &Divergence) -> Vec<Inst> {
    let mut loops = LoopAnalysis::new();
    loops.compute(&body.function, &flow.cfg, &flow.dominators);
    let around = |block| {
        std::iter::successors(loops.innermost_loop(block), |&inner| loops.loop_parent(inner))
    };
    let divergent_loops: FxHashSet<Loop> = (flow.blocks.iter().copied())
        .filter(|&block| divergence.is_divergent(block))
        .filter(|&block| {
            cuts_in(body, block)
                .any(|inst| body.cut(inst).is_some_and(|cut| cut.scope == Scope::SubGroup))
        })
        .flat_map(around)
        .collect();
    // No work-item may start the next turn of such a loop while others are still in this one.
    let turns: FxHashSet<Inst> = divergent_loops
        .iter()
        .map(|&it| insert(body, loops.loop_header(it), Scope::SubGroup))
        .collect();
    limit_copies(body, flow);
    flow.find_ends(body);

    let mut rank = SecondaryMap::<Block, usize>::new();
    flow.blocks.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
    let mut cuts = Vec::new();
    for &block in &flow.blocks {
        for inst in cuts_in(body, block) {
            let mut key: Vec<usize> = around(block).map(|it| rank[loops.loop_header(it)]).collect();
            key.reverse();
            key.push(if turns.contains(&inst) { usize::MAX } else { rank[block] });
            cuts.push((key, inst));
        }
    }
    cuts.sort_by(|a, b| a.0.cmp(&b.0));
    cuts.into_iter().map(|(_, inst)| inst).collect()
}

fn insert(body: &mut Body, block: Block, scope: Scope) -> Inst {
    let callee = declare(&mut body.function, &[]);
    body.pseudos.push(Pseudo::Cut(Cut { scope, collective: None, place: None }));
    FuncCursor::new(&mut body.function).at_first_insertion_point(block).ins().call(callee, &[])
}

/// Starts a new region wherever too many flow together. Edges that close a loop are not followed:
/// they add only the few regions that reach the loop's end.
fn limit_copies(body: &mut Body, flow: &Flow) {
    // For each block, the blocks whose last cut starts a region that leaves it.
    let mut leaving = SecondaryMap::<Block, SmallVec<[Block; COPIES]>>::new();
    for &block in &flow.blocks {
        let entering =
            flow.cfg.pred_iter(block).flat_map(|from| leaving[from.block].iter().copied());
        let mut regions: SmallVec<_> = entering.collect();
        regions.sort_unstable();
        regions.dedup();
        if regions.len() > COPIES {
            insert(body, block, Scope::SubGroup);
        }
        let starts_anew = regions.is_empty() || cuts_in(body, block).next().is_some();
        leaving[block] = if starts_anew { smallvec![block] } else { regions };
    }
}
