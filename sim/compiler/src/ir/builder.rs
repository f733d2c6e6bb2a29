//! Adds instructions to a function, in the simplest form that it can find.

use rustc_hash::FxHashMap;

use super::function::{Block, Edge, End, Function, Value, Values, Variable};
use super::op::{Marker, Op, Type};

/// What lets a builder move a pure instruction out of loops, and merge it with an equal one.
pub(crate) struct Placement {
    /// For each block, the span of its subtree in a walk of the dominator tree.
    spans: Vec<(u32, u32)>,
    /// For each block, its place in an order in which every loop is contiguous.
    positions: Vec<u32>,
    /// The position of each open loop's header and the block before it, outermost first.
    pub(crate) loops: Vec<(u32, Block)>,
    /// The block of each value so far.
    homes: Vec<Block>,
    known: FxHashMap<(Op, Type, Values), Value>,
}

impl Placement {
    pub(crate) fn new(spans: Vec<(u32, u32)>, positions: Vec<u32>) -> Self {
        Self { spans, positions, loops: Vec::new(), homes: Vec::new(), known: FxHashMap::default() }
    }
}

pub(crate) struct Builder {
    pub(crate) func: Function,
    block: Block,
    pub(crate) placement: Option<Placement>,
}

impl Builder {
    /// Starts in the entry block.
    pub(crate) fn new(mut func: Function) -> Self {
        if func.blocks.is_empty() {
            func.new_block();
        }
        Self { func, block: Block(0), placement: None }
    }

    pub(crate) fn create_block(&mut self) -> Block {
        self.func.new_block()
    }

    pub(crate) fn current_block(&self) -> Block {
        self.block
    }

    pub(crate) fn switch_to_block(&mut self, block: Block) {
        self.block = block;
    }

    pub(crate) fn append_block_param(&mut self, block: Block, ty: Type) -> Value {
        self.func.new_param(block, ty, false)
    }

    pub(crate) fn block_params(&self, block: Block) -> &[Value] {
        &self.func.blocks[block].params
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.func[value].ty
    }

    pub(crate) fn known(&self, value: Value) -> Option<u64> {
        self.func.constant(value)
    }

    pub(crate) fn is_varying(&self, value: Value) -> bool {
        self.func[value].is_varying
    }

    pub(crate) fn leaf(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&value) = self.func.leaves.get(&(op, ty)) {
            return value;
        }
        let value = self.create(op, ty, &[], Block(0));
        self.func.leaves.insert((op, ty), value);
        value
    }

    /// A constant of any type, from as many bits as that has.
    pub(crate) fn number(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Op::Const(bits & ty.all_ones()), ty)
    }

    pub(crate) fn word(&mut self, bits: u64) -> Value {
        self.number(Type::I64, bits)
    }

    pub(crate) fn ramp(&mut self, ty: Type, step: u64) -> Value {
        self.leaf(Op::Ramp(step & ty.all_ones()), ty)
    }

    /// A field of the context that stays the same while a group runs.
    pub(crate) fn field(&mut self, offset: usize) -> Value {
        self.leaf(Op::Field { offset: offset as i32, bits: 64 }, Type::I64)
    }

    /// A bit for each of a bundle's lanes that has a work-item.
    pub(crate) fn present(&mut self, lanes: u32) -> Value {
        let offset = std::mem::offset_of!(zesim_contract::Bundle, present) as i32;
        self.leaf(Op::BundleField { offset, bits: lanes as u8 }, Type::I64)
    }

    pub(crate) fn context_address(&mut self, offset: i32) -> Value {
        let context = self.leaf(Op::Context, Type::I64);
        self.iadd_imm(context, i64::from(offset) as u64)
    }

    pub(crate) fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_leaf() {
            return self.leaf(op, ty);
        }
        let has_lanes = self.func.tables.has_lanes;
        if !op.is_pure(has_lanes) {
            return self.append(op, ty, args, self.block);
        }
        let mut args: Values = args.into();
        if op.is_lane_wise() {
            args.iter_mut().for_each(|arg| *arg = self.unsplat(*arg));
        }
        if let Some(simpler) = self.fold(op, ty, &mut args) {
            return simpler;
        }
        self.emit_as_is(op, ty, &args)
    }

    /// Emits a pure instruction without looking for a simpler one.
    pub(super) fn emit_as_is(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mut args: Values = args.into();
        if op.is_lane_wise() && args.iter().any(|&arg| self.is_varying(arg)) {
            args.iter_mut().for_each(|arg| *arg = self.spread(*arg));
        }
        self.place(op, ty, args)
    }

    /// The uniform value that a splat was made from, or else the value itself.
    pub(crate) fn unsplat(&self, value: Value) -> Value {
        if self.func[value].op == Op::Splat { self.func[value].args[0] } else { value }
    }

    /// A value that can stand where a varying one is needed. A constant can as it is.
    pub(crate) fn spread(&mut self, value: Value) -> Value {
        if self.is_varying(value) || self.known(value).is_some() {
            return value;
        }
        self.place(Op::Splat, self.type_of(value), [value][..].into())
    }

    fn place(&mut self, op: Op, ty: Type, args: Values) -> Value {
        let Some(placement) = &self.placement else {
            return self.append(op, ty, &args, self.block);
        };
        let latest = args.iter().map(|&arg| placement.positions[placement.homes[arg]]).max();
        let outermost = placement.loops.iter().find(|(header, _)| latest < Some(*header));
        let block = outermost.map_or(self.block, |&(_, before)| before);
        let key = (op, ty, args);
        if let Some(&known) = placement.known.get(&key) {
            let (first, last) = placement.spans[placement.homes[known]];
            if (first..=last).contains(&placement.spans[block].0) {
                return known;
            }
        }
        let value = self.append(op, ty, &key.2, block);
        self.placement.as_mut().map(|placement| placement.known.insert(key, value));
        value
    }

    fn append(&mut self, op: Op, ty: Type, args: &[Value], block: Block) -> Value {
        let value = self.create(op, ty, args, block);
        self.func.blocks[block].insts.push(value);
        value
    }

    pub(crate) fn create(&mut self, op: Op, ty: Type, args: &[Value], block: Block) -> Value {
        let is_varying = self.func.tables.has_lanes
            && match op {
                Op::Ramp(_) | Op::InMask | Op::Shuffle | Op::Butterfly(_) | Op::Splat => true,
                Op::LoadRow { .. } | Op::Gather { .. } | Op::OfFour(_) => true,
                Op::Take { is_varying, .. } => is_varying,
                Op::Get(variable) => self.func.variables[variable as usize].1,
                _ => op.is_lane_wise() && args.iter().any(|&arg| self.is_varying(arg)),
            };
        let facts = self.func.facts(op, ty, args);
        let value = self.func.new_value(op, ty, args, is_varying);
        (self.func.insts[value].max, self.func.insts[value].zeros) = facts;
        if let Some(placement) = &mut self.placement {
            placement.homes.push(block);
        }
        value
    }

    pub(crate) fn effect(&mut self, op: Op, args: &[Value]) {
        self.emit(op, Type::Void, args);
    }

    /// Describes an access: its address, size, base, scope and semantics.
    pub(crate) fn mark(&mut self, marker: Marker, operands: [Value; 5]) -> Value {
        let markers = &mut self.func.tables.markers;
        markers.push(marker);
        let index = markers.len() as u32 - 1;
        self.emit(Op::Access(index), Type::Void, &operands)
    }

    /// An access that is just one load.
    pub(crate) fn read(&mut self, marker: Marker, address: Value, ty: Type) -> Value {
        let (size, none) = (self.word(ty.bytes().into()), self.word(0));
        let access = self.mark(marker, [address, size, none, none, none]);
        self.emit(Op::Load { offset: 0 }, ty, &[access, address])
    }

    pub(crate) fn declare_var(&mut self, ty: Type) -> Variable {
        self.func.new_variable(ty, false)
    }

    /// A variable that has not been set is zero.
    pub(crate) fn use_var(&mut self, variable: Variable) -> Value {
        self.emit(Op::Get(variable.0), self.func.variables[variable].0, &[])
    }

    pub(crate) fn def_var(&mut self, variable: Variable, mut value: Value) {
        if self.func.variables[variable].1 {
            value = self.spread(value);
        }
        self.effect(Op::Set(variable.0), &[value]);
    }

    pub(crate) fn end(&mut self, end: End) {
        self.func.blocks[self.block].end = end;
    }

    pub(crate) fn jump(&mut self, to: Block, args: &[Value]) {
        self.end(End::Jump(Edge { to, args: args.into() }));
    }

    /// Any integer is a condition, which holds unless it is zero.
    pub(crate) fn brif(
        &mut self,
        condition: Value,
        yes: Block,
        yes_args: &[Value],
        no: Block,
        no_args: &[Value],
    ) {
        let condition = self.test(condition);
        let edges =
            [Edge { to: yes, args: yes_args.into() }, Edge { to: no, args: no_args.into() }];
        self.end(End::Branch(condition, edges));
    }

    /// Runs the code of `rare` where a condition holds, and there gives its value for `usual`.
    pub(crate) fn unless(
        &mut self,
        condition: Value,
        usual: Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let done = self.open_unless(condition, usual);
        let value = rare(self);
        self.close_unless(done, value)
    }

    /// Runs the code of `arm` for `true` or for `false`, as a uniform condition says, and gives its
    /// varying results.
    pub(crate) fn choose(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Values,
    ) -> Values {
        let [yes, no, done] = [(); 3].map(|()| self.create_block());
        self.brif(condition, yes, &[], no, &[]);
        for block in [yes, no] {
            self.switch_to_block(block);
            let results = arm(self, block == yes);
            let results: Values = results.iter().map(|&result| self.spread(result)).collect();
            for &result in results.iter().filter(|_| block == yes) {
                self.func.new_param(done, self.type_of(result), true);
            }
            self.jump(done, &results);
        }
        self.switch_to_block(done);
        self.block_params(done).into()
    }

    /// The first half of [`Self::unless`]. Returns the block in which both ways meet.
    pub(crate) fn open_unless(&mut self, condition: Value, usual: Value) -> Block {
        let (rare, done) = (self.create_block(), self.create_block());
        let is_varying = self.is_varying(usual);
        self.func.new_param(done, self.type_of(usual), is_varying);
        self.brif(condition, rare, &[], done, &[usual]);
        self.switch_to_block(rare);
        done
    }

    pub(crate) fn close_unless(&mut self, done: Block, mut value: Value) -> Value {
        let merged = self.block_params(done)[0];
        if self.is_varying(merged) {
            value = self.spread(value);
        }
        self.jump(done, &[value]);
        self.switch_to_block(done);
        merged
    }
}
