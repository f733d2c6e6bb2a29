//! Compares and describes types that belong to different modules.

use crate::grammar::{self, Class};
use crate::{Id, Instruction, Module, Op};
use rustc_hash::{FxHashSet, FxHasher};
use spirv::{Decoration, StorageClass};
use std::hash::Hasher;
use std::ops::Range;

/// A type, or a constant inside one, in its module.
#[derive(Clone, Copy)]
pub(super) struct Type<'a> {
    pub module: &'a Module,
    pub id: Id,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    /// The same structure all the way down.
    Identical,
    /// Values have the same bytes: what pointers point at does not matter.
    SameLayout,
}

impl Module {
    /// The words of a global instruction and of the instructions that continue it.
    pub(super) fn extent(&self, instruction: Instruction) -> Range<usize> {
        let mut end = instruction.end();
        while end < self.words.len()
            && grammar::is_continuation(self.instruction_at(end as u32).op())
        {
            end = self.instruction_at(end as u32).end();
        }
        instruction.offset()..end
    }
}

impl<'a> Type<'a> {
    pub fn definition(self) -> Instruction<'a> {
        self.module.defined(self.id)
    }

    pub fn with(self, id: Id) -> Self {
        Self { id, ..self }
    }

    /// The storage class, if this is a pointer type.
    pub fn storage_class(self) -> Option<u32> {
        let definition = self.definition();
        matches!(definition.op(), Op::TypePointer | Op::TypeUntypedPointerKHR)
            .then(|| definition.operands()[0])
    }

    pub fn pointee(self) -> Option<Self> {
        let definition = self.definition();
        (definition.op() == Op::TypePointer).then(|| self.with(definition.operands()[1]))
    }

    pub fn size(self) -> Option<u64> {
        self.module.size_of(self.id)
    }

    /// Recursive types are alike if no walk through them finds a difference.
    pub fn is_like(self, other: Self, likeness: Likeness) -> bool {
        let mut assumed = FxHashSet::default();
        let mut pending = Vec::new();
        let mut next = Some((self.id, other.id));
        while let Some((left, right)) = next {
            let defer = |pair| pending.extend(assumed.insert(pair).then_some(pair));
            if !self.with(left).is_like_on_top(other.with(right), likeness, defer) {
                return false;
            }
            next = pending.pop();
        }
        true
    }

    /// Compares one level, and hands the pairs of parts to `defer`.
    fn is_like_on_top(
        self,
        other: Self,
        likeness: Likeness,
        mut defer: impl FnMut((Id, Id)),
    ) -> bool {
        let (left, right) = (self.definition(), other.definition());
        if likeness == Likeness::SameLayout {
            if let Some(class) = self.storage_class() {
                return other.storage_class() == Some(class);
            }
            if let Some(length) = self.module.integer_value(self.id) {
                return other.module.integer_value(other.id) == Some(length);
            }
        }
        let (ours, theirs) = (self.module.extent(left), other.module.extent(right));
        if !matches!(left.shape.class, Class::Type | Class::Constant)
            || ours.len() != theirs.len()
            || !self.is_decorated_like(other, likeness)
        {
            return false;
        }
        let result = left.offset() + left.shape.first_operand() - 1;
        ours.zip(theirs).all(|(ours, theirs)| {
            let pair = (self.module.words[ours], other.module.words[theirs]);
            match (self.module.is_id(ours), other.module.is_id(theirs)) {
                (true, true) if ours == result => true,
                (true, true) => {
                    defer(pair);
                    true
                }
                (ours, theirs) => ours == theirs && pair.0 == pair.1,
            }
        })
    }

    fn is_decorated_like(self, other: Self, likeness: Likeness) -> bool {
        let decorations = |of: Self| {
            let all = of.module.annotations(of.id).map(|a| (a.decoration, a.member, a.operands));
            all.filter(move |found| {
                likeness == Likeness::Identical || found.0 == Decoration::CPacked as u32
            })
        };
        decorations(self).eq(decorations(other))
    }

    /// A hash of the first few levels, equal for identical types.
    pub fn fingerprint(self) -> u64 {
        let mut hasher = FxHasher::default();
        self.hash_levels(4, &mut hasher);
        hasher.finish()
    }

    fn hash_levels(self, levels: u32, hasher: &mut FxHasher) {
        let definition = self.definition();
        hasher.write_u32(definition.words()[0]);
        if matches!(definition.op(), Op::TypeInt | Op::TypeFloat | Op::TypePointer | Op::Constant) {
            hasher.write_u32(definition.operands()[0]);
        }
        for part in self.module.operand_ids(definition).take(if levels > 0 { 6 } else { 0 }) {
            self.with(part).hash_levels(levels - 1, hasher);
        }
    }

    /// The type in a notation like OpenCL C's, cut short where it is deep or wide.
    pub fn describe(self) -> String {
        self.describe_levels(5)
    }

    fn describe_levels(self, levels: u32) -> String {
        let definition = self.definition();
        let operands = definition.operands();
        let part =
            |id| if levels == 0 { "...".into() } else { self.with(id).describe_levels(levels - 1) };
        let list = |ids: &[Id], most: usize| {
            let cut = (ids.len() > most).then(|| "...".to_owned());
            ids.iter().take(most).map(|&id| part(id)).chain(cut).collect::<Vec<_>>().join(", ")
        };
        match definition.op() {
            Op::TypeVoid => "void".to_owned(),
            Op::TypeBool => "bool".to_owned(),
            Op::TypeInt => format!("i{}", operands[0]),
            Op::TypeFloat => format!("f{}", operands[0]),
            Op::TypeVector => format!("{}x{}", part(operands[0]), operands[1]),
            Op::TypeArray => {
                let length = self.module.integer_value(operands[1]).map(|n| n.to_string());
                format!("{}[{}]", part(operands[0]), length.unwrap_or_default())
            }
            Op::TypeStruct => {
                let packed = self.module.decoration(self.id, Decoration::CPacked);
                format!("{}{{{}}}", packed.map_or("", |_| "packed "), list(operands, 8))
            }
            Op::TypePointer => format!("{} {}*", address_space(operands[0]), part(operands[1])),
            Op::TypeUntypedPointerKHR => format!("{} void*", address_space(operands[0])),
            Op::TypeFunction => {
                let most = if levels == 5 { 64 } else { 4 };
                format!("{} ({})", part(operands[0]), list(&operands[1..], most))
            }
            _ => definition.name().trim_start_matches("Type").to_owned(),
        }
    }
}

pub(super) fn address_space(storage_class: u32) -> String {
    match StorageClass::from_u32(storage_class) {
        Some(StorageClass::CrossWorkgroup) => "global".to_owned(),
        Some(StorageClass::Workgroup) => "local".to_owned(),
        Some(StorageClass::UniformConstant) => "constant".to_owned(),
        Some(StorageClass::Function) => "private".to_owned(),
        Some(StorageClass::Generic) => "generic".to_owned(),
        Some(other) => format!("{other:?}"),
        None => format!("addrspace({storage_class})"),
    }
}
