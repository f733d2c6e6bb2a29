//! Wraps a few instructions in a kernel `k(out, in)`, and runs it.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use zesim_control::{Checks, Finding};
use zesim_core::program::{Kernel, Launch, Options, Program};
use zesim_runtime::{Allocation, Allocations, Argument, Engine, Range};
use zesim_spirv::{Module, assemble};

pub static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(Arc::default);

const HEADER: &str = "
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
";

const TYPES: &str = "
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k \"k\"
    OpDecorate %global_ids BuiltIn GlobalInvocationId
    OpDecorate %item BuiltIn LocalInvocationIndex
    OpDecorate %linear BuiltIn GlobalLinearId
    OpDecorate %lane_id BuiltIn SubgroupLocalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %u8 = OpTypeInt 8 0
    %u16 = OpTypeInt 16 0
    %u32 = OpTypeInt 32 0
    %u64 = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %double = OpTypeFloat 64
    %u32x4 = OpTypeVector %u32 4
    %u64x3 = OpTypeVector %u64 3
    %global = OpTypePointer CrossWorkgroup %u32
    %local = OpTypePointer Workgroup %u32
    %private = OpTypePointer Function %u32
    %generic = OpTypePointer Generic %u32
    %in_u32 = OpTypePointer Input %u32
    %in_u64 = OpTypePointer Input %u64
    %in_u64x3 = OpTypePointer Input %u64x3
    %unary = OpTypeFunction %u32 %u32
    %kernel = OpTypeFunction %void %global %global
    %global_ids = OpVariable %in_u64x3 Input
    %item = OpVariable %in_u64 Input
    %linear = OpVariable %in_u64 Input
    %lane_id = OpVariable %in_u32 Input
";

const START: &str = "
    %k = OpFunction %void None %kernel
    %out = OpFunctionParameter %global
    %in = OpFunctionParameter %global
    %entry = OpLabel
    %id64 = OpLoad %u64 %linear
    %id = OpUConvert %u32 %id64
    %lid64 = OpLoad %u64 %item
    %lid = OpUConvert %u32 %lid64
    %lane = OpLoad %u32 %lane_id
    %own = OpPtrAccessChain %global %out %id64
";

/// The text before `---` holds declarations and functions, and the rest is the kernel's body.
///
/// It has the work-item's `%id`, `%lid` and `%lane`, and constants such as `%c5`, `%l5` (64 bits)
/// and `%f5` (float). If it defines `%r`, that is stored in `out[id]`, to which `%own` points.
pub fn words(source: &str) -> Vec<u32> {
    let (declarations, body) = source.split_once("---").unwrap_or(("", source));
    let constants: BTreeSet<String> = source.split_whitespace().filter_map(constant).collect();
    let store = if body.contains("%r = ") { "OpStore %own %r" } else { "" };
    let constants = Vec::from_iter(constants).join("\n");
    let text =
        [TYPES, &constants, declarations, START, body, store, "OpReturn\nOpFunctionEnd"].join("\n");
    let sections = [
        "OpExtInstImport",
        "OpMemoryModel",
        "OpEntryPoint",
        "OpExecutionMode",
        "OpString",
        "OpName",
        "OpDecorate",
    ];
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_by_key(|line| {
        sections.iter().position(|op| line.contains(op)).unwrap_or(sections.len())
    });
    let bytes = assemble(&format!("{HEADER}{}", lines.join("\n"))).unwrap();
    Module::parse(&bytes).unwrap().words().to_vec()
}

fn constant(word: &str) -> Option<String> {
    let (ty, number) = [("%c", "%u32"), ("%l", "%u64"), ("%f", "%float")]
        .into_iter()
        .find_map(|(prefix, ty)| Some((ty, word.strip_prefix(prefix)?)))?;
    number.parse::<u64>().ok().map(|number| format!("{word} = OpConstant {ty} {number}"))
}

pub fn build(source: &str) -> Result<Program, String> {
    Program::new(&ENGINE, &words(source))
}

pub fn kernel(source: &str) -> Kernel {
    build(source).unwrap().kernel("k").unwrap()
}

pub struct Heap(pub Vec<Allocation>);

impl Allocations for Heap {
    fn are_small(&self) -> bool {
        true
    }

    fn nearest(&self, address: u64) -> Option<Allocation> {
        let distance = |it: &&Allocation| {
            it.address.saturating_sub(address) + address.saturating_sub(it.address + it.size - 1)
        };
        self.0.iter().min_by_key(distance).copied()
    }
}

pub fn pointer(address: u64) -> Argument {
    Argument::Bytes(address.to_le_bytes().into())
}

/// A launch in which `out` and `in` have an element for each work-item.
pub struct Run {
    pub range: Range,
    pub options: Options,
    pub input: Vec<u32>,
    pub input_is_freed: bool,
    /// What is passed for `in`, given its address.
    pub second: fn(u64) -> Argument,
}

/// The elements between `out` and `in`.
pub const GAP: usize = 64;

impl Run {
    pub fn new(groups: u32, size: u32) -> Self {
        Self::over(Range { group_count: [groups, 1, 1], group_size: [size, 1, 1], offset: [0; 3] })
    }

    pub fn over(range: Range) -> Self {
        let items = range.group_count.iter().chain(&range.group_size).product::<u32>();
        let input = (0..items).map(input).collect();
        Self { range, options: Options::default(), input, input_is_freed: false, second: pointer }
    }

    pub fn launch(&self, kernel: &Kernel) -> Result<Vec<u32>, Box<Finding>> {
        let items = self.input.len();
        let mut memory = [&vec![0; items + GAP][..], &self.input].concat();
        let out = memory.as_mut_ptr() as u64;
        let input = out + 4 * (items + GAP) as u64;
        let allocation = |address, freed| Allocation {
            address,
            size: 4 * items as u64,
            kind: "device",
            freed,
            read_only: false,
            part: false,
        };
        let allocations =
            &Heap(vec![allocation(out, false), allocation(input, self.input_is_freed)]);
        let arguments = &[pointer(out), (self.second)(input)];
        // SAFETY: both allocations lie in `memory`, and no test turns the checks off for a faulty access.
        let outcome = unsafe {
            kernel.launch(&Launch {
                arguments,
                range: self.range,
                allocations,
                options: self.options,
                is_suppressed: &|_| false,
            })
        };
        outcome.failure.map_or(Ok(()), Err)?;
        memory.truncate(items);
        Ok(memory)
    }

    /// Runs with and without checks, as SIMD and as scalar code, and expects one result.
    #[track_caller]
    pub fn expect(mut self, source: &str, expected: impl Fn(u32) -> u32) {
        let kernel = kernel(source);
        let expected: Vec<u32> = (0..self.input.len() as u32).map(expected).collect();
        for checks in [Checks::DEFAULT, Checks::NONE] {
            for is_scalar in [false, true] {
                self.options = Options { checks, is_scalar, ..self.options };
                assert_eq!(self.launch(&kernel).unwrap(), expected, "{:?}\n{source}", self.options);
            }
        }
    }
}

/// The element of `in` at an index: small, unordered and with repeats.
pub fn input(index: u32) -> u32 {
    (index * 37 + 11) % 53
}

/// Defines `%x` as `in[id]`.
pub const LOAD_X: &str = "
    %x_at = OpPtrAccessChain %global %in %id64
    %x = OpLoad %u32 %x_at
";
