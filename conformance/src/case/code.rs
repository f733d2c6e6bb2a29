//! A result code that a step allows.

use super::forms::{parse_scalar, suggest};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::fmt;
use zesim_abi::ze_result_t;

const ANY_ERROR: &str = "error";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Is(ze_result_t),
    AnyError,
}

impl Code {
    pub const SUCCESS: Self = Self::Is(ze_result_t::SUCCESS);

    pub fn allows(self, result: ze_result_t) -> bool {
        self == Self::Is(result) || (self == Self::AnyError && result.is_error())
    }

    fn names() -> impl Iterator<Item = &'static str> {
        ze_result_t::ALL.iter().map(|(name, _)| *name).chain([ANY_ERROR])
    }

    fn parse(text: &str) -> Result<Self, String> {
        let number = || u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(ze_result_t);
        match ze_result_t::from_name(text).or_else(number) {
            Some(result) => Ok(Self::Is(result)),
            None if text == ANY_ERROR => Ok(Self::AnyError),
            None => Err(format!("unknown result code `{text}`{}", suggest(text, Self::names()))),
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(result) => result.fmt(f),
            Self::AnyError => f.write_str(ANY_ERROR),
        }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_scalar(deserializer, "a result code such as SUCCESS", Self::parse)
    }
}

impl JsonSchema for Code {
    fn schema_name() -> Cow<'static, str> {
        "Code".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A result's short name, its C name, \"0x...\", or `error` for any error.",
            "anyOf": [
                {"enum": Self::names().collect::<Vec<_>>()},
                {"type": "string", "pattern": "^(ZE_RESULT_[A-Z_]+|0x[0-9a-fA-F]+)$"},
            ],
        })
    }
}
