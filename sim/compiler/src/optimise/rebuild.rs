//! Writes a function again through the builder, which folds, merges and hoists its instructions.

use std::mem::take;

use crate::ir::{Builder, End, Flow, Function, Nest, Op, Placement, Step, Value, Values};

/// Blocks keep their numbers. Also returns whether a branch became a jump.
pub(super) fn rebuild(mut old: Function) -> (Function, bool) {
    let flow = Flow::new(&old);
    let nest = Nest::new(&flow);
    let mut builder = Builder::new(Function {
        blocks: vec![Default::default(); old.blocks.len()],
        insts: Vec::with_capacity(old.insts.len()),
        tables: take(&mut old.tables),
        ..Function::default()
    });
    let positions = nest.step_of.iter().map(|&step| step as u32).collect();
    builder.placement = Some(Placement::new(flow.spans.clone(), positions));
    let mut renamed = vec![Value::default(); old.insts.len()];
    let mut leaves: Vec<_> = old.leaves.values().copied().collect();
    leaves.sort();
    leaves.into_iter().for_each(|leaf| renamed[leaf] = builder.leaf(old[leaf].op, old[leaf].ty));

    let mut has_folded_branch = false;
    for (index, &step) in nest.steps.iter().enumerate() {
        let block = match (step, &mut builder.placement) {
            (Step::Block(block), _) => block,
            (Step::Enter(id), Some(placement)) => {
                placement.loops.push((index as u32, flow.dominator[nest.loops[id].header]));
                continue;
            }
            (_, placement) => {
                placement.as_mut().map(|placement| placement.loops.pop());
                continue;
            }
        };
        builder.switch_to_block(block);
        let data = take(&mut old.blocks[block]);
        for &param in &data.params {
            renamed[param] = builder.create(Op::Param, old[param].ty, &[], block);
            builder.func.insts[renamed[param]].is_varying = old[param].is_varying;
            builder.func.blocks[block].params.push(renamed[param]);
        }
        // A varying value may have become a uniform one.
        let rename = |builder: &mut Builder, renamed: &Vec<Value>, value: Value| {
            if old[value].is_varying { builder.spread(renamed[value]) } else { renamed[value] }
        };
        for &value in &data.insts {
            let inst = &old[value];
            let args: Values =
                inst.args.iter().map(|&it| rename(&mut builder, &renamed, it)).collect();
            renamed[value] = builder.emit(inst.op, inst.ty, &args);
        }
        let mut end = data.end;
        end.replace_values(|value| rename(&mut builder, &renamed, value));
        if let End::Branch(condition, edges) = &end
            && let Some(holds) = builder.known(*condition)
        {
            end = End::Jump(edges[usize::from(holds == 0)].clone());
            has_folded_branch = true;
        }
        builder.end(end);
        builder.func.blocks[block].place = data.place;
    }
    (builder.func, has_folded_branch)
}
