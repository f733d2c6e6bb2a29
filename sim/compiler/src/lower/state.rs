//! What lowering keeps of values, pointers, private variables and the function in hand.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use zesim_contract::{Object, Place, Space};
use zesim_spirv::debug::Position;

use crate::decode::Id;
use crate::decode::types::{Leaf, Leaves};
use crate::error::{Result, ensure};
use crate::ir::{Block, Type, Value, Variable};
use crate::ops::{Components, Scalar, Shape};

#[derive(Clone)]
pub(super) struct Operand {
    pub(super) ty: Id,
    /// The type of the first component.
    pub(super) scalar: Scalar,
    pub(super) components: Components,
    pub(super) origin: Option<Origin>,
}

/// What a pointer was derived from.
#[derive(Clone)]
pub(super) struct Origin {
    pub(super) base: Value,
    /// The distance from the base, if that is constant.
    pub(super) offset: Option<u64>,
    /// `None` for a pointer that the host passed, whose allocation is known only at the launch.
    pub(super) object: Option<Arc<Object>>,
    pub(super) space: Option<Space>,
    /// Whether the host passed it as a pointer to constant memory.
    pub(super) is_constant: bool,
    /// Whether its variable or parameter is decorated `Volatile`.
    pub(super) is_volatile: bool,
    /// The index of a private variable.
    pub(super) variable: Option<usize>,
}

impl Origin {
    pub(super) fn at(base: Value, object: Option<Arc<Object>>) -> Self {
        Self {
            base,
            offset: Some(0),
            space: object.as_ref().map(|object| object.space),
            object,
            is_constant: false,
            is_volatile: false,
            variable: None,
        }
    }

    /// Whether `size` bytes at a further `offset` are sure to lie in the object.
    pub(super) fn holds(&self, offset: u64, size: u64) -> bool {
        let end = self.offset.and_then(|start| start.checked_add(offset)?.checked_add(size));
        end.zip(self.object.as_ref()).is_some_and(|(end, object)| end <= object.size)
    }
}

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) ty: Id,
    pub(super) address: Value,
    pub(super) origin: Option<Origin>,
}

impl Pointer {
    pub(super) fn to(ty: Id, origin: Origin) -> Self {
        Self { ty, address: origin.base, origin: Some(origin) }
    }
}

impl From<Pointer> for Operand {
    fn from(Pointer { ty, address, origin }: Pointer) -> Self {
        Self { ty, scalar: Scalar::Pointer, components: smallvec![address], origin }
    }
}

impl Operand {
    pub(super) fn into_pointer(self) -> Result<Pointer> {
        ensure!(
            self.scalar == Scalar::Pointer && self.components.len() == 1,
            "a pointer is needed"
        );
        Ok(Pointer { ty: self.ty, address: self.components[0], origin: self.origin })
    }
}

/// Room in the frame for a long vector.
pub(super) struct Slot {
    pub(super) offset: u64,
    pub(super) object: Arc<Object>,
}

#[derive(Clone)]
pub(super) enum Form {
    Held(Components),
    /// From so many bytes into a slot.
    Stored {
        slot: Rc<Slot>,
        start: u64,
    },
}

/// A vector of any length. A scalar is one of a single component.
#[derive(Clone)]
pub(super) struct Vector {
    pub(super) scalar: Scalar,
    pub(super) count: usize,
    pub(super) form: Form,
}

impl Vector {
    pub(super) fn held(scalar: Scalar, values: Components) -> Self {
        Self { scalar, count: values.len(), form: Form::Held(values) }
    }

    pub(super) fn shape(&self) -> Shape {
        Shape { scalar: self.scalar, components: self.count }
    }

    /// The bytes of one component.
    pub(super) fn stride(&self) -> u64 {
        self.scalar.machine_type().bytes().into()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.count as u64 * self.stride()
    }

    /// How so many of its components lie in memory.
    pub(super) fn leaves(&self, count: usize) -> Leaves {
        (0..count as u64)
            .map(|at| Leaf { scalar: self.scalar, offset: at * self.stride() })
            .collect()
    }

    /// Neighbouring components of a stored vector, which stay where they are.
    pub(super) fn run(&self, first: usize, count: usize) -> Option<Self> {
        let Form::Stored { slot, start } = &self.form else { return None };
        let form = Form::Stored { slot: slot.clone(), start: start + first as u64 * self.stride() };
        (first + count <= self.count).then_some(Self { scalar: self.scalar, count, form })
    }
}

/// What a kernel's ESIMD code has of memory. Each object comes with its offset in local memory.
#[derive(Clone, Default)]
pub(super) struct EsimdMemory {
    /// False for a function that is compiled by itself.
    pub(super) has_kernel: bool,
    pub(super) reserved: Option<(u64, Arc<Object>)>,
    /// The offset of the first local buffer among the arguments.
    pub(super) first_buffer: Option<u64>,
    /// The offsets of the arguments that may be buffers or images.
    pub(super) surfaces: Vec<u64>,
    pub(super) barriers: Option<(u64, Arc<Object>)>,
}

/// Larger variables stay in memory, and larger copies are the host's.
pub(super) const SMALL_BYTES: u64 = 256;

/// An offset, and the type of what lies there.
pub(super) type Piece = (u64, Type);

#[derive(Clone)]
pub(super) enum Home {
    Memory,
    /// The pieces cover the variable, in order.
    Registers(Vec<Piece>),
    /// An argument that is only read needs no copy.
    Argument,
}

/// Where the copy of a structure that is passed by value comes from.
#[derive(Clone, Copy, Default)]
pub(super) enum Source {
    #[default]
    Elsewhere,
    Host,
    Variable(usize),
}

#[derive(Default)]
pub(super) struct Private {
    pub(super) size: u64,
    /// Unless it is not in the frame.
    pub(super) object: Option<Arc<Object>>,
    pub(super) source: Source,
    /// Its address goes where we cannot follow it.
    pub(super) escapes: bool,
    /// It is indexed at run time, or out of bounds.
    pub(super) indexed: bool,
    pub(super) written: bool,
    /// One lane alone uses it, so it is not to be interleaved.
    pub(super) is_for_one_lane: bool,
    /// It points to the elements of matrices, and must go on doing so.
    pub(super) has_cells: bool,
    pub(super) accesses: Vec<Piece>,
    pub(super) registers: Vec<(Piece, Variable)>,
}

pub(super) fn end((offset, ty): Piece) -> u64 {
    offset + u64::from(ty.bytes())
}

/// Covers a range with the widest integers that fit.
pub(super) fn cover(mut start: u64, end: u64) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let size = [8, 4, 2, 1].into_iter().find(|size| start + size <= end)?;
        start += size;
        Some((start - size, Type::int_of_bytes(size)))
    })
}

impl Private {
    fn pieces(&self) -> Vec<Piece> {
        let mut accesses = self.accesses.clone();
        accesses.sort_by_key(|&(offset, ty)| (offset, ty.bytes(), !ty.is_float()));
        let mut pieces = Vec::new();
        let mut covered = 0;
        for access in accesses {
            if access.0 >= covered {
                pieces.extend(cover(covered, access.0).chain([access]));
                covered = end(access);
            }
        }
        pieces.extend(cover(covered, self.size));
        pieces
    }
}

pub(super) fn choose_homes(variables: &[Private]) -> Vec<Home> {
    let mut homes = Vec::with_capacity(variables.len());
    for variable in variables {
        let is_argument = match variable.source {
            Source::Elsewhere => false,
            Source::Host => true,
            Source::Variable(index) => matches!(homes[index], Home::Argument),
        };
        homes.push(if variable.escapes {
            Home::Memory
        } else if is_argument && !variable.written {
            Home::Argument
        } else if !variable.indexed && (1..=SMALL_BYTES).contains(&variable.size) {
            Home::Registers(variable.pieces())
        } else {
            Home::Memory
        });
    }
    homes
}

/// A read that a value was computed from, and that is yet to be checked.
#[derive(Clone)]
pub(super) struct Read {
    pub(super) pointer: Pointer,
    pub(super) size: u64,
    pub(super) position: Position,
    /// Whether the value depends on it; `None` if it always does.
    pub(super) matters: Option<Value>,
}

/// One inlined or outermost copy of a function.
pub(super) struct Activation {
    pub(super) node: usize,
    pub(super) values: FxHashMap<Id, Operand>,
    /// The long vectors that lie in slots, with their types.
    pub(super) stored: FxHashMap<Id, (Id, Vector)>,
    /// Where each phi of a long vector is given its value.
    pub(super) arrivals: FxHashMap<Id, Vector>,
    /// The ends of the first and the last instruction that has each id, once that is asked.
    pub(super) mentions: FxHashMap<Id, (usize, usize)>,
    /// The end of the instruction in hand.
    pub(super) next: usize,
    pub(super) unchecked: FxHashMap<Id, Vec<Read>>,
    pub(super) blocks: FxHashMap<Id, Block>,
    /// Blocks that a branch has reached. Taken in any order, their dominators come first.
    pub(super) pending: Vec<Id>,
    pub(super) label: Id,
    /// The block after the call, whose parameters take the result if there are several returns.
    pub(super) exit: Option<Block>,
    pub(super) result: Option<Operand>,
    pub(super) position: Position,
    pub(super) caller: Place,
    /// Its index in the map for a debugger.
    pub(super) body: Option<usize>,
}

impl Activation {
    pub(super) fn new(node: usize, caller: Place) -> Self {
        Self {
            node,
            values: FxHashMap::default(),
            stored: FxHashMap::default(),
            arrivals: FxHashMap::default(),
            mentions: FxHashMap::default(),
            next: 0,
            unchecked: FxHashMap::default(),
            blocks: FxHashMap::default(),
            pending: Vec::new(),
            label: 0,
            exit: None,
            result: None,
            position: Position::default(),
            caller,
            body: None,
        }
    }
}
