//! Gives each loop one block before it, which runs once and can take what is hoisted.

use crate::ir::{Edge, End, Flow, Function, Nest};

pub(super) fn add(function: &mut Function) {
    let flow = Flow::new(function);
    let nest = Nest::new(&flow);
    for found in &nest.loops {
        let header = found.header;
        let sources = flow.predecessors[header].iter().copied();
        let entries: Vec<_> = sources.filter(|&from| !flow.dominates(header, from)).collect();
        if let [only] = entries[..]
            && matches!(function.blocks[only].end, End::Jump(_))
        {
            continue;
        }
        let before = function.new_block();
        let params = function.blocks[header].params.clone();
        let copy =
            |&param| function.new_param(before, function[param].ty, function[param].is_varying);
        let args = params.iter().map(copy).collect();
        function.blocks[before].end = End::Jump(Edge { to: header, args });
        for from in entries {
            let edges = function.blocks[from].end.edges_mut().iter_mut();
            edges.filter(|edge| edge.to == header).for_each(|edge| edge.to = before);
        }
    }
}
