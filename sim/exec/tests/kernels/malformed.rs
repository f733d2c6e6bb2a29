//! Modules that we lack something for, or that are wrong, are refused with a reason.

use fastrand::Rng;
use rstest::rstest;
use zesim_exec::Program;

use crate::harness::{build, words};
use crate::lanes::random_source;

#[rstest]
#[case("%sampler = OpTypeSampler\n---", "OpTypeSampler is not supported")]
#[case("%wide = OpTypeInt 128 0\n---", "OpTypeInt: integers of 128 bits are not supported")]
#[case(
    "OpName %k \"_Z4workv\"\n---\nOpRetainEvent %in",
    "function `work()`: OpRetainEvent is not supported"
)]
fn what_we_lack_is_refused_at_creation(#[case] source: &str, #[case] reason: &str) {
    assert_eq!(build(source).err().unwrap().to_string(), reason);
}

#[rstest]
#[case("%r = OpCompositeExtract %u32 %id 1", "OpCompositeExtract")]
#[case("%r = OpLoad %u32 %id", "OpLoad: a pointer is needed")]
#[case("OpBranchConditional %id %a %a\n%a = OpLabel", "is not a boolean")]
#[case(
    "%p = OpIEqual %bool %id %c0\nOpBranchConditional %p %b %a\n%a = OpLabel\n%v = OpNot %u32 %id\nOpBranch %b\n%b = OpLabel\n%r = OpNot %u32 %v",
    "a value is used on a path that does not define it"
)]
fn a_wrong_body_is_refused_when_it_is_compiled(#[case] source: &str, #[case] reason: &str) {
    let error = build(source).unwrap().kernel("k").unwrap().compile(true).unwrap_err();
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
            let Some(kernel) = Program::new(&words).ok().and_then(|program| program.kernel("k"))
            else {
                continue;
            };
            match kernel.compile(true) {
                Ok(()) => compiled += 1,
                Err(error) => {
                    assert!(!error.to_string().contains("failed"), "word {to} of {seed}: {error}")
                }
            }
        }
    }
    assert!(compiled > 0);
}
