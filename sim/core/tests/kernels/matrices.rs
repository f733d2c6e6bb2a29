//! Matrices of a sub-group, and bfloat16. The layouts are those of the extensions' own examples.

use rstest::rstest;

use crate::harness::{LOAD_X, Run, input, kernel};
use crate::imports::expand;

fn sized(lanes: u32, source: &str) -> String {
    let source = if source.contains("---") { source.to_owned() } else { format!("---\n{source}") };
    expand(&format!("OpExecutionMode %k SubgroupSize {lanes}\n{source}"))
}

#[rstest]
#[case(
    "OpSubgroupMatrixMultiplyAccumulateINTEL %v2_u32 %c32 %a %b %c \
    MatrixASignedComponentsINTEL|MatrixAPackedInt8INTEL|MatrixBPackedInt8INTEL"
)]
#[case("call %v2_u32 _Z36intel_sub_group_i8_u8_matrix_mad_k32Dv2_iDv8_jS_ %a %b %c")]
fn each_lane_gives_columns_of_both_factors(#[case] product: &str) {
    let source = format!(
        "{LOAD_X}
        %mixed = OpIMul %u32 %x %c2654435761
        %a = OpCompositeConstruct %v2_u32 %x %mixed
        %b = OpCompositeConstruct %v8_u32 %mixed %x %id %c1 %mixed %c0 %c7 %id
        %c = OpCompositeConstruct %v2_u32 %c0 %id
        %d = {product}
        %r = OpCompositeExtract %u32 %d 1"
    );
    let mixed = |id| input(id).wrapping_mul(2654435761);
    Run::new(1, 16).expect(&sized(8, &source), |id| {
        let row = (0..8).flat_map(|lane| mixed(id / 8 * 8 + lane).to_le_bytes());
        let column = [mixed(id), input(id), id, 1, mixed(id), 0, 7, id]
            .into_iter()
            .flat_map(u32::to_le_bytes);
        id.wrapping_add_signed(
            row.zip(column).map(|(a, b)| i32::from(a as i8) * i32::from(b)).sum(),
        )
    });
}

/// The memory is 6 words wide and 5 high, with 8 words between rows. Blocks start at (1, 2).
fn word_at(x: u32, y: u32) -> u32 {
    if x + 1 < 6 && y + 2 < 5 { input((y + 2) * 8 + x + 1) } else { 0 }
}

#[rstest]
#[case::a_lane_for_each_column("OpSubgroup2DBlockLoadINTEL %c4 %c8 %c2 %c1", |lane, at| word_at(lane, at))]
#[case::several_rows_at_once("OpSubgroup2DBlockLoadINTEL %c4 %c4 %c4 %c1", |lane, at| word_at(lane % 4, lane / 4 + 2 * at))]
#[case::neighbours_together("OpSubgroup2DBlockLoadINTEL %c4 %c16 %c1 %c1", |lane, at| word_at(2 * lane + at, 0))]
#[case::two_blocks("OpSubgroup2DBlockLoadINTEL %c4 %c2 %c4 %c2", |lane, at| word_at(lane % 2 + 2 * at, lane / 2))]
#[case::transposed("OpSubgroup2DBlockLoadTransposeINTEL %c4 %c2 %c8 %c1", |lane, at| word_at(at, lane))]
#[case::by_name("%done = call %void _Z50intel_sub_group_2d_block_read_transpose_32b_8r2x1cPv", |lane, at| word_at(at, lane))]
#[case::packed("OpSubgroup2DBlockLoadTransformINTEL %c2 %c8 %c4 %c1", |lane, at| {
    let half = |y| word_at(lane / 2, y) * (lane % 2);
    half(2 * at) | half(2 * at + 1) << 16
})]
fn a_block_is_dealt_out_and_is_zero_outside_its_memory(
    #[case] load: &str,
    #[case] element: fn(u32, u32) -> u32,
) {
    let source = format!(
        "%pair = OpTypePointer Function %v2_u32
        ---
        %elements = OpVariable %pair Function
        %corner = OpCompositeConstruct %v2_u32 %c1 %c2
        {load} %in %c24 %c5 %c32 %corner %elements
        %both = OpLoad %v2_u32 %elements
        %pairs = OpBitcast %p2_u32 %out
        %mine = OpPtrAccessChain %p2_u32 %pairs %id64
        OpStore %mine %both Aligned 4"
    );
    let run = Run { input: (0..40).map(input).collect(), ..Run::new(1, 8) };
    run.expect(&sized(8, &source), |at| if at < 16 { element(at / 2, at % 2) } else { 0 });
}

/// Squares the 6 by 6 matrix in `in`, of bfloat16 factors, and adds 1.
const SQUARE: &str = "
    %bfloat = OpTypeFloat 16 BFloat16KHR
    %integers = OpTypeCooperativeMatrixKHR %u32 %c3 %c6 %c6 %c2
    %floats = OpTypeCooperativeMatrixKHR %float %c3 %c6 %c6 %c2
    %left = OpTypeCooperativeMatrixKHR %bfloat %c3 %c6 %c6 %c0
    %right = OpTypeCooperativeMatrixKHR %bfloat %c3 %c6 %c6 %c1
    %ones = OpConstantComposite %floats %f1
    ---
    %loaded = OpCooperativeMatrixLoadKHR %integers %in %c0 %c6
    %exact = OpConvertUToF %floats %loaded
    %a = OpFConvert %left %exact
    %b = OpFConvert %right %exact
    %product = OpCooperativeMatrixMulAddKHR %floats %a %b %ones
    %whole = OpConvertFToU %integers %product
    OpCooperativeMatrixStoreKHR %out %whole %c0 %c6";

#[rstest]
fn a_joint_matrix_need_not_divide_among_the_lanes(#[values(8, 16, 32)] lanes: u32) {
    let run = Run { input: (0..36).map(input).collect(), ..Run::new(1, lanes) };
    run.expect(&sized(lanes, SQUARE), |at| {
        1 + (0..6).map(|k| input(at / 6 * 6 + k) * input(k * 6 + at % 6)).sum::<u32>()
    });
}

#[rstest]
#[case(12, 36, "only part of a sub-group reaches its matrix load")]
#[case(16, 35, "out-of-bounds read of 4 bytes")]
fn a_joint_matrix_needs_all_its_lanes_and_memory(
    #[case] items: u32,
    #[case] elements: u32,
    #[case] words: &str,
) {
    let run = Run { input: (0..elements).map(input).collect(), ..Run::new(1, items) };
    let report = run.launch(&kernel(&sized(16, SQUARE))).unwrap_err().to_string();
    assert!(report.contains(words), "{report}");
}
