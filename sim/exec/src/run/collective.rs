//! Group operations, done on the rows in which the waiting work-items left their operands.

use std::cell::Cell;

use crate::image::constants::{from_float, sign_extend, to_float, truncate};
use crate::ops::Scalar;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Collective {
    /// Combines each of the first `cells` rows over the group.
    Fold { combine: Combine, scalar: Scalar, span: Span, cells: usize },
    /// Takes the first `cells` rows from the member that the next row names.
    Read { cells: usize },
}

/// Whose operands a work-item's result is made of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Span {
    All,
    Cluster(usize),
    Inclusive,
    Exclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Add,
    Multiply,
    Min,
    Max,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
    First,
}

fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Half | Scalar::Float | Scalar::Double)
}

impl Combine {
    fn identity(self, scalar: Scalar) -> u64 {
        let ones = truncate(u64::MAX, scalar);
        match (self, is_float(scalar)) {
            (Self::Multiply, true) => from_float(1.0, scalar),
            (Self::Min, true) => from_float(f64::INFINITY, scalar),
            (Self::Max, true) => from_float(f64::NEG_INFINITY, scalar),
            (Self::Multiply, false) => 1,
            (Self::Min | Self::And, _) => ones,
            (Self::SignedMin, _) => ones >> 1,
            (Self::SignedMax, _) => ones ^ ones >> 1,
            _ => 0,
        }
    }

    /// A double has room for the sum or product of two narrower floats to be rounded just once.
    #[inline]
    fn apply(self, scalar: Scalar, a: u64, b: u64) -> u64 {
        let float = |combine: fn(f64, f64) -> f64| {
            from_float(combine(to_float(a, scalar), to_float(b, scalar)), scalar)
        };
        let signed = |bits: &u64| sign_extend(*bits, scalar);
        match (self, is_float(scalar)) {
            (Self::Add, true) => float(|x, y| x + y),
            (Self::Multiply, true) => float(|x, y| x * y),
            (Self::Min, true) => float(f64::min),
            (Self::Max, true) => float(f64::max),
            (Self::Add, false) => a.wrapping_add(b),
            (Self::Multiply, false) => a.wrapping_mul(b),
            (Self::Min, false) => a.min(b),
            (Self::Max, false) => a.max(b),
            (Self::SignedMin, _) => std::cmp::min_by_key(a, b, signed),
            (Self::SignedMax, _) => std::cmp::max_by_key(a, b, signed),
            (Self::And, _) => a & b,
            (Self::Or, _) => a | b,
            (Self::Xor, _) => a ^ b,
            (Self::First, _) => a,
        }
    }
}

impl Collective {
    /// Replaces the operands of one group with its results. `row` gives a row's cells for the
    /// group, of which only those that are `active` take part.
    pub(super) fn perform<'a>(
        self,
        row: impl Fn(usize) -> &'a [Cell<u64>],
        active: impl Fn(usize) -> bool + Copy,
        scratch: &mut Vec<u64>,
    ) {
        match self {
            Self::Fold { combine, scalar, span, cells } => {
                for row in (0..cells).map(row) {
                    let size = if let Span::Cluster(size) = span { size } else { row.len() };
                    for (index, cluster) in row.chunks(size).enumerate() {
                        let members = (index * size..).zip(cluster).filter(|(at, _)| active(*at));
                        fold(combine, scalar, span, members.map(|(_, cell)| cell));
                    }
                }
            }
            Self::Read { cells } => {
                let sources = row(cells);
                for row in (0..cells).map(row) {
                    scratch.clear();
                    scratch.extend(row.iter().map(Cell::get));
                    for (at, (cell, source)) in row.iter().zip(sources).enumerate() {
                        // From outside the group the result is undefined, and stays the operand.
                        if let Some(&value) =
                            scratch.get(source.get() as usize).filter(|_| active(at))
                        {
                            cell.set(value);
                        }
                    }
                }
            }
        }
    }
}

fn fold<'a>(
    combine: Combine,
    scalar: Scalar,
    span: Span,
    members: impl Iterator<Item = &'a Cell<u64>> + Clone,
) {
    let mut so_far = None;
    for cell in members.clone() {
        let with_own =
            so_far.map_or(cell.get(), |earlier| combine.apply(scalar, earlier, cell.get()));
        match span {
            Span::Inclusive => cell.set(with_own),
            Span::Exclusive => cell.set(so_far.unwrap_or_else(|| combine.identity(scalar))),
            Span::All | Span::Cluster(_) => {}
        }
        so_far = Some(with_own);
    }
    if let (Span::All | Span::Cluster(_), Some(total)) = (span, so_far) {
        members.for_each(|cell| cell.set(total));
    }
}
