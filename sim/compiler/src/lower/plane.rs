//! Two-dimensional memory, outside of which a load gives zero and a store does nothing.

use super::lowerer::Lowerer;
use super::state::Pointer;
use crate::error::Result;
use crate::ir::{IntCC, Value};
use crate::ops::{Arrangement, Scalar, Tiles};

pub(super) struct Plane {
    pub(super) start: Pointer,
    pub(super) scalar: Scalar,
    /// In bytes.
    pub(super) width: Value,
    pub(super) height: Value,
    pub(super) pitch: Value,
    /// The column and the row of the first tile, which may be negative.
    pub(super) corner: [Value; 2],
}

impl Lowerer<'_, '_> {
    /// Whether an element of an arranged tile is neither padding nor outside the plane, and where it is.
    fn in_plane(
        &mut self,
        plane: &Plane,
        tiles: Tiles,
        [tile, row, column]: [Value; 3],
    ) -> (Value, Pointer) {
        let [x, y] = match tiles.arrangement {
            Arrangement::Columns => [row, column],
            _ => {
                let [x, within] = self.split(column, tiles.packing());
                [x, self.stepped(within, row, tiles.packing() as u64)]
            }
        };
        let bounds = [(x, tiles.width), (y, tiles.height), (tile, tiles.count)]
            .map(|(it, end)| (it, self.word(end as u64)));
        let x = self.stepped(x, tile, tiles.width as u64);
        let [x, y] = [(x, plane.corner[0]), (y, plane.corner[1])]
            .map(|(it, corner)| self.builder.iadd(it, corner));
        let columns = self.builder.ushr_imm(plane.width, tiles.bytes.ilog2().into());
        let is_inside = self.all_below(&[&bounds[..], &[(x, columns), (y, plane.height)]].concat());
        let above = self.builder.imul(y, plane.pitch);
        let distance = self.stepped(above, x, tiles.bytes as u64);
        (is_inside, self.element(plane.start.clone(), distance, 1))
    }

    /// Whether the first of each pair is below the second, as unsigned numbers.
    pub(super) fn all_below(&mut self, pairs: &[(Value, Value)]) -> Value {
        pairs.iter().fold(self.number(Scalar::Bool.machine_type(), 1), |all, &(x, end)| {
            let is_below = self.builder.icmp(IntCC::UnsignedLessThan, x, end);
            self.builder.band(all, is_below)
        })
    }

    /// `at` is the tile, and the row and column within it as it is arranged.
    pub(super) fn read_plane(
        &mut self,
        plane: &Plane,
        tiles: Tiles,
        at: [Value; 3],
    ) -> Result<Value> {
        let ((is_inside, place), zero) =
            (self.in_plane(plane, tiles, at), self.number(plane.scalar.machine_type(), 0));
        self.when(is_inside, zero, |this| Ok(this.read_scalar(&place, plane.scalar)))
    }

    pub(super) fn write_plane(
        &mut self,
        plane: &Plane,
        tiles: Tiles,
        at: [Value; 3],
        value: Value,
    ) -> Result<()> {
        let (is_inside, place) = self.in_plane(plane, tiles, at);
        self.only_if(is_inside, |this| {
            this.write_scalar(&place, plane.scalar, value);
            Ok(())
        })
    }
}
