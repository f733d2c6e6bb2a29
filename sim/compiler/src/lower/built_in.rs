//! The ids and sizes that a work-item can ask for.

use std::mem::offset_of;

use smallvec::smallvec;
use spirv::BuiltIn;

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Operand, Pointer};
use crate::decode::{Id, Variable};
use crate::error::{Result, bail};
use crate::ir::Op;
use crate::ir::Type::{I32, I64};
use crate::ir::{IntCC, Value};
use zesim_contract::context::LocalIds;
use zesim_contract::limits::GROUP_ITEMS;
use zesim_contract::{Bundle, LINEAR_ID_BITS};
use zesim_contract::{Context, Object, Space};

/// The bits of a number of work-items in a group.
const ITEM_BITS: u8 = GROUP_ITEMS.ilog2() as u8 + 1;

impl Lowerer<'_, '_> {
    pub(super) fn built_in_value(&mut self, built_in: BuiltIn, ty: Id) -> Result<Operand> {
        let count = self.module.types.leaves(ty)?.len();
        let components =
            (0..count).map(|index| self.component(built_in, index)).collect::<Result<_>>()?;
        self.fitted(ty, components)
    }

    /// A copy in a private variable, for a use other than a plain load.
    pub(super) fn built_in_variable(
        &mut self,
        built_in: BuiltIn,
        variable: &Variable,
    ) -> Result<Pointer> {
        let object = Object { space: Space::Private, ..self.module.object(variable) };
        let pointer = self.new_variable(variable.ty, object, variable.alignment)?;
        let value = self.built_in_value(built_in, variable.content)?;
        self.write(
            &pointer,
            &self.module.types.leaves(variable.content)?,
            &value.components,
            Manner::default(),
        );
        Ok(pointer)
    }

    /// A call such as `get_global_id(dimension)`.
    pub(super) fn built_in_call(
        &mut self,
        built_in: BuiltIn,
        ty: Id,
        arguments: &[Id],
    ) -> Result<Operand> {
        let Some(&dimension) = arguments.first() else { return self.built_in_value(built_in, ty) };
        let dimension = self.integer(dimension, false)?;
        let mut value =
            self.component(built_in, self.known(dimension).map_or(3, |known| known as usize))?;
        if self.known(dimension).is_none() {
            for index in 0..3 {
                let component = self.component(built_in, index)?;
                let is_wanted = self.builder.icmp_imm(IntCC::Equal, dimension, index as u64);
                value = self.builder.select(is_wanted, component, value);
            }
        }
        self.fitted(ty, smallvec![value])
    }

    fn component(&mut self, built_in: BuiltIn, index: usize) -> Result<Value> {
        use BuiltIn as B;
        let size = u64::from(self.shared.variant.sub_group_size);
        let id_bits = if self.shared.variant.has_linear_ids { LINEAR_ID_BITS } else { 64 };
        Ok(match built_in {
            B::NumWorkgroups => {
                self.dimension(offset_of!(Context, group_count), index, 1, id_bits + 1)
            }
            B::GlobalSize => {
                self.dimension(offset_of!(Context, global_size), index, 1, id_bits + 1)
            }
            B::WorkgroupSize | B::EnqueuedWorkgroupSize => {
                self.dimension(offset_of!(Context, group_size), index, 1, ITEM_BITS)
            }
            B::WorkgroupId => self.dimension(offset_of!(Context, group_id), index, 0, id_bits),
            B::GlobalOffset => self.dimension(offset_of!(Context, offset), index, 0, id_bits),
            B::LocalInvocationId if index < 3 => self.local_id(index),
            B::LocalInvocationId => self.word(0),
            B::GlobalInvocationId => {
                let first = self.dimension(offset_of!(Context, first_id), index, 0, id_bits);
                let local = self.component(B::LocalInvocationId, index)?;
                self.builder.iadd(first, local)
            }
            B::LocalInvocationIndex => self.item(),
            B::GlobalLinearId => self.global_linear_id()?,
            B::WorkDim => self.builder.field(offset_of!(Context, dimensions)),
            B::SubgroupMaxSize => self.word(size),
            B::SubgroupSize => self.lane_count(),
            B::SubgroupLocalInvocationId => self.lane_id(),
            B::SubgroupId => self.bundle_field(offset_of!(Bundle, index)),
            B::NumSubgroups | B::NumEnqueuedSubgroups => {
                let items = self.item_count();
                let padded = self.advance(items, size - 1);
                self.builder.ushr_imm(padded, u64::from(size.ilog2()))
            }
            B::SubgroupEqMask
            | B::SubgroupGeMask
            | B::SubgroupGtMask
            | B::SubgroupLeMask
            | B::SubgroupLtMask => {
                let mask = self.lane_mask(built_in);
                self.ballot_word(mask, index)
            }
            _ => bail!("the built-in {built_in:?} is not supported"),
        })
    }

    /// A field of the context that is below `1 << bits`, or `beyond` past the third dimension.
    fn dimension(&mut self, field: usize, index: usize, beyond: u64, bits: u8) -> Value {
        let op = Op::Field { offset: (field + 8 * index.min(3)) as i32, bits: bits.min(64) };
        if index < 3 { self.builder.leaf(op, I64) } else { self.word(beyond) }
    }

    pub(super) fn bundle_field(&mut self, offset: usize) -> Value {
        self.builder.leaf(Op::BundleField { offset: offset as i32, bits: ITEM_BITS }, I64)
    }

    pub(super) fn item_count(&mut self) -> Value {
        self.dimension(offset_of!(Context, items), 0, 0, ITEM_BITS)
    }

    /// The work-item's index in its group.
    pub(super) fn item(&mut self) -> Value {
        let (first, lane) = (self.bundle_field(offset_of!(Bundle, first_item)), self.lane_id());
        self.builder.iadd(first, lane)
    }

    fn local_id(&mut self, dimension: usize) -> Value {
        if self.shared.variant.has_linear_ids {
            let first = self.bundle_field(offset_of!(Bundle, local_id) + 8 * dimension);
            let lane = if dimension == 0 { self.lane_id() } else { self.word(0) };
            return self.builder.iadd(first, lane);
        }
        let table = offset_of!(Context, local_ids) + dimension * size_of::<LocalIds>();
        let (table, item) = (self.builder.context_address(table as i32), self.item());
        let offset = self.builder.imul_imm(item, 4);
        let address = self.builder.iadd(table, offset);
        let id = self.read_unchecked(zesim_contract::Space::Argument, address, I32);
        let id = self.builder.band_imm(id, (1 << ITEM_BITS) - 1);
        self.resize(id, I64)
    }

    fn global_linear_id(&mut self) -> Result<Value> {
        (0..3).rev().try_fold(self.word(0), |outer, index| {
            let size = self.component(BuiltIn::GlobalSize, index)?;
            let id = self.component(BuiltIn::GlobalInvocationId, index)?;
            let offset = self.component(BuiltIn::GlobalOffset, index)?;
            let start = self.builder.imul(outer, size);
            let position = self.builder.isub(id, offset);
            Ok(self.builder.iadd(start, position))
        })
    }
}
