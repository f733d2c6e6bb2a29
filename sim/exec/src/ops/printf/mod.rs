//! `printf`: the kernel lays its operands out as words, and the host formats and writes them.

mod format;

use std::{ptr, slice};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use smallvec::smallvec;

use self::format::{Argument, Failure};
use super::call::{Call, Lowered, require};
use super::{Access, Scalar};

/// Each operand is a tag, a count and that many words. An integer's tag is its width.
const REAL: u64 = 65;
/// Its words are the address and the number of bytes that can be read there.
const POINTER: u64 = 66;

/// What [`print`] returns, unless it is the index of an operand whose string cannot be read.
const PRINTED: u64 = u64::MAX;
const MALFORMED: u64 = u64::MAX - 1;

impl Call<'_, '_> {
    pub(super) fn printf(&self) -> Lowered {
        self.require_plain_operands()?;
        let has_format = self.operands.first().is_some_and(|x| x.scalar == Scalar::Pointer);
        require(has_format, "a pointer to the format")?;
        let (long, result) = (self.emitter.long(), self.ints(self.result()?.scalar)?);
        let (mut words, mut pointers) = (Vec::new(), Vec::new());
        for (index, operand) in self.operands.iter().enumerate() {
            let (e, lanes) = (long.of(operand.scalar), operand.lanes.iter());
            let (tag, values) = match operand.scalar {
                Scalar::Pointer => {
                    let readable = long.target(|target| target.readable_bytes(index));
                    pointers.push((index, readable));
                    (POINTER, vec![operand.lane(0), readable])
                }
                Scalar::Bool => (32, lanes.map(|&x| long.resize(x)).collect()),
                Scalar::Int(width) => (width.into(), lanes.map(|&x| long.resize(x)).collect()),
                _ => (REAL, lanes.map(|&x| long.reinterpret(e.widen(x))).collect()),
            };
            words.extend([long.int(tag), long.int(values.len() as u64)].into_iter().chain(values));
        }
        let arguments = [long.spill(&words), long.int(words.len() as u64)];
        let status = long.call(print as _, &arguments, types::I64);
        for (index, readable) in pointers {
            self.read_if(long.icmp(IntCC::Equal, status, long.int(index as u64)), index, readable);
        }
        let has_printed = long.icmp(IntCC::Equal, status, long.int(PRINTED));
        Ok(smallvec![result.select(has_printed, result.int(0), result.all_ones())])
    }

    /// Has a byte checked under a condition, so that a bad string is reported like any bad read.
    fn read_if(&self, condition: Value, pointer: usize, offset: Value) {
        self.emitter.target(|target| {
            let builder = target.builder();
            let (read, done) = (builder.create_block(), builder.create_block());
            builder.ins().brif(condition, read, &[], done, &[]);
            builder.set_cold_block(read);
            builder.switch_to_block(read);
            builder.seal_block(read);
            target.address(pointer, offset, 1, Access::Read);
            let builder = target.builder();
            builder.ins().jump(done, &[]);
            builder.switch_to_block(done);
            builder.seal_block(done);
        });
    }
}

fn unpack(mut words: &[u64]) -> Vec<Argument<'_>> {
    let mut arguments = Vec::new();
    while let [tag, count, rest @ ..] = words {
        let (lanes, next) = rest.split_at(*count as usize);
        arguments.push(match *tag {
            POINTER => Argument::Pointer { address: lanes[0], readable: lanes[1] },
            REAL => Argument::Reals(lanes),
            width => Argument::Integers { width, lanes },
        });
        words = next;
    }
    arguments
}

/// # Safety
///
/// `words` are `count` words as [`Call::printf`] lays them out.
unsafe extern "C" fn print(words: *const u64, count: usize) -> u64 {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    let read_string = |address: u64, limit: u64| {
        let start = ptr::with_exposed_provenance::<u8>(address as usize);
        // SAFETY: the formatter stays within the bytes that the checks found readable. With checks
        // off, the kernel answers for its pointers, as in all its other reads.
        unsafe { slice::from_raw_parts(start, libc::strnlen(start.cast(), limit as usize)) }
            .to_vec()
    };
    // SAFETY: the caller promises it.
    let arguments = unpack(unsafe { slice::from_raw_parts(words, count) });
    let mut text = Vec::new();
    let outcome = format::format(&arguments, &read_string, &mut text);
    // SAFETY: `text` has that length, and C's streams lock themselves. Sharing the host program's
    // stream keeps the two outputs in order.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
    match outcome {
        Ok(()) => PRINTED,
        Err(Failure::Malformed) => MALFORMED,
        Err(Failure::Unreadable(index)) => index as u64,
    }
}
