//! The inputs of a module: where their bytes come from, and small edits of them.

use super::data::with_data;
use super::forms::is_default;
use super::{Case, Hex, Version};
use schemars::{JsonSchema, Schema, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::path::PathBuf;
use std::{fmt, fs};

/// A file's name, or a map with one of `file`, `text`, `bytes` and `native_of`. The edits apply in
/// the order `replace`, `version`, `truncate`, `append`, `swap_bytes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields, default)]
#[schemars(transform = or_file_name)]
pub struct Input {
    /// A file. One that ends in `.spvasm` is assembled.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<PathBuf>,
    /// SPIR-V assembly.
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<Hex>,
    /// The native binary of an earlier module.
    #[serde(skip_serializing_if = "is_default")]
    pub native_of: Option<String>,
    /// Build flags; a null pointer by default.
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Option<String>,
    /// Specialization constants; a null pointer by default.
    #[serde(skip_serializing_if = "is_default")]
    pub constants: Option<Vec<Constant>>,
    /// Changes to the assembly.
    #[serde(skip_serializing_if = "is_default")]
    pub replace: Vec<Replacement>,
    /// The SPIR-V version to put in the header.
    #[serde(skip_serializing_if = "is_default")]
    pub version: Option<Version>,
    /// Keeps this many bytes or, if negative, drops that many from the end.
    #[serde(skip_serializing_if = "is_default")]
    pub truncate: Option<isize>,
    #[serde(skip_serializing_if = "is_default")]
    pub append: Option<Hex>,
    /// Reverses the bytes of each word.
    #[serde(skip_serializing_if = "is_default")]
    pub swap_bytes: bool,
    /// Passes the input's size, but a null pointer.
    #[serde(skip_serializing_if = "is_default")]
    pub null_pointer: bool,
}

/// Replaces every occurrence of some text, which must occur.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a map with `from` and `to`")]
pub struct Replacement {
    pub from: String,
    pub to: String,
}

with_data! {
    /// A specialization constant, such as `{id: 7, u32: 5}`.
    pub struct Constant(id: u32) {
        /// Passes a null pointer in place of a value.
        null_pointer: bool,
    }
}

/// Why an input's bytes cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(String);

impl Input {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..Self::default() }
    }

    /// The bytes to give the driver. `native` is the binary that `native_of` names.
    pub fn read(&self, case: &Case, native: Option<Vec<u8>>) -> Result<Vec<u8>, InputError> {
        let named = |error| InputError(format!("{self}: {error}"));
        self.source(case, native).and_then(|bytes| self.edit(bytes)).map_err(named)
    }

    fn source(&self, case: &Case, native: Option<Vec<u8>>) -> Result<Vec<u8>, String> {
        if let Some(text) = &self.text {
            return self.assemble(text);
        }
        let bytes = match (&self.file, &self.bytes) {
            (Some(file), _) => fs::read(case.resolve(file)).map_err(|error| error.to_string())?,
            (_, Some(Hex(bytes))) => bytes.clone(),
            _ => native.ok_or("only a running driver can give this")?,
        };
        if self.file.as_ref().is_some_and(|it| it.extension().is_some_and(|it| it == "spvasm")) {
            self.assemble(&encoding_rs::UTF_8.decode(&bytes).0)
        } else if self.replace.is_empty() {
            Ok(bytes)
        } else {
            Err("`replace` needs assembly, and this is binary".to_owned())
        }
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>, String> {
        let mut text = text.replace("\r\n", "\n");
        for Replacement { from, to } in &self.replace {
            if !text.contains(from) {
                return Err(format!("there is no `{from}` to replace"));
            }
            text = text.replace(from, to);
        }
        zesim_spirv::assemble(&text).map_err(|error| error.to_string())
    }

    fn edit(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>, String> {
        if let Some(Version { major, minor }) = self.version {
            let word = bytes.get_mut(4..8).ok_or("it has no header to put a version in")?;
            word.copy_from_slice(&(u32::from(major) << 16 | u32::from(minor) << 8).to_ne_bytes());
        }
        if let Some(amount) = self.truncate {
            let size = bytes.len();
            let kept = usize::try_from(amount).ok().or(size.checked_add_signed(amount));
            let too_short = || format!("it has {size} bytes, too few for `truncate: {amount}`");
            bytes.truncate(kept.filter(|kept| *kept <= size).ok_or_else(too_short)?);
        }
        bytes.extend(self.append.iter().flat_map(|it| &it.0));
        if self.swap_bytes {
            bytes.chunks_exact_mut(4).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.native_of, &self.text) {
            (Some(file), ..) => file.display().fmt(f),
            (_, Some(module), _) => write!(f, "the native binary of {module}"),
            (.., Some(_)) => f.write_str("inline text"),
            _ => f.write_str("inline bytes"),
        }
    }
}

fn or_file_name(schema: &mut Schema) {
    let description = schema.remove("description");
    *schema = json_schema!({"description": description, "anyOf": [{"type": "string"}, schema]});
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.file {
            Some(file) if *self == Self::file(file) => file.serialize(serializer),
            _ => Self::serialize(self, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(InputVisitor)
    }
}

struct InputVisitor;

impl<'de> Visitor<'de> for InputVisitor {
    type Value = Input;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a file's name, or a map such as `{file: a.spvasm, flags: -g}`")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Input, E> {
        Ok(Input::file(name))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Input, A::Error> {
        let input = Input::deserialize(MapAccessDeserializer::new(map))?;
        let Input { file, text, bytes, native_of, .. } = &input;
        let sources = [file.is_some(), text.is_some(), bytes.is_some(), native_of.is_some()];
        if sources.iter().filter(|given| **given).count() != 1 {
            let problem = "an input needs exactly one of `file`, `text`, `bytes` and `native_of`";
            return Err(de::Error::custom(problem));
        }
        Ok(input)
    }
}
