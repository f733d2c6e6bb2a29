//! The memory of a program's variables, and the addresses that stand for its functions.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use memmap2::{MmapOptions, MmapRaw};
use parking_lot::RwLock;
use spirv::StorageClass;

use crate::error::{Result, ensure, error};
use crate::image::constants::Constant;
use crate::image::types::stored_size;
use crate::image::{self, Id, Image};
use crate::limits;
use crate::program::Loaded;

/// Unused bytes around each variable, so that a stray access hits no neighbour.
const GAP: u64 = 256;
const PAGE: u64 = 4096;
const FUNCTION_SPACING: u64 = 16;

/// Every live program, by the address of its storage.
static PROGRAMS: RwLock<BTreeMap<u64, Weak<Loaded>>> = RwLock::new(BTreeMap::new());

/// The storage of a program-scope variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub address: u64,
    pub size: u64,
}

/// The variable of any live program that holds `address`.
pub fn variable_at(address: u64) -> Option<Variable> {
    let program = program_at(address)?;
    let (variable, _) = program.storage.nearest(address)?;
    (address.wrapping_sub(variable.address) < variable.size).then_some(variable)
}

pub(crate) fn program_at(address: u64) -> Option<Arc<Loaded>> {
    // The lock must be free again by the time that the program can be dropped.
    let candidate = PROGRAMS.read().range(..=address).next_back()?.1.clone();
    candidate.upgrade().filter(|program| address - program.storage.start() < program.storage.size())
}

/// How far `address` is from the bytes of an object: zero inside it.
pub(crate) fn distance(address: u64, start: u64, size: u64) -> u64 {
    if address < start {
        start - address
    } else {
        (address - start).saturating_add(1).saturating_sub(size)
    }
}

/// A pointer in an initialiser.
pub(crate) struct Relocation {
    pub(crate) symbol: Id,
    offset: u64,
    place: u64,
    size: u64,
}

pub(crate) struct Storage {
    memory: MmapRaw,
    /// Each variable that lives here, with its index in the image, in order of both.
    variables: Vec<(Variable, usize)>,
    functions: u64,
    pub(crate) relocations: Vec<Relocation>,
}

/// Whether the program holds the variable, rather than a work-group, a work-item or another program.
fn is_stored(image: &Image, variable: &image::Variable) -> bool {
    variable.class != StorageClass::Workgroup
        && variable.built_in.is_none()
        && !image.is_import(variable.id)
}

impl Storage {
    pub(crate) fn new(image: &Image) -> Result<Self> {
        let functions = image.functions.len() as u64;
        let mut end = functions * FUNCTION_SPACING;
        let mut variables = Vec::new();
        for (index, variable) in image.variables.iter().enumerate() {
            if is_stored(image, variable) {
                let address = (end + GAP).next_multiple_of(variable.alignment.clamp(16, PAGE));
                variables.push((Variable { address, size: variable.size }, index));
                end = address + variable.size;
                let limit = limits::VARIABLE_BYTES;
                ensure!(end <= limit, "the program's variables take over {limit} bytes");
            }
        }
        let memory = MmapOptions::new().len((end + GAP) as usize).map_anon();
        let memory =
            memory.map_err(|cause| error!("no memory for {end} bytes of variables: {cause}"))?;
        let mut storage = Self { memory: memory.into(), variables, functions, relocations: vec![] };
        let start = storage.start();
        storage.variables.iter_mut().for_each(|(variable, _)| variable.address += start);
        storage.initialise(image)?;
        Ok(storage)
    }

    fn initialise(&mut self, image: &Image) -> Result<()> {
        let mut relocations = Vec::new();
        let mut scalars = 0;
        for &(stored, index) in &self.variables {
            let variable = &image.variables[index];
            let Some(initialiser) = variable.initialiser else { continue };
            let value = image.constant(initialiser)?.1;
            image.visit_scalars(
                variable.content,
                &value,
                stored.address,
                &mut |scalar, value, place| {
                    scalars += 1;
                    ensure!(
                        scalars <= limits::INITIALISED_SCALARS,
                        "the initialisers are too large"
                    );
                    let size = stored_size(scalar);
                    match *value {
                        Constant::Address { symbol, offset } => {
                            relocations.push(Relocation { symbol, offset, place, size });
                        }
                        Constant::Bits(bits) => self.write(place, bits, size),
                        _ => {}
                    }
                    Ok(())
                },
            )?;
        }
        self.relocations = relocations;
        Ok(())
    }

    fn write(&self, place: u64, bits: u64, size: u64) {
        assert!(size <= 8 && place >= self.start() && place + size <= self.start() + self.size());
        // SAFETY: the bytes lie in our mapping, to which no Rust reference exists.
        unsafe { (place as *mut u8).copy_from(bits.to_le_bytes().as_ptr(), size as usize) };
    }

    pub(crate) fn relocate(&self, relocation: &Relocation, address: u64) {
        self.write(relocation.place, address.wrapping_add(relocation.offset), relocation.size);
    }

    pub(crate) fn register(&self, program: Weak<Loaded>) {
        PROGRAMS.write().insert(self.start(), program);
    }

    fn start(&self) -> u64 {
        self.memory.as_ptr() as u64
    }

    fn size(&self) -> u64 {
        self.memory.len() as u64
    }

    pub(crate) fn variable(&self, index: usize) -> Option<Variable> {
        let position = self.variables.binary_search_by_key(&index, |&(_, index)| index).ok()?;
        Some(self.variables[position].0)
    }

    /// The variable closest to `address`, with its index in the image.
    pub(crate) fn nearest(&self, address: u64) -> Option<(Variable, usize)> {
        let after = self.variables.partition_point(|(variable, _)| variable.address <= address);
        let around = self.variables.iter().skip(after.saturating_sub(1)).take(2);
        around
            .min_by_key(|(variable, _)| distance(address, variable.address, variable.size))
            .copied()
    }

    pub(crate) fn function_address(&self, index: usize) -> u64 {
        self.start() + index as u64 * FUNCTION_SPACING
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<usize> {
        let offset = address.checked_sub(self.start())?;
        let index = offset / FUNCTION_SPACING;
        (offset.is_multiple_of(FUNCTION_SPACING) && index < self.functions)
            .then_some(index as usize)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        PROGRAMS.write().remove(&self.start());
    }
}
