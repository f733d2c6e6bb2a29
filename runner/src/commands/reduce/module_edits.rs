//! The ways to make a SPIR-V module smaller. Each keeps a valid module valid.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use zesim_spirv::spirv::{Capability, Decoration, StorageClass};
use zesim_spirv::{Function, Id, Instruction, Module, Op};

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
    /// `None` if the result would not be sound.
    pub fn apply(&self, module: &Module, sites: Range<usize>) -> Option<Module> {
        let mut rewrite = Rewrite::new(module);
        (self.sites)(module)[sites].iter().for_each(|&site| (self.change)(&mut rewrite, site));
        Module::from_words(rewrite.finish()).ok()
    }
}

/// Changes to a module, by the offsets of its instructions.
struct Rewrite<'a> {
    module: &'a Module,
    removed: HashSet<usize>,
    /// What follows an instruction, whether or not that is removed.
    added: HashMap<usize, Vec<u32>>,
    /// The positions of the parameters that each function loses.
    lost_parameters: HashMap<Id, Vec<usize>>,
    /// The ids that are gone, with the `OpUndef` that takes the place of each that had a value.
    gone: HashMap<Id, Option<Id>>,
    new_globals: Vec<Vec<u32>>,
    next_id: Id,
}

fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

impl<'a> Rewrite<'a> {
    fn new(module: &'a Module) -> Self {
        let (removed, added, lost_parameters, gone, new_globals) = Default::default();
        Self {
            module,
            removed,
            added,
            lost_parameters,
            gone,
            new_globals,
            next_id: module.id_bound(),
        }
    }

    fn is_void(&self, type_id: Id) -> bool {
        self.module.definition(type_id).is_some_and(|found| found.op() == Op::TypeVoid)
    }

    /// The id of a global with these operands, leaving out the result at `operands[result]`.
    fn global(&mut self, op: Op, operands: &[u32], result: usize) -> Id {
        let mut words = encode(op, operands);
        let kept = self.module.globals().filter(|it| !self.removed.contains(&it.offset()));
        let mut known = kept.map(|it| it.words()).chain(self.new_globals.iter().map(Vec::as_slice));
        let at = result + 1;
        let is_same =
            |other: &&[u32]| other.starts_with(&words[..at]) && other[at + 1..] == words[at + 1..];
        if let Some(found) = known.find(is_same) {
            return found[at];
        }
        words[at] = self.next_id;
        self.new_globals.push(words);
        self.next_id += 1;
        self.next_id - 1
    }

    fn remove(&mut self, instruction: Instruction) {
        let function = instruction.result_id().and_then(|id| self.module.function(id));
        let whole = function.map_or(vec![instruction], |it| it.instructions().collect());
        self.removed.extend(whole.iter().map(Instruction::offset));
        self.gone.extend(whole.iter().filter_map(|it| Some((it.result_id()?, None))));
    }

    /// What stands for `id` in the instructions that are kept.
    fn stand_in(&mut self, id: Id) -> Id {
        let definition = self.module.definition(id).filter(|_| self.gone.contains_key(&id));
        let value = definition.filter(|it| it.op() != Op::Function && !is_global(self.module, it));
        match (value.and_then(|it| it.result_type()), self.gone.get(&id)) {
            (_, Some(&Some(undefined))) => undefined,
            (Some(type_id), _) if !self.is_void(type_id) => {
                let undefined = self.global(Op::Undef, &[type_id, 0], 1);
                self.gone.insert(id, Some(undefined));
                undefined
            }
            // The reader then refuses the result.
            _ => id,
        }
    }

    fn add_return(&mut self, function: &Function) {
        let result_type = function.header.words()[1];
        let words = match self.is_void(result_type) {
            true => encode(Op::Return, &[]),
            false => encode(Op::ReturnValue, &[self.global(Op::Undef, &[result_type, 0], 1)]),
        };
        self.added.extend(function.body().last().map(|last| (last.offset(), words)));
    }

    fn rewritten(&mut self, instruction: Instruction) -> Vec<u32> {
        let describes_gone = is_description(&instruction)
            && instruction.operands().first().is_some_and(|id| self.gone.contains_key(id));
        if self.removed.contains(&instruction.offset()) || describes_gone {
            return Vec::new();
        }
        let mut words = Vec::new();
        for (offset, &word) in (instruction.offset()..).zip(instruction.words()) {
            match self.module.is_id(offset) && self.gone.contains_key(&word) {
                true if instruction.op() == Op::EntryPoint => {}
                true => words.push(self.stand_in(word)),
                false => words.push(word),
            }
        }
        match instruction.op() {
            Op::FunctionCall => self.drop_lost(words[3], &mut words, 4),
            Op::Function if self.lost_parameters.contains_key(&words[2]) => {
                let old = self.module.definition(words[4]).map_or(&[][..], |it| it.operands());
                let mut signature = [&[0], old].concat();
                self.drop_lost(words[2], &mut signature, 2);
                words[4] = self.global(Op::TypeFunction, &signature, 0);
            }
            _ => {}
        }
        words[0] = (words.len() as u32) << 16 | words[0] & 0xffff;
        words
    }

    /// Drops from a list of arguments or their types, which starts at `first`.
    fn drop_lost(&self, function: Id, words: &mut Vec<u32>, first: usize) {
        for position in self.lost_parameters.get(&function).into_iter().flatten().rev() {
            words.remove(first + position);
        }
    }

    fn finish(mut self) -> Vec<u32> {
        let (mut globals, mut functions) = (self.module.words()[..5].to_vec(), Vec::new());
        for instruction in self.module.instructions() {
            let words =
                if is_global(self.module, &instruction) { &mut globals } else { &mut functions };
            words.extend(self.rewritten(instruction));
            words.extend(self.added.remove(&instruction.offset()).unwrap_or_default());
        }
        globals[3] = self.next_id;
        [globals, self.new_globals.concat(), functions].concat()
    }
}

fn is_global(module: &Module, instruction: &Instruction) -> bool {
    module.functions().next().is_none_or(|first| instruction.offset() < first.header.offset())
}

/// Whether the instruction only says something about its first operand.
fn is_description(instruction: &Instruction) -> bool {
    use Op::*;
    matches!(
        instruction.op(),
        Name | MemberName
            | Decorate
            | DecorateId
            | DecorateString
            | MemberDecorate
            | ExecutionMode
            | ExecutionModeId
            | TypeForwardPointer
    )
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
