//! `invoke_simd`: the first lane of a sub-group runs an ESIMD function on the values of all.

use smallvec::smallvec;
use zesim_contract::Barrier;

use super::arguments::Arguments;
use crate::decode::Id;
use crate::error::{Result, ensure, error};
use crate::ir::{IntCC, Value};
use crate::lower::lowerer::Lowerer;
use crate::lower::state::Operand;
use crate::ops::Components;

impl Lowerer<'_, '_> {
    pub(super) fn invoke(&mut self, call: Arguments<'_>) -> Result<Components> {
        let target = self.module.function_behind(call.id(0)?);
        let target = target.ok_or_else(|| {
            error!(
                "ESIMD's invoke_simd is not supported with a function that is chosen at run time"
            )
        })?;
        let callee = self.shared.nodes[self.activation.node].callee(target)?;
        let (function, types) =
            (self.shared.nodes[callee].function(), &self.shared.nodes[callee].module.types);
        ensure!(
            std::ptr::eq(types, &self.module.types),
            "ESIMD's invoke_simd is not supported with a function of another module"
        );
        ensure!(
            function.parameters.len() + 1 == call.ids.len(),
            "the number of arguments is wrong"
        );
        ensure!(
            !self.is_invoked && !self.callers.contains(&callee),
            "ESIMD code cannot use invoke_simd"
        );
        self.need_whole_sub_group("invoke_simd");
        self.mark_meeting(Barrier::SubGroup);
        let (leader, mut arguments) = (self.first_lane(), Vec::new());
        for (&(ty, _), &id) in function.parameters.iter().zip(&call.ids[1..]) {
            arguments.push(self.of_all_lanes(id, ty, leader)?);
        }

        let [run, done] = [(); 2].map(|()| self.builder.create_block());
        let (results, zeros) =
            (self.parameters(done, function.result)?, self.zeros(function.result)?);
        let lane = self.lane_id();
        let leads = self.builder.icmp(IntCC::Equal, lane, leader);
        self.builder.brif(leads, run, &[], done, &zeros);
        self.builder.switch_to_block(run);
        let outer = self.only_lane.replace(leader);
        self.is_invoked = true;
        let result = self.inline(callee, arguments);
        (self.only_lane, self.is_invoked) = (outer, false);
        let result = self.retyped(function.result, result?)?;
        self.builder.jump(done, &result.components);
        self.builder.switch_to_block(done);

        self.mark_meeting(Barrier::SubGroup);
        let results: Components =
            results.components.iter().map(|&it| self.shuffled(it, leader)).collect();
        let own = self.own_part(results, call.result)?;
        Ok(self.fitted(call.result, own)?.components)
    }

    fn check_width(&self, components: usize) -> Result<()> {
        let size = self.shared.variant.sub_group_size;
        ensure!(
            components == size as usize,
            "invoke_simd has a vector of {components} for a sub-group of {size}"
        );
        Ok(())
    }

    /// An argument as the callee's type: the leader's if it is uniform, or else a vector of all.
    fn of_all_lanes(&mut self, id: Id, ty: Id, leader: Value) -> Result<Operand> {
        let (argument, wanted) = (self.operand(id)?, self.module.types.leaves(ty)?.len());
        let components = if wanted == argument.components.len() {
            argument.components.iter().map(|&it| self.shuffled(it, leader)).collect()
        } else {
            ensure!(argument.components.len() == 1, "only a scalar can become a vector");
            self.check_width(wanted)?;
            (0..wanted as u64)
                .map(|lane| {
                    let lane = self.word(lane);
                    self.shuffled(argument.components[0], lane)
                })
                .collect()
        };
        self.fitted(ty, components)
    }

    fn own_part(&mut self, results: Components, ty: Id) -> Result<Components> {
        if results.len() == self.module.types.leaves(ty)?.len() {
            return Ok(results);
        }
        self.check_width(results.len())?;
        let lane = self.lane_id();
        Ok(smallvec![(1..).zip(&results[1..]).fold(results[0], |chosen, (index, &result)| {
            let is_own = self.builder.icmp_imm(IntCC::Equal, lane, index);
            self.builder.select(is_own, result, chosen)
        })])
    }
}
