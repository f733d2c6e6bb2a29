//! OpenCL C's functions for matrices, whose names say what the instructions take as operands.

use spirv::MatrixMultiplyAccumulateOperands as Operands;

use crate::ops::{Arrangement, Direction, Import, Tiles};

/// `name` is without its `intel_sub_group_`.
pub(super) fn function(name: &str) -> Option<Import> {
    name.strip_prefix("2d_block_").map_or_else(|| product(name), block)
}

/// Such as `u8_i8_matrix_mad_k32`, which has the types of both factors.
fn product(name: &str) -> Option<Import> {
    let (types, depth) = name.split_once("_matrix_mad_k")?;
    let of_left = |name| {
        let signed = Operands::MATRIX_A_SIGNED_COMPONENTS_INTEL;
        let operands = match name {
            "u8" => Operands::MATRIX_A_PACKED_INT8_INTEL,
            "i8" => Operands::MATRIX_A_PACKED_INT8_INTEL | signed,
            "u4" => Operands::MATRIX_A_PACKED_INT4_INTEL,
            "i4" => Operands::MATRIX_A_PACKED_INT4_INTEL | signed,
            "f16" => Operands::MATRIX_A_PACKED_FLOAT16_INTEL,
            "bf16" => Operands::MATRIX_A_PACKED_B_FLOAT16_INTEL,
            "tf32" => Operands::MATRIX_ATF32INTEL,
            _ => return None,
        };
        Some(operands.bits())
    };
    let (left, right) = types.split_once('_')?;
    Some(Import::MatrixProduct {
        depth: depth.parse().ok()?,
        operands: of_left(left)? | of_left(right)? << 1,
    })
}

/// Such as `read_transform_16b_32r16x2c`: two blocks of 32 rows and 16 columns, of 16 bits each.
fn block(name: &str) -> Option<Import> {
    let (rest, sizes) = name.rsplit_once('_')?;
    let (verb, bits) = rest.rsplit_once('_')?;
    let (direction, arrangement) = match verb {
        "prefetch" => return Some(Import::Nothing),
        "write" => (Direction::Store, Arrangement::Rows),
        "read" => (Direction::Load, Arrangement::Rows),
        "read_transpose" => (Direction::Load, Arrangement::Columns),
        "read_transform" => (Direction::Load, Arrangement::Packed),
        _ => return None,
    };
    let (height, rest) = sizes.strip_suffix('c')?.split_once('r')?;
    let (width, count) = rest.split_once('x')?;
    let [bits, height, width, count] =
        [bits.strip_suffix('b')?, height, width, count].map(|it| it.parse::<usize>().ok());
    let tiles =
        Tiles { width: width?, height: height?, count: count?, arrangement, bytes: bits? / 8 };
    tiles.is_valid().then_some(Import::MatrixBlock(direction, tiles))
}
