//! The one compilation unit of an artifact, while it is being written.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, UnitEntryId,
};
use gimli::{DwAt, DwTag, LineEncoding, constants::*};
use rustc_hash::FxHashMap;
use zesim_spirv::Id;

use crate::subject::{ENCODING, Subject};

/// An id, and the index of its module.
pub(crate) type Key = (usize, Id);

pub(crate) struct Unit<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) dwarf: DwarfUnit,
    /// Of types, namespaces and functions.
    pub(crate) entries: FxHashMap<Key, UnitEntryId>,
    /// Types whose entries have only their names so far.
    pub(crate) unfinished: Vec<Key>,
}

impl<'a> Unit<'a> {
    pub(crate) fn new(subject: &'a Subject<'a>) -> Self {
        let name = "<device code>";
        let [folder, file] = [".", name].map(|it| LineString::String(it.into()));
        let mut dwarf = DwarfUnit::new(ENCODING);
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, LineEncoding::default(), folder, None, file, None);
        let mut unit =
            Self { subject, dwarf, entries: FxHashMap::default(), unfinished: Vec::new() };
        let is_c = subject.modules.iter().all(|info| info.is_opencl_c());
        let (root, language) =
            (unit.root(), if is_c { DW_LANG_OpenCL } else { DW_LANG_C_plus_plus });
        unit.set_text(root, DW_AT_producer, "zesim");
        unit.set_text(root, DW_AT_name, name);
        unit.set(root, DW_AT_language, AttributeValue::Language(language));
        unit.set_extent(root, 0..(subject.addresses.end - subject.addresses.start) as usize);
        unit
    }

    pub(crate) fn root(&self) -> UnitEntryId {
        self.dwarf.unit.root()
    }

    pub(crate) fn add(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        name: Option<&str>,
    ) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        name.inspect(|name| self.set_text(entry, DW_AT_name, name));
        entry
    }

    pub(crate) fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub(crate) fn set_text(&mut self, entry: UnitEntryId, attribute: DwAt, text: &str) {
        self.set(entry, attribute, AttributeValue::String(text.into()));
    }

    pub(crate) fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: u64) {
        self.set(entry, attribute, AttributeValue::Udata(number));
    }

    pub(crate) fn set_flag(&mut self, entry: UnitEntryId, attribute: DwAt, holds: bool) {
        if holds {
            self.set(entry, attribute, AttributeValue::FlagPresent);
        }
    }

    pub(crate) fn set_extent(&mut self, entry: UnitEntryId, offsets: std::ops::Range<usize>) {
        let start = Address::Constant(self.subject.address(offsets.start));
        self.set(entry, DW_AT_low_pc, AttributeValue::Address(start));
        self.set_number(entry, DW_AT_high_pc, offsets.len() as u64);
    }

    /// `attributes` are those for the file and for the line.
    pub(crate) fn set_line(
        &mut self,
        entry: UnitEntryId,
        attributes: [DwAt; 2],
        line: (&str, u64),
    ) {
        let file = self.file(line.0);
        self.set(entry, attributes[0], AttributeValue::FileIndex(Some(file)));
        self.set_number(entry, attributes[1], line.1);
    }

    pub(crate) fn file(&mut self, path: &str) -> FileId {
        let (lines, path) =
            (&mut self.dwarf.unit.line_program, if path.is_empty() { "?" } else { path });
        lines.add_file(LineString::String(path.into()), lines.default_directory(), None)
    }
}
