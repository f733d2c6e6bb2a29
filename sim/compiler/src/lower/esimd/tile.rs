//! Two-dimensional block loads and stores.

use super::arguments::Arguments;
use crate::error::{Result, ensure};
use crate::ir::Type::I64;
use crate::ir::Value;
use crate::lower::lowerer::Lowerer;
use crate::lower::plane::Plane;
use crate::lower::state::{Pointer, Vector};
use crate::ops::{Arrangement, Direction, Scalar, Tiles};

/// Each tile starts in a register of its own.
const REGISTER_BYTES: usize = 64;

impl Lowerer<'_, '_> {
    /// The count, width and height are the arguments from `first`.
    fn tiles(
        &mut self,
        call: Arguments<'_>,
        first: usize,
        arrangement: Arrangement,
        bytes: u64,
    ) -> Result<Tiles> {
        let mut size = |at| self.constant_argument(call, first + at).map(|it| it as usize);
        let tiles = Tiles {
            count: size(0)?,
            width: size(1)?,
            height: size(2)?,
            arrangement,
            bytes: bytes as usize,
        };
        ensure!(tiles.is_valid(), "a block has a size that is not valid");
        Ok(tiles)
    }

    /// `sizes` are the width, height and pitch, each less one.
    fn plane(
        &mut self,
        address: Value,
        tiles: Tiles,
        sizes: [Value; 3],
        corner: [Value; 2],
    ) -> Plane {
        let [width, height, pitch] = sizes.map(|size| {
            let size = self.builder.iadd_imm(size, 1);
            self.resize(size, I64)
        });
        let (start, scalar) =
            (Pointer { ty: 0, address, origin: None }, Scalar::Int(8 * tiles.bytes as u8));
        Plane { start, scalar, width, height, pitch, corner }
    }

    pub(super) fn tile_message(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        let arrangement = match (self.constant_argument(call, 4)?, self.constant_argument(call, 8)?)
        {
            (2, _) => Arrangement::Columns,
            (_, 0) => Arrangement::Rows,
            _ => Arrangement::Packed,
        };
        let bytes = self.datum_size(call, 3)?.0;
        let tiles = self.tiles(call, 5, arrangement, bytes)?;
        let mut number = |index| self.number_argument(call, index, index > 12);
        let (address, sizes, corner) =
            (number(9)?, [number(10)?, number(11)?, number(12)?], [number(13)?, number(14)?]);
        let (plane, vector) =
            (self.plane(address, tiles, sizes, corner), self.payload(call, direction, 15, None)?);
        self.move_tiles(call, (&plane, tiles), direction, vector)
    }

    pub(super) fn described_tile(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
        arrangement: Arrangement,
    ) -> Result<Option<Vector>> {
        let (vector, description) =
            (self.payload(call, direction, 8, Some(8))?, self.vector_argument(call, 5)?);
        ensure!(
            description.scalar == Scalar::Int(32) && description.count == 16,
            "a surface is described by 16 words"
        );
        let (tiles, words) =
            (self.tiles(call, 2, arrangement, vector.stride())?, self.components(&description));
        let address = self.builder.packed(&words[..2], I64);
        let mut corner =
            [self.number_argument(call, 6, true)?, self.number_argument(call, 7, true)?];
        for (offset, &word) in corner.iter_mut().zip(&words[5..]) {
            let start = self.builder.sextend(I64, word);
            *offset = self.builder.iadd(start, *offset);
        }
        let plane = self.plane(address, tiles, [words[2], words[3], words[4]], corner);
        self.move_tiles(call, (&plane, tiles), direction, vector)
    }

    fn move_tiles(
        &mut self,
        call: Arguments<'_>,
        (plane, tiles): (&Plane, Tiles),
        direction: Direction,
        vector: Vector,
    ) -> Result<Option<Vector>> {
        let (predicate, scalar) = (self.vector_argument(call, 0)?, vector.scalar);
        let (is_on, vector) =
            (self.first_is_set(&predicate)?, self.reinterpreted(vector, plane.scalar)?);
        let [rows, pitch] = tiles.arranged();
        let at = |this: &mut Self, index| {
            let [tile, within] =
                this.split(index, (rows * pitch).next_multiple_of(REGISTER_BYTES / tiles.bytes));
            let [row, column] = this.split(within, pitch);
            [tile, row, column]
        };
        let vector = self.for_turns(vector.clone(), vector.count)?;
        if direction == Direction::Store {
            let mut turn = |this: &mut Self, index| {
                let (at, value) = (at(this, index), this.component_at(&vector, index)?);
                this.write_plane(plane, tiles, at, value)
            };
            return self
                .only_if(is_on, |this| this.count_up(vector.count, &mut turn))
                .map(|()| None);
        }
        let loaded = self.generate(vector.shape(), &mut |this, index| {
            let (at, old) = (at(this, index), this.component_at(&vector, index)?);
            this.when(is_on, old, |this| this.read_plane(plane, tiles, at))
        })?;
        self.reinterpreted(loaded, scalar).map(Some)
    }
}
