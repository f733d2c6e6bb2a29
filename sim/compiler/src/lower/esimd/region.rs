//! Regions: rows of evenly spaced components within a vector.

use std::sync::Arc;

use zesim_contract::{Object, Space};

use super::arguments::Arguments;
use crate::error::{Result, ensure};
use crate::ir::Type::I64;
use crate::ir::Value;
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Form, Origin, Pointer, Vector};
use crate::lower::vector::SHORT;
use crate::ops::{Scalar, Shape};

struct Region {
    /// In components, from row to row and within a row.
    strides: [i64; 2],
    width: usize,
    count: usize,
    /// In bytes: where the region starts, or each of its rows.
    offsets: Vector,
}

impl Lowerer<'_, '_> {
    /// Its four arguments start at `first`.
    fn region(&mut self, call: Arguments<'_>, first: usize, count: usize) -> Result<Region> {
        let mut constant =
            |at| self.constant_argument(call, first + at).map(|it| i64::from(it as i32));
        let (between, width, within) = (constant(0)?, constant(1)? as usize, constant(2)?);
        ensure!(width > 0 && count.is_multiple_of(width), "the width does not divide the region");
        let offsets = self.vector_argument(call, first + 3)?;
        let suits =
            matches!(offsets.scalar, Scalar::Int(_)) && [1, count / width].contains(&offsets.count);
        ensure!(suits, "a region needs one offset, or one for each row");
        let between = if offsets.count > 1 { 0 } else { between };
        Ok(Region { strides: [between, within], width, count, offsets })
    }

    /// The index of each component of a region, if all are constant and within the vector.
    fn fixed_indexes(&self, region: &Region, whole: &Vector) -> Option<Vec<usize>> {
        let Form::Held(offsets) = &region.offsets.form else { return None };
        let index = |at: usize| {
            let (row, column) = (at / region.width, at % region.width);
            let offset = self.known(offsets[row.min(offsets.len() - 1)])?;
            let start = offset.is_multiple_of(whole.stride()).then(|| offset / whole.stride())?;
            let step = row as i64 * region.strides[0] + column as i64 * region.strides[1];
            usize::try_from(start.checked_add_signed(step)?).ok().filter(|&it| it < whole.count)
        };
        (0..region.count).map(index).collect()
    }

    /// How many bytes into the vector a component of the region lies.
    fn position(&mut self, region: &Region, whole: &Vector, index: Value) -> Result<Value> {
        let [row, column] = match region.width == region.count {
            true => [self.word(0), index],
            false => self.split(index, region.width),
        };
        let offset = self.component_at(&region.offsets, row)?;
        let mut position = self.resize(offset, I64);
        for (steps, stride) in [row, column].into_iter().zip(region.strides) {
            position = self.stepped(position, steps, (stride as u64).wrapping_mul(whole.stride()));
        }
        // Offsets have 16 bits, so one that starts before the vector wraps around.
        Ok(if whole.bytes() <= 1 << 16 {
            self.builder.band_imm(position, 0xffff)
        } else {
            position
        })
    }

    pub(super) fn read_region(&mut self, call: Arguments<'_>) -> Result<Vector> {
        let (whole, shape) = (self.vector_argument(call, 0)?, self.shape_of(call.result)?);
        ensure!(whole.scalar == shape.scalar, "the region and the vector differ in type");
        let mut region = self.region(call, 1, shape.components)?;
        let indexes = self.fixed_indexes(&region, &whole);
        match (&indexes, &whole.form) {
            (Some(indexes), Form::Held(values)) => {
                return Ok(Vector::held(
                    whole.scalar,
                    indexes.iter().map(|&at| values[at]).collect(),
                ));
            }
            (Some(indexes), _)
                if let Some(run) = as_run(indexes).and_then(|it| whole.run(it, region.count)) =>
            {
                return Ok(run);
            }
            _ => {}
        }
        region.offsets = self.for_turns(region.offsets, region.count)?;
        let (whole, start) = self.in_memory(whole)?;
        let last = self.word(whole.bytes() - whole.stride());
        let mut read = |this: &mut Self, index| {
            // On a GPU a read past the end gives some other register, which is harmless until used.
            let position = this.position(&region, &whole, index)?;
            let position = this.builder.umin(position, last);
            let place = this.inside(&start, position);
            Ok(this.read_scalar(&place, whole.scalar))
        };
        if region.strides == [0, 0] && region.offsets.count == 1 {
            let first = self.word(0);
            return Ok(Vector::held(
                shape.scalar,
                smallvec::smallvec![read(self, first)?; region.count],
            ));
        }
        self.generate(shape, &mut read)
    }

    pub(super) fn write_region(&mut self, call: Arguments<'_>) -> Result<Vector> {
        let (whole, part) = (self.vector_argument(call, 0)?, self.vector_argument(call, 1)?);
        let (mut region, mask) =
            (self.region(call, 2, part.count)?, self.vector_argument(call, 7)?);
        ensure!(whole.scalar == part.scalar, "the region and the vector differ in type");
        let suits = mask.scalar == Scalar::Bool && [1, part.count].contains(&mask.count);
        ensure!(suits, "the mask does not suit the region");
        self.release(call.ids);
        let is_full = matches!(&mask.form, Form::Held(all) if all.iter().all(|&it| self.known(it) == Some(1)));
        let indexes = self.fixed_indexes(&region, &whole);
        let first = indexes.as_deref().and_then(as_run).filter(|_| is_full);
        if first.is_some() && part.count == whole.count {
            return Ok(part);
        }
        if let Some(indexes) = indexes.as_ref().filter(|_| whole.count <= SHORT) {
            let (mut values, new, mask) =
                (self.components(&whole), self.components(&part), self.components(&mask));
            for (at, (&index, new)) in indexes.iter().zip(new).enumerate() {
                values[index] =
                    self.builder.select(mask[at.min(mask.len() - 1)], new, values[index]);
            }
            return Ok(Vector::held(whole.scalar, values));
        }
        let whole = self.changeable(whole)?;
        if let Some(run) = first.and_then(|first| whole.run(first, part.count)) {
            self.overwrite(&run, &part)?;
            return Ok(whole);
        }
        region.offsets = self.for_turns(region.offsets, region.count)?;
        let (part, mask) =
            (self.for_turns(part, region.count)?, self.for_turns(mask, region.count)?);
        let mut start = self.in_memory(whole.clone())?.1;
        if indexes.is_none() {
            start = checked(&start, whole.bytes());
        }
        self.count_up(region.count, &mut |this, index| {
            let (mut position, mut value) =
                (this.position(&region, &whole, index)?, this.component_at(&part, index)?);
            let is_written = this.component_at(&mask, index)?;
            if !is_full && indexes.is_none() {
                let first = this.word(0);
                position = this.builder.select(is_written, position, first);
            }
            let place = this.inside(&start, position);
            if !is_full {
                let old = this.read_scalar(&place, whole.scalar);
                value = this.builder.select(is_written, value, old);
            }
            this.write_scalar(&place, whole.scalar, value);
            Ok(())
        })?;
        Ok(whole)
    }

    /// Every component of each four gets the dot product of those four.
    pub(super) fn dot_of_fours(&mut self, call: Arguments<'_>) -> Result<Vector> {
        let shape @ Shape { scalar, components } = self.shape_of(call.result)?;
        let [x, y] = [self.vector_argument(call, 0)?, self.vector_argument(call, 1)?];
        let suits = scalar == Scalar::Float && components.is_multiple_of(4);
        ensure!(suits && x.shape() == shape && y.shape() == shape, "floats in fours are needed");
        let [x, y] = [self.for_turns(x, components)?, self.for_turns(y, components)?];
        self.generate(shape, &mut |this, index| {
            let (first, zero) =
                (this.builder.band_imm(index, !3), this.builder.real(scalar.machine_type(), -0.0));
            (0..4).try_fold(zero, |sum, at| {
                let index = this.advance(first, at);
                let (x, y) = (this.component_at(&x, index)?, this.component_at(&y, index)?);
                Ok(this.builder.fma(x, y, sum))
            })
        })
    }
}

/// The first of some indexes, if they are neighbours.
fn as_run(indexes: &[usize]) -> Option<usize> {
    indexes.windows(2).all(|pair| pair[1] == pair[0] + 1).then(|| indexes[0])
}

/// The same pointer, with which the bounds check keeps to so many bytes.
fn checked(start: &Pointer, size: u64) -> Pointer {
    let object = Object { space: Space::Private, size, name: Some("simd".into()) };
    let origin = Origin { offset: None, ..Origin::at(start.address, Some(Arc::new(object))) };
    Pointer { origin: Some(origin), ..start.clone() }
}
