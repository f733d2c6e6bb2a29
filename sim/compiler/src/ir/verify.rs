//! The one rule of single assignment that a wrong module can make lowering break.

use super::flow::Flow;
use super::function::{Block, Function, Value};

impl Function {
    /// Whether each value is defined on every path to each of its uses.
    pub(crate) fn defines_before_use(&self) -> bool {
        let flow = Flow::new(self);
        let mut homes = vec![None; self.insts.len()];
        flow.order.iter().all(|&block| {
            let data = &self.blocks[block];
            let is_defined = |homes: &Vec<Option<Block>>, value: Value| {
                self[value].op.is_leaf()
                    || homes[value].is_some_and(|home| flow.dominates(home, block))
            };
            data.params.iter().for_each(|&param| homes[param] = Some(block));
            let passed = data.end.edges().iter().flat_map(|edge| &edge.args);
            data.insts.iter().all(|&value| {
                let holds = self[value].args.iter().all(|&arg| is_defined(&homes, arg));
                homes[value] = Some(block);
                holds
            }) && data.end.operands().iter().chain(passed).all(|&value| is_defined(&homes, value))
        })
    }
}
