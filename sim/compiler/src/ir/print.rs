//! Functions as text, for dumps and snapshots. Values and blocks are numbered as they appear.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::function::{Edge, End, Function, Value};
use super::op::{Op, Type};

struct Printer<'a> {
    function: &'a Function,
    numbers: FxHashMap<Value, usize>,
    labels: Vec<usize>,
}

impl Printer<'_> {
    fn name(&mut self, value: Value) -> String {
        let inst = &self.function[value];
        match (inst.op, inst.ty) {
            (Op::Const(bits), Type::F32) => format!("{:?}", f32::from_bits(bits as u32)),
            (Op::Const(bits), Type::F64) => format!("{:?}", f64::from_bits(bits)),
            (Op::Const(bits), Type::I32 | Type::I64) => inst.ty.sign_extend(bits).to_string(),
            (Op::Const(bits), _) => bits.to_string(),
            (Op::Field { offset, .. }, _) => format!("context[{offset}]"),
            (Op::BundleField { offset, .. }, _) => format!("bundle[{offset}]"),
            (op, _) if op.is_leaf() => format!("{op:?}"),
            _ => {
                let next = self.numbers.len();
                let prefix = if inst.is_varying { 'w' } else { 'v' };
                format!("{prefix}{}", self.numbers.entry(value).or_insert(next))
            }
        }
    }

    fn list(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn edge(&mut self, edge: &Edge) -> String {
        let args = self.list(&edge.args);
        format!("block{}({args})", self.labels[edge.to])
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = Flow::new(self).order;
        let labels = vec![0; self.blocks.len()];
        let mut printer = Printer { function: self, numbers: FxHashMap::default(), labels };
        order.iter().enumerate().for_each(|(label, &block)| printer.labels[block] = label);
        for (label, data) in order.iter().map(|&block| &self.blocks[block]).enumerate() {
            writeln!(f, "block{label}({}):", printer.list(&data.params))?;
            for &value in &data.insts {
                let inst = &self[value];
                let mut line = format!("{}: {:?} = ", printer.name(value), inst.ty);
                match inst.op {
                    Op::Binary(binary) => write!(line, "{binary:?}"),
                    op => write!(line, "{op:?}"),
                }?;
                writeln!(f, "  {}", format!("{line} {}", printer.list(&inst.args)).trim_end())?;
            }
            let end = match &data.end {
                End::Jump(edge) => format!("jump {}", printer.edge(edge)),
                End::Branch(condition, [yes, no]) => {
                    let condition = printer.name(*condition);
                    format!("branch {condition}, {}, {}", printer.edge(yes), printer.edge(no))
                }
                End::Return(values) => format!("return {}", printer.list(values)),
                End::Trap => "trap".into(),
            };
            writeln!(f, "  {}", end.trim_end())?;
        }
        Ok(())
    }
}
