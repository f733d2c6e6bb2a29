//! Faulty kernels, and the words of their reports.

use std::time::Duration;

use rstest::rstest;
use zesim_control::{Check, Checks, Finding};
use zesim_core::program::Options;
use zesim_runtime::Argument;

use crate::harness::{GAP, Run, kernel, pointer};

const VARIABLES: &str = r#"
    OpName %tile "tile"
    OpName %table "table"
    OpName %counts "_ZN4demo6countsE"
    OpName %scratch "scratch"
    %row = OpTypeArray %u32 %c15
    %zeros = OpConstantNull %row
    %constant = OpTypePointer UniformConstant %u32
    %local_row = OpTypePointer Workgroup %row
    %constant_row = OpTypePointer UniformConstant %row
    %global_row = OpTypePointer CrossWorkgroup %row
    %private_row = OpTypePointer Function %row
    %tile = OpVariable %local_row Workgroup
    %table = OpVariable %constant_row UniformConstant %zeros
    %counts = OpVariable %global_row CrossWorkgroup %zeros
    ---
    %scratch = OpVariable %private_row Function
"#;

/// The report, without addresses. The same must come from scalar code and from SIMD lanes.
fn report(run: &Run, source: &str) -> String {
    let kernel = kernel(source);
    let text = |fault: Box<Finding>| {
        let text = fault.to_string();
        let mut parts = text.split("0x");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            text + "ADDRESS" + part.trim_start_matches(|c: char| c.is_ascii_hexdigit())
        })
    };
    let options = Options { is_scalar: true, ..run.options };
    let scalar =
        text(Run { options, input: run.input.clone(), ..*run }.launch(&kernel).unwrap_err());
    assert_eq!(text(run.launch(&kernel).unwrap_err()), scalar);
    scalar
}

/// Hides where `%p` came from, as a pointer that is kept in memory does.
const LAUNDER: &str = "%bits = OpConvertPtrToU %u64 %p\n%q = OpConvertUToPtr %generic %bits";
const KEEP: &str = "%q = OpPtrCastToGeneric %generic %p";

#[test]
fn a_report_names_the_kernel_work_item_access_allocation_and_line() {
    let source = "
        %file = OpString \"scale.cl\"
        ---
        %next = OpPtrAccessChain %global %own %c1
        OpLine %file 12 3
        OpStore %next %id";
    let expected = "out-of-bounds write of 4 bytes in kernel `k`
  work-item: global (63, 0, 0), local (15, 0, 0), group (3, 0, 0)
  access: ADDRESS, at offset 256
  allocation: 256 bytes of device memory at ADDRESS
  source: scale.cl:12";
    assert_eq!(report(&Run::new(4, 16), source), expected);
}

#[rstest]
#[case("%local", "%tile", "60 bytes of local memory, variable `tile`")]
#[case("%private", "%scratch", "60 bytes of private memory, variable `scratch`")]
fn a_pointer_that_walks_in_a_loop_keeps_its_bounds(
    #[case] ty: &str,
    #[case] variable: &str,
    #[case] allocation: &str,
) {
    let source = format!(
        "{VARIABLES}
        %far = OpIMul %u32 %c15 %c15
        %first = OpAccessChain {ty} {variable} %c0
        OpBranch %before
        %before = OpLabel
        OpBranch %loop
        %loop = OpLabel
        %p = OpPhi {ty} %first %before %next %loop
        OpStore %p %id
        %next = OpPtrAccessChain {ty} %p %far
        %more = OpPtrNotEqual %bool %next %first
        OpBranchConditional %more %loop %done
        %done = OpLabel"
    );
    let text = report(&Run::new(1, 1), &source);
    assert!(text.contains(&format!("at offset 900\n  allocation: {allocation}")), "{text}");
}

#[rstest]
#[case("%local %tile", "60 bytes of local memory, variable `tile`")]
#[case("%constant %table", "60 bytes of constant memory, variable `table`")]
#[case("%global %counts", "60 bytes of global memory, variable `demo::counts`")]
#[case("%private %scratch", "60 bytes of private memory, variable `scratch`")]
fn every_kind_of_variable_is_bounded(
    #[case] base: &str,
    #[case] allocation: &str,
    #[values(KEEP, LAUNDER)] route: &str,
) {
    for (index, item, offset) in [("OpCopyObject %u32 %id", 15, 60), ("OpISub %u32 %id %c1", 0, -4)]
    {
        let source = format!(
            "{VARIABLES}%i = {index}\n%p = OpAccessChain {base} %i\n{route}\n%r = OpLoad %u32 %q"
        );
        let expected = format!(
            "out-of-bounds read of 4 bytes in kernel `k`
  work-item: global ({item}, 0, 0), local ({item}, 0, 0), group (0, 0, 0)
  access: ADDRESS, at offset {offset}
  allocation: {allocation}"
        );
        assert_eq!(report(&Run::new(1, 16), &source), expected);
    }
}

/// The tile has 15 elements, so the last of 16 work-items reads past it.
#[rstest]
fn a_local_read_is_reported_only_if_its_value_matters(
    #[values(("OpULessThan", "OpLogicalAnd"), ("OpUGreaterThanEqual", "OpLogicalOr"))] ops: (
        &str,
        &str,
    ),
) {
    let (test, logic) = ops;
    let source = |count: u32, result: &str| {
        format!(
            "{VARIABLES}%p = OpAccessChain %local %tile %id
            %v = OpLoad %u32 %p
            %next = OpIAdd %u32 %v %c1
            %same = OpIEqual %bool %next %id
            %guard = {test} %bool %id %c{count}
            %both = {logic} %bool %guard %same
            %r = OpSelect %u32 %both {result} %c0"
        )
    };
    let run = Run::new(1, 16);
    run.launch(&kernel(&source(15, "%c1"))).unwrap();
    for source in [source(16, "%c1"), source(15, "%v")] {
        let report = report(&run, &source);
        assert!(
            report.starts_with("out-of-bounds read") && report.contains("offset 60"),
            "{report}"
        );
    }
}

#[rstest]
fn constant_memory_cannot_be_written(#[values(KEEP, LAUNDER)] route: &str) {
    let source = format!(
        "{VARIABLES}%p = OpAccessChain %constant %table %c2\n{route}\n%v = OpLoad %u32 %q\nOpStore %q %v"
    );
    assert!(report(&Run::new(1, 1), &source).starts_with("write of 4 bytes to constant memory in"));
}

#[rstest]
#[case::null(|_| pointer(0), "null pointer read of 4 bytes", "ADDRESS, in no allocation")]
#[case::wild(|_| pointer(0xdead_beef_0000), "wild pointer read of 4 bytes", "ADDRESS, in no allocation")]
#[case::last_address(|_| pointer(u64::MAX), "null pointer read of 4 bytes", "ADDRESS, in no allocation")]
#[case::one_byte_over(|start| pointer(start + 29), "out-of-bounds read of 4 bytes", "ADDRESS, at offset 29")]
#[case::one_byte_under(|start| pointer(start - 1), "out-of-bounds read of 4 bytes", "ADDRESS, at offset -1")]
fn bad_pointers(#[case] second: fn(u64) -> Argument, #[case] summary: &str, #[case] access: &str) {
    let text = report(&Run { second, ..Run::new(1, 8) }, "%r = OpLoad %u32 %in");
    assert!(text.starts_with(summary) && text.contains(&format!("access: {access}")), "{text}");
}

#[test]
fn freed_memory_is_not_remembered_from_an_earlier_launch() {
    let kernel = kernel("%r = OpLoad %u32 %in");
    Run::new(1, 8).launch(&kernel).unwrap();
    let fault = Run { input_is_freed: true, ..Run::new(1, 8) }.launch(&kernel).unwrap_err();
    assert_eq!((fault.check, &*fault.summary), (Check::Bounds, "use after free: read of 4 bytes"));
}

#[test]
fn an_index_that_lands_in_another_allocation_is_caught() {
    let source =
        format!("%far = OpPtrAccessChain %global %own %c{}\n%r = OpLoad %u32 %far", 8 + GAP);
    assert!(report(&Run::new(1, 8), &source).contains("at offset 288\n  allocation: 32 bytes"));
}

#[rstest]
#[case::constant_size("OpCopyMemorySized %out %in %l33", "read of 33 bytes")]
#[case::computed_size(
    "%n = OpIAdd %u64 %id64 %l26\nOpCopyMemorySized %out %in %n",
    "read of 33 bytes"
)]
#[case::huge_size(
    "%n = OpNot %u64 %id64\nOpCopyMemorySized %out %in %n",
    "read of 18446744073709551615 bytes"
)]
#[case::atomic(
    "%p = OpPtrAccessChain %global %own %c1\n%v = OpAtomicIAdd %u32 %p %c1 %c0 %c1",
    "write of 4 bytes"
)]
#[case::unused_load(
    "%p = OpPtrAccessChain %global %own %c1\n%v = OpLoad %u32 %p",
    "read of 4 bytes"
)]
fn every_kind_of_access_is_checked(#[case] body: &str, #[case] access: &str) {
    let text = report(&Run::new(1, 8), body);
    assert!(text.starts_with(&format!("out-of-bounds {access}")), "{text}");
}

#[test]
fn the_variables_of_called_functions_are_bounded_and_the_callers_named() {
    let source = "
        %file = OpString \"a.cl\"
        OpName %v \"cell\"
        %reader = OpTypeFunction %u32 %private %u32
        %read = OpFunction %u32 DontInline %reader
        %p = OpFunctionParameter %private
        %i = OpFunctionParameter %u32
        %read_top = OpLabel
        %q = OpPtrAccessChain %private %p %i
        OpLine %file 2 1
        %value = OpLoad %u32 %q
        OpReturnValue %value
        OpFunctionEnd
        %outer = OpFunction %u32 DontInline %unary
        %j = OpFunctionParameter %u32
        %outer_top = OpLabel
        %v = OpVariable %private Function %c1
        OpLine %file 6 1
        %got = OpFunctionCall %u32 %read %v %j
        OpReturnValue %got
        OpFunctionEnd
        ---
        OpLine %file 9 1
        %r = OpFunctionCall %u32 %outer %id";
    let text = report(&Run::new(1, 2), source);
    assert!(
        text.contains("global (1, 0, 0)")
            && text.ends_with("4 bytes of private memory, variable `cell`\n  source: a.cl:2\n  called from: a.cl:6\n  called from: a.cl:9"),
        "{text}"
    );
}

#[rstest]
#[case::skipped("", "has left the kernel")]
#[case::another("OpControlBarrier %c2 %c2 %c272", "waits at another")]
fn barrier_divergence(#[case] otherwise: &str, #[case] elsewhere: &str) {
    let source = format!(
        "%low = OpULessThan %bool %lid %c3
        OpBranchConditional %low %some %rest
        %some = OpLabel
        OpControlBarrier %c2 %c2 %c272
        OpBranch %rest
        %rest = OpLabel
        {otherwise}
        %r = OpIAdd %u32 %id %c1"
    );
    let expected = format!(
        "barrier divergence in kernel `k`
  work-item: global (0, 0, 0), local (0, 0, 0), group (0, 0, 0)
  waiting: 3 of 8 work-items reached this barrier
  missing: global (3, 0, 0), local (3, 0, 0), group (0, 0, 0) {elsewhere}"
    );
    assert_eq!(report(&Run::new(1, 8), &source), expected);
    let unchecked =
        Run { options: Options { checks: Checks::NONE, ..Options::default() }, ..Run::new(1, 8) };
    assert_eq!(unchecked.launch(&kernel(&source)).unwrap(), Vec::from_iter(1..=8));
}

#[test]
fn a_failed_assertion_quotes_its_text() {
    let number =
        |text: &str| text.bytes().rev().fold(0u64, |number, byte| number << 8 | u64::from(byte));
    let (text, file) = (number("i < 5"), number("a.cl"));
    let source = format!(
        "OpDecorate %fail LinkageAttributes \"__assert_fail\" Import
        %text_pointer = OpTypePointer UniformConstant %u64
        %text = OpVariable %text_pointer UniformConstant %l{text}
        %file = OpVariable %text_pointer UniformConstant %l{file}
        %handler = OpTypeFunction %void %text_pointer %text_pointer %u32 %text_pointer
        %fail = OpFunction %void None %handler
        %a = OpFunctionParameter %text_pointer
        %b = OpFunctionParameter %text_pointer
        %c = OpFunctionParameter %u32
        %d = OpFunctionParameter %text_pointer
        OpFunctionEnd
        ---
        %holds = OpULessThan %bool %id %c5
        OpBranchConditional %holds %done %failed
        %failed = OpLabel
        %nothing = OpFunctionCall %void %fail %text %file %c42 %text
        OpUnreachable
        %done = OpLabel"
    );
    let expected = "assertion `i < 5` failed in kernel `k`
  work-item: global (5, 0, 0), local (5, 0, 0), group (0, 0, 0)
  source: a.cl:42";
    assert_eq!(report(&Run::new(1, 8), &source), expected);
}

#[test]
fn unreachable_code_is_a_fault() {
    let source = "OpUnreachable\n%never = OpLabel";
    assert!(report(&Run::new(1, 8), source).starts_with("unreachable code reached in kernel `k`"));
}

#[rstest]
#[case::empty("")]
#[case::with_a_barrier("OpControlBarrier %c2 %c2 %c272")]
fn an_endless_kernel_ends_at_the_time_limit(
    #[case] body: &str,
    #[values(Checks::DEFAULT, Checks::NONE)] checks: Checks,
) {
    let kernel = kernel(&format!(
        "OpBranch %loop\n%loop = OpLabel\n{body}\nOpBranch %loop\n%never = OpLabel"
    ));
    let options =
        Options { checks, timeout: Some(Duration::from_millis(20)), ..Options::default() };
    let fault = Run { options, ..Run::new(8, 8) }.launch(&kernel).unwrap_err();
    assert_eq!((fault.check, &*fault.summary), (Check::Timeout, "time limit of 0.02 s exceeded"));
}

#[rstest]
#[case::one_work_item(100_000_000, 1, "private variables take over")]
#[case::whole_group(1_000_000, 1024, "out of private memory")]
fn huge_private_arrays_are_refused(#[case] length: u32, #[case] size: u32, #[case] words: &str) {
    let source = format!(
        "%row = OpTypeArray %u32 %c{length}
        %row_pointer = OpTypePointer Function %row
        ---
        %v = OpVariable %row_pointer Function
        %p = OpAccessChain %private %v %id
        OpControlBarrier %c2 %c2 %c272
        OpStore %p %id"
    );
    let fault = Run::new(1, size).launch(&kernel(&source)).unwrap_err();
    assert!(fault.to_string().contains(words), "{fault}");
}

#[test]
fn an_argument_of_the_wrong_size_is_refused() {
    let run = Run { second: |_| Argument::Bytes(vec![0; 4]), ..Run::new(1, 1) };
    assert_eq!(
        run.launch(&kernel("")).unwrap_err().summary,
        "argument 1 has the wrong size or kind"
    );
}

#[test]
fn an_allocation_cannot_be_written_through_a_constant_pointer() {
    let source = format!("{VARIABLES}%p = OpBitcast %constant %own\nOpStore %p %id");
    assert!(report(&Run::new(1, 8), &source).starts_with("write of 4 bytes to constant memory in"));
}

#[test]
fn a_fault_ends_the_groups_that_wait_for_its_work_item() {
    let source = "
        %is_first = OpIEqual %bool %id %c0
        OpBranchConditional %is_first %faulty %wait
        %faulty = OpLabel
        OpUnreachable
        %wait = OpLabel
        OpBranch %wait
        %never = OpLabel";
    let fault = Run::new(8, 1).launch(&kernel(source)).unwrap_err();
    assert_eq!(fault.check, Check::Unreachable);
}

#[test]
fn an_unset_value_comes_from_the_first_group_that_read_it_on_any_core() {
    let source = format!(
        "{VARIABLES}
        %p = OpAccessChain %local %tile %c3
        %x = OpLoad %u32 %p
        %is_last = OpIEqual %bool %id %c9999
        %index = OpSelect %u32 %is_last %x %id
        %q = OpPtrAccessChain %global %out %index
        OpStore %q %id"
    );
    let (kernel, mut run) = (kernel(&source), Run::new(10_000, 1));
    run.options.checks = "uninit".parse().unwrap();
    for _ in 0..10 {
        let finding = run.launch(&kernel).unwrap_err();
        let groups = finding.accesses.iter().map(|it| it.work_item.as_ref().unwrap().group[0]);
        assert_eq!(Vec::from_iter(groups), [9999, 0], "{finding}");
    }
}
