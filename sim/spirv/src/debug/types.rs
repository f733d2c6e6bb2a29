//! The types of the source.

use super::records::{DebugInfo, LONGEST_CHAIN, Record, kind};
use crate::Id;

const DECLARED_ONLY: u64 = 1 << 4;
const STATIC_MEMBER: u64 = 1 << 9;
const REFERENCE: u64 = 1 << 11 | 1 << 12;
const ENUM_CLASS: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Float,
    Signed,
    SignedChar,
    Unsigned,
    UnsignedChar,
    Complex,
}

/// An id that leads to no type stands for `void`. Sizes are in bits.
#[derive(Clone, Debug)]
pub enum Type<'a> {
    Basic {
        bits: u64,
        encoding: Encoding,
    },
    Pointer(Id),
    Reference(Id),
    Const(Id),
    Volatile(Id),
    /// A `typedef`, or a qualifier that does not change how a value reads.
    Alias(Id),
    /// A dimension is `None` if it is not constant.
    Array {
        element: Id,
        dimensions: Vec<Option<u64>>,
    },
    Vector {
        element: Id,
        count: u64,
    },
    Enum {
        underlying: Id,
        bits: u64,
        is_class: bool,
        values: Vec<(&'a str, u64)>,
    },
    /// One that is only declared has no size.
    Composite {
        is_union: bool,
        bits: Option<u64>,
        members: Vec<Member<'a>>,
    },
    Function,
    /// One whose values we cannot show.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub name: Option<&'a str>,
    pub ty: Id,
    pub offset: u64,
    /// For a bit field.
    pub width: Option<u64>,
    pub is_base_class: bool,
}

impl DebugInfo {
    /// The id by which a type is known, its name, and the scope that it is declared in.
    pub fn type_name(&self, id: Id) -> Option<(Id, Option<&str>, Option<Id>)> {
        let (id, record) = self.record(id)?;
        match record.kind {
            kind::BASIC => Some((id, self.name(record, 0), None)),
            kind::TYPEDEF | kind::ENUM | kind::COMPOSITE => {
                Some((id, self.name(record, 0), record.operands.get(5).copied()))
            }
            kind::POINTER..=kind::TEMPLATE | kind::SUBRANGE.. => Some((id, None, None)),
            _ => None,
        }
    }

    pub fn type_of(&self, id: Id) -> Type<'_> {
        self.record(id).and_then(|(_, record)| self.known_type(record)).unwrap_or(Type::Opaque)
    }

    fn known_type(&self, record: &Record) -> Option<Type<'_>> {
        use Encoding::*;
        let (&first, rest) = record.operands.split_first()?;
        Some(match record.kind {
            kind::BASIC => {
                let encodings =
                    [Boolean, Float, Signed, SignedChar, Unsigned, UnsignedChar, Complex];
                let encoding = *encodings.get(self.number(record, 2)?.checked_sub(2)? as usize)?;
                Type::Basic { bits: self.size(record, 1)?, encoding }
            }
            kind::POINTER if self.has_flag(record, 2, REFERENCE) => Type::Reference(first),
            kind::POINTER => Type::Pointer(first),
            kind::QUALIFIER => match self.number(record, 1)? {
                0 => Type::Const(first),
                1 => Type::Volatile(first),
                _ => Type::Alias(first),
            },
            kind::TYPEDEF => Type::Alias(*rest.first()?),
            kind::ARRAY => Type::Array { element: first, dimensions: self.dimensions(rest) },
            kind::VECTOR => Type::Vector { element: first, count: self.number(record, 1)? },
            kind::ENUM => {
                let value =
                    |pair: &[u32]| Some((&**self.string(pair[1])?, self.constant(pair[0])?));
                Type::Enum {
                    underlying: *rest.first()?,
                    bits: self.size(record, 6)?,
                    is_class: self.has_flag(record, 7, ENUM_CLASS),
                    values: record.operands.get(8..)?.chunks_exact(2).filter_map(value).collect(),
                }
            }
            kind::COMPOSITE => Type::Composite {
                is_union: self.number(record, 1)? == 2,
                bits: self.size(record, 7).filter(|_| !self.has_flag(record, 8, DECLARED_ONLY)),
                members: record
                    .operands
                    .get(9..)?
                    .iter()
                    .filter_map(|&it| self.member(it))
                    .collect(),
            },
            kind::FUNCTION_TYPE => Type::Function,
            _ => return None,
        })
    }

    /// Khronos's translator follows the counts with as many lower bounds, which are 0 or none.
    fn dimensions(&self, operands: &[Id]) -> Vec<Option<u64>> {
        let subrange = |id| self.record(id).map(|it| it.1).filter(|it| it.kind == kind::SUBRANGE);
        let count = |&id: &Id| subrange(id).map_or(self.constant(id), |range| self.size(range, 2));
        let mut counts: Vec<_> = operands.iter().map(count).collect();
        let is_bound = |&id: &Id| subrange(id).is_none() && count(&id).unwrap_or(0) == 0;
        let half = counts.len() / 2;
        if counts.len().is_multiple_of(2) && operands[half..].iter().all(is_bound) {
            counts.truncate(half);
        }
        counts
    }

    fn member(&self, id: Id) -> Option<Member<'_>> {
        let record = self.record(id)?.1;
        if record.kind == kind::INHERITANCE {
            // Only some writers name the derived class first.
            let at = record.operands.len().checked_sub(4)?;
            let (ty, offset) = (record.operands[at], self.size(record, at + 1)?);
            return Some(Member { name: None, ty, offset, width: None, is_base_class: true });
        }
        // Only OpenCL's set names the parent.
        let at = 5 + usize::from(record.has_literals);
        (record.kind == kind::MEMBER && !self.has_flag(record, at + 2, STATIC_MEMBER))
            .then_some(())?;
        let (ty, offset, bits) =
            (*record.operands.get(1)?, self.size(record, at)?, self.size(record, at + 1)?);
        let is_part = |whole| bits != 0 && (bits < whole || offset % 8 != 0);
        let width = self.scalar_bits(ty).is_some_and(is_part).then_some(bits);
        Some(Member { name: self.name(record, 0), ty, offset, width, is_base_class: false })
    }

    /// The size of a number or an enumeration, under any other name.
    pub fn scalar_bits(&self, mut id: Id) -> Option<u64> {
        for _ in 0..LONGEST_CHAIN {
            let record = self.record(id)?.1;
            match record.kind {
                kind::BASIC => return self.size(record, 1),
                kind::ENUM => return self.size(record, 6),
                kind::QUALIFIER => id = *record.operands.first()?,
                kind::TYPEDEF => id = *record.operands.get(1)?,
                _ => break,
            }
        }
        None
    }
}
