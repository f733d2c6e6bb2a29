//! A checked module and the indexes that the reader builds for it.

use crate::id_words::IdWords;
use crate::type_layout::TypeLayout;
use crate::{Id, Instruction, Instructions, Op};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

pub(crate) const HEADER_WORDS: usize = 5;

/// A SPIR-V module that passed the checks of [`Module::parse`].
#[derive(Clone)]
pub struct Module {
    pub(crate) words: Vec<u32>,
    pub(crate) id_words: IdWords,
    /// For each id, the offset of the instruction that defines it, or 0.
    pub(crate) definitions: Vec<u32>,
    pub(crate) functions: Vec<Range<u32>>,
    /// The offsets of the `OpEntryPoint` instructions.
    pub(crate) entry_points: Vec<u32>,
    /// Sorted by target, with decoration groups expanded.
    pub(crate) annotations: Vec<AnnotationEntry>,
    /// In the order of the types' definitions.
    pub(crate) layouts: Vec<TypeLayout>,
    /// The pointer types that `OpTypeForwardPointer` announces, sorted.
    pub(crate) forward_pointers: Vec<Id>,
    pub(crate) names: OnceLock<FxHashMap<Id, u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub(crate) const fn one(minor: u8) -> Self {
        Self { major: 1, minor }
    }

    pub(crate) fn from_word(word: u32) -> Self {
        Self { major: (word >> 16) as u8, minor: (word >> 8) as u8 }
    }

    pub(crate) fn word(self) -> u32 {
        u32::from(self.major) << 16 | u32::from(self.minor) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct AnnotationEntry {
    pub target: Id,
    pub member: Option<u32>,
    pub offset: u32,
}

/// A decoration on an id, or on one member of a structure type.
#[derive(Clone, Copy, Debug)]
pub struct Annotation<'a> {
    /// A [`spirv::Decoration`], or a number that Khronos has not registered.
    pub decoration: u32,
    pub member: Option<u32>,
    pub operands: &'a [u32],
    pub(crate) instruction: Instruction<'a>,
}

/// A function definition or declaration.
#[derive(Clone)]
pub struct Function<'a> {
    pub id: Id,
    /// The `OpFunction`.
    pub header: Instruction<'a>,
    rest: Instructions<'a>,
}

impl<'a> Function<'a> {
    /// Everything from `OpFunction` to `OpFunctionEnd`, both included.
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions { words: self.rest.words, offset: self.header.offset() }
    }

    pub fn parameters(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let head = self.rest.clone().take_while(|instruction| instruction.op() != Op::Label);
        head.filter(|instruction| instruction.op() == Op::FunctionParameter)
    }

    /// From the first label up to, but not including, `OpFunctionEnd`. Empty for a declaration.
    pub fn body(&self) -> Instructions<'a> {
        let end = self.rest.words.len() - 1;
        let label = self.rest.clone().find(|instruction| instruction.op() == Op::Label);
        Instructions { words: &self.rest.words[..end], offset: label.map_or(end, |l| l.offset()) }
    }

    pub fn is_declaration(&self) -> bool {
        self.body().next().is_none()
    }

    /// The function's place in the module's words.
    pub(crate) fn span(&self) -> Range<usize> {
        self.header.offset()..self.rest.words.len()
    }
}

impl Module {
    /// The whole module, header included.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.as_bytes().to_vec()
    }

    pub fn version(&self) -> Version {
        Version::from_word(self.words[1])
    }

    /// One more than the highest id in use, whatever the header claims.
    pub fn id_bound(&self) -> Id {
        self.definitions.len() as Id
    }

    pub fn instructions(&self) -> Instructions<'_> {
        Instructions { words: &self.words, offset: HEADER_WORDS }
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> Instructions<'_> {
        Instructions { words: &self.words[..self.functions_start()], offset: HEADER_WORDS }
    }

    pub(crate) fn functions_start(&self) -> usize {
        self.functions.first().map_or(self.words.len(), |span| span.start as usize)
    }

    /// The globals, and the debug instructions that may stand between and after functions.
    pub(crate) fn outside_functions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let starts = self.functions.iter().map(|span| span.end as usize);
        let ends = self.functions.iter().map(|span| span.start as usize);
        let gaps = std::iter::once(HEADER_WORDS).chain(starts).zip(ends.chain([self.words.len()]));
        gaps.flat_map(|(offset, end)| Instructions { words: &self.words[..end], offset })
    }

    pub fn functions(&self) -> impl ExactSizeIterator<Item = Function<'_>> {
        self.functions.iter().map(|span| self.function_in(span))
    }

    pub fn function(&self, id: Id) -> Option<Function<'_>> {
        let offset = self.definitions.get(id as usize)?;
        let index = self.functions.binary_search_by_key(offset, |span| span.start).ok()?;
        Some(self.function_in(&self.functions[index]))
    }

    fn function_in(&self, span: &Range<u32>) -> Function<'_> {
        let header = self.instruction_at(span.start);
        let rest = Instructions { words: &self.words[..span.end as usize], offset: header.end() };
        Function { id: header.words()[2], header, rest }
    }

    /// The instruction whose result is `id`. Every id that the module uses has one.
    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        let offset = *self.definitions.get(id as usize)?;
        (offset != 0).then(|| self.instruction_at(offset))
    }

    /// The definition of an id that was taken from this module.
    pub(crate) fn defined(&self, id: Id) -> Instruction<'_> {
        self.instruction_at(self.definitions[id as usize])
    }

    pub(crate) fn instruction_at(&self, offset: u32) -> Instruction<'_> {
        Instruction::at(&self.words, offset as usize)
    }

    /// The ids among an instruction's operands, without its result type and result id.
    pub fn operand_ids(&self, instruction: Instruction<'_>) -> impl Iterator<Item = Id> + use<'_> {
        let start = instruction.offset() + instruction.shape.first_operand();
        self.ids_in(start..instruction.end())
    }

    pub(crate) fn ids_in(&self, span: Range<usize>) -> impl Iterator<Item = Id> + use<'_> {
        self.id_words.within(span).map(|offset| self.words[offset])
    }

    /// Whether the word at `offset` in [`Module::words`] is an id.
    pub fn is_id(&self, offset: usize) -> bool {
        self.id_words.contains(offset)
    }

    /// The decorations on `id` and its members, those from decoration groups included.
    pub fn annotations(&self, id: Id) -> impl Iterator<Item = Annotation<'_>> + Clone {
        let first = self.annotations.partition_point(|entry| entry.target < id);
        let entries = self.annotations[first..].iter().take_while(move |entry| entry.target == id);
        entries.map(|entry| self.annotation(entry))
    }

    pub(crate) fn annotation(&self, entry: &AnnotationEntry) -> Annotation<'_> {
        let instruction = self.instruction_at(entry.offset);
        let at = match instruction.op() {
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => 3,
            _ => 2,
        };
        let words = instruction.words();
        let operands = &words[at + 1..];
        Annotation { decoration: words[at], member: entry.member, operands, instruction }
    }

    /// The operands of `decoration`, if `id` itself has it.
    pub fn decoration(&self, id: Id, decoration: spirv::Decoration) -> Option<&[u32]> {
        self.annotations(id)
            .find(|found| found.decoration == decoration as u32 && found.member.is_none())
            .map(|found| found.operands)
    }

    /// The name that `OpName` gives to `id`.
    pub fn debug_name(&self, id: Id) -> Option<Cow<'_, str>> {
        let names = self.names.get_or_init(|| {
            let names = self.globals().filter(|instruction| instruction.op() == Op::Name);
            names.map(|name| (name.operands()[0], name.offset() as u32)).collect()
        });
        Some(self.instruction_at(*names.get(&id)?).string(1))
    }

    pub(crate) fn debug_names(&self) -> impl Iterator<Item = (Id, Cow<'_, str>)> {
        let names = self.globals().filter(|instruction| instruction.op() == Op::Name);
        names.map(|name| (name.operands()[0], name.string(1)))
    }

    /// Whether `id` is defined inside a function, which the function's own id is not.
    pub(crate) fn is_local(&self, id: Id) -> bool {
        let offset = self.definitions[id as usize];
        let after = self.functions.partition_point(|span| span.start < offset);
        after > 0 && offset < self.functions[after - 1].end
    }

    /// Whether `id` is a function or a global variable.
    pub(crate) fn is_linkable(&self, id: Id) -> bool {
        let op = self.defined(id).op();
        op == Op::Function || (crate::grammar::is_variable(op) && !self.is_local(id))
    }

    /// The declared capabilities, as numbers because some real ones are not registered.
    pub fn capabilities(&self) -> impl Iterator<Item = u32> {
        let declared = self.globals().filter(|instruction| instruction.op() == Op::Capability);
        declared.map(|instruction| instruction.operands()[0])
    }

    pub fn extensions(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let declared = self.globals().filter(|instruction| instruction.op() == Op::Extension);
        declared.map(|instruction| instruction.string(0))
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Eq for Module {}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module(SPIR-V {}, {} words)", self.version(), self.words.len())
    }
}
