//! Thin archives, whose members are other files.
//!
//! Given an ordinary archive, GNU `ar` lists each of its members as `/NAME:OFFSET`. `object` refuses
//! that, so the headers are read here.

use super::{Label, Walker};
use crate::Printable;
use crate::error::Result;
use crate::format::archive::{self, HEADER_SIZE, Preamble};
use crate::limits::WORK_PER_BYTE;
use crate::region::{Region, Tables};
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

struct Reference<'a> {
    index: usize,
    header: Region<'a>,
    /// Relative to the archive's folder.
    path: PathBuf,
    /// Where the member's header lies, if `path` is an archive.
    offset_inside: Option<u64>,
}

impl<'a> Reference<'a> {
    fn read(index: usize, header: Region<'a>, long_names: Region) -> Result<Self> {
        let damaged = || header.error(0, "damaged archive: this is not a member's header");
        let fields = header.record(0, HEADER_SIZE, "a member's header")?;
        if fields.array(58) != object::archive::TERMINATOR {
            return Err(damaged());
        }
        let number = |text: &str| text.parse::<u64>().map_err(|_| damaged());
        let (name, offset_inside) = if let [b'/', digits @ ..] = fields.array::<16>(0) {
            let text = String::from_utf8_lossy(&digits);
            let mut parts = text.trim_end_matches([' ', '/']).split(':');
            let start = number(parts.next().unwrap_or_default())?;
            let name = long_names.skip(start).until(|byte| byte == b'\n')?;
            (name, parts.next().map(number).transpose()?)
        } else {
            (header.take(16).until(|byte| byte == b'/')?, None)
        };
        let name = name.ok_or_else(damaged)?.bytes()?;
        let path = OsStr::from_bytes(name.strip_suffix(b"/").unwrap_or(&name)).into();
        Ok(Self { index, header, path, offset_inside })
    }
}

impl Walker<'_> {
    pub(super) fn thin_archive(&mut self, region: Region, label: &Label) -> Result<()> {
        let Some(folder) = self.folder.clone() else {
            return Err(region.error(0, "a thin archive can only be read from a file"));
        };
        let Preamble { long_names, end } = Preamble::read(region)?;
        let headers = region.skip(end).chunks(HEADER_SIZE).enumerate();
        let references = headers.map(|(index, header)| Reference::read(index, header, long_names));
        let references = references.collect::<Result<Vec<_>>>()?;
        archive::check_index(region, &Tables::new(region))?;

        let in_one_archive = |first: &Reference, second: &Reference| {
            first.path == second.path && first.offset_inside.and(second.offset_inside).is_some()
        };
        for run in references.chunk_by(in_one_archive) {
            self.referenced_file(&folder.join(&run[0].path), run, label)?;
        }
        self.folder = Some(folder);
        Ok(())
    }

    /// Reads one member that is a file, or a run of members of one ordinary archive.
    fn referenced_file(&mut self, path: &Path, run: &[Reference], label: &Label) -> Result<()> {
        let Reference { index, header, .. } = run[0];
        let origin = header.origin.in_member(&run[0].path.to_string_lossy(), index);
        let (file, metadata) = open_regular(path).map_err(|error| {
            let path = path.to_string_lossy();
            let problem = format!("cannot read the thin member {}: {error}", Printable(&path));
            header.at(&origin).error(0, problem)
        })?;
        if self.opened.insert((metadata.dev(), metadata.ino())) {
            header.budget.grant(metadata.len().saturating_mul(WORK_PER_BYTE));
        }
        self.folder = path.parent().map(Path::to_owned);
        let data = Region::of_file(&file, metadata.len(), &origin, header.budget);
        if run[0].offset_inside.is_none() {
            return self.member(data, label);
        }

        let tables = Tables::new(data);
        let members = archive::members(data, &tables)?.map(|member| member.map(|m| (m.offset, m)));
        let members = members.collect::<Result<FxHashMap<_, _>>>()?;
        for reference in run {
            let found = reference.offset_inside.and_then(|offset| members.get(&offset));
            let member = found.ok_or_else(|| {
                reference.header.at(&origin).error(0, "it has changed; make the thin archive again")
            })?;
            let origin = header.origin.in_member(&member.name, reference.index);
            self.member(member.data.at(&origin), label)?;
        }
        Ok(())
    }
}

/// Opening a pipe could block for ever, so look first.
fn open_regular(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((File::open(path)?, metadata))
}
