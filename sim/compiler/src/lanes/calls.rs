//! Calls of functions and of the host, whose values pass through the exchange slots.

use zesim_contract::{Action, Place, Routine, Site};

use super::widener::{Address, Index, Parcel, Widener};
use crate::ir::{IntCC, Op, Type, Value, Values};

impl Widener<'_> {
    pub(super) fn call(&mut self, value: Value) {
        let inst = &self.source[value];
        let answers: Vec<(Value, u32)> = (self.users[value].iter())
            .filter_map(|&it| {
                if let Op::Answer(index) = self.source[it].op { Some((it, index)) } else { None }
            })
            .collect();
        match inst.op {
            Op::Service(site) => self.service(value, site, &answers),
            Op::ServiceIf(site) => {
                let condition = self.value(inst.args[0]);
                let (mask, parcel) = self.parcel(&inst.args[1..]);
                let lanes = self.lanes_where(condition, mask);
                let is_needless = self.out.compare_imm(IntCC::Equal, lanes, 0);
                let first = parcel.values.len() as u32;
                self.guard(is_needless, lanes, site, parcel);
                let types = self.answer_types(&answers);
                let taken = self.take_answers(first, &types, true);
                answers
                    .iter()
                    .for_each(|&(answer, index)| self.define(answer, taken[index as usize]));
            }
            op => {
                let (code, arguments) =
                    inst.args.split_at(usize::from(matches!(op, Op::CallCode { .. })));
                for (slot, &argument) in (0..).zip(arguments) {
                    let argument = self.varying(argument);
                    self.out.effect(Op::Put { slot, is_varying: true }, &[argument]);
                }
                let mut args = Values::from_elem(self.mask, 1);
                args.extend(code.iter().map(|&code| self.value(code)));
                self.out.effect(op, &args);
                for (answer, slot) in answers {
                    let taken = self.out.emit(
                        Op::Take { slot, is_varying: true },
                        self.source[answer].ty,
                        &[],
                    );
                    self.define(answer, taken);
                }
            }
        }
    }

    /// An access among the operands is not passed, but limits the lanes to those that make it.
    fn parcel(&mut self, operands: &[Value]) -> (Value, Parcel) {
        let (mut mask, mut parcel) = (self.mask, Parcel::default());
        for &operand in operands {
            if matches!(self.source[operand].op, Op::Access(_) | Op::CheckedAccess(..)) {
                let lanes = self.access_mask(operand);
                mask = self.out.band(mask, lanes);
            } else if self.source[operand].ty == Type::I64 {
                let address = self.address(operand);
                parcel.add(&mut self.out, address);
            } else {
                let value = self.value(operand);
                self.add_plain(&mut parcel, value);
            }
        }
        (mask, parcel)
    }

    fn add_plain(&mut self, parcel: &mut Parcel, value: Value) {
        let address = if self.out.is_varying(value) {
            let index = Index { value, is_signed: false, scale: 1 };
            Address { base: self.out.word(0), stride: 0, index: Some(index) }
        } else {
            Address { base: self.out.resize(value, Type::I64), stride: 0, index: None }
        };
        parcel.add(&mut self.out, address);
    }

    fn answer_types(&self, answers: &[(Value, u32)]) -> Vec<Type> {
        let mut types = Vec::new();
        for &(answer, index) in answers {
            types.resize(types.len().max(index as usize + 1), Type::I32);
            types[index as usize] = self.source[answer].ty;
        }
        types
    }

    /// Takes the answers of the latest request from the slots that start at `first`.
    fn take_answers(&mut self, first: u32, types: &[Type], is_varying: bool) -> Values {
        let answers = (first..).zip(types).map(|(slot, ty)| (slot, ty.held_bytes() as u8));
        let request = self.out.func.tables.requests.last_mut().expect("a request has been made");
        request.answers = answers.collect();
        let take = |(slot, &ty)| self.out.emit(Op::Take { slot, is_varying }, ty, &[]);
        (first..).zip(types).map(take).collect()
    }

    fn service(&mut self, value: Value, site: u32, answers: &[(Value, u32)]) {
        let ((mask, parcel), types) =
            (self.parcel(&self.source[value].args), self.answer_types(answers));
        let is_resolve =
            matches!(self.out.func.tables.sites[site as usize].action, Action::Resolve(_));
        let lanes = match self.is_uniform(value) {
            true if is_resolve => Lanes::First(mask),
            true => Lanes::Zero,
            false => Lanes::Each(mask),
        };
        let taken = self.request(site, lanes, parcel, &types);
        answers.iter().for_each(|&(answer, index)| self.define(answer, taken[index as usize]));
    }

    pub(super) fn on_host(&mut self, routine: Routine, ty: Type, operands: &[Value]) -> Value {
        let site = Site { action: Action::Compute(routine), place: Place::default() };
        let (site, mut parcel) = (self.out.func.new_site(site), Parcel::default());
        operands.iter().for_each(|&operand| self.add_plain(&mut parcel, operand));
        let is_varying = operands.iter().any(|&operand| self.out.is_varying(operand));
        self.request(
            site,
            if is_varying { Lanes::Each(self.mask) } else { Lanes::Zero },
            parcel,
            &[ty],
        )[0]
    }

    pub(super) fn request(
        &mut self,
        site: u32,
        lanes: Lanes,
        parcel: Parcel,
        types: &[Type],
    ) -> Values {
        for (slot, &value) in (0..).zip(&parcel.values) {
            let is_varying =
                parcel.operands.iter().any(|it| it.vector.is_some_and(|it| it.slot == slot));
            self.out.effect(Op::Put { slot, is_varying }, &[value]);
        }
        let (first, request) =
            (parcel.values.len() as u32, self.new_request(site, parcel.operands));
        let (mask, is_varying) = match lanes {
            Lanes::Each(mask) => (mask, true),
            Lanes::First(mask) => (mask, false),
            Lanes::Zero => (self.out.word(1), false),
        };
        let left = self.out.emit(Op::Request(request), Type::I64, &[mask]);
        self.take_answers(first, types, is_varying).into_iter().chain([left]).collect()
    }
}

/// Whom a request is for. Its answers are followed by the mask as the host leaves it.
pub(super) enum Lanes {
    Each(Value),
    /// One answer serves all, and the mask only says whom to blame.
    First(Value),
    /// One answer serves all, and nothing can go wrong.
    Zero,
}
