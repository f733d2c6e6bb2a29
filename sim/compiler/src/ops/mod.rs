//! Operations on one work-item's values: arithmetic, conversions, `OpenCL.std` and intrinsics.
//!
//! An instruction or an imported name is first decoded to an [`Operation`], which is cheap and tells
//! whether we support it. [`lower`] then emits its code. No operation traps, whatever its inputs.

mod call;
mod convert;
mod elementary;
mod emitter;
mod esimd;
mod float;
mod geometry;
mod instructions;
mod integer;
mod intrinsic;
mod memory;
mod names;
mod opencl;
mod operation;
mod printf;
mod scalar;
mod target;
mod tiles;
mod vector;

pub(crate) use self::intrinsic::{Atomic, Direction, Intrinsic, LOCAL_SURFACE, Surface};
pub(crate) use self::names::import;
pub(crate) use self::operation::{Import, Operation, Source, lower};
use self::scalar::Mismatch;
pub(crate) use self::scalar::{Components, Operand, Scalar, Shape};
pub(crate) use self::target::{Accessed, Extent, Target};
pub(crate) use self::tiles::{Arrangement, Tiles};
