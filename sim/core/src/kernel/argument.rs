//! From what the program passes to what a parameter takes.

use crate::error::ErrorKind;
use zesim_contract::Parameter;
use zesim_runtime::Argument;

const POINTER: usize = size_of::<usize>();

/// An argument as the program gives it.
pub struct Value<'a> {
    pub size: usize,
    /// Gives that many of its first bytes. No bytes stand for zeros, which is how SYCL passes any
    /// 8-byte argument that is zero.
    pub read: &'a dyn Fn(usize) -> Option<Vec<u8>>,
}

pub(super) fn size_of_parameter(parameter: Parameter) -> usize {
    if let Parameter::Value(size) = parameter { size } else { POINTER }
}

/// Refuses what would lose or invent bytes.
pub(super) fn strictly(
    parameter: Parameter,
    value: &Value,
) -> Result<Argument, (ErrorKind, String)> {
    let (size, expected) = (value.size, size_of_parameter(parameter));
    if parameter == Parameter::Local {
        let problem = "is local memory, which takes a size and no value";
        let refusal = |_| Err((ErrorKind::InvalidArgument, problem.into()));
        return (value.read)(0).map_or(Ok(Argument::Local(size)), refusal);
    }
    let may_be_wider = (expected..=2 * expected.max(POINTER)).contains(&size);
    let bytes = may_be_wider.then(|| (value.read)(size).unwrap_or(vec![0; size]));
    match bytes {
        Some(bytes) if fits(&bytes, expected) => Ok(Argument::Bytes(bytes[..expected].to_vec())),
        _ => {
            let lost = if may_be_wider { ", and the value does not fit" } else { "" };
            let problem =
                format!("has the wrong size: it takes {expected} bytes, not {size}{lost}");
            Err((ErrorKind::InvalidArgumentSize, problem))
        }
    }
}

/// Whether the bytes beyond `size` only extend the number before them, with zeros or its sign.
fn fits(bytes: &[u8], size: usize) -> bool {
    let (own, rest) = bytes.split_at(size);
    let all = |filler| rest.iter().all(|&byte| byte == filler);
    all(0) || own.last().is_some_and(|top| top & 0x80 != 0) && all(0xff)
}

/// As Intel's driver: a value's bytes go over the `old` ones as far as both reach, and a pointer is
/// read whole whatever its size is said to be.
pub(super) fn leniently(parameter: Parameter, value: &Value, old: Option<&Argument>) -> Argument {
    let expected = size_of_parameter(parameter);
    let size = match parameter {
        Parameter::Local => return Argument::Local(value.size),
        Parameter::Value(_) => value.size.min(expected),
        _ => expected,
    };
    let mut bytes =
        if let Some(Argument::Bytes(old)) = old { old.clone() } else { vec![0; expected] };
    match (value.read)(size) {
        Some(given) => bytes[..size].copy_from_slice(&given),
        None => bytes[..size].fill(0),
    }
    Argument::Bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(42, Some(42))]
    #[case(-42, Some(-42))]
    #[case(u32::MAX.into(), Some(-1))]
    #[case(1 << 32, None)]
    #[case(-(1 << 32), None)]
    fn a_wider_slot_is_taken_if_its_value_fits(#[case] wide: i64, #[case] narrow: Option<i32>) {
        let bytes = wide.to_ne_bytes();
        let value = Value { size: 8, read: &|size| Some(bytes[..size].to_vec()) };
        let argument = |number: i32| Argument::Bytes(number.to_ne_bytes().to_vec());
        assert_eq!(strictly(Parameter::Value(4), &value).ok(), narrow.map(argument));
        assert_eq!(leniently(Parameter::Value(4), &value, None), argument(wide as i32));
    }

    #[test]
    fn without_checks_a_narrow_value_sets_only_its_own_bytes() {
        let value = Value { size: 2, read: &|size| Some((1..).take(size).collect()) };
        let old = Argument::Bytes(vec![9; 4]);
        let bytes = |parameter| leniently(parameter, &value, None);
        assert_eq!(
            leniently(Parameter::Value(4), &value, Some(&old)),
            Argument::Bytes(vec![1, 2, 9, 9])
        );
        assert_eq!(bytes(Parameter::Pointer), Argument::Bytes(Vec::from_iter(1..=8)));
        assert_eq!(bytes(Parameter::Local), Argument::Local(2));
    }
}
