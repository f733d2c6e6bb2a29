//! A fault of ours on any thread of a launch fails that launch, and neither hangs nor ends the host.

use rstest::rstest;
use zesim_control::Check;
use zesim_core::program::{Launch, Options};
use zesim_runtime::{Allocation, Allocations};

use crate::harness::{Run, kernel, pointer};

/// The kernel's arguments lead here, and its read further on.
const ARGUMENT: u64 = 1 << 40;

struct Faulty {
    fails_at_start: bool,
}

impl Allocations for Faulty {
    fn enter(&self) {
        assert!(!self.fails_at_start, "on a worker's own stack");
    }

    fn nearest(&self, address: u64) -> Option<Allocation> {
        assert_eq!(address, ARGUMENT, "under generated code");
        None
    }
}

#[rstest]
fn a_panic_fails_the_launch(#[values(true, false)] fails_at_start: bool) {
    let kernel = kernel("%far = OpPtrAccessChain %global %in %l99\n%r = OpLoad %u32 %far");
    let launch = Launch {
        arguments: &[pointer(ARGUMENT), pointer(ARGUMENT)],
        range: Run::new(64, 64).range,
        allocations: &Faulty { fails_at_start },
        options: Options::default(),
        is_suppressed: &|_| false,
    };
    // SAFETY: the checks are on, and find no memory to be valid.
    let outcome = unsafe { kernel.launch(&launch) };
    assert_eq!(outcome.failure.unwrap().check, Check::Internal);
    Run::new(64, 64).expect("%r = OpCopyObject %u32 %id", |id| id);
}
