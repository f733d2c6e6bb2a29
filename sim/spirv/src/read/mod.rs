//! Turns bytes into a checked [`Module`].
//!
//! `scan` splits the words into instructions and finds the ids. `references` then checks what the
//! ids refer to. Together they let later stages index by id and by operand without further care.

mod annotations;
mod references;
mod scan;

pub(crate) use scan::decoder_for;

use crate::module::HEADER_WORDS;
use crate::{Module, ParseError, Version, limits};

impl Module {
    /// Reads a module and checks its structure: the header, each opcode and its operand count,
    /// that each id is defined once and is in scope, the shape of functions and blocks, and that
    /// types are finite and within the [`limits`]. The types of operands are not checked.
    pub fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        check_magic(bytes)?;
        check_size(bytes.len())?;
        let (whole, stray) = bytes.as_chunks::<4>();
        if stray.iter().any(|&byte| byte != 0) {
            let message =
                format!("truncated: {} bytes is not a whole number of words", bytes.len());
            return Err(ParseError::at_word(whole.len(), message));
        }
        Self::from_words(whole.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    /// As [`Module::parse`].
    pub fn from_words(words: Vec<u32>) -> Result<Self, ParseError> {
        check_header(&words)?;
        let mut module = scan::scan(words)?;
        references::check_ids(&module)?;
        module.annotations = annotations::index(&module)?;
        module.layouts = crate::layout::measure_types(&module)?;
        references::check_roles(&module)?;
        Ok(module)
    }
}

fn check_magic(bytes: &[u8]) -> Result<(), ParseError> {
    let message = match bytes.first_chunk::<4>() {
        None => format!("not SPIR-V: the input has only {} bytes", bytes.len()),
        Some(&magic) if magic == spirv::MAGIC_NUMBER.to_le_bytes() => return Ok(()),
        Some(&magic) if magic == spirv::MAGIC_NUMBER.to_be_bytes() => {
            "wrong byte order: the words are big-endian, but must be little-endian".to_owned()
        }
        Some(b"BC\xc0\xde") => "not SPIR-V: this is LLVM bitcode".to_owned(),
        Some(b"\x7fELF") => "not SPIR-V: this is an ELF file".to_owned(),
        Some(&magic) => format!(
            "not SPIR-V: the magic number is {:#010x}, not {:#010x}",
            u32::from_le_bytes(magic),
            spirv::MAGIC_NUMBER
        ),
    };
    Err(ParseError::at_word(0, message))
}

fn check_size(bytes: usize) -> Result<(), ParseError> {
    if bytes > limits::MODULE_BYTES {
        let message =
            format!("the module has {bytes} bytes; the limit is {}", limits::MODULE_BYTES);
        return Err(ParseError::at_word(0, message));
    }
    Ok(())
}

fn check_header(words: &[u32]) -> Result<(), ParseError> {
    check_magic(bytemuck::cast_slice(words))?;
    check_size(size_of_val(words))?;
    if words.len() < HEADER_WORDS {
        return Err(ParseError::at_word(words.len(), "truncated: the header is incomplete"));
    }
    let version = Version::from_word(words[1]);
    if version.word() != words[1] {
        return Err(ParseError::at_word(1, format!("{:#010x} is not a version", words[1])));
    }
    if !(Version::one(0)..=Version::one(6)).contains(&version) {
        let message = format!("SPIR-V version {version} is not supported; 1.0 to 1.6 are");
        return Err(ParseError::at_word(1, message));
    }
    let (bound, limit) = (words[3], limits::ID_BOUND.max(words.len() as u32));
    if bound > limit {
        return Err(ParseError::at_word(
            3,
            format!("the id bound is {bound}; the limit is {limit}"),
        ));
    }
    Ok(())
}
