//! The entries that describe no code: types, namespaces, and functions as the source declares them.

use gimli::constants::*;
use gimli::write::{AttributeValue, UnitEntryId};
use zesim_spirv::debug::{Encoding, Member, Scope, Subprogram, Type};
use zesim_spirv::{Id, demangle};

use crate::unit::{Key, Unit};

/// Scopes that nest more deeply go round in a circle.
const DEPTH: usize = 64;

impl Unit<'_> {
    /// The entry under which something of this scope is declared.
    pub(crate) fn home(&mut self, module: usize, scope: Option<Id>) -> UnitEntryId {
        self.nested_home(module, scope, 0)
    }

    fn nested_home(&mut self, module: usize, scope: Option<Id>, depth: usize) -> UnitEntryId {
        let scope = scope.filter(|_| depth < DEPTH);
        match scope.and_then(|id| self.subject.modules[module].scope(id)) {
            Some((id, _))
                if let Some(&entry) = self.entries.get(&(module, id))
                    && self.dwarf.unit.get(entry).tag() != DW_TAG_subprogram =>
            {
                entry
            }
            Some((id, Scope::Namespace { name, parent })) => {
                let parent = self.nested_home(module, parent, depth + 1);
                let entry = self.add(parent, DW_TAG_namespace, name);
                self.entries.insert((module, id), entry);
                entry
            }
            Some((id, Scope::Class)) => {
                self.type_entry((module, id), depth + 1).unwrap_or(self.root())
            }
            _ => self.root(),
        }
    }

    pub(crate) fn function(&mut self, key: Key, function: Subprogram<'_>) -> UnitEntryId {
        if let Some(&entry) = self.entries.get(&key) {
            return entry;
        }
        let home = self.home(key.0, function.parent);
        let entry = self.add(home, DW_TAG_subprogram, Some(&demangle(function.name)));
        function.linkage_name.inspect(|name| self.set_text(entry, DW_AT_linkage_name, name));
        if let Some((file, line)) = function.line {
            self.set_line(entry, [DW_AT_decl_file, DW_AT_decl_line], (file, line));
        }
        self.set(entry, DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
        self.entries.insert(key, entry);
        entry
    }

    pub(crate) fn set_type(&mut self, entry: UnitEntryId, key: Key) {
        if let Some(ty) = self.type_entry(key, 0) {
            self.set(entry, DW_AT_type, AttributeValue::UnitRef(ty));
        }
    }

    /// `None` for `void`. Types may hold each other, so the entry is filled in later.
    fn type_entry(&mut self, (module, mut id): Key, depth: usize) -> Option<UnitEntryId> {
        let info = self.subject.modules[module];
        for _ in 0..DEPTH {
            match (info.type_name(id)?.1, self.entries.contains_key(&(module, id))) {
                (None, false) if let Type::Alias(inner) = info.type_of(id) => id = inner,
                _ => break,
            }
        }
        let (id, name, parent) = info.type_name(id)?;
        let home = self.nested_home(module, parent, depth);
        if let Some(&entry) = self.entries.get(&(module, id)) {
            return Some(entry);
        }
        let tag = match info.type_of(id) {
            Type::Basic { .. } => DW_TAG_base_type,
            Type::Pointer(_) => DW_TAG_pointer_type,
            Type::Reference(_) => DW_TAG_reference_type,
            Type::Const(_) => DW_TAG_const_type,
            Type::Volatile(_) => DW_TAG_volatile_type,
            Type::Alias(_) => DW_TAG_typedef,
            Type::Array { .. } | Type::Vector { .. } => DW_TAG_array_type,
            Type::Enum { .. } => DW_TAG_enumeration_type,
            Type::Composite { is_union: true, .. } => DW_TAG_union_type,
            Type::Composite { .. } => DW_TAG_structure_type,
            Type::Function => DW_TAG_subroutine_type,
            Type::Opaque => DW_TAG_unspecified_type,
        };
        let entry = self.add(home, tag, name);
        self.entries.insert((module, id), entry);
        self.unfinished.push((module, id));
        Some(entry)
    }

    pub(crate) fn finish_types(&mut self) {
        while let Some((module, id)) = self.unfinished.pop() {
            let entry = self.entries[&(module, id)];
            self.fill(entry, module, self.subject.modules[module].type_of(id));
        }
    }

    fn fill(&mut self, entry: UnitEntryId, module: usize, ty: Type<'_>) {
        match ty {
            Type::Basic { bits, encoding } => self.set_basic(entry, bits.div_ceil(8), encoding),
            Type::Pointer(inner)
            | Type::Reference(inner)
            | Type::Const(inner)
            | Type::Volatile(inner)
            | Type::Alias(inner) => self.set_type(entry, (module, inner)),
            Type::Array { element, dimensions } => {
                self.set_type(entry, (module, element));
                dimensions.into_iter().for_each(|count| self.add_dimension(entry, count));
            }
            Type::Vector { element, count } => {
                self.set_type(entry, (module, element));
                self.set_flag(entry, DW_AT_GNU_vector, true);
                self.add_dimension(entry, Some(count));
                // Three components take the room of four.
                if let (3, Some(bits)) = (count, self.subject.modules[module].scalar_bits(element))
                {
                    self.set_number(entry, DW_AT_byte_size, bits / 8 * 4);
                }
            }
            Type::Enum { underlying, bits, is_class, values } => {
                self.set_type(entry, (module, underlying));
                self.set_number(entry, DW_AT_byte_size, bits.div_ceil(8));
                self.set_flag(entry, DW_AT_enum_class, is_class);
                for (name, value) in values {
                    let enumerator = self.add(entry, DW_TAG_enumerator, Some(name));
                    self.set(enumerator, DW_AT_const_value, AttributeValue::Sdata(value as i64));
                }
            }
            Type::Composite { bits, members, .. } => {
                self.set_flag(entry, DW_AT_declaration, bits.is_none());
                bits.inspect(|bits| self.set_number(entry, DW_AT_byte_size, bits.div_ceil(8)));
                members.into_iter().for_each(|member| self.add_member(entry, module, member));
            }
            Type::Function | Type::Opaque => {}
        }
    }

    pub(crate) fn set_basic(&mut self, entry: UnitEntryId, bytes: u64, encoding: Encoding) {
        let encoding = match encoding {
            Encoding::Boolean => DW_ATE_boolean,
            Encoding::Float => DW_ATE_float,
            Encoding::Signed => DW_ATE_signed,
            Encoding::SignedChar => DW_ATE_signed_char,
            Encoding::Unsigned => DW_ATE_unsigned,
            Encoding::UnsignedChar => DW_ATE_unsigned_char,
            Encoding::Complex => DW_ATE_complex_float,
        };
        self.set(entry, DW_AT_encoding, AttributeValue::Encoding(encoding));
        self.set_number(entry, DW_AT_byte_size, bytes);
    }

    pub(crate) fn add_dimension(&mut self, array: UnitEntryId, count: Option<u64>) {
        let range = self.add(array, DW_TAG_subrange_type, None);
        // The translator writes -1 for an array of unknown size.
        if let Some(count) = count.filter(|&count| count.cast_signed() >= 0) {
            self.set_number(range, DW_AT_count, count);
        }
    }

    fn add_member(&mut self, owner: UnitEntryId, module: usize, member: Member<'_>) {
        let tag = if member.is_base_class { DW_TAG_inheritance } else { DW_TAG_member };
        let entry = self.add(owner, tag, member.name);
        self.set_type(entry, (module, member.ty));
        match member.width {
            Some(width) => {
                self.set_number(entry, DW_AT_bit_size, width);
                self.set_number(entry, DW_AT_data_bit_offset, member.offset);
            }
            None => self.set_number(entry, DW_AT_data_member_location, member.offset / 8),
        }
    }
}
