//! Where accesses land in the variables that they name.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zesim_contract::{Action, Object, Provenance};

use super::builder::Builder;
use super::function::{Function, Value, Values};
use super::op::{Binary, Op, Type};

const TERMS: usize = 16;
/// Those of the widest scalar.
const MOST_ZEROS: u8 = 3;

/// The distance of a load or store from the start of its variable.
pub(crate) struct Offset {
    terms: Values,
    constant: u64,
}

impl Offset {
    fn of(function: &Function, value: Value) -> Self {
        let (mut sum, mut pending) = (Self { terms: Values::new(), constant: 0 }, vec![value]);
        while let Some(value) = pending.pop() {
            match function[value].op {
                Op::Const(bits) => sum.constant = sum.constant.wrapping_add(bits),
                Op::Binary(Binary::Add) if sum.terms.len() + pending.len() < TERMS => {
                    pending.extend(&function[value].args)
                }
                _ => sum.terms.push(value),
            }
        }
        sum
    }

    /// `None` unless the address is seen to be the base plus something.
    pub(crate) fn between(function: &Function, base: Value, address: Value) -> Option<Self> {
        let (mut address, base) = (Self::of(function, address), Self::of(function, base));
        for term in base.terms {
            address.terms.swap_remove(address.terms.iter().position(|&it| it == term)?);
        }
        address.constant = address.constant.wrapping_sub(base.constant);
        Some(address)
    }

    pub(crate) fn of_piece(function: &Function, piece: Value) -> Option<Self> {
        let inst = &function[piece];
        let (Op::Load { offset } | Op::Store { offset }) = inst.op else { return None };
        let start = Self::between(function, function[inst.args[0]].args[2], inst.args[1])?;
        Some(Self { constant: start.constant.wrapping_add(offset as u64), ..start })
    }

    /// How many of its low bits are zero, given that for each parameter.
    fn zeros(&self, function: &Function, parameters: &FxHashMap<Value, u8>) -> u8 {
        let of = |term: &Value| *parameters.get(term).unwrap_or(&function[*term].zeros);
        self.terms.iter().map(of).fold(self.constant.trailing_zeros() as u8, u8::min)
    }

    pub(crate) fn value(&self, out: &mut Builder) -> Value {
        let varying = self.terms.iter().fold(out.word(0), |sum, &term| out.iadd(sum, term));
        out.iadd_imm(varying, self.constant)
    }
}

/// What the offsets of a function's loads and stores are multiples of, in loops too.
pub(crate) struct Alignments(FxHashMap<Value, u8>);

impl Alignments {
    /// Every parameter starts with the benefit of the doubt, which the values passed to it take away.
    pub(crate) fn new(function: &Function) -> Self {
        let edges = function.blocks.iter().flat_map(|block| block.end.edges());
        let passed = edges.flat_map(|edge| function.blocks[edge.to].params.iter().zip(&edge.args));
        let passed = passed.filter(|it| function[*it.0].ty == Type::I64);
        let passed =
            Vec::from_iter(passed.map(|(&param, &arg)| (param, Offset::of(function, arg))));
        let mut zeros: FxHashMap<Value, u8> = passed.iter().map(|it| (it.0, MOST_ZEROS)).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (param, offset) in &passed {
                let least = offset.zeros(function, &zeros).min(zeros[param]);
                has_changed |= zeros.insert(*param, least) != Some(least);
            }
        }
        Self(zeros)
    }

    /// Whether it is a load or store at a multiple of so many bytes from the start of its variable.
    pub(crate) fn is_aligned(&self, function: &Function, piece: Value, bytes: u32) -> bool {
        Offset::of_piece(function, piece)
            .is_some_and(|it| u32::from(it.zeros(function, &self.0)) >= bytes.ilog2())
    }
}

impl Function {
    pub(crate) fn variable_of(&self, access: Value) -> Option<*const Object> {
        let Provenance::Object(object) = &self.marker(access)?.access.provenance else {
            return None;
        };
        Some(Arc::as_ptr(object))
    }

    /// Whether it is a request that only shows something to a check.
    pub(crate) fn is_probe(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Service(site) | Op::ServiceIf(site)
            if matches!(self.tables.sites[site as usize].action, Action::Probe(_)))
    }

    /// Each instruction that reads or writes a variable, with that variable.
    pub(crate) fn variable_users(&self) -> impl Iterator<Item = (Value, *const Object)> {
        let all = self.blocks.iter().flat_map(|block| &block.insts);
        all.filter(|&&it| !self.is_probe(it)).flat_map(move |&user| {
            self[user].args.iter().filter_map(move |&it| Some((user, self.variable_of(it)?)))
        })
    }
}
