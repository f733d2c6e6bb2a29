//! The walk over the steps of a function, and the passing of lanes from one to the next.

use std::mem::offset_of;

use zesim_contract::context::SPINS;
use zesim_contract::{Action, Context, CutKind, Place};

use super::plan::{Shape, Waiting, with};
use super::widener::Widener;
use crate::ir::{
    Block, Edge, End, Function, IntCC, LoopId, Op, Step, Type, Value, Values, Variable,
};

impl Widener<'_> {
    /// `waits` says which loops may be waiting for another bundle.
    pub(super) fn run(mut self, waits: &[bool]) -> Function {
        let entry_mask = self.enter_function();
        self.out.def_var(self.bound[0], entry_mask);
        self.out.jump(self.blocks[0], &[]);
        let count = self.nest.steps.len();
        let mut children = vec![Vec::new(); count];
        (1..count).for_each(|index| children[self.nest.parents[index]].push(index));
        let mut outliving = vec![Vec::new(); self.nest.loops.len()];
        for (value, inst) in (0..).map(Value).zip(&self.source.insts) {
            if let Op::Last(id) = inst.op {
                outliving[id as usize].push(value);
            }
        }
        for index in (0..count).filter(|&index| self.plan.turns[index].is_reached) {
            self.begin(index);
            let step = self.nest.steps[index];
            if let Step::Block(block) = step {
                self.read_parameters(block);
            }
            children[index].iter().for_each(|&child| self.prepare(child));
            match step {
                Step::Block(block) => self.block(block, &self.plan.turns[index].waiting),
                Step::Enter(id) => {
                    outliving[id].iter().for_each(|&value| self.clear(value));
                    self.out.def_var(self.bound[index + 1], self.mask);
                    self.out.jump(self.blocks[index + 1], &[]);
                }
                Step::Repeat(id) => self.repeat(id, waits[id]),
            }
        }
        self.out.switch_to_block(self.blocks[count]);
        self.leave_function(entry_mask);
        self.out.func
    }

    pub(super) fn present(&mut self) -> Value {
        self.out.present(self.variant.lanes())
    }

    fn enter_function(&mut self) -> Value {
        if self.out.func.tables.is_kernel {
            return self.present();
        }
        self.mask = self.load_context(Type::I64, offset_of!(Context, mask) as i32);
        self.poll(Place::default());
        self.mask
    }

    fn leave_function(&mut self, entry_mask: Value) {
        let arrived = self.out.use_var(self.bound[self.nest.steps.len()]);
        let are_all = self.out.compare(IntCC::Equal, arrived, entry_mask);
        self.guard_with(are_all, arrived, Action::LanesLost, Place::default());
        for (slot, result) in (0..).zip(self.results.clone()) {
            let value = self.out.use_var(result);
            self.out.effect(Op::Put { slot, is_varying: true }, &[value]);
        }
        self.out.end(End::Return(Values::new()));
    }

    /// Starts a step, after skipping it if it may have no lanes.
    fn begin(&mut self, index: usize) {
        self.out.switch_to_block(self.blocks[index]);
        self.mask = match self.plan.inherits[index] {
            true => self.masks[self.nest.parents[index]],
            false => self.out.use_var(self.bound[index]),
        };
        (self.step, self.masks[index]) = (index, self.mask);
        let turn = &self.plan.turns[index];
        if turn.is_tested {
            let body = self.out.create_block();
            self.out.brif(self.mask, body, &[], self.blocks[turn.waiting[0]], &[]);
            self.out.switch_to_block(body);
        }
    }

    /// No lane is bound for a step until its parent has begun, and no older value is kept for it.
    fn prepare(&mut self, index: usize) {
        let none = self.out.word(0);
        self.out.def_var(self.bound[index], none);
        let block = match self.nest.steps[index] {
            Step::Block(block) if self.nest.headed_by(block).is_some() => return,
            Step::Block(block) => block,
            Step::Enter(id) | Step::Repeat(id) => self.nest.loops[id].header,
        };
        for &param in &self.source.blocks[block].params {
            let (variable, zero) =
                (self.parameter(param), self.out.number(self.source[param].ty, 0));
            self.out.def_var(variable, zero);
        }
    }

    fn clear(&mut self, value: Value) {
        let (variable, zero) = (self.variable(value), self.out.number(self.source[value].ty, 0));
        self.out.def_var(variable, zero);
    }

    fn parameter(&mut self, param: Value) -> Variable {
        let (ty, is_varying) = (self.source[param].ty, self.plan.shapes[param] == Shape::Varying);
        *self.parameters.entry(param).or_insert_with(|| self.out.func.new_variable(ty, is_varying))
    }

    fn read_parameters(&mut self, block: Block) {
        for &param in &self.source.blocks[block].params {
            let variable = self.parameter(param);
            let value = self.out.use_var(variable);
            self.define(param, value);
        }
    }

    fn repeat(&mut self, id: LoopId, waits: bool) {
        let found = &self.nest.loops[id];
        let latches = self.nest.steps[found.enter..found.repeat].iter().rev();
        let places = latches.filter_map(|step| match *step {
            Step::Block(block) => Some(&self.source.blocks[block].place),
            _ => None,
        });
        let place =
            places.into_iter().find(|it| !it.lines().is_empty()).cloned().unwrap_or_default();
        self.poll(place.clone());
        self.out.def_var(self.bound[found.enter + 1], self.mask);
        let header = self.blocks[found.enter + 1];
        if waits && self.out.func.tables.is_kernel {
            let offset = offset_of!(Context, spins) as i32;
            let (spins, address) =
                (self.load_context(Type::I64, offset), self.out.context_address(offset));
            let spins = self.out.iadd_imm(spins, 1);
            self.out.effect(Op::StoreOne, &[address, spins]);
            let (left, gives_way) = (self.out.band_imm(spins, SPINS - 1), self.out.create_block());
            self.out.brif(left, header, &[], gives_way, &[]);
            self.out.switch_to_block(gives_way);
            let place = self.out.func.new_place(place);
            self.out.effect(Op::Cut(CutKind::Schedule, place), &[]);
        }
        self.out.jump(header, &[]);
    }

    fn block(&mut self, block: Block, waiting: &Waiting) {
        let data = &self.source.blocks[block];
        data.insts.iter().for_each(|&value| self.instruction(block, value));
        match &data.end {
            End::Trap => {}
            End::Return(values) => self.give_back(values, waiting),
            End::Jump(edge) => self.follow(block, edge, waiting),
            End::Branch(condition, edges) if self.is_uniform(*condition) => {
                let (condition, ways) =
                    (self.value(*condition), [(); 2].map(|()| self.out.create_block()));
                self.out.brif(condition, ways[0], &[], ways[1], &[]);
                for (way, edge) in ways.into_iter().zip(edges) {
                    self.out.switch_to_block(way);
                    self.follow(block, edge, waiting);
                }
            }
            End::Branch(condition, [yes, no]) => {
                let condition = self.value(*condition);
                let taken = self.lanes_where(condition, self.mask);
                let others = self.out.bxor(self.mask, taken);
                let waiting = self.pass(block, yes, taken, waiting);
                let waiting = self.pass(block, no, others, &waiting);
                self.out.jump(self.blocks[waiting[0]], &[]);
            }
        }
    }

    fn follow(&mut self, block: Block, edge: &Edge, waiting: &Waiting) {
        let next = self.pass(block, edge, self.mask, waiting)[0];
        self.out.jump(self.blocks[next], &[]);
    }

    /// Sends lanes along an edge. Returns the steps that lanes may then be waiting for.
    fn pass(&mut self, block: Block, edge: &Edge, lanes: Value, waiting: &Waiting) -> Waiting {
        let to = self.nest.target(block, edge.to);
        let joins = waiting.contains(&to);
        for (&param, &arg) in self.source.blocks[edge.to].params.iter().zip(&edge.args) {
            let value = match self.plan.shapes[param] {
                Shape::Varying => self.value(arg),
                _ => self.as_held(arg),
            };
            let variable = self.parameter(param);
            self.assign(variable, value, joins.then_some(lanes));
        }
        self.bind(to, lanes, joins);
        with(waiting, to)
    }

    fn bind(&mut self, to: usize, mut lanes: Value, joins: bool) {
        if joins {
            let earlier = self.out.use_var(self.bound[to]);
            lanes = self.out.bor(earlier, lanes);
        }
        self.out.def_var(self.bound[to], lanes);
    }

    /// Sets a variable in some lanes, or in all.
    fn assign(&mut self, variable: Variable, mut value: Value, lanes: Option<Value>) {
        if let Some(lanes) = lanes {
            let (is_set, old) = (self.in_mask(lanes), self.out.use_var(variable));
            value = self.out.select(is_set, value, old);
        }
        self.out.def_var(variable, value);
    }

    fn give_back(&mut self, values: &[Value], waiting: &Waiting) {
        let end = self.nest.steps.len();
        for (index, &value) in values.iter().enumerate() {
            if index == self.results.len() {
                self.results.push(self.out.func.new_variable(self.source[value].ty, true));
            }
            let value = self.value(value);
            self.assign(self.results[index], value, waiting.contains(&end).then_some(self.mask));
        }
        self.bind(end, self.mask, waiting.contains(&end));
        self.out.jump(self.blocks[with(waiting, end)[0]], &[]);
    }

    fn instruction(&mut self, block: Block, value: Value) {
        let inst = &self.source[value];
        let result = match inst.op {
            Op::Last(id) => {
                let is_apart = self.plan.leaves_apart(self.nest, block, id as usize);
                let last = match self.plan.shapes[value] {
                    Shape::Varying => self.value(inst.args[0]),
                    _ => self.as_held(inst.args[0]),
                };
                let variable = self.variable(value);
                return self.assign(variable, last, is_apart.then_some(self.mask));
            }
            Op::Cut(kind, place) => return self.cut(kind, place),
            Op::GroupFold(combine, span, place) => {
                self.group_fold(combine, span, place, inst.args[0])
            }
            Op::GroupRead(place) => self.group_read(place, inst.args[0], inst.args[1]),
            Op::Mark(_) => return self.out.effect(inst.op, &[self.mask]),
            Op::Fence => return self.out.effect(inst.op, &[]),
            Op::Barrier(..) | Op::Answer(_) => return,
            Op::Service(_) | Op::ServiceIf(_) | Op::Call { .. } | Op::CallCode { .. } => {
                return self.call(value);
            }
            Op::Argument(slot) => self.out.emit(Op::Take { slot, is_varying: true }, inst.ty, &[]),
            Op::Access(_) => self.mask,
            Op::CheckedAccess(_, site) => self.check_bounds(value, site),
            Op::Load { .. } | Op::Store { .. } | Op::Atomic(_) => return self.memory(value),
            Op::Mask | Op::Ballot | Op::Shuffle | Op::Fold(..) => self.group_operation(value),
            _ => self.compute(value),
        };
        self.define(value, result);
    }
}
