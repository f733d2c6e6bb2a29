//! Intel's sub-group instructions for matrices, whose elements lie in plain vectors.

use spirv::{MatrixMultiplyAccumulateOperands as Operands, Op};
use zesim_contract::Barrier;

use crate::decode::{Id, Instruction};
use crate::error::{Result, bail, ensure, error};
use crate::ir::Type::I64;
use crate::lower::lowerer::Lowerer;
use crate::lower::plane::Plane;
use crate::lower::product::Element;
use crate::lower::state::Vector;
use crate::lower::vector::SHORT;
use crate::ops::{Arrangement, Direction, Scalar, Tiles};

/// Of the left factor, which is side 0, or the right one. Each of the right one's bits is the next.
fn factor(operands: u32, side: usize, scalar: Scalar) -> Result<Element> {
    let has = |left: Operands| operands & left.bits() << side != 0;
    let is_signed = has(Operands::MATRIX_A_SIGNED_COMPONENTS_INTEL);
    Ok(match () {
        _ if has(Operands::MATRIX_A_PACKED_INT8_INTEL) => Element::Integer { bits: 8, is_signed },
        _ if has(Operands::MATRIX_A_PACKED_INT4_INTEL) => Element::Integer { bits: 4, is_signed },
        _ if has(Operands::MATRIX_ATF32INTEL) => Element::TensorFloat,
        _ if has(Operands::MATRIX_A_PACKED_FLOAT16_INTEL) => Element::Half,
        _ if has(Operands::MATRIX_A_PACKED_B_FLOAT16_INTEL) => Element::Bfloat,
        _ => Element::of(scalar, is_signed)?,
    })
}

impl Lowerer<'_, '_> {
    pub(super) fn sub_group_matrix(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let arrangement = match instruction.op {
            Op::SubgroupMatrixMultiplyAccumulateINTEL => {
                let [ty, id, depth, left, right, added] = instruction.first()?;
                let operands = instruction.from(6).first().copied().unwrap_or(0);
                let depth = self.module.integer(depth)? as usize;
                let result = self.multiply_columns(ty, depth, [left, right, added], operands)?;
                return self.define_vector(ty, id, result);
            }
            Op::Subgroup2DBlockLoadINTEL | Op::Subgroup2DBlockStoreINTEL => Arrangement::Rows,
            Op::Subgroup2DBlockLoadTransposeINTEL => Arrangement::Columns,
            Op::Subgroup2DBlockLoadTransformINTEL => Arrangement::Packed,
            _ => bail!("{instruction} is not supported"),
        };
        let [bytes, width, height, count, mut operands @ ..]: [Id; 10] = instruction.first()?;
        let [bytes, width, height, count] =
            [bytes, width, height, count].map(|id| self.module.integer(id).map(|it| it as usize));
        let tiles =
            Tiles { bytes: bytes?, width: width?, height: height?, count: count?, arrangement };
        ensure!(tiles.is_valid(), "a block has a size that is not valid");
        if instruction.op != Op::Subgroup2DBlockStoreINTEL {
            return self.move_block(Direction::Load, tiles, operands);
        }
        operands.rotate_left(1);
        self.move_block(Direction::Store, tiles, operands)
    }

    /// Each lane has a column of the right factor, of the accumulator and of the result.
    pub(in crate::lower) fn multiply_columns(
        &mut self,
        ty: Id,
        depth: usize,
        [left, right, added]: [Id; 3],
        operands: u32,
    ) -> Result<Vector> {
        let known = Operands::from_bits(operands)
            .ok_or_else(|| error!("the matrix operands {operands:#x} are not supported"))?;
        let (shape, lanes) = (self.shape_of(ty)?, self.shared.variant.sub_group_size as usize);
        let [left, right, added] =
            [self.any_vector(left)?, self.any_vector(right)?, self.any_vector(added)?];
        // OpenCL C's functions say only by the type that a sum is a bfloat16.
        let has_bfloats = known.contains(Operands::MATRIX_A_PACKED_B_FLOAT16_INTEL);
        let total = |flag, scalar| {
            if known.contains(flag) || has_bfloats && scalar == Scalar::Int(16) {
                Ok(Element::Bfloat)
            } else {
                Element::of(scalar, true)
            }
        };
        let elements = [
            factor(operands, 0, left.scalar)?,
            factor(operands, 1, right.scalar)?,
            total(Operands::MATRIX_CB_FLOAT16_INTEL, added.scalar)?,
            total(Operands::MATRIX_RESULT_B_FLOAT16_INTEL, shape.scalar)?,
        ];
        let (working, rows) = (Element::working(elements)?, shape.components);
        let factors = self.factors(working, [rows, depth, lanes], true)?;
        let packing = left.stride() as usize * 8 / elements[0].bits();
        let suits = (packing == 1 && lanes.is_multiple_of(depth) || packing * lanes == depth)
            && left.count * packing * lanes >= rows * depth
            && right.stride() as usize * 8 >= elements[1].bits()
            && right.bytes() as usize * 8 == depth * elements[1].bits()
            && added.count == rows;
        ensure!(suits, "these matrices are not supported in sub-groups of {lanes}");
        self.need_every_lane("matrix multiplication");
        let (lane, end) = (self.lane_id(), self.word((rows * depth) as u64));
        let [left, right, added] = [left, right, added].map(|it| self.for_turns(it, SHORT + 1));
        let [left, right, added] = [left?, right?, added?];
        self.repeat(left.count * packing, &mut |this, index| {
            let [component, within] = this.split(index, packing);
            let holder = this.stepped(lane, component, lanes as u64);
            let (position, bits) = (
                this.stepped(within, holder, packing as u64),
                this.packed_element(&left, index, elements[0])?,
            );
            let is_used = this.all_below(&[(position, end)]);
            this.only_if(is_used, |this| {
                this.set_factor(&factors, (0, position), bits, elements[0])
            })
        })?;
        self.repeat(depth, &mut |this, row| {
            let (position, bits) = (
                this.stepped(lane, row, lanes as u64),
                this.packed_element(&right, row, elements[1])?,
            );
            this.set_factor(&factors, (1, position), bits, elements[1])
        })?;
        let result = self.new_vector(shape)?;
        self.repeat(rows, &mut |this, row| {
            let old = this.component_at(&added, row)?;
            let old = this.unpack(old, elements[2], working)?;
            let sum = this.add_product(&factors, [row, lane], old)?;
            let value = this.pack(sum, working, elements[3], shape.scalar)?;
            this.set_component(&result, row, value)
        })?;
        Ok(result)
    }

    /// `own` points to the work-item's share of the elements.
    pub(in crate::lower) fn move_block(
        &mut self,
        direction: Direction,
        tiles: Tiles,
        [start, width, height, pitch, corner, own]: [Id; 6],
    ) -> Result<()> {
        let (own, corner) = (self.pointer(own)?, self.any_vector(corner)?);
        ensure!(corner.count == 2 && !corner.scalar.is_float(), "a coordinate has two integers");
        let corner = self.components(&corner);
        let plane = Plane {
            start: self.pointer(start)?,
            scalar: Scalar::Int(8 * tiles.bytes as u8),
            width: self.integer(width, false)?,
            height: self.integer(height, false)?,
            pitch: self.integer(pitch, false)?,
            corner: [0, 1].map(|axis| self.builder.sextend(I64, corner[axis])),
        };
        self.need_every_lane("2D block access");
        self.mark_meeting(Barrier::SubGroup);
        let ([rows, pitch], lanes) =
            (tiles.arranged(), self.shared.variant.sub_group_size as usize);
        // A lane takes neighbours in a row: at least those that are packed into one word.
        let run = (pitch / lanes).max(tiles.packing());
        let (per_tile, lane) = ((rows * pitch).div_ceil(lanes * run) * run, self.lane_id());
        self.repeat(per_tile * tiles.count, &mut |this, index| {
            let [tile, index_in_tile] = this.split(index, per_tile);
            let [turn, within] = this.split(index_in_tile, run);
            let holder = this.stepped(lane, turn, lanes as u64);
            let position = this.stepped(within, holder, run as u64);
            let [row, column] = this.split(position, pitch);
            let (at, place) =
                ([tile, row, column], this.element(own.clone(), index, tiles.bytes as u64));
            if direction == Direction::Store {
                let value = this.read_scalar(&place, plane.scalar);
                return this.write_plane(&plane, tiles, at, value);
            }
            let value = this.read_plane(&plane, tiles, at)?;
            this.write_scalar(&place, plane.scalar, value);
            Ok(())
        })?;
        self.mark_meeting(Barrier::SubGroup);
        Ok(())
    }
}
