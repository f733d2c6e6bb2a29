//! `printf`, for one work-item.

mod format;

use std::{ptr, slice};

use zesim_contract::{PRINTED, PrintOperand};

use self::format::{Argument, Failure};
use crate::operands::Call;

pub(crate) const MALFORMED: u64 = PRINTED - 1;

fn arguments<'a>(kinds: &[PrintOperand], mut words: &'a [u64]) -> Vec<Argument<'a>> {
    let argument = |kind: &PrintOperand| {
        let mut take = |count| words.split_off(..count).unwrap_or_default();
        match *kind {
            PrintOperand::Integers { width, count } => {
                Argument::Integers { width: width.into(), lanes: take(count) }
            }
            PrintOperand::Reals { count } => Argument::Reals(take(count)),
            PrintOperand::Pointer => {
                Argument::Pointer { address: take(1)[0], readable: take(1)[0] }
            }
        }
    };
    kinds.iter().map(argument).collect()
}

/// Returns the answer to the request, and whether the format fits its arguments.
///
/// # Safety
///
/// Each pointer must come with a number of bytes that can be read there, unless checks are off.
pub(crate) unsafe fn print(kinds: &[PrintOperand], call: &Call<'_>, lane: u64) -> (u64, bool) {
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
    let words: Vec<u64> =
        (0..call.request.operands.len()).map(|index| call.operand(index, lane)).collect();
    let mut text = Vec::new();
    let outcome = format::format(&arguments(kinds, &words), &read_string, &mut text);
    // SAFETY: `text` has that length, and C's streams lock themselves. Sharing the host program's
    // stream keeps the two outputs in order.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
    match outcome {
        Ok(fits) => (PRINTED, fits),
        Err(Failure::Malformed) => (MALFORMED, false),
        Err(Failure::Unreadable(index)) => (index as u64, true),
    }
}
