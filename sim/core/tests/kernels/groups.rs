//! Ids, barriers, and work-group and sub-group operations.

use rstest::rstest;
use zesim_runtime::{Argument, Range};

use crate::harness::{LOAD_X, Run, build, input, kernel};

type Members = std::ops::Range<u32>;

/// Not a multiple of 16 or 32, so that the last sub-group is short.
const SIZE: u32 = 40;

const TILE: &str = "
    %tile_type = OpTypeArray %u32 %c64
    %tile_pointer = OpTypePointer Workgroup %tile_type
    %tile = OpVariable %tile_pointer Workgroup
";

/// The work-items in the same sub-group as `id`, or work-group if `width` is [`SIZE`].
fn members(id: u32, width: u32) -> Members {
    let (group, lid) = (id - id % SIZE, id % SIZE);
    group + lid / width * width..group + SIZE.min((lid / width + 1) * width)
}

fn in_sub_groups(body: &str, expected: impl Fn(u32, Members) -> u32) {
    for width in [8, 16, 32] {
        let source = format!("OpExecutionMode %k SubgroupSize {width}\n{LOAD_X}{body}");
        Run::new(2, SIZE).expect(&source, |id| expected(id, members(id, width)));
    }
}

#[rstest]
#[case::global("GlobalInvocationId", |id: [u32; 3], at: usize| id[at] + [8, 20, 30][at])]
#[case::local("LocalInvocationId", |id: [u32; 3], at: usize| id[at] % [8, 3, 2][at])]
#[case::group("WorkgroupId", |id: [u32; 3], at: usize| id[at] / [8, 3, 2][at])]
#[case::global_size("GlobalSize", |_, at: usize| [16, 9, 4][at])]
#[case::group_size("WorkgroupSize", |_, at: usize| [8, 3, 2][at])]
#[case::group_count("NumWorkgroups", |_, at: usize| [2, 3, 2][at])]
#[case::offset("GlobalOffset", |_, at: usize| [8, 20, 30][at])]
fn built_ins_have_three_dimensions(
    #[case] name: &str,
    #[case] expected: fn([u32; 3], usize) -> u32,
) {
    // The index is known only at run time, so the variable must be in memory.
    let source = format!(
        "OpDecorate %wanted BuiltIn {name}
        %wanted = OpVariable %in_u64x3 Input
        ---
        %dimension = OpUMod %u32 %id %c3
        %place = OpAccessChain %in_u64 %wanted %dimension
        %wide = OpLoad %u64 %place
        %r = OpUConvert %u32 %wide"
    );
    let range = Range { group_count: [2, 3, 2], group_size: [8, 3, 2], offset: [8, 20, 30] };
    Run::over(range)
        .expect(&source, |id| expected([id % 16, id / 16 % 9, id / 144], id as usize % 3));
}

#[rstest]
#[case("SubgroupSize", |_, group: Members| group.len() as u32)]
#[case("SubgroupMaxSize", |_, _| 16)]
#[case("SubgroupId", |id, _| id % SIZE / 16)]
#[case("NumSubgroups", |_, _| 3)]
#[case("WorkDim", |_, _| 1)]
fn sub_groups_know_their_place(#[case] name: &str, #[case] expected: fn(u32, Members) -> u32) {
    let source = format!(
        "OpDecorate %v BuiltIn {name}\n%v = OpVariable %in_u32 Input\n---\n%r = OpLoad %u32 %v"
    );
    Run::new(2, SIZE).expect(&source, |id| expected(id, members(id, 16)));
}

#[test]
fn values_and_private_variables_live_across_barriers_in_a_loop() {
    let source = format!(
        "{TILE}
        %pair = OpTypeArray %u32 %c2
        %pair_pointer = OpTypePointer Function %pair
        %no_pair = OpConstantNull %pair
        ---
        %sums = OpVariable %pair_pointer Function %no_pair
        {LOAD_X}
        %mine = OpAccessChain %local %tile %lid
        OpBranch %loop
        %loop = OpLabel
        %turn = OpPhi %u32 %c1 %entry %next %loop
        %value = OpPhi %u32 %x %entry %taken %loop
        OpStore %mine %value
        OpControlBarrier %c2 %c2 %c272
        %ahead = OpIAdd %u32 %lid %turn
        %wrapped = OpUMod %u32 %ahead %c40
        %theirs = OpAccessChain %local %tile %wrapped
        %taken = OpLoad %u32 %theirs
        %parity = OpBitwiseAnd %u32 %turn %c1
        %sum = OpAccessChain %private %sums %parity
        %old = OpLoad %u32 %sum
        %new = OpIAdd %u32 %old %taken
        OpStore %sum %new
        OpControlBarrier %c2 %c2 %c272
        %next = OpIAdd %u32 %turn %c1
        %more = OpULessThan %bool %next %c4
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %r = OpIMul %u32 %new %next"
    );
    let ahead = |id: u32, by| input(id - id % SIZE + (id + by) % SIZE);
    Run::new(5, SIZE).expect(&source, |id| (ahead(id, 1) + ahead(id, 6)) * 4);
}

#[test]
fn a_local_buffer_is_shared_by_its_group() {
    let source = "
        %plain = OpTypeFunction %void %global %local
        OpEntryPoint Kernel %reverse \"reverse\"
        %reverse = OpFunction %void None %plain
        %to = OpFunctionParameter %global
        %buffer = OpFunctionParameter %local
        %top = OpLabel
        %g = OpLoad %u64 %linear
        %i = OpLoad %u64 %item
        %mine = OpPtrAccessChain %local %buffer %i
        %narrow = OpUConvert %u32 %g
        OpStore %mine %narrow
        OpControlBarrier %c2 %c2 %c272
        %mirror = OpISub %u64 %l7 %i
        %theirs = OpPtrAccessChain %local %buffer %mirror
        %taken = OpLoad %u32 %theirs
        %place = OpPtrAccessChain %global %to %g
        OpStore %place %taken
        OpReturn
        OpFunctionEnd
        ---";
    let kernel = build(source).unwrap().kernel("reverse").unwrap();
    let run = Run { second: |_| Argument::Local(32), ..Run::new(3, 8) };
    assert_eq!(run.launch(&kernel).unwrap(), Vec::from_iter((0..24).map(|id| id ^ 7)));
    let fault = Run { second: |_| Argument::Local(31), ..run }.launch(&kernel).unwrap_err();
    assert!(fault.to_string().contains("allocation: 31 bytes of local memory"), "{fault}");
}

#[test]
fn local_memory_counts_only_the_variables_in_use() {
    let unused = "%other = OpVariable %tile_pointer Workgroup";
    let source =
        format!("{TILE}{unused}\n---\n%p = OpAccessChain %local %tile %lid\nOpStore %p %id");
    assert_eq!(kernel(&source).local_memory_size(), 256);
}

type Combine = fn(u32, u32) -> u32;

/// The operands are `in[id] - 20`, so that signed and unsigned orders differ.
#[rstest]
#[case("GroupIAdd", 0, u32::wrapping_add)]
#[case("GroupUMin", u32::MAX, u32::min)]
#[case("GroupSMin", i32::MAX as u32, |a, b| (a as i32).min(b as i32) as u32)]
#[case("GroupNonUniformUMax", 0, u32::max)]
#[case("GroupNonUniformSMax", i32::MIN as u32, |a, b| (a as i32).max(b as i32) as u32)]
#[case("GroupIMulKHR", 1, u32::wrapping_mul)]
#[case("GroupBitwiseAndKHR", u32::MAX, |a, b| a & b)]
#[case("GroupBitwiseOrKHR", 0, |a, b| a | b)]
#[case("GroupNonUniformBitwiseXor", 0, |a, b| a ^ b)]
fn integer_reductions_and_scans(#[case] op: &str, #[case] identity: u32, #[case] combine: Combine) {
    for (scope, width) in [(2, SIZE), (3, 16)] {
        for (operation, past) in [("Reduce", SIZE), ("InclusiveScan", 1), ("ExclusiveScan", 0)] {
            let source = format!(
                "{LOAD_X}%v = OpISub %u32 %x %c20\n%r = Op{op} %u32 %c{scope} {operation} %v"
            );
            Run::new(2, SIZE).expect(&source, |id| {
                let taken = members(id, width).filter(|&other| other < id + past);
                taken.map(|other| input(other).wrapping_sub(20)).fold(identity, combine)
            });
        }
    }
}

#[rstest]
#[case("GroupFAdd", 0.0, |a, b| a + b)]
#[case("GroupFMulKHR", 1.0, |a, b| a * b)]
#[case("GroupFMin", f32::INFINITY, f32::min)]
#[case("GroupNonUniformFMax", f32::NEG_INFINITY, f32::max)]
fn float_scans(#[case] op: &str, #[case] identity: f32, #[case] combine: fn(f32, f32) -> f32) {
    let body = format!(
        "%whole = OpConvertUToF %float %x
        %v = OpFDiv %float %whole %f7
        %scanned = Op{op} %float %c3 ExclusiveScan %v
        %r = OpBitcast %u32 %scanned"
    );
    in_sub_groups(&body, |id, group| {
        (group.start..id).map(|it| input(it) as f32 / 7.0).fold(identity, combine).to_bits()
    });
}

type Expected = fn(u32, Members) -> u32;

#[rstest]
#[case::broadcast("%r = OpGroupBroadcast %u32 %c3 %x %c5", |_, g: Members| input(g.start + 5))]
#[case::work_group_broadcast("%r = OpGroupBroadcast %u32 %c2 %x %l33", |id, _| input(id - id % SIZE + 33))]
#[case::first("%r = OpGroupNonUniformBroadcastFirst %u32 %c3 %x", |_, g: Members| input(g.start))]
#[case::shuffle("%from = OpUMod %u32 %x %c8\n%r = OpSubgroupShuffleINTEL %u32 %x %from", |id: u32, g: Members| input(g.start + input(id) % 8))]
#[case::intel_xor("%r = OpSubgroupShuffleXorINTEL %u32 %x %c5", |id, _| input(id ^ 5))]
#[case::xor("%r = OpGroupNonUniformShuffleXor %u32 %c3 %x %c6", |id, _| input(id ^ 6))]
#[case::rotate("%r = OpGroupNonUniformRotateKHR %u32 %c3 %x %c3 %c4", |id, _| input(id & !3 | (id + 3) & 3))]
#[case::cluster("%r = OpGroupNonUniformIAdd %u32 %c3 ClusteredReduce %x %c2", |id, _| input(id) + input(id ^ 1))]
#[case::elect("%b = OpGroupNonUniformElect %bool %c3\n%r = OpSelect %u32 %b %c1 %c0", |id: u32, g: Members| (id == g.start).into())]
#[case::all("%p = OpUGreaterThan %bool %x %c3\n%b = OpGroupAll %bool %c3 %p\n%r = OpSelect %u32 %b %c1 %c0", |_, mut g: Members| g.all(|it| input(it) > 3).into())]
#[case::any("%p = OpULessThan %bool %x %c3\n%b = OpGroupNonUniformAny %bool %c3 %p\n%r = OpSelect %u32 %b %c1 %c0", |_, mut g: Members| g.any(|it| input(it) < 3).into())]
#[case::all_equal("%v = OpUDiv %u32 %lid %c20\n%b = OpGroupNonUniformAllEqual %bool %c3 %v\n%r = OpSelect %u32 %b %c1 %c0", |_, g: Members| (g.start / 20 == (g.end - 1) / 20).into())]
#[case::scope_in_a_variable("%three = OpUDiv %u32 %x %c100\n%s = OpIAdd %u32 %three %c3\n%r = OpGroupIAdd %u32 %s Reduce %x", |_, g: Members| g.map(input).sum())]
fn sub_group_operations(#[case] body: &str, #[case] expected: Expected) {
    in_sub_groups(body, expected);
}

#[rstest]
#[case("OpCompositeExtract %u32 %ballot 0", |bits, _| bits)]
#[case("OpGroupNonUniformBallotBitCount %u32 %c3 Reduce %ballot", |bits: u32, _| bits.count_ones())]
#[case("OpGroupNonUniformBallotBitCount %u32 %c3 ExclusiveScan %ballot", |bits: u32, lane: u32| (bits % (1u32 << lane)).count_ones())]
#[case("OpGroupNonUniformBallotFindLSB %u32 %c3 %ballot", |bits: u32, _| bits.trailing_zeros())]
#[case("OpGroupNonUniformBallotFindMSB %u32 %c3 %ballot", |bits: u32, _| bits.ilog2())]
fn ballots(#[case] instruction: &str, #[case] expected: Combine) {
    let body = format!(
        "%p = OpUGreaterThan %bool %x %c25\n%ballot = OpGroupNonUniformBallot %u32x4 %c3 %p\n%r = {instruction}"
    );
    in_sub_groups(&body, |id, group| {
        let bits =
            group.clone().filter(|&it| input(it) > 25).map(|it| 1 << (it - group.start)).sum();
        expected(bits, id - group.start)
    });
}

#[rstest]
#[case("SubgroupShuffleDownINTEL %u32 %x %id", |id: u32| if id % 8 < 5 { input(id + 3) } else { id - 5 })]
#[case("SubgroupShuffleUpINTEL %u32 %id %x", |id: u32| if id % 8 >= 3 { input(id - 3) } else { id + 5 })]
fn intel_shuffles_reach_into_the_other_operand(
    #[case] instruction: &str,
    #[case] expected: fn(u32) -> u32,
) {
    let source = format!("OpExecutionMode %k SubgroupSize 8\n{LOAD_X}%r = Op{instruction} %c3");
    Run::new(2, SIZE).expect(&source, expected);
}

#[test]
fn block_accesses_are_strided_by_the_sub_group() {
    let source = "
        OpExecutionMode %k SubgroupSize 8
        ---
        %block = OpSubgroupBlockReadINTEL %u32x4 %in
        %turned = OpVectorShuffle %u32x4 %block %block 3 2 1 0
        OpSubgroupBlockWriteINTEL %out %turned";
    Run { input: (0..32).map(input).collect(), ..Run::new(1, 8) }
        .expect(source, |id| input(id ^ 24));
}

/// Each turn, some work-items of a sub-group add among themselves, and then all that are left do.
#[test]
fn divergent_work_items_meet_again_in_each_turn_of_a_loop() {
    let body = "
        %turns = OpUMod %u32 %x %c4
        OpBranch %loop
        %loop = OpLabel
        %turn = OpPhi %u32 %c0 %entry %next %latch
        %total = OpPhi %u32 %c0 %entry %merged %latch
        %left = OpGroupNonUniformIAdd %u32 %c3 Reduce %c1
        %counted = OpIAdd %u32 %total %left
        %mixed = OpIAdd %u32 %lane %turn
        %third = OpUMod %u32 %mixed %c3
        %chosen = OpIEqual %bool %third %c0
        OpBranchConditional %chosen %some %latch
        %some = OpLabel
        %part = OpGroupNonUniformIAdd %u32 %c3 Reduce %c100
        %added = OpIAdd %u32 %counted %part
        OpBranch %latch
        %latch = OpLabel
        %merged = OpPhi %u32 %counted %loop %added %some
        %next = OpIAdd %u32 %turn %c1
        %more = OpULessThan %bool %turn %turns
        OpBranchConditional %more %loop %done
        %done = OpLabel
        %r = OpGroupNonUniformIAdd %u32 %c3 InclusiveScan %merged";
    in_sub_groups(body, |id, group| {
        let chosen = |it: u32, turn: u32| (it - group.start + turn).is_multiple_of(3);
        let in_turn = |it, turn| {
            let left = group.clone().filter(move |&other| input(other) % 4 >= turn);
            let part = if chosen(it, turn) {
                left.clone().filter(|&other| chosen(other, turn)).count()
            } else {
                0
            };
            (left.count() + 100 * part) as u32
        };
        (group.start..=id)
            .flat_map(|it| (0..=input(it) % 4).map(move |turn| in_turn(it, turn)))
            .sum()
    });
}

#[test]
fn many_conditional_barriers_compile_and_run() {
    let step = |n: u32| {
        format!(
            "%skip{n} = OpULessThan %bool %first %c{n}
            OpBranchConditional %skip{n} %join{n} %sum{n}
            %sum{n} = OpLabel
            %all{n} = OpGroupIAdd %u32 %c2 Reduce %lid
            %old{n} = OpLoad %u32 %own
            %new{n} = OpIAdd %u32 %old{n} %all{n}
            OpStore %own %new{n}
            OpBranch %join{n}
            %join{n} = OpLabel\n"
        )
    };
    let source = format!("%first = OpLoad %u32 %in\n{}", String::from_iter((0..20).map(step)));
    Run::new(2, 8).expect(&source, |_| (input(0) + 1) * 28);
}

#[test]
fn async_copies_gather_with_a_stride() {
    let source = format!(
        "{TILE}
        %event = OpTypeEvent
        %event_pointer = OpTypePointer Function %event
        %no_event = OpConstantNull %event
        ---
        %events = OpVariable %event_pointer Function
        %start = OpAccessChain %local %tile %c0
        %copied = OpGroupAsyncCopy %event %c2 %start %in %l8 %l3 %no_event
        OpStore %events %copied
        OpGroupWaitEvents %c2 %c1 %events
        %mine = OpAccessChain %local %tile %lid
        %r = OpLoad %u32 %mine"
    );
    Run::new(3, 8).expect(&source, |id| input(id % 8 * 3));
}

#[test]
fn a_group_may_spin_on_the_one_before() {
    let source = "
        %is_first = OpIEqual %bool %id %c0
        %before = OpPtrAccessChain %global %own %c4294967295
        OpBranchConditional %is_first %done %wait
        %wait = OpLabel
        %seen = OpAtomicLoad %u32 %before %c1 %c2
        %ready = OpINotEqual %bool %seen %c0
        OpBranchConditional %ready %done %wait
        %done = OpLabel
        %earlier = OpPhi %u32 %c0 %entry %seen %wait
        %count = OpIAdd %u32 %earlier %c1
        OpAtomicStore %own %c1 %c4 %count";
    Run::new(200, 1).expect(source, |id| id + 1);
}

#[test]
fn a_sub_group_that_the_kernel_sees_spans_narrow_rows() {
    let mut run = Run::over(Range { group_count: [1; 3], group_size: [16, 4, 1], offset: [0; 3] });
    run.options.sub_group_size = 32;
    run.expect("%r = OpCopyObject %u32 %lane", |id| id % 32);
}
