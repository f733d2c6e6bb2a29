//! Fences, barriers, and the named barriers at which only some work-items of a group meet.
//!
//! A named barrier is three words of local memory. Its consumers spin until its round has changed,
//! and since they do so through atomic operations, the race check sees what it orders.

use std::sync::Arc;

use spirv::{MemorySemantics, Scope};
use zesim_contract::context::LOCAL;
use zesim_contract::{AccessKind, Barrier, Object, Space};

use super::arguments::Arguments;
use crate::error::{Result, error};
use crate::ir::Type::I32;
use crate::ir::{Combine, IntCC, Op, Update, Value};
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Origin, Pointer, Vector};
use crate::ops::{Import, Intrinsic, Scalar, Shape};

const NAMES: usize = 32;
const WORD: Scalar = Scalar::Int(32);

// The words of one barrier.
const ROUND: u64 = 0;
const PRODUCERS: u64 = 1;
const CONSUMERS: u64 = 2;
const WORDS: u64 = 3;

// The roles in which a work-item arrives, besides both.
const PRODUCER: u64 = 1;
const CONSUMER: u64 = 2;

const ALL_MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

impl Lowerer<'_, '_> {
    pub(super) fn synchronise(&mut self, call: Arguments<'_>, intrinsic: Intrinsic) -> Result<()> {
        match intrinsic {
            Intrinsic::Fence => self.order(Barrier::Fence, Scope::Device),
            Intrinsic::CachedFence => {
                let is_within_group = self.constant_argument(call, 3)? == 0;
                self.order(
                    Barrier::Fence,
                    if is_within_group { Scope::Workgroup } else { Scope::Device },
                );
            }
            // As with SPIR-V's split barrier, the wait does it all.
            Intrinsic::SplitBarrier if self.constant_argument(call, 0)? != 0 => {}
            Intrinsic::NamedArrival => {
                let mut argument = |index| self.number_argument(call, index, false);
                let arguments = [argument(0)?, argument(1)?, argument(2)?, argument(3)?];
                self.arrive(arguments)?;
            }
            Intrinsic::NamedBarrier => {
                let (name, count) =
                    (self.number_argument(call, 1, false)?, self.number_argument(call, 2, false)?);
                let both = self.word(0);
                match self.constant_argument(call, 0)? {
                    0 => self.wait(name)?,
                    _ => self.arrive([name, both, count, count])?,
                }
            }
            _ => self.order(Barrier::WorkGroup, Scope::Workgroup),
        }
        Ok(())
    }

    fn order(&mut self, barrier: Barrier, scope: Scope) {
        let semantics = MemorySemantics::SEQUENTIALLY_CONSISTENT | ALL_MEMORY;
        let order = [self.word(scope as u64), self.word(semantics.bits().into())];
        self.ordered_barrier(barrier, order);
    }

    pub(super) fn prepare_named_barriers(&mut self) -> Result<()> {
        let is_named =
            |import: &Import| matches!(import, Import::Esimd(it) if it.is_named_barrier());
        if !self
            .shared
            .nodes
            .iter()
            .any(|node| node.function().built_in.as_ref().is_some_and(is_named))
        {
            return Ok(());
        }
        let object = Object {
            space: Space::Local,
            size: NAMES as u64 * WORDS * 4,
            name: Some("named barriers".into()),
        };
        self.shared.esimd.barriers.get_or_insert_with(|| {
            let object = Arc::new(object);
            (self.shared.local.place(object.clone(), 4), object)
        });
        let (item, zero) = (self.item(), self.number(I32, 0));
        let (is_first, first) = (self.builder.icmp_imm(IntCC::Equal, item, 0), self.word(0));
        let start = self.barrier_word(first, 0)?;
        let zeros = |count| Vector::held(WORD, smallvec::smallvec![zero; count]);
        self.only_if(is_first, |this| {
            this.store_vector(zeros(NAMES * WORDS as usize), &start, Default::default())
        })?;
        let rounds = self.new_vector(Shape { scalar: WORD, components: NAMES })?;
        self.overwrite(&rounds, &zeros(NAMES))?;
        self.rounds = Some(rounds);
        self.order(Barrier::WorkGroup, Scope::Workgroup);
        Ok(())
    }

    fn barrier_word(&mut self, name: Value, word: u64) -> Result<Pointer> {
        let (offset, object) = self.shared.esimd.barriers.clone().ok_or_else(outside_kernel)?;
        let local = self.builder.context_address(LOCAL);
        let start = Pointer::to(0, Origin::at(self.advance(local, offset), Some(object)));
        let mut pointer = self.element(start, name, WORDS * 4);
        self.move_pointer(&mut pointer, word * 4);
        Ok(pointer)
    }

    fn open_word(&mut self, name: Value, word: u64, kind: AccessKind) -> Result<[Value; 2]> {
        let semantics = match (word, kind) {
            (ROUND, AccessKind::Read) => MemorySemantics::ACQUIRE | ALL_MEMORY,
            (ROUND, _) => MemorySemantics::RELEASE | ALL_MEMORY,
            _ => MemorySemantics::empty(),
        };
        let order = [self.word(Scope::Workgroup as u64), self.word(semantics.bits().into())];
        let pointer = self.barrier_word(name, word)?;
        Ok([self.atomic_access(&pointer, WORD, kind, order)?, pointer.address])
    }

    /// Returns what the word was.
    fn add_to_word(&mut self, name: Value, word: u64, amount: Value) -> Result<Value> {
        let ([access, address], amount) =
            (self.open_word(name, word, AccessKind::Update)?, self.resize(amount, I32));
        let old = self.update(Update::Combine(Combine::Add), &[access, address, amount]);
        Ok(self.settled(old))
    }

    /// No other work-item of the group runs between these steps.
    fn arrive(&mut self, [name, role, producers, consumers]: [Value; 4]) -> Result<()> {
        let counters = [(PRODUCERS, CONSUMER, producers), (CONSUMERS, PRODUCER, consumers)];
        let mut is_complete = self.number(Scalar::Bool.machine_type(), 1);
        for (word, other_role, wanted) in counters {
            let counts = self.builder.icmp_imm(IntCC::NotEqual, role, other_role);
            let old = self.add_to_word(name, word, counts)?;
            let [counts, wanted] = [counts, wanted].map(|it| self.resize(it, I32));
            let count = self.builder.iadd(old, counts);
            let has_all = self.builder.icmp(IntCC::UnsignedGreaterThanOrEqual, count, wanted);
            is_complete = self.builder.band(is_complete, has_all);
        }
        for (word, _, wanted) in counters {
            let (negated, none) = (self.builder.ineg(wanted), self.word(0));
            let amount = self.builder.select(is_complete, negated, none);
            self.add_to_word(name, word, amount)?;
        }
        let round = self.add_to_word(name, ROUND, is_complete)?;
        let (rounds, index) = self.own_round(name)?;
        self.set_component(&rounds, index, round)
    }

    /// Where the work-item keeps the round in which it last arrived.
    fn own_round(&mut self, name: Value) -> Result<(Vector, Value)> {
        Ok((
            self.rounds.clone().ok_or_else(outside_kernel)?,
            self.builder.band_imm(name, NAMES as u64 - 1),
        ))
    }

    fn wait(&mut self, name: Value) -> Result<()> {
        let (rounds, index) = self.own_round(name)?;
        let own = self.component_at(&rounds, index)?;
        let [look, done] = [(); 2].map(|()| self.builder.create_block());
        self.builder.jump(look, &[]);
        self.builder.switch_to_block(look);
        self.builder.func.blocks[look].place = self.place();
        let word = self.open_word(name, ROUND, AccessKind::Read)?;
        let round = self.builder.emit(Op::Load { offset: 0 }, I32, &word);
        let is_same = self.builder.icmp(IntCC::Equal, round, own);
        self.builder.brif(is_same, look, &[], done, &[]);
        self.builder.switch_to_block(done);
        Ok(())
    }
}

fn outside_kernel() -> crate::error::BuildError {
    error!("ESIMD's named barriers are not supported in a function that is not inlined")
}
