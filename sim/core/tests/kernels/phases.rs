//! Each phase's code for a few small kernels, so that a change to it is seen and reviewed.
//! `ZESIM_UPDATE=1` rewrites the snapshots. The kernels' results are checked independently.

use std::path::Path;

use rstest::rstest;
use zesim_compiler::Trace;
use zesim_contract::Target;
use zesim_core::program::Options;

use crate::harness::{LOAD_X, Run, input, kernel};

const BRANCH: &str = "
    %is_small = OpULessThan %bool %x %c9
    OpBranchConditional %is_small %small %done
    %small = OpLabel
    OpStore %own %id
    OpBranch %done
    %done = OpLabel
";

const BARRIER: &str = "
    %array = OpTypeArray %u32 %c32
    %local_array = OpTypePointer Workgroup %array
    %tile = OpVariable %local_array Workgroup
    ---
    %mine = OpAccessChain %local %tile %lid
    OpStore %mine %id
    OpControlBarrier %c2 %c2 %c272
    %mirrored = OpISub %u32 %c31 %lid
    %theirs = OpAccessChain %local %tile %mirrored
    %r = OpLoad %u32 %theirs
";

#[rstest]
#[case("row", format!("{LOAD_X} %r = OpIAdd %u32 %x %c1"), |id| input(id) + 1)]
#[case("branch", format!("{LOAD_X} {BRANCH}"), |id| if input(id) < 9 { id } else { 0 })]
#[case("barrier", BARRIER.into(), |id| id ^ 31)]
fn the_phases_give_their_snapshots(
    #[case] name: &str,
    #[case] source: String,
    #[case] expected: fn(u32) -> u32,
) {
    Run::new(2, 32).expect(&source, expected);
    if zesim_runtime::best_target() != Target::Simd {
        return eprintln!("the snapshot is skipped: it is of code for AVX2");
    }
    let mut trace = Trace { keeps_code: true, ..Trace::default() };
    kernel(&source).compile(&Options::default(), &mut trace).unwrap();
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/kernels/phases/{name}.txt"));
    if std::env::var_os("ZESIM_UPDATE").is_some() {
        std::fs::write(&path, &trace.dump).unwrap();
    }
    assert_eq!(trace.dump, std::fs::read_to_string(path).unwrap());
}
