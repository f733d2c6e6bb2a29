//! The state of the translation, and what stands for each value of the source.

use rustc_hash::FxHashMap;
use zesim_contract::{Action, Operand, Place, Request, Site, Variant, Vector, context};

use super::plan::{Plan, Shape, UNIFORM};
use crate::ir::{Block, Builder, Function, Nest, Op, Step, Tables, Type, Value, Values, Variable};

/// A linear value is held as its value in lane 0.
#[derive(Clone, Copy)]
pub(super) enum Held {
    Value(Value),
    Variable(Variable),
}

/// In each lane, `base + stride * lane + index * scale`.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Value,
    pub(super) stride: u64,
    pub(super) index: Option<Index>,
}

/// A varying integer of 32 or 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Index {
    pub(super) value: Value,
    pub(super) is_signed: bool,
    pub(super) scale: u64,
}

pub(super) struct Widener<'a> {
    pub(super) source: &'a Function,
    pub(super) nest: &'a Nest,
    pub(super) plan: &'a Plan,
    pub(super) variant: Variant,
    pub(super) out: Builder,
    pub(super) held: Vec<Option<Held>>,
    /// For each value, the instructions that use it. A branch counts as the value itself.
    pub(super) users: Vec<Values>,
    /// For each step, the place of a cut that its lanes may come to next.
    pub(super) next_cuts: Vec<Option<u32>>,
    /// The step in hand, and its lanes.
    pub(super) step: usize,
    pub(super) mask: Value,
    /// For each step, its block, the lanes that are bound for it, and those with which it ran.
    pub(super) blocks: Vec<Block>,
    pub(super) bound: Vec<Variable>,
    pub(super) masks: Vec<Value>,
    pub(super) results: Vec<Variable>,
    /// What holds each parameter until its block runs.
    pub(super) parameters: FxHashMap<Value, Variable>,
    /// Which row of partial results the next work-group operation takes: 0, or the row's size.
    pub(super) partials_offset: Variable,
    /// For an access of one address, the address to use instead.
    pub(super) redirected: FxHashMap<Value, Value>,
}

/// The values of a request, each for the slot of its index, and how they make its operands.
#[derive(Default)]
pub(super) struct Parcel {
    pub(super) values: Values,
    pub(super) operands: Vec<Operand>,
}

impl Parcel {
    fn slot(&mut self, value: Value) -> u32 {
        self.values.push(value);
        self.values.len() as u32 - 1
    }

    pub(super) fn add(&mut self, out: &mut Builder, address: Address) {
        let constant = out.known(address.base);
        let base = constant.is_none().then(|| self.slot(address.base));
        let vector = address.index.map(|Index { value, is_signed, scale }| {
            let (bytes, value) = (out.type_of(value).held_bytes() as u8, out.spread(value));
            Vector { slot: self.slot(value), bytes, is_signed, scale }
        });
        let (constant, stride) = (constant.unwrap_or(0), address.stride);
        self.operands.push(Operand { base, constant, stride, vector });
    }
}

fn next_cuts(source: &Function, nest: &Nest) -> Vec<Option<u32>> {
    let mut next = vec![None; nest.steps.len() + 1];
    // The second round goes through the edges back to the headers.
    for (index, step) in [(); 2].iter().flat_map(|()| nest.steps.iter().enumerate().rev()) {
        next[index] = match *step {
            Step::Enter(id) | Step::Repeat(id) => next[nest.loops[id].enter + 1],
            Step::Block(block) => {
                let data = &source.blocks[block];
                let own = data.insts.iter().find_map(|&value| source[value].op.cut_place());
                own.or_else(|| {
                    data.end.edges().iter().find_map(|edge| next[nest.target(block, edge.to)])
                })
            }
        };
    }
    next
}

impl<'a> Widener<'a> {
    pub(super) fn new(
        source: &'a Function,
        tables: Tables,
        nest: &'a Nest,
        plan: &'a Plan,
        variant: Variant,
    ) -> Self {
        let tables = Tables { has_lanes: true, ..tables };
        let mut out = Builder::new(Function { tables, ..Function::default() });
        let mut users = vec![Values::new(); source.insts.len()];
        for data in nest.blocks().map(|block| &source.blocks[block]) {
            for &user in &data.insts {
                source[user].args.iter().for_each(|&arg| users[arg].push(user));
            }
            let passed = data.end.edges().iter().flat_map(|edge| &edge.args);
            data.end.operands().iter().chain(passed).for_each(|&it| users[it].push(it));
        }
        let steps = 0..=nest.steps.len();
        Self {
            source,
            nest,
            plan,
            variant,
            held: vec![None; source.insts.len()],
            users,
            next_cuts: next_cuts(source, nest),
            step: 0,
            mask: out.word(0),
            blocks: steps.clone().map(|_| out.create_block()).collect(),
            bound: steps.clone().map(|_| out.declare_var(Type::I64)).collect(),
            masks: steps.map(|_| Value::default()).collect(),
            results: Vec::new(),
            parameters: FxHashMap::default(),
            partials_offset: out.declare_var(Type::I64),
            redirected: FxHashMap::default(),
            out,
        }
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        self.plan.shapes[value] == UNIFORM
    }

    pub(super) fn define(&mut self, value: Value, held: Value) {
        self.held[value] = Some(Held::Value(held));
    }

    /// The variable that holds a value after its loop.
    pub(super) fn variable(&mut self, value: Value) -> Variable {
        if let Some(Held::Variable(variable)) = self.held[value] {
            return variable;
        }
        let is_varying = self.plan.shapes[value] == Shape::Varying;
        let variable = self.out.func.new_variable(self.source[value].ty, is_varying);
        self.held[value] = Some(Held::Variable(variable));
        variable
    }

    /// A varying value as it is, and any other as it is in lane 0.
    pub(super) fn as_held(&mut self, value: Value) -> Value {
        let inst = &self.source[value];
        match (self.held[value], inst.op) {
            (Some(Held::Value(held)), _) => held,
            (Some(Held::Variable(variable)), _) => self.out.use_var(variable),
            (None, Op::Ramp(_) | Op::Unset(_)) => self.out.number(inst.ty, 0),
            (None, op) => {
                assert!(op.is_leaf(), "a value is used before it is defined");
                self.out.leaf(op, inst.ty)
            }
        }
    }

    /// The value in every lane: uniform if it can be.
    pub(super) fn value(&mut self, value: Value) -> Value {
        let held = self.as_held(value);
        match self.plan.shapes[value] {
            Shape::Linear(stride @ 1..) => {
                let ramp = self.out.ramp(self.source[value].ty, stride);
                self.out.iadd(ramp, held)
            }
            _ => held,
        }
    }

    pub(super) fn varying(&mut self, value: Value) -> Value {
        let value = self.value(value);
        self.out.spread(value)
    }

    pub(super) fn in_mask(&mut self, mask: Value) -> Value {
        self.out.emit(Op::InMask, Type::Bool, &[mask])
    }

    /// The lanes of `mask` in which a condition holds.
    pub(super) fn lanes_where(&mut self, condition: Value, mask: Value) -> Value {
        if !self.out.is_varying(condition) {
            let none = self.out.word(0);
            return self.out.select(condition, mask, none);
        }
        let bits = self.out.emit(Op::Ballot, Type::I64, &[condition]);
        self.out.band(bits, mask)
    }

    pub(super) fn full_mask(&self) -> u64 {
        u64::MAX >> (64 - self.variant.lanes())
    }

    pub(super) fn new_request(&mut self, site: u32, operands: Vec<Operand>) -> u32 {
        let tables = &mut self.out.func.tables;
        let site = tables.sites[site as usize].clone();
        tables.requests.push(Request { site, operands, answers: Vec::new() });
        tables.requests.len() as u32 - 1
    }

    /// Makes a request unless a uniform condition holds. Returns the mask as the host leaves it.
    pub(super) fn guard(&mut self, holds: Value, mask: Value, site: u32, parcel: Parcel) -> Value {
        let request = self.new_request(site, parcel.operands);
        let args = [&[holds, mask], &parcel.values[..]].concat();
        self.out.emit(Op::Guard(request), Type::I64, &args)
    }

    pub(super) fn guard_with(&mut self, holds: Value, mask: Value, action: Action, place: Place) {
        if self.out.known(holds) != Some(1) {
            let site = self.out.func.new_site(Site { action, place });
            self.guard(holds, mask, site, Parcel::default());
        }
    }

    /// A field of the context that may change at any time.
    pub(super) fn load_context(&mut self, ty: Type, offset: i32) -> Value {
        let address = self.out.context_address(offset);
        self.out.emit(Op::LoadOne, ty, &[address])
    }

    pub(super) fn poll(&mut self, place: Place) {
        let flag = self.load_context(Type::I32, context::STOP);
        let goes_on = self.out.compare_imm(crate::ir::IntCC::Equal, flag, 0);
        self.guard_with(goes_on, self.mask, Action::Stopped, place);
    }
}
