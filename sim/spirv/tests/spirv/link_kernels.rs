//! Kernels of one name in several inputs.

use crate::support::{count, link_all, module};
use rstest::rstest;
use zesim_spirv::{LinkOptions, Module, Op};

const MERGING: LinkOptions =
    LinkOptions { library: true, allow_unresolved: true, merge_kernels: true };

const KERNEL: &str = r#"
    OpEntryPoint Kernel %entry "add"
    OpExecutionMode %entry LocalSize 8 1 1
    OpDecorate %body LinkageAttributes "add" Export
    OpDecorate %outside LinkageAttributes "outside" Import
    OpDecorate %p Alignment 4
    %file = OpString "a.cpp"
    %one = OpConstant %u32 1
    %a = OpVariable %p_u32 CrossWorkgroup %one
    %b = OpVariable %p_u32 CrossWorkgroup %one
    %takes = OpTypeFunction %void %p_u32
    %outside = OpFunction %void None %action
    OpFunctionEnd
    %body = OpFunction %void None %takes
    %p = OpFunctionParameter %p_u32
    %start = OpLabel
    OpLine %file 3 1
    %x = OpLoad %u32 %a
    %y = OpLoad %u32 %b
    %z = OpISub %u32 %x %y
    OpStore %p %z
    %again = OpFunctionCall %void %body %p
    %other = OpFunctionCall %void %outside
    OpReturn
    OpFunctionEnd
    %entry = OpFunction %void None %takes
    %q = OpFunctionParameter %p_u32
    %only = OpLabel
    %call = OpFunctionCall %void %body %q
    OpReturn
    OpFunctionEnd
"#;

fn inputs(from: &str, to: &str) -> [(String, Module); 2] {
    assert!(KERNEL.contains(from));
    [("one".into(), module(KERNEL)), ("two".into(), module(&KERNEL.replace(from, to)))]
}

#[rstest]
#[case::identical("%one", "%one")]
#[case::other_ids("%file = ", "%spare = OpConstant %u32 9\n%file = ")]
#[case::other_lines("OpLine %file 3 1", "")]
fn copies_become_one_kernel_only_on_request(#[case] from: &str, #[case] to: &str) {
    let inputs = inputs(from, to);
    let linked = link_all(&inputs, MERGING).unwrap().to_module().unwrap();
    assert_eq!((linked.kernels().count(), count(&linked, Op::ISub)), (1, 1));
    let refused = link_all(&inputs, LinkOptions { merge_kernels: false, ..MERGING }).unwrap_err();
    assert!(refused.to_string().contains("duplicate kernel `add`"));
}

#[rstest]
#[case::operation("OpISub", "OpIAdd")]
#[case::order("%x %y", "%y %x")]
#[case::initial_value("%u32 1", "%u32 2")]
#[case::one_variable_for_two("%u32 %b", "%u32 %a")]
#[case::import("\"outside\"", "\"elsewhere\"")]
#[case::decoration("Alignment 4", "Alignment 8")]
#[case::group_size("LocalSize 8", "LocalSize 4")]
fn different_kernels_of_one_name_are_an_error(#[case] from: &str, #[case] to: &str) {
    let log = link_all(&inputs(from, to), MERGING).unwrap_err().to_string();
    assert!(log.contains("kernel `add`") && log.contains("the two differ"), "{log}");
    assert_eq!(log.matches("error:").count(), 1, "{log}");
}
