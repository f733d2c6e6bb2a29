//! Calls: recursive, through pointers, and into other programs.

use zesim_control::Check;
use zesim_core::program::Program;

use crate::harness::{Run, build, kernel};

const FIBONACCI: &str = "
    %fib = OpFunction %u32 None %unary
    %n = OpFunctionParameter %u32
    %top = OpLabel
    %small = OpULessThan %bool %n %c2
    OpBranchConditional %small %base %deeper
    %base = OpLabel
    OpReturnValue %n
    %deeper = OpLabel
    %n1 = OpISub %u32 %n %c1
    %n2 = OpISub %u32 %n %c2
    %a = OpFunctionCall %u32 %fib %n1
    %b = OpFunctionCall %u32 %fib %n2
    %sum = OpIAdd %u32 %a %b
    OpReturnValue %sum
    OpFunctionEnd
";

const FIRST_NUMBERS: [u32; 12] = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89];

#[test]
fn recursion() {
    let source = format!("{FIBONACCI}---\n%r = OpFunctionCall %u32 %fib %id");
    Run::new(3, 4).expect(&source, |id| FIRST_NUMBERS[id as usize]);
}

#[test]
fn recursion_without_end_is_a_fault_even_on_a_small_stack() {
    let kernel = kernel(&format!("{FIBONACCI}---\n%r = OpFunctionCall %u32 %fib %c4000000000"));
    let small = std::thread::Builder::new().stack_size(64 << 10);
    let fault =
        small.spawn(move || Run::new(4, 4).launch(&kernel)).unwrap().join().unwrap().unwrap_err();
    assert_eq!((fault.check, &*fault.summary), (Check::Stack, "stack overflow"));
}

#[test]
fn a_called_function_has_its_own_variables_and_knows_its_work_item() {
    let source = "
        %row = OpTypeArray %u32 %c8
        %row_pointer = OpTypePointer Function %row
        %wide = OpTypeStruct %u32x4 %u32x4 %u32x4 %double
        %signature = OpTypeFunction %wide %private
        %nothing = OpConstantNull %wide
        %callee = OpFunction %wide DontInline %signature
        %theirs = OpFunctionParameter %private
        %top = OpLabel
        %v = OpVariable %row_pointer Function
        %i = OpLoad %u64 %item
        %mine = OpAccessChain %private %v %i
        OpCopyMemory %mine %theirs
        %narrow = OpUConvert %u32 %i
        OpStore %theirs %narrow
        %value = OpLoad %u32 %mine
        %result = OpCompositeInsert %wide %value %nothing 2 3
        OpReturnValue %result
        OpFunctionEnd
        ---
        %cell = OpVariable %private Function %c100
        %returned = OpFunctionCall %wide %callee %cell
        OpControlBarrier %c2 %c2 %c272
        %before = OpCompositeExtract %u32 %returned 2 3
        %after = OpLoad %u32 %cell
        %r = OpIAdd %u32 %before %after";
    Run::new(2, 8).expect(source, |id| 100 + id % 8);
}

#[test]
fn a_barrier_in_a_function_that_asks_not_to_be_inlined_still_works() {
    let source = "
        %total = OpFunction %u32 DontInline %unary
        %v = OpFunctionParameter %u32
        %top = OpLabel
        %sum = OpGroupIAdd %u32 %c2 Reduce %v
        OpReturnValue %sum
        OpFunctionEnd
        ---
        %once = OpFunctionCall %u32 %total %lid
        %r = OpFunctionCall %u32 %total %once";
    Run::new(2, 8).expect(source, |_| 28 * 8);
}

fn call_through(pointer: &str) -> String {
    format!(
        "%callable = OpTypePointer CodeSectionINTEL %unary
        %table_type = OpTypePointer CrossWorkgroup %callable
        %fib_pointer = OpConstantFunctionPointerINTEL %callable %fib
        %kernel_pointer = OpConstantFunctionPointerINTEL %callable %k
        %null = OpConstantNull %callable
        %table = OpVariable %table_type CrossWorkgroup {pointer}
        {FIBONACCI}
        ---
        %callee = OpLoad %callable %table
        %r = OpFunctionPointerCallINTEL %u32 %callee %id"
    )
}

#[test]
fn function_pointers() {
    Run::new(3, 4).expect(&call_through("%fib_pointer"), |id| FIRST_NUMBERS[id as usize]);
    let summary =
        |pointer| Run::new(1, 1).launch(&kernel(&call_through(pointer))).unwrap_err().summary;
    assert_eq!(summary("%null"), "call through a null pointer");
    assert_eq!(summary("%kernel_pointer"), "call through a pointer to a function of another type");
}

fn importer() -> Program {
    let source = "
        OpDecorate %fib LinkageAttributes \"fib\" Import
        OpDecorate %bias LinkageAttributes \"bias\" Import
        %bias = OpVariable %global CrossWorkgroup
        %indirect = OpTypePointer CrossWorkgroup %global
        %to_bias = OpVariable %indirect CrossWorkgroup %bias
        %fib = OpFunction %u32 None %unary
        %n = OpFunctionParameter %u32
        OpFunctionEnd
        ---
        %number = OpFunctionCall %u32 %fib %id
        %direct = OpLoad %u32 %bias
        %place = OpLoad %global %to_bias
        %through = OpLoad %u32 %place
        %both = OpIAdd %u32 %direct %through
        %r = OpIAdd %u32 %number %both";
    build(source).unwrap()
}

#[test]
fn imports_reach_another_program_for_as_long_as_it_lives() {
    let exports = "
        OpDecorate %fib LinkageAttributes \"fib\" Export
        OpDecorate %bias LinkageAttributes \"bias\" Export
        %bias = OpVariable %global CrossWorkgroup %c500";
    let (importer, exporter) = (importer(), build(&format!("{exports}{FIBONACCI}---")).unwrap());
    let launch = || Run::new(3, 4).launch(&importer.kernel("k").unwrap());
    assert!(launch().unwrap_err().to_string().contains("`fib` is not defined"));
    assert_eq!(importer.variable("bias"), None);

    importer.bind("fib", &exporter).unwrap();
    importer.bind("bias", &exporter).unwrap();
    assert_eq!(launch().unwrap(), FIRST_NUMBERS.map(|number| number + 1000));
    assert_eq!(importer.variable("bias"), exporter.variable("bias"));
    assert_eq!(importer.function_address("fib"), exporter.function_address("fib"));

    drop(exporter);
    assert_eq!(launch().unwrap_err().summary, "a linked module has been destroyed");
}
