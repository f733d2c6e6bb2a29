//! Checks what ids refer to.

use crate::ParseError;
use crate::grammar::{self, Class};
use crate::instruction::string_bytes;
use crate::{Function, Id, Instruction, Module, Op};
use spirv::{Decoration, LinkageType};

/// Checks that every id is defined, and that its user can see it.
pub(super) fn check_ids(module: &Module) -> Result<(), ParseError> {
    for instruction in module.outside_functions() {
        for id in module.operand_ids(instruction) {
            check_global_use(module, instruction, id)?;
        }
    }
    let globals = 1..module.functions_start() as u32;
    for span in &module.functions {
        for offset in module.id_words.within(span.start as usize..span.end as usize) {
            let id = module.words[offset];
            let defined_at = module.definitions.get(id as usize).copied().unwrap_or(0);
            if span.contains(&defined_at) || globals.contains(&defined_at) {
                continue;
            }
            if defined_at == 0 {
                return Err(fault_at(module, offset, format!("%{id} is never defined")));
            }
            if module.is_local(id) {
                return Err(fault_at(module, offset, format!("%{id} belongs to another function")));
            }
        }
    }
    Ok(())
}

fn fault_at(module: &Module, offset: usize, cause: String) -> ParseError {
    match module.instructions().find(|instruction| instruction.end() > offset) {
        Some(user) => ParseError::at(user, cause),
        None => ParseError::at_word(offset, cause),
    }
}

fn check_global_use(module: &Module, user: Instruction, id: Id) -> Result<(), ParseError> {
    let fail = |cause: &str| Err(ParseError::at(user, format!("%{id} {cause}")));
    let Some(used) = module.definition(id) else { return fail("is never defined") };
    let may_name_locals = user.op().is_annotation()
        || matches!(user.op(), Op::Name | Op::MemberName)
        || grammar::is_extended(user.op());
    if may_name_locals || used.offset() < user.offset() {
        return Ok(());
    }
    if module.is_local(id) {
        return fail("belongs to a function");
    }
    // Every cycle has a forward reference, so these are the only cycles that there can be.
    let may_come_later = match user.shape.class {
        _ if user.result_id().is_none() && !grammar::is_continuation(user.op()) => true,
        _ if used.offset() == user.offset() => false,
        _ if module.forward_pointers.binary_search(&id).is_ok() => true,
        Class::Type => false,
        _ => used.op() == Op::Function || grammar::is_variable(used.op()),
    };
    if may_come_later { Ok(()) } else { fail("is used before its definition") }
}

/// Checks that ids with a fixed role, such as a callee or a branch target, can play it.
pub(super) fn check_roles(module: &Module) -> Result<(), ParseError> {
    for instruction in module.globals() {
        check_global(module, instruction)?;
    }
    for entry in &module.annotations {
        let annotation = module.annotation(entry);
        let fail = |cause| ParseError::at(annotation.instruction, cause);
        if annotation.decoration == Decoration::LinkageAttributes as u32 {
            check_linkage(module, entry.target, annotation.operands).map_err(fail)?;
        }
        let mut operands = module.operand_ids(annotation.instruction).skip(1);
        if let Some(id) =
            operands.find(|&id| module.is_local(id) && !are_together(module, id, entry.target))
        {
            return Err(fail(format!("%{id} belongs to a function")));
        }
    }
    module.functions().try_for_each(|function| check_function(module, &function))
}

/// Whether both ids are defined in one function.
fn are_together(module: &Module, local: Id, other: Id) -> bool {
    let functions_up_to = |id: Id| {
        module.functions.partition_point(|span| span.start <= module.definitions[id as usize])
    };
    functions_up_to(local) == functions_up_to(other)
        && (module.is_local(other) || module.function(other).is_some())
}

fn expect(module: &Module, user: Instruction, id: Id, op: Op) -> Result<(), ParseError> {
    let found = module.defined(id);
    if found.op() == op {
        return Ok(());
    }
    Err(ParseError::at(user, format!("%{id} must be an Op{op:?}, but is an Op{}", found.name())))
}

fn check_global(module: &Module, instruction: Instruction) -> Result<(), ParseError> {
    let operands = instruction.operands();
    match instruction.op() {
        Op::EntryPoint => {
            expect(module, instruction, operands[1], Op::Function)?;
            if module.function(operands[1]).is_some_and(|function| function.is_declaration()) {
                return Err(ParseError::at(instruction, "its function has no body"));
            }
            check_name(&operands[2..]).map_err(|cause| ParseError::at(instruction, cause))
        }
        Op::TypeForwardPointer => match module.defined(operands[0]).op() {
            Op::TypeUntypedPointerKHR => Ok(()),
            _ => expect(module, instruction, operands[0], Op::TypePointer),
        },
        Op::ConstantFunctionPointerINTEL => expect(module, instruction, operands[0], Op::Function),
        op if grammar::is_aliasing(op) => {
            let mut named =
                operands.iter().filter(|&&id| !grammar::is_aliasing(module.defined(id).op()));
            named.try_for_each(|&id| expect(module, instruction, id, Op::String))
        }
        _ => check_variable(module, instruction),
    }
}

fn check_variable(module: &Module, instruction: Instruction) -> Result<(), ParseError> {
    let pointer = match instruction.op() {
        Op::Variable => Op::TypePointer,
        Op::UntypedVariableKHR => Op::TypeUntypedPointerKHR,
        _ => return Ok(()),
    };
    expect(module, instruction, instruction.words()[1], pointer)
}

fn check_name(words: &[u32]) -> Result<(), String> {
    str::from_utf8(string_bytes(words)).map(drop).map_err(|_| "the name is not UTF-8".to_owned())
}

fn check_linkage(module: &Module, target: Id, operands: &[u32]) -> Result<(), String> {
    check_name(operands)?;
    let number = operands[operands.len() - 1];
    let linkage = match number {
        grammar::INTERNAL_LINKAGE => LinkageType::Export,
        _ => LinkageType::from_u32(number).ok_or(format!("{number} is not a linkage type"))?,
    };
    match module.function(target) {
        Some(function) if function.is_declaration() && linkage != LinkageType::Import => {
            Err(format!("%{target} is exported, but has no body"))
        }
        Some(_) => Ok(()),
        None if module.is_linkable(target) => Ok(()),
        None => Err(format!("%{target} is neither a function nor a global variable")),
    }
}

/// The number of parameters in the type of a function.
fn arity(module: &Module, header: Instruction) -> Result<usize, ParseError> {
    expect(module, header, header.operands()[1], Op::TypeFunction)?;
    Ok(module.defined(header.operands()[1]).operands().len() - 1)
}

fn check_function(module: &Module, function: &Function) -> Result<(), ParseError> {
    let (expected, found) = (arity(module, function.header)?, function.parameters().count());
    if expected != found {
        let cause = format!("it has {found} parameters, but its type has {expected}");
        return Err(ParseError::at(function.header, cause));
    }
    if function.is_declaration() && module.symbol(function.id).is_none() {
        return Err(ParseError::at(function.header, "it has no body, and is not an import"));
    }
    for instruction in function.body() {
        let operands = instruction.operands();
        let label = |id| expect(module, instruction, id, Op::Label);
        match instruction.op() {
            Op::Branch => label(operands[0])?,
            Op::BranchConditional | Op::Switch => {
                module.operand_ids(instruction).skip(1).try_for_each(label)?;
            }
            Op::Phi => operands.iter().copied().skip(1).step_by(2).try_for_each(label)?,
            Op::FunctionCall => {
                expect(module, instruction, operands[0], Op::Function)?;
                let (expected, found) =
                    (arity(module, module.defined(operands[0]))?, operands.len() - 1);
                if expected != found {
                    let cause = format!("it passes {found} arguments for {expected} parameters");
                    return Err(ParseError::at(instruction, cause));
                }
            }
            _ => check_variable(module, instruction)?,
        }
    }
    Ok(())
}
