//! Marks the values that outlive their loops, since lanes may leave a loop in different turns.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Nest, Op, Value, Values};

pub(super) fn mark_uses_after_loops(function: &mut Function, nest: &Nest) {
    if nest.loops.is_empty() {
        return;
    }
    let mut homes = vec![None; function.insts.len()];
    for block in nest.blocks() {
        let data = &function.blocks[block];
        data.params.iter().chain(&data.insts).for_each(|&value| homes[value] = Some(block));
    }
    let mut marks = FxHashMap::<Value, Values>::default();
    for block in nest.blocks() {
        let mut data = std::mem::take(&mut function.blocks[block]);
        let mut outliving = |function: &mut Function, value: Value| {
            let Some(left) = homes[value].and_then(|home| nest.left_loop(home, block)) else {
                return value;
            };
            let (op, marks) = (Op::Last(left as u32), marks.entry(value).or_default());
            marks.iter().copied().find(|&mark| function[mark].op == op).unwrap_or_else(|| {
                marks.push(function.new_value(op, function[value].ty, &[value], false));
                marks[marks.len() - 1]
            })
        };
        for &value in &data.insts {
            let args = function[value].args.clone();
            function.insts[value].args = args.iter().map(|&arg| outliving(function, arg)).collect();
        }
        data.end.replace_values(|value| outliving(function, value));
        function.blocks[block] = data;
    }
    let marks_of = |value: &Value| marks.get(value).into_iter().flatten().copied();
    for data in &mut function.blocks {
        let with_marks =
            data.insts.iter().flat_map(|value| [*value].into_iter().chain(marks_of(value)));
        data.insts = data.params.iter().flat_map(marks_of).chain(with_marks).collect();
    }
}
