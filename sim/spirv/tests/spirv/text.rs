//! The assembler and the printer.

use crate::support::{corpus, module};
use rstest::rstest;
use zesim_spirv::{Module, Op, Version, assemble, disassemble};

#[test]
fn printed_text_assembles_to_the_same_words() {
    for (name, original) in corpus() {
        let reread = Module::from_text(&disassemble(&original)).unwrap();
        assert_eq!(reread.words(), original.words(), "{name}");
    }
}

/// The expected words are those of IEEE 754 and of two's complement.
#[rstest]
#[case("OpTypeInt 32 0", "0xffffffff", &[0xffff_ffff])]
#[case("OpTypeInt 32 0", "010", &[8])]
#[case("OpTypeInt 8 0", "-1", &[0xff])]
#[case("OpTypeInt 8 1", "-128", &[0xffff_ff80])]
#[case("OpTypeInt 64 0", "18446744073709551614", &[0xffff_fffe, 0xffff_ffff])]
#[case("OpTypeInt 128 0", "!1 !2 !3 !4", &[1, 2, 3, 4])]
#[case("OpTypeFloat 32", "-0", &[0x8000_0000])]
#[case("OpTypeFloat 32", "0.1", &[0x3dcc_cccd])]
#[case("OpTypeFloat 32", "0x1p-149", &[1])]
#[case("OpTypeFloat 32", "-0x1p+128", &[0xff80_0000])]
#[case("OpTypeFloat 32", "0x1.8p+128", &[0x7fc0_0000])]
#[case("OpTypeFloat 64", "1.5", &[0, 0x3ff8_0000])]
#[case("OpTypeFloat 64", "0x1.8p-1073", &[3, 0])]
#[case("OpTypeFloat 16", "65504", &[0x7bff])]
#[case("OpTypeFloat 16", "0x1p-24", &[1])]
#[case("OpTypeFloat 16", "0", &[0])]
#[case("OpTypeFloat 16 BFloat16KHR", "-2", &[0xc000])]
fn constants_keep_their_bits(#[case] declaration: &str, #[case] text: &str, #[case] bits: &[u32]) {
    let parsed = module(&format!("%t = {declaration}\n%c = OpConstant %t {text}"));
    let reread = Module::from_text(&disassemble(&parsed)).unwrap();
    for module in [parsed, reread] {
        let constant = module.globals().find(|found| found.op() == Op::Constant).unwrap();
        assert_eq!(constant.operands(), bits);
    }
}

#[rstest]
#[case("OpCapability Kernel\n  OpRetrun", "line 2, column 3", "did you mean `OpReturn`?")]
#[case("OpCapability Kernal", "line 1, column 14", "`Kernal` is not a known Capability")]
#[case("%t = OpTypeInt 8 0\n%c = OpConstant %t 256", "line 2, column 20", "not a 8-bit integer")]
#[case("%t = OpTypeFloat 16\n%c = OpConstant %t 1e6", "line 2", "16-bit floating-point")]
#[case("OpTypeVoid", "line 1", "needs `%name =`")]
#[case("%r = OpReturn", "line 1", "has no result")]
#[case("OpStore %p", "line 1", "is missing")]
#[case("OpReturn %x", "column 10", "one operand too many")]
#[case("OpName %x \"open", "column 11", "no closing quote")]
#[case("%x =", "line 1", "expected an instruction")]
fn bad_text_names_place_and_cause(#[case] text: &str, #[case] place: &str, #[case] cause: &str) {
    let message = assemble(text).unwrap_err().to_string();
    assert!(message.contains(place) && message.contains(cause), "{message}");
}

#[test]
fn a_failed_check_uses_the_names_in_the_text() {
    let error = Module::from_text("OpMemoryModel Physical64 OpenCL\nOpName %ghost \"x\"");
    assert_eq!(error.unwrap_err().to_string(), "line 2, column 1: OpName: %ghost is never defined");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "; Version: 1.1\nOpMemoryModel Physical64 OpenCL ; why\n%s = OpString \"é;\\\"\"\n";
    let clean = Module::from_text(text).unwrap();
    assert_eq!(clean.version(), Version { major: 1, minor: 1 });
    assert_eq!(clean.globals().last().unwrap().string(0), "é;\"");
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(Module::from_text(&saved).unwrap(), clean);
}

#[test]
fn unregistered_numbers_survive_printing() {
    let parsed = module(
        "OpCapability !6146
         OpDecorate %v !6147 2 \"_Z5table\"
         %v = OpVariable %p_u32 CrossWorkgroup",
    );
    let reread = Module::from_text(&disassemble(&parsed)).unwrap();
    assert!(reread.capabilities().any(|number| number == 6146));
    assert_eq!(reread.host_names().map(|(name, _)| name).collect::<Vec<_>>(), ["_Z5table"]);
}
