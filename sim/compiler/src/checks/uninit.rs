//! `uninit`: gives each scalar a shadow, which travels with it through memory, calls and branches.

use zesim_contract::context::LOCAL_RANGE;
use zesim_contract::{Action, Place, Probe, Space, Use, WATCH_SHADOW, tag};

use super::mirror::Mirrors;
use super::pass::{Pass, Pieces};
use super::propagate::{Rules, Shadow, shadow_type};
use super::survey::Ranges;
use crate::ir::Type::{I32, Void};
use crate::ir::{Block, End, Flow, Function, Marker, Mirror, Op, Update, Value, Values};
use crate::optimise::optimise;

/// A call passes each scalar, its unset bits and its tag in turn.
const PASSED: u32 = 3;

pub(super) fn instrument(function: Function, ranges: &Ranges) -> Function {
    let (order, shadows) = (Flow::new(&function).order, vec![None; function.insts.len()]);
    let is_doubtful = doubtful_values(&function, &order);
    let mirrors = Mirrors::new(&function);
    let mut tracker = Tracker { pass: Pass::new(function), ranges, mirrors, shadows, is_doubtful };
    order.iter().for_each(|&block| tracker.add_parameters(block));
    for &block in &order {
        tracker.pass.open(block).into_iter().for_each(|value| tracker.instruction(value));
        tracker.end(block);
    }
    // Most of what the rules build is never used.
    optimise(tracker.pass.out.func)
}

/// Whether each value can have unset bits. No other parameter is given a shadow.
fn doubtful_values(function: &Function, order: &[Block]) -> Vec<bool> {
    let mut users = vec![Values::new(); function.insts.len()];
    for data in order.iter().map(|&block| &function.blocks[block]) {
        for &user in &data.insts {
            function[user].args.iter().for_each(|&arg| users[arg].push(user));
        }
        for edge in data.end.edges() {
            let params = &function.blocks[edge.to].params;
            edge.args.iter().zip(params).for_each(|(&arg, &param)| users[arg].push(param));
        }
    }
    let is_source = |op| {
        matches!(
            op,
            Op::Unset(_) | Op::Load { .. } | Op::Atomic(_) | Op::Argument(_) | Op::Answer(_)
        )
    };
    let all = (0..).map(Value).zip(&function.insts);
    let mut pending: Vec<Value> = all.filter(|it| is_source(it.1.op)).map(|it| it.0).collect();
    let mut is_doubtful = vec![false; function.insts.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_doubtful[value], true) {
            pending.extend(&users[value]);
        }
    }
    is_doubtful
}

struct Tracker<'a> {
    pass: Pass,
    ranges: &'a Ranges,
    mirrors: Mirrors,
    shadows: Vec<Option<Shadow>>,
    is_doubtful: Vec<bool>,
}

impl Tracker<'_> {
    fn rules(&mut self) -> Rules<'_> {
        Rules(&mut self.pass.out)
    }

    fn shadow(&mut self, value: Value) -> Shadow {
        let (op, ty) = (self.pass.out.func[value].op, self.pass.out.type_of(value));
        match (self.shadows[value], op) {
            (Some(shadow), _) => shadow,
            (None, Op::Unset(index)) => {
                let origin = tag(&self.pass.out.func.tables.unset_variables[index as usize]);
                Shadow::new(self.rules().all_bits(value), self.pass.out.number(I32, origin.into()))
            }
            (None, _) => self.rules().set(ty),
        }
    }

    fn shadows(&mut self, values: &[Value]) -> Vec<Shadow> {
        values.iter().map(|&value| self.shadow(value)).collect()
    }

    fn with_shadows(&mut self, values: &[Value]) -> Values {
        let shadows = values.iter().zip(self.shadows(values));
        shadows.flat_map(|(&value, shadow)| [value, shadow.bits, shadow.tag]).collect()
    }

    fn add_parameters(&mut self, block: Block) {
        let params = self.pass.out.block_params(block).iter().copied();
        for param in params.filter(|&it| self.is_doubtful[it]).collect::<Values>() {
            let [bits, tag] = [shadow_type(self.pass.out.type_of(param)), I32]
                .map(|ty| self.pass.out.append_block_param(block, ty));
            self.shadows[param] = Some(Shadow::new(bits, tag));
        }
    }

    fn end(&mut self, block: Block) {
        let mut end = std::mem::take(&mut self.pass.out.func.blocks[block].end);
        for edge in end.edges_mut() {
            let passed = edge.args.iter().zip(self.pass.out.block_params(edge.to));
            let doubtful: Values =
                passed.filter(|it| self.is_doubtful[*it.1]).map(|it| *it.0).collect();
            edge.args.extend(self.shadows(&doubtful).iter().flat_map(|it| [it.bits, it.tag]));
        }
        if let End::Return(values) = &mut end {
            *values = self.with_shadows(values);
        }
        self.pass.out.end(end);
    }

    fn instruction(&mut self, value: Value) {
        let (op, args) = self.pass.out.parts(value);
        if let Some(mirror) = self.mirrors.of(&self.pass.out.func, value) {
            return self.mirrored(value, &mirror);
        }
        match op {
            Op::Decision(place) => {
                let place = self.pass.out.func.tables.places[place as usize].clone();
                return self.must_be_set(&args, Use::Branch, place);
            }
            Op::Access(_) | Op::CheckedAccess(..) => {
                if let Some(marker) = self.pass.marker(value) {
                    self.must_be_set(&args[..2], Use::Address, marker.place);
                }
            }
            Op::Load { .. } if self.shadows[value].is_none() => self.read(value),
            Op::Store { .. } => self.store(value),
            Op::Atomic(update) => self.atomic(value, update),
            Op::Call { .. } | Op::CallCode { .. } => {
                let (code, passed) = args.split_at(usize::from(matches!(op, Op::CallCode { .. })));
                self.pass.out.func.insts[value].args =
                    [code, &self.with_shadows(passed)].concat().into();
            }
            Op::Service(site) => {
                let site = self.pass.out.func.tables.sites[site as usize].clone();
                if matches!(site.action, Action::Print(_)) {
                    self.must_be_set(&args, Use::Print, site.place.clone());
                }
            }
            _ => {}
        }
        self.pass.keep(value);
        let shadow = match op {
            Op::Argument(slot) => self.received(value, Op::Argument, slot),
            Op::Answer(index) => match self.pass.out.parts(args[0]) {
                (Op::Service(_), operands) => {
                    let shadows = self.shadows(&operands);
                    self.rules().spoilt(value, &shadows)
                }
                _ => self.received(value, Op::Answer, index),
            },
            Op::Load { .. } | Op::Atomic(_) => return,
            _ if self.pass.out.type_of(value) == Void => return,
            _ => {
                let shadows = self.shadows(&args);
                self.rules().result(value, &shadows)
            }
        };
        self.shadows[value] = Some(shadow);
    }

    /// A load or store of a variable that has a mirror, or the start of its life.
    fn mirrored(&mut self, value: Value, mirror: &Mirror) {
        let (op, args) = self.pass.out.parts(value);
        match op {
            Op::Load { .. } => self.shadows[value] = Some(mirror.read(&mut self.pass.out, value)),
            Op::Store { .. } => {
                let shadow = self.shadow(args[2]);
                mirror.write(&mut self.pass.out, value, shadow);
            }
            _ => {
                let unset = self.shadow(args[3]);
                return mirror.fill(&mut self.pass.out, value, unset);
            }
        }
        self.pass.keep(value);
    }

    /// The shadow of a parameter, or of what a call gives back.
    fn received(&mut self, value: Value, op: fn(u32) -> Op, index: u32) -> Shadow {
        let out = &mut self.pass.out;
        out.func.insts[value].op = op(PASSED * index);
        let (ty, args) = (shadow_type(out.type_of(value)), out.parts(value).1);
        let bits = out.emit(op(PASSED * index + 1), ty, &args);
        Shadow::new(bits, out.emit(op(PASSED * index + 2), I32, &args))
    }

    fn must_be_set(&mut self, values: &[Value], used: Use, place: Place) {
        for shadow in self.shadows(values) {
            let is_unset = self.pass.out.test(shadow.tag);
            self.pass.probe(Some(is_unset), (Probe::Use(used), place.clone()), &[shadow.tag]);
        }
    }

    /// Whether the memory of an access may have unset bytes, unless it always may.
    fn is_watched(&mut self, marker: &Marker) -> Option<Value> {
        let is_local = marker.access.space == Some(Space::Local);
        let range = if is_local { LOCAL_RANGE } else { self.ranges.of(&marker.access)? };
        Some(self.pass.is_watched(range, WATCH_SHADOW))
    }

    /// Gives shadows to all the pieces that an access reads.
    fn read(&mut self, piece: Value) {
        let Pieces { access, address, insts, pieces } = self.pass.pieces(piece);
        let Some(marker) = self.pass.marker(access) else { return };
        let is_watched = self.is_watched(&marker);
        let probe = (Probe::ReadShadow(pieces), marker.place);
        let Some(request) = self.pass.probe(is_watched, probe, &[access, address]) else { return };
        let out = &mut self.pass.out;
        for (index, load) in (0..).step_by(2).zip(insts) {
            let [bits, tag] =
                [(index, shadow_type(out.type_of(load))), (index + 1, I32)].map(|(index, ty)| {
                    let (answer, none) =
                        (out.emit(Op::Answer(index), ty, &[request]), out.number(ty, 0));
                    is_watched.map_or(answer, |is_watched| out.select(is_watched, answer, none))
                });
            self.shadows[load] = Some(Shadow::new(bits, tag));
        }
    }

    fn store(&mut self, piece: Value) {
        let stores = self.pass.pieces(piece);
        if stores.insts.last() == Some(&piece) {
            let values: Values =
                stores.insts.iter().map(|&it| self.pass.out.func[it].args[2]).collect();
            let shadows = self.shadows(&values);
            self.write(stores, &shadows);
        }
    }

    fn write(&mut self, Pieces { access, address, pieces, .. }: Pieces, shadows: &[Shadow]) {
        let Some(marker) = self.pass.marker(access) else { return };
        let is_needed = self.is_watched(&marker).map(|is_watched| {
            let out = &mut self.pass.out;
            let any_tag = shadows.iter().fold(out.number(I32, 0), |any, it| out.bor(any, it.tag));
            let is_unset = out.test(any_tag);
            out.bor(is_watched, is_unset)
        });
        let mut operands = vec![access, address];
        operands.extend(shadows.iter().flat_map(|it| [it.bits, it.tag]));
        self.pass.probe(is_needed, (Probe::WriteShadow(pieces), marker.place), &operands);
    }

    /// An exchange only moves values. Any other update is a use, after which the memory counts as set.
    fn atomic(&mut self, value: Value, update: Update) {
        let (args, ty) = (self.pass.out.parts(value).1, self.pass.out.type_of(value));
        let Some(marker) = self.pass.marker(args[0]) else { return };
        self.read(value);
        let stored = if update == Update::Exchange {
            self.shadow(args[2])
        } else {
            self.must_be_set(&[&[value], &args[2..]].concat(), Use::Atomic, marker.place);
            self.shadows[value] = None;
            self.rules().set(ty)
        };
        self.write(self.pass.pieces(value), &[stored]);
    }
}
