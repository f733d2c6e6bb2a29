//! Compares buffers, and shows them briefly.

use crate::case::{Data, Element, Number, Tolerance};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The most values that a message shows.
const SHOWN: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Difference {
    pub(super) expected: String,
    pub(super) actual: String,
}

/// How two buffers of one type and size differ, from the first wrong value on.
pub(super) fn difference(
    expected: &Data,
    actual: &Data,
    tolerance: Option<Tolerance>,
) -> Option<Difference> {
    let (element, bounds) = (expected.element, tolerance.unwrap_or_default());
    let pairs = expected.bits().zip(actual.bits()).enumerate();
    let mut wrong = pairs.filter(|(_, (want, got))| !close(element, *want, *got, bounds));
    let (first, _) = wrong.next()?;
    let (wrong, count) = (1 + wrong.count(), expected.bits().count());
    let start = if count <= SHOWN { 0 } else { first };
    let (mut expected, mut actual) = (show(expected, start), show(actual, start));
    if tolerance.is_some() {
        expected += " within the tolerance";
    }
    if count > 1 {
        actual += &format!(" ({wrong} of {count} wrong, first at index {first})");
    }
    Some(Difference { expected, actual })
}

fn close(element: Element, want: u64, got: u64, tolerance: Tolerance) -> bool {
    let (steps, a, b) = match (element.decode(want), element.decode(got)) {
        (Number::Integer(a), Number::Integer(b)) => (a.abs_diff(b), a as f64, b as f64),
        (a, b) => (rank(element, want).abs_diff(rank(element, got)), a.float(), b.float()),
    };
    if !a.is_finite() || !b.is_finite() {
        return a == b || (a.is_nan() && b.is_nan());
    }
    let bound = tolerance.absolute.max(tolerance.relative * a.abs());
    steps <= tolerance.ulp.into() || (bound > 0.0 && (a - b).abs() <= bound)
}

/// A float's place among all those of its type, in order. Both zeros have the same.
fn rank(element: Element, bits: u64) -> i128 {
    let sign = 1 << (8 * element.size() - 1);
    let magnitude = i128::from(bits & !sign);
    if bits & sign == 0 { magnitude } else { -magnitude }
}

fn show(data: &Data, start: usize) -> String {
    let word = |bits| match data.element.decode(bits) {
        // Large numbers are usually patterns.
        Number::Integer(it) if it > 0xff_ffff && !data.element.is_signed() => format!("{it:#x}"),
        Number::Float(it) if data.element != Element::F64 => format!("{:?}", it as f32),
        number => number.to_string(),
    };
    let words: Vec<_> = data.bits().skip(start).take(SHOWN).map(word).collect();
    let before = if start > 0 { "..., " } else { "" };
    let after = if data.bits().count() > start + SHOWN { ", ..." } else { "" };
    format!("[{before}{}{after}]", words.join(", "))
}

/// The first values, and a digest that stands for any others.
pub(super) fn summary(data: &Data) -> String {
    if data.bits().count() <= SHOWN {
        return show(data, 0);
    }
    let mut hasher = DefaultHasher::new();
    data.bytes.hash(&mut hasher);
    format!("{} with digest {:016x}", show(data, 0), hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn data(element: Element, yaml: &str) -> Data {
        Data::new(element, &serde_yaml::from_str(yaml).unwrap()).unwrap()
    }

    #[rstest]
    #[case(Element::U64, "18446744073709551615", "18446744073709551614", "{}", false)]
    #[case(Element::I8, "-1", "1", "{absolute: 2}", true)]
    #[case(Element::I8, "-2", "1", "{absolute: 2}", false)]
    #[case(Element::F32, "1.0", "1.0000002", "{ulp: 2}", true)]
    #[case(Element::F32, "1.0", "1.0000002", "{ulp: 1}", false)]
    #[case(Element::F32, "-1.4e-45", "1.4e-45", "{ulp: 2}", true)]
    #[case(Element::F32, "0.0", "-0.0", "{}", true)]
    #[case(Element::F16, "65504", ".inf", "{ulp: 9}", false)]
    #[case(Element::F64, ".nan", ".nan", "{}", true)]
    #[case(Element::F64, "1", ".nan", "{absolute: 9}", false)]
    #[case(Element::F64, "-200", "-201", "{relative: 0.01}", true)]
    #[case(Element::F64, "-200", "-203", "{relative: 0.01}", false)]
    fn tolerances_bound_the_error(
        #[case] element: Element,
        #[case] expected: &str,
        #[case] actual: &str,
        #[case] tolerance: &str,
        #[case] accepted: bool,
    ) {
        let tolerance = serde_yaml::from_str(tolerance).ok();
        let found = difference(&data(element, expected), &data(element, actual), tolerance);
        assert_eq!(found.is_none(), accepted);
    }

    #[test]
    fn a_long_buffer_is_shown_from_its_first_wrong_value() {
        let expected = data(Element::U32, "{count: 100}");
        let mut actual = expected.clone();
        actual.bytes[4 * 97] = 0;
        let Difference { expected, actual } = difference(&expected, &actual, None).unwrap();
        assert_eq!(expected, "[..., 97, 98, 99]");
        assert_eq!(actual, "[..., 0, 98, 99] (1 of 100 wrong, first at index 97)");
    }
}
