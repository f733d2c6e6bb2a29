//! The strings, numbers and records of a module, by their ids.

use crate::grammar::ExtendedSet;
use crate::instruction::string_bytes;
use crate::{Id, Op, literal_string};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const HEADER_WORDS: usize = 5;

/// Longer chains of records are circles.
pub(super) const LONGEST_CHAIN: usize = 256;

/// The numbers of the instructions, which the sets share.
pub(super) mod kind {
    pub const COMPILATION_UNIT: u32 = 1;
    pub const BASIC: u32 = 2;
    pub const POINTER: u32 = 3;
    pub const QUALIFIER: u32 = 4;
    pub const ARRAY: u32 = 5;
    pub const VECTOR: u32 = 6;
    pub const TYPEDEF: u32 = 7;
    pub const FUNCTION_TYPE: u32 = 8;
    pub const ENUM: u32 = 9;
    pub const COMPOSITE: u32 = 10;
    pub const MEMBER: u32 = 11;
    pub const INHERITANCE: u32 = 12;
    pub const TEMPLATE: u32 = 14;
    pub const GLOBAL_VARIABLE: u32 = 18;
    pub const FUNCTION: u32 = 20;
    pub const BLOCK: u32 = 21;
    pub const DISCRIMINATOR: u32 = 22;
    pub const SCOPE: u32 = 23;
    pub const NO_SCOPE: u32 = 24;
    pub const INLINED_AT: u32 = 25;
    pub const LOCAL_VARIABLE: u32 = 26;
    pub const DECLARE: u32 = 28;
    pub const VALUE: u32 = 29;
    pub const OPERATION: u32 = 30;
    pub const EXPRESSION: u32 = 31;
    pub const SOURCE: u32 = 35;
    pub const LINE: u32 = 103;
    pub const NO_LINE: u32 = 104;
    /// Of Intel's version 200.
    pub const SUBRANGE: u32 = 201;
}

pub(super) struct Record {
    pub kind: u32,
    /// The non-semantic sets write numbers as constants, and OpenCL's as literals.
    pub has_literals: bool,
    pub operands: Box<[u32]>,
}

#[derive(Default)]
pub struct DebugInfo {
    strings: FxHashMap<Id, Arc<str>>,
    constants: FxHashMap<Id, u64>,
    pub(super) sets: FxHashMap<Id, ExtendedSet>,
    pub(super) records: FxHashMap<Id, Record>,
    /// The local and the global variables, in the module's order.
    pub(super) variables: Vec<Id>,
    has_lines: bool,
}

impl DebugInfo {
    pub fn read(module: &[u32]) -> Self {
        let (mut info, mut rest) = (Self::default(), module.get(HEADER_WORDS..).unwrap_or(&[]));
        while let Some(first) = rest.first()
            && let Some(([_, operands @ ..], after)) = rest.split_at_checked((first >> 16) as usize)
        {
            Op::from_u32(first & 0xffff).into_iter().for_each(|op| info.add(op, operands));
            rest = after;
        }
        info
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Line, _) => self.has_lines = true,
            (Op::String, &[id, ref text @ ..]) => {
                self.strings.insert(id, literal_string(text).0.into());
            }
            (Op::ExtInstImport, &[id, ref name @ ..]) => {
                self.sets.insert(id, ExtendedSet::named(string_bytes(name)));
            }
            (Op::Constant | Op::ConstantNull, &[_, id, ref bits @ ..]) => {
                let words = bits.iter().take(2).rev();
                self.constants.insert(id, words.fold(0, |all, &it| all << 32 | u64::from(it)));
            }
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[_, id, set, kind, ref rest @ ..]) => {
                let Some(&set) = self.sets.get(&set).filter(|set| set.is_debug()) else { return };
                match kind {
                    kind::LINE => return self.has_lines = true,
                    kind::SCOPE | kind::NO_SCOPE | kind::DECLARE | kind::VALUE => return,
                    kind::LOCAL_VARIABLE | kind::GLOBAL_VARIABLE => self.variables.push(id),
                    _ => {}
                }
                let has_literals = set != ExtendedSet::ShaderDebug;
                self.records.insert(id, Record { kind, has_literals, operands: rest.into() });
            }
            _ => {}
        }
    }

    /// Whether any instruction has a place in the source.
    pub fn has_lines(&self) -> bool {
        self.has_lines
    }

    /// Whether all of the source is OpenCL C.
    pub fn is_opencl_c(&self) -> bool {
        let language = Some(spirv::SourceLanguage::OpenCL_C as u64);
        let mut units = self.records.values().filter(|it| it.kind == kind::COMPILATION_UNIT);
        units.all(|unit| self.number(unit, 3) == language)
    }

    /// A template stands for the type or function that it is made of.
    pub(super) fn record(&self, id: Id) -> Option<(Id, &Record)> {
        let record = self.records.get(&id)?;
        let id = if record.kind == kind::TEMPLATE { *record.operands.first()? } else { id };
        Some((id, self.records.get(&id)?))
    }

    pub(super) fn string(&self, id: Id) -> Option<&Arc<str>> {
        self.strings.get(&id)
    }

    /// An operand that is a string, unless it is empty.
    pub(super) fn name(&self, record: &Record, index: usize) -> Option<&str> {
        Some(&**self.string(*record.operands.get(index)?)?).filter(|name| !name.is_empty())
    }

    pub(super) fn constant(&self, id: Id) -> Option<u64> {
        self.constants.get(&id).copied()
    }

    /// An operand that every set writes as a constant.
    pub(super) fn size(&self, record: &Record, index: usize) -> Option<u64> {
        self.constant(*record.operands.get(index)?)
    }

    /// An operand that OpenCL's set writes as a literal.
    pub(super) fn number(&self, record: &Record, index: usize) -> Option<u64> {
        let word = *record.operands.get(index)?;
        if record.has_literals { Some(word.into()) } else { self.constant(word) }
    }

    pub(super) fn has_flag(&self, record: &Record, index: usize, flag: u64) -> bool {
        self.number(record, index).is_some_and(|flags| flags & flag != 0)
    }
}
