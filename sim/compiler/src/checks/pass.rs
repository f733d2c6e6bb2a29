//! What the passes share: putting requests between the instructions of a function.

use std::mem::offset_of;

use zesim_contract::context::Range;
use zesim_contract::{Access, Action, Context, Piece, Place, Probe, Site, Space};

use crate::ir::{Block, Builder, Function, Marker, Op, Type, Value, Values};

pub(super) struct Pass {
    pub(super) out: Builder,
    /// For each access, the instructions that make it, in order.
    makers: Vec<Values>,
}

/// The loads or the stores that are made at one address of an access.
pub(super) struct Pieces {
    pub(super) access: Value,
    pub(super) address: Value,
    pub(super) insts: Values,
    pub(super) pieces: Vec<Piece>,
}

impl Pass {
    pub(super) fn new(function: Function) -> Self {
        let mut makers = vec![Values::new(); function.insts.len()];
        let all = function.blocks.iter().flat_map(|block| &block.insts);
        for &value in all.filter(|&&it| !function.is_probe(it)) {
            let accesses = function[value].args.iter().filter(|&&it| function.marker(it).is_some());
            accesses.for_each(|&access| makers[access].push(value));
        }
        Self { out: Builder::new(function), makers }
    }

    /// Empties a block, and gives its instructions for the pass to keep, one by one.
    pub(super) fn open(&mut self, block: Block) -> Vec<Value> {
        self.out.switch_to_block(block);
        std::mem::take(&mut self.out.func.blocks[block].insts)
    }

    pub(super) fn keep(&mut self, value: Value) {
        let block = self.out.current_block();
        self.out.func.blocks[block].insts.push(value);
    }

    /// The description of an access that the program makes, and not the engine for its own ends.
    pub(super) fn marker(&self, access: Value) -> Option<Marker> {
        let marker = self.out.func.marker(access)?;
        (marker.access.space != Some(Space::Argument)).then(|| marker.clone())
    }

    pub(super) fn makers(&self, access: Value) -> &[Value] {
        &self.makers[access]
    }

    /// A load, store or atomic operation, with the others of its access.
    pub(super) fn pieces(&self, piece: Value) -> Pieces {
        let function = &self.out.func;
        let (access, address) = (function[piece].args[0], function[piece].args[1]);
        let makers = self.makers[access].iter().copied();
        let insts: Values = makers.filter(|&it| function[it].args[1] == address).collect();
        let describe = |&it: &Value| {
            let (offset, ty) = match function[it].op {
                Op::Store { offset } => (offset, function[function[it].args[2]].ty),
                Op::Load { offset } => (offset, function[it].ty),
                _ => (0, function[it].ty),
            };
            Piece { offset: offset as u64, bytes: ty.bytes() as u8 }
        };
        Pieces { access, address, pieces: insts.iter().map(describe).collect(), insts }
    }

    /// Makes a request, in the lanes where a condition holds if there is one.
    pub(super) fn probe(
        &mut self,
        condition: Option<Value>,
        (probe, place): (Probe, Place),
        operands: &[Value],
    ) -> Option<Value> {
        let holds = condition.map_or(Some(1), |it| self.out.known(it));
        let site = (holds != Some(0))
            .then(|| self.out.func.new_site(Site { action: Action::Probe(probe), place }))?;
        Some(match condition.filter(|_| holds.is_none()) {
            Some(it) => self.out.emit(Op::ServiceIf(site), Type::Void, &[&[it], operands].concat()),
            None => self.out.emit(Op::Service(site), Type::Void, operands),
        })
    }

    /// Whether the host wants something of an argument's range just now.
    pub(super) fn is_watched(&mut self, range: usize, bit: u32) -> Value {
        let offset = offset_of!(Context, ranges) + range * size_of::<Range>();
        let address = self.out.context_address((offset + offset_of!(Range, watch)) as i32);
        let marker =
            Marker { access: Access::unchecked_read(Space::Argument), place: Place::default() };
        let bits = self.out.read(marker, address, Type::I32);
        let bit = self.out.band_imm(bits, bit.into());
        self.out.test(bit)
    }
}
