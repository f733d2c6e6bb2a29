//! SYCL's property sets, and their text form.

use crate::error::Result;
use crate::limits::READ_COST;
use crate::region::Region;
use crate::{Printable, Symbols};
use std::fmt::Write;

pub(crate) const KERNEL_NAMES: &str = "SYCL/kernel names";
const EXPORTS: &str = "SYCL/exported symbols";
const IMPORTS: &str = "SYCL/imported symbols";

/// The alphabet is base64's, but bits are packed lowest first and there is no padding.
const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Property {
    Number(u32),
    /// Without the length that precedes it when stored, and rounded up to whole bytes.
    Bytes(Vec<u8>),
}

impl Property {
    /// A byte array as stored: its length in bits, then the data.
    pub(crate) fn from_stored(stored: &[u8]) -> Option<Self> {
        let (bits, data) = stored.split_first_chunk()?;
        let len = usize::try_from(u64::from_le_bytes(*bits).div_ceil(8)).ok()?;
        Some(Self::Bytes(data.get(..len)?.to_vec()))
    }

    fn parse(text: &str) -> Option<Self> {
        match text.split_once('|')? {
            ("1", number) => number.parse().ok().map(Self::Number),
            ("2", encoded) => Self::from_stored(&decode(encoded.trim_end_matches('='))?),
            _ => None,
        }
    }
}

/// Named sets of named values, in their stored order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PropertySets(pub(crate) Vec<(String, Vec<(String, Property)>)>);

impl PropertySets {
    /// The sets that list an image's kernels, exports and imports.
    pub fn from_symbols(symbols: &Symbols) -> Self {
        let Symbols { kernels, exports, imports } = symbols;
        let sets = [(KERNEL_NAMES, kernels), (EXPORTS, exports), (IMPORTS, imports)];
        let listed = |names: &[String]| {
            names.iter().map(|name| (name.clone(), Property::Number(1))).collect()
        };
        let filled = sets.into_iter().filter(|(_, names)| !names.is_empty());
        Self(filled.map(|(set, names)| (set.to_owned(), listed(names))).collect())
    }

    pub fn symbols(&self) -> Symbols {
        let keys = |set| self.set(set).iter().map(|(key, _)| key.clone()).collect();
        Symbols { kernels: keys(KERNEL_NAMES), exports: keys(EXPORTS), imports: keys(IMPORTS) }
            .tidied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[(String, Property)])> {
        self.0.iter().map(|(name, set)| (name.as_str(), set.as_slice()))
    }

    /// The set called `name`, which is empty if there is none.
    pub fn set(&self, name: &str) -> &[(String, Property)] {
        self.iter().find(|set| set.0 == name).map_or(&[], |set| set.1)
    }

    pub fn get(&self, set: &str, key: &str) -> Option<&Property> {
        self.set(set).iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn insert(&mut self, set: &str, key: &str, value: Property) {
        let index = self.0.iter().position(|(name, _)| name == set).unwrap_or_else(|| {
            self.0.push((set.to_owned(), Vec::new()));
            self.0.len() - 1
        });
        let set = &mut self.0[index].1;
        match set.iter_mut().find(|(name, _)| name == key) {
            Some(old) => old.1 = value,
            None => set.push((key.to_owned(), value)),
        }
    }

    /// A string, which is stored as a byte array.
    pub(crate) fn text(&self, set: &str, key: &str) -> Option<String> {
        match self.get(set, key)? {
            Property::Bytes(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            Property::Number(_) => None,
        }
    }

    pub(crate) fn read(region: Region) -> Result<Self> {
        let mut sets = Self::default();
        let mut offset = 0;
        for stored in region.bytes()?.split(|&byte| byte == b'\n') {
            region.charge(READ_COST)?;
            let line = String::from_utf8_lossy(stored);
            if sets.add_line(line.trim_end_matches(['\r', '\0'])).is_none() {
                let start: String = line.chars().take(60).collect();
                let problem = format!("`{}` is not a property", Printable(&start));
                return Err(region.error(offset, problem));
            }
            offset += stored.len() as u64 + 1;
        }
        Ok(sets)
    }

    fn add_line(&mut self, line: &str) -> Option<()> {
        if let Some(name) = line.strip_prefix('[') {
            self.0.push((name.strip_suffix(']')?.to_owned(), Vec::new()));
        } else if !line.is_empty() {
            let (key, value) = line.split_once('=')?;
            self.0.last_mut()?.1.push((key.to_owned(), Property::parse(value)?));
        }
        Some(())
    }

    pub(crate) fn to_text(&self) -> String {
        let mut text = String::new();
        for (name, set) in self.iter() {
            _ = writeln!(text, "[{name}]");
            for (key, value) in set {
                _ = match value {
                    Property::Number(number) => writeln!(text, "{key}=1|{number}"),
                    Property::Bytes(bytes) => writeln!(text, "{key}=2|{}", encode(&stored(bytes))),
                };
            }
        }
        text
    }
}

fn stored(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u64 * 8).to_le_bytes(), bytes].concat()
}

fn encode(bytes: &[u8]) -> String {
    let group = |group: &[u8]| {
        let bits = group.iter().rev().fold(0, |bits, &byte| bits << 8 | usize::from(byte));
        (0..=group.len()).map(move |index| char::from(ALPHABET[bits >> (6 * index) & 63]))
    };
    bytes.chunks(3).flat_map(group).collect()
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for group in text.as_bytes().chunks(4) {
        let mut bits = 0;
        for character in group.iter().rev() {
            bits = bits << 6 | ALPHABET.iter().position(|known| known == character)?;
        }
        bytes.extend(&bits.to_le_bytes()[..group.len() - 1]);
    }
    Some(bytes)
}
