//! The product of two small matrices, which `dpas`, joint matrices and sub-groups all need.
//!
//! Both factors are first unpacked into tables, row by row, in the type in which sums are made.

use super::lowerer::Lowerer;
use super::state::{Pointer, Vector};
use crate::error::{Result, bail, ensure};
use crate::ir::Type::{F32, I32, I64};
use crate::ir::Value;
use crate::ops::{Scalar, Shape};

/// How the bits of an element are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Integer {
        bits: u8,
        is_signed: bool,
    },
    Half,
    Bfloat,
    /// A `float` of which only 10 bits of the fraction count.
    TensorFloat,
    Float,
    Double,
}

impl Element {
    /// What a type stands for when nothing says otherwise.
    pub(super) fn of(scalar: Scalar, is_signed: bool) -> Result<Self> {
        Ok(match scalar {
            Scalar::Int(bits) => Self::Integer { bits, is_signed },
            Scalar::Half => Self::Half,
            Scalar::Float => Self::Float,
            Scalar::Double => Self::Double,
            _ => bail!("a matrix must hold numbers"),
        })
    }

    pub(super) fn bits(self) -> usize {
        match self {
            Self::Integer { bits, .. } => bits.into(),
            Self::Half | Self::Bfloat => 16,
            Self::TensorFloat | Self::Float => 32,
            Self::Double => 64,
        }
    }

    /// The type in which sums of these elements are made.
    pub(super) fn working(all: [Self; 4]) -> Result<Scalar> {
        let integers = all.iter().filter(|it| matches!(it, Self::Integer { .. })).count();
        Ok(match (integers, all.iter().any(|it| it.bits() > 32)) {
            (0, false) => Scalar::Float,
            (0, true) => Scalar::Double,
            (4, is_wide) => Scalar::Int(if is_wide { 64 } else { 32 }),
            _ => bail!("a product of integer and floating-point matrices is not supported"),
        })
    }
}

/// The factors of a product: `rows` by `depth`, and `depth` by `columns`.
pub(super) struct Factors {
    pub(super) working: Scalar,
    pub(super) depth: usize,
    pub(super) columns: usize,
    tables: [(Vector, Pointer); 2],
}

impl Lowerer<'_, '_> {
    /// Tables that `are_shared` lie in the frame of lane 0, where the whole sub-group reaches them.
    pub(super) fn factors(
        &mut self,
        working: Scalar,
        [rows, depth, columns]: [usize; 3],
        are_shared: bool,
    ) -> Result<Factors> {
        let size = |count: usize| (1..=1 << 14).contains(&count);
        ensure!(
            [rows, depth, columns].into_iter().all(size),
            "a matrix has a size that is not valid"
        );
        let own = self.only_lane;
        if are_shared {
            self.only_lane = Some(self.word(0));
        }
        let [left, right] = [rows * depth, depth * columns].map(|components| {
            let table = self.new_vector(Shape { scalar: working, components })?;
            self.in_memory(table)
        });
        self.only_lane = own;
        Ok(Factors { working, depth, columns, tables: [left?, right?] })
    }

    fn in_table(&mut self, factors: &Factors, side: usize, index: Value) -> Pointer {
        let (table, start) = &factors.tables[side];
        let distance = self.builder.imul_imm(index, table.stride());
        self.inside(start, distance)
    }

    /// Sets an element of the left factor, which is side 0, or of the right one.
    pub(super) fn set_factor(
        &mut self,
        factors: &Factors,
        (side, index): (usize, Value),
        bits: Value,
        element: Element,
    ) -> Result<()> {
        let (value, place) =
            (self.unpack(bits, element, factors.working)?, self.in_table(factors, side, index));
        self.write_scalar(&place, factors.working, value);
        Ok(())
    }

    /// Adds a row times a column to `start`, in order.
    pub(super) fn add_product(
        &mut self,
        factors: &Factors,
        [row, column]: [Value; 2],
        start: Value,
    ) -> Result<Value> {
        let sum = self.builder.declare_var(self.type_of(start));
        self.builder.def_var(sum, start);
        self.repeat(factors.depth, &mut |this, step| {
            let indexes = [
                this.stepped(step, row, factors.depth as u64),
                this.stepped(column, step, factors.columns as u64),
            ];
            let [x, y] = [0, 1].map(|side| {
                let place = this.in_table(factors, side, indexes[side]);
                this.read_scalar(&place, factors.working)
            });
            let old = this.builder.use_var(sum);
            let new = if factors.working.is_float() {
                this.builder.fma(x, y, old)
            } else {
                let product = this.builder.imul(x, y);
                this.builder.iadd(old, product)
            };
            this.builder.def_var(sum, new);
            Ok(())
        })?;
        Ok(self.builder.use_var(sum))
    }

    /// The element in the low bits of a value, as a working number.
    pub(super) fn unpack(
        &mut self,
        value: Value,
        element: Element,
        working: Scalar,
    ) -> Result<Value> {
        let ty = working.machine_type();
        let (value, from) = match element {
            Element::Integer { bits, is_signed } => {
                let (wide, spare) =
                    (self.resize(value, ty), u64::from(ty.bits()) - u64::from(bits));
                let raised = self.builder.ishl_imm(wide, spare);
                return Ok(if is_signed {
                    self.builder.sshr_imm(raised, spare)
                } else {
                    self.builder.ushr_imm(raised, spare)
                });
            }
            Element::Bfloat | Element::TensorFloat => {
                let bits = self.resize(value, I32);
                let bits = if element == Element::Bfloat {
                    self.builder.ishl_imm(bits, 16)
                } else {
                    self.builder.band_imm(bits, !0x1fff)
                };
                (self.resize(bits, F32), Scalar::Float)
            }
            Element::Half => (value, Scalar::Half),
            Element::Float => (value, Scalar::Float),
            Element::Double => (value, Scalar::Double),
        };
        let value = self.resize(value, from.machine_type());
        if from == working { Ok(value) } else { self.convert(value, from, working) }
    }

    /// A working number as an element of a result, which is held as a `scalar`.
    pub(super) fn pack(
        &mut self,
        value: Value,
        working: Scalar,
        element: Element,
        scalar: Scalar,
    ) -> Result<Value> {
        let packed = match element {
            Element::Integer { .. } | Element::Double => value,
            Element::Half => self.convert(value, working, Scalar::Half)?,
            _ => {
                let float = if working == Scalar::Float {
                    value
                } else {
                    self.convert(value, working, Scalar::Float)?
                };
                match crate::ops::Operation::core(spirv::Op::ConvertFToBF16INTEL, &[])
                    .filter(|_| element == Element::Bfloat)
                {
                    Some((shorten, _)) => {
                        self.operate(shorten, Scalar::Float, &[float], Scalar::Int(16))?
                    }
                    None => float,
                }
            }
        };
        Ok(self.narrow(packed, scalar))
    }

    /// The bits from one of the elements that share a vector's components, lowest first.
    pub(super) fn packed_element(
        &mut self,
        vector: &Vector,
        index: Value,
        element: Element,
    ) -> Result<Value> {
        let [whole, within] = self.split(index, vector.stride() as usize * 8 / element.bits());
        let value = self.component_at(vector, whole)?;
        let (value, shift) =
            (self.resize(value, I64), self.builder.imul_imm(within, element.bits() as u64));
        Ok(self.builder.ushr(value, shift))
    }
}
