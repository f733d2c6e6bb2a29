//! Casts between an import and a definition whose pointers differ in what they point at.

use super::Merger;
use crate::instruction::push_instruction;
use crate::link::Place;
use crate::link::output::{Output, Section};
use crate::link::types::Type;
use crate::{Id, Op};
use spirv::StorageClass;

/// A parameter or a result, as output types.
#[derive(Clone, Copy)]
struct Conversion {
    from: Id,
    to: Id,
    is_pointer: bool,
}

impl Merger<'_, '_> {
    /// Makes something that has the type of `import` and stands for `definition`.
    pub(super) fn bridge(&mut self, import: Place, definition: Place) -> Id {
        let (id, target) = (self.output.new_id(), self.map.get(definition).id());
        let (wanted, found) = (self.type_of(import), self.type_of(definition));
        let wanted_id = self.map.get(wanted).id();
        let (outer, inner) =
            (self.module(wanted).defined(wanted.id), self.module(found).defined(found.id));
        if outer.op() != Op::TypeFunction {
            let cast = [wanted_id, id, Op::Bitcast as u32, target];
            self.output.push(Section::Globals, Op::SpecConstantOp, &cast);
            return id;
        }
        let conversion = |(&from, &to): (&Id, &Id)| Conversion {
            from: self.global(wanted.with(from)).id(),
            to: self.global(found.with(to)).id(),
            is_pointer: Type { module: self.module(wanted), id: from }.storage_class().is_some(),
        };
        let conversions: Vec<_> =
            outer.operands().iter().zip(inner.operands()).map(conversion).collect();
        let thunk = Thunk { output: &mut self.output, variables: Vec::new(), code: Vec::new() };
        thunk.write(id, wanted_id, target, conversions[0], &conversions[1..]);
        id
    }
}

/// A function that converts its arguments, calls the definition and converts the result back.
/// Unlike a cast at each call, it also serves an import whose address is taken.
struct Thunk<'a> {
    output: &'a mut Output,
    variables: Vec<u32>,
    code: Vec<u32>,
}

impl Thunk<'_> {
    fn write(
        mut self,
        id: Id,
        signature: Id,
        callee: Id,
        result: Conversion,
        parameters: &[Conversion],
    ) {
        self.output.push(Section::Bridges, Op::Function, &[result.from, id, 0, signature]);
        let mut call = vec![callee];
        for &parameter in parameters {
            let value = self.output.new_id();
            self.output.push(Section::Bridges, Op::FunctionParameter, &[parameter.from, value]);
            call.push(self.convert(value, parameter));
        }
        let returned = self.compute(Op::FunctionCall, result.to, &call);
        if self.output.is_void(result.from) {
            push_instruction(&mut self.code, Op::Return, &[]);
        } else {
            let value =
                self.convert(returned, Conversion { from: result.to, to: result.from, ..result });
            push_instruction(&mut self.code, Op::ReturnValue, &[value]);
        }
        let label = self.output.new_id();
        self.output.push(Section::Bridges, Op::Label, &[label]);
        self.output.section(Section::Bridges).extend(self.variables.iter().chain(&self.code));
        self.output.push(Section::Bridges, Op::FunctionEnd, &[]);
    }

    fn compute(&mut self, op: Op, result_type: Id, operands: &[Id]) -> Id {
        let result = self.output.new_id();
        push_instruction(&mut self.code, op, &[&[result_type, result], operands].concat());
        result
    }

    fn convert(&mut self, value: Id, Conversion { from, to, is_pointer }: Conversion) -> Id {
        if from == to {
            return value;
        }
        if is_pointer {
            return self.compute(Op::Bitcast, to, &[value]);
        }
        // An aggregate cannot be cast, but a pointer to a copy of it can.
        let private = StorageClass::Function as u32;
        let [source, target] = [from, to].map(|pointee| {
            self.output.push_shared(Section::Globals, Op::TypePointer, &[0, private, pointee], 0)
        });
        let variable = self.output.new_id();
        push_instruction(&mut self.variables, Op::Variable, &[source, variable, private]);
        push_instruction(&mut self.code, Op::Store, &[variable, value]);
        let cast = self.compute(Op::Bitcast, target, &[variable]);
        self.compute(Op::Load, to, &[cast])
    }
}
