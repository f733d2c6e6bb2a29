//! Decides whether two drivers left the same results in a buffer of unknown type.

use crate::case::Number;
use crate::case::{Element, Replay};

/// For each width: its type, and the error that is allowed as a fraction of the value. These cover
/// OpenCL's loosest built-ins, fused operations and sums in another order.
const FLOATS: [(u8, Element, f64); 3] =
    [(64, Element::F64, 1e-11), (32, Element::F32, 1e-4), (16, Element::F16, 1e-2)];

/// The first value that differs.
#[derive(Debug, PartialEq)]
pub(super) struct Disagreement {
    pub offset: usize,
    pub expected: String,
    pub actual: String,
}

pub(super) fn disagreement(
    replay: &Replay,
    expected: &[u8],
    actual: &[u8],
) -> Option<Disagreement> {
    let widths = Vec::from_iter(FLOATS.iter().filter(|it| replay.floats.contains(&it.0)));
    let is_near = |at: usize| {
        widths.iter().any(|&&(_, element, error)| are_near(element, error, expected, actual, at))
    };
    let first = (0..expected.len()).find(|&at| expected[at] != actual[at] && !is_near(at))?;
    if replay.unordered && sorted_words(expected) == sorted_words(actual) {
        return None;
    }
    let offset = first - first % 4;
    let show = |bytes: &[u8]| {
        let word = bits(&bytes[offset..bytes.len().min(offset + 4)]);
        let floats = widths.iter().filter_map(|(_, element, _)| {
            let value = value_at(*element, bytes, first)?;
            let value = if *element == Element::F64 {
                format!("{value:?}")
            } else {
                format!("{:?}", value as f32)
            };
            Some(format!(", {element:?} {value}").to_lowercase())
        });
        format!("{word:#010x} (u32 {word}{})", String::from_iter(floats))
    };
    Some(Disagreement { offset, expected: show(expected), actual: show(actual) })
}

fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The float that byte `at` would be part of.
fn value_at(element: Element, bytes: &[u8], at: usize) -> Option<f64> {
    let bytes = bytes[at - at % element.size()..].get(..element.size())?;
    Some(Number::float(element.decode(bits(bytes))))
}

/// Small integers look like subnormal floats or, if negative, like NaNs with a payload, and must
/// not pass for either.
fn are_near(element: Element, error: f64, expected: &[u8], actual: &[u8], at: usize) -> bool {
    let (smallest, quiet_nan) = match element {
        Element::F16 => (f64::from(half::f16::MIN_POSITIVE), 0x7e00),
        Element::F32 => (f64::from(f32::MIN_POSITIVE), 0x7fc0_0000),
        _ => (f64::MIN_POSITIVE, 0x7ff8 << 48),
    };
    let (size, sign) = (element.size(), 1 << (8 * element.size() - 1));
    let is_nan = |bytes: &[u8]| {
        let bits = bits(&bytes[at - at % size..][..size]);
        bits & !sign == quiet_nan || bits == sign - 1
    };
    value_at(element, expected, at).zip(value_at(element, actual, at)).is_some_and(|(a, b)| {
        (a == 0.0 && b == 0.0)
            || (is_nan(expected) && is_nan(actual))
            || (a.is_finite() && a.abs() >= smallest && (a - b).abs() <= error * a.abs())
    })
}

fn sorted_words(bytes: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::from_iter(bytes.chunks(4));
    words.sort_unstable();
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn first(
        floats: &[u8],
        unordered: bool,
        expected: [u32; 2],
        actual: [u32; 2],
    ) -> Option<usize> {
        let replay = Replay { floats: floats.to_vec(), unordered, ..Replay::default() };
        let [expected, actual] = [expected, actual].map(|it| it.map(u32::to_le_bytes).concat());
        disagreement(&replay, &expected, &actual).map(|found| found.offset)
    }

    const ONE: u32 = 0x3f80_0000;

    #[rstest]
    #[case::rounding(&[32], [7, ONE], [7, ONE + 3], None)]
    #[case::no_floats(&[], [7, ONE], [7, ONE + 3], Some(4))]
    #[case::too_far(&[32], [7, ONE], [7, ONE + 0x1000], Some(4))]
    #[case::a_count(&[32, 64], [1_000_000, 0], [1_000_001, 0], Some(0))]
    #[case::negative_counts(&[32], [!0, 0], [!1, 0], Some(0))]
    #[case::nans(&[32], [0x7fc0_0000, 0], [0xffc0_0000, 0], None)]
    #[case::a_double(&[64], [0, 0x3ff0_0000], [9, 0x3ff0_0000], None)]
    fn only_rounding_is_forgiven(
        #[case] floats: &[u8],
        #[case] expected: [u32; 2],
        #[case] actual: [u32; 2],
        #[case] offset: Option<usize>,
    ) {
        assert_eq!(first(floats, false, expected, actual), offset);
    }

    #[test]
    fn atomics_may_change_the_order_but_not_the_values() {
        assert_eq!(first(&[], true, [1, 2], [2, 1]), None);
        assert_eq!(first(&[], true, [1, 2], [2, 2]), Some(0));
        assert_eq!(first(&[], false, [1, 2], [2, 1]), Some(0));
    }
}
