//! Images. The host converts and filters, and the texel is described as an access like any other.
//!
//! A sampled image is two handles: the image's and the sampler's.

use smallvec::smallvec;
use spirv::Op;
use zesim_contract::{AccessKind, Action, ImageAction, Lookup};

use super::access::Manner;
use super::inputs::Inputs;
use super::lowerer::Lowerer;
use super::state::{Operand, Pointer};
use crate::decode::types::bit_width;
use crate::error::{Result, bail, ensure};
use crate::ir::{self, Type, Value};
use crate::ops::{Components, Scalar};

// The places of a query's answers.
const ORDER: u32 = 3;
const FORMAT: u32 = 4;

impl Lowerer<'_, '_> {
    pub(super) fn image(&mut self, inputs: &Inputs) -> Result<Components> {
        let handles = self.input(inputs, 0)?;
        let is_handle = |&it: &Value| self.type_of(it) == Type::I64;
        let (image, sampler) = match handles.components[..] {
            _ if !handles.components.iter().all(is_handle) => {
                bail!("an image or a handle is needed")
            }
            [image] => (image, self.word(0)),
            [image, sampler] => (image, sampler),
            _ => bail!("an image or a handle is needed"),
        };
        Ok(match inputs.op {
            Op::Image | Op::ConvertHandleToImageINTEL | Op::ConvertHandleToSamplerINTEL => {
                smallvec![image]
            }
            Op::ConvertHandleToSampledImageINTEL => smallvec![image, sampler],
            Op::SampledImage => smallvec![image, self.integer_input(inputs, 1)?],
            Op::ImageRead | Op::ImageSampleExplicitLod => {
                self.read_texel(inputs, image, sampler)?
            }
            Op::ImageWrite => self.write_texel(inputs, image)?,
            Op::ImageQueryLevels | Op::ImageQuerySamples => smallvec![self.word(1)],
            Op::ImageQueryOrder => self.query_image(image, ORDER..ORDER + 1),
            Op::ImageQueryFormat => self.query_image(image, FORMAT..FORMAT + 1),
            _ => {
                let axes = self.result_shape(inputs)?.components;
                ensure!(axes <= 3, "an image has at most three sizes");
                self.query_image(image, 0..axes as u32)
            }
        })
    }

    pub(super) fn query_image(
        &mut self,
        image: Value,
        answers: std::ops::Range<u32>,
    ) -> Components {
        let query = self.service(Action::Image(ImageAction::Query), &[image]);
        answers.map(|index| self.builder.emit(ir::Op::Answer(index), Type::I32, &[query])).collect()
    }

    fn read_texel(&mut self, inputs: &Inputs, image: Value, sampler: Value) -> Result<Components> {
        let (at, shape) = (self.input(inputs, 1)?, self.result_shape(inputs)?);
        ensure!(shape.components <= 4, "a texel has at most four components");
        let lookup = match (inputs.op, at.scalar.is_float()) {
            (Op::ImageRead, _) => Lookup::Fetch,
            (_, false) => Lookup::SampleAtIntegers,
            (_, true) => Lookup::SampleAtReals,
        };
        let operands = self.open_texel(lookup, image, sampler, &at)?;
        let read = self.service(Action::Image(ImageAction::Read(lookup)), &operands);
        let component = |index| match shape.scalar {
            Scalar::Float => Ok(self.builder.emit(ir::Op::Answer(index), Type::F32, &[read])),
            Scalar::Half => {
                let value = self.builder.emit(ir::Op::Answer(index), Type::F32, &[read]);
                self.convert(value, Scalar::Float, Scalar::Half)
            }
            Scalar::Int(..=32) => Ok(self.builder.emit(ir::Op::Answer(index), Type::I32, &[read])),
            _ => bail!("a texel's components have at most 32 bits"),
        };
        (0..shape.components as u32).map(component).collect()
    }

    fn write_texel(&mut self, inputs: &Inputs, image: Value) -> Result<Components> {
        let (at, texel, none) = (self.input(inputs, 1)?, self.input(inputs, 2)?, self.word(0));
        let components = self.four_words(&texel)?;
        let mut operands = self.open_texel(Lookup::Store, image, none, &at)?;
        operands.extend(components);
        let width = if texel.scalar.is_float() { 32 } else { bit_width(texel.scalar) as u8 };
        self.service(Action::Image(ImageAction::Write { width }), &operands);
        Ok(Components::new())
    }

    /// Has the access checked, and returns the operands of the request that makes it.
    fn open_texel(
        &mut self,
        lookup: Lookup,
        image: Value,
        sampler: Value,
        at: &Operand,
    ) -> Result<Vec<Value>> {
        ensure!(
            at.scalar.is_float() == (lookup == Lookup::SampleAtReals),
            "without a sampler, coordinates are integers"
        );
        let [x, y, z, _] = self.four_words(at)?;
        let mut operands = vec![image, sampler, x, y, z];
        if !self.shared.variant.checks.is_empty() {
            let located = self.service(Action::Image(ImageAction::Locate(lookup)), &operands);
            let [address, size] =
                [0, 1].map(|index| self.builder.emit(ir::Op::Answer(index), Type::I64, &[located]));
            let kind = if lookup == Lookup::Store { AccessKind::Write } else { AccessKind::Read };
            let pointer = Pointer { ty: 0, address, origin: None };
            operands.insert(0, self.describe(&pointer, size, kind, Manner::default()));
        }
        Ok(operands)
    }

    /// Each component in 32 bits, and zeros for those that it lacks.
    fn four_words(&mut self, operand: &Operand) -> Result<[Value; 4]> {
        let ty = operand.scalar.machine_type();
        let is_plain = operand.components.iter().all(|&it| self.type_of(it) == ty);
        ensure!(is_plain && operand.components.len() <= 4, "at most four numbers are needed");
        let mut words = [self.number(Type::I32, 0); 4];
        for (word, &component) in words.iter_mut().zip(&operand.components) {
            *word = match operand.scalar {
                Scalar::Float => component,
                Scalar::Half => self.convert(component, Scalar::Half, Scalar::Float)?,
                Scalar::Int(..=32) => self.resize(component, Type::I32),
                _ => bail!("coordinates and components have at most 32 bits"),
            };
        }
        Ok(words)
    }
}
