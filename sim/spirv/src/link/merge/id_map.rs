//! From the ids of the inputs to those of the output.

use crate::Id;
use crate::link::{LinkInput, Place};

/// An output id, or none yet, with a few facts about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping(u32);

const ID: u32 = (1 << 28) - 1;
/// The output's instruction was copied from this one, and not from another like it.
const ORIGINAL: u32 = 1 << 28;
/// It is a function or a variable, or leads to one.
const IN_GRAPH: u32 = 1 << 29;
/// It is a variable that is not written yet.
const UNFINISHED: u32 = 1 << 30;
/// The input decorates it. Known before there is an id.
const DECORATED: u32 = 1 << 31;

impl Mapping {
    pub fn original(id: Id) -> Self {
        Self(id | ORIGINAL)
    }

    pub fn shared(id: Id) -> Self {
        Self(id)
    }

    pub fn in_graph_if(self, condition: bool) -> Self {
        Self(self.0 | if condition { IN_GRAPH } else { 0 })
    }

    pub fn unfinished_if(self, condition: bool) -> Self {
        Self(self.0 & !UNFINISHED | if condition { UNFINISHED } else { 0 })
    }

    pub fn id(self) -> Id {
        self.0 & ID
    }

    pub fn is_mapped(self) -> bool {
        self.id() != 0
    }

    pub fn is_original(self) -> bool {
        self.0 & ORIGINAL != 0
    }

    pub fn is_in_graph(self) -> bool {
        self.0 & IN_GRAPH != 0
    }

    pub fn is_unfinished(self) -> bool {
        self.0 & UNFINISHED != 0
    }

    pub fn is_decorated(self) -> bool {
        self.0 & DECORATED != 0
    }
}

pub(super) struct IdMap {
    /// Where each input's ids start in `mappings`.
    starts: Vec<usize>,
    mappings: Vec<u32>,
}

impl IdMap {
    pub fn new(inputs: &[LinkInput]) -> Self {
        let mut total = 0;
        let mut next_start = |input: &LinkInput| {
            total += input.module.id_bound() as usize;
            total - input.module.id_bound() as usize
        };
        let starts: Vec<usize> = inputs.iter().map(&mut next_start).collect();
        let mut mappings = vec![0; total];
        for (input, start) in inputs.iter().zip(&starts) {
            for annotation in &input.module.annotations {
                mappings[start + annotation.target as usize] = DECORATED;
            }
        }
        Self { starts, mappings }
    }

    #[inline]
    pub fn get(&self, place: Place) -> Mapping {
        Mapping(self.mappings[self.starts[place.input] + place.id as usize])
    }

    #[inline]
    pub fn set(&mut self, place: Place, mapping: Mapping) -> Mapping {
        self.mappings[self.starts[place.input] + place.id as usize] = mapping.0;
        mapping
    }
}
