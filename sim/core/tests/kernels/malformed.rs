//! Modules that we lack something for, or that are wrong, are refused with a reason.

use fastrand::Rng;
use rstest::rstest;
use zesim_core::program::Program;

use crate::harness::{ENGINE, build, words};
use crate::lanes::random_source;

#[rstest]
#[case("%queue = OpTypeQueue\n---", "OpTypeQueue is not supported")]
#[case("%wide = OpTypeInt 128 0\n---", "OpTypeInt: integers of 128 bits are not supported")]
#[case(
    "OpName %k \"_Z4workv\"\n---\nOpRetainEvent %in",
    "function `work()`: OpRetainEvent is not supported"
)]
#[case(
    "OpExecutionMode %k Initializer\n---",
    "kernel `k`: the execution mode Initializer is not supported"
)]
#[case(
    "OpDecorate %u32x4 ArrayStride 8\n---",
    "OpDecorate: the decoration ArrayStride is not supported"
)]
fn what_we_lack_is_refused_at_creation(#[case] source: &str, #[case] reason: &str) {
    assert_eq!(build(source).err().unwrap().to_string(), reason);
}

const SYNCHRONISING: &str = "
    %f = OpFunction %u32 None %unary
    %n = OpFunctionParameter %u32
    %top = OpLabel
    OpControlBarrier %c2 %c2 %c272
";

#[rstest]
#[case(
    "%old = OpAtomicIAdd %u32x4 %out %c1 %c0 %none",
    "%none = OpConstantNull %u32x4",
    "atomics on vectors"
)]
#[case("%r = OpGroupNonUniformIAdd %u32 %c3 ClusteredReduce %id %id", "", "a cluster's size")]
#[case("%r = OpGroupNonUniformIAdd %u32 %c3 PartitionedReduceEXT %id", "", "group operation 6")]
#[case(
    "%r = OpLoad %u32 %core",
    "OpDecorate %core BuiltIn CoreIDARM\n%core = OpVariable %in_u32 Input",
    "CoreIDARM"
)]
#[case(
    "%all = OpLoad %large %array",
    "%large = OpTypeArray %u32 %c20000\n%to_large = OpTypePointer Workgroup %large\n%array = OpVariable %to_large Workgroup",
    "20000 scalars"
)]
#[case(
    "%r = OpFunctionCall %u32 %f %id",
    &format!("{SYNCHRONISING}%m = OpFunctionCall %u32 %f %n\nOpReturnValue %m\nOpFunctionEnd"),
    "is recursive"
)]
#[case(
    "%r = OpFunctionPointerCallINTEL %u32 %to_f %id",
    &format!("%callable = OpTypePointer CodeSectionINTEL %unary
        %to_f = OpConstantFunctionPointerINTEL %callable %f{SYNCHRONISING}OpReturnValue %n\nOpFunctionEnd"),
    "called through a pointer"
)]
fn a_use_that_we_cannot_run_is_refused_at_creation(
    #[case] body: &str,
    #[case] declarations: &str,
    #[case] reason: &str,
) {
    let error = build(&format!("{declarations}\n---\n{body}")).err().unwrap();
    assert!(error.to_string().contains(reason), "{error}");
}

#[test]
fn what_no_kernel_reaches_need_not_run() {
    build(&format!(
        "{SYNCHRONISING}%m = OpFunctionCall %u32 %f %n\nOpReturnValue %m\nOpFunctionEnd\n---"
    ))
    .unwrap();
}

#[rstest]
#[case("%r = OpCompositeExtract %u32 %id 1", "OpCompositeExtract")]
#[case("%r = OpLoad %u32 %id", "OpLoad: a pointer is needed")]
#[case("OpBranchConditional %id %a %a\n%a = OpLabel", "is not a boolean")]
#[case(
    "%p = OpIEqual %bool %id %c0\nOpBranchConditional %p %b %a\n%a = OpLabel\n%v = OpNot %u32 %id\nOpBranch %b\n%b = OpLabel\n%r = OpIMul %u32 %v %v",
    "a value is used on a path that does not define it"
)]
fn a_wrong_body_is_refused_when_it_is_compiled(#[case] source: &str, #[case] reason: &str) {
    let error = build(source)
        .unwrap()
        .kernel("k")
        .unwrap()
        .compile(&<_>::default(), &mut <_>::default())
        .unwrap_err();
    assert!(error.to_string().contains(reason), "{error}");
}

/// A panic in the compiler is caught, and so would show here only by its words.
#[test]
fn mutated_modules_compile_or_are_refused() {
    let mut rng = Rng::with_seed(1);
    let mut compiled = 0;
    for seed in 0..std::env::var("ZESIM_SEEDS").map_or(10, |count| count.parse().unwrap()) {
        let original = words(&random_source(seed));
        for _ in 0..30 {
            let mut words = original.clone();
            let (to, from) = (rng.usize(5..words.len()), rng.usize(5..words.len()));
            words[to] = if rng.bool() { words[from] } else { words[to] ^ 1 << rng.u32(..5) };
            let Some(kernel) =
                Program::new(&ENGINE, &words).ok().and_then(|program| program.kernel("k"))
            else {
                continue;
            };
            match kernel.compile(&<_>::default(), &mut <_>::default()) {
                Ok(()) => compiled += 1,
                Err(error) => {
                    assert!(!error.to_string().contains("failed"), "word {to} of {seed}: {error}")
                }
            }
        }
    }
    assert!(compiled > 0);
}
