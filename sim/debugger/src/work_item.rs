//! The variables of our own, by which the user sees and chooses the work-item.

use std::mem::offset_of;

use gimli::constants::*;
use gimli::write::{AttributeValue, Expression, UnitEntryId};
use zesim_contract::debug::{Debugging, ItemIds};
use zesim_contract::{Bundle, Context};
use zesim_spirv::debug::Encoding;

use crate::subject::{BUNDLE, CONTEXT};
use crate::unit::Unit;

fn field(offset: usize) -> Expression {
    let mut address = Expression::new();
    address.op_breg(CONTEXT, (offset_of!(Context, debugging) + offset) as i64);
    address
}

/// The lane that is shown, times `stride`.
pub(crate) fn lane_times(stride: u64) -> Expression {
    let mut value = field(offset_of!(Debugging, lane));
    value.op_deref();
    value.op_constu(stride);
    value.op(DW_OP_mul);
    value
}

fn ids() -> Expression {
    let mut address = lane_times(size_of::<ItemIds>() as u64);
    address.op_breg(BUNDLE, offset_of!(Bundle, first_item) as i64);
    address.op_deref();
    address.op_constu(size_of::<ItemIds>() as u64);
    address.op(DW_OP_mul);
    address.op(DW_OP_plus);
    address.op_breg(CONTEXT, offset_of!(Context, debugging.items) as i64);
    address.op_deref();
    address.op(DW_OP_plus);
    address
}

pub(crate) struct WorkItem {
    number: UnitEntryId,
}

impl WorkItem {
    pub(crate) fn declare(unit: &mut Unit<'_>) -> Self {
        let root = unit.root();
        let number = unit.add(root, DW_TAG_base_type, Some("unsigned long"));
        unit.set_basic(number, 8, Encoding::Unsigned);
        let triple = unit.add(root, DW_TAG_array_type, None);
        unit.set(triple, DW_AT_type, AttributeValue::UnitRef(number));
        unit.add_dimension(triple, Some(3));
        let all = unit.add(root, DW_TAG_structure_type, None);
        unit.set_number(all, DW_AT_byte_size, size_of::<ItemIds>() as u64);
        for (name, offset) in [
            ("global", offset_of!(ItemIds, global)),
            ("local", offset_of!(ItemIds, local)),
            ("group", offset_of!(ItemIds, group)),
        ] {
            let member = unit.add(all, DW_TAG_member, Some(name));
            unit.set(member, DW_AT_type, AttributeValue::UnitRef(triple));
            unit.set_number(member, DW_AT_data_member_location, offset as u64);
        }
        for (name, ty, location) in [
            ("zesim_ids", all, ids()),
            ("zesim_lane", number, field(offset_of!(Debugging, lane))),
            ("zesim_active", number, field(offset_of!(Debugging, active))),
        ] {
            let entry = unit.add(root, DW_TAG_variable, Some(name));
            unit.set(entry, DW_AT_type, AttributeValue::UnitRef(ty));
            unit.set(entry, DW_AT_location, AttributeValue::Exprloc(location));
        }
        Self { number }
    }

    /// As a parameter, it is printed wherever the program stops.
    pub(crate) fn add_parameter(&self, unit: &mut Unit<'_>, function: UnitEntryId) {
        let mut location = ids();
        location.op_plus_uconst(offset_of!(ItemIds, linear) as u64);
        let entry = unit.add(function, DW_TAG_formal_parameter, Some("zesim_item"));
        unit.set(entry, DW_AT_type, AttributeValue::UnitRef(self.number));
        unit.set(entry, DW_AT_location, AttributeValue::Exprloc(location));
    }
}
