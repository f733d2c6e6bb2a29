//! Typed values: `u32: [1, 2, 3]`, `f32: {from: 0, step: 0.5, count: 64}`, `bytes: 01ff`.

use super::forms::{is_default, parse_scalar};
use half::f16;
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// The most values that a series may have.
const MAX_COUNT: usize = 1 << 24;

/// Declares a struct that also has one key for each element type. The fields in parentheses are
/// required. A flattened enum would be shorter, but would hide misspelt keys.
macro_rules! with_data {
    (
        $(#[$doc:meta])*
        pub struct $name:ident($($(#[$required_doc:meta])* $required:ident: $required_type:ty)?) {
            $($(#[$field_doc:meta])* $field:ident: $field_type:ty,)*
        }
    ) => {
        with_data! {
            @types [u8 U8 u16 U16 u32 U32 u64 U64 i8 I8 i16 I16 i32 I32 i64 I64 f16 F16 f32 F32 f64 F64]
            $(#[$doc])* $name {
                $($(#[$required_doc])* pub $required: $required_type,)?
                $($(#[$field_doc])*
                #[serde(default, skip_serializing_if = "is_default")]
                pub $field: $field_type,)*
            }
        }
    };
    (@types [$($key:ident $element:ident)*] $(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "a map with a type's key, such as `u32`")]
        pub struct $name {
            $($fields)*
            $(#[serde(default, skip_serializing_if = "is_default")]
            pub $key: Option<super::Values>,)*
            #[serde(default, skip_serializing_if = "is_default")]
            pub bytes: Option<super::Hex>,
        }

        impl $name {
            /// The typed values, if any are given.
            pub fn data(&self) -> Result<Option<super::Data>, String> {
                let typed = [$((super::Element::$element, &self.$key)),*];
                super::Data::choose(&typed, self.bytes.as_ref())
            }
        }
    };
}
pub(super) use with_data;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Element {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

/// Values of one type, in the host's byte order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    pub element: Element,
    pub bytes: Vec<u8>,
    /// It was written as one number or as `bytes`, not as a list or a series.
    pub scalar: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
#[schemars(with = "f64")]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// One number, a list, or a series.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Values {
    One(Number),
    List(Vec<Number>),
    Series(Series),
}

/// `count` values: all `fill`, or rising from `from` (0) by `step` (1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Series {
    pub count: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fill: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<Number>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<Number>,
}

/// How far a value may be from the expected one. It must be within any one of the bounds given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a map such as `{ulp: 2}`")]
pub struct Tolerance {
    /// In units in the last place.
    #[serde(skip_serializing_if = "is_default")]
    pub ulp: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub absolute: f64,
    /// As a fraction of the expected value.
    #[serde(skip_serializing_if = "is_default")]
    pub relative: f64,
}

/// Bytes as pairs of hexadecimal digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "String")]
pub struct Hex(pub Vec<u8>);

impl Element {
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    fn encode(self, number: Number) -> Result<u64, String> {
        let width = 8 * self.size();
        let lowest = if self.is_signed() { -(1_i128 << (width - 1)) } else { 0 };
        match (self, number) {
            (Self::F16, _) => Ok(f16::from_f64(number.float()).to_bits().into()),
            (Self::F32, _) => Ok((number.float() as f32).to_bits().into()),
            (Self::F64, _) => Ok(number.float().to_bits()),
            (_, Number::Integer(it)) if (lowest..lowest + (1 << width)).contains(&it) => {
                Ok(it as u64)
            }
            _ => Err(format!("{number} does not fit in {}", format!("{self:?}").to_lowercase())),
        }
    }

    pub(crate) fn decode(self, bits: u64) -> Number {
        let spare = 64 - 8 * self.size();
        match self {
            Self::F16 => Number::Float(f16::from_bits(bits as u16).into()),
            Self::F32 => Number::Float(f32::from_bits(bits as u32).into()),
            Self::F64 => Number::Float(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Integer(((bits as i64) << spare >> spare).into()),
            _ => Number::Integer(bits.into()),
        }
    }
}

impl Data {
    pub fn new(element: Element, values: &Values) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let mut push = |number| {
            let bits = element.encode(number)?;
            bytes.extend_from_slice(&bits.to_le_bytes()[..element.size()]);
            Ok::<_, String>(())
        };
        match values {
            Values::One(number) => push(*number)?,
            Values::List(numbers) => numbers.iter().copied().try_for_each(push)?,
            Values::Series(series) => series.numbers()?.try_for_each(push)?,
        }
        Ok(Self { element, bytes, scalar: matches!(values, Values::One(_)) })
    }

    pub(super) fn choose(
        typed: &[(Element, &Option<Values>)],
        raw: Option<&Hex>,
    ) -> Result<Option<Self>, String> {
        let raw =
            raw.map(|it| Ok(Self { element: Element::U8, bytes: it.0.clone(), scalar: true }));
        let typed = typed.iter().filter_map(|(of, values)| Some(Self::new(*of, values.as_ref()?)));
        let mut given = typed.chain(raw);
        match (given.next(), given.next()) {
            (first, None) => first.transpose(),
            _ => Err("values of two types are given; keep one".to_owned()),
        }
    }

    /// For the places that must have values.
    pub(crate) fn required(given: Result<Option<Self>, String>) -> Result<Self, String> {
        let given = given?.filter(|data| !data.bytes.is_empty());
        given.ok_or_else(|| "values are needed, such as `u32: [1, 2]`".to_owned())
    }

    /// The bits of each value.
    pub(crate) fn bits(&self) -> impl Iterator<Item = u64> {
        let little_endian = |bits, byte: &u8| bits << 8 | u64::from(*byte);
        let values = self.bytes.chunks_exact(self.element.size());
        values.map(move |bytes| bytes.iter().rev().fold(0, little_endian))
    }
}

impl Series {
    fn numbers(&self) -> Result<impl Iterator<Item = Number>, String> {
        if self.count > MAX_COUNT {
            return Err(format!("a series has at most {MAX_COUNT} values, not {}", self.count));
        }
        let (zero, one) = (Number::Integer(0), Number::Integer(1));
        let (from, step) = match (self.fill, self.from, self.step) {
            (Some(fill), None, None) => (fill, zero),
            (None, from, step) => (from.unwrap_or(zero), step.unwrap_or(one)),
            _ => return Err("`fill` cannot go with `from` or `step`".to_owned()),
        };
        Ok((0..self.count as i128).map(move |index| match (from, step) {
            (Number::Integer(from), Number::Integer(step)) => Number::Integer(from + index * step),
            _ if step == zero => from,
            _ => Number::Float(from.float() + index as f64 * step.float()),
        }))
    }
}

impl Number {
    pub(crate) fn float(self) -> f64 {
        match self {
            Self::Integer(it) => it as f64,
            Self::Float(it) => it,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(it) => write!(f, "{it}"),
            Self::Float(it) => write!(f, "{it:?}"),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Integer(it) if it < 0 => serializer.serialize_i64(it as i64),
            Self::Integer(it) => serializer.serialize_u64(it as u64),
            Self::Float(it) => serializer.serialize_f64(it),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_yaml::Number::deserialize(deserializer)?;
        let integer = number.as_u64().map(i128::from).or(number.as_i64().map(i128::from));
        Ok(integer.map_or(Self::Float(number.as_f64().unwrap_or(f64::NAN)), Self::Integer))
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValuesVisitor)
    }
}

struct ValuesVisitor;

impl<'de> Visitor<'de> for ValuesVisitor {
    type Value = Values;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a list of numbers, or a series such as `{fill: 0, count: 8}`")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Values, E> {
        Number::deserialize(number.into_deserializer()).map(Values::One)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Values, E> {
        Number::deserialize(number.into_deserializer()).map(Values::One)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Values, E> {
        Ok(Values::One(Number::Float(number)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Values, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Values::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Values, A::Error> {
        Series::deserialize(MapAccessDeserializer::new(map)).map(Values::Series)
    }
}

impl Serialize for Hex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer, "pairs of hexadecimal digits", |text| {
            let digits: String = text.split_whitespace().collect();
            hex::decode(digits).map(Hex).map_err(|it| format!("not hexadecimal bytes: {it}"))
        })
    }
}
