//! Lays a private array out word by word, with the lanes' copies of each word side by side.
//!
//! The same index in every lane is then a row. Only loads and stores are moved: the checks go on
//! seeing the addresses that the program computed.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zesim_contract::context::FRAME_HEADER;
use zesim_contract::{FRAME_ALIGNMENT, Object};

use crate::ir::Type::{I32, I64};
use crate::ir::{Alignments, Builder, Function, Offset, Op, Type, Value};

/// The most that one work-item's arrays may take in this way.
const BYTES: u64 = 32 << 10;

#[derive(Clone, Copy)]
struct Rows {
    /// From the start of the frame.
    start: u64,
    /// The bytes of one lane in each row.
    word: u64,
}

/// Each variable that nothing but aligned loads and stores reach gets rows after the plain ones.
fn place(function: &mut Function, lanes: u64) -> FxHashMap<*const Object, Rows> {
    let enclosed = &function.tables.enclosed;
    let mut words: FxHashMap<_, u64> = enclosed.iter().map(|it| (Arc::as_ptr(it), 8)).collect();
    let alignments = Alignments::new(function);
    for (user, variable) in function.variable_users() {
        let fits = |bytes| alignments.is_aligned(function, user, bytes);
        let bytes = function.piece_type(user).bytes();
        match words.get_mut(&variable) {
            Some(_) if bytes == 8 && fits(8) => {}
            Some(word) if fits(bytes.clamp(1, 4)) => *word = 4,
            _ => _ = words.remove(&variable),
        }
    }
    let (first, mut end) = (FRAME_HEADER + function.tables.variables.size() * lanes, 0);
    let placed = enclosed.iter().filter_map(|object| {
        let (word, size) = (*words.get(&Arc::as_ptr(object))?, object.size.next_multiple_of(8));
        (end + size <= BYTES).then(|| {
            end += size;
            (Arc::as_ptr(object), Rows { start: first + (end - size) * lanes, word })
        })
    });
    let placed = placed.collect();
    function.tables.row_bytes = (end * lanes).next_multiple_of(FRAME_ALIGNMENT);
    placed
}

pub(super) fn interleave(mut function: Function, lanes: u32) -> Function {
    if function.tables.enclosed.is_empty() {
        return function;
    }
    let (placed, mut out) = (place(&mut function, lanes.into()), Builder::new(function));
    let mut loaded = FxHashMap::default();
    for block in out.func.block_ids() {
        out.switch_to_block(block);
        for value in std::mem::take(&mut out.func.blocks[block].insts) {
            let variable = out.func[value].args.first().and_then(|&it| out.func.variable_of(it));
            match variable
                .and_then(|it| Some((placed.get(&it)?, Offset::of_piece(&out.func, value)?)))
            {
                Some((&rows, offset)) => loaded.extend(
                    move_piece(&mut out, value, rows, &offset, lanes).map(|it| (value, it)),
                ),
                None => out.func.blocks[block].insts.push(value),
            }
        }
    }
    out.func.replace_uses(|value| loaded.get(&value).copied().unwrap_or(value));
    out.func
}

/// Returns what a load gives.
fn move_piece(
    out: &mut Builder,
    piece: Value,
    rows: Rows,
    offset: &Offset,
    lanes: u32,
) -> Option<Value> {
    let (args, ty) = (out.parts(piece).1, out.func.piece_type(piece));
    let offset = offset.value(out);
    let whole = if ty.bytes() < 4 { out.band_imm(offset, !3) } else { offset };
    let (frame, distance, lane) =
        (out.leaf(Op::Frame, I64), out.imul_imm(whole, lanes.into()), out.ramp(I64, rows.word));
    let start = out.iadd_imm(frame, rows.start);
    let own = out.iadd(start, lane);
    let address = out.iadd(own, distance);
    let at = |word: u32| (word * 4 * lanes) as i32;
    let load = |out: &mut Builder, word, ty: Type| {
        out.emit(Op::Load { offset: at(word) }, ty, &[args[0], address])
    };
    let store = |out: &mut Builder, word, value| {
        out.effect(Op::Store { offset: at(word) }, &[args[0], address, value])
    };
    let stored = args.get(2).copied();
    match (u64::from(ty.bytes()).cmp(&rows.word), stored) {
        (std::cmp::Ordering::Equal, None) => return Some(load(out, 0, ty)),
        (std::cmp::Ordering::Equal, Some(value)) => store(out, 0, value),
        (std::cmp::Ordering::Greater, None) => {
            let halves = [0, 1].map(|word| load(out, word, I32));
            return Some(out.packed(&halves, ty));
        }
        (std::cmp::Ordering::Greater, Some(value)) => (0..2).for_each(|word| {
            let half = out.unpacked(value, word, I32);
            store(out, word, half);
        }),
        (std::cmp::Ordering::Less, _) => {
            let (old, low) = (load(out, 0, I32), out.low_half(offset));
            let byte = out.band_imm(low, 3);
            let shift = out.ishl_imm(byte, 3);
            let Some(value) = stored else {
                let moved = out.ushr(old, shift);
                return Some(out.resize(moved, ty));
            };
            let (ones, bits) = (out.number(I32, ty.all_ones()), out.resize(value, I32));
            let [mask, moved] = [ones, bits].map(|it| out.ishl(it, shift));
            let kept = out.band_not(old, mask);
            let new = out.bor(kept, moved);
            store(out, 0, new);
        }
    }
    None
}
