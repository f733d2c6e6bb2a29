//! Turns words into text.

use super::enums::Spelling;
use super::id_names::IdNames;
use super::numbers::NumberType;
use crate::grammar::{self, ExtendedSet, is_id_kind};
use crate::instruction::string_bytes;
use crate::read::decoder_for;
use crate::{Instruction, Module, Op};
use rspirv::grammar::OperandKind as Kind;

/// Prints a module as text that assembles to the same module, up to the numbering of ids.
pub fn disassemble(module: &Module) -> String {
    let printer = Printer { module, names: IdNames::of(module) };
    let mut text = format!("; Version: {}\n", module.version());
    for instruction in module.instructions() {
        text += &printer.line(instruction).join(" ");
        text.push('\n');
    }
    text
}

struct Printer<'a> {
    module: &'a Module,
    names: IdNames,
}

impl Printer<'_> {
    fn id(&self, id: u32) -> String {
        format!("%{}", self.names.get(id))
    }

    fn line(&self, instruction: Instruction) -> Vec<String> {
        let mut tokens = Vec::new();
        tokens.extend(instruction.result_id().map(|id| format!("{} =", self.id(id))));
        tokens.push(format!("Op{}", instruction.name()));
        tokens.extend(instruction.result_type().map(|id| self.id(id)));

        const CHECKED: &str = "the reader has decoded this instruction";
        let decoder = decoder_for(instruction, |id| self.module.definition(id)).expect(CHECKED);
        let operands = instruction.operands();
        // After a raw word the assembler knows only ids, strings and more raw words.
        let mut is_raw = false;
        let decoded = decoder.decode(instruction.shape, operands, |kind, span| {
            let words = &operands[span];
            let spelled = match kind {
                _ if is_id_kind(kind) => Some(self.id(words[0])),
                Kind::LiteralString => quoted(words),
                _ if is_raw => None,
                _ => self.literal(instruction, decoder.set, kind, words),
            };
            match spelled {
                Some(token) => tokens.push(token),
                None => {
                    is_raw = true;
                    tokens.extend(words.iter().map(|word| format!("!{word}")));
                }
            }
        });
        decoded.expect(CHECKED);
        tokens
    }

    fn literal(
        &self,
        instruction: Instruction,
        set: ExtendedSet,
        kind: Kind,
        words: &[u32],
    ) -> Option<String> {
        let value = words[0];
        match kind {
            Kind::LiteralInteger => Some(value.to_string()),
            Kind::LiteralFloat => NumberType::FLOAT.print(words),
            Kind::LiteralContextDependentNumber => {
                let typed = match instruction.op() {
                    Op::Switch => self.module.defined(instruction.operands()[0]),
                    _ => instruction,
                };
                let declaration = self.module.defined(typed.result_type()?);
                NumberType::declared_by(declaration.op(), declaration.operands())?.print(words)
            }
            // Other tools know the names in only some of the non-semantic sets.
            Kind::LiteralExtInstInteger => Some(match set.instruction(value) {
                Some(known) if set != ExtendedSet::ShaderDebug => known.opname.to_owned(),
                _ => value.to_string(),
            }),
            Kind::LiteralSpecConstantOpInteger => Some(grammar::shape(value as u16)?.name.into()),
            _ => Spelling::of(kind)?.print(value),
        }
    }
}

fn quoted(words: &[u32]) -> Option<String> {
    let string = str::from_utf8(string_bytes(words)).ok()?;
    Some(format!("\"{}\"", string.replace('\\', "\\\\").replace('"', "\\\"")))
}
