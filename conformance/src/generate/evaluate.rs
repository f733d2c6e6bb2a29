//! What a program computes, from its description alone.

use super::program::{Operation, Program};

/// For each part, the values that its specialization constants are given, if any.
pub type Settings = Vec<Vec<Option<u64>>>;

/// One loaded copy of a program, whose variables last from launch to launch.
pub struct Instance<'a> {
    program: &'a Program,
    settings: &'a Settings,
    pub variables: Vec<u32>,
}

impl<'a> Instance<'a> {
    pub fn new(program: &'a Program, settings: &'a Settings) -> Self {
        let variables = program.variables.iter().map(|variable| variable.initial).collect();
        Self { program, settings, variables }
    }

    pub fn run(&mut self, body: &[Operation], start: u32) -> u32 {
        let program = self.program;
        body.iter().fold(start, |value, &operation| match operation {
            Operation::Mix { factor, term } => {
                (value ^ value >> 15).wrapping_mul(factor).wrapping_add(term)
            }
            Operation::CallIf { bit, .. } if value >> bit & 1 == 0 => value,
            Operation::Call(callee) | Operation::CallIf { callee, .. } => {
                self.run(&program.functions[callee].body, value)
            }
            Operation::Read(index) => value.wrapping_add(self.variables[index]),
            Operation::Update(index) => {
                self.variables[index] = self.variables[index].wrapping_add(value);
                self.variables[index]
            }
            Operation::Constant { part, index } => {
                let default = program.parts[part].constants[index].default;
                let constant = self.settings[part][index].unwrap_or(default);
                value.wrapping_add(constant as u32).wrapping_add((constant >> 32) as u32)
            }
        })
    }
}
