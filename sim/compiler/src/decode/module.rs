//! What decoding keeps of a module.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, StorageClass};
use zesim_contract::{FloatMode, Interface};
use zesim_spirv::debug::DebugInfo;

use super::constants::Constant;
use super::decorations::Decorations;
use super::instruction::{Id, Instruction};
use super::types::Types;
use super::walks::Walks;
use crate::ops::Import;

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) id: Id,
    pub(crate) result: Id,
    /// Each parameter's type and id.
    pub(crate) parameters: Vec<(Id, Id)>,
    /// The first block. A declaration has none.
    pub(crate) entry: Option<Id>,
    /// Where each block's instructions start.
    pub(crate) blocks: FxHashMap<Id, usize>,
    pub(crate) callees: Vec<Id>,
    /// For each `invoke_simd`, the import and the operand that names the function to run.
    pub(super) invocations: Vec<(Id, Id)>,
    /// The sub-group size for which its own instructions are made.
    pub(super) implied_lanes: Option<u32>,
    /// The built-in that a declaration stands for.
    pub(crate) built_in: Option<Import>,
    pub(crate) instructions: usize,
    pub(crate) returns: usize,
    pub(crate) call_sites: usize,
    /// Its own barriers and group operations.
    pub(crate) group_operations: usize,
    pub(crate) has_atomics: bool,
    pub(crate) calls_pointer: bool,
    /// Whether the compiler may refuse one of its instructions.
    pub(super) is_doubtful: bool,
    pub(crate) avoid_inlining: bool,
    pub(super) walks: OnceLock<Walks>,
}

impl Function {
    /// `words` are those of its module.
    pub(super) fn body<'a>(
        &self,
        words: &'a [u32],
    ) -> impl Iterator<Item = Instruction<'a>> + Clone {
        let mut position = self.entry.map_or(words.len(), |it| self.blocks[&it]);
        let all = std::iter::from_fn(move || Instruction::read(words, &mut position).ok());
        all.take_while(|it| it.op != spirv::Op::FunctionEnd)
    }

    pub(crate) fn walks(&self, words: &[u32]) -> &Walks {
        self.walks.get_or_init(|| Walks::of(self.body(words)))
    }
}

#[derive(Default)]
pub struct EntryPoint {
    pub name: String,
    /// The index of its function.
    pub function: usize,
    pub interface: Interface,
    pub group_size: Option<[u32; 3]>,
    pub sub_group_size: Option<u32>,
    pub sub_group_count: Option<u32>,
    pub float_mode: FloatMode,
    pub is_esimd: bool,
    /// What ESIMD's `slm_init` and `slm_allocator` take.
    pub(crate) reserved_local_bytes: u32,
    pub(super) is_indifferent: OnceLock<bool>,
}

pub(crate) enum Global {
    /// With its type.
    Constant(Id, Constant),
    Variable(usize),
    Function(usize),
}

/// A variable of any storage class, at module or function scope.
pub(crate) struct Variable {
    pub(crate) id: Id,
    /// The type of the pointer.
    pub(crate) ty: Id,
    pub(crate) content: Id,
    pub(crate) class: StorageClass,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) initialiser: Option<Id>,
    pub(crate) built_in: Option<BuiltIn>,
}

pub(crate) enum InstructionSet {
    OpenCl,
    /// Debug information, or anything else that computes nothing.
    NonSemantic,
    Unknown(String),
}

impl InstructionSet {
    pub(super) fn named(name: String) -> Self {
        match name.as_str() {
            "OpenCL.std" => Self::OpenCl,
            "OpenCL.DebugInfo.100" | "SPIRV.debug" | "DebugInfo" => Self::NonSemantic,
            _ if name.starts_with("NonSemantic.") => Self::NonSemantic,
            _ => Self::Unknown(name),
        }
    }
}

#[derive(Default)]
pub struct Decoded {
    pub(crate) words: Vec<u32>,
    pub(crate) types: Types,
    pub(crate) decorations: Decorations,
    pub(super) debug: OnceLock<DebugInfo>,
    pub(crate) sets: FxHashMap<Id, InstructionSet>,
    /// The constants that are `OpUndef`.
    pub(crate) undefined: rustc_hash::FxHashSet<Id>,
    pub(crate) globals: FxHashMap<Id, Global>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) functions: Vec<Function>,
    pub(crate) kernels: Vec<EntryPoint>,
    pub(crate) kernel_names: FxHashMap<String, usize>,
    /// Every id with a linkage name. A definition hides an import of the same name.
    pub(crate) symbols: FxHashMap<String, Id>,
    /// The variables that stand for built-ins which we lack.
    pub(crate) lacking_built_ins: Vec<Id>,
    /// The functions whose address is taken.
    pub(super) pointed_to: Vec<Id>,
    /// Where each `OpName` is.
    pub(super) names: FxHashMap<Id, usize>,
    /// Whether it comes from SYCL or other C++, and not from OpenCL C alone.
    pub(crate) is_from_cpp: bool,
}
