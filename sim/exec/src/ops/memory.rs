//! Operations that read or write through a pointer operand.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use spirv::FPRoundingMode;

use super::call::{Call, Lowered, Rule, require};
use super::emitter::Emitter;
use super::{Access, Lanes, Mismatch, Scalar, rounding};

/// How far apart vectors lie in memory.
#[derive(Clone, Copy)]
pub(super) enum Spacing {
    Packed,
    /// Three components take the room of four.
    Aligned,
}

fn size_of(e: Emitter<'_, '_>) -> u32 {
    e.scalar.machine_type().bytes()
}

impl Call<'_, '_> {
    /// The checked address of `size` bytes at an offset from the operand at `pointer`.
    fn address(
        &self,
        pointer: usize,
        offset: Value,
        size: u32,
        access: Access,
    ) -> Result<Value, Mismatch> {
        let operand = self.operands.get(pointer);
        let is_pointer = operand.is_some_and(|x| x.scalar == Scalar::Pointer && x.lanes.len() == 1);
        require(is_pointer, "a pointer operand")?;
        Ok(self.emitter.target(|target| target.address(pointer, offset, size, access)))
    }

    /// The checked address of a vector in an array. The operand before the pointer is its index.
    fn element(
        &self,
        pointer: usize,
        (e, lanes): (Emitter<'_, '_>, usize),
        spacing: Spacing,
        access: Access,
    ) -> Result<Value, Mismatch> {
        let index = &self.operands[pointer - 1];
        let long = self.ints(index.scalar)?.long();
        let stride = match spacing {
            Spacing::Packed => lanes,
            Spacing::Aligned => lanes.next_power_of_two(),
        };
        let stride = long.int(stride as u64 * u64::from(size_of(e)));
        let offset = long.imul(long.resize(index.lane(0)), stride);
        self.address(pointer, offset, lanes as u32 * size_of(e), access)
    }

    fn load(&self, stored: Scalar, spacing: Spacing) -> Lowered {
        self.first(2).operands::<2>()?;
        let (e, lanes) = (self.emitter.of(stored), self.result()?.lanes);
        let address = self.element(1, (e, lanes), spacing, Access::Read)?;
        Ok((0..lanes as u32).map(|lane| e.wrap(e.load(address, lane * size_of(e)))).collect())
    }

    fn store(&self, stored: Scalar, spacing: Spacing, values: &[Value]) -> Lowered {
        let e = self.emitter.of(stored);
        e.store(self.element(2, (e, values.len()), spacing, Access::Write)?, values);
        Ok(Lanes::new())
    }

    pub(super) fn load_vector(&self) -> Lowered {
        self.load(self.result()?.scalar, Spacing::Packed)
    }

    pub(super) fn store_vector(&self) -> Lowered {
        let [data, _, _] = self.operands()?;
        self.store(data.scalar, Spacing::Packed, &data.lanes)
    }

    pub(super) fn load_halves(&self, spacing: Spacing) -> Lowered {
        let (half, result) = (self.emitter.of(Scalar::Half), self.floats(self.result()?.scalar)?);
        Ok(self.load(half.scalar, spacing)?.iter().map(|&x| result.nearest(half, x)).collect())
    }

    pub(super) fn store_halves(&self, spacing: Spacing) -> Lowered {
        self.require_plain_operands()?;
        let [data, _, _] = self.first(3).operands()?;
        let (half, e) = (self.emitter.of(Scalar::Half), self.floats(data.scalar)?);
        // As a `__spirv_ocl_` function, it has the rounding mode for a fourth operand.
        let mode = match self.operands.get(3) {
            Some(mode) => self.ints(mode.scalar)?.long().resize(mode.lane(0)),
            None => self.mode(half.scalar),
        };
        let narrow = |&x| match e.constant(mode) == Some(FPRoundingMode::RTE as u64) {
            true => half.nearest(e, x),
            false => half.round_on_host(rounding::from_double as _, e.widen(x), mode),
        };
        self.store(half.scalar, spacing, &data.lanes.iter().map(narrow).collect::<Lanes>())
    }

    /// Lowers a rule whose result has two members, from all operands but the last. Returns the
    /// first member, and stores the second through that last operand.
    pub(super) fn with_output(&self, rule: Rule) -> Lowered {
        let pointer = self.operands.len().saturating_sub(1);
        let (mut lanes, e) = (rule(&self.first(pointer))?, self.emitter.long());
        let output: Lanes = lanes.drain(lanes.len() / 2..).collect();
        let size = output.iter().map(|&x| e.type_of(x).bytes()).sum();
        e.store(self.address(pointer, e.int(0), size, Access::Write)?, &output);
        Ok(lanes)
    }

    /// C11's form, which reads the expected value through a pointer and writes back what it found.
    pub(super) fn compare_exchange(&self) -> Lowered {
        let [_, _, desired] = self.first(3).operands()?;
        let e = self.emitter.of(desired.scalar).raw();
        let address = |pointer| self.address(pointer, e.long().int(0), size_of(e), Access::Write);
        let (object, expectation) = (address(0)?, address(1)?);
        let (expected, desired) = (e.load(expectation, 0), e.reinterpret(desired.lane(0)));
        let flags = MemFlagsData::new();
        let found = e.build(|builder| builder.ins().atomic_cas(flags, object, expected, desired));
        e.store(expectation, &[found]);
        self.first(0).test(&|[]| e.icmp(IntCC::Equal, found, expected))
    }
}
