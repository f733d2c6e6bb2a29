//! The compiler's own form of code: functions in static single assignment, whose blocks take
//! parameters.
//!
//! Until [`crate::lanes`] has run, a function is the code of one work-item. Afterwards it is the code
//! of a bundle: each value is *uniform*, held once, or *varying*, held for each lane.

mod arithmetic;
mod builder;
mod facts;
mod flow;
mod fold;
mod function;
mod nest;
mod op;
mod print;
mod variable;
mod verify;

pub(crate) use self::builder::{Builder, Placement};
pub(crate) use self::flow::Flow;
pub(crate) use self::function::{
    Block, BlockData, Edge, End, Function, Inst, Mirror, Tables, Value, Values, Variable,
};
pub(crate) use self::nest::{LoopId, Nest, Step};
pub(crate) use self::op::{Binary, Combine, FloatCC, IntCC, Marker, Op, Span, Type, Update};
pub(crate) use self::variable::{Alignments, Offset};
