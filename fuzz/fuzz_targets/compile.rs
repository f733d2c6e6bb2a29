//! Takes a module down the driver's path to machine code, with and without checks. Nothing runs.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use zesim_control::Checks;
use zesim_core::program::{Options, Program};
use zesim_spirv::{LinkInput, LinkOptions, Module, link};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    zesim_fuzz::mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    for kernel in program(data).iter().flat_map(Program::kernels).take(4) {
        for checks in [Checks::ALL, Checks::NONE] {
            // A panic is caught, and so shows only by its words.
            let outcome = kernel.compile(&Options { checks, ..Options::default() }, &mut Default::default());
            assert_ne!(outcome, Err("the compiler failed".into()));
        }
    }
});

fn program(data: &[u8]) -> Option<Program> {
    let module = &Module::parse(data).ok()?;
    let options = LinkOptions { library: true, allow_unresolved: true, merge_kernels: false };
    let linked = link(&[LinkInput { name: "input", module }], options).ok()?;
    Program::new(&Default::default(), linked.to_module().ok()?.words()).ok()
}
