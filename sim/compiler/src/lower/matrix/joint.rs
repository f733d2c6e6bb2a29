//! Joint matrices, which SPIR-V calls cooperative.
//!
//! The elements are dealt out to the lanes in turn, row by row. Each lane's share is a vector that
//! is long enough for the smallest sub-group, so arithmetic needs nothing of its own.

use smallvec::smallvec;
use spirv::Op;
use zesim_contract::{Barrier, Misuse, Probe};

use crate::decode::types::{Kind, Matrix, SMALLEST_MATRIX_GROUP};
use crate::decode::{Draft, Id, Instruction};
use crate::error::{Result, bail, ensure};
use crate::ir::{self, IntCC, Type, Value};
use crate::lower::lowerer::Lowerer;
use crate::lower::product::Element;
use crate::lower::state::{Pointer, Vector};
use crate::lower::vector::SHORT;
use crate::ops::{Scalar, Shape};

// Layouts.
const COLUMN_MAJOR: u64 = 1;
const PACKED: u64 = 2;

// The operands of a multiplication. The first four bits say which matrices are signed.
const SATURATES: u32 = 0x10;
const TENSOR_FLOAT_FACTORS: u32 = 0x20;
/// For the two factors, the accumulator and the result.
const BFLOAT: [u32; 4] = [0x40, 0x40, 0x80, 0x100];

/// A matrix within a larger one.
struct Window {
    /// The row and column at which it starts.
    corner: [Value; 2],
    /// The height and width past which nothing is read or written.
    limits: Option<[Value; 2]>,
}

/// A larger matrix in memory.
struct Placement {
    start: Pointer,
    layout: Value,
    /// In bytes.
    stride: Value,
    window: Window,
}

impl Lowerer<'_, '_> {
    fn matrix_type(&self, ty: Id) -> Result<Matrix> {
        let Kind::Matrix(matrix) = self.module.types.get(ty)?.kind else {
            bail!("%{ty} is not a matrix type")
        };
        let size = self.shared.variant.sub_group_size;
        ensure!(
            u64::from(size) >= SMALLEST_MATRIX_GROUP,
            "joint matrices are not supported in sub-groups of {size}"
        );
        Ok(matrix)
    }

    /// How many elements each lane has.
    fn share(&self, matrix: Matrix) -> usize {
        (matrix.rows * matrix.columns).div_ceil(self.shared.variant.sub_group_size as usize)
    }

    /// Whether the lane has an element at this index of its share, and that one's index in the matrix.
    fn dealt(&mut self, matrix: Matrix, index: Value) -> (Value, Value) {
        let (size, count, lane) = (
            self.shared.variant.sub_group_size as usize,
            matrix.rows * matrix.columns,
            self.lane_id(),
        );
        let position = self.stepped(lane, index, size as u64);
        let end = [(position, self.word(count as u64))];
        (self.all_below(&end[..usize::from(!count.is_multiple_of(size))]), position)
    }

    /// The lanes that are missing would take their elements with them, so this is always checked.
    pub(super) fn need_every_lane(&mut self, what: &'static str) {
        let (active, size) =
            (self.builder.emit(ir::Op::Mask, Type::I64, &[]), self.shared.variant.sub_group_size);
        let is_partial = self.builder.compare_imm(IntCC::NotEqual, active, u64::MAX >> (64 - size));
        self.probe_if(is_partial, Probe::Misuse(Misuse::IncompleteSubGroup(what)), &[]);
    }

    /// The matrix whose element at each row and column is what `make` gives.
    fn matrix_of(
        &mut self,
        ty: Id,
        make: &mut impl FnMut(&mut Self, Value, [Value; 2]) -> Result<Value>,
    ) -> Result<Vector> {
        let (matrix, shape) = (self.matrix_type(ty)?, self.shape_of(ty)?);
        let (share, zero) = (self.share(matrix), self.number(shape.scalar.machine_type(), 0));
        let vector =
            self.changeable(Vector::held(shape.scalar, smallvec![zero; shape.components]))?;
        self.repeat(share, &mut |this, index| {
            let (exists, position) = this.dealt(matrix, index);
            let at = this.split(position, matrix.columns);
            let value = this.when(exists, zero, |this| make(this, index, at))?;
            this.set_component(&vector, index, value)
        })?;
        Ok(vector)
    }

    /// Calls `visit` with each of the lane's elements, and its index in the matrix.
    fn each_element(
        &mut self,
        id: Id,
        visit: &mut dyn FnMut(&mut Self, Value, Value) -> Result<()>,
    ) -> Result<()> {
        let (ty, vector) = self.typed_vector(id)?;
        let (matrix, vector) = (self.matrix_type(ty)?, self.for_turns(vector, SHORT + 1)?);
        self.repeat(self.share(matrix), &mut |this, index| {
            let ((exists, position), value) =
                (this.dealt(matrix, index), this.component_at(&vector, index)?);
            this.only_if(exists, |this| visit(this, value, position))
        })
    }

    pub(in crate::lower) fn matrix_instruction(
        &mut self,
        instruction: Instruction<'_>,
    ) -> Result<()> {
        let (word, draft) = (|index| instruction.word(index), instruction.draft);
        let result = match (instruction.op, draft) {
            (Op::CooperativeMatrixStoreKHR, _) => {
                return self.store_matrix(word(0)?, word(1)?, &[], instruction.from(2), &[]);
            }
            (_, Some(Draft::CooperativeMatrixStoreOffsetINTEL)) => {
                return self.store_matrix(
                    word(0)?,
                    word(3)?,
                    &[word(1)?, word(2)?],
                    instruction.from(4),
                    &[],
                );
            }
            (_, Some(Draft::CooperativeMatrixStoreCheckedINTEL)) => {
                return self.store_matrix(
                    word(0)?,
                    word(3)?,
                    &[word(1)?, word(2)?],
                    &[word(4)?, word(7)?],
                    &[word(5)?, word(6)?],
                );
            }
            (_, Some(Draft::CooperativeMatrixPrefetchINTEL)) => return Ok(()),
            (Op::CooperativeMatrixLoadKHR, _) => {
                self.load_matrix(word(0)?, word(2)?, &[], instruction.from(3), &[])?
            }
            (_, Some(Draft::CooperativeMatrixLoadOffsetINTEL)) => self.load_matrix(
                word(0)?,
                word(2)?,
                &[word(3)?, word(4)?],
                instruction.from(5),
                &[],
            )?,
            (_, Some(Draft::CooperativeMatrixLoadCheckedINTEL)) => self.load_matrix(
                word(0)?,
                word(2)?,
                &[word(3)?, word(4)?],
                &[word(5)?, word(8)?],
                &[word(6)?, word(7)?],
            )?,
            (_, Some(Draft::CooperativeMatrixConstructCheckedINTEL)) => {
                let window = self.window(&[word(2)?, word(3)?], &[word(4)?, word(5)?])?;
                self.fill_window(word(0)?, &window, word(6)?)?
            }
            (_, Some(Draft::JointMatrixGetElementCoordINTEL)) => {
                let (ty, index) = (self.typed_vector(word(2)?)?.0, self.integer(word(3)?, false)?);
                let matrix = self.matrix_type(ty)?;
                let position = self.dealt(matrix, index).1;
                let at = self.split(position, matrix.columns);
                return self.define_fitted(instruction, &at);
            }
            (Op::CooperativeMatrixLengthKHR, _)
            | (_, Some(Draft::JointMatrixWorkItemLengthINTEL)) => {
                let length = self.own_length(word(2)?)?;
                return self.define_fitted(instruction, &[length]);
            }
            (Op::CooperativeMatrixMulAddKHR, _) => self.multiply_matrices(instruction)?,
            _ => return self.sub_group_matrix(instruction),
        };
        self.define_vector(word(0)?, word(1)?, result)
    }

    fn define_fitted(&mut self, instruction: Instruction<'_>, values: &[Value]) -> Result<()> {
        let [ty, id] = instruction.first()?;
        let result = self.fitted(ty, values.into())?;
        self.define(id, result);
        Ok(())
    }

    /// The specification has a type here, and DPC++ a value.
    fn own_length(&mut self, id: Id) -> Result<Value> {
        let ty = if self.module.types.get(id).is_ok() { id } else { self.typed_vector(id)?.0 };
        let matrix = self.matrix_type(ty)?;
        let last = self.word(self.share(matrix) as u64 - 1);
        let has_last = self.dealt(matrix, last).0;
        let has_last = self.resize(has_last, Type::I64);
        Ok(self.builder.iadd(last, has_last))
    }

    /// Each list has the ids of two numbers, or is empty.
    fn window(&mut self, corner: &[Id], limits: &[Id]) -> Result<Window> {
        let mut pair = |ids: &[Id], is_signed| match *ids {
            [first, second] => {
                Ok(Some([self.integer(first, is_signed)?, self.integer(second, is_signed)?]))
            }
            _ => Ok::<_, crate::error::BuildError>(None),
        };
        let (corner, limits) = (pair(corner, true)?, pair(limits, false)?);
        Ok(Window { corner: corner.unwrap_or([self.word(0); 2]), limits })
    }

    /// Whether an element lies within the limits, and its row and column in the larger matrix.
    fn in_window(&mut self, window: &Window, at: [Value; 2]) -> (Value, [Value; 2]) {
        let at = [0, 1].map(|axis| self.builder.iadd(at[axis], window.corner[axis]));
        let pairs: Vec<_> = at.into_iter().zip(window.limits.into_iter().flatten()).collect();
        (self.all_below(&pairs), at)
    }

    /// The value that a matrix is filled with. DPC++ passes a `bfloat16` by its address.
    pub(in crate::lower) fn filler(&mut self, ty: Id, id: Id) -> Result<Value> {
        let (value, scalar) = (self.any_vector(id)?, self.shape_of(ty)?.scalar);
        if value.scalar == Scalar::Pointer {
            let place = self.pointer(id)?;
            return Ok(self.read_scalar(&place, scalar));
        }
        Ok(self.components(&value)[0])
    }

    fn fill_window(&mut self, ty: Id, window: &Window, value: Id) -> Result<Vector> {
        let (value, scalar) = (self.filler(ty, value)?, self.shape_of(ty)?.scalar);
        let zero = self.number(scalar.machine_type(), 0);
        let value = self.resize(value, scalar.machine_type());
        self.matrix_of(ty, &mut |this, _, at| {
            let is_inside = this.in_window(window, at).0;
            Ok(this.builder.select(is_inside, value, zero))
        })
    }

    /// `format` starts with the layout and the stride.
    fn placement(
        &mut self,
        pointer: Id,
        scalar: Scalar,
        [corner, format, limits]: [&[Id]; 3],
    ) -> Result<Placement> {
        let &[layout, stride, ..] = format else { bail!("a layout and a stride are needed") };
        let (start, types) = (self.pointer(pointer)?, &self.module.types);
        // The stride counts what the pointer points to, but DPC++ may have lost that type.
        let pointee =
            types.pointee(start.ty).ok().filter(|&it| types.shape(it).is_ok_and(|it| it.is_some()));
        let unit = pointee
            .map_or(Ok(0), |it| types.get(it).map(|it| it.size))?
            .max(scalar.machine_type().bytes().into());
        let (layout, stride) = (self.integer(layout, false)?, self.integer(stride, false)?);
        ensure!(
            self.known(layout).is_none_or(|it| it <= PACKED),
            "this layout of a matrix is not supported"
        );
        Ok(Placement {
            start,
            layout,
            stride: self.builder.imul_imm(stride, unit),
            window: self.window(corner, limits)?,
        })
    }

    /// Whether an element is within the limits, and where it lies.
    fn placed(
        &mut self,
        placement: &Placement,
        scalar: Scalar,
        at: [Value; 2],
    ) -> (Value, Pointer) {
        let bytes = scalar.machine_type().bytes() as usize;
        let [is_column_major, is_packed] = [COLUMN_MAJOR, PACKED]
            .map(|it| self.builder.icmp_imm(IntCC::Equal, placement.layout, it));
        // A window counts the rows and columns of the memory, as they are after packing.
        let ([row, column], packing) = (at, (4 / bytes).max(1));
        let [packed_row, within] = self.split(row, packing);
        let packed = [packed_row, self.stepped(within, column, packing as u64)];
        let at = [0, 1].map(|axis| {
            let plain = self.builder.select(is_column_major, at[1 - axis], at[axis]);
            self.builder.select(is_packed, packed[axis], plain)
        });
        let (is_inside, [line, position]) = self.in_window(&placement.window, at);
        let above = self.builder.imul(line, placement.stride);
        let distance = self.stepped(above, position, bytes as u64);
        (is_inside, self.element(placement.start.clone(), distance, 1))
    }

    fn load_matrix(
        &mut self,
        ty: Id,
        pointer: Id,
        corner: &[Id],
        format: &[Id],
        limits: &[Id],
    ) -> Result<Vector> {
        let Shape { scalar, .. } = self.shape_of(ty)?;
        let (placement, zero) = (
            self.placement(pointer, scalar, [corner, format, limits])?,
            self.number(scalar.machine_type(), 0),
        );
        self.need_every_lane("matrix load");
        self.mark_meeting(Barrier::SubGroup);
        let matrix = self.matrix_of(ty, &mut |this, _, at| {
            let (is_inside, place) = this.placed(&placement, scalar, at);
            this.when(is_inside, zero, |this| Ok(this.read_scalar(&place, scalar)))
        })?;
        self.mark_meeting(Barrier::SubGroup);
        Ok(matrix)
    }

    fn store_matrix(
        &mut self,
        pointer: Id,
        id: Id,
        corner: &[Id],
        format: &[Id],
        limits: &[Id],
    ) -> Result<()> {
        let (ty, Vector { scalar, .. }) = self.typed_vector(id)?;
        let (matrix, placement) =
            (self.matrix_type(ty)?, self.placement(pointer, scalar, [corner, format, limits])?);
        self.need_every_lane("matrix store");
        self.mark_meeting(Barrier::SubGroup);
        self.each_element(id, &mut |this, value, position| {
            let at = this.split(position, matrix.columns);
            let (is_inside, place) = this.placed(&placement, scalar, at);
            this.only_if(is_inside, |this| {
                this.write_scalar(&place, scalar, value);
                Ok(())
            })
        })?;
        self.mark_meeting(Barrier::SubGroup);
        Ok(())
    }

    fn multiply_matrices(&mut self, instruction: Instruction<'_>) -> Result<Vector> {
        let [ty, _, left, right, added] = instruction.first()?;
        let operands = instruction.from(5).first().copied().unwrap_or(0);
        ensure!(operands < 0x200, "the matrix operands {operands:#x} are not supported");
        let (added_type, added) = self.typed_vector(added)?;
        let types = [self.typed_vector(left)?.0, self.typed_vector(right)?.0, added_type, ty];
        let (mut sizes, mut elements) = ([[0; 2]; 4], [Element::Float; 4]);
        for (at, ty) in types.into_iter().enumerate() {
            let (matrix, scalar) = (self.matrix_type(ty)?, self.shape_of(ty)?.scalar);
            sizes[at] = [matrix.rows, matrix.columns];
            elements[at] = match scalar {
                Scalar::Int(16)
                    if operands & BFLOAT[at] != 0 || self.module.types.is_bfloat(ty) =>
                {
                    Element::Bfloat
                }
                Scalar::Float if at < 2 && operands & TENSOR_FLOAT_FACTORS != 0 => {
                    Element::TensorFloat
                }
                _ => Element::of(scalar, operands >> at & 1 == 1)?,
            };
        }
        let [[rows, depth], [_, columns], ..] = sizes;
        ensure!(
            sizes[1..] == [[depth, columns], [rows, columns], [rows, columns]],
            "the sizes of the matrices do not suit each other"
        );
        let (mut working, scalar) = (Element::working(elements)?, self.shape_of(ty)?.scalar);
        let saturates = operands & SATURATES != 0;
        if saturates {
            ensure!(
                working == Scalar::Int(32),
                "saturation is supported only for integers of up to 32 bits"
            );
            working = Scalar::Int(64);
        }
        self.need_every_lane("matrix multiplication");
        let factors = self.factors(working, [rows, depth, columns], true)?;
        for (side, id) in [left, right].into_iter().enumerate() {
            self.each_element(id, &mut |this, value, position| {
                this.set_factor(&factors, (side, position), value, elements[side])
            })?;
        }
        let added = self.for_turns(added, SHORT + 1)?;
        self.matrix_of(ty, &mut |this, index, at| {
            let old = this.component_at(&added, index)?;
            let old = this.unpack(old, elements[2], working)?;
            let mut sum = this.add_product(&factors, at, old)?;
            if let (Element::Integer { bits, is_signed }, true) = (elements[3], saturates) {
                let most = u64::MAX >> (64 - bits + u8::from(is_signed));
                let [least, most] =
                    [if is_signed { !most } else { 0 }, most].map(|it| this.word(it));
                let raised = this.builder.smax(sum, least);
                sum = this.builder.smin(raised, most);
            }
            this.pack(sum, working, elements[3], scalar)
        })
    }
}
