//! Gives registers to values, in one pass over the blocks.
//!
//! When none is free, the value whose next use is furthest away gives up its own. That costs no
//! store, since a value that ever has to leave its register is stored where it is defined.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::assembler::{GENERAL, Register, VECTORS};
use super::lifetimes::Lifetimes;
use super::machine::{Block, Code, Home, Inst, Virtual};

/// How many registers a loop's header leaves free for the values of its body.
const WORKING_REGISTERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Register(Register),
    Home(Virtual),
}

pub(super) type Locations = SmallVec<[Location; 4]>;

pub(super) enum Step {
    Reload(Virtual, Register),
    /// The value has just been defined.
    Defined(Virtual, Register),
    Inst {
        index: usize,
        result: Option<Register>,
        uses: Locations,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) to: Location,
    pub(super) from: Location,
    pub(super) bytes: u8,
}

#[derive(Default)]
pub(super) struct Placed {
    pub(super) steps: Vec<Step>,
    pub(super) compared: Locations,
    /// For each edge, moves that are to happen at once.
    pub(super) moves: Vec<Vec<Move>>,
}

pub(super) struct Allocation {
    pub(super) blocks: Vec<Placed>,
    /// Where each spilled value lies among the spills.
    pub(super) offsets: Vec<Option<u32>>,
    pub(super) spill_bytes: u32,
}

/// What each register holds.
#[derive(Clone, Copy, Default)]
struct State([Option<u32>; 32]);

impl State {
    fn get(&self, register: Register) -> Option<Virtual> {
        self.0[usize::from(register)].map(|value| value as Virtual)
    }

    fn set(&mut self, register: Register, value: Option<Virtual>) {
        self.0[usize::from(register)] = value.map(|value| value as u32);
    }

    fn find(&self, value: Virtual) -> Option<Register> {
        self.0.iter().position(|&held| held == Some(value as u32)).map(|at| at as Register)
    }

    fn retain(&mut self, keeps: impl Fn(Virtual) -> bool) {
        self.0.iter_mut().for_each(|held| *held = held.filter(|&value| keeps(value as Virtual)));
    }
}

struct Allocator<'a> {
    code: &'a Code,
    lifetimes: Lifetimes,
    has_avx: bool,
    state: State,
    position: u32,
    open_loops: Vec<(u32, u32)>,
    /// The register that each parameter has been given.
    arrivals: Vec<Option<Register>>,
    is_spilled: Vec<bool>,
}

pub(super) fn allocate(code: &Code, has_avx: bool) -> Allocation {
    let count = code.virtuals.len();
    let mut allocator = Allocator {
        code,
        lifetimes: Lifetimes::new(code),
        has_avx,
        state: State::default(),
        position: 0,
        open_loops: Vec::new(),
        arrivals: vec![None; count],
        is_spilled: vec![false; count],
    };
    let mut incoming = vec![SmallVec::<[(usize, usize); 2]>::new(); code.blocks.len()];
    let (mut entries, mut exits, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for (index, block) in code.blocks.iter().enumerate() {
        let sources = incoming[index]
            .iter()
            .map(|&(from, edge)| (&exits[from], &code.blocks[from].edges[edge].args[..]));
        allocator.enter(index, &sources.collect::<SmallVec<[_; 2]>>());
        entries.push(allocator.state);
        blocks.push(allocator.block(block));
        exits.push(allocator.state);
        block.edges.iter().enumerate().for_each(|(at, edge)| incoming[edge.to].push((index, at)));
    }
    for ((block, placed), exit) in code.blocks.iter().zip(&mut blocks).zip(&exits) {
        let moves = block.edges.iter().map(|edge| {
            allocator.moves(exit, &entries[edge.to], &code.blocks[edge.to], &edge.args)
        });
        placed.moves = moves.collect();
    }
    let (offsets, spill_bytes) = allocator.lay_out_spills();
    Allocation { blocks, offsets, spill_bytes }
}

impl Allocator<'_> {
    fn candidates(&self, value: Virtual) -> &'static [Register] {
        if self.code.virtuals[value].bytes == 0 { &GENERAL } else { &VECTORS }
    }

    fn free_count(&self, value: Virtual) -> usize {
        self.candidates(value)
            .iter()
            .filter(|&&register| self.state.get(register).is_none())
            .count()
    }

    fn distance(&self, value: Virtual) -> u32 {
        self.lifetimes.distance(value, self.position, self.open_loops.last().copied())
    }

    fn locate(&mut self, state: &State, value: Virtual) -> Location {
        match (self.code.virtuals[value].home, state.find(value)) {
            (Home::Fixed(register), _) | (_, Some(register)) => Location::Register(register),
            (home, None) => {
                self.is_spilled[value] |= home == Home::Spilled;
                Location::Home(value)
            }
        }
    }

    /// The register of the parameter that a value ends up in, if that has one already.
    fn destined(&self, value: Virtual) -> Option<Register> {
        let onward = std::iter::successors(Some(value), |&it| self.lifetimes.destinations[it]);
        onward.skip(1).take(4).find_map(|param| self.arrivals[param])
    }

    /// Puts a value in one of `wishes` if that is free, and otherwise wherever it does least harm.
    fn place(&mut self, value: Virtual, wishes: &[Option<Register>], kept: &[Virtual]) -> Register {
        let all = self.candidates(value);
        let wished = wishes.iter().flatten().filter(|register| all.contains(register));
        let free = wished
            .chain(all.iter().rev())
            .copied()
            .find(|&register| self.state.get(register).is_none());
        let register = free.unwrap_or_else(|| self.victim(value, kept).0);
        self.state.set(register, Some(value));
        register
    }

    fn victim(&self, like: Virtual, kept: &[Virtual]) -> (Register, u32) {
        let held = self.candidates(like).iter().filter_map(|&it| Some((it, self.state.get(it)?)));
        let others = held.filter(|(_, value)| !kept.contains(value));
        let victim =
            others.map(|(register, value)| (register, self.distance(value))).max_by_key(|it| it.1);
        victim.expect("no instruction uses all registers")
    }

    /// Chooses the state at a block's start from the edges so far: their states and arguments.
    fn enter(&mut self, index: usize, sources: &[(&State, &[Virtual])]) {
        let (block, start) = (&self.code.blocks[index], self.lifetimes.block_starts[index]);
        self.position = start;
        self.open_loops.retain(|&(_, end)| end >= start);
        let Some(&(latest, args)) = sources.last() else { return };
        self.state = *latest;
        let spans = &self.lifetimes.spans;
        self.state.retain(|value| {
            spans[value].1 > start && sources.iter().all(|(it, _)| it.find(value).is_some())
        });
        if let Some(last) = block.loop_end {
            self.open_loops.push((start, self.lifetimes.block_starts[last + 1] - 1));
            self.state = State::default();
        }
        let mut params: Vec<_> = block
            .params
            .iter()
            .zip(args)
            .map(|(&param, &arg)| (self.distance(param), param, arg))
            .collect();
        params.sort_unstable();
        for (distance, param, arg) in params {
            let reserve = if block.loop_end.is_some() { WORKING_REGISTERS / 2 } else { 0 };
            let free = self.free_count(param);
            if free > reserve || free == 0 && self.victim(param, &[]).1 > distance {
                let register = self.place(param, &[self.destined(param), latest.find(arg)], &[]);
                self.arrivals[param] = Some(register);
            }
        }
        if let Some(last) = block.loop_end {
            self.keep_invariants(&self.code.blocks[index..=last], latest);
        }
    }

    /// Gives the spare registers to the values from outside that a loop uses first.
    fn keep_invariants(&mut self, body: &[Block], before: &State) {
        let insts = || body.iter().flat_map(|block| &block.insts);
        if insts().any(|inst| inst.kind.clobbers()) {
            return;
        }
        let (start, has_avx) = (self.position, self.has_avx);
        let uses = |needs_register: bool| {
            insts().flat_map(move |inst| {
                let uses = inst.uses.iter().enumerate().take(inst.kind.hot_uses());
                uses.filter(move |(at, _)| inst.kind.takes_home(*at, has_avx) != needs_register)
                    .map(|it| *it.1)
            })
        };
        let compared =
            body.iter().flat_map(|block| block.branch.iter().flat_map(|branch| branch.1));
        for (value, is_needed) in
            uses(true).map(|it| (it, true)).chain(uses(false).chain(compared).map(|it| (it, false)))
        {
            let is_worthwhile = match self.code.virtuals[value].home {
                Home::Fixed(_) => false,
                Home::Number(_) => is_needed,
                _ => self.lifetimes.is_defined_before(value, start),
            };
            if is_worthwhile
                && self.free_count(value) > WORKING_REGISTERS
                && self.state.find(value).is_none()
            {
                self.place(value, &[before.find(value)], &[]);
            }
        }
    }

    fn block(&mut self, block: &Block) -> Placed {
        let mut placed = Placed::default();
        for &param in &block.params {
            match self.state.find(param) {
                Some(register) => placed.steps.push(Step::Defined(param, register)),
                None => self.is_spilled[param] = true,
            }
        }
        for (index, inst) in block.insts.iter().enumerate() {
            self.position += 1;
            self.instruction(index, inst, &mut placed.steps);
        }
        let state = self.state;
        placed.compared = block
            .branch
            .iter()
            .flat_map(|branch| branch.1)
            .map(|it| self.locate(&state, it))
            .collect();
        placed
    }

    fn instruction(&mut self, index: usize, inst: &Inst, steps: &mut Vec<Step>) {
        let is_pinned = |at: usize| !inst.kind.takes_home(at, self.has_avx);
        let pinned: SmallVec<[Virtual; 4]> =
            (0..inst.uses.len()).filter(|&at| is_pinned(at)).map(|at| inst.uses[at]).collect();
        for &value in &pinned {
            let state = self.state;
            if let Location::Home(_) = self.locate(&state, value) {
                steps.push(Step::Reload(value, self.place(value, &[], &pinned)));
            }
        }
        let state = self.state;
        let uses: Locations = inst.uses.iter().map(|&value| self.locate(&state, value)).collect();
        let release = |this: &mut Self| {
            let (spans, position) = (&this.lifetimes.spans, this.position);
            this.state.retain(|value| spans[value].1 > position && !inst.kind.clobbers());
        };
        if !inst.kind.writes_early() {
            release(self);
        }
        let result = inst.result.map(|result| {
            let reused = |at: usize| match uses.get(at) {
                Some(&Location::Register(register)) => Some(register),
                _ => None,
            };
            let wishes =
                [self.destined(result), reused(inst.kind.reused_operand()), reused(0), reused(1)];
            self.place(result, &wishes, &pinned)
        });
        steps.push(Step::Inst { index, result, uses });
        steps.extend(
            inst.result.zip(result).map(|(value, register)| Step::Defined(value, register)),
        );
        if inst.kind.writes_early() {
            release(self);
        }
    }

    fn moves(
        &mut self,
        exit: &State,
        entry: &State,
        target: &Block,
        args: &[Virtual],
    ) -> Vec<Move> {
        let kept = (0..32)
            .filter_map(|register| entry.get(register))
            .filter(|it| !target.params.contains(it));
        let pairs: Vec<_> = kept
            .map(|value| (value, value))
            .chain(target.params.iter().copied().zip(args.iter().copied()))
            .collect();
        let all = pairs.into_iter().map(|(to, from)| Move {
            bytes: self.code.virtuals[to].bytes,
            to: self.locate(entry, to),
            from: self.locate(exit, from),
        });
        all.filter(|it| it.to != it.from).collect()
    }

    /// Values whose lives do not overlap share their place in the frame.
    fn lay_out_spills(&mut self) -> (Vec<Option<u32>>, u32) {
        let spans = &mut self.lifetimes.spans;
        for block in &self.code.blocks {
            let end = block.loop_end.map_or(0, |last| self.lifetimes.block_starts[last + 1]);
            block.params.iter().for_each(|&param| spans[param].1 = spans[param].1.max(end));
        }
        let mut spilled: Vec<Virtual> =
            (0..spans.len()).filter(|&value| self.is_spilled[value]).collect();
        spilled.sort_by_key(|&value| spans[value].0);
        let (mut offsets, mut end) = (vec![None; spans.len()], 0);
        for size in [32, 16, 8] {
            let mut taken = BinaryHeap::<Reverse<(u32, u32)>>::new();
            for &value in spilled.iter().filter(|&&it| self.code.virtuals[it].bytes.max(8) == size)
            {
                let offset = match taken.peek() {
                    Some(&Reverse((until, offset))) if until < spans[value].0 => {
                        taken.pop().map_or(offset, |it| it.0.1)
                    }
                    _ => {
                        end += u32::from(size);
                        end - u32::from(size)
                    }
                };
                taken.push(Reverse((spans[value].1, offset)));
                offsets[value] = Some(offset);
            }
        }
        (offsets, end)
    }
}
