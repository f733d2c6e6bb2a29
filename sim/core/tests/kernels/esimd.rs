//! ESIMD kernels: long vectors, regions, local memory, the checks, and `invoke_simd`.

use rstest::rstest;
use zesim_control::{Check, Checks};
use zesim_core::program::Options;

use crate::harness::{Run, build, input, kernel};
use crate::imports::expand;

fn esimd(source: &str) -> String {
    let source = if source.contains("---") { source.to_owned() } else { format!("---\n{source}") };
    expand(&format!(
        "OpDecorate %k VectorComputeFunctionINTEL\nOpExecutionMode %k SubgroupSize 1\n{source}"
    ))
}

/// One group of work-items, with so many elements in `in` and `out`.
fn run(items: u32, elements: u32) -> Run {
    Run { input: (0..elements).map(input).collect(), ..Run::new(1, items) }
}

/// Defines `%x` as the start of `in`, and stores `%y` at the start of `out`.
fn mapping(count: u32, body: &str) -> String {
    esimd(
        &format!(
            "%from = OpBitcast %p{count}_u32 %in
        %to = OpBitcast %p{count}_u32 %out
        %x = OpLoad %vN %from Aligned 4
        {body}
        OpStore %to %y Aligned 4"
        )
        .replace("%vN", &format!("%v{count}_u32")),
    )
}

fn report(run: Run, checks: Checks, source: &str) -> Option<String> {
    let run = Run { options: Options { checks, ..Options::default() }, ..run };
    run.launch(&kernel(source)).err().map(|finding| finding.to_string())
}

#[rstest]
fn phis_take_their_values_all_at_once(#[values(8, 17, 1000)] count: u32) {
    let fibonacci = "
        %twice = OpIAdd %vN %x %x
        OpBranch %loop
        %loop = OpLabel
        %turn = OpPhi %u32 %c0 %entry %next %loop
        %a = OpPhi %vN %x %entry %b %loop
        %b = OpPhi %vN %twice %entry %sum %loop
        %sum = OpIAdd %vN %a %b
        %next = OpIAdd %u32 %turn %c1
        %more = OpULessThan %bool %next %c6
        OpBranchConditional %more %loop %after
        %after = OpLabel
        %y = OpIMul %vN %a %b";
    run(1, count).expect(&mapping(count, fibonacci), |at| 13 * input(at) * 21 * input(at));
}

#[rstest]
fn writing_a_region_leaves_the_old_vector_and_its_parts(#[values(16, 80)] count: u32) {
    let (half, bytes) = (count / 2, count * 2);
    let swap = format!(
        "%low = call %v{half}_u32 llvm.genx.rdregioni %x %c0 %c{half} %c1 %h0 %c0
        %high = call %v{half}_u32 llvm.genx.rdregioni %x %c0 %c{half} %c1 %h{bytes} %c0
        %first = call %vN llvm.genx.wrregioni %x %high %c0 %c{half} %c1 %h0 %c0 %true
        %y = call %vN llvm.genx.wrregioni %first %low %c0 %c{half} %c1 %h{bytes} %c0 %true"
    );
    run(1, count).expect(&mapping(count, &swap), |at| input((at + half) % count));
}

#[test]
fn an_argument_names_a_surface() {
    let second_block = "%surface = OpConvertPtrToU %u32 %in
        %y = call %vN llvm.genx.oword.ld %c0 %surface %c1";
    let run = Run { input: (0..12).map(input).collect(), ..run(1, 8) };
    run.expect(&mapping(8, second_block), |at| if at < 8 { input(at + 4) } else { 0 });
}

#[rstest]
fn a_region_has_rows_and_may_start_anywhere(#[values(1, 12)] rows: u32) {
    let (count, size) = (rows * 7 + 9, rows * 3);
    // The first element of `in` is 11, so the offset is 4 bytes.
    let moved = format!(
        "%first = OpCompositeExtract %u32 %x 0
        %bytes = OpISub %u32 %first %c7
        %offset = OpUConvert %u16 %bytes
        %part = call %v{size}_u32 llvm.genx.rdregioni %x %c7 %c3 %c2 %offset %c0
        %old = call %v{size}_u32 llvm.genx.rdregioni %x %c4 %c3 %c1 %offset %c0
        %greater = OpUGreaterThan %v{size}_bool %part %old
        %y = call %vN llvm.genx.wrregioni %x %part %c4 %c3 %c1 %offset %c0 %greater"
    );
    run(1, count).expect(&mapping(count, &moved), |at| {
        match at.checked_sub(1).map(|it| (it / 4, it % 4)) {
            Some((row, column @ ..3)) if row < rows => {
                input(at).max(input(1 + row * 7 + column * 2))
            }
            _ => input(at),
        }
    });
}

#[rstest]
#[case("fbl %c0", u32::MAX)]
#[case("fbl %c40", 3)]
#[case("ufbh %c40", 26)]
#[case("sfbh %c4294967295", u32::MAX)]
#[case("sfbh %c4294967280", 28)]
#[case("bfi %c4 %c8 %c255 %c1", 0xf01)]
#[case("ubfe %c4 %c4 %c1000", 0xe)]
#[case("sbfe %c4 %c4 %c1000", -2i32 as u32)]
#[case("sbfe %c8 %c28 %c2147483648", -8i32 as u32)]
#[case("rol %c2147483649 %c33", 3)]
#[case("ssshl.sat %c1073741824 %c1", i32::MAX as u32)]
#[case("usshl.sat %c4294967295 %c1", 0)]
#[case("uushl %h65535 %h4", 0xffff0)]
#[case("sutrunc.sat %l4294967296", i32::MAX as u32)]
#[case("uudp4a %c1 %c4278190082 %c4278190083", 1 + 255 * 255 + 6)]
#[case("ssdp4a %c1 %c4278190082 %c4278190083", 1 + 1 + 6)]
#[case("ssdp4a.sat %c2147483647 %c1 %c1", i32::MAX as u32)]
#[case("tf32.cvt %f2051", 2052f32.to_bits())]
fn arithmetic(#[case] call: &str, #[case] expected: u32) {
    run(1, 1).expect(&esimd(&format!("%r = call %u32 llvm.genx.{call}")), |_| expected);
}

/// Gathers `in[x[i]]` where `x[i]` is below a limit, and leaves `x[i]` elsewhere.
fn gather(limit: u32) -> String {
    let splat = |name: &str, ty: &str, value: &str| {
        format!("%{name} = OpCompositeConstruct %v32_{ty}{}", format!(" {value}").repeat(32))
    };
    let [limits, starts, fours] = [
        splat("limits", "u32", &format!("%c{limit}")),
        splat("starts", "u64", "%start"),
        splat("fours", "u64", "%l4"),
    ];
    mapping(
        32,
        &format!(
            "%start = OpConvertPtrToU %u64 %in\n{limits}\n{starts}\n{fours}
        %on = OpULessThan %v32_bool %x %limits
        %indexes = OpUConvert %v32_u64 %x
        %offsets = OpIMul %v32_u64 %indexes %fours
        %addresses = OpIAdd %v32_u64 %starts %offsets
        %y = call %vN llvm.genx.svm.gather %on %c0 %addresses %x"
        ),
    )
}

#[test]
fn only_the_addresses_whose_predicate_is_set_are_checked() {
    run(1, 32).expect(&gather(32), |at| if input(at) < 32 { input(input(at)) } else { input(at) });
    let report = report(run(1, 32), Checks::DEFAULT, &gather(33)).unwrap();
    assert!(
        report.contains("out-of-bounds read of 4 bytes") && report.contains("at offset 128"),
        "{report}"
    );
}

#[test]
fn a_write_past_the_end_of_a_vector_is_reported() {
    let overrun = "%y = call %vN llvm.genx.wrregioni %x %c1 %c0 %c1 %c0 %h160 %c0 %true";
    let report = report(run(1, 40), Checks::DEFAULT, &mapping(40, overrun)).unwrap();
    assert!(
        report.contains("out-of-bounds write of 4 bytes") && report.contains("160 bytes"),
        "{report}"
    );
}

/// Each of two work-items stores its id in local memory, and uses the word `distance` bytes away as an index.
fn exchange(between: &str, distance: u32) -> String {
    esimd(&format!(
        "OpExecutionMode %k SharedLocalMemorySizeINTEL 16
        ---
        %offset = OpIMul %u32 %id %c4
        %mine = OpConvertUToPtr %local %offset
        OpStore %mine %id
        {between}
        %other = OpBitwiseXor %u32 %offset %c{distance}
        %index = call %u32 llvm.genx.gather.masked.scaled2 %c2 %h0 %c254 %c0 %other %true
        %at = OpPtrAccessChain %global %in %index
        %r = OpLoad %u32 %at"
    ))
}

const BARRIER: &str = "%met = call %void llvm.genx.barrier";
const NAMED_BARRIER: &str = "
    %came = call %void llvm.genx.nbarrier.arrive %b3 %b0 %b2 %b2
    %met = call %void llvm.genx.nbarrier %b0 %b3 %b0";

#[rstest]
#[case(BARRIER, 4, None)]
#[case(NAMED_BARRIER, 4, None)]
#[case(BARRIER, 16, Some((Check::Bounds, "out-of-bounds read of 4 bytes")))]
#[case(BARRIER, 8, Some((Check::Uninit, "unset local memory decides an address")))]
#[case("", 4, Some((Check::Race, "race")))]
fn the_checks_see_local_memory(
    #[case] between: &str,
    #[case] distance: u32,
    #[case] fault: Option<(Check, &str)>,
) {
    let source = exchange(between, distance);
    let Some((check, words)) = fault else {
        assert_eq!(report(run(2, 2), Checks::ALL, &source), None);
        return run(2, 2).expect(&source, |id| input(1 - id));
    };
    let report = report(run(2, 2), Checks::DEFAULT.with(check), &source).unwrap();
    assert!(report.contains(words), "{report}");
}

#[rstest]
fn invoke_simd_sets_the_sub_group_size_and_runs_its_function_once(#[values(8, 32)] lanes: u32) {
    let backwards: String = (0..lanes).rev().map(|lane| format!(" {lane}")).collect();
    let source = format!(
        "OpDecorate %callee VectorComputeFunctionINTEL
        %signature = OpTypeFunction %v{lanes}_u32 %v{lanes}_u32 %global
        %signature_pointer = OpTypePointer Function %signature
        %pointer = OpConstantFunctionPointerINTEL %signature_pointer %callee
        +++
        %callee = OpFunction %v{lanes}_u32 None %signature
        %all = OpFunctionParameter %v{lanes}_u32
        %counter = OpFunctionParameter %global
        %start = OpLabel
        %old = OpAtomicIAdd %u32 %counter %c1 %c0 %c1000
        {BARRIER}
        %reversed = OpVectorShuffle %v{lanes}_u32 %all %all{backwards}
        OpReturnValue %reversed
        OpFunctionEnd
        ---
        %mirrored = call %u32 _Z33__regcall3____builtin_invoke_simd %pointer %id %in
        %count = OpAtomicLoad %u32 %in %c1 %c0
        %r = OpIAdd %u32 %mirrored %count"
    );
    Run::new(1, 2 * lanes).expect(&expand(&source), |id| (id ^ (lanes - 1)) + input(0) + 2000);
}

#[rstest]
#[case("%r = call %u32 llvm.genx.oword.ld %c0 %id %c0", "ESIMD's stateful access")]
#[case(
    "%r = call %u32 llvm.genx.raw.send2 %b0 %b0 %true %b1 %b1 %b6 %c0 %c0 %l0 %c0",
    "ESIMD's raw messages"
)]
#[case("%target = OpAsmTargetINTEL \"spir64\"\n---", "inline vISA")]
fn what_is_missing_is_refused_by_name(#[case] source: &str, #[case] words: &str) {
    let error = build(&esimd(source)).err().unwrap();
    assert!(error.contains(words), "{error}");
}
