//! The structural checks.

use crate::support::{inputs_folder, load, module, text};
use rstest::rstest;
use zesim_spirv::{Module, SpecializeError, assemble};

fn corpus_module(name: &str) -> Module {
    load(&inputs_folder().join(format!("modules/{name}.spvasm")))
}

fn with_word(bytes: &mut [u8], index: usize, word: u32) {
    bytes[4 * index..][..4].copy_from_slice(&word.to_le_bytes());
}

#[rstest]
#[case::empty(|b: &mut Vec<u8>| b.clear(), "only 0 bytes")]
#[case::text(|b: &mut Vec<u8>| *b = b"hello, world".into(), "not SPIR-V")]
#[case::header(|b: &mut Vec<u8>| b.truncate(12), "header is incomplete")]
#[case::mid_word(|b: &mut Vec<u8>| b.truncate(21), "not a whole number of words")]
#[case::mid_instruction(|b: &mut Vec<u8>| b.truncate(b.len() - 12), "truncated: OpStore")]
#[case::last_word(|b: &mut Vec<u8>| b.truncate(b.len() - 4), "the last function has no end")]
#[case::order(|b: &mut Vec<u8>| b.chunks_mut(4).for_each(<[u8]>::reverse), "wrong byte order")]
#[case::version(|b: &mut Vec<u8>| with_word(b, 1, 0x0009_0900), "version 9.9 is not supported")]
#[case::low_bound(|b: &mut Vec<u8>| with_word(b, 3, 3), "outside the header's id bound of 3")]
#[case::high_bound(|b: &mut Vec<u8>| with_word(b, 3, u32::MAX), "the limit is 4194303")]
#[case::opcode(|b: &mut Vec<u8>| with_word(b, 5, 0x0002_fff0), "opcode 65520 is not supported")]
#[case::no_length(|b: &mut Vec<u8>| with_word(b, 5, 17), "cannot be 0 words long (at byte 0x14)")]
fn damaged_bytes_are_refused(#[case] damage: fn(&mut Vec<u8>), #[case] cause: &str) {
    let mut bytes = corpus_module("kernel-a").to_bytes();
    damage(&mut bytes);
    let message = Module::parse(&bytes).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[rstest]
fn zero_padding_is_ignored(#[values(1, 8)] padding: usize) {
    let original = corpus_module("kernel-a");
    let padded = [original.as_bytes(), &vec![0; padding]].concat();
    assert_eq!(Module::parse(&padded).unwrap(), original);
}

const BEGIN: &str = "%f = OpFunction %void None %action\n%entry = OpLabel";
const END: &str = "OpReturn\nOpFunctionEnd";

#[rstest]
#[case("%u32 = OpTypeInt 64 0", "%u32 is defined twice")]
#[case("%s = OpTypeStruct %s", "%s is used before its definition")]
#[case("%s = OpTypeStruct %p\n%p = OpTypePointer Generic %s", "%p is used before")]
#[case("%n = OpConstant %u32 1\n%s = OpTypeStruct %n", "%n is not a type")]
#[case("%a = OpTypeArray %u32 %u32", "its length %u32 is not an integer constant")]
#[case(
    "%n = OpConstant %u32 0xffffffff\n%a = OpTypeArray %u32 %n\n%b = OpTypeArray %a %n",
    "too large"
)]
#[case("%c = OpConstant %u32 !1 !2", "more operands than it can take")]
#[case("%v = OpVariable %u32 Function", "%u32 must be an OpTypePointer")]
#[case("OpDecorate %u32 LinkageAttributes \"x\" Export", "neither a function nor a global")]
#[case("%f = OpFunction %void None %action\nOpFunctionEnd", "no body, and is not an import")]
#[case("OpReturn", "outside any block")]
#[case("BEGIN\nOpFunctionEnd", "has no branch or return")]
#[case("BEGIN\n%x = OpIAdd %u32 %y %y\nEND", "%y is never defined")]
#[case("BEGIN\n%x = OpIAdd %u32 !1\nEND", "is missing")]
#[case("BEGIN\nOpBranch %u32\nOpFunctionEnd", "%u32 must be an OpLabel")]
#[case("BEGIN\n%r = OpFunctionCall %void %f %f\nEND", "1 arguments for 0 parameters")]
#[case("BEGIN\nEND\n%t = OpTypeBool", "must come before the first function")]
#[case(
    "BEGIN\nEND\n%g = OpFunction %void None %action\n%l = OpLabel\nOpBranch %entry\nOpFunctionEnd",
    "another function"
)]
#[case(
    "%set = OpExtInstImport \"Acme.ops\"\nBEGIN\n%x = OpExtInst %u32 %set !1 !2\nEND",
    "`Acme.ops` is not supported"
)]
#[case("BEGIN\n%p = OpUndef %p_u32\n%x = OpLoad %u32 %p !0x400 !1\nEND", "cannot be told from ids")]
fn unsound_structure_is_refused(#[case] body: &str, #[case] cause: &str) {
    let body = body.replace("BEGIN", BEGIN).replace("END", END);
    let message = Module::from_text(&text(&body)).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[rstest]
#[case(255, true)]
#[case(256, false)]
fn types_nest_up_to_the_limit(#[case] depth: usize, #[case] is_accepted: bool) {
    let level = |n| format!("%t{} = OpTypeStruct %t{n}\n", n + 1);
    let body = "%t0 = OpTypeBool\n".to_owned() + &(0..depth).map(level).collect::<String>();
    assert_eq!(Module::parse(&assemble(&text(&body)).unwrap()).is_ok(), is_accepted);
}

#[rstest]
#[case("kernel-a", None)]
#[case("kernel-physical32", Some("Physical32"))]
#[case("kernel-shader-capability", Some("Shader capability"))]
#[case("kernel-unknown-extension", Some("SPV_XYZ_no_such_extension"))]
#[case("shader-glcompute", Some("GLCompute"))]
fn the_environment_is_checked(#[case] name: &str, #[case] cause: Option<&str>) {
    let message = corpus_module(name).check_environment().err().map(|error| error.to_string());
    assert_eq!(message.is_some(), cause.is_some());
    assert!(message.unwrap_or_default().contains(cause.unwrap_or_default()));
}

#[test]
fn specializing_fixes_given_values_and_defaults() {
    let types = "%u64 = OpTypeInt 64 0\n%bool = OpTypeBool";
    let open = module(&format!(
        "OpDecorate %wide SpecId 1\nOpDecorate %flag SpecId 2\nOpDecorate %left SpecId 3\n{types}
         %wide = OpSpecConstant %u64 1\n%flag = OpSpecConstantTrue %bool\n%left = OpSpecConstant %u32 9"
    ));
    assert_eq!(open.spec_constant_sizes(), [(1, 8), (2, 1), (3, 4)].into());

    let values = [(1, vec![0; 8]), (2, vec![0]), (1, 0x2_0000_0003_u64.to_le_bytes().to_vec())];
    let expected = module(&format!(
        "{types}\n%wide = OpConstant %u64 0x200000003\n%flag = OpConstantFalse %bool
         %left = OpConstant %u32 9"
    ));
    let shape = |module: &Module| -> Vec<_> {
        let constants = module.globals().filter(|found| !found.op().is_type());
        constants.map(|found| (found.op(), found.operands().to_vec())).collect()
    };
    assert_eq!(shape(&open.specialize(&values).unwrap()), shape(&expected));

    let unknown = open.specialize(&[(9, [0])]).unwrap_err().to_string();
    assert_eq!(unknown, "there is no specialization constant with id 9; the module has 1, 2, 3");
    assert!(matches!(open.specialize(&[(3, [0])]), Err(SpecializeError::WrongSize { .. })));
}
