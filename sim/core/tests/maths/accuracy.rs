//! Holds each function to a bound of our own, which is tighter than OpenCL's.

use std::env;
use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use rstest::rstest;

use crate::kernel::{Function, Type};
use crate::reference::*;

/// Each with its reference and its bound in units of the last place.
const FUNCTIONS: &[(&str, LongFunction, f64)] = &[
    ("acos", acosl, 1.5),
    ("asin", asinl, 1.5),
    ("atan", atanl, 2.0),
    ("atan2", atan2l, 2.0),
    ("cbrt", cbrtl, 1.0),
    ("cos", cosl, 2.0),
    ("cosh", coshl, 2.0),
    ("cospi", cosl, 2.0),
    ("erf", erfl, 1.5),
    ("erfc", erfcl, 4.0),
    ("exp", expl, 1.5),
    ("exp10", exp10l, 1.0),
    ("exp2", exp2l, 1.5),
    ("expm1", expm1l, 1.5),
    ("fmod", fmodl, 0.0),
    ("hypot", hypotl, 1.5),
    ("ldexp", scalbl, 0.5),
    ("log", logl, 1.0),
    ("log10", log10l, 1.5),
    ("log1p", log1pl, 1.5),
    ("log2", log2l, 1.5),
    ("native_log", logl, 2.0),
    ("native_log10", log10l, 3.0),
    ("native_log2", log2l, 3.0),
    ("pow", powl, 1.5),
    ("pown", powl, 1.5),
    ("powr", powl, 1.5),
    ("sin", sinl, 2.0),
    ("sinh", sinhl, 2.0),
    ("sinpi", sinl, 2.0),
    ("tan", tanl, 1.5),
    ("tanh", tanhl, 2.0),
];

const BATCH: usize = 1 << 14;

fn expected(name: &str, function: LongFunction, row @ [x, _]: [f64; 2]) -> Long {
    match name {
        "sinpi" if x.is_finite() => sine_of_half_turns(x, 0.0, 0f64.copysign(x)),
        "cospi" if x.is_finite() => sine_of_half_turns(x, 0.5, 0.0),
        _ => call(function, row),
    }
}

/// A number from one of the regions in which some function has a seam or a weak spot.
fn argument(rng: &mut Rng, ty: Type) -> f64 {
    let (places, top) = ty.format();
    let spread = |rng: &mut Rng, low, high| ldexp(1.0 + rng.f64(), rng.i32(low..=high));
    let nudged = |rng: &mut Rng, x: f64| x + x * (rng.f64() - 0.5) * spread(rng, -places, -2);
    let magnitude = match rng.u8(..12) {
        0 => ty.value(rng.u64(..)),
        1 => spread(rng, -top - places, -top + 2),
        2 => spread(rng, -places - 2, places + 2),
        3 => spread(rng, -4, 4),
        4 => nudged(rng, 1.0),
        5 => spread(rng, 0, places).round() * FRAC_PI_2,
        6 => f64::from(rng.u8(..40)) / 4.0,
        7 => rng.f64() * f64::from(top + places + 2),
        8 => rng.f64() * 28.0,
        _ => rng.f64() * 2.0,
    };
    if rng.bool() { magnitude } else { -magnitude }
}

fn operands(rng: &mut Rng, name: &str, ty: Type) -> [f64; 2] {
    let (x, (places, top)) = (ty.round(argument(rng, ty)), ty.format());
    let y = match name {
        // Powers whose results cover the type's range.
        "pow" | "pown" | "powr" if rng.bool() => {
            (2.0 * rng.f64() - 1.0) * f64::from(top + places) / x.abs().log2()
        }
        "ldexp" if rng.bool() => f64::from(rng.i32(-3 * top..3 * top)),
        "atan2" | "hypot" | "fmod" if rng.bool() => x * argument(rng, ty),
        _ => argument(rng, ty),
    };
    [x, y]
}

fn edges(ty: Type) -> Vec<[f64; 2]> {
    let (places, top) = ty.format();
    let greatest = ldexp(2.0 - ldexp(1.0, -places), top);
    let tiny = [ldexp(1.0, 1 - top - places), ldexp(1.0, 1 - top)];
    let magnitudes = [0.0, tiny[0], tiny[1], 0.5, 1.0, 2.0, 3.0, greatest, f64::INFINITY, f64::NAN];
    let values = || magnitudes.into_iter().flat_map(|x| [x, -x]);
    values().flat_map(|x| values().map(move |y| [x, y])).collect()
}

/// The greatest error, and the operands that have it.
fn sweep(name: &str, reference: LongFunction, ty: Type, decorations: &str) -> (f64, [f64; 2]) {
    let samples = env::var("ZESIM_MATHS_SAMPLES").map_or(BATCH, |text| text.parse().unwrap());
    let (function, rng) = (Function::named(name, ty, decorations), &mut Rng::with_seed(13));
    let random = |_| (0..BATCH).map(|_| operands(rng, name, ty)).collect();
    let mut worst = (0.0, [0.0; 2]);
    for rows in [edges(ty)].into_iter().chain((0..samples.div_ceil(BATCH)).map(random)) {
        let mut rows = Vec::from_iter(rows.into_iter().map(|row| function.round(row)));
        // Elsewhere `powr` differs from `pow`, as the tables of edge values show.
        rows.retain(|&[x, y]| name != "powr" || x > 0.0 && x.is_finite() && y.is_finite());
        for (&row, actual) in rows.iter().zip(function.apply(&rows)) {
            let error = expected(name, reference, row).error(actual, ty);
            if error > worst.0 {
                worst = (error, row);
            }
        }
    }
    worst
}

#[rstest]
fn errors_stay_within_their_bounds(#[values(Type::Half, Type::Float, Type::Double)] ty: Type) {
    let mut failures = Vec::new();
    for &(name, reference, bound) in FUNCTIONS {
        let bound = if ty == Type::Half { bound.min(0.501) } else { bound };
        let (error, row) = sweep(name, reference, ty, "");
        let line = format!("{ty:?} {name}: {error:.2} ulp at {row:?}");
        println!("{line}");
        failures.extend((error > bound).then_some(line));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// There the reduction cancels most of the argument's bits. This goes past the inline code's limit.
#[test]
fn every_float_nearest_to_a_multiple_of_half_pi_keeps_its_accuracy() {
    let multiples = (1..350_000).map(|k| [Type::Float.round(f64::from(k) * FRAC_PI_2), 0.0]);
    let rows = Vec::from_iter(multiples);
    for &(name, reference, bound) in FUNCTIONS {
        if ["sin", "cos", "tan"].contains(&name) {
            let results = Function::named(name, Type::Float, "").apply(&rows);
            for (&row, actual) in rows.iter().zip(results) {
                let error = call(reference, row).error(actual, Type::Float);
                assert!(error <= bound, "{name}: {error} ulp at {row:?}");
            }
        }
    }
}

#[test]
fn native_powr_is_as_accurate_as_half_powr_must_be() {
    let (function, rng) =
        (Function::named("native_powr", Type::Float, ""), &mut Rng::with_seed(13));
    let rows = (0..BATCH).map(|_| function.round(operands(rng, "powr", Type::Float)));
    let rows = Vec::from_iter(rows.filter(|&[x, y]| x > 0.0 && x.powf(y) < 1e38 && y.is_finite()));
    assert!(rows.len() > BATCH / 4);
    for (&row, actual) in rows.iter().zip(function.apply(&rows)) {
        let bound = 2.0 + 4.0 * (row[1] * row[0].log2()).abs().min(150.0);
        assert!(call(powl, row).error(actual, Type::Float) <= bound, "{row:?} gives {actual:e}");
    }
}

#[test]
fn a_stricter_bound_in_a_decoration_is_met() {
    for (name, reference) in [("erfc", erfcl as LongFunction), ("sin", sinl), ("atan", atanl)] {
        let decoration = "OpDecorate %r FPMaxErrorDecorationINTEL 1.0";
        let (error, row) = sweep(name, reference, Type::Float, decoration);
        assert!(error <= 1.0, "{name}: {error} ulp at {row:?}");
    }
}
