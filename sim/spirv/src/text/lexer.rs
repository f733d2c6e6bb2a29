//! Splits text into words and strings.

use super::AssembleError;
use crate::Version;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// As written, with the quotes of a string.
    pub text: &'a str,
    pub position: usize,
}

impl Token<'_> {
    /// The contents of a quoted string. A backslash makes the next character literal.
    pub fn string(&self) -> Option<String> {
        let mut characters = self.text.strip_prefix('"')?.strip_suffix('"')?.chars();
        let unescaped = std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next(),
            plain => Some(plain),
        });
        Some(unescaped.collect())
    }

    pub fn is_opcode(&self) -> bool {
        let rest = self.text.strip_prefix("Op");
        rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
    }
}

pub(super) struct Lexed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// From a `; Version: 1.4` or `; spirv-version: 1.4` comment before the first instruction.
    pub version: Option<Version>,
}

pub(super) fn lex(text: &str) -> Result<Lexed<'_>, AssembleError> {
    let mut lexed = Lexed { tokens: Vec::new(), version: None };
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let position = text.len() - rest.len();
        let unterminated = || AssembleError::at(text, position, "this string has no closing quote");
        let length = match first {
            ';' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '"' => string_length(rest).ok_or_else(unterminated)?,
            '=' => 1,
            _ => rest.find(|c: char| c.is_whitespace() || ";=".contains(c)).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        if first != ';' {
            lexed.tokens.push(Token { text: token, position });
        } else if lexed.tokens.is_empty() {
            lexed.version = lexed.version.or_else(|| version_in(&token[1..]));
        }
        rest = after.trim_start();
    }
    Ok(lexed)
}

fn string_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    closing.map(|index| index + 2)
}

fn version_in(comment: &str) -> Option<Version> {
    let (key, value) = comment.split_once(':')?;
    let (major, minor) = value.trim().split_once('.')?;
    let version = Version { major: major.parse().ok()?, minor: minor.parse().ok()? };
    matches!(key.trim().to_ascii_lowercase().as_str(), "version" | "spirv-version")
        .then_some(version)
}
