//! Replaces variables with the values that they hold, and with parameters where those meet.

use smallvec::SmallVec;

use crate::ir::{Block, Builder, Flow, Function, Op, Value, Variable};

/// Leaves parameters that nothing needs, for pruning to remove.
pub(crate) fn promote(function: &mut Function, flow: &Flow) {
    if function.variables.is_empty() {
        return;
    }
    let merged = add_parameters(function, flow);
    let mut builder = Builder::new(std::mem::take(function));
    let variables = std::mem::take(&mut builder.func.variables);
    let mut current: Vec<Value> = variables.iter().map(|&(ty, _)| builder.number(ty, 0)).collect();
    *function = builder.func;

    let mut aliases: Vec<Value> = (0..function.insts.len() as u32).map(Value).collect();
    let mut undo: Vec<(Variable, Value)> = Vec::new();
    // Each block comes with the length that the undo log had after its dominator.
    let mut pending = vec![(Block(0), 0)];
    while let Some((block, mark)) = pending.pop() {
        undo.drain(mark..).rev().for_each(|(variable, old)| current[variable] = old);
        let mut set = |current: &mut Vec<Value>, variable: Variable, value| {
            undo.push((variable, std::mem::replace(&mut current[variable], value)));
        };
        merged[block].iter().for_each(|&(variable, param)| set(&mut current, variable, param));
        let (data, insts) = (&mut function.blocks[block], &function.insts);
        data.insts.retain(|&value| {
            match insts[value].op {
                Op::Get(variable) => aliases[value] = current[Variable(variable)],
                Op::Set(variable) => {
                    set(&mut current, Variable(variable), aliases[insts[value].args[0]]);
                }
                _ => return true,
            }
            false
        });
        for edge in data.end.edges_mut() {
            edge.args.extend(merged[edge.to].iter().map(|&(variable, _)| current[variable]));
        }
        pending.extend(flow.children[block].iter().map(|&child| (child, undo.len())));
    }
    function.replace_uses(|value| aliases[value]);
}

fn frontiers(flow: &Flow) -> Vec<SmallVec<[Block; 2]>> {
    let mut frontiers = vec![SmallVec::<[Block; 2]>::new(); flow.dominator.len()];
    for &join in &flow.order {
        for mut block in flow.predecessors[join].iter().copied() {
            while block != flow.dominator[join] && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = flow.dominator[block];
            }
        }
    }
    frontiers
}

/// Returns each block's new parameters.
fn add_parameters(function: &mut Function, flow: &Flow) -> Vec<Vec<(Variable, Value)>> {
    let count = function.variables.len();
    let mut setters = vec![Vec::new(); count];
    // The blocks that read a variable before they set it, as a span of the dominator tree.
    let mut readers: Vec<Option<(u32, u32)>> = vec![None; count];
    for &block in &flow.order {
        let number = flow.spans[block].0;
        for &value in &function.blocks[block].insts {
            let is_set = |variable: u32| setters[Variable(variable)].last() == Some(&block);
            match function[value].op {
                Op::Set(variable) if !is_set(variable) => setters[Variable(variable)].push(block),
                Op::Get(variable) if !is_set(variable) => {
                    let (first, last) = readers[Variable(variable)].unwrap_or((number, number));
                    readers[Variable(variable)] = Some((first.min(number), last.max(number)));
                }
                _ => {}
            }
        }
    }
    let frontiers = frontiers(flow);
    let mut merged = vec![Vec::new(); function.blocks.len()];
    for (variable, mut pending) in (0..).map(Variable).zip(setters) {
        let Some((first, last)) = readers[variable] else { continue };
        // If one block sets it before all reads, it is dead outside that block's subtree.
        let holds_reads = |(start, end): &(u32, u32)| *start < first && last <= *end;
        let spans: Vec<_> = pending.iter().map(|&block| flow.spans[block]).collect();
        let scope = spans.iter().copied().filter(holds_reads).max();
        let (ty, is_varying) = function.variables[variable];
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                let is_live = scope
                    .is_none_or(|(start, end)| (start + 1..=end).contains(&flow.spans[join].0));
                if is_live && merged[join].last().is_none_or(|&(known, _)| known != variable) {
                    merged[join].push((variable, function.new_param(join, ty, is_varying)));
                    pending.push(join);
                }
            }
        }
    }
    merged
}
