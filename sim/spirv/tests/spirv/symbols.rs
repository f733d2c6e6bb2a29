//! Built-ins, demangling and reach within one module.

use crate::support::{inputs_folder, load};
use rstest::rstest;
use zesim_spirv::{demangle, is_builtin};

#[rstest]
#[case("__spirv_BuiltInGlobalInvocationId", true)]
#[case("_Z22__spirv_ControlBarrieriii", true)]
#[case("llvm.usub.sat.i32", true)]
#[case("_Z13get_global_idj", true)]
#[case("_Z3sinf", true)]
#[case("_Z19convert_int_sat_rtef", true)]
#[case("_Z25atomic_fetch_add_explicitPU3AS1VU7_Atomicii12memory_order", true)]
#[case("printf", true)]
#[case("sin", false)]
#[case("__devicelib_erff", false)]
#[case("_Z7my_funcj", false)]
#[case("_Z13convert_imagePf", false)]
#[case("_Z13atomic_updatePi", false)]
#[case("_ZN4math3sinEf", false)]
#[case("_Z99x", false)]
fn built_ins_are_known_by_name(#[case] name: &str, #[case] expected: bool) {
    assert_eq!(is_builtin(name), expected);
}

#[rstest]
#[case("_ZN4math3sinEf", "math::sin(float)")]
#[case("_ZTS5Scale", "Scale")]
#[case("f", "f")]
#[case("_Z", "_Z")]
fn names_are_demangled(#[case] name: &str, #[case] expected: &str) {
    assert_eq!(demangle(name), expected);
}

#[rstest]
#[case("import-fn", &["k_imp -> foo"])]
#[case("import-fn-dead-caller", &[])]
#[case("import-var-unused", &[])]
#[case("builtin-var-undecorated", &[])]
fn an_import_is_needed_when_a_kernel_reaches_it(#[case] name: &str, #[case] expected: &[&str]) {
    let module = load(&inputs_folder().join(format!("modules/{name}.spvasm")));
    let needed = module.needed_imports(module.kernels().map(|kernel| kernel.function));
    let chains = needed.iter().map(|it| format!("{} -> {}", it.chain.join(" -> "), it.symbol.name));
    assert_eq!(chains.collect::<Vec<_>>(), expected);
}
