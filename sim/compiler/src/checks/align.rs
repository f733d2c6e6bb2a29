//! `align`: tests each address that is not sure to be as aligned as its access claims or needs.

use zesim_contract::Probe;

use super::pass::Pass;
use crate::ir::{Binary, Function, Op, Value};

pub(super) fn instrument(function: Function) -> Function {
    let mut pass = Pass::new(function);
    for block in pass.out.func.block_ids() {
        for value in pass.open(block) {
            pass.keep(value);
            let Some(marker) = pass.marker(value).filter(|it| it.access.alignment > 1) else {
                continue;
            };
            let [address, size] = [0, 1].map(|at| pass.out.func[value].args[at]);
            let zeros = marker.access.alignment.trailing_zeros();
            let doubtful = doubtful_part(&pass.out.func, address, zeros);
            let low = pass.out.low_half(doubtful);
            let excess = pass.out.band_imm(low, (1 << zeros) - 1);
            let is_misaligned = pass.out.test(excess);
            let probe = (Probe::Misaligned(marker.access), marker.place);
            pass.probe(Some(is_misaligned), probe, &[value, address, size]);
        }
    }
    pass.out.func
}

/// An address without its aligned terms. What is left is mostly the same for all lanes and turns.
fn doubtful_part(function: &Function, mut address: Value, zeros: u32) -> Value {
    let is_aligned = |it: Value| u32::from(function[it].zeros) >= zeros;
    while function[address].op == Op::Binary(Binary::Add) {
        address = match function[address].args[..] {
            [rest, term] | [term, rest] if is_aligned(term) => rest,
            _ => break,
        };
    }
    address
}
