//! `printf`: the kernel hands its operands over, and the host formats and writes them.

use smallvec::smallvec;
use zesim_contract::{AccessKind, Action, PRINTED, PrintOperand};

use super::call::{Call, Lowered, require};
use super::{Extent, Scalar};
use crate::ir::{IntCC, Type, Value};

impl Call<'_> {
    pub(super) fn printf(&self) -> Lowered {
        self.require_plain_operands()?;
        let has_format = self.operands.first().is_some_and(|x| x.scalar == Scalar::Pointer);
        require(has_format, "a pointer to the format")?;
        let (long, result) = (self.emitter.long(), self.ints(self.result()?.scalar)?);
        let (mut kinds, mut values, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in self.operands.iter().enumerate() {
            let (e, count) = (long.of(operand.scalar), operand.components.len());
            if operand.scalar == Scalar::Pointer {
                let readable = long.target(|target| target.readable_bytes(index));
                pointers.push((index, readable));
                values.extend([operand.component(0), readable]);
            } else {
                let widen = |&x| if operand.scalar.is_float() { e.widen(x) } else { x };
                values.extend(operand.components.iter().map(widen));
            }
            kinds.push(match operand.scalar {
                Scalar::Pointer => PrintOperand::Pointer,
                Scalar::Bool => PrintOperand::Integers { width: 32, count },
                Scalar::Int(width) => PrintOperand::Integers { width, count },
                _ => PrintOperand::Reals { count },
            });
        }
        require(values.len() <= 4096, "at most 4096 values to print")?;
        let status = long.target(|target| target.ask(Action::Print(kinds), &values, Type::I64));
        for (index, readable) in pointers {
            self.read_if(long.icmp(IntCC::Equal, status, long.int(index as u64)), index, readable);
        }
        let has_printed = long.icmp(IntCC::Equal, status, long.int(PRINTED));
        Ok(smallvec![result.select(has_printed, result.int(0), result.all_ones())])
    }

    /// Has a byte checked under a condition, so that a bad string is reported like any bad read.
    fn read_if(&self, condition: Value, pointer: usize, offset: Value) {
        let extent = Extent { kind: AccessKind::Read, size: 1, alignment: 1 };
        self.emitter.rarely(condition, offset, &|| {
            self.emitter.target(|target| target.open(pointer, offset, extent));
            offset
        });
    }
}
