//! OpenCL C's work-item functions, atomics, barriers and group functions.

use spirv::{BuiltIn, GroupOperation, MemorySemantics, Op, Scope, StorageClass};

use super::grammar::find_core;
use super::mangled::{Element, Function};
use crate::ops::Source::{self, Argument, Constant};
use crate::ops::{Import, Operation};

/// The widest scope and the strongest order serve for whichever the call names.
const DEVICE: Source = Constant(Scope::Device as u32);
const ORDER: Source = Constant(
    MemorySemantics::SEQUENTIALLY_CONSISTENT.bits()
        | MemorySemantics::WORKGROUP_MEMORY.bits()
        | MemorySemantics::CROSS_WORKGROUP_MEMORY.bits(),
);
const WORK_GROUP: Source = Constant(Scope::Workgroup as u32);
const SUB_GROUP: Source = Constant(Scope::Subgroup as u32);

fn instruction(op: Op, sources: &[Source]) -> Option<Import> {
    Some(Import::Instruction(op, sources.into()))
}

/// An instruction whose operands are `leading` and then all the call's arguments.
fn with_arguments(op: Op, leading: &[Source], function: &Function<'_>) -> Option<Import> {
    let arguments = (0..function.parameters.len()).map(Argument);
    Some(Import::Instruction(op, leading.iter().copied().chain(arguments).collect()))
}

pub(super) fn built_in(function: &Function<'_>) -> Option<Import> {
    let name = function.name;
    let [destination, source, count, fourth, fifth] = [0, 1, 2, 3, 4].map(Argument);
    match name {
        "barrier" | "work_group_barrier" => {
            instruction(Op::ControlBarrier, &[WORK_GROUP, DEVICE, ORDER])
        }
        "sub_group_barrier" => instruction(Op::ControlBarrier, &[SUB_GROUP, DEVICE, ORDER]),
        "mem_fence" | "read_mem_fence" | "write_mem_fence" | "atomic_work_item_fence" => {
            instruction(Op::MemoryBarrier, &[DEVICE, ORDER])
        }
        "async_work_group_copy" => instruction(
            Op::GroupAsyncCopy,
            &[WORK_GROUP, destination, source, count, Constant(1), fourth],
        ),
        "async_work_group_strided_copy" => instruction(
            Op::GroupAsyncCopy,
            &[WORK_GROUP, destination, source, count, fourth, fifth],
        ),
        "wait_group_events" => with_arguments(Op::GroupWaitEvents, &[WORK_GROUP], function),
        _ => match name.split_once('_')? {
            ("get", rest) => variable(rest).map(Import::Variable),
            ("atom" | "atomic", rest) => atomic(function, rest.trim_end_matches("_explicit")),
            ("work", rest) => group(function, rest.strip_prefix("group_")?, WORK_GROUP),
            ("sub", rest) => sub_group(function, rest.strip_prefix("group_")?),
            ("intel", rest) => intel_sub_group(function, rest.strip_prefix("sub_group_")?),
            _ => address_cast(name),
        },
    }
}

pub(super) fn address_cast(name: &str) -> Option<Import> {
    let storage = match name {
        "to_global" => StorageClass::CrossWorkgroup,
        "to_local" => StorageClass::Workgroup,
        "to_private" => StorageClass::Function,
        _ => return None,
    };
    instruction(Op::GenericCastToPtrExplicit, &[Argument(0), Constant(storage as u32)])
}

fn variable(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "work_dim" => BuiltIn::WorkDim,
        "global_size" => BuiltIn::GlobalSize,
        "global_id" => BuiltIn::GlobalInvocationId,
        "global_offset" => BuiltIn::GlobalOffset,
        "global_linear_id" => BuiltIn::GlobalLinearId,
        "local_size" => BuiltIn::WorkgroupSize,
        "enqueued_local_size" => BuiltIn::EnqueuedWorkgroupSize,
        "local_id" => BuiltIn::LocalInvocationId,
        "local_linear_id" => BuiltIn::LocalInvocationIndex,
        "num_groups" => BuiltIn::NumWorkgroups,
        "group_id" => BuiltIn::WorkgroupId,
        "sub_group_size" => BuiltIn::SubgroupSize,
        "max_sub_group_size" => BuiltIn::SubgroupMaxSize,
        "num_sub_groups" => BuiltIn::NumSubgroups,
        "enqueued_num_sub_groups" => BuiltIn::NumEnqueuedSubgroups,
        "sub_group_id" => BuiltIn::SubgroupId,
        "sub_group_local_id" => BuiltIn::SubgroupLocalInvocationId,
        "sub_group_eq_mask" => BuiltIn::SubgroupEqMask,
        "sub_group_ge_mask" => BuiltIn::SubgroupGeMask,
        "sub_group_gt_mask" => BuiltIn::SubgroupGtMask,
        "sub_group_le_mask" => BuiltIn::SubgroupLeMask,
        "sub_group_lt_mask" => BuiltIn::SubgroupLtMask,
        _ => return None,
    })
}

fn atomic(function: &Function<'_>, name: &str) -> Option<Import> {
    function.parameters.first().filter(|object| object.is_pointer)?;
    let is_float = function.element(0) == Element::Float;
    let (op, takes_value) = match name.trim_start_matches("fetch_") {
        "compare_exchange_strong" | "compare_exchange_weak" => {
            return Some(Import::Operation(Operation::new(|c| c.compare_exchange())));
        }
        "cmpxchg" => {
            let sources = [Argument(0), DEVICE, ORDER, ORDER, Argument(2), Argument(1)];
            return instruction(Op::AtomicCompareExchange, &sources);
        }
        "load" => (Op::AtomicLoad, false),
        "inc" => (Op::AtomicIIncrement, false),
        "dec" => (Op::AtomicIDecrement, false),
        "flag_test_and_set" => (Op::AtomicFlagTestAndSet, false),
        "flag_clear" => (Op::AtomicFlagClear, false),
        "store" | "init" => (Op::AtomicStore, true),
        "xchg" | "exchange" => (Op::AtomicExchange, true),
        "add" => (if is_float { Op::AtomicFAddEXT } else { Op::AtomicIAdd }, true),
        "sub" if !is_float => (Op::AtomicISub, true),
        "min" => (function.overload([Op::AtomicSMin, Op::AtomicUMin, Op::AtomicFMinEXT])?, true),
        "max" => (function.overload([Op::AtomicSMax, Op::AtomicUMax, Op::AtomicFMaxEXT])?, true),
        "and" => (Op::AtomicAnd, true),
        "or" => (Op::AtomicOr, true),
        "xor" => (Op::AtomicXor, true),
        _ => return None,
    };
    instruction(op, &[Argument(0), DEVICE, ORDER, Argument(1)][..3 + usize::from(takes_value)])
}

/// Splits a name such as `scan_inclusive_add`.
fn split_collective(name: &str) -> Option<(Source, &str)> {
    let kinds = [
        ("reduce_", GroupOperation::Reduce),
        ("scan_inclusive_", GroupOperation::InclusiveScan),
        ("scan_exclusive_", GroupOperation::ExclusiveScan),
        ("clustered_reduce_", GroupOperation::ClusteredReduce),
    ];
    kinds
        .iter()
        .find_map(|&(prefix, kind)| Some((Constant(kind as u32), name.strip_prefix(prefix)?)))
}

/// The functions that all work-items of a work-group or sub-group call together.
fn group(function: &Function<'_>, name: &str, scope: Source) -> Option<Import> {
    match name {
        "all" => return with_arguments(Op::GroupAll, &[scope], function),
        "any" => return with_arguments(Op::GroupAny, &[scope], function),
        "broadcast" => return with_arguments(Op::GroupBroadcast, &[scope], function),
        _ => {}
    }
    let (kind, name) = split_collective(name)?;
    let name = arithmetic(function, name)?;
    let op =
        find_core(&format!("Group{name}")).or_else(|| find_core(&format!("Group{name}KHR")))?;
    with_arguments(op.opcode, &[scope, kind], function)
}

/// The part of a group instruction's name that says how it combines values.
fn arithmetic(function: &Function<'_>, name: &str) -> Option<&'static str> {
    function.overload(match name {
        "add" => ["IAdd", "IAdd", "FAdd"],
        "mul" => ["IMul", "IMul", "FMul"],
        "min" => ["SMin", "UMin", "FMin"],
        "max" => ["SMax", "UMax", "FMax"],
        "and" => ["BitwiseAnd"; 3],
        "or" => ["BitwiseOr"; 3],
        "xor" => ["BitwiseXor"; 3],
        "logical_and" => ["LogicalAnd"; 3],
        "logical_or" => ["LogicalOr"; 3],
        "logical_xor" => ["LogicalXor"; 3],
        _ => return None,
    })
}

fn sub_group(function: &Function<'_>, name: &str) -> Option<Import> {
    let count = |kind: GroupOperation| {
        let leading = [SUB_GROUP, Constant(kind as u32)];
        with_arguments(Op::GroupNonUniformBallotBitCount, &leading, function)
    };
    let op = match name {
        "elect" => Op::GroupNonUniformElect,
        "non_uniform_all" => Op::GroupNonUniformAll,
        "non_uniform_any" => Op::GroupNonUniformAny,
        "non_uniform_all_equal" => Op::GroupNonUniformAllEqual,
        "non_uniform_broadcast" => Op::GroupNonUniformBroadcast,
        "broadcast_first" => Op::GroupNonUniformBroadcastFirst,
        "ballot" => Op::GroupNonUniformBallot,
        "inverse_ballot" => Op::GroupNonUniformInverseBallot,
        "ballot_bit_extract" => Op::GroupNonUniformBallotBitExtract,
        "ballot_find_lsb" => Op::GroupNonUniformBallotFindLSB,
        "ballot_find_msb" => Op::GroupNonUniformBallotFindMSB,
        "ballot_bit_count" => return count(GroupOperation::Reduce),
        "ballot_inclusive_scan" => return count(GroupOperation::InclusiveScan),
        "ballot_exclusive_scan" => return count(GroupOperation::ExclusiveScan),
        "shuffle" => Op::GroupNonUniformShuffle,
        "shuffle_xor" => Op::GroupNonUniformShuffleXor,
        "shuffle_up" => Op::GroupNonUniformShuffleUp,
        "shuffle_down" => Op::GroupNonUniformShuffleDown,
        "rotate" | "clustered_rotate" => Op::GroupNonUniformRotateKHR,
        _ if name.starts_with("non_uniform_") || name.starts_with("clustered_") => {
            return non_uniform(function, name.trim_start_matches("non_uniform_"));
        }
        _ => return group(function, name, SUB_GROUP),
    };
    with_arguments(op, &[SUB_GROUP], function)
}

fn non_uniform(function: &Function<'_>, name: &str) -> Option<Import> {
    let (kind, name) = split_collective(name)?;
    let op = find_core(&format!("GroupNonUniform{}", arithmetic(function, name)?))?;
    with_arguments(op.opcode, &[SUB_GROUP, kind], function)
}

fn intel_sub_group(function: &Function<'_>, name: &str) -> Option<Import> {
    let op = match name {
        "shuffle" => Op::SubgroupShuffleINTEL,
        "shuffle_down" => Op::SubgroupShuffleDownINTEL,
        "shuffle_up" => Op::SubgroupShuffleUpINTEL,
        "shuffle_xor" => Op::SubgroupShuffleXorINTEL,
        _ if let Some(import) = super::matrix::function(name) => return Some(import),
        // The overloads without a pointer take an image.
        _ if !function.parameters.first()?.is_pointer => return group(function, name, SUB_GROUP),
        _ if name.starts_with("block_read") => Op::SubgroupBlockReadINTEL,
        _ if name.starts_with("block_write") => Op::SubgroupBlockWriteINTEL,
        _ => return None,
    };
    with_arguments(op, &[], function)
}
