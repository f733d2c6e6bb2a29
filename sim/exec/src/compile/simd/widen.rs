//! One instruction for several work-items: once, on vectors, or else lane by lane.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{
    Inst, InstBuilder, InstBuilderBase, MemFlagsData, Opcode, Type, Value,
};

use super::LANES;
use super::emit::Emitter;
use super::lanes::{Form, parts_of, vector_of};
use crate::compile::output::Values;
use crate::compile::{UNALIGNED, constant_of};
use crate::lower::ir::Pseudo;
use crate::run::{Action, Provenance, Site};

/// Whether the instruction does to each lane of a vector what it does to a scalar.
#[rustfmt::skip]
fn works_on_vectors(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode,
        Iadd | Isub | Imul | Ineg | Iabs | Band | Bor | Bxor | Bnot | Smin | Smax | Umin | Umax | Icmp
        | Ishl | Ushr | Sshr | Fadd | Fsub | Fmul | Fdiv | Sqrt | Fma | Fneg | Fabs | Ceil | Floor
        | Trunc | Nearest | Fmin | Fmax | Fcmp | Bitcast | FcvtFromSint | FcvtFromUint
        | FcvtToSintSat | FcvtToUintSat)
}

impl Emitter<'_, '_> {
    /// Returns a form for each result.
    pub(super) fn compute(&mut self, inst: Inst) -> Vec<Form> {
        let dfg = self.dfg();
        let operands = self.operands(inst);
        let first = match self.plan.body.pseudo(inst) {
            Some(Pseudo::Item) => Some(self.output.item),
            Some(&Pseudo::LocalId(dimension)) => Some(self.output.local_id(dimension)),
            Some(Pseudo::Check(site)) => {
                self.check(site, &operands);
                return Vec::new();
            }
            _ => None,
        };
        if let Some(first) = first {
            return vec![Form::Linear(
                first,
                matches!(self.plan.body.pseudo(inst), Some(Pseudo::Item | Pseudo::LocalId(0)))
                    .into(),
            )];
        }
        let results = dfg.inst_results(inst);
        if let Some(stride) =
            results.iter().map(|&result| self.shapes.stride(result)).min().flatten()
        {
            return self.once(inst, &operands, stride);
        }
        match self.together(inst, &operands) {
            Some(form) => vec![form],
            None => self.lane_by_lane(inst, &operands),
        }
    }

    pub(super) fn for_lane(&mut self, inst: Inst, operands: &[Form], lane: usize) -> Values {
        let operands: Values = operands.iter().map(|form| self.lanes().lane(form, lane)).collect();
        self.output.copy(inst, &operands)
    }

    fn once(&mut self, inst: Inst, operands: &[Form], stride: i64) -> Vec<Form> {
        let results: Vec<_> = self
            .for_lane(inst, operands, 0)
            .into_iter()
            .map(|first| Form::Linear(first, stride))
            .collect();
        if stride != 0 && self.shapes.needs_guard(inst) {
            let last = self.for_lane(inst, operands, LANES - 1)[0];
            let expected = self.lanes().lane(&results[0], LANES - 1);
            let holds = self.output.builder.ins().icmp(IntCC::Equal, last, expected);
            self.leave_lanes_unless(holds);
        }
        results
    }

    fn lane_by_lane(&mut self, inst: Inst, operands: &[Form]) -> Vec<Form> {
        let lanes: Vec<Values> =
            (0..LANES).map(|lane| self.for_lane(inst, operands, lane)).collect();
        (0..lanes[0].len())
            .map(|result| Form::Scalars(lanes.iter().map(|lane| lane[result]).collect()))
            .collect()
    }

    /// `None` if there is no vector instruction for it, or none worth its operands' conversion.
    fn together(&mut self, inst: Inst, operands: &[Form]) -> Option<Form> {
        let dfg = self.dfg();
        let data = dfg.insts[inst];
        let types: Vec<Type> =
            dfg.inst_args(inst).iter().map(|&value| dfg.value_type(value)).collect();
        let result = dfg.inst_results(inst).first().map(|&value| dfg.value_type(value));
        let is_mask = |form: &Form| matches!(form, Form::Mask(_));
        match (data.opcode(), operands) {
            (Opcode::Load, &[Form::Linear(address, stride)]) => {
                let ty = result.filter(|&ty| {
                    vector_of(ty).is_some() && stride.unsigned_abs() == ty.bytes().into()
                })?;
                let start = self.lanes().lane(&operands[0], if stride < 0 { LANES - 1 } else { 0 });
                let parts = self.load_parts(
                    ty,
                    data.memflags_data(dfg)?,
                    (start, data.load_store_offset()?),
                );
                Some(Form::Vectors(if start == address {
                    parts
                } else {
                    self.lanes().reversed(&parts)
                }))
            }
            (Opcode::Store, &[ref value, Form::Linear(address, stride)])
                if stride == types[0].bytes().into() =>
            {
                self.store_parts(value, types[0], (address, data.load_store_offset()?));
                Some(value.clone())
            }
            (Opcode::Select, [condition, yes, no]) => self.select(condition, yes, no, result?),
            (Opcode::Uextend, [Form::Mask(parts)]) if result == Some(I32) => Some(Form::Vectors(
                parts.iter().map(|&part| self.output.builder.ins().ushr_imm_u(part, 31)).collect(),
            )),
            (Opcode::Band | Opcode::Bor | Opcode::Bxor, _) if operands.iter().any(is_mask) => {
                let mut pairs = dfg.inst_args(inst).iter().zip(operands);
                pairs.all(|(&value, form)| is_mask(form) || self.is_boolean(value)).then_some(())?;
                let masks: Vec<_> = operands.iter().map(|form| self.lanes().mask(form)).collect();
                Some(Form::Mask(self.on_vectors(inst, I32, &masks)))
            }
            (opcode, _) if works_on_vectors(opcode) => {
                self.arithmetic(inst, operands, &types, result?)
            }
            _ => None,
        }
    }

    fn is_boolean(&self, value: Value) -> bool {
        let dfg = self.dfg();
        let is_comparison = |inst| matches!(dfg.insts[inst].opcode(), Opcode::Icmp | Opcode::Fcmp);
        constant_of(dfg, value).is_some_and(|bits| bits <= 1)
            || dfg.value_def(value).inst().is_some_and(is_comparison)
    }

    fn arithmetic(
        &mut self,
        inst: Inst,
        operands: &[Form],
        types: &[Type],
        result: Type,
    ) -> Option<Form> {
        let dfg = self.dfg();
        let (data, ty) = (dfg.insts[inst], types[0]);
        let is_shift = matches!(data.opcode(), Opcode::Ishl | Opcode::Ushr | Opcode::Sshr);
        let is_comparison = matches!(data.opcode(), Opcode::Icmp | Opcode::Fcmp);
        let suits = vector_of(ty).is_some()
            && (is_comparison || result == ty || matches!((ty, result), (I32, F32) | (F32, I32)))
            && (!is_shift || matches!(operands[1], Form::Linear(_, 0)))
            && !matches!(
                data.fp_cond_code(),
                Some(FloatCC::OrderedNotEqual | FloatCC::UnorderedOrEqual)
            )
            && (ty.is_float()
                || result.is_float()
                || !operands.iter().any(|form| matches!(form, Form::Scalars(_))));
        if !suits {
            return None;
        }
        let operand = |(index, form): (usize, &Form)| match *form {
            Form::Linear(amount, _) if is_shift && index == 1 => Values::from_elem(amount, LANES),
            _ => self.lanes().parts(form, ty),
        };
        let operands: Vec<_> = operands.iter().enumerate().map(operand).collect();
        let parts = self.on_vectors(inst, dfg.ctrl_typevar(inst), &operands);
        Some(if is_comparison {
            Form::Mask(self.lanes().narrowed(parts))
        } else {
            Form::Vectors(parts)
        })
    }

    fn on_vectors(&mut self, inst: Inst, ty: Type, operands: &[Values]) -> Values {
        let (vector, count) = parts_of(ty);
        let part = |part: usize| {
            let builder = &mut self.output.builder;
            let mut data = self.plan.body.function.dfg.insts[inst];
            let arguments = data.arguments_mut(&mut builder.func.dfg.value_lists);
            arguments
                .iter_mut()
                .zip(operands)
                .for_each(|(argument, parts)| *argument = parts[part]);
            let (new, dfg) = builder.ins().build(data, vector);
            dfg.first_result(new)
        };
        (0..count).map(part).collect()
    }

    fn select(&mut self, condition: &Form, yes: &Form, no: &Form, ty: Type) -> Option<Form> {
        let is_scalar = |form: &Form| matches!(form, Form::Scalars(_));
        vector_of(ty).filter(|_| {
            ty.is_float() || !is_scalar(condition) && !is_scalar(yes) && !is_scalar(no)
        })?;
        let mut lanes = self.lanes();
        let (mask, yes, no) = (lanes.mask(condition), lanes.parts(yes, ty), lanes.parts(no, ty));
        Some(Form::Vectors(lanes.blend(&mask, &yes, &no)))
    }

    /// Loads adjacent lanes.
    pub(super) fn load_parts(
        &mut self,
        ty: Type,
        flags: MemFlagsData,
        place: (Value, i32),
    ) -> Values {
        let (part, count) = parts_of(ty);
        let load = |index| {
            let (address, offset) = self.beyond(place, index * part.bytes());
            self.output.builder.ins().load(part, flags, address, offset)
        };
        (0..count as u32).map(load).collect()
    }

    pub(super) fn store_parts(&mut self, form: &Form, ty: Type, place: (Value, i32)) {
        let (size, parts) = match form {
            Form::Scalars(lanes) => (ty.bytes(), lanes.clone()),
            _ => (parts_of(ty).0.bytes(), self.lanes().parts(form, ty)),
        };
        for (index, part) in (0..).zip(parts) {
            let (address, offset) = self.beyond(place, index * size);
            self.output.builder.ins().store(UNALIGNED, part, address, offset);
        }
    }

    fn beyond(&mut self, (address, offset): (Value, i32), distance: u32) -> (Value, i32) {
        match offset.checked_add_unsigned(distance) {
            Some(offset) => (address, offset),
            None => (self.output.builder.ins().iadd_imm_u(address, i64::from(distance)), offset),
        }
    }

    fn check(&mut self, site: &Arc<Site>, operands: &[Form]) {
        let Action::Access(checked) = &site.action else { return };
        let all = LANES as u64 * checked.bytes.unwrap_or(0);
        let is_within_base = !matches!(checked.provenance, Provenance::Unknown);
        let lanes: Vec<usize> = match operands {
            [Form::Linear(_, 0), Form::Linear(_, 0), _] => vec![0],
            &[Form::Linear(address, stride), _, Form::Linear(base, 0)]
                if checked.bytes == Some(stride as u64) =>
            {
                let size = self.output.word(all);
                return self.output.check(site, checked, Some(all), [address, size, base]);
            }
            // What lies between two good accesses to one object is good.
            [Form::Linear(_, stride), Form::Linear(_, 0), Form::Linear(_, 0)]
                if is_within_base && stride.unsigned_abs() < 1 << 32 =>
            {
                vec![0, LANES - 1]
            }
            _ => (0..LANES).collect(),
        };
        let first = self.output.item;
        for lane in lanes {
            let operands = [0, 1, 2].map(|index| self.lanes().lane(&operands[index], lane));
            self.output.item = self.lanes().lane(&Form::Linear(first, 1), lane);
            self.output.check(site, checked, checked.bytes, operands);
        }
        self.output.item = first;
    }
}
