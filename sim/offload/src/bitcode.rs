//! Reads the names in LLVM bitcode, so that listing and selecting it needs no LLVM.
//!
//! Only the module block's own records and the string table are decoded. Every other block has its
//! length in front and is stepped over.

use crate::Symbols;
use crate::error::Result;
use crate::limits::READ_COST;
use crate::region::Region;

const MODULE_BLOCK: u64 = 8;
const STRING_TABLE_BLOCK: u64 = 23;

const TRIPLE_RECORD: u64 = 2;
const VARIABLE_RECORD: u64 = 7;
const FUNCTION_RECORD: u64 = 8;
const ALIAS_RECORD: u64 = 14;

const SPIR_KERNEL_CONVENTION: u64 = 76;
/// Appending, internal, private (three numbers), extern_weak and available_externally.
const UNLINKED_LINKAGES: [u64; 7] = [2, 3, 9, 13, 14, 7, 12];

/// No field that we use lies further into its record.
const KEPT_FIELDS: usize = 256;

pub(crate) struct Bitcode {
    pub triple: String,
    /// The imports include built-ins.
    pub symbols: Symbols,
}

pub(crate) fn read(region: Region) -> Result<Bitcode> {
    let bytes = region.bytes()?;
    let mut stream = Stream { region, bytes: &bytes, bit: 32 };
    let (mut triple, mut globals, mut strings) = (None, Vec::new(), &[][..]);
    while stream.bit + 64 <= bytes.len() * 8 && stream.fixed(2)? == 1 {
        let block = stream.block_header()?;
        match block.id {
            MODULE_BLOCK => stream.records(&block, |fields, _| match *fields {
                [TRIPLE_RECORD, ref text @ ..] => {
                    triple = Some(text.iter().map(|&code| char::from(code as u8)).collect());
                }
                _ => globals.extend(Global::from_record(fields)),
            })?,
            STRING_TABLE_BLOCK => stream.records(&block, |_, blob| strings = blob)?,
            _ => {}
        }
        stream.bit = block.end;
    }

    let triple =
        triple.ok_or_else(|| region.error(0, "the bitcode holds no module for a target"))?;
    let mut symbols = Symbols::default();
    for Global { start, len, role } in globals {
        let name = strings.get(start..).and_then(|rest| rest.get(..len));
        let name = name.ok_or_else(|| region.error(0, "a name is not in the string table"))?;
        region.charge(READ_COST + len as u64)?;
        role(&mut symbols).push(String::from_utf8_lossy(name).into_owned());
    }
    Ok(Bitcode { triple, symbols })
}

/// A linkable name in the string table, and the list that it belongs in.
struct Global {
    start: usize,
    len: usize,
    role: fn(&mut Symbols) -> &mut Vec<String>,
}

impl Global {
    fn from_record(fields: &[u64]) -> Option<Self> {
        let &[code, start, len, _type, third, fourth, linkage, ..] = fields else { return None };
        let defined = match code {
            FUNCTION_RECORD => fourth == 0,
            VARIABLE_RECORD => fourth != 0,
            ALIAS_RECORD => true,
            _ => return None,
        };
        let role: fn(&mut Symbols) -> &mut Vec<String> = match (defined, code, third) {
            (true, FUNCTION_RECORD, SPIR_KERNEL_CONVENTION) => |symbols| &mut symbols.kernels,
            _ if UNLINKED_LINKAGES.contains(&linkage) => return None,
            (true, ..) => |symbols| &mut symbols.exports,
            (false, ..) => |symbols| &mut symbols.imports,
        };
        Some(Self { start: start as usize, len: len as usize, role })
    }
}

struct Block {
    id: u64,
    /// The width of the numbers that start its items.
    width: u64,
    end: usize,
}

/// One operand of an abbreviation.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Char6,
    Blob,
}

struct Stream<'a> {
    region: Region<'a>,
    bytes: &'a [u8],
    bit: usize,
}

impl<'a> Stream<'a> {
    fn damaged(&self, problem: &str) -> crate::Error {
        self.region.error(self.bit as u64 / 8, format!("the bitcode is damaged: {problem}"))
    }

    fn fixed(&mut self, width: u64) -> Result<u64> {
        if width > 32 || self.bit + width as usize > self.bytes.len() * 8 {
            return Err(self.damaged("a field does not fit"));
        }
        let window = self.bytes[self.bit / 8..].iter().take(5).rev();
        let bits = window.fold(0, |bits, &byte| bits << 8 | u64::from(byte)) >> (self.bit % 8);
        self.bit += width as usize;
        Ok(bits & ((1 << width) - 1))
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(width.clamp(2, 32) as usize - 1) {
            let chunk = self.fixed(width)?;
            let more = 1 << width.saturating_sub(1);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        Err(self.damaged("a number is too long"))
    }

    /// A count of things that follow, each at least a bit long.
    fn count(&mut self, width: u64) -> Result<u64> {
        let count = self.variable(width)?;
        if count > (self.bytes.len() * 8 - self.bit) as u64 {
            return Err(self.damaged("a count exceeds what is left"));
        }
        self.region.charge(count * 16)?;
        Ok(count)
    }

    fn block_header(&mut self) -> Result<Block> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        self.bit = self.bit.next_multiple_of(32);
        let words = self.fixed(32)? as usize;
        let end = self.bit + words * 32;
        if end > self.bytes.len() * 8 {
            return Err(self.damaged("a block runs past the end"));
        }
        Ok(Block { id, width, end })
    }

    /// Hands each of the block's own records to `found`: its code and fields, and its blob.
    fn records(&mut self, block: &Block, mut found: impl FnMut(&[u64], &'a [u8])) -> Result<()> {
        let mut abbreviations = Vec::new();
        let mut fields = Vec::new();
        loop {
            fields.clear();
            match self.fixed(block.width)? {
                0 => return Ok(()),
                1 => self.bit = self.block_header()?.end,
                2 => abbreviations.push(self.abbreviation()?),
                3 => {
                    fields.push(self.variable(6)?);
                    self.array(Encoding::Variable(6), &mut fields)?;
                    found(&fields, &[]);
                }
                id => {
                    let known = abbreviations.get(id as usize - 4);
                    let layout = known.ok_or_else(|| self.damaged("an abbreviation is unknown"))?;
                    let blob = self.abbreviated(layout, &mut fields)?;
                    found(&fields, blob);
                }
            }
        }
    }

    fn abbreviation(&mut self) -> Result<Vec<Encoding>> {
        let count = self.count(5)?;
        let operand = |_| {
            if self.fixed(1)? == 1 {
                return Ok(Encoding::Literal(self.variable(8)?));
            }
            match self.fixed(3)? {
                1 => Ok(Encoding::Fixed(self.variable(5)?)),
                2 => Ok(Encoding::Variable(self.variable(5)?)),
                3 => Ok(Encoding::Array),
                4 => Ok(Encoding::Char6),
                5 => Ok(Encoding::Blob),
                _ => Err(self.damaged("an encoding is unknown")),
            }
        };
        (0..count).map(operand).collect()
    }

    fn abbreviated(&mut self, layout: &[Encoding], fields: &mut Vec<u64>) -> Result<&'a [u8]> {
        self.region.charge(layout.len() as u64 * 16)?;
        for (index, &encoding) in layout.iter().enumerate() {
            match (encoding, layout.get(index + 1)) {
                (Encoding::Array, Some(&element)) => {
                    return self.array(element, fields).map(|()| &[][..]);
                }
                (Encoding::Blob, _) => return self.blob(),
                _ => fields.push(self.scalar(encoding)?),
            }
        }
        Ok(&[])
    }

    fn array(&mut self, element: Encoding, fields: &mut Vec<u64>) -> Result<()> {
        for _ in 0..self.count(6)? {
            let field = self.scalar(element)?;
            if fields.len() < KEPT_FIELDS {
                fields.push(field);
            }
        }
        Ok(())
    }

    fn blob(&mut self) -> Result<&'a [u8]> {
        let len = self.variable(6)? as usize;
        let start = self.bit.next_multiple_of(32) / 8;
        let blob = self.bytes.get(start..).and_then(|rest| rest.get(..len));
        let blob = blob.ok_or_else(|| self.damaged("a blob runs past the end"))?;
        self.bit = ((start + len).next_multiple_of(4) * 8).min(self.bytes.len() * 8);
        Ok(blob)
    }

    fn scalar(&mut self, encoding: Encoding) -> Result<u64> {
        const CHAR6: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => Ok(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => Err(self.damaged("an array has no element type")),
        }
    }
}
