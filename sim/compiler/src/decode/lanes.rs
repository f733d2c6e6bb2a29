//! The sub-group size that a kernel's matrices or its `invoke_simd` imply, where it asks for none.

use super::constants::Constant;
use super::{Decoded, Function, Global, Id};
use crate::ops::{Import, Intrinsic};

/// What programs expect of `invoke_simd` when all that it passes is uniform.
const USUAL_LANES: u32 = 16;

impl Decoded {
    /// The function that an operand names, itself or through a constant pointer.
    pub(crate) fn function_behind(&self, id: Id) -> Option<Id> {
        match self.globals.get(&id) {
            Some(Global::Constant(_, Constant::Address { symbol, offset: 0 })) => Some(*symbol),
            Some(Global::Constant(..) | Global::Variable(_)) => None,
            _ => Some(id),
        }
    }

    /// Makes each function that `invoke_simd` runs a callee, and gives kernels their implied size.
    pub(super) fn settle_sub_groups(&mut self) {
        for index in 0..self.functions.len() {
            for (import, operand) in self.functions[index].invocations.clone() {
                let target =
                    self.function_behind(operand).and_then(|id| self.function_index(id).ok());
                let (Ok(import), Some(target)) = (self.function_index(import), target) else {
                    continue;
                };
                let (lanes, id) = (
                    self.width(&self.functions[import], &self.functions[target]),
                    self.functions[target].id,
                );
                let function = &mut self.functions[index];
                function.callees.push(id);
                function.implied_lanes = function.implied_lanes.or(lanes);
            }
        }
        if self.functions.iter().all(|function| function.implied_lanes.is_none()) {
            return;
        }
        for index in 0..self.kernels.len() {
            let kernel = &self.kernels[index];
            self.kernels[index].sub_group_size =
                kernel.sub_group_size.or_else(|| self.implied_lanes(kernel.function));
        }
    }

    /// The length of the vectors that `target` has where the call of `import` has scalars.
    fn width(&self, import: &Function, target: &Function) -> Option<u32> {
        matches!(import.built_in, Some(Import::Esimd(Intrinsic::Invoke))).then_some(())?;
        let parameters = import.parameters.iter().skip(1).zip(&target.parameters);
        let mut pairs =
            parameters.map(|(own, all)| [own.0, all.0]).chain([[import.result, target.result]]);
        let length = pairs.find_map(|pair| {
            match pair.map(|ty| self.types.get(ty).map_or(0, |it| it.scalars)) {
                [1, count @ (2..)] => Some(count as u32),
                _ => None,
            }
        });
        length.or(Some(USUAL_LANES))
    }

    /// The least that any function within reach implies.
    fn implied_lanes(&self, root: usize) -> Option<u32> {
        self.within_reach(root).filter_map(|function| function.implied_lanes).min()
    }
}
