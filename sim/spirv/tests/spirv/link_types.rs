//! How the linker merges, compares and bridges types, and what it does to old and dead code.

use crate::support::{LIBRARY, count, entries, hard_folder, link_all, load, module};
use rstest::rstest;
use zesim_spirv::spirv::Capability;
use zesim_spirv::{LinkOptions, Module, Op};

#[rstest]
#[case("recursive-types", &[(Op::TypeStruct, 2), (Op::TypePointer, 2), (Op::Function, 2)])]
#[case("bridges", &[(Op::Function, 3), (Op::SpecConstantOp, 1), (Op::Bitcast, 2)])]
#[case("untyped-pointers", &[(Op::UntypedVariableKHR, 0), (Op::AliasScopeDeclINTEL, 1)])]
#[case("dead-debug-info", &[(Op::Function, 2), (Op::Variable, 2)])]
#[case("older-rules", &[
    (Op::LessOrGreater, 0), (Op::AtomicCompareExchange, 1), (Op::BranchConditional, 0),
    (Op::CopyLogical, 0), (Op::DecorationGroup, 0), (Op::SpecConstant, 2), (Op::TypeStruct, 3),
])]
fn hard_cases_link_in_both_orders(#[case] name: &str, #[case] counts: &[(Op, usize)]) {
    let files = entries(&hard_folder().join(name));
    let mut inputs: Vec<_> = files.iter().map(|path| (name.to_owned(), load(path))).collect();
    for _ in 0..2 {
        let linked = link_all(&inputs, LinkOptions::default()).unwrap().to_module().unwrap();
        let found: Vec<_> = counts.iter().map(|&(op, _)| (op, count(&linked, op))).collect();
        assert_eq!(found, counts);
        inputs.reverse();
    }
}

const TYPES: &str = "
    %u8 = OpTypeInt 8 0
    %u64 = OpTypeInt 64 0
    %f32 = OpTypeFloat 32
    %four = OpConstant %u32 4
    %long_four = OpConstant %u64 4
    %five = OpConstant %u32 5
    %array = OpTypeArray %u8 %four
    %same_array = OpTypeArray %u8 %long_four
    %longer = OpTypeArray %u8 %five
    %loose = OpTypeStruct %u8 %u32
    %tight = OpTypeStruct %u8 %u32
    OpDecorate %tight CPacked
    %opaque = OpTypeOpaque \"handle\"
    %p_u8 = OpTypePointer CrossWorkgroup %u8
    %local = OpTypePointer Workgroup %u32
    %p_loose = OpTypePointer Function %loose
    %p_longer = OpTypePointer Function %longer
";

fn function(parameter: &str, linkage: &str) -> (String, Module) {
    let body = if linkage == "Import" { "" } else { "%entry = OpLabel\nOpReturn" };
    let (parameter, by_value) = match parameter.strip_prefix("byval ") {
        Some(pointer) => (pointer, "OpDecorate %x FuncParamAttr ByVal"),
        None => (parameter, ""),
    };
    let text = format!(
        "{TYPES}\n{by_value}\nOpDecorate %f LinkageAttributes \"f\" {linkage}
         %signature = OpTypeFunction %void %{parameter}
         %f = OpFunction %void None %signature\n%x = OpFunctionParameter %{parameter}\n{body}
         OpFunctionEnd"
    );
    (linkage.to_owned(), module(&text))
}

fn variable(contents: &str, linkage: &str) -> (String, Module) {
    let text = format!(
        "{TYPES}\nOpDecorate %v LinkageAttributes \"v\" {linkage}
         %pointer = OpTypePointer CrossWorkgroup %{contents}\n%v = OpVariable %pointer CrossWorkgroup"
    );
    (linkage.to_owned(), module(&text))
}

#[rstest]
#[case(function, "p_u32", "p_u8", None)]
#[case(function, "array", "same_array", None)]
#[case(function, "p_u32", "local", Some("function void (local i32*)"))]
#[case(function, "u32", "f32", Some("parameter 1 differs"))]
#[case(function, "array", "longer", Some("function void (i8[5])"))]
#[case(function, "loose", "tight", Some("packed {i8, i32}"))]
#[case(function, "byval p_loose", "byval p_longer", Some("an object of 8 or of 5 bytes"))]
#[case(variable, "u32", "u64", None)]
#[case(variable, "opaque", "u8", None)]
#[case(variable, "u64", "u32", Some("the definition has 4 bytes, but 8 are expected"))]
#[case(variable, "loose", "tight", Some("the definition has 5 bytes, but 8 are expected"))]
fn a_definition_must_fit_its_import(
    #[case] symbol: fn(&str, &str) -> (String, Module),
    #[case] imported: &str,
    #[case] exported: &str,
    #[case] complaint: Option<&str>,
    #[values("Import", "LinkOnceODR")] linkage: &str,
) {
    let outcome = link_all(&[symbol(imported, linkage), symbol(exported, "Export")], LIBRARY);
    let log = outcome.err().map(|log| log.to_string());
    assert_eq!(log.is_some(), complaint.is_some(), "{log:?}");
    assert!(log.clone().unwrap_or_default().contains(complaint.unwrap_or_default()), "{log:?}");
}

/// A module that defines `name`, with `linkage`, and calls the import `callee` if there is one.
fn definer(name: &str, linkage: &str, callee: Option<&str>) -> (String, Module) {
    let (import, call) = match callee {
        Some(callee) => (
            format!(
                "OpDecorate %g LinkageAttributes \"{callee}\" Import
                 %g = OpFunction %void None %action\nOpFunctionEnd"
            ),
            "%r = OpFunctionCall %void %g",
        ),
        None => (String::new(), ""),
    };
    let text = format!(
        "OpDecorate %f LinkageAttributes \"{name}\" {linkage}\n{import}
         %f = OpFunction %void None %action\n%entry = OpLabel\n{call}\nOpReturn\nOpFunctionEnd"
    );
    ("lib".to_owned(), module(&text))
}

#[rstest]
#[case("scale_all", "scale_al", "did you mean `scale_al`, defined in lib?")]
#[case("Scale", "scale", "did you mean `scale`")]
#[case("_Z5scalei", "_Z5scalePfm", "did you mean `scale(float*, unsigned long)`")]
#[case("scale", "_Z5scalei", "did you mean `scale(int)`")]
#[case("_Z5scalei", "scale", "did you mean `scale`")]
fn a_near_miss_is_suggested(#[case] wanted: &str, #[case] defined: &str, #[case] hint: &str) {
    let inputs = [definer("main", "Export", Some(wanted)), definer(defined, "Export", None)];
    let log = link_all(&inputs, LIBRARY).unwrap_err().to_string();
    assert!(log.contains(hint), "{log}");
}

#[test]
fn the_translators_helpers_are_copies_not_duplicates() {
    let helper = definer("spirv.llvm_fshl_i32", "Export", None);
    let linked = link_all(&[helper.clone(), helper], LIBRARY).unwrap();
    assert_eq!(count(&linked.to_module().unwrap(), Op::Function), 1);
}

#[test]
fn a_link_once_kernel_may_come_from_several_inputs() {
    let instance = module(
        "OpEntryPoint Kernel %wrapper \"k\"\nOpExecutionMode %wrapper LocalSize 1 2 3
         OpDecorate %body LinkageAttributes \"k\" LinkOnceODR
         %body = OpFunction %void None %action\n%a = OpLabel\nOpReturn\nOpFunctionEnd
         %wrapper = OpFunction %void None %action\n%b = OpLabel
         %r = OpFunctionCall %void %body\nOpReturn\nOpFunctionEnd",
    );
    let inputs = [("a".to_owned(), instance.clone()), ("b".to_owned(), instance)];
    let linked = link_all(&inputs, LIBRARY).unwrap().to_module().unwrap();
    let counts = [Op::EntryPoint, Op::ExecutionMode, Op::Function].map(|op| count(&linked, op));
    assert_eq!(counts, [1, 1, 2]);
}

#[test]
fn dead_code_does_not_demand_doubles() {
    let text = "OpCapability Float64\n%f64 = OpTypeFloat 64\n%pi = OpConstant %f64 3.14";
    let linked = link_all(&[("a".to_owned(), module(text))], LIBRARY).unwrap().to_module().unwrap();
    assert!(linked.capabilities().all(|found| found != Capability::Float64 as u32));
}

#[test]
fn initializers_in_a_cycle_across_inputs_are_an_error() {
    let half = |own: &str, other: &str| {
        let text = format!(
            "OpDecorate %own LinkageAttributes \"{own}\" Export
             OpDecorate %other LinkageAttributes \"{other}\" Import
             %pp = OpTypePointer CrossWorkgroup %p_u32
             %other = OpVariable %p_u32 CrossWorkgroup\n%own = OpVariable %pp CrossWorkgroup %other"
        );
        (own.to_owned(), module(&text))
    };
    let log = link_all(&[half("a", "b"), half("b", "a")], LIBRARY).unwrap_err().to_string();
    assert!(log.contains("the initializer of `a` leads back to it through b"), "{log}");
}

#[test]
fn a_long_chain_of_constants_needs_no_deep_stack() {
    let step = |n| format!("%c{} = OpSpecConstantOp %u32 IAdd %c{n} %c0\n", n + 1);
    let text = format!(
        "OpDecorate %v LinkageAttributes \"v\" Export\n%c0 = OpConstant %u32 1\n{}\
         %v = OpVariable %p_u32 CrossWorkgroup %c20000",
        (0..20_000).map(step).collect::<String>()
    );
    let linked = link_all(&[("a".to_owned(), module(&text))], LIBRARY).unwrap();
    assert_eq!(count(&linked.to_module().unwrap(), Op::SpecConstantOp), 20_000);
}
