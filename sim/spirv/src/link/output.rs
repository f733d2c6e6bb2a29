//! The linked module, section by section.

use crate::instruction::{first_word, push_instruction};
use crate::{Id, Op, Version};
use rustc_hash::FxHashMap;

/// The sections, in the order that the specification gives them.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    ExtendedSets,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Aliasing,
    Annotations,
    Globals,
    DebugInfo,
    Declarations,
    Definitions,
    Bridges,
    Trailing,
}

const SECTIONS: usize = Section::Trailing as usize + 1;

pub(super) struct Output {
    pub version: Version,
    sections: [Vec<u32>; SECTIONS],
    next_id: Id,
    /// Instructions of which one copy is enough, by their words with a result id of 0.
    shared: FxHashMap<Box<[u32]>, Id>,
}

impl Output {
    pub fn new(version: Version) -> Self {
        Self { version, sections: Default::default(), next_id: 1, shared: FxHashMap::default() }
    }

    pub fn new_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn section(&mut self, section: Section) -> &mut Vec<u32> {
        &mut self.sections[section as usize]
    }

    pub fn push(&mut self, section: Section, op: Op, operands: &[u32]) {
        push_instruction(self.section(section), op, operands);
    }

    /// The id for `key`, and whether it is new, in which case the caller must define it.
    pub fn share(&mut self, key: &[u32]) -> (Id, bool) {
        if let Some(&id) = self.shared.get(key) {
            return (id, false);
        }
        let id = self.new_id();
        self.shared.insert(key.into(), id);
        (id, true)
    }

    pub fn contains(&self, key: &[u32]) -> bool {
        self.shared.contains_key(key)
    }

    pub fn is_void(&self, type_id: Id) -> bool {
        self.shared.get(&[first_word(Op::TypeVoid, 2), 0][..]) == Some(&type_id)
    }

    /// Makes `key` stand for `id`, unless it already stands for something.
    pub fn register(&mut self, key: &[u32], id: Id) -> bool {
        !self.contains(key) && self.shared.insert(key.into(), id).is_none()
    }

    /// Appends an instruction without a result, unless it is there already.
    pub fn push_once(&mut self, section: Section, words: &[u32]) -> bool {
        let is_new = self.register(words, 0);
        if is_new {
            self.section(section).extend_from_slice(words);
        }
        is_new
    }

    /// The id of a shared instruction. Its result goes at `operands[result]`.
    pub fn push_shared(&mut self, section: Section, op: Op, operands: &[u32], result: usize) -> Id {
        let mut words = Vec::new();
        push_instruction(&mut words, op, operands);
        let (id, is_new) = self.share(&words);
        if is_new {
            words[1 + result] = id;
            self.section(section).extend_from_slice(&words);
        }
        id
    }

    pub fn finish(self) -> Vec<u32> {
        let header = [spirv::MAGIC_NUMBER, self.version.word(), 0, self.next_id, 0];
        let length = self.sections.iter().map(Vec::len).sum::<usize>() + header.len();
        let mut words = Vec::with_capacity(length);
        words.extend(header);
        self.sections.into_iter().for_each(|section| words.extend(section));
        words
    }
}
