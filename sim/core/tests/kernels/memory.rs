//! Layout, constants, variables, composites, casts and atomics.

use rstest::rstest;
use zesim_contract::Parameter;
use zesim_runtime::Argument;

use crate::harness::{ENGINE, LOAD_X, Run, build, input, kernel};

#[rstest]
#[case::padding("%t = OpTypeStruct %u8 %u64 %u16", 24)]
#[case::packed("OpDecorate %t CPacked\n%t = OpTypeStruct %u8 %u64 %u16", 11)]
#[case::three_components("%t = OpTypeStruct %u8 %u64x3", 64)]
#[case::nested("%s = OpTypeStruct %u32 %u8\n%t = OpTypeArray %s %c3", 24)]
#[case::computed_length("%n = OpSpecConstantOp %u32 IMul %c3 %c5\n%t = OpTypeArray %u16 %n", 30)]
fn types_have_opencl_sizes(#[case] declarations: &str, #[case] size: u32) {
    let source = format!(
        "{declarations}
        %p = OpTypePointer CrossWorkgroup %t
        %null = OpConstantNull %p
        %second = OpSpecConstantOp %p PtrAccessChain %null %c1
        ---
        %r = OpConvertPtrToU %u32 %second"
    );
    Run::new(1, 1).expect(&source, |_| size);
}

#[rstest]
#[case("ISub %c3 %c5", -2)]
#[case("SDiv %minus7 %c2", -3)]
#[case("SRem %minus7 %c2", -1)]
#[case("SMod %minus7 %c2", 1)]
#[case("UDiv %minus7 %c2", 0x7fff_fffc)]
#[case("ShiftRightArithmetic %minus7 %c1", -4)]
#[case("ShiftLeftLogical %c3 %c31", i32::MIN)]
#[case("SConvert %byte", -16)]
#[case("UConvert %byte", 240)]
#[case("ConvertFToS %f9", 9)]
#[case("Bitcast %f1", 0x3f80_0000)]
#[case("Select %is_less %c1 %c2", 1)]
#[case("CompositeExtract %changed 2", 9)]
#[case("CompositeExtract %halves 1", 5)]
fn constant_expressions(#[case] expression: &str, #[case] expected: i32) {
    let source = format!(
        "%minus7 = OpSpecConstantOp %u32 SNegate %c7
        %byte = OpSpecConstant %u8 240
        %is_less = OpSpecConstantOp %bool SLessThan %minus7 %c0
        %vector = OpSpecConstantComposite %u32x4 %c1 %c2 %c3 %c4
        %changed = OpSpecConstantOp %u32x4 CompositeInsert %c9 %vector 2
        %u32x2 = OpTypeVector %u32 2
        %halves = OpSpecConstantOp %u32x2 Bitcast %l21474836481
        %value = OpSpecConstantOp %u32 {expression}
        ---
        %r = OpCopyObject %u32 %value"
    );
    Run::new(1, 1).expect(&source, |_| expected as u32);
}

#[test]
fn a_variable_can_start_as_a_pointer_into_another() {
    let source = "
        OpDecorate %table LinkageAttributes \"table\" Export
        %row = OpTypeArray %u32 %c4
        %row_pointer = OpTypePointer CrossWorkgroup %row
        %values = OpConstantComposite %row %c10 %c20 %c30 %c40
        %table = OpVariable %row_pointer CrossWorkgroup %values
        %second = OpSpecConstantOp %global InBoundsPtrAccessChain %table %c0 %c1
        %indirect = OpTypePointer CrossWorkgroup %global
        %cursor = OpVariable %indirect CrossWorkgroup %second
        ---
        %start = OpLoad %global %cursor
        %place = OpPtrAccessChain %global %start %id
        %r = OpLoad %u32 %place";
    Run::new(1, 3).expect(source, |id| 20 + 10 * id);
    let table = build(source).map(|program| (program.variable("table").unwrap(), program)).unwrap();
    assert_eq!((table.0.size, ENGINE.variable_at(table.0.address + 15)), (16, Some(table.0)));
    assert_eq!(ENGINE.variable_at(table.0.address + 16), None);
}

#[test]
fn a_variable_in_registers_can_be_accessed_as_other_types() {
    let source = format!(
        "%record = OpTypeStruct %u32 %float %u64
        %record_pointer = OpTypePointer Function %record
        %bytes = OpTypePointer Function %u8
        ---
        %a = OpVariable %record_pointer Function
        %b = OpVariable %record_pointer Function
        {LOAD_X}
        %whole = OpCompositeConstruct %record %x %f1 %l1234605616436508552
        OpStore %a %whole
        %a_bytes = OpBitcast %bytes %a
        %a_second = OpPtrAccessChain %bytes %a_bytes %c1
        %low = OpUConvert %u8 %id
        OpStore %a_second %low
        %b_bytes = OpBitcast %bytes %b
        %b_third = OpPtrAccessChain %bytes %b_bytes %c2
        OpCopyMemorySized %b_third %a_bytes %l13
        %first = OpBitcast %private %b_third
        %across = OpPtrAccessChain %bytes %b_bytes %c8
        %second = OpBitcast %private %across
        %p = OpLoad %u32 %first
        %q = OpLoad %u32 %second
        %r = OpIAdd %u32 %p %q"
    );
    // The upper half of 1.0, then the lowest two bytes of 0x1122334455667788.
    Run::new(2, 8).expect(&source, |id| (input(id) | id << 8) + 0x7788_3f80);
}

#[test]
fn a_large_private_array_takes_its_initialiser() {
    let members = String::from_iter((0..100).map(|n| format!(" %c{}", n * n % 7)));
    let source = format!(
        "%row = OpTypeArray %u32 %c100
        %row_pointer = OpTypePointer Function %row
        %values = OpConstantComposite %row{members}
        ---
        %v = OpVariable %row_pointer Function %values
        %place = OpAccessChain %private %v %id
        %r = OpLoad %u32 %place
        %following = OpAccessChain %private %v %c99
        OpStore %following %c5"
    );
    Run::new(1, 100).expect(&source, |id| id * id % 7);
}

#[test]
fn an_odd_width_touches_only_its_bytes() {
    let source = "
        %u24 = OpTypeInt 24 0
        %p24 = OpTypePointer CrossWorkgroup %u24
        ---
        OpStore %own %c4294967295
        %narrow = OpBitcast %p24 %own
        %value = OpUConvert %u24 %c305419896
        OpStore %narrow %value";
    Run::new(1, 8).expect(source, |_| 0xff34_5678);
}

#[rstest]
#[case::only_read("")]
#[case::written("%b = OpAccessChain %private %by_value %c1 %c0\nOpStore %b %c99")]
fn each_work_item_has_its_own_copy_of_a_structure_argument(#[case] change: &str) {
    let source = format!(
        "OpEntryPoint Kernel %pick \"pick\"
        OpDecorate %by_value FuncParamAttr ByVal
        %row = OpTypeArray %u32 %c2
        %record = OpTypeStruct %u8 %row
        %record_pointer = OpTypePointer Function %record
        %signature = OpTypeFunction %void %global %record_pointer
        %pick = OpFunction %void None %signature
        %to = OpFunctionParameter %global
        %by_value = OpFunctionParameter %record_pointer
        %top = OpLabel
        %g = OpLoad %u64 %linear
        %index = OpBitwiseAnd %u64 %g %l1
        %member = OpAccessChain %private %by_value %c1 %index
        %value = OpLoad %u32 %member
        {change}
        %place = OpPtrAccessChain %global %to %g
        OpStore %place %value
        OpReturn
        OpFunctionEnd
        ---"
    );
    let kernel = build(&source).unwrap().kernel("pick").unwrap();
    assert_eq!(kernel.parameters(), [Parameter::Pointer, Parameter::Value(12)]);
    let second = |_| Argument::Bytes([1u32, 5, 6].map(u32::to_le_bytes).concat());
    assert_eq!(Run { second, ..Run::new(1, 4) }.launch(&kernel).unwrap(), [5, 6, 5, 6]);
}

#[test]
fn composites_are_built_changed_and_taken_apart() {
    let source = format!(
        "%record = OpTypeStruct %u8 %u32x4
        ---
        {LOAD_X}
        %nothing = OpUndef %record
        %vector = OpCompositeConstruct %u32x4 %c10 %x %c30 %c40
        %inserted = OpCompositeInsert %record %vector %nothing 1
        %changed = OpCompositeInsert %record %c33 %inserted 1 2
        %back = OpCompositeExtract %u32x4 %changed 1
        %index = OpUMod %u32 %id %c4
        %picked = OpVectorExtractDynamic %u32 %back %index
        %replaced = OpVectorInsertDynamic %u32x4 %back %c7 %index
        %last = OpCompositeExtract %u32 %replaced 3
        %r = OpIMul %u32 %picked %last"
    );
    Run::new(1, 8).expect(&source, |id| [400, input(id) * 40, 33 * 40, 40 * 7][id as usize % 4]);
}

#[test]
fn untyped_pointers_take_their_types_from_each_access() {
    let source = "
        %any = OpTypeUntypedPointerKHR Function
        %record = OpTypeStruct %u8 %u32
        %records = OpTypeArray %record %c4
        ---
        %v = OpUntypedVariableKHR %any Function %records
        %member = OpUntypedAccessChainKHR %any %records %v %lid %c1
        OpStore %member %id
        %twice = OpIMul %u32 %lid %c2
        %word = OpUntypedPtrAccessChainKHR %any %u32 %v %twice
        %same = OpUntypedInBoundsPtrAccessChainKHR %any %u8 %word %c4
        %r = OpLoad %u32 %same";
    Run::new(2, 4).expect(source, |id| id);
}

#[rstest]
#[case("CrossWorkgroup", "%global", 0)]
#[case("Workgroup", "%local", 1)]
#[case("Function", "%private", 2)]
fn an_explicit_cast_is_null_for_other_storage(
    #[case] class: &str,
    #[case] ty: &str,
    #[case] matching: u32,
) {
    let source = format!(
        "%shared = OpVariable %local Workgroup
        ---
        %mine = OpVariable %private Function
        %g0 = OpPtrCastToGeneric %generic %own
        %g1 = OpPtrCastToGeneric %generic %shared
        %g2 = OpPtrCastToGeneric %generic %mine
        %is0 = OpIEqual %bool %id %c0
        %is1 = OpIEqual %bool %id %c1
        %other = OpSelect %generic %is1 %g1 %g2
        %any = OpSelect %generic %is0 %g0 %other
        %cast = OpGenericCastToPtrExplicit {ty} %any {class}
        %address = OpConvertPtrToU %u64 %cast
        %found = OpINotEqual %bool %address %l0
        %r = OpSelect %u32 %found %c1 %c0"
    );
    Run::new(1, 3).expect(&source, |id| (id == matching).into());
}

#[test]
fn a_switch_takes_wide_literals_and_passes_values() {
    let source = "
        %key = OpShiftLeftLogical %u64 %id64 %l32
        OpSwitch %key %done 4294967296 %one 8589934592 %two 12884901888 %one
        %one = OpLabel
        OpSwitch %id %done 0 %two 1 %two 2 %two 4 %two
        %two = OpLabel
        %v = OpPhi %u32 %c20 %entry %c21 %one
        OpBranch %done
        %done = OpLabel
        %r = OpPhi %u32 %c5 %entry %c10 %one %v %two";
    Run::new(1, 8).expect(source, |id| [5, 21, 20, 10, 5, 5, 5, 5][id as usize]);
}

const ITEMS: u32 = 64 * 64;

fn operands() -> impl Iterator<Item = i32> {
    (0..ITEMS).map(|id| input(id) as i32 - 20)
}

#[rstest]
#[case("OpAtomicIAdd %u32 %cell %c1 %c0 %v", operands().sum())]
#[case("OpAtomicISub %u32 %cell %c1 %c0 %v", -operands().sum::<i32>())]
#[case("OpAtomicIIncrement %u32 %cell %c1 %c0", ITEMS as i32)]
#[case("OpAtomicIDecrement %u32 %cell %c1 %c0", -(ITEMS as i32))]
#[case("OpAtomicSMin %u32 %cell %c1 %c0 %v", -20)]
#[case("OpAtomicSMax %u32 %cell %c1 %c0 %v", 32)]
#[case("OpAtomicUMax %u32 %cell %c1 %c0 %v", -1)]
#[case("OpAtomicOr %u32 %cell %c1 %c0 %x", 63)]
#[case("OpAtomicXor %u32 %cell %c1 %c0 %v", operands().fold(0, |a, b| a ^ b))]
#[case("OpAtomicFAddEXT %float %real %c1 %c0 %f", (operands().sum::<i32>() as f32).to_bits() as i32)]
#[case("OpAtomicFMinEXT %float %real %c1 %c0 %f", (-20f32).to_bits() as i32)]
#[case("OpAtomicFMaxEXT %float %real %c1 %c0 %f", 32f32.to_bits() as i32)]
fn atomics_lose_no_update(#[case] instruction: &str, #[case] expected: i32) {
    let update = format!(
        "{LOAD_X}
        %v = OpISub %u32 %x %c20
        %f = OpConvertSToF %float %v
        %real = OpBitcast %real_pointer %cell
        %old = {instruction}"
    );
    let global = format!(
        "%real_pointer = OpTypePointer CrossWorkgroup %float\n---\n%cell = OpCopyObject %global %out\n{update}"
    );
    Run::new(64, 64).expect(&global, |id| if id == 0 { expected as u32 } else { 0 });
    let local = format!(
        "%real_pointer = OpTypePointer Workgroup %float
        %cell = OpVariable %local Workgroup
        ---
        OpStore %cell %c0
        OpControlBarrier %c2 %c2 %c272
        {update}
        OpControlBarrier %c2 %c2 %c272
        %r = OpLoad %u32 %cell"
    );
    Run::new(1, ITEMS).expect(&local, |_| expected as u32);
}

#[rstest]
#[case::alone("OpBranch %take")]
#[case::after_another_loop_that_waits(
    "OpBranch %wait
    %wait = OpLabel
    %flag = OpAtomicLoad %u32 %in %c1 %c0
    %is_up = OpINotEqual %bool %flag %c0
    OpBranchConditional %is_up %take %wait"
)]
fn a_lock_made_of_compare_exchange_excludes(#[case] start: &str) {
    let source = format!(
        "
        %count = OpPtrAccessChain %global %out %c1
        {start}
        %take = OpLabel
        %held = OpAtomicCompareExchange %u32 %out %c1 %c2 %c0 %c1 %c0
        %won = OpIEqual %bool %held %c0
        OpBranchConditional %won %inside %take
        %inside = OpLabel
        %old = OpLoad %u32 %count
        %new = OpIAdd %u32 %old %c1
        OpStore %count %new
        %was = OpAtomicExchange %u32 %out %c1 %c4 %c0"
    );
    assert_eq!(Run::new(64, 64).launch(&kernel(&source)).unwrap()[..2], [0, ITEMS]);
}

#[rstest]
#[case::narrow("%old = OpAtomicIAdd %u32 %cell %c1 %c0 %x")]
#[case::wide(
    "%pair = OpBitcast %wide %cell\n%v = OpUConvert %u64 %x\n%old = OpAtomicIAdd %u64 %pair %c1 %c0 %v"
)]
fn scattered_additions_all_arrive(#[case] addition: &str) {
    let source = format!(
        "%wide = OpTypePointer CrossWorkgroup %u64
        ---
        {LOAD_X}
        %index = OpBitwiseAnd %u32 %id %c8190
        %cell = OpPtrAccessChain %global %out %index
        {addition}"
    );
    let sum = |id| [id, id + 1, id + 8192, id + 8193].map(input).iter().sum();
    Run::new(256, 64).expect(&source, |id| if id & 8190 == id { sum(id) } else { 0 });
}

#[test]
fn a_work_item_sees_its_own_addition() {
    let source = "%old = OpAtomicIAdd %u32 %own %c1 %c0 %id\n%new = OpLoad %u32 %own\n%r = OpIMul %u32 %new %c3";
    Run::new(2, 8).expect(source, |id| 3 * id);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn subnormal_numbers_survive_a_host_that_flushes_them() {
    let kernel = kernel(
        "%v = OpBitcast %float %id\n%twice = OpFAdd %float %v %v\n%r = OpBitcast %u32 %twice",
    );
    let flushing = std::thread::spawn(move || {
        // SAFETY: this thread computes nothing with floats itself.
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &0x9fc0u32) };
        Run::new(1, 4).launch(&kernel)
    });
    assert_eq!(flushing.join().unwrap().unwrap(), [0, 2, 4, 6]);
}
