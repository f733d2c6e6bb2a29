//! The program's memory, by address.

use std::collections::BTreeMap;
use std::ops::Range;
use zesim_control::journal::{CallId, Memory};

#[derive(Default)]
pub struct Allocations(BTreeMap<u64, (u64, Memory)>);

impl Allocations {
    pub fn add(&mut self, address: u64, size: u64, memory: Memory) {
        self.0.insert(address, (size, memory));
    }

    pub fn remove(&mut self, address: u64) {
        self.0.remove(&address);
    }

    pub fn remove_within(&mut self, range: Range<u64>) {
        self.0.extract_if(range, |_, _| true).for_each(drop);
    }

    pub fn remove_variables(&mut self, of: CallId) {
        self.0.retain(|_, (_, it)| !matches!(it, Memory::Variable { module, .. } if *module == of));
    }

    pub fn has(&self, address: u64, size: u64) -> bool {
        self.0.get(&address).is_some_and(|found| found.0 == size)
    }

    pub fn get(&self, address: u64) -> &(u64, Memory) {
        &self.0[&address]
    }

    /// A kernel may use these without being given them.
    pub fn variables(&self) -> impl Iterator<Item = u64> {
        let variables = self.0.iter().filter(|(_, (_, it))| matches!(it, Memory::Variable { .. }));
        variables.map(|(&address, _)| address)
    }

    /// The start of each allocation that a word of `bytes` points into, or just past.
    pub fn pointed_at(&self, bytes: &[u8]) -> Vec<u64> {
        let lowest = self.0.keys().next().copied().unwrap_or(u64::MAX);
        let highest = self.0.last_key_value().map_or(0, |(start, (size, _))| start + size);
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word));
        let holder = |word| {
            let (&start, (size, _)) = self.0.range(..=word).next_back()?;
            (word - start <= *size).then_some(start)
        };
        words.filter(|word| (lowest..=highest).contains(word)).filter_map(holder).collect()
    }
}
