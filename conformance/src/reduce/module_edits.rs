//! The ways to make a SPIR-V module smaller. Each keeps a valid module valid.

use super::rewrite::{HEADER_WORDS, Rewrite, encode, is_description, is_global};
use std::collections::HashSet;
use std::ops::Range;
use zesim_spirv::spirv::{Capability, Decoration, StorageClass};
use zesim_spirv::{Id, Instruction, Module, Op};

pub struct ModuleEdit {
    pub name: &'static str,
    /// The instructions that it can be applied to.
    pub sites: fn(&Module) -> Vec<Instruction<'_>>,
    change: fn(&mut Rewrite, Instruction),
}

const fn removal(name: &'static str, sites: fn(&Module) -> Vec<Instruction<'_>>) -> ModuleEdit {
    ModuleEdit { name, sites, change: |rewrite, site| rewrite.remove(site) }
}

const UNUSED: ModuleEdit = removal("unused code", unused);

/// The coarsest come first.
pub const MODULE_EDITS: &[ModuleEdit] = &[
    ModuleEdit { name: "kernels", sites: entry_points, change: remove_kernel },
    removal("exports", exports),
    removal("names and decorations", descriptions),
    UNUSED,
    ModuleEdit { name: "function bodies", sites: definitions, change: empty_body },
    UNUSED,
    ModuleEdit { name: "branches", sites: definitions, change: straighten },
    removal("instructions", operations),
    ModuleEdit { name: "parameters", sites: unused_parameters, change: remove_parameter },
    UNUSED,
    removal("capabilities", spare_declarations),
];

impl ModuleEdit {
    /// `None` if nothing changes, or if the result would not be sound. A value that is
    /// removed gives way to a `blank` one.
    pub fn apply(&self, module: &Module, sites: Range<usize>, blank: Op) -> Option<Module> {
        let mut rewrite = Rewrite::new(module, blank);
        (self.sites)(module)[sites].iter().for_each(|&site| (self.change)(&mut rewrite, site));
        let edited = Module::from_words(rewrite.finish()).ok()?;
        (edited.words()[HEADER_WORDS..] != module.words()[HEADER_WORDS..]).then_some(edited)
    }
}

fn decoration(instruction: &Instruction) -> Option<Decoration> {
    Decoration::from_u32(
        *instruction.operands().get(1).filter(|_| instruction.op() == Op::Decorate)?,
    )
}

fn entry_points(module: &Module) -> Vec<Instruction<'_>> {
    module.globals().filter(|it| it.op() == Op::EntryPoint).collect()
}

fn remove_kernel(rewrite: &mut Rewrite, entry: Instruction) {
    let module = rewrite.module;
    let modes =
        module.globals().filter(|it| matches!(it.op(), Op::ExecutionMode | Op::ExecutionModeId));
    modes
        .filter(|mode| mode.operands()[0] == entry.operands()[1])
        .for_each(|it| rewrite.remove(it));
    rewrite.remove(entry);
    // A module without kernels must declare this.
    if !module.capabilities().any(|declared| declared == Capability::Linkage as u32) {
        let linkage = encode(Op::Capability, &[Capability::Linkage as u32]);
        rewrite.added.extend(module.globals().next().map(|first| (first.offset(), linkage)));
    }
}

fn exports(module: &Module) -> Vec<Instruction<'_>> {
    let exported: HashSet<Id> = module.exports().map(|symbol| symbol.id).collect();
    let linkages =
        module.globals().filter(|it| decoration(it) == Some(Decoration::LinkageAttributes));
    linkages.filter(|it| exported.contains(&it.operands()[0])).collect()
}

/// What a module means the same without, or nearly so.
fn descriptions(module: &Module) -> Vec<Instruction<'_>> {
    let is_optional = |it: &Instruction| match (it.op(), decoration(it)) {
        (_, Some(Decoration::LinkageAttributes | Decoration::BuiltIn)) => false,
        (Op::String | Op::TypeForwardPointer, _) => false,
        (Op::ExtInst, _) => is_global(module, it) || is_debug_record(module, it),
        (op, _) => op.is_debug() || is_description(it),
    };
    module.instructions().filter(is_optional).collect()
}

fn is_debug_record(module: &Module, instruction: &Instruction) -> bool {
    module.definition(instruction.operands()[0]).is_some_and(|set| set.string(0) != "OpenCL.std")
}

/// The globals and functions that no kernel, export or description needs.
fn unused(module: &Module) -> Vec<Instruction<'_>> {
    let mut pending: Vec<Id> = module.exports().map(|symbol| symbol.id).collect();
    for instruction in module.globals().filter(|it| it.result_id().is_none()) {
        let operands = module.operand_ids(instruction);
        match instruction.op() {
            Op::EntryPoint => pending.extend(operands.take(1)),
            _ => pending.extend(operands.skip(usize::from(is_description(&instruction)))),
        }
    }
    let mut used = HashSet::new();
    while let Some(id) = pending.pop() {
        let Some(definition) = module.definition(id).filter(|_| used.insert(id)) else { continue };
        let parts = module.function(id).map_or(vec![definition], |it| it.instructions().collect());
        pending.extend(parts.iter().flat_map(|&it| module.operand_ids(it).chain(it.result_type())));
    }
    let candidates = module.globals().chain(module.functions().map(|function| function.header));
    candidates.filter(|it| it.result_id().is_some_and(|id| !used.contains(&id))).collect()
}

/// The functions that do more than return.
fn definitions(module: &Module) -> Vec<Instruction<'_>> {
    module.functions().filter(|it| it.body().count() > 2).map(|it| it.header).collect()
}

fn replace_body(rewrite: &mut Rewrite, header: Instruction, keeps: impl Fn(Op) -> bool) {
    let Some(function) = rewrite.module.function(header.words()[2]) else { return };
    function.body().skip(1).filter(|it| !keeps(it.op())).for_each(|it| rewrite.remove(it));
    rewrite.add_return(&function);
}

fn empty_body(rewrite: &mut Rewrite, header: Instruction) {
    replace_body(rewrite, header, |_| false);
}

/// Makes one block of all a function's operations. They already stand after what they use.
fn straighten(rewrite: &mut Rewrite, header: Instruction) {
    let function = rewrite.module.function(header.words()[2]);
    if function.is_some_and(|it| it.body().filter(|it| it.op() == Op::Label).count() > 1) {
        replace_body(rewrite, header, |op| !op.is_control_flow());
    }
}

fn operations(module: &Module) -> Vec<Instruction<'_>> {
    let is_operation = |op: Op| {
        !op.is_control_flow() || matches!(op, Op::Phi | Op::LifetimeStart | Op::LifetimeStop)
    };
    module.functions().flat_map(|it| it.body()).filter(|it| is_operation(it.op())).collect()
}

/// Those of the functions that no other module can call.
fn unused_parameters(module: &Module) -> Vec<Instruction<'_>> {
    let mut unused = Vec::new();
    for function in module.functions().filter(|it| module.symbol(it.id).is_none()) {
        let used: HashSet<Id> = function.body().flat_map(|it| module.operand_ids(it)).collect();
        unused.extend(function.parameters().filter(|it| !used.contains(&it.words()[2])));
    }
    unused
}

fn remove_parameter(rewrite: &mut Rewrite, parameter: Instruction) {
    for function in rewrite.module.functions() {
        if let Some(position) =
            function.parameters().position(|it| it.offset() == parameter.offset())
        {
            rewrite.lost_parameters.entry(function.id).or_default().push(position);
        }
    }
    rewrite.remove(parameter);
}

/// The capability that an instruction needs beyond those of every kernel module. `Err` if this
/// code does not know.
fn capability_for(instruction: &Instruction) -> Result<Option<Capability>, ()> {
    use Op::*;
    const GENERIC: u32 = StorageClass::Generic as u32;
    Ok(match (instruction.op(), instruction.operands()) {
        (TypeInt, [8, _]) => Some(self::Capability::Int8),
        (TypeInt, [16, _]) => Some(self::Capability::Int16),
        (TypeInt, [64, _]) => Some(self::Capability::Int64),
        (TypeFloat, [64]) => Some(self::Capability::Float64),
        (TypePointer, [GENERIC, _]) => Some(self::Capability::GenericPointer),
        (TypeInt | TypeFloat, [32, ..]) | (TypeVector, [_, 2..=4]) => None,
        (Function, [0..=15, _]) | (Load, [_] | [_, 2, _]) | (Store, [_, _] | [_, _, 2, _]) => None,
        (Decorate, [_, number, .., last]) if *number == Decoration::LinkageAttributes as u32 => {
            // LinkOnceODR needs an extension.
            return if *last < 2 { Ok(None) } else { Err(()) };
        }
        (Decorate, [_, number, _]) if *number == Decoration::SpecId as u32 => None,
        (Capability | Extension | MemoryModel | EntryPoint | Name, _)
        | (TypeVoid | TypeBool | TypePointer | TypeArray | TypeStruct | TypeFunction, _)
        | (Undef | Constant | SpecConstant | ConstantNull | ConstantComposite | Variable, _)
        | (FunctionParameter | FunctionCall | FunctionEnd | Label | Return | ReturnValue, _) => {
            None
        }
        _ => return Err(()),
    })
}

/// The capabilities and extensions that a module is sure not to need.
fn spare_declarations(module: &Module) -> Vec<Instruction<'_>> {
    let needs: Result<Vec<_>, ()> = module.instructions().map(|it| capability_for(&it)).collect();
    let Ok(mut needs) = needs else { return Vec::new() };
    needs.extend([Capability::Addresses, Capability::Linkage, Capability::Kernel].map(Some));
    let is_spare = |it: &Instruction| match it.op() {
        Op::Capability => !needs.iter().flatten().any(|&need| need as u32 == it.operands()[0]),
        op => op == Op::Extension,
    };
    module.globals().filter(is_spare).collect()
}
