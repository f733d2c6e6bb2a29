//! A random program: functions and variables, spread over parts that each become a module.

use fastrand::Rng;
use std::collections::BTreeSet;

pub struct Program {
    pub parts: Vec<Part>,
    /// A function calls only later ones, so nothing recurses, though parts may import in a circle.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub kernels: Vec<Kernel>,
}

pub struct Part {
    /// Of SPIR-V 1.
    pub minor_version: u8,
    pub constants: Vec<SpecConstant>,
}

pub struct SpecConstant {
    pub id: u32,
    pub bits: u32,
    pub default: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    /// By this part.
    Exported(usize),
    /// To this part.
    Private(usize),
    /// Each part that uses it has a copy.
    LinkOnce,
}

/// From a 32-bit number to another.
pub struct Function {
    pub name: String,
    pub debug_name: Option<String>,
    pub linkage: Linkage,
    pub body: Vec<Operation>,
}

/// A 32-bit number.
pub struct Variable {
    pub name: String,
    pub linkage: Linkage,
    pub initial: u32,
}

/// Replaces the number that its argument points to.
pub struct Kernel {
    pub name: String,
    pub debug_name: Option<String>,
    pub part: usize,
    pub body: Vec<Operation>,
}

/// A step of a body, which changes its running value.
#[derive(Clone, Copy)]
pub enum Operation {
    Mix {
        factor: u32,
        term: u32,
    },
    Call(usize),
    /// Calls if the value has this bit.
    CallIf {
        bit: u32,
        callee: usize,
    },
    /// Adds a variable to the value.
    Read(usize),
    /// Adds the value to a variable, and takes the sum.
    Update(usize),
    /// Adds both halves of a part's specialization constant.
    Constant {
        part: usize,
        index: usize,
    },
}

/// A function or a variable, by its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Function(usize),
    Variable(usize),
}

impl Operation {
    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Self::Call(callee) | Self::CallIf { callee, .. } => Some(Symbol::Function(callee)),
            Self::Read(variable) | Self::Update(variable) => Some(Symbol::Variable(variable)),
            Self::Mix { .. } | Self::Constant { .. } => None,
        }
    }
}

impl Linkage {
    pub fn part(self) -> Option<usize> {
        match self {
            Self::Exported(part) | Self::Private(part) => Some(part),
            Self::LinkOnce => None,
        }
    }

    fn random(rng: &mut Rng, parts: usize, has_link_once: bool) -> Self {
        match rng.u32(..10) {
            0..2 => Self::Private(rng.usize(..parts)),
            2..5 if has_link_once => Self::LinkOnce,
            _ => Self::Exported(rng.usize(..parts)),
        }
    }

    /// From code in a part, or in a link-once function, which must be the same in every part.
    fn is_visible_from(self, user: Option<usize>) -> bool {
        !matches!(self, Self::Private(part) if Some(part) != user)
    }
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

/// Names as C and C++ have them, some of which begin with others.
fn symbol_name(rng: &mut Rng, stem: &str, index: usize) -> String {
    let plain = format!("{stem}{index}{}", "_x".repeat(rng.choice([0, 0, 0, 1, 150]).unwrap_or(0)));
    if chance(rng, 25) { format!("_ZN3lib{}{plain}E", plain.len()) } else { plain }
}

impl Program {
    pub fn random(rng: &mut Rng) -> Self {
        let (count, has_link_once) = (rng.usize(2..=7), chance(rng, 40));
        let (versions_differ, ids_clash) = (chance(rng, 20), chance(rng, 30));
        let part = |index: u32| {
            let minor_version = if versions_differ { rng.u8(..=2) } else { 2 };
            // Kernels have had specialization constants since 1.1.
            let constants = (0..rng.u32(..3) * u32::from(minor_version > 0)).map(|id| {
                let bits = rng.choice([8, 16, 32, 32, 64]).unwrap_or(32);
                let id = if ids_clash { id } else { 10 * index + id };
                SpecConstant { id, bits, default: rng.u64(..) >> (64 - bits) }
            });
            Part { minor_version, constants: constants.collect() }
        };
        let parts = (0..count as u32).map(part).collect();
        let variable = |index| Variable {
            name: symbol_name(rng, "var", index),
            linkage: Linkage::random(rng, count, has_link_once),
            initial: rng.u32(..),
        };
        let variables = (0..count - 1).map(variable).collect();
        let mut program = Self { parts, variables, functions: Vec::new(), kernels: Vec::new() };
        program.add_functions(rng, has_link_once);
        program.add_kernels(rng);
        program
    }

    fn add_functions(&mut self, rng: &mut Rng, has_link_once: bool) {
        let parts = self.parts.len();
        for index in 0..parts + rng.usize(..8) {
            // No part is empty.
            let linkage = match index < parts {
                true => Linkage::Exported(index),
                false => Linkage::random(rng, parts, has_link_once),
            };
            let name = symbol_name(rng, "fn", index);
            self.functions.push(Function { name, debug_name: None, linkage, body: Vec::new() });
        }
        rng.shuffle(&mut self.functions);
        for index in 0..self.functions.len() {
            // A debug name binds nothing, even if it is another function's linkage name.
            let namesake = &self.functions[rng.usize(..self.functions.len())].name;
            let names = [None, Some(&self.functions[index].name), Some(namesake)];
            self.functions[index].debug_name = rng.choice(names).flatten().cloned();
            self.functions[index].body =
                self.body(rng, self.functions[index].linkage.part(), index + 1);
        }
    }

    fn add_kernels(&mut self, rng: &mut Rng) {
        let is_misnamed = chance(rng, 10);
        for index in 0..rng.usize(1..=3) {
            let (name, part) = (format!("kernel{index}"), rng.usize(..self.parts.len()));
            let mut body = self.body(rng, Some(part), 0);
            let is_import =
                |it: &Function| matches!(it.linkage, Linkage::Exported(by) if by != part);
            body.extend(self.functions.iter().position(is_import).map(Operation::Call));
            let debug_name = is_misnamed.then(|| format!("{name}_body"));
            self.kernels.push(Kernel { name, debug_name, part, body });
        }
    }

    /// Each of its calls goes to one of the next few functions, which makes long chains.
    fn body(&self, rng: &mut Rng, part: Option<usize>, first_callee: usize) -> Vec<Operation> {
        let callees = (first_callee..self.functions.len())
            .filter(|&index| self.functions[index].linkage.is_visible_from(part));
        let callees: Vec<_> = callees.take(4).collect();
        let variables = (0..self.variables.len())
            .filter(|&index| self.variables[index].linkage.is_visible_from(part));
        let variables: Vec<_> = variables.collect();

        let mut body = vec![Operation::Mix { factor: rng.u32(..) | 1, term: rng.u32(..) }];
        body.extend(rng.choice(&callees).map(|&callee| Operation::Call(callee)));
        if let Some(&callee) = rng.choice(&callees).filter(|_| chance(rng, 40)) {
            body.push(Operation::CallIf { bit: rng.u32(..32), callee });
        }
        if let Some(&variable) = rng.choice(&variables).filter(|_| chance(rng, 60)) {
            body.push(if rng.bool() {
                Operation::Read(variable)
            } else {
                Operation::Update(variable)
            });
        }
        if let Some(part) = part {
            let constants = (0..self.parts[part].constants.len()).filter(|_| chance(rng, 70));
            body.extend(constants.map(|index| Operation::Constant { part, index }));
        }
        rng.shuffle(&mut body);
        body
    }

    pub fn linkage(&self, symbol: Symbol) -> Linkage {
        match symbol {
            Symbol::Function(index) => self.functions[index].linkage,
            Symbol::Variable(index) => self.variables[index].linkage,
        }
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Function(index) => &self.functions[index].name,
            Symbol::Variable(index) => &self.variables[index].name,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let functions = (0..self.functions.len()).map(Symbol::Function);
        functions.chain((0..self.variables.len()).map(Symbol::Variable))
    }

    /// The roots and all that they use, going through the bodies of the functions that `enters` picks.
    pub fn closure(
        &self,
        roots: impl IntoIterator<Item = Symbol>,
        enters: impl Fn(Linkage) -> bool,
    ) -> BTreeSet<Symbol> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(symbol) = pending.pop() {
            if reached.insert(symbol)
                && let Symbol::Function(index) = symbol
                && enters(self.functions[index].linkage)
            {
                pending.extend(uses(&self.functions[index].body));
            }
        }
        reached
    }

    pub fn has_kernel_in(&self, part: usize) -> bool {
        self.kernels.iter().any(|kernel| kernel.part == part)
    }
}

pub fn uses(body: &[Operation]) -> impl Iterator<Item = Symbol> {
    body.iter().filter_map(|operation| operation.symbol())
}
