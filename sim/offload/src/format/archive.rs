//! `ar` archives that hold their members: GNU, BSD, Darwin and COFF.

use crate::error::Result;
use crate::limits::READ_COST;
use crate::region::{Region, Tables};
use object::read::archive::ArchiveFile;

pub(crate) const MAGIC: &[u8] = b"!<arch>\n";
pub(crate) const HEADER_SIZE: u64 = 60;

pub(crate) struct Member<'a> {
    pub name: String,
    /// Where its header lies in the archive.
    pub offset: u64,
    pub data: Region<'a>,
}

/// The members of the archive in `region`, which `tables` lends to `object`.
pub(crate) fn members<'a>(
    region: Region<'a>,
    tables: &Tables,
) -> Result<impl Iterator<Item = Result<Member<'a>>>> {
    let mut next = Preamble::read(region)?.end;
    let damaged = move |offset, error| region.error(offset, format!("damaged archive: {error}"));
    let archive = ArchiveFile::parse(tables).map_err(|error| damaged(next, error))?;
    Ok(archive.members().enumerate().map(move |(index, member)| {
        let member = member.map_err(|error| damaged(next, error))?;
        region.charge(READ_COST + member.name().len() as u64)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let (start, len) = member.file_range();
        region.at(&region.origin.in_member(&name, index)).slice(start, len, "the member")?;
        let offset = std::mem::replace(&mut next, (start + len).next_multiple_of(2));
        Ok(Member { name, offset, data: region.skip(start).take(len) })
    }))
}

/// The index and the table of long names. `object` steps over them too, but it neither says where
/// they end nor notices that the file ends inside them.
pub(crate) struct Preamble<'a> {
    pub long_names: Region<'a>,
    pub end: u64,
}

impl<'a> Preamble<'a> {
    pub fn read(archive: Region<'a>) -> Result<Self> {
        let mut preamble = Self { long_names: archive.take(0), end: MAGIC.len() as u64 };
        while preamble.end < archive.len {
            let header = archive.record(preamble.end, HEADER_SIZE, "a member's header")?;
            let start = preamble.end + HEADER_SIZE;
            let size = String::from_utf8_lossy(&header.array::<10>(48)).trim_end().parse::<u64>();
            let is_table = match &header.array(0) {
                [b'/', second, _] => !second.is_ascii_digit(),
                b"#1/" => archive.skip(start).starts_with(b"__.SYMDEF")?,
                _ => header.array(0) == *b"__.SYMDEF",
            };
            let (true, Ok(size)) = (is_table, size) else { break };
            let table = archive.slice(start, size, "the archive's index")?;
            if header.array(0) == *b"//" {
                preamble.long_names = table;
            }
            preamble.end = (start + size).next_multiple_of(2);
        }
        Ok(preamble)
    }
}

/// A file that was cut between two members looks whole, except that its index lists more.
pub(crate) fn check_index(region: Region, tables: &Tables) -> Result<()> {
    // We need no index, so one that cannot be read is no reason to stop.
    let index = ArchiveFile::parse(tables).and_then(|archive| archive.symbols());
    let offsets = index.into_iter().flatten().flatten().map_while(|symbol| symbol.ok());
    match offsets.map(|symbol| symbol.offset().0).max() {
        Some(last) if last >= region.len => {
            Err(region.error(last, "the index lists a member past the end: cut short or damaged"))
        }
        _ => Ok(()),
    }
}
