//! From the code of one work-item to the code of a bundle, whose lanes run in step under masks.
//!
//! Blocks run in one fixed order. Lanes that branch apart wait, as a mask for each block that they
//! are bound for, until that block's turn comes. So they meet again as early as they can.

mod address;
mod bounds;
mod calls;
mod control;
mod each;
mod expand;
mod group;
mod interleave;
mod last;
mod memory;
mod pieces;
mod plan;
mod spin;
mod unroll;
mod widener;
mod work_group;

use zesim_contract::Variant;

use self::plan::Plan;
pub(crate) use self::unroll::unroll;
use self::widener::Widener;
use crate::ir::{Flow, Function, Nest};

pub(crate) fn widen(function: Function, variant: Variant) -> Function {
    let mut function = interleave::interleave(function, variant.lanes());
    spin::enclose_critical_sections(&mut function);
    let nest = Nest::new(&Flow::new(&function));
    last::mark_uses_after_loops(&mut function, &nest);
    let plan = Plan::new(&function, &nest);
    let waits = spin::waiting_loops(&function, &nest);
    let tables = std::mem::take(&mut function.tables);
    Widener::new(&function, tables, &nest, &plan, variant).run(&waits)
}
