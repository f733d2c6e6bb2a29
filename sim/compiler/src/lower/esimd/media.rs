//! Media blocks: rectangles of an image's bytes, whatever its format.

use zesim_contract::{Action, ImageAction, Lookup};

use super::arguments::Arguments;
use super::surface::Target;
use crate::error::{Result, bail, ensure};
use crate::ir::Type::{I32, I64};
use crate::ir::{IntCC, Op, Value};
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Pointer, Vector};
use crate::ops::{Direction, Scalar, Shape, Surface};

const BYTE: Scalar = Scalar::Int(8);

/// How an image lies in memory. All but the height are in bytes.
struct Picture {
    start: Value,
    texel: Value,
    width: Value,
    height: Value,
    pitch: Value,
}

impl Lowerer<'_, '_> {
    fn picture(&mut self, image: Value) -> Picture {
        let sizes = self.query_image(image, 0..2);
        let [columns, height] = [sizes[0], sizes[1]].map(|it| self.settled(it));
        let (none, zero) = (self.word(0), self.number(I32, 0));
        let second_row = self.builder.icmp_imm(IntCC::UnsignedGreaterThan, height, 1);
        let [[start, texel], [below, _]] = [zero, self.resize(second_row, I32)].map(|row| {
            let located = self.service(
                Action::Image(ImageAction::Locate(Lookup::Fetch)),
                &[image, none, zero, row, zero],
            );
            [0, 1]
                .map(|index| self.builder.emit(Op::Answer(index), I64, &[located]))
                .map(|it| self.settled(it))
        });
        let [columns, height] = [columns, height].map(|it| self.resize(it, I64));
        Picture {
            start,
            texel,
            width: self.builder.imul(columns, texel),
            height,
            pitch: self.builder.isub(below, start),
        }
    }

    fn byte_of(&mut self, picture: &Picture, [x, y]: [Value; 2]) -> Pointer {
        let above = self.builder.imul(y, picture.pitch);
        let row = self.builder.iadd(picture.start, above);
        Pointer { ty: 0, address: self.builder.iadd(row, x), origin: None }
    }

    /// Outside the image, the same byte of the nearest texel.
    fn nearest_byte(&mut self, picture: &Picture, [x, y]: [Value; 2]) -> Result<[Value; 2]> {
        let zero = self.word(0);
        let clamp = |this: &mut Self, value, end, step| {
            let (last, raised) = (this.builder.isub(end, step), this.builder.smax(value, zero));
            this.builder.smin(raised, last)
        };
        let is_outside = self.builder.icmp(IntCC::UnsignedGreaterThanOrEqual, x, picture.width);
        let x = self.when(is_outside, x, |this| {
            // A multiple of any texel's size, which makes the column positive.
            let positive = this.advance(x, 48 << 32);
            let (within, edge) = (
                this.builder.urem(positive, picture.texel),
                clamp(this, x, picture.width, picture.texel),
            );
            Ok(this.builder.iadd(edge, within))
        })?;
        let one = self.word(1);
        Ok([x, clamp(self, y, picture.height, one)])
    }

    pub(super) fn media_message(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        let Target::Buffer(image) = self.target(Surface::Indexed, call, 1)? else {
            bail!("a media block needs an image")
        };
        let is_plain =
            self.constant_argument(call, 0)? == 0 && self.constant_argument(call, 2)? == 0;
        ensure!(is_plain, "ESIMD's media blocks are not supported with fields or planes");
        let (width, vector) =
            (self.constant_argument(call, 3)?, self.payload(call, direction, 6, None)?);
        ensure!((1..=256).contains(&width), "a block has a size that is not valid");
        let corner = [self.number_argument(call, 4, true)?, self.number_argument(call, 5, true)?];
        let (picture, scalar, bytes) =
            (self.picture(image), vector.scalar, vector.bytes() as usize);
        // Whether a byte of the vector is not padding, and its column and row in the image.
        let at = |this: &mut Self, index| {
            let ([row, column], end) =
                (this.split(index, width.next_power_of_two().max(4) as usize), this.word(width));
            (
                this.all_below(&[(column, end)]),
                [this.builder.iadd(corner[0], column), this.builder.iadd(corner[1], row)],
            )
        };
        if direction == Direction::Store {
            let vector = self.reinterpreted(vector, BYTE)?;
            let vector = self.for_turns(vector, bytes)?;
            let mut turn = |this: &mut Self, index| {
                let ((is_used, [x, y]), value) =
                    (at(this, index), this.component_at(&vector, index)?);
                let is_inside = this.all_below(&[(x, picture.width), (y, picture.height)]);
                let (is_written, place) =
                    (this.builder.band(is_used, is_inside), this.byte_of(&picture, [x, y]));
                this.only_if(is_written, |this| {
                    this.write_scalar(&place, BYTE, value);
                    Ok(())
                })
            };
            return self.count_up(bytes, &mut turn).map(|()| None);
        }
        let padding = self.unset_value(BYTE.machine_type());
        let loaded =
            self.generate(Shape { scalar: BYTE, components: bytes }, &mut |this, index| {
                let (is_used, at) = at(this, index);
                this.when(is_used, padding, |this| {
                    let at = this.nearest_byte(&picture, at)?;
                    let place = this.byte_of(&picture, at);
                    Ok(this.read_scalar(&place, BYTE))
                })
            })?;
        self.reinterpreted(loaded, scalar).map(Some)
    }
}
