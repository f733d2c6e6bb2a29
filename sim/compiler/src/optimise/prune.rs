//! Removes what has no bearing on a function: blocks, parameters and instructions.

use smallvec::SmallVec;

use crate::ir::{Block, End, Function, Value};

const HOPS: usize = 4;

/// For each block, the edges that lead to it: their blocks, and their indexes there.
type Incoming = Vec<SmallVec<[(Block, usize); 2]>>;

pub(crate) fn prune(function: &mut Function) {
    // Until lanes have masks, an empty block may be where they meet.
    if function.tables.has_lanes {
        skip_empty_blocks(function);
    }
    let (reachable, incoming) = drop_unreachable(function);
    let aliases = find_aliases(function, &reachable, &incoming);
    function.replace_uses(|value| resolve(&aliases, value));
    drop_unused(function, &reachable, &incoming);
    join_chains(function, &reachable, &incoming);
}

fn skip_empty_blocks(function: &mut Function) {
    // Most edges lead to later blocks, which have then been dealt with.
    for block in function.block_ids().rev() {
        for index in 0..function.blocks[block].end.edges().len() {
            for _ in 0..HOPS {
                let next = &function.blocks[function.blocks[block].end.edges()[index].to];
                let (End::Jump(onward), true) =
                    (&next.end, next.insts.is_empty() && next.params.is_empty())
                else {
                    break;
                };
                let onward = onward.clone();
                function.blocks[block].end.edges_mut()[index] = onward;
            }
        }
    }
}

/// Each reachable block comes after one of its predecessors.
fn drop_unreachable(function: &mut Function) -> (Vec<Block>, Incoming) {
    let mut incoming: Incoming = vec![SmallVec::new(); function.blocks.len()];
    let (mut reachable, mut next) = (vec![Block(0)], 0);
    while let Some(&block) = reachable.get(next) {
        for (index, edge) in function.blocks[block].end.edges().iter().enumerate() {
            reachable.extend(incoming[edge.to].is_empty().then_some(edge.to));
            incoming[edge.to].push((block, index));
        }
        next += 1;
    }
    for (data, _) in function.blocks.iter_mut().zip(&incoming).skip(1).filter(|it| it.1.is_empty())
    {
        *data = Default::default();
    }
    (reachable, incoming)
}

fn passed(function: &Function, (from, edge): (Block, usize), index: usize) -> Value {
    function.blocks[from].end.edges()[edge].args[index]
}

fn resolve(aliases: &[Value], mut value: Value) -> Value {
    while aliases[value.0 as usize] != value {
        value = aliases[value.0 as usize];
    }
    value
}

/// A parameter that is only ever given itself and one other value is that value.
fn find_aliases(function: &Function, reachable: &[Block], incoming: &Incoming) -> Vec<Value> {
    let mut aliases: Vec<Value> = (0..function.insts.len() as u32).map(Value).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in reachable {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                let sources = incoming[block].iter().map(|&edge| passed(function, edge, index));
                let mut others = sources.map(|it| resolve(&aliases, it)).filter(|&it| it != param);
                if aliases[param] == param
                    && let Some(first) = others.next()
                    && others.all(|other| other == first)
                {
                    aliases[param] = first;
                    has_changed = true;
                }
            }
        }
    }
    aliases
}

fn drop_unused(function: &mut Function, reachable: &[Block], incoming: &Incoming) {
    let mut homes = vec![None; function.insts.len()];
    let mut pending = Vec::new();
    for &block in reachable {
        let data = &function.blocks[block];
        (0..).zip(&data.params).for_each(|(index, &param)| homes[param] = Some((block, index)));
        pending.extend(data.insts.iter().filter(|&&value| function[value].op.has_effect()));
        pending.extend(data.end.operands());
    }
    let mut is_used = vec![false; function.insts.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_used[value], true) {
            continue;
        }
        pending.extend(&function[value].args);
        if let Some((block, index)) = homes[value] {
            pending.extend(incoming[block].iter().map(|&edge| passed(function, edge, index)));
        }
    }
    for &block in reachable {
        function.blocks[block].insts.retain(|&value| is_used[value]);
        let mut params = std::mem::take(&mut function.blocks[block].params);
        for &(from, edge) in &incoming[block] {
            let mut params = params.iter();
            let args = &mut function.blocks[from].end.edges_mut()[edge].args;
            args.retain(|_| params.next().is_some_and(|&param| is_used[param]));
        }
        params.retain(|&param| is_used[param]);
        function.blocks[block].params = params;
    }
}

/// Appends each block that only a jump leads to to the block of that jump.
fn join_chains(function: &mut Function, reachable: &[Block], incoming: &Incoming) {
    for &block in reachable {
        while let End::Jump(edge) = &function.blocks[block].end
            && incoming[edge.to].len() == 1
        {
            let to = edge.to;
            let next = std::mem::take(&mut function.blocks[to]);
            let data = &mut function.blocks[block];
            data.insts.extend(next.insts);
            data.end = next.end;
            if !next.place.lines().is_empty() {
                data.place = next.place;
            }
        }
    }
}
