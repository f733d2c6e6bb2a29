//! Applies one instruction to rows of operands, a row for each work-item.

use half::f16;
use std::sync::{Arc, LazyLock};
use zesim_control::Checks;
use zesim_core::program::{Kernel, Launch, Options, Program};
use zesim_runtime::{Allocation, Allocations, Argument, Engine, Range};

static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(Arc::default);

const GROUP_SIZE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Half,
    Float,
    Double,
    Int,
}

impl Type {
    /// The bits of a value that the type holds, or of one near it.
    pub fn bits(self, x: f64) -> u64 {
        match self {
            Self::Half => f16::from_f64(x).to_bits().into(),
            Self::Float => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
            Self::Int => (x as i32).cast_unsigned().into(),
        }
    }

    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Int => (bits as i32).into(),
        }
    }

    pub fn round(self, x: f64) -> f64 {
        self.value(self.bits(x))
    }

    /// The bits of the fraction, and the greatest exponent.
    pub fn format(self) -> (i32, i32) {
        match self {
            Self::Half => (10, 15),
            Self::Float => (23, 127),
            _ => (52, 1023),
        }
    }
}

/// Every address is valid: the kernel runs without checks.
struct Unchecked;

impl Allocations for Unchecked {
    fn nearest(&self, _address: u64) -> Option<Allocation> {
        None
    }
}

pub struct Function {
    kernel: Kernel,
    types: [Type; 3],
}

impl Function {
    /// `%x` and `%y` are the instruction's operands, `%T` is its type and `%r` its result.
    pub fn new(instruction: &str, types @ [x, y, result]: [Type; 3], decorations: &str) -> Self {
        let instruction = instruction.replace("%T", &format!("%{result:?}"));
        let text = format!(
            r#"OpCapability Addresses
            OpCapability Kernel
            OpCapability Int64
            OpCapability Float16
            OpCapability Float64
            %std = OpExtInstImport "OpenCL.std"
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %test "test" %id
            OpDecorate %id BuiltIn GlobalLinearId
            {decorations}
            %void = OpTypeVoid
            %Half = OpTypeFloat 16
            %Float = OpTypeFloat 32
            %Double = OpTypeFloat 64
            %Int = OpTypeInt 32 0
            %Long = OpTypeInt 64 0
            %toHalf = OpTypePointer CrossWorkgroup %Half
            %toFloat = OpTypePointer CrossWorkgroup %Float
            %toDouble = OpTypePointer CrossWorkgroup %Double
            %toInt = OpTypePointer CrossWorkgroup %Int
            %toLong = OpTypePointer CrossWorkgroup %Long
            %input = OpTypePointer Input %Long
            %id = OpVariable %input Input
            %kernel = OpTypeFunction %void %toLong %toLong
            %test = OpFunction %void None %kernel
            %firsts = OpFunctionParameter %toLong
            %seconds = OpFunctionParameter %toLong
            %entry = OpLabel
            %index = OpLoad %Long %id
            %first = OpPtrAccessChain %toLong %firsts %index
            %second = OpPtrAccessChain %toLong %seconds %index
            %x_at = OpBitcast %to{x:?} %first
            %y_at = OpBitcast %to{y:?} %second
            %r_at = OpBitcast %to{result:?} %first
            %x = OpLoad %{x:?} %x_at
            %y = OpLoad %{y:?} %y_at
            %r = {instruction}
            OpStore %r_at %r
            OpReturn
            OpFunctionEnd"#
        );
        let module = zesim_spirv::Module::from_text(&text).unwrap();
        Self {
            kernel: Program::new(&ENGINE, module.words()).unwrap().kernel("test").unwrap(),
            types,
        }
    }

    /// A function of `OpenCL.std`.
    pub fn named(name: &str, ty: Type, decorations: &str) -> Self {
        let (second, operands) = match name {
            "pown" | "ldexp" => (Type::Int, "%x %y"),
            "pow" | "powr" | "native_powr" | "atan2" | "hypot" | "fmod" => (ty, "%x %y"),
            _ => (ty, "%x"),
        };
        Self::new(&format!("OpExtInst %T %std {name} {operands}"), [ty, second, ty], decorations)
    }

    /// Operands that the function's types hold exactly.
    pub fn round(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.types[0].round(x), self.types[1].round(y)]
    }

    pub fn apply(&self, rows: &[[f64; 2]]) -> Vec<f64> {
        let groups = rows.len().div_ceil(GROUP_SIZE);
        let mut columns = [0, 1].map(|at| {
            let mut column = Vec::from_iter(rows.iter().map(|row| self.types[at].bits(row[at])));
            column.resize(groups * GROUP_SIZE, 0);
            column
        });
        let arguments = columns.each_mut().map(|column| {
            Argument::Bytes((column.as_mut_ptr().expose_provenance() as u64).to_le_bytes().into())
        });
        let range = Range {
            group_count: [groups as u32, 1, 1],
            group_size: [GROUP_SIZE as u32, 1, 1],
            offset: [0; 3],
        };
        let options = Options { checks: Checks::NONE, ..Options::default() };
        let launch = Launch {
            arguments: &arguments,
            range,
            allocations: &Unchecked,
            options,
            is_suppressed: &|_| false,
        };
        // SAFETY: each column has an element for each work-item, and outlives the launch.
        assert_eq!(unsafe { self.kernel.launch(&launch) }.failure, None);
        columns[0][..rows.len()].iter().map(|&bits| self.types[2].value(bits)).collect()
    }
}
