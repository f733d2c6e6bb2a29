//! Tests against real tools. `.ci/install-tools` installs them; `tools.rs` finds them.

mod abi;
mod containers;
mod coverage;
mod debugger;
mod docs;
mod drivers;
mod findings;
mod kernel_bugs;
mod kernels;
mod libraries;
mod loaders;
mod memory;
mod order;
mod program_manager;
mod record;
mod reduce;
mod reports;
mod scene;
mod spirv;
mod suite;
mod sycl;
mod sycl_checks;
mod sycl_corpus;
mod tools;

fn main() -> std::process::ExitCode {
    let topics = [
        abi::trials(),
        containers::trials(),
        coverage::trials(),
        debugger::trials(),
        docs::trials(),
        drivers::trials(),
        findings::trials(),
        kernel_bugs::trials(),
        kernels::trials(),
        libraries::trials(),
        loaders::trials(),
        memory::trials(),
        order::trials(),
        program_manager::trials(),
        record::trials(),
        reduce::trials(),
        reports::trials(),
        spirv::trials(),
        suite::trials(),
        sycl::trials(),
        sycl_checks::trials(),
    ];
    let trials = topics.into_iter().flatten().collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
