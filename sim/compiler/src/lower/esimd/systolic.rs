//! `dpas`, which adds the product of two matrices to a third.

use super::arguments::Arguments;
use crate::error::{Result, bail, ensure};
use crate::lower::lowerer::Lowerer;
use crate::lower::product::Element;
use crate::lower::state::Vector;
use crate::ops::Scalar;

/// The numbers are those of DPC++'s `dpas_argument_type`, whose even integers are signed.
fn precision(code: u64) -> Result<Element> {
    Ok(match code {
        3..=8 => {
            Element::Integer { bits: 1 << ((code - 1) / 2), is_signed: code.is_multiple_of(2) }
        }
        9 => Element::Bfloat,
        10 => Element::Half,
        12 => Element::TensorFloat,
        _ => bail!("ESIMD's dpas is not supported with precision {code}"),
    })
}

/// Of an accumulator or a result. With bfloat16 factors, any 16 bits hold a bfloat16.
fn total(scalar: Scalar, factor: Element) -> Result<Element> {
    match (scalar, factor) {
        (Scalar::Int(16) | Scalar::Half, Element::Bfloat) => Ok(Element::Bfloat),
        _ => Element::of(scalar, true),
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn systolic(&mut self, call: Arguments<'_>) -> Result<Vector> {
        let mut constant = |index| self.constant_argument(call, index);
        let settings = [constant(3)?, constant(4)?, constant(5)?, constant(6)?];
        self.multiply_add(call, true, settings)
    }

    pub(super) fn packed_systolic(
        &mut self,
        call: Arguments<'_>,
        accumulates: bool,
    ) -> Result<Vector> {
        let settings = self.constant_argument(call, 2 + usize::from(accumulates))?;
        self.multiply_add(call, accumulates, (settings as u32).to_le_bytes().map(u64::from))
    }

    /// The right factor comes before the left one, in the arguments and in the settings.
    fn multiply_add(
        &mut self,
        call: Arguments<'_>,
        accumulates: bool,
        [right, left, steps, rows]: [u64; 4],
    ) -> Result<Vector> {
        let (first, shape) = (usize::from(accumulates), self.shape_of(call.result)?);
        let start = accumulates.then(|| self.vector_argument(call, 0)).transpose()?;
        let (elements, rows) = ([precision(left)?, precision(right)?], rows as usize);
        let suits = (1..=8).contains(&steps) && rows > 0 && shape.components.is_multiple_of(rows);
        ensure!(
            suits && start.as_ref().is_none_or(|it| it.count == shape.components),
            "the sizes do not suit each other"
        );
        let depth = steps as usize * (32 / elements[0].bits().max(elements[1].bits())).min(8);
        let columns = shape.components / rows;
        let result = total(shape.scalar, elements[0])?;
        let added = start.as_ref().map_or(Ok(result), |it| total(it.scalar, elements[0]))?;
        let working = Element::working([elements[0], elements[1], added, result])?;
        let factors = self.factors(working, [rows, depth, columns], false)?;
        for (side, count) in [rows * depth, depth * columns].into_iter().enumerate() {
            let (element, vector) = (elements[side], self.vector_argument(call, first + 1 - side)?);
            ensure!(vector.bytes() * 8 >= (count * element.bits()) as u64, "a factor is too short");
            let words = self.reinterpreted(vector, Scalar::Int(32))?;
            let (words, packing) = (self.for_turns(words, count)?, 32 / element.bits());
            self.count_up(count, &mut |this, index| {
                // In the right factor, each word holds neighbours in a column.
                let position = if side == 0 {
                    index
                } else {
                    let [row, column] = this.split(index, columns);
                    let [packed_row, within] = this.split(row, packing);
                    let word = this.stepped(column, packed_row, columns as u64);
                    this.stepped(within, word, packing as u64)
                };
                let bits = this.packed_element(&words, position, element)?;
                this.set_factor(&factors, (side, index), bits, element)
            })?;
        }
        let start = start.map(|it| self.for_turns(it, shape.components)).transpose()?;
        self.generate(shape, &mut |this, index| {
            let old = match &start {
                Some(start) => this.component_at(start, index)?,
                None => this.word(0),
            };
            let (old, at) = (this.unpack(old, added, working)?, this.split(index, columns));
            let sum = this.add_product(&factors, at, old)?;
            this.pack(sum, working, result, shape.scalar)
        })
    }
}
