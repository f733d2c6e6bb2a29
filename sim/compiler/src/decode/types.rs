//! Types, with OpenCL's sizes and alignments.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Dim::{Dim1D, Dim2D, Dim3D, DimBuffer};
use spirv::{Op, StorageClass};

use super::instruction::{Id, Instruction};
use crate::error::{Result, bail, ensure, error};
use crate::ops::{Scalar, Shape};
use zesim_contract::limits;

/// The operands of `OpTypeFloat` for it.
const BFLOAT: &[u32] = &[16, spirv::FPEncoding::BFloat16KHR as u32];

pub(crate) enum Kind {
    Void,
    Scalar(Scalar),
    /// An untyped pointer has no pointee.
    Pointer(StorageClass, Option<Id>),
    Vector(Id, u64),
    Array(Id, u64),
    /// Each member's type and offset.
    Struct(Vec<(Id, u64)>),
    /// As a value, one work-item's share of the elements. In memory, a pointer to that.
    Matrix(Matrix),
    /// A function or an opaque type: only pointers to it exist.
    Opaque,
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub(crate) element: Id,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    is_left_factor: bool,
}

/// Types are laid out before the size of a sub-group is known, so a share is long enough for this one.
pub(crate) const SMALLEST_MATRIX_GROUP: u64 = 8;

pub(crate) struct Type {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    /// How many scalars a value is made of.
    pub(crate) scalars: u64,
    pub(crate) has_matrices: bool,
    depth: u32,
}

/// One scalar of a value, and where it lies in memory.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) scalar: Scalar,
    pub(crate) offset: u64,
}

pub(crate) type Leaves = SmallVec<[Leaf; 4]>;

/// The bytes that a load or store touches, which for an odd width is less than the type's size.
pub(crate) fn stored_size(scalar: Scalar) -> u64 {
    u64::from(bit_width(scalar).div_ceil(8))
}

pub(crate) fn bit_width(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 1,
        Scalar::Int(bits) => bits.into(),
        _ => scalar.machine_type().bits(),
    }
}

impl Type {
    fn empty(kind: Kind) -> Self {
        Self { kind, size: 0, alignment: 1, scalars: 0, has_matrices: false, depth: 0 }
    }

    fn single(kind: Kind, size: u64) -> Self {
        Self { kind, size, alignment: size, scalars: 1, has_matrices: false, depth: 0 }
    }

    fn of_scalar(scalar: Scalar) -> Self {
        Self::single(Kind::Scalar(scalar), scalar.machine_type().bytes().into())
    }

    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Pointer(..) => Some(Scalar::Pointer),
            _ => None,
        }
    }

    pub(crate) fn member_count(&self) -> u64 {
        match &self.kind {
            Kind::Vector(_, count) | Kind::Array(_, count) => *count,
            Kind::Struct(members) => members.len() as u64,
            Kind::Matrix(_) => self.scalars,
            _ => 0,
        }
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.size, self.scalars, self.depth) == (other.size, other.scalars, other.depth)
    }
}

#[derive(Default)]
pub(crate) struct Types {
    all: FxHashMap<Id, Type>,
    has_narrow_matrices: bool,
    /// The types that are bfloat16. They are held as integers, since only a few instructions take them.
    bfloats: Vec<Id>,
    /// The types of samplers, which are otherwise integers.
    pub(super) samplers: Vec<Id>,
}

impl Types {
    pub(crate) fn get(&self, id: Id) -> Result<&Type> {
        self.all.get(&id).ok_or_else(|| error!("%{id} is not a type"))
    }

    pub(crate) fn pointer(&self, id: Id) -> Result<(StorageClass, Option<Id>)> {
        match self.get(id)?.kind {
            Kind::Pointer(class, pointee) => Ok((class, pointee)),
            _ => bail!("%{id} is not a pointer type"),
        }
    }

    pub(crate) fn pointee(&self, id: Id) -> Result<Id> {
        self.pointer(id)?.1.ok_or_else(|| error!("the pointer type %{id} has no pointee"))
    }

    pub(crate) fn shape(&self, id: Id) -> Result<Option<Shape>> {
        let (element, components) = match self.get(id)?.kind {
            Kind::Vector(element, count) => (element, count as usize),
            Kind::Matrix(matrix) => (matrix.element, self.get(id)?.scalars as usize),
            _ => (id, 1),
        };
        Ok(self.get(element)?.scalar().map(|scalar| Shape { scalar, components }))
    }

    /// The type and offset of a member. An array's index is not checked: pointers may pass its end.
    pub(crate) fn member(&self, id: Id, index: u64) -> Result<(Id, u64)> {
        match &self.get(id)?.kind {
            &Kind::Vector(element, _)
            | &Kind::Array(element, _)
            | &Kind::Matrix(Matrix { element, .. }) => {
                Ok((element, index.wrapping_mul(self.get(element)?.size)))
            }
            Kind::Struct(members) if index < members.len() as u64 => Ok(members[index as usize]),
            _ => bail!("the type %{id} has no member {index}"),
        }
    }

    /// The type of the part of a value that `path` selects, and the position of its first scalar.
    pub(crate) fn part(&self, mut id: Id, path: &[u32]) -> Result<(Id, usize)> {
        let mut first = 0;
        for &index in path {
            let whole = self.get(id)?;
            ensure!(u64::from(index) < whole.member_count(), "%{id} has no member {index}");
            id = self.member(id, index.into())?.0;
            if let Kind::Struct(members) = &whole.kind {
                for &(earlier, _) in &members[..index as usize] {
                    first += self.get(earlier)?.scalars;
                }
            } else {
                first += u64::from(index) * self.get(id)?.scalars;
            }
        }
        Ok((id, first as usize))
    }

    pub(crate) fn leaves(&self, id: Id) -> Result<Leaves> {
        let count = self.get(id)?.scalars;
        let limit = limits::VALUE_SCALARS;
        ensure!(count <= limit, "a value of {count} scalars is over the limit of {limit}");
        let mut leaves = Leaves::new();
        self.collect_leaves(id, 0, &mut leaves)?;
        Ok(leaves)
    }

    fn collect_leaves(&self, id: Id, offset: u64, leaves: &mut Leaves) -> Result<()> {
        let whole = self.get(id)?;
        if let Some(scalar) = whole.scalar() {
            leaves.push(Leaf { scalar, offset });
        } else if whole.scalars > 0 {
            for index in 0..whole.member_count() {
                let (member, start) = self.member(id, index)?;
                self.collect_leaves(member, offset + start, leaves)?;
            }
        }
        Ok(())
    }

    fn sequence(&self, element: Id, count: u64, is_vector: bool) -> Result<Type> {
        let inner = self.get(element)?;
        let mut whole = Type::empty(Kind::Array(element, count));
        whole.depth = inner.depth + 1;
        whole.scalars = inner.scalars.saturating_mul(count);
        whole.size = inner.size.saturating_mul(count);
        whole.alignment = inner.alignment;
        whole.has_matrices = inner.has_matrices;
        if is_vector {
            ensure!(inner.scalar().is_some(), "a vector's components must be scalars");
            ensure!(
                (1..=limits::VALUE_SCALARS).contains(&count),
                "a vector of {count} components is not supported"
            );
            whole.kind = Kind::Vector(element, count);
            whole.size = whole.size.next_power_of_two();
            whole.alignment = whole.size;
        }
        Ok(whole)
    }

    fn matrix(&self, element: Id, [scope, rows, columns, role]: [u64; 4]) -> Result<Type> {
        ensure!(
            scope == spirv::Scope::Subgroup as u64,
            "only matrices of a sub-group are supported"
        );
        ensure!(matches!(self.get(element)?.kind, Kind::Scalar(_)), "a matrix must hold numbers");
        let scalars = rows.saturating_mul(columns).div_ceil(SMALLEST_MATRIX_GROUP);
        ensure!(
            (1..=limits::VALUE_SCALARS).contains(&scalars),
            "a matrix of {rows} by {columns} is not supported"
        );
        let matrix = Matrix {
            element,
            rows: rows as usize,
            columns: columns as usize,
            is_left_factor: role == 0,
        };
        Ok(Type { scalars, has_matrices: true, depth: 1, ..Type::single(Kind::Matrix(matrix), 8) })
    }

    /// Whether it is bfloat16, or a vector or matrix of that.
    pub(crate) fn is_bfloat(&self, id: Id) -> bool {
        let is_of_bfloats =
            || self.member(id, 0).is_ok_and(|(element, _)| self.bfloats.contains(&element));
        self.has_bfloats() && (self.bfloats.contains(&id) || is_of_bfloats())
    }

    pub(super) fn has_bfloats(&self) -> bool {
        !self.bfloats.is_empty()
    }

    pub(crate) fn is_matrix(&self, id: Id) -> bool {
        self.get(id).is_ok_and(|it| matches!(it.kind, Kind::Matrix(_)))
    }

    /// The sub-group size of the devices that the module's matrices are for: a lane for each column.
    pub(super) fn matrix_lanes(&self) -> u32 {
        if self.has_narrow_matrices { 8 } else { 16 }
    }

    fn structure(&self, members: &[Id], packed: bool) -> Result<Type> {
        let mut whole = Type::empty(Kind::Void);
        let mut placed = Vec::with_capacity(members.len());
        for &id in members {
            let member = self.get(id)?;
            let alignment = if packed { 1 } else { member.alignment };
            let offset = whole.size.next_multiple_of(alignment);
            placed.push((id, offset));
            whole.size = offset + member.size;
            whole.alignment = whole.alignment.max(alignment);
            whole.scalars += member.scalars;
            whole.has_matrices |= member.has_matrices;
            whole.depth = whole.depth.max(member.depth + 1);
        }
        whole.size = whole.size.next_multiple_of(whole.alignment);
        whole.kind = Kind::Struct(placed);
        Ok(whole)
    }
}

fn pointer(class: u32, pointee: Option<Id>) -> Result<Type> {
    let known = StorageClass::from_u32(class);
    let class = known.ok_or_else(|| error!("storage class {class} is not supported"))?;
    Ok(Type::single(Kind::Pointer(class, pointee), 8))
}

impl Types {
    /// Returns false if the instruction declares no type that we know.
    pub(super) fn declare(
        &mut self,
        instruction: Instruction<'_>,
        is_packed: bool,
        integer: impl Fn(Id) -> Result<u64>,
    ) -> Result<bool> {
        let word = |index| instruction.word(index);
        if instruction.op == Op::TypeSampler {
            self.samplers.push(word(0)?);
        }
        let types = &*self;
        let new = match instruction.op {
            Op::TypeVoid => Type::empty(Kind::Void),
            Op::TypeFunction | Op::TypeOpaque => Type::empty(Kind::Opaque),
            Op::TypeBool => Type::of_scalar(Scalar::Bool),
            Op::TypeEvent => Type::of_scalar(Scalar::Pointer),
            Op::TypeSampler => Type::of_scalar(Scalar::Int(64)),
            Op::TypeImage => match (spirv::Dim::from_u32(word(2)?), word(5)?) {
                (Some(Dim1D | Dim2D | Dim3D | DimBuffer), 0) => Type::of_scalar(Scalar::Int(64)),
                _ => bail!("only single-sampled 1D, 2D, 3D and buffer images are supported"),
            },
            Op::TypeSampledImage => types.sequence(word(1)?, 2, true)?,
            Op::TypeInt => match word(1)? {
                bits @ 1..=64 => Type::of_scalar(Scalar::Int(bits as u8)),
                bits => bail!("integers of {bits} bits are not supported"),
            },
            Op::TypeFloat => Type::of_scalar(match instruction.from(1) {
                [16] => Scalar::Half,
                [32] => Scalar::Float,
                [64] => Scalar::Double,
                BFLOAT => Scalar::Int(16),
                _ => bail!("only bfloat16 and IEEE floats of 16, 32 and 64 bits are supported"),
            }),
            Op::TypePointer => pointer(word(1)?, Some(word(2)?))?,
            Op::TypeForwardPointer | Op::TypeUntypedPointerKHR => pointer(word(1)?, None)?,
            Op::TypeVector => types.sequence(word(1)?, word(2)?.into(), true)?,
            Op::TypeArray => types.sequence(word(1)?, integer(word(2)?)?, false)?,
            Op::TypeRuntimeArray => types.sequence(word(1)?, 0, false)?,
            Op::TypeCooperativeMatrixKHR => {
                let [scope, rows, columns, role] = [2, 3, 4, 5].map(|at| integer(word(at)?));
                types.matrix(word(1)?, [scope?, rows?, columns?, role?])?
            }
            Op::TypeStruct => types.structure(instruction.from(1), is_packed)?,
            _ => return Ok(false),
        };
        ensure!(new.size <= limits::TYPE_BYTES, "a type is over {} bytes", limits::TYPE_BYTES);
        ensure!(new.depth <= limits::TYPE_DEPTH, "types nest over {} deep", limits::TYPE_DEPTH);
        let is_pointer = |known: &Type| matches!(known.kind, Kind::Pointer(..));
        let id = word(0)?;
        if let Some(old) = types.all.get(&id) {
            ensure!(is_pointer(old) && is_pointer(&new), "%{id} is defined twice");
            if instruction.op == Op::TypeForwardPointer {
                return Ok(true);
            }
        }
        self.has_narrow_matrices |=
            matches!(new.kind, Kind::Matrix(Matrix { columns: 8, is_left_factor: false, .. }));
        self.bfloats.extend(
            (instruction.op == Op::TypeFloat && instruction.from(1) == BFLOAT).then_some(id),
        );
        self.all.insert(id, new);
        Ok(true)
    }
}
