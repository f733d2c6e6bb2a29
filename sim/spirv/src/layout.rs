//! The sizes of types, by the rules of OpenCL C.

use crate::grammar::Class;
use crate::type_layout::TypeLayout;
use crate::{Id, Instruction, Module, Op, ParseError, limits};
use spirv::{AddressingModel, Decoration};

impl Module {
    /// The size in bytes of a type, if it has one.
    pub(crate) fn size_of(&self, type_id: Id) -> Option<u64> {
        find(self, &self.layouts, type_id).filter(|found| found.is_sized).map(|found| found.size)
    }

    /// The value of an integer constant, or the default of a specialization constant.
    pub(crate) fn integer_value(&self, id: Id) -> Option<u64> {
        let constant = self.defined(id);
        match (constant.op(), constant.operands()) {
            (Op::Constant | Op::SpecConstant, &[low]) => Some(low.into()),
            (Op::Constant | Op::SpecConstant, &[low, high, ..]) => {
                Some(u64::from(high) << 32 | u64::from(low))
            }
            (Op::ConstantNull, _) => Some(0),
            _ => None,
        }
    }
}

fn find(module: &Module, layouts: &[TypeLayout], id: Id) -> Option<TypeLayout> {
    let offset = module.definitions[id as usize];
    layouts.binary_search_by_key(&offset, |layout| layout.offset).ok().map(|index| layouts[index])
}

/// Measures every type, and refuses those that are malformed or past a limit.
pub(crate) fn measure_types(module: &Module) -> Result<Vec<TypeLayout>, ParseError> {
    let narrow = module.memory_model()[0] == AddressingModel::Physical32 as u32;
    let pointer = TypeLayout::scalar(if narrow { 4 } else { 8 });
    let mut measurer = Measurer { module, pointer, layouts: Vec::new() };
    for instruction in module.globals().filter(|found| found.shape.class == Class::Type) {
        let layout = measurer.measure(instruction).and_then(check_limits);
        measurer.layouts.push(layout.map_err(|cause| ParseError::at(instruction, cause))?);
    }
    Ok(measurer.layouts)
}

fn check_limits(layout: TypeLayout) -> Result<TypeLayout, String> {
    if layout.depth > limits::TYPE_DEPTH {
        return Err(format!("types nest more than {} deep", limits::TYPE_DEPTH));
    }
    if layout.size.max(layout.leaves) > limits::TYPE_SIZE {
        return Err(format!("the type is too large; the limit is {} bytes", limits::TYPE_SIZE));
    }
    Ok(layout)
}

struct Measurer<'a> {
    module: &'a Module,
    pointer: TypeLayout,
    layouts: Vec<TypeLayout>,
}

impl Measurer<'_> {
    fn measure(&self, instruction: Instruction) -> Result<TypeLayout, String> {
        let operands = instruction.operands();
        let layout = match instruction.op() {
            Op::TypeBool => TypeLayout::scalar(1),
            Op::TypeInt | Op::TypeFloat if operands[0] == 0 => return Err("its width is 0".into()),
            Op::TypeInt | Op::TypeFloat => {
                TypeLayout::scalar(u64::from(operands[0].div_ceil(8)).next_power_of_two())
            }
            Op::TypeVector => self.vector(operands[0], operands[1])?,
            Op::TypeArray => self.array(operands[0], operands[1])?,
            Op::TypeRuntimeArray => TypeLayout { is_sized: false, ..self.part(operands[0])? },
            Op::TypeStruct => self.structure(instruction)?,
            Op::TypePointer => self.part(operands[1]).map(|_| self.pointer)?,
            Op::TypeUntypedPointerKHR => self.pointer,
            Op::TypeFunction => {
                operands.iter().try_for_each(|&id| self.part(id).map(drop))?;
                TypeLayout::UNSIZED
            }
            _ => TypeLayout::UNSIZED,
        };
        let parts = self.module.operand_ids(instruction);
        let depths = parts.filter_map(|id| Some(find(self.module, &self.layouts, id)?.depth + 1));
        let (offset, depth) = (instruction.offset() as u32, depths.max().unwrap_or(0));
        Ok(TypeLayout { offset, depth, ..layout })
    }

    fn part(&self, id: Id) -> Result<TypeLayout, String> {
        let is_forward = || self.module.forward_pointers.binary_search(&id).is_ok();
        find(self.module, &self.layouts, id)
            .or_else(|| is_forward().then_some(self.pointer))
            .ok_or_else(|| format!("%{id} is not a type"))
    }

    fn vector(&self, component: Id, count: u32) -> Result<TypeLayout, String> {
        use Op::{TypeBool, TypeFloat, TypeInt, TypePointer, TypeUntypedPointerKHR};
        let op = self.module.defined(component).op();
        if !matches!(op, TypeBool | TypeInt | TypeFloat | TypePointer | TypeUntypedPointerKHR) {
            return Err(format!("its component %{component} is not a scalar type"));
        }
        if count == 0 {
            return Err("it has no components".into());
        }
        let layout = self.part(component)?.times(u64::from(count).next_power_of_two());
        Ok(TypeLayout { alignment: layout.size, ..layout })
    }

    fn array(&self, element: Id, length: Id) -> Result<TypeLayout, String> {
        let (element, constant) = (self.part(element)?, self.module.defined(length));
        let is_integer = |id| self.module.defined(id).op() == Op::TypeInt;
        if constant.shape.class != Class::Constant
            || !constant.result_type().is_some_and(is_integer)
        {
            return Err(format!("its length %{length} is not an integer constant"));
        }
        Ok(match self.module.integer_value(length) {
            Some(count) => element.times(count),
            None => TypeLayout { is_sized: false, ..element },
        })
    }

    fn structure(&self, instruction: Instruction) -> Result<TypeLayout, String> {
        let packed = self.module.decoration(instruction.words()[1], Decoration::CPacked).is_some();
        let mut whole = TypeLayout { is_sized: true, leaves: 0, ..TypeLayout::UNSIZED };
        for &member in instruction.operands() {
            // Each member is within the limits, and there are too few of them to overflow.
            let member = self.part(member)?;
            let alignment = if packed { 1 } else { member.alignment };
            whole.size = whole.size.next_multiple_of(alignment) + member.size;
            whole.alignment = whole.alignment.max(alignment);
            whole.leaves += member.leaves;
            whole.is_sized &= member.is_sized;
        }
        let size = whole.size.next_multiple_of(whole.alignment);
        Ok(TypeLayout { size, leaves: whole.leaves.max(1), ..whole })
    }
}
