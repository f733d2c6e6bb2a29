//! Every `half`, and the numbers at and beside every tie between two of them.

use rstest::rstest;

use crate::kernel::{Function, Type};

const INFINITY: u64 = 0x7c00;

#[track_caller]
fn expect(from: Type, to: Type, cases: impl Iterator<Item = [f64; 2]>) {
    let rows = Vec::from_iter(cases.flat_map(|[x, result]| [[x, result], [-x, -result]]));
    let actual = Function::new("OpFConvert %T %x", [from, from, to], "").apply(&rows);
    for ([x, expected], actual) in rows.into_iter().zip(actual) {
        let agree = actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan();
        assert!(agree, "{x:e} gives {actual:e}, not {expected:e}");
    }
}

#[rstest]
fn halves_widen_exactly(#[values(Type::Float, Type::Double)] ty: Type) {
    expect(Type::Half, ty, (0..0x8000).map(|bits| [Type::Half.value(bits); 2]));
}

#[rstest]
fn numbers_narrow_to_the_nearest_half_or_the_even_one(
    #[values(Type::Float, Type::Double)] ty: Type,
) {
    let around_ties = (0..INFINITY).flat_map(|bits| {
        let [low, high, even] = [bits, bits + 1, (bits + 1) & !1].map(|it| Type::Half.value(it));
        let tie = low.midpoint(high.min(65536.0));
        let [under, over] = [ty.bits(tie) - 1, ty.bits(tie) + 1].map(|it| ty.value(it));
        [[low, low], [under, low], [tie, even], [over, high]]
    });
    let ends = [[ty.value(1), 0.0], [1e30, f64::INFINITY], [f64::INFINITY; 2], [f64::NAN; 2]];
    expect(ty, Type::Half, around_ties.chain(ends));
}
