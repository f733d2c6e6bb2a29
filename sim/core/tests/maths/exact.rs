//! Results that OpenCL allows an error in, but that programs compare for equality.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2, LN_10, PI};

use rstest::rstest;

use crate::kernel::{Function, Type};
use crate::reference::ldexp;

/// Each case is two operands and a result.
#[track_caller]
fn expect(name: &str, ty: Type, cases: impl IntoIterator<Item = [f64; 3]>) {
    let (rows, results): (Vec<_>, Vec<_>) =
        cases.into_iter().map(|[x, y, result]| ([x, y], ty.round(result))).unzip();
    let actual = Function::named(name, ty, "").apply(&rows);
    for ((row, expected), actual) in rows.iter().zip(results).zip(actual) {
        assert_eq!(actual, expected, "{name} of {row:?}");
    }
}

#[rstest]
fn famous_values_are_the_nearest_numbers(#[values(Type::Float, Type::Double)] ty: Type) {
    let cases: &[(&str, &[[f64; 2]])] = &[
        ("exp", &[[0.0, 1.0], [1.0, E], [LN_2, 2.0]]),
        ("log", &[[1.0, 0.0], [2.0, LN_2], [10.0, LN_10]]),
        ("cosh", &[[0.0, 1.0]]),
        ("erfc", &[[0.0, 1.0], [-7.0, 2.0]]),
        ("erf", &[[7.0, 1.0]]),
        ("tanh", &[[20.0, 1.0], [-1e30, -1.0]]),
        ("expm1", &[[-50.0, -1.0]]),
        ("sin", &[[FRAC_PI_2, 1.0]]),
        ("cos", &[[0.0, 1.0], [PI, -1.0], [2.0 * PI, 1.0]]),
        ("sinpi", &[[0.5, 1.0], [1.5, -1.0], [3.0, 0.0]]),
        ("cospi", &[[0.0, 1.0], [0.5, 0.0], [3.0, -1.0]]),
        ("atan", &[[1.0, FRAC_PI_4], [f64::INFINITY, FRAC_PI_2]]),
        ("asin", &[[1.0, FRAC_PI_2]]),
        ("acos", &[[1.0, 0.0], [0.0, FRAC_PI_2], [-1.0, PI]]),
    ];
    for (name, cases) in cases {
        expect(name, ty, cases.iter().map(|&[x, result]| [x, 0.0, result]));
    }
    let compass = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1]].map(|point| point.map(f64::from));
    let angles = (0..5).map(|eighths| f64::from(eighths) * FRAC_PI_4);
    expect("atan2", ty, compass.into_iter().zip(angles).map(|([y, x], angle)| [y, x, angle]));
}

#[rstest]
fn whole_powers_and_roots_are_exact(#[values(Type::Float, Type::Double)] ty: Type) {
    let (places, top) = ty.format();
    let twos = || (1 - top - places..=top).map(|n| (f64::from(n), ldexp(1.0, n)));
    expect("exp2", ty, twos().map(|(n, power)| [n, 0.0, power]));
    expect("pow", ty, twos().map(|(n, power)| [2.0, n, power]));
    for name in ["log2", "native_log2"] {
        expect(name, ty, twos().map(|(n, power)| [power, 0.0, n]));
    }

    let fits = |power: &u128| *power >> power.trailing_zeros() < 2 << places;
    let powers = |base: u128| {
        let all = (0..25).map_while(move |n| Some((n, base.checked_pow(n).filter(fits)?)));
        all.map(move |(n, power)| [base as f64, n.into(), power as f64])
    };
    expect("exp10", ty, powers(10).map(|[_, n, power]| [n, 0.0, power]));
    expect("log10", ty, powers(10).map(|[_, n, power]| [power, 0.0, n]));
    for name in ["pow", "pown", "powr"] {
        expect(name, ty, (1..3000).flat_map(powers));
    }
    let with_exponent = |n| (1..3000).flat_map(powers).filter(move |row| row[1] == n);
    expect("pow", ty, with_exponent(2.0).map(|[root, _, square]| [square, 0.5, root]));
    expect("cbrt", ty, with_exponent(3.0).map(|[root, _, cube]| [-cube, 0.0, -root]));
    expect("hypot", ty, [[3.0, 4.0, 5.0], [5.0, -12.0, 13.0], [0.3, 0.0, 0.3]]);

    let mut rng = fastrand::Rng::with_seed(13);
    let any = (0..4096).map(|_| ty.value(rng.u64(..))).filter(|x| !x.is_nan());
    expect("pow", ty, any.map(|x| [x, 1.0, x]));
}
