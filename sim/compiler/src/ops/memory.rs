//! Operations that read or write through a pointer operand.

use spirv::FPRoundingMode;

use super::call::{Call, Lowered, Rule, require};
use super::emitter::Emitter;
use super::{Accessed, Components, Extent, Mismatch, Scalar};
use crate::ir::{IntCC, Value};
use crate::ir::{Op, Update};
use zesim_contract::{AccessKind, Routine};

/// How far apart vectors lie in memory.
#[derive(Clone, Copy)]
pub(super) enum Spacing {
    Packed,
    /// Three components take the room of four.
    Aligned,
}

fn size_of(e: Emitter<'_>) -> u32 {
    e.scalar.machine_type().bytes()
}

impl Call<'_> {
    /// Starts an access at an offset from the operand at `pointer`.
    fn open(&self, pointer: usize, offset: Value, extent: Extent) -> Result<Accessed, Mismatch> {
        let operand = self.operands.get(pointer);
        let is_pointer =
            operand.is_some_and(|x| x.scalar == Scalar::Pointer && x.components.len() == 1);
        require(is_pointer, "a pointer operand")?;
        Ok(self.emitter.target(|target| target.open(pointer, offset, extent)))
    }

    /// Starts the access of a vector in an array. The operand before the pointer is its index.
    fn element(
        &self,
        pointer: usize,
        (e, components): (Emitter<'_>, usize),
        spacing: Spacing,
        kind: AccessKind,
    ) -> Result<Accessed, Mismatch> {
        let index = &self.operands[pointer - 1];
        let long = self.ints(index.scalar)?.long();
        let stride = match spacing {
            Spacing::Packed => components,
            Spacing::Aligned => components.next_power_of_two(),
        };
        let stride = long.int(stride as u64 * u64::from(size_of(e)));
        let offset = long.imul(long.resize(index.component(0)), stride);
        let alignment = size_of(e)
            * if let Spacing::Aligned = spacing {
                components.next_power_of_two() as u32
            } else {
                1
            };
        self.open(pointer, offset, Extent { kind, size: components as u32 * size_of(e), alignment })
    }

    fn load(&self, stored: Scalar, spacing: Spacing) -> Lowered {
        self.first(2).operands::<2>()?;
        let (e, components) = (self.emitter.of(stored), self.result()?.components);
        let address = self.element(1, (e, components), spacing, AccessKind::Read)?;
        Ok((0..components as u32)
            .map(|component| e.wrap(e.load(address, component * size_of(e))))
            .collect())
    }

    fn store(&self, stored: Scalar, spacing: Spacing, values: &[Value]) -> Lowered {
        let e = self.emitter.of(stored);
        e.store(self.element(2, (e, values.len()), spacing, AccessKind::Write)?, values);
        Ok(Components::new())
    }

    pub(super) fn load_vector(&self) -> Lowered {
        self.load(self.result()?.scalar, Spacing::Packed)
    }

    pub(super) fn store_vector(&self) -> Lowered {
        let [data, _, _] = self.operands()?;
        self.store(data.scalar, Spacing::Packed, &data.components)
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
            Some(mode) => self.ints(mode.scalar)?.long().resize(mode.component(0)),
            None => self.mode(half.scalar),
        };
        let narrow = |&x| match e.constant(mode) == Some(FPRoundingMode::RTE as u64) {
            true => half.nearest(e, x),
            false => half.round_on_host(Routine::FromDouble, e.widen(x), mode),
        };
        self.store(
            half.scalar,
            spacing,
            &data.components.iter().map(narrow).collect::<Components>(),
        )
    }

    /// Lowers a rule whose result has two members, from all operands but the last. Returns the
    /// first member, and stores the second through that last operand.
    pub(super) fn with_output(&self, rule: Rule) -> Lowered {
        let pointer = self.operands.len().saturating_sub(1);
        let (mut components, e) = (rule(&self.first(pointer))?, self.emitter.long());
        let output: Components = components.drain(components.len() / 2..).collect();
        let size = output.iter().map(|&x| e.type_of(x).bytes()).sum();
        e.store(
            self.open(pointer, e.int(0), Extent { kind: AccessKind::Write, size, alignment: 1 })?,
            &output,
        );
        Ok(components)
    }

    /// C11's form, which reads the expected value through a pointer and writes back what it found.
    pub(super) fn compare_exchange(&self) -> Lowered {
        let [_, _, desired] = self.first(3).operands()?;
        let e = self.emitter.of(desired.scalar).raw();
        let open = |pointer, kind| {
            self.open(
                pointer,
                e.long().int(0),
                Extent { kind, size: size_of(e), alignment: size_of(e) },
            )
        };
        let (expected, desired) =
            (e.load(open(1, AccessKind::Read)?, 0), e.reinterpret(desired.component(0)));
        let Accessed { access, address } = open(0, AccessKind::Update)?;
        let op = Op::Atomic(Update::CompareExchange);
        let found = e.build(|builder| {
            builder.emit(op, e.scalar.machine_type(), &[access, address, desired, expected])
        });
        e.store(open(1, AccessKind::Write)?, &[found]);
        self.first(0).test(&|[]| e.icmp(IntCC::Equal, found, expected))
    }
}
