//! Tells the imports that a driver supplies from those that another module must define.

use crate::grammar;
use spirv::BuiltIn;

/// OpenCL C's functions, apart from the families in [`OPENCL_PREFIXES`] and the ones that
/// `OpenCL.std` has under the same name.
const OPENCL_FUNCTIONS: &str = "\
    abs abs_diff add_sat all any async_work_group_copy async_work_group_strided_copy barrier \
    clamp dot dot_acc_sat enqueue_marker get_default_queue get_enqueued_local_size \
    get_enqueued_num_sub_groups get_fence get_global_id get_global_linear_id get_global_offset \
    get_global_size get_group_id get_local_id get_local_linear_id get_local_size \
    get_max_sub_group_size get_num_groups get_num_sub_groups get_work_dim hadd isequal isfinite \
    isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal \
    isordered isunordered mad24 mad_hi mad_sat max mem_fence min mul24 mul_hi read_mem_fence \
    rhadd signbit sub_sat to_global to_local to_private upsample wait_group_events \
    write_mem_fence bit_reverse bitfield_insert bitfield_extract_signed \
    bitfield_extract_unsigned";

const OPENCL_PREFIXES: [&str; 13] = [
    "dot_4x8packed_",
    "dot_acc_sat_4x8packed_",
    "get_image_",
    "get_sub_group_",
    "intel_convert_",
    "intel_sub_group_",
    "intel_work_group_",
    "read_image",
    "write_image",
    "sub_group_",
    "work_group_",
    "vload",
    "vstore",
];

const ATOMIC_OPERATIONS: &str = "\
    add sub xchg inc dec cmpxchg min max and or xor init load store exchange \
    compare_exchange_strong compare_exchange_weak fetch_add fetch_sub fetch_or fetch_xor \
    fetch_and fetch_min fetch_max flag_test_and_set flag_clear work_item_fence";

const SCALAR_TYPES: &str = "char uchar short ushort int uint long ulong half float double";

/// The built-ins that clang calls without mangling them.
const UNMANGLED: &str =
    "printf __to_global __to_local __to_private __translate_sampler_initializer";

/// Whether the driver supplies an import of this name: a `__spirv_` variable or function, an
/// OpenCL C built-in by its mangled name, or an LLVM intrinsic.
pub fn is_builtin(name: &str) -> bool {
    match global_function_name(name) {
        Some(plain) => {
            plain.starts_with("__spirv_") || is_opencl_function(plain) || is_invoke_simd(name)
        }
        None => name.starts_with("llvm.") || name.starts_with("__spirv_") || has(UNMANGLED, name),
    }
}

/// Whether it is one of the instances of the template behind SYCL's `invoke_simd`.
pub fn is_invoke_simd(name: &str) -> bool {
    global_function_name(name) == Some("__regcall3____builtin_invoke_simd")
}

/// Whether `name` is in the `__spirv_` space but stands for nothing in SPIR-V.
pub(crate) fn is_unknown_spirv_name(name: &str) -> bool {
    let Some(rest) = global_function_name(name).unwrap_or(name).strip_prefix("__spirv_") else {
        return false;
    };
    // A suffix gives the result type, the rounding mode or the dimension.
    let stem = rest.split(['_', '.']).next().unwrap_or(rest);
    let known = stem == "ocl"
        || stem.strip_prefix("BuiltIn").unwrap_or(stem).parse::<BuiltIn>().is_ok()
        || stem.ends_with("INTEL")
        || grammar::shape_named(stem).is_some();
    !known
}

/// The identifier in the mangled name of a function outside any namespace.
fn global_function_name(mangled: &str) -> Option<&str> {
    let rest = mangled.strip_prefix("_Z")?;
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

fn is_opencl_function(name: &str) -> bool {
    if let Some(operation) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return has(ATOMIC_OPERATIONS, operation.trim_end_matches("_explicit"));
    }
    if let Some(target) = name.strip_prefix("convert_") {
        let scalar = target.split(|c: char| !c.is_ascii_alphabetic()).next();
        return scalar.is_some_and(|scalar| has(SCALAR_TYPES, scalar));
    }
    has(OPENCL_FUNCTIONS, name)
        || OPENCL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE.iter().any(|std| std.opname == name)
}

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}
