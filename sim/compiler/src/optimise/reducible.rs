//! Gives a circle that is entered at several blocks one header, which dispatches to them.

use std::mem::{replace, take};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, Builder, Flow, Function, IntCC, Type, Value, Variable};

pub(super) fn add_dispatchers(function: &mut Function, flow: &Flow) {
    let mut builder = Builder::new(take(function));
    demote(&mut builder, flow);
    let mut regions = vec![Vec::from_iter(builder.func.block_ids())];
    while let Some(region) = regions.pop() {
        for mut circle in circles(&builder.func, &region) {
            let members: FxHashSet<Block> = circle.iter().copied().collect();
            let outside = builder.func.block_ids().filter(|block| !members.contains(block));
            let edges = outside.flat_map(|block| builder.func.blocks[block].end.edges());
            let mut entries: Vec<_> =
                edges.map(|it| it.to).filter(|to| members.contains(to)).collect();
            entries.sort();
            entries.dedup();
            match entries[..] {
                [header] => circle.retain(|&block| block != header),
                _ => dispatch(&mut builder, &entries),
            }
            regions.push(circle);
        }
    }
    *function = builder.func;
}

/// Moves every value that passes between blocks to a variable, as dominance is about to change.
fn demote(builder: &mut Builder, flow: &Flow) {
    for block in builder.func.block_ids().filter(|&block| !flow.is_reachable(block)) {
        builder.func.blocks[block] = Default::default();
    }
    let types: Vec<Type> = builder.func.insts.iter().map(|inst| inst.ty).collect();
    let variables: Vec<Variable> = types.into_iter().map(|ty| builder.declare_var(ty)).collect();
    let params: Vec<_> = builder.func.blocks.iter_mut().map(|it| take(&mut it.params)).collect();
    let read = |builder: &mut Builder, value: Value| match builder.func[value].op.is_leaf() {
        true => value,
        false => builder.use_var(variables[value]),
    };
    for &block in &flow.order {
        let mut data = take(&mut builder.func.blocks[block]);
        builder.switch_to_block(block);
        for &value in &data.insts {
            let args = builder.func[value].args.clone();
            builder.func.insts[value].args = args.iter().map(|&arg| read(builder, arg)).collect();
            builder.func.blocks[block].insts.push(value);
            builder.def_var(variables[value], value);
        }
        data.end.replace_values(|value| read(builder, value));
        for edge in data.end.edges_mut().iter_mut().filter(|edge| !edge.args.is_empty()) {
            let between = builder.create_block();
            builder.switch_to_block(between);
            for (&param, arg) in params[edge.to].iter().zip(take(&mut edge.args)) {
                builder.def_var(variables[param], arg);
            }
            builder.jump(replace(&mut edge.to, between), &[]);
        }
        (builder.func.blocks[block].end, builder.func.blocks[block].place) = (data.end, data.place);
    }
}

/// Sends every edge to one of `entries` through a chain of tests.
fn dispatch(builder: &mut Builder, entries: &[Block]) {
    let (blocks, header) = (builder.func.block_ids(), builder.create_block());
    let choice = builder.declare_var(Type::I32);
    for block in blocks {
        for index in 0..builder.func.blocks[block].end.edges().len() {
            let to = builder.func.blocks[block].end.edges()[index].to;
            let Ok(number) = entries.binary_search(&to) else { continue };
            let (between, number) =
                (builder.create_block(), builder.number(Type::I32, number as u64));
            builder.switch_to_block(between);
            builder.def_var(choice, number);
            builder.jump(header, &[]);
            builder.func.blocks[block].end.edges_mut()[index].to = between;
        }
    }
    builder.switch_to_block(header);
    for (number, pair) in (0..).zip(entries.windows(2)) {
        let is_last = number + 2 == entries.len() as u64;
        let next = if is_last { pair[1] } else { builder.create_block() };
        let chosen = builder.use_var(choice);
        let is_chosen = builder.compare_imm(IntCC::Equal, chosen, number);
        builder.brif(is_chosen, pair[0], &[], next, &[]);
        builder.switch_to_block(next);
    }
}

/// The strongly connected components of several blocks within a region, by Kosaraju's two walks.
fn circles(function: &Function, region: &[Block]) -> Vec<Vec<Block>> {
    let mut predecessors: FxHashMap<Block, Vec<Block>> =
        region.iter().map(|&block| (block, Vec::new())).collect();
    let mut seen = FxHashSet::default();
    let mut finished = Vec::new();
    for &root in region {
        let mut path = Vec::from_iter(seen.insert(root).then_some((root, 0)));
        while let Some((block, index)) = path.pop() {
            let Some(edge) = function.blocks[block].end.edges().get(index) else {
                finished.push(block);
                continue;
            };
            path.push((block, index + 1));
            if let Some(sources) = predecessors.get_mut(&edge.to) {
                sources.push(block);
                path.extend(seen.insert(edge.to).then_some((edge.to, 0)));
            }
        }
    }
    let component = |&root: &Block| {
        let (mut members, mut pending) = (Vec::new(), vec![root]);
        while let Some(block) = pending.pop() {
            if let Some(sources) = predecessors.remove(&block) {
                members.push(block);
                pending.extend(sources);
            }
        }
        members
    };
    finished.iter().rev().map(component).filter(|members| members.len() > 1).collect()
}
