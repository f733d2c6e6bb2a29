//! What the SPIR-V targets share: a mutator that knows where instructions start.
//!
//! Changing bytes at random mostly breaks an instruction's length, which the reader refuses at once.

use fastrand::Rng;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

/// Cuts `data` before each SPIR-V magic number, so that one input can hold several modules.
pub fn modules(data: &[u8]) -> Vec<&[u8]> {
    let mut starts: Vec<_> = (4..data.len())
        .step_by(4)
        .filter(|&at| data[at..].starts_with(&MAGIC.to_le_bytes()))
        .collect();
    starts.insert(0, 0);
    starts.push(data.len());
    starts.windows(2).map(|ends| &data[ends[0]..ends[1]]).collect()
}

/// A libFuzzer mutator: usually changes one instruction, and sometimes leaves it to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let mut items = instructions(&data[..size]);
    if items.len() < 2 || rng.u8(..5) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    change_one(&mut items, &mut rng);
    let bytes: Vec<u8> = items.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let size = bytes.len().min(max_size);
    data[..size].copy_from_slice(&bytes[..size]);
    size
}

/// Each header and each instruction, up to the first whose length is wrong.
fn instructions(data: &[u8]) -> Vec<Vec<u32>> {
    let words: Vec<_> = data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (mut rest, mut items) = (words.as_slice(), Vec::new());
    while let Some(&first) = rest.first() {
        let len = if first == MAGIC { HEADER_WORDS } else { (first >> 16).max(1) as usize };
        let Some(item) = rest.split_off(..len) else { break };
        items.push(item.to_vec());
    }
    items
}

fn change_one(items: &mut Vec<Vec<u32>>, rng: &mut Rng) {
    const EDGES: [u32; 10] = [0, 1, 2, 3, 16, 64, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let (index, other) = (rng.usize(1..items.len()), rng.usize(1..items.len()));
    let donor = items[other].clone();
    let item = &mut items[index];
    let operand = rng.usize(..item.len()).max(1).min(item.len() - 1);
    let (donated, opcode) = (donor[rng.usize(..donor.len())], item[0] & 0xffff);
    match rng.u8(..12) {
        0 => return drop(items.remove(index)),
        1 => return items.insert(index, donor),
        2 => return items.swap(index, other),
        3 => item[0] = rng.u32(..420),
        4 => item[0] = opcode.wrapping_add_signed(rng.i32(-4..=4)),
        5 => item.push(donated),
        6 => item.truncate(operand.max(1)),
        7 => item[operand] = EDGES[rng.usize(..EDGES.len())],
        8 => item[operand] = rng.u32(..210),
        9 => item[operand] = item[operand].wrapping_add_signed(rng.i32(-3..=3)),
        _ => item[operand] = donor.get(operand).copied().unwrap_or(donated),
    }
    if item[0] != MAGIC {
        item[0] = item[0] & 0xffff | (item.len() as u32) << 16;
    }
}
