//! What in a kernel's code lets two correct runs differ in their results.

use std::collections::{BTreeSet, HashSet};
use zesim_spirv::spirv::Scope;
use zesim_spirv::{Id, Instruction, Module, Op};

#[derive(Clone, Default)]
pub struct Arithmetic {
    /// The widths of the floats that it rounds.
    pub floats: BTreeSet<u8>,
    /// It uses what an atomic update returns.
    pub is_unordered: bool,
    /// Why its launches cannot be replayed, if they cannot.
    pub obstacle: Option<&'static str>,
}

impl Arithmetic {
    /// Follows the kernel's calls through `modules`, by name from one to another.
    pub fn of(kernel: &str, modules: &[&Module]) -> Self {
        let mut found = Self::default();
        let mut pending = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            for function in module.kernels().filter(|it| it.name == kernel).map(|it| it.function) {
                let mut parameters =
                    module.function(function).into_iter().flat_map(|it| it.parameters());
                if parameters.any(|it| is_handle(module, it)) {
                    found.obstacle = Some("it takes an image or a sampler");
                }
                pending.push((index, function));
            }
        }
        let mut seen = HashSet::new();
        while let Some((index, id)) = pending.pop() {
            let module = modules[index];
            let Some(function) = module.function(id).filter(|_| seen.insert((index, id))) else {
                continue;
            };
            if let Some(import) = module.symbol(id).filter(|_| function.is_declaration()) {
                // A built-in, such as a mathematical function, has no definition anywhere.
                found.floats.extend(float_width(module, function.header));
                for (index, other) in modules.iter().enumerate() {
                    pending.extend(
                        other
                            .exports()
                            .filter(|it| it.name == import.name)
                            .map(|it| (index, it.id)),
                    );
                }
            }
            let used: HashSet<Id> = function.body().flat_map(|it| module.operand_ids(it)).collect();
            for instruction in function.body() {
                found.note(module, instruction, &used);
                if instruction.op() == Op::FunctionCall {
                    pending.push((index, instruction.operands()[0]));
                }
            }
        }
        found
    }

    fn note(&mut self, module: &Module, instruction: Instruction, used: &HashSet<Id>) {
        use Op::*;
        let name = instruction.name();
        let updates =
            name.starts_with("Atomic") && !matches!(instruction.op(), AtomicLoad | AtomicStore);
        self.is_unordered |=
            updates && instruction.result_id().is_some_and(|id| used.contains(&id));
        if instruction.op() == AtomicLoad && is_system_scope(module, instruction.operands()[1]) {
            self.obstacle = Some("it may wait for what the host stores");
        }
        if name.starts_with("ConvertHandleTo") {
            self.obstacle = Some("it uses a bindless image");
        }
        let rounds = matches!(
            instruction.op(),
            FAdd | FSub | FMul | FDiv | FRem | FMod | Dot | ExtInst | VectorTimesScalar
        );
        if rounds || name.contains("FAdd") || name.contains("FMul") {
            self.floats.extend(float_width(module, instruction));
        }
    }
}

fn float_width(module: &Module, instruction: Instruction) -> Option<u8> {
    let mut definition = module.definition(instruction.result_type()?)?;
    if definition.op() == Op::TypeVector {
        definition = module.definition(definition.operands()[0])?;
    }
    (definition.op() == Op::TypeFloat).then(|| definition.operands()[0] as u8)
}

fn is_system_scope(module: &Module, scope: Id) -> bool {
    module.definition(scope).is_some_and(|it| match it.op() {
        Op::Constant => it.operands()[0] == Scope::CrossDevice as u32,
        op => op == Op::ConstantNull,
    })
}

fn is_handle(module: &Module, parameter: Instruction) -> bool {
    let definition = parameter.result_type().and_then(|id| module.definition(id));
    definition
        .is_some_and(|it| matches!(it.op(), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage))
}
