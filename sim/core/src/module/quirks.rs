//! Everything that the quirks do. With none switched on, each function here changes nothing.

use super::flags;
use super::request::{Cause, Request, constant_sizes};
use super::unit::Unit;
use crate::error::require;
use crate::{Error, ErrorKind, Result};
use std::borrow::Cow;
use std::collections::BTreeMap;
use zesim_control::Quirk::*;
use zesim_control::Quirks;
use zesim_spirv::spirv::Decoration;
use zesim_spirv::{Instruction, Kernel, LinkInput, Module, Op, Symbol, SymbolKind};

const HEADER_WORDS: usize = 5;
const PSEUDO_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

pub fn reads_outer_flags(quirks: Quirks) -> bool {
    quirks.has(OuterFlagsApplied)
}

pub fn on_empty_list(quirks: Quirks) {
    if quirks.has(EmptyListCrashes) {
        crash();
    }
}

/// The result of a look-up whose output held `old` on entry.
pub fn function_pointer<T>(
    found: Result<*mut T>,
    old: impl FnOnce() -> *mut T,
    quirks: Quirks,
) -> Result<*mut T> {
    let stale = || quirks.has(StaleFunctionPointer).then(old).filter(|old| !old.is_null());
    found.or_else(|error| stale().ok_or(error))
}

pub(super) fn around_build(
    mut request: Request,
    quirks: Quirks,
    build: impl FnOnce(&Request) -> (Result<Unit, Cause>, String),
) -> Result<(Unit, String)> {
    if quirks.has(UnknownStructureRefused) {
        require!(!request.ignored.unknown_structure, InvalidArgument, "");
    }
    if request.descriptor {
        misread_descriptor(&mut request, quirks)?;
    }
    match build(&request) {
        (Ok(unit), log) => Ok((unit, log)),
        (Err(Cause::MalformedSpirv), _) if quirks.has(BadSpirvExits) => exit(),
        (Err(Cause::DuplicateDefinition), _) if quirks.has(SilentDuplicate) => {
            Err(Error::new(ErrorKind::BuildFailure, ""))
        }
        (Err(Cause::InvalidNativeBinary), log) if quirks.has(WrongNativeError) => {
            Err(Error::new(ErrorKind::BuildFailure, log))
        }
        (Err(cause), log) => Err(Error::new(cause.kind(), log)),
    }
}

fn misread_descriptor(request: &mut Request, quirks: Quirks) -> Result<()> {
    let Request { inputs, ignored, .. } = request;
    if quirks.has(OneInputCrashes) && inputs.len() == 1 {
        crash();
    }
    if quirks.has(OuterInputValidated) {
        require!(!ignored.outer_input_missing, NullPointer, "");
    }
    if quirks.has(ConstantsLeak) {
        let shared: BTreeMap<_, _> = inputs.iter().flat_map(|i| i.constants.clone()).collect();
        for input in inputs.iter_mut() {
            for (id, size) in constant_sizes(input.bytes) {
                if let Some(mut value) = shared.get(&id).cloned() {
                    value.resize(size, 0);
                    input.constants.push((id, value));
                }
            }
        }
    }
    if quirks.has(FlagsJoined) {
        let joined = inputs.iter_mut().filter_map(|input| input.flags.take()).collect();
        inputs[0].flags = Some(joined);
    }
    if let Some(outer) = &ignored.outer_flags {
        *inputs[0].flags.get_or_insert_default() += &format!(" {outer}");
    }
    Ok(())
}

/// LLVM names functions as they come, so an export loses its name to an earlier private function.
pub(super) fn without_hidden_exports(module: Module, quirks: Quirks) -> Module {
    if !quirks.has(DebugNameHidesExport) {
        return module;
    }
    let is_hidden = |export: &Symbol| {
        let earlier = module.functions().map(|it| it.id).take_while(|&id| id != export.id);
        let mut private = earlier.filter(|&id| module.symbol(id).is_none());
        export.kind == SymbolKind::Function
            && private.any(|id| module.debug_name(id).is_some_and(|name| name == export.name))
    };
    let hidden = Vec::from_iter(module.exports().filter(is_hidden).map(|it| it.id));
    let exports_it = |it: &Instruction| {
        matches!((it.op(), it.operands()), (Op::Decorate, [id, kind, ..])
            if hidden.contains(id) && *kind == Decoration::LinkageAttributes as u32)
    };
    let kept = module.instructions().filter(|it| !exports_it(it)).flat_map(|it| it.words());
    let words = module.words()[..HEADER_WORDS].iter().chain(kept);
    Module::parse(&Vec::from_iter(words.flat_map(|it| it.to_ne_bytes()))).unwrap_or(module)
}

pub(super) fn link_refusal(inputs: &[LinkInput], quirks: Quirks) -> Option<&'static str> {
    let mixed = || inputs.windows(2).any(|two| two[0].module.version() != two[1].module.version());
    (quirks.has(MixedVersionsRefused) && mixed()).then_some("conflicting SPIR-V versions")
}

pub(super) fn binds_despite_failure(unit: &Unit) -> bool {
    unit.quirks().has(FailedLinkKeepsKernels)
}

pub(super) fn is_exported(unit: &Unit, export: &Symbol) -> bool {
    !unit.quirks().has(ExportsNeedFlag) || has_flag_for(unit, export)
}

fn has_flag_for(unit: &Unit, export: &Symbol) -> bool {
    unit.flags.has(match export.kind {
        SymbolKind::Function => flags::LIBRARY,
        SymbolKind::Variable => flags::GLOBAL_ADDRESSES,
    })
}

pub(super) fn listed_kernels(unit: &Unit, mut names: Vec<String>) -> Vec<String> {
    if unit.quirks().has(KernelTakesDebugName) {
        names = unit.spirv.kernels().map(|kernel| debug_name(unit, kernel).into_owned()).collect();
    }
    let has_symbols = || {
        unit.spirv.imports().next().is_some()
            || unit.spirv.exports().any(|e| has_flag_for(unit, &e))
    };
    if unit.quirks().has(PseudoKernelListed) && has_symbols() {
        names.push(PSEUDO_KERNEL.to_owned());
    }
    names
}

/// The entry point that a program means by `name`.
pub(super) fn entry_point<'a>(unit: &'a Unit, name: &'a str) -> Option<&'a str> {
    if !unit.quirks().has(KernelTakesDebugName) {
        return Some(name);
    }
    unit.spirv.kernels().find(|&kernel| debug_name(unit, kernel) == name).map(|kernel| kernel.name)
}

fn debug_name<'a>(unit: &'a Unit, kernel: Kernel<'a>) -> Cow<'a, str> {
    unit.spirv.debug_name(kernel.function).unwrap_or(kernel.name.into())
}

pub(super) fn unknown_global(unit: &Unit) -> ErrorKind {
    if unit.quirks().has(WrongGlobalError) {
        ErrorKind::InvalidArgument
    } else {
        ErrorKind::InvalidGlobalName
    }
}

fn crash() -> ! {
    // SAFETY: neither call touches memory. The default action replaces any handler, which could
    // otherwise return from a signal that no fault repeats.
    unsafe {
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::raise(libc::SIGSEGV);
    }
    std::process::abort()
}

fn exit() -> ! {
    // SAFETY: `_exit` has no preconditions. It runs no exit handler, which could call the driver.
    unsafe { libc::_exit(1) }
}
