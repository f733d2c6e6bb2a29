//! `ar` archives: GNU, BSD, Darwin, COFF and thin.

use super::{Label, Walker};
use crate::error::Result;
use crate::image::{self, Entry, Origin, Printable};
use crate::limits::{READ_COST, WORK_PER_BYTE};
use crate::region::{Region, Tables};
use object::read::archive::ArchiveFile;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub(crate) const MAGIC: &[u8] = b"!<arch>\n";
pub(crate) const THIN_MAGIC: &[u8] = b"!<thin>\n";
const HEADER_SIZE: u64 = 60;

pub(crate) struct Member<'a> {
    pub name: String,
    /// The name, as the path that a thin archive means by it.
    path: PathBuf,
    /// Where its header lies in the archive.
    offset: u64,
    /// `None` in a thin archive.
    pub data: Option<Region<'a>>,
}

/// The members of the archive in `region`, which `tables` lends to `object`.
pub(crate) fn members<'a>(
    region: Region<'a>,
    tables: &Tables,
) -> Result<impl Iterator<Item = Result<Member<'a>>>> {
    let mut offset = first_member(region)?;
    let damaged = move |offset, error| region.error(offset, format!("damaged archive: {error}"));
    let archive = ArchiveFile::parse(tables).map_err(|error| damaged(offset, error))?;
    Ok(archive.members().enumerate().map(move |(index, member)| {
        let member = member.map_err(|error| damaged(offset, error))?;
        region.charge(READ_COST + member.name().len() as u64)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let path = OsStr::from_bytes(member.name()).into();
        let mut found = Member { name, path, offset, data: None };
        offset += HEADER_SIZE;
        if !member.is_thin() {
            let (start, len) = member.file_range();
            let origin = inside(region.origin, &found.name, index);
            region.at(&origin).slice(start, len, "the member")?;
            found.data = Some(region.skip(start).take(len));
            offset = (start + len).next_multiple_of(2);
        }
        Ok(found)
    }))
}

/// Steps over the index and the name table. `object` does too, but it neither says where they end
/// nor notices that the file ends inside the index.
fn first_member(archive: Region) -> Result<u64> {
    let mut offset = MAGIC.len() as u64;
    while offset < archive.len {
        let header = archive.record(offset, HEADER_SIZE, "a member's header")?;
        let size = String::from_utf8_lossy(&header.array::<10>(48)).trim_end().parse::<u64>();
        let is_table = match &header.array(0) {
            [b'/', second, _] => !second.is_ascii_digit(),
            b"#1/" => archive.skip(offset + HEADER_SIZE).starts_with(b"__.SYMDEF")?,
            start => start == b"__.",
        };
        let (true, Ok(size)) = (is_table, size) else { break };
        archive.slice(offset + HEADER_SIZE, size, "the archive's index")?;
        offset = (offset + HEADER_SIZE + size).next_multiple_of(2);
    }
    Ok(offset)
}

fn inside(archive: &Origin, name: &str, index: usize) -> Origin {
    let mut origin = archive.clone();
    origin.members.push(image::Member { name: name.to_owned(), index });
    origin
}

impl Walker<'_> {
    pub(super) fn archive(&mut self, region: Region, label: &Label) -> Result<()> {
        let tables = Tables::new(region);
        for (index, member) in members(region, &tables)?.enumerate() {
            let member = member?;
            let origin = inside(region.origin, &member.name, index);
            self.report(region.at(&origin), Entry::Member(origin.clone()))?;
            match member.data {
                Some(data) => self.contents(data.at(&origin), label)?,
                None => self.thin_member(region.at(&origin), &member, label)?,
            }
        }
        Ok(())
    }

    fn thin_member(&mut self, archive: Region, member: &Member, label: &Label) -> Result<()> {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(&member.path)) else {
            return Err(archive.error(member.offset, "a thin archive can only be read from a file"));
        };
        let (file, metadata) = open_regular(&path).map_err(|error| {
            let path = path.to_string_lossy();
            let problem = format!("cannot read the thin member {}: {error}", Printable(&path));
            archive.error(member.offset, problem)
        })?;
        if self.opened.insert((metadata.dev(), metadata.ino())) {
            archive.budget.grant(metadata.len().saturating_mul(WORK_PER_BYTE));
        }
        let outer_folder = std::mem::replace(&mut self.folder, path.parent().map(Path::to_owned));
        let data = Region::of_file(&file, metadata.len(), archive.origin, archive.budget);
        self.contents(data, label)?;
        self.folder = outer_folder;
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
