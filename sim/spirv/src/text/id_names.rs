//! Chooses readable names for ids.

use super::numbers::NumberType;
use crate::{Id, Instruction, Module, Op, demangle};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

const LONGEST_NAME: usize = 40;

#[derive(Default)]
pub(super) struct IdNames {
    names: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
}

impl IdNames {
    pub fn of(module: &Module) -> Self {
        let mut names = Self::default();
        for kernel in module.kernels() {
            names.offer(kernel.function, &demangle(kernel.name));
        }
        for symbol in module.symbols() {
            names.offer(symbol.id, &demangle(symbol.name));
        }
        for instruction in module.globals() {
            if instruction.op() == Op::Name {
                names.offer(instruction.operands()[0], &demangle(&instruction.string(1)));
            } else if let Some(id) = instruction.result_id()
                && let Some(name) = names.describe(module, instruction)
            {
                names.offer(id, &name);
            }
        }
        names
    }

    /// The name of `id`, without its `%`.
    pub fn get(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn offer(&mut self, id: Id, wanted: &str) {
        if wanted.is_empty() || self.names.contains_key(&id) {
            return;
        }
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let characters = wanted.chars().take_while(|&c| c != '(').take(LONGEST_NAME);
        let mut name: String = characters.map(plain).collect();
        // A name of digits alone could be another id's number.
        while name.bytes().all(|byte| byte.is_ascii_digit()) || !self.taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        self.names.insert(id, name);
    }

    fn describe(&self, module: &Module, instruction: Instruction) -> Option<String> {
        let operands = instruction.operands();
        Some(match instruction.op() {
            Op::TypeVoid => "void".to_owned(),
            Op::TypeBool => "bool".to_owned(),
            Op::TypeInt => format!("{}{}", if operands[1] == 0 { 'u' } else { 'i' }, operands[0]),
            Op::TypeFloat => format!("f{}", operands[0]),
            Op::TypeVector => format!("v{}{}", operands[1], self.get(operands[0])),
            Op::TypePointer => {
                format!("ptr_{:?}_{}", StorageClass::from_u32(operands[0])?, self.get(operands[1]))
            }
            Op::ConstantTrue => "true".to_owned(),
            Op::ConstantFalse => "false".to_owned(),
            Op::Constant => {
                let declaration = module.defined(instruction.result_type()?);
                let number = NumberType::declared_by(declaration.op(), declaration.operands())?;
                let value = number.print(operands)?.replace('-', "n");
                format!("{}_{value}", self.get(instruction.result_type()?))
            }
            _ => return None,
        })
    }
}
