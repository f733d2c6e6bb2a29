//! Whether a kernel could tell the size of its sub-groups. If not, any size may run it.

use spirv::{BuiltIn, MemoryAccess, Op, Scope, StorageClass};
use zesim_contract::Parameter;

use super::constants::Constant;
use super::{Decoded, EntryPoint, Function, Global, Id, Instruction};
use crate::family::{Family, family};
use crate::ops::{Import, Source};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    None,
    GroupBarrier,
    /// It asks about sub-groups, works with one, or may count on one running in step.
    SubGroups,
}

impl Decoded {
    pub fn is_indifferent_to_sub_groups(&self, kernel: &EntryPoint) -> bool {
        *kernel.is_indifferent.get_or_init(|| match self.strongest_sign(kernel.function) {
            _ if kernel.sub_group_size.is_some() || kernel.sub_group_count.is_some() => false,
            // To share local memory without a barrier is to count on running in step.
            Sign::None => {
                !kernel.interface.parameters.contains(&Parameter::Local)
                    && self.variables.iter().all(|it| it.class != StorageClass::Workgroup)
            }
            Sign::GroupBarrier => true,
            Sign::SubGroups => false,
        })
    }

    fn strongest_sign(&self, root: usize) -> Sign {
        self.within_reach(root).map(|it| self.sign_of_function(it)).max().unwrap_or(Sign::None)
    }

    fn sign_of_function(&self, function: &Function) -> Sign {
        if function.entry.is_some() {
            let signs = function.body(&self.words).map(|it| self.sign_of_instruction(it));
            return signs.max().unwrap_or(Sign::None);
        }
        match &function.built_in {
            Some(Import::Operation(_) | Import::Nothing | Import::Exit) => Sign::None,
            Some(Import::Variable(built_in)) if !is_of_sub_groups(*built_in) => Sign::None,
            Some(Import::Instruction(op, sources)) => match sources.first() {
                Some(&Source::Constant(scope)) => sign_of_operation(*op, Some(scope.into())),
                _ => sign_of_operation(*op, None),
            },
            _ => Sign::SubGroups,
        }
    }

    fn sign_of_instruction(&self, instruction: Instruction<'_>) -> Sign {
        let is_volatile =
            |at| instruction.word(at).is_ok_and(|it| it & MemoryAccess::VOLATILE.bits() != 0);
        match instruction.op {
            Op::Load if is_volatile(3) => Sign::SubGroups,
            Op::Store if is_volatile(2) => Sign::SubGroups,
            Op::FunctionPointerCallINTEL => Sign::SubGroups,
            _ if instruction.draft.is_some() => Sign::SubGroups,
            // A literal may pass for an id here, which errs on the safe side.
            _ if instruction.from(0).iter().any(|&id| self.leads_to_sub_groups(id)) => {
                Sign::SubGroups
            }
            op => sign_of_operation(op, instruction.word(0).and_then(|id| self.integer(id)).ok()),
        }
    }

    fn leads_to_sub_groups(&self, id: Id) -> bool {
        let variable = match self.globals.get(&id) {
            Some(Global::Constant(_, Constant::Address { symbol, .. })) => self.globals.get(symbol),
            other => other,
        };
        matches!(variable, Some(&Global::Variable(index))
            if self.variables[index].built_in.is_some_and(is_of_sub_groups))
    }
}

/// `scope` is the first operand, if that is a constant.
fn sign_of_operation(op: Op, scope: Option<u64>) -> Sign {
    match (op, family(op)) {
        (Op::ControlBarrier, _) if scope == Some(Scope::Workgroup as u64) => Sign::GroupBarrier,
        (Op::GroupAsyncCopy | Op::UntypedGroupAsyncCopyKHR, _)
        | (_, Some(Family::Collective | Family::Lane | Family::Matrix)) => Sign::SubGroups,
        _ => Sign::None,
    }
}

#[rustfmt::skip]
fn is_of_sub_groups(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    !matches!(built_in, NumWorkgroups | GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize
        | WorkgroupId | GlobalOffset | LocalInvocationId | GlobalInvocationId | LocalInvocationIndex
        | GlobalLinearId | WorkDim)
}

#[cfg(test)]
mod tests {
    use super::Decoded;

    const BARRIER: &str = "OpControlBarrier %two %two %zero";

    fn is_indifferent(declarations: &str, body: &str) -> bool {
        let text = format!(
            "OpCapability Addresses
            OpCapability Kernel
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %kernel \"kernel\"
            OpDecorate %lane BuiltIn SubgroupLocalInvocationId
            %void = OpTypeVoid
            %u32 = OpTypeInt 32 0
            %zero = OpConstant %u32 0
            %two = OpConstant %u32 2
            %three = OpConstant %u32 3
            %input = OpTypePointer Input %u32
            %local = OpTypePointer Workgroup %u32
            %nullary = OpTypeFunction %void
            %lane = OpVariable %input Input
            {declarations}
            %callee = OpFunction %void None %nullary
            %inner = OpLabel
            {body}
            OpReturn
            OpFunctionEnd
            %kernel = OpFunction %void None %nullary
            %outer = OpLabel
            %call = OpFunctionCall %void %callee
            OpReturn
            OpFunctionEnd"
        );
        let module = zesim_spirv::Module::parse(&zesim_spirv::assemble(&text).unwrap()).unwrap();
        let decoded = Decoded::parse(module.words()).unwrap();
        decoded.is_indifferent_to_sub_groups(&decoded.kernels()[0])
    }

    #[test]
    fn only_a_kernel_that_cannot_tell_may_get_other_sub_groups() {
        let tile = "%tile = OpVariable %local Workgroup";
        assert!(is_indifferent("", ""));
        assert!(is_indifferent(tile, &format!("OpStore %tile %two\n{BARRIER}")));
        assert!(!is_indifferent(tile, "OpStore %tile %two"));
        for telling in [
            "%x = OpLoad %u32 %lane",
            "%x = OpLoad %u32 %tile Volatile",
            "%x = OpGroupIAdd %u32 %three Reduce %two",
            "OpControlBarrier %three %three %zero",
        ] {
            assert!(!is_indifferent(tile, &format!("{BARRIER}\n{telling}")), "{telling}");
        }
    }
}
