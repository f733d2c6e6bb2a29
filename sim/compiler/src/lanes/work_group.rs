//! Barriers and work-group operations. Each bundle leaves its part in the context, gives the others
//! their turns, and then reads what they have left.

use std::mem::offset_of;

use zesim_contract::limits::{GROUP_ITEMS, SUB_GROUP_ITEMS};
use zesim_contract::{Action, Bundle, Context, CutKind, Site};
use zesim_control::Check;

use super::group::rounds;
use super::widener::{Address, Parcel, Widener};
use crate::ir::Type::{I32, I64};
use crate::ir::{Combine, IntCC, Op, Span, Value};

const ROW_BYTES: u64 = 8 * (GROUP_ITEMS + SUB_GROUP_ITEMS) as u64;

impl Widener<'_> {
    pub(super) fn cut(&mut self, kind: CutKind, place: u32) {
        if self.variant.checks.has(Check::Barrier) && kind != CutKind::Delegated {
            let present = self.present();
            let are_all = self.out.compare(IntCC::Equal, self.mask, present);
            let (mut parcel, mut others) = (Parcel::default(), Vec::new());
            for &step in &self.plan.turns[self.step].waiting {
                if let Some(next) = self.next_cuts[step] {
                    let base = self.out.use_var(self.bound[step]);
                    parcel.add(&mut self.out, Address { base, stride: 0, index: None });
                    others.push(self.out.func.tables.places[next as usize].clone());
                }
            }
            let place = self.out.func.tables.places[place as usize].clone();
            let site = self.out.func.new_site(Site { action: Action::PartialCut(others), place });
            self.guard(are_all, self.mask, site, parcel);
        }
        self.out.effect(Op::Cut(kind, place), &[]);
    }

    fn next_row(&mut self) -> Value {
        let offset = self.out.use_var(self.partials_offset);
        let other = self.out.bxor_imm(offset, ROW_BYTES);
        self.out.def_var(self.partials_offset, other);
        let rows = self.out.context_address(offset_of!(Context, partials) as i32);
        self.out.iadd(rows, offset)
    }

    fn cell(&mut self, row: Value, index: Value, size: u32) -> Value {
        let offset = self.out.imul_imm(index, size.into());
        self.out.iadd(row, offset)
    }

    fn own(&mut self, offset: usize) -> Value {
        self.out.leaf(Op::BundleField { offset: offset as i32, bits: 32 }, I64)
    }

    pub(super) fn group_fold(
        &mut self,
        combine: Combine,
        span: Span,
        place: u32,
        operand: Value,
    ) -> Value {
        let (x, ty) = (self.value(operand), self.source[operand].ty);
        let (row, index) = (self.next_row(), self.own(offset_of!(Bundle, index)));
        let part = if rounds(combine, ty) && matches!(span, Span::Inclusive | Span::Exclusive) {
            let (scan, last) = (
                self.fold(combine, Span::Inclusive, x, self.mask),
                self.variant.sub_group_size - 1,
            );
            let last = self.out.word(last.into());
            self.out.emit(Op::ReadLane, ty, &[scan, last])
        } else {
            self.fold(combine, Span::All, x, self.mask)
        };
        let own_cell = self.cell(row, index, 8);
        self.out.effect(Op::StoreOne, &[own_cell, part]);
        self.cut(CutKind::Collective, place);

        let (none, count) = (self.out.word(0), self.out.field(offset_of!(Context, bundle_count)));
        let (first, end) = match span {
            Span::All => (none, count),
            Span::Inclusive | Span::Exclusive => (none, index),
            Span::Cluster(size) => {
                let bundles = u64::from(size / self.variant.sub_group_size);
                let first = self.out.band_imm(index, !(bundles - 1));
                let end = self.out.iadd_imm(first, bundles);
                (first, self.out.umin(end, count))
            }
        };
        let start = if span == Span::Exclusive {
            self.out.identity(combine, ty)
        } else {
            self.out.neutral(combine, ty)
        };
        let [test, step, done] = [(); 3].map(|()| self.out.create_block());
        let [next, total] = [I64, ty].map(|ty| self.out.append_block_param(test, ty));
        self.out.jump(test, &[first, start]);
        self.out.switch_to_block(test);
        let has_more = self.out.compare(IntCC::UnsignedLessThan, next, end);
        self.out.brif(has_more, step, &[], done, &[]);
        self.out.switch_to_block(step);
        let cell = self.cell(row, next, 8);
        let part = self.out.emit(Op::LoadOne, ty, &[cell]);
        let onward = [self.out.iadd_imm(next, 1), self.out.combine(combine, total, part)];
        self.out.jump(test, &onward);
        self.out.switch_to_block(done);
        if matches!(span, Span::All | Span::Cluster(_)) {
            return total;
        }
        let within = self.fold(combine, span, x, self.mask);
        self.out.combine(combine, total, within)
    }

    pub(super) fn group_read(&mut self, place: u32, operand: Value, member: Value) -> Value {
        let (x, ty) = (self.varying(operand), self.source[operand].ty);
        let (row, first) = (self.next_row(), self.own(offset_of!(Bundle, first_item)));
        let own_cells = self.cell(row, first, ty.bytes());
        self.out.effect(Op::StoreRow { is_own: false }, &[self.mask, own_cells, x]);
        self.cut(CutKind::Collective, place);
        let member = self.value(member);
        if !self.out.is_varying(member) {
            let cell = self.cell(row, member, ty.bytes());
            return self.out.emit(Op::LoadOne, ty, &[cell]);
        }
        let index = self.out.ireduce(I32, member);
        let index = self.out.spread(index);
        self.out.emit(
            Op::Gather { scale: ty.bytes() as u8, probes: false },
            ty,
            &[self.mask, row, index],
        )
    }
}
