//! Reads, specialises and links the modules in the input. What links must read back.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use zesim_spirv::{LinkInput, LinkOptions, Module, link};

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    zesim_fuzz::mutate(data, size, max_size, seed)
});

fuzz_target!(|data: &[u8]| {
    let modules: Vec<_> = zesim_fuzz::modules(data).into_iter().filter_map(read).collect();
    let inputs: Vec<_> = modules.iter().map(|module| LinkInput { name: "input", module }).collect();
    for library in [false, true] {
        match link(&inputs, LinkOptions { library, allow_unresolved: library, merge_kernels: !library }) {
            Ok(linked) => drop(linked.to_module().expect("the linker's output reads back")),
            Err(error) => drop(error.to_string()),
        }
    }
});

fn read(bytes: &[u8]) -> Option<Module> {
    let module = Module::parse(bytes).map_err(|error| error.to_string()).ok()?;
    module.needed_imports(module.kernels().map(|kernel| kernel.function));
    let sizes = module.spec_constant_sizes().into_iter();
    let values: Vec<_> = sizes.step_by(2).map(|(id, size)| (id, vec![1; size.min(64)])).collect();
    Some(module.specialize(&values).unwrap_or(module))
}
