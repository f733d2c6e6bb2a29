//! The memory of a program's variables, and the addresses that stand for its functions.

use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};
use zesim_contract::context::PAGE;
use zesim_contract::{Object, Symbol, distance, limits};

/// Unused bytes around each variable, so that a stray access hits no neighbour.
const GAP: u64 = 256;
const FUNCTION_SPACING: u64 = 16;

/// The storage of a program-scope variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub address: u64,
    pub size: u64,
}

struct Stored {
    /// Its index in its module.
    index: usize,
    offset: u64,
    object: Arc<Object>,
}

pub struct Storage {
    memory: MmapRaw,
    /// In order of both index and offset.
    variables: Vec<Stored>,
    functions: u64,
}

impl Storage {
    /// Takes the index, description and alignment of each variable. All start as zeros.
    pub fn new(
        functions: usize,
        variables: impl Iterator<Item = (usize, Object, u64)>,
    ) -> Result<Self, String> {
        let mut end = functions as u64 * FUNCTION_SPACING;
        let place = |(index, object, alignment): (usize, Object, u64)| {
            let offset = (end + GAP).next_multiple_of(alignment.clamp(16, PAGE));
            end = offset + object.size;
            let limit = limits::VARIABLE_BYTES;
            let stored = Stored { index, offset, object: Arc::new(object) };
            (end <= limit)
                .then_some(stored)
                .ok_or_else(|| format!("the program's variables take over {limit} bytes"))
        };
        let variables = variables.map(place).collect::<Result<_, _>>()?;
        let memory = MmapOptions::new().len((end + GAP) as usize).map_anon();
        let memory =
            memory.map_err(|cause| format!("no memory for {end} bytes of variables: {cause}"))?;
        Ok(Self { memory: memory.into(), variables, functions: functions as u64 })
    }

    /// Sets up to eight bytes of a variable.
    pub fn write(&self, index: usize, offset: u64, size: u64, bits: u64) {
        let variable = self.variable(index).expect("the variable is stored here");
        assert!(size <= 8 && offset + size <= variable.size);
        // SAFETY: the bytes lie in our mapping, to which no Rust reference exists.
        unsafe {
            ((variable.address + offset) as *mut u8)
                .copy_from(bits.to_le_bytes().as_ptr(), size as usize)
        };
    }

    pub(crate) fn start(&self) -> u64 {
        self.memory.as_ptr() as u64
    }

    pub(crate) fn size(&self) -> u64 {
        self.memory.len() as u64
    }

    pub fn variable(&self, index: usize) -> Option<Variable> {
        let stored =
            &self.variables[self.variables.binary_search_by_key(&index, |it| it.index).ok()?];
        Some(Variable { address: self.start() + stored.offset, size: stored.object.size })
    }

    pub fn address(&self, symbol: Symbol) -> Option<u64> {
        match symbol {
            Symbol::Variable(index) => Some(self.variable(index)?.address),
            Symbol::Function(index) => Some(self.start() + index as u64 * FUNCTION_SPACING),
        }
    }

    /// The variable closest to `address`, and where it starts.
    pub(crate) fn nearest(&self, address: u64) -> Option<(u64, &Arc<Object>)> {
        let after = self.variables.partition_point(|it| self.start() + it.offset <= address);
        let around = self.variables.iter().skip(after.saturating_sub(1)).take(2);
        let placed = around.map(|it| (self.start() + it.offset, &it.object));
        placed.min_by_key(|(start, object)| distance(address, *start, object.size))
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<usize> {
        let offset = address.checked_sub(self.start())?;
        let index = offset / FUNCTION_SPACING;
        (offset.is_multiple_of(FUNCTION_SPACING) && index < self.functions)
            .then_some(index as usize)
    }
}
