use rstest::rstest;
use spirv::{BuiltIn, GroupOperation};

use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use spirv::Op;

use super::*;

const TABLES: [&str; 4] = [
    include_str!("../../../../core/tests/ops/tables/conversions.txt"),
    include_str!("../../../../core/tests/ops/tables/integers.txt"),
    include_str!("../../../../core/tests/ops/tables/reals.txt"),
    include_str!("../../../../core/tests/ops/tables/vectors.txt"),
];

fn spellings() -> Vec<&'static str> {
    let lines =
        TABLES.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("@ "));
    lines.flat_map(|line| line.split(' ')).collect()
}

#[test]
fn every_operation_has_a_table() {
    let spellings = spellings();
    let instructions = INSTRUCTION_TABLE.iter().filter(|grammar| core(grammar.opcode).is_some());
    let instructions = instructions.map(|grammar| format!("Op{}", grammar.opname));
    let library = OPENCL_STD_100_INSTRUCTION_TABLE.iter().map(|grammar| grammar.opname.to_owned());
    let mut missing: Vec<_> =
        instructions.chain(library).filter(|name| !spellings.contains(&name.as_str())).collect();
    let tested = spellings.iter().filter_map(|name| name.strip_prefix("llvm."));
    let tested: Vec<_> = tested.map(llvm::without_types).collect();
    missing.extend(llvm::operations().filter(|name| !tested.contains(name)).map(String::from));
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_linker_leaves_our_functions_to_us() {
    let imports = spellings().into_iter().filter(|name| name.starts_with("_Z"));
    let unknown: Vec<_> = imports.filter(|name| !zesim_spirv::is_builtin(name)).collect();
    assert_eq!(unknown, [""; 0]);
}

#[rstest]
#[case("_Z13get_global_idj", BuiltIn::GlobalInvocationId)]
#[case("_Z14get_local_sizej", BuiltIn::WorkgroupSize)]
#[case("_Z22get_sub_group_local_idv", BuiltIn::SubgroupLocalInvocationId)]
#[case("_Z26__spirv_BuiltInWorkgroupIdi", BuiltIn::WorkgroupId)]
fn work_item_functions_read_variables(#[case] name: &str, #[case] expected: BuiltIn) {
    assert!(matches!(import(name), Some(Import::Variable(variable)) if variable == expected));
}

/// Each case gives the indices of the arguments that become operands, in order.
#[rstest]
#[case("_Z7barrierj", Op::ControlBarrier, &[])]
#[case("_Z22__spirv_ControlBarrieriii", Op::ControlBarrier, &[0, 1, 2])]
#[case("_Z18__spirv_AtomicIAddPU3AS1iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi", Op::AtomicIAdd, &[0, 1, 2, 3])]
#[case("_Z10atomic_incPU3AS3Vj", Op::AtomicIIncrement, &[0])]
#[case("_Z8atom_minPU3AS1Vl", Op::AtomicSMin, &[0, 1])]
#[case("_Z14atomic_cmpxchgPU3AS1Viii", Op::AtomicCompareExchange, &[0, 2, 1])]
#[case("_Z25atomic_fetch_max_explicitPU3AS4VU7_Atomicjj12memory_order", Op::AtomicUMax, &[0, 1])]
#[case("_Z16atomic_fetch_addPU3AS1VU7_Atomicff", Op::AtomicFAddEXT, &[0, 1])]
#[case("_Z20work_group_broadcastfmm", Op::GroupBroadcast, &[0, 1, 2])]
#[case("_Z21work_group_reduce_xorm", Op::GroupBitwiseXorKHR, &[0])]
#[case("_Z20sub_group_reduce_minDh", Op::GroupFMin, &[0])]
#[case("_Z30sub_group_clustered_reduce_maxjj", Op::GroupNonUniformUMax, &[0, 1])]
#[case("_Z26intel_sub_group_shuffle_upDv4_fS_j", Op::SubgroupShuffleUpINTEL, &[0, 1, 2])]
#[case("_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event", Op::GroupAsyncCopy, &[0, 1, 2, 3])]
#[case("__to_local", Op::GenericCastToPtrExplicit, &[0])]
#[case("llvm.memmove.p1i8.p4i8.i64", Op::CopyMemorySized, &[0, 1, 2])]
fn functions_stand_for_instructions(#[case] name: &str, #[case] op: Op, #[case] order: &[usize]) {
    let Some(Import::Instruction(found, sources)) = import(name) else { panic!("{name}") };
    let arguments = sources.iter().filter(|source| matches!(source, Source::Argument(_)));
    assert_eq!(found, op);
    assert!(arguments.copied().eq(order.iter().copied().map(Source::Argument)), "{sources:?}");
}

#[test]
fn a_scan_has_its_scope_and_kind() {
    let Some(Import::Instruction(op, sources)) = import("_Z29work_group_scan_exclusive_addi")
    else {
        panic!()
    };
    let constants = [spirv::Scope::Workgroup as u32, GroupOperation::ExclusiveScan as u32];
    assert_eq!((op, &sources[..2]), (Op::GroupIAdd, &constants.map(Source::Constant)[..]));
}

#[rstest]
fn other_functions_are_not_ours(
    #[values(
        "sin",
        "_Z3sini",
        "_Z3sinff",
        "_Z4stepP5Statef",
        "_Z3dotPfS_i",
        "_Z3mixiii",
        "_ZN2ns3sinEf",
        "_Z",
        "_Z99sinf",
        "_Z1é",
        "_Z3sinDv",
        "_Z3sinD",
        "_Z3sinU",
        "llvm.",
        "llvm.nvvm.barrier0",
        "__spirv_",
        "__spirv_Nothing",
        "_Z11convert_fooi"
    )]
    name: &str,
) {
    assert!(import(name).is_none());
}
