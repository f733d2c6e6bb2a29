//! `bounds`: gives each access that may be faulty a range to be compared with.
//!
//! An access belongs to the variable or argument that its pointer came from, so an index that lands
//! in a neighbour is caught. Any other is judged by its address, through a cache of valid ranges.

use rustc_hash::FxHashMap;
use zesim_contract::context::{ARGUMENT_RANGES, RANGES};
use zesim_contract::{Action, Provenance, Site};

use super::survey::Ranges;
use crate::ir::{Binary, Builder, Function, Marker, Op, Value};

const CACHES: usize = RANGES - ARGUMENT_RANGES;

pub(super) fn instrument(function: Function, ranges: &Ranges, caches: &mut usize) -> Function {
    let mut builder = Builder::new(function);
    let mut known_caches = FxHashMap::default();
    let values: Vec<Value> =
        builder.func.blocks.iter().flat_map(|block| block.insts.clone()).collect();
    for value in values {
        let function = &builder.func;
        let Op::Access(index) = function[value].op else { continue };
        let Marker { access, place } = function.tables.markers[index as usize].clone();
        let ([address, size], writes) =
            ([0, 1].map(|at| function[value].args[at]), access.kind.writes());
        if access.is_inside && !access.is_forbidden() || function.constant(size) == Some(0) {
            continue;
        }
        let mut cached = |pointer: Value| {
            let cache = *known_caches.entry((pointer, writes)).or_insert_with(|| {
                *caches += 1;
                // Reads and writes never share one, since not all memory can be written.
                ARGUMENT_RANGES + (2 * *caches + usize::from(writes)) % CACHES
            });
            (0, Some(cache))
        };
        let (valid, cache) = match (&access.provenance, ranges.of(&access)) {
            (Provenance::Object(object), _) => (object.size, None),
            (_, Some(range)) => (range as u64, None),
            _ => cached(root(function, address)),
        };
        let site = builder.func.new_site(Site { action: Action::Bounds { access, cache }, place });
        let valid = builder.word(valid);
        builder.func.insts[value].op = Op::CheckedAccess(index, site);
        builder.func.insts[value].args.push(valid);
    }
    builder.func
}

/// The pointer that an address was computed from, so that accesses through it share a cache.
fn root(function: &Function, address: Value) -> Value {
    let step = |&value: &Value| {
        (function[value].op == Op::Binary(Binary::Add)).then(|| function[value].args[0])
    };
    // A few steps find the base of any real access chain.
    std::iter::successors(Some(address), step).take(8).last().unwrap_or(address)
}
