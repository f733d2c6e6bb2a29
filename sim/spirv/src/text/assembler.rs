//! Turns text into words.

use super::AssembleError;
use super::enums::Spelling;
use super::lexer::{Token, lex};
use super::numbers::NumberType;
use crate::grammar::{self, Expected, ExtendedSet, Shape, is_id_kind};
use crate::instruction::{push_string, string_bytes};
use crate::{Id, Module, Op, Version};
use rspirv::grammar::OperandKind as Kind;
use rustc_hash::FxHashMap;

/// Turns text into a module's bytes. Only the syntax is checked, so the text can describe a
/// broken module. The version is that of a leading `; Version: 1.2` comment, or else 1.6.
pub fn assemble(text: &str) -> Result<Vec<u8>, AssembleError> {
    Ok(bytemuck::cast_slice(&Assembler::run(text)?.words).to_vec())
}

impl Module {
    /// Assembles and checks text. A failed check gives the line and the ids' names in the text.
    pub fn from_text(text: &str) -> Result<Self, AssembleError> {
        let mut assembler = Assembler::run(text)?;
        Self::from_words(std::mem::take(&mut assembler.words)).map_err(|error| {
            let start = assembler.starts.iter().rfind(|(word, _)| word * 4 <= error.offset);
            let position = start.map_or(0, |&(_, position)| position);
            AssembleError::at(text, position, assembler.with_names(&error.message))
        })
    }
}

/// What later instructions need to know about an id.
#[derive(Clone, Copy)]
enum Meaning {
    Number(NumberType),
    Set(ExtendedSet),
}

struct Assembler<'a> {
    text: &'a str,
    words: Vec<u32>,
    ids: FxHashMap<&'a str, Id>,
    meanings: FxHashMap<Id, Meaning>,
    /// For each instruction, its offset in the words and its position in the text.
    starts: Vec<(usize, usize)>,
}

impl<'a> Assembler<'a> {
    fn run(text: &'a str) -> Result<Self, AssembleError> {
        let lexed = lex(text)?;
        let version = lexed.version.unwrap_or(Version::one(6));
        let words = vec![spirv::MAGIC_NUMBER, version.word(), 0, 0, 0];
        let (ids, meanings) = Default::default();
        let mut assembler = Self { text, words, ids, meanings, starts: Vec::new() };
        let mut rest = lexed.tokens.as_slice();
        while !rest.is_empty() {
            let (statement, after) = rest.split_at(statement_length(rest));
            assembler.starts.push((assembler.words.len(), statement[0].position));
            assembler.statement(statement)?;
            rest = after;
        }
        assembler.words[3] = assembler.ids.len() as u32 + 1;
        Ok(assembler)
    }

    fn error(&self, token: Token, message: impl Into<String>) -> AssembleError {
        AssembleError::at(self.text, token.position, message)
    }

    fn statement(&mut self, tokens: &[Token<'a>]) -> Result<(), AssembleError> {
        match *tokens {
            [first, ..] if first.text.starts_with('!') => self.raw(tokens),
            [result, equals, opcode, ref operands @ ..] if equals.text == "=" => {
                self.instruction(Some(result), opcode, operands)
            }
            [opcode, ref operands @ ..] => self.instruction(None, opcode, operands),
            [] => Ok(()),
        }
    }

    fn instruction(
        &mut self,
        result: Option<Token<'a>>,
        opcode: Token<'a>,
        mut operands: &[Token<'a>],
    ) -> Result<(), AssembleError> {
        let shape = find_shape(opcode.text).map_err(|message| self.error(opcode, message))?;
        if result.is_some() != shape.has_result {
            let fix = if shape.has_result { "needs `%name =` before it" } else { "has no result" };
            return Err(self.error(opcode, format!("{} {fix}", opcode.text)));
        }
        let start = self.words.len();
        self.words.push(0);
        if shape.has_type {
            let missing = || self.error(opcode, format!("{} needs a result type", opcode.text));
            let &result_type = operands.split_off_first().ok_or_else(missing)?;
            self.id(result_type).map_err(|message| self.error(result_type, message))?;
        }
        if let Some(result) = result {
            self.id(result).map_err(|message| self.error(result, message))?;
        }
        self.operands(shape, start, opcode, operands)?;
        let length = u16::try_from(self.words.len() - start)
            .map_err(|_| self.error(opcode, "the instruction is longer than 65535 words"))?;
        self.words[start] = u32::from(length) << 16 | u32::from(shape.opcode);
        if shape.has_result {
            self.note_meaning(shape, start);
        }
        Ok(())
    }

    fn operands(
        &mut self,
        shape: &Shape,
        start: usize,
        opcode: Token,
        tokens: &[Token<'a>],
    ) -> Result<(), AssembleError> {
        let mut expected = Expected::new(shape);
        for (index, &token) in tokens.iter().enumerate() {
            if token.text.starts_with('!') {
                return self.raw(&tokens[index..]);
            }
            let site = Site { shape, start, following: &tokens[index + 1..] };
            self.operand(&site, &mut expected, token)
                .map_err(|cause| self.error(token, format!("{}: {cause}", opcode.text)))?;
        }
        expected.finish().map_err(|cause| self.error(opcode, format!("{}: {cause}", opcode.text)))
    }

    fn operand(
        &mut self,
        site: &Site,
        expected: &mut Expected,
        token: Token<'a>,
    ) -> Result<(), String> {
        let text = token.text;
        let kind = expected.take().map_err(|_| format!("`{text}` is one operand too many"))?;
        match kind {
            _ if is_id_kind(kind) => return self.id(token),
            Kind::LiteralString => return self.string(token),
            Kind::LiteralFloat => return NumberType::FLOAT.parse(text, &mut self.words),
            Kind::LiteralContextDependentNumber => {
                // The result type of a constant, or the selector of a switch.
                let Some(&Meaning::Number(number)) = self.meanings.get(&self.words[site.start + 1])
                else {
                    return Err(format!("the type of `{text}` is not a number type defined above"));
                };
                return number.parse(text, &mut self.words);
            }
            Kind::LiteralExtInstInteger => return self.extended(site, expected, text),
            Kind::LiteralSpecConstantOpInteger => {
                self.words.push(find_shape(&format!("Op{text}"))?.opcode.into());
            }
            _ => match Spelling::of(kind).map(|spelling| spelling.parse(text)) {
                Some(Some(value)) => self.words.push(value),
                Some(None) => NumberType::WORD
                    .parse(text, &mut self.words)
                    .map_err(|_| format!("`{text}` is not a known {kind:?}"))?,
                None => NumberType::WORD.parse(text, &mut self.words)?,
            },
        }
        expected.follow(kind, self.words[self.words.len() - 1]).map_err(|cause| cause.to_string())
    }

    fn extended(&mut self, site: &Site, expected: &mut Expected, name: &str) -> Result<(), String> {
        let import = self.words[site.start + site.shape.first_operand()];
        let Some(&Meaning::Set(set)) = self.meanings.get(&import) else {
            return Err("its set is not an OpExtInstImport above".to_owned());
        };
        let named = set.instructions().find(|instruction| instruction.opname == name);
        let number = named.map(|instruction| instruction.opcode.into()).or(name.parse().ok());
        let number = number.ok_or_else(|| format!("the set has no instruction `{name}`"))?;
        self.words.push(number);
        let nonzero: Vec<u32> = site.following.iter().map(|it| (it.text != "0").into()).collect();
        expected.follow_extended(set, number, &nonzero).map_err(|cause| cause.to_string())
    }

    /// After a `!123` word the grammar no longer applies, and each token speaks for itself.
    fn raw(&mut self, tokens: &[Token<'a>]) -> Result<(), AssembleError> {
        for &token in tokens {
            let outcome = match token.text.as_bytes() {
                [b'%', ..] => self.id(token),
                [b'"', ..] => self.string(token),
                _ => NumberType::WORD.parse(token.text.trim_start_matches('!'), &mut self.words),
            };
            outcome.map_err(|message| self.error(token, message))?;
        }
        Ok(())
    }

    fn id(&mut self, token: Token<'a>) -> Result<(), String> {
        let name = token.text.strip_prefix('%').filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| format!("expected an id like %x, found `{}`", token.text))?;
        let next = self.ids.len() as Id + 1;
        self.words.push(*self.ids.entry(name).or_insert(next));
        Ok(())
    }

    fn string(&mut self, token: Token) -> Result<(), String> {
        let string = token.string();
        let string = string.ok_or_else(|| format!("expected a string, found `{}`", token.text))?;
        if string.contains('\0') {
            return Err("a string cannot hold a NUL character".to_owned());
        }
        push_string(&mut self.words, string.as_bytes());
        Ok(())
    }

    fn note_meaning(&mut self, shape: &Shape, start: usize) {
        let (head, operands) = self.words[start..].split_at(shape.first_operand());
        let meaning = match shape.op {
            Op::ExtInstImport => Some(Meaning::Set(ExtendedSet::named(string_bytes(operands)))),
            _ if shape.has_type => self.meanings.get(&head[1]).copied(),
            op => NumberType::declared_by(op, operands).map(Meaning::Number),
        };
        self.meanings.extend(meaning.map(|meaning| (head[head.len() - 1], meaning)));
    }

    /// Replaces each `%7` in a message from the reader by the name that the text uses.
    fn with_names(&self, message: &str) -> String {
        let name_of = |word: &str| {
            let id: Id = word.strip_prefix('%')?.parse().ok()?;
            self.ids.iter().find(|&(_, &found)| found == id).map(|(name, _)| format!("%{name}"))
        };
        let words = message.split(' ').map(|word| name_of(word).unwrap_or(word.to_owned()));
        words.collect::<Vec<_>>().join(" ")
    }
}

/// The instruction that an operand belongs to.
struct Site<'a> {
    shape: &'a Shape,
    start: usize,
    following: &'a [Token<'a>],
}

/// The number of tokens before the next instruction. Line ends play no part.
fn statement_length(tokens: &[Token]) -> usize {
    let has_result = |at: usize| tokens.get(at + 1).is_some_and(|next| next.text == "=");
    let first_operand = if has_result(0) { 3 } else { 1 };
    let next = (first_operand..tokens.len()).find(|&at| tokens[at].is_opcode() || has_result(at));
    next.unwrap_or(tokens.len())
}

fn find_shape(opcode: &str) -> Result<&'static Shape, String> {
    let name = opcode
        .strip_prefix("Op")
        .ok_or_else(|| format!("expected an instruction, found `{}`", opcode.escape_debug()))?;
    // An instruction that was promoted or changed hands keeps its old name as an alias.
    let promoted = || name.strip_suffix("KHR").or(name.strip_suffix("GOOGLE"));
    let renamed = || grammar::shape_named(&name.replace("INTEL", "ALTERA"));
    let found = grammar::shape_named(name).or_else(|| grammar::shape_named(promoted()?));
    found.or_else(renamed).ok_or_else(|| {
        let near = crate::near_miss::nearest(name, grammar::shapes().map(|shape| shape.name));
        let hint = near.map(|near| format!("; did you mean `Op{near}`?")).unwrap_or_default();
        format!("unknown instruction `{opcode}`{hint}")
    })
}
