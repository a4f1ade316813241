//! Encodes one operand of the kind that the grammar expects.

use std::borrow::Cow;

use super::errors::{self, Failure, error, expected};
use super::lexer::{Token, string_end};
use super::{Assembler, Meaning};
use crate::binary::encode_string;
use crate::grammar::{self, Category, Entries, Entry, InstructionSet, OperandKind};
use crate::number::NumberType;
use crate::number::integer::{parse_as_printed, parse_word};
use crate::spec::Op;

impl<'a> Assembler<'a> {
    pub(super) fn operand(&mut self, opcode: Op, kind: OperandKind, token: Token<'a>) -> Result<(), Failure> {
        let kind = if kind.category() == Category::Composite { self.expected.split_pair(kind) } else { kind };
        let word = match (kind.category(), kind) {
            (Category::Id, _) => self.id(token)?,
            (Category::ValueEnum, _) => {
                let enumerant = self.enumerant(kind, token).ok_or_else(|| errors::unknown_enumerant(token, kind))?;
                self.expected.after_enumerant(enumerant);
                enumerant.number()
            }
            (Category::BitEnum, _) => self.mask(kind, token)?,
            (_, OperandKind::LiteralExtInstInteger) => self.extended_instruction(token)?,
            (_, OperandKind::LiteralSpecConstantOpInteger) => self.operation(token)?,
            (_, OperandKind::LiteralString) => return self.push_string(opcode, token),
            (_, OperandKind::LiteralFloat) => return self.push_number(NumberType::F32, token),
            (_, OperandKind::LiteralContextDependentNumber) => {
                return self.push_number(self.literal_type(opcode, token)?, token);
            }
            _ => match parse_as_printed(token.text) {
                Some(word) => word,
                None => return self.push_number(NumberType::U32, token),
            },
        };
        self.words.push(word);
        Ok(())
    }

    fn enumerant(&self, kind: OperandKind, token: Token) -> Option<&'static Entry> {
        kind.enumerants().find(&self.lexer.key(token))
    }

    fn mask(&mut self, kind: OperandKind, token: Token) -> Result<u32, Failure> {
        if let Some(single) = self.enumerant(kind, token).filter(|entry| entry.number().is_power_of_two()) {
            self.expected.after_enumerant(single);
            return Ok(single.number());
        }
        let (mut mask, mut start) = (0, token.start);
        for text in token.text.split(|&byte| byte == b'|') {
            let unknown = || errors::unknown_enumerant(Token { text, start }, kind);
            mask |= kind.enumerants().named(text).ok_or_else(unknown)?.number();
            start += text.len() + 1;
        }
        self.expected.after_mask(kind, mask);
        Ok(mask)
    }

    fn extended_instruction(&mut self, token: Token) -> Result<u32, Failure> {
        let set = match self.meanings.get(self.words[self.words.len() - 1]) {
            Meaning::Set(set) => set,
            Meaning::Failed => return Err(None),
            _ => {
                let message = format!("the id before `{}` is not that of an earlier OpExtInstImport", token.shown());
                return Err(error("bad-import", token, message, None));
            }
        };
        let named = set.instructions().find(&self.lexer.key(token));
        let number =
            named.map(|entry| entry.number()).or_else(|| parse_word(token.text).ok().filter(|_| set.is_non_semantic()));
        self.expected.after_extended(set, named);
        number.ok_or_else(|| errors::unknown_extended(token, set))
    }

    fn operation(&mut self, token: Token) -> Result<u32, Failure> {
        let named = Entries::CORE.named([b"Op", token.text].concat());
        let operation = named.and_then(|entry| grammar::spec_constant_operation(entry.number()));
        let operation = operation.ok_or_else(|| errors::unknown_operation(token))?;
        self.expected.after_operation(operation);
        Ok(operation.number())
    }

    fn literal_type(&self, opcode: Op, token: Token) -> Result<NumberType, Failure> {
        let first = self.words[self.start + 1];
        let unreadable = |why: &str| error("bad-type", token, format!("cannot read `{}`: {why}", token.shown()), None);
        if opcode != Op::Switch {
            return self
                .number_type(first)?
                .ok_or_else(|| unreadable("the result type is no OpTypeInt or OpTypeFloat declared above"));
        }
        let selector_type = match self.meanings.get(first) {
            Meaning::Value(type_id) => self.number_type(type_id)?,
            Meaning::Failed => return Err(None),
            _ => None,
        };
        let integer = selector_type.filter(|found| matches!(found, NumberType::Integer { .. }));
        integer.ok_or_else(|| unreadable("the selector is no integer defined above"))
    }

    pub(super) fn push_number(&mut self, number_type: NumberType, token: Token) -> Result<(), Failure> {
        number_type.encode(token.text, &mut self.words).map_err(|misfit| errors::bad_number(token, number_type, misfit))
    }

    pub(super) fn push_string(&mut self, opcode: Op, token: Token) -> Result<(), Failure> {
        let text = unquote(token)?;
        self.words.extend(encode_string(&text));
        if opcode == Op::ExtInstImport {
            let set = InstructionSet::imported_as(&text).ok_or_else(|| errors::unknown_set(token, &text))?;
            self.define_once(self.words[self.start + 1], Meaning::Set(set))?;
        }
        Ok(())
    }
}

/// A backslash stands for the byte after it, so `\n` is `n`.
fn unquote(token: Token<'_>) -> Result<Cow<'_, [u8]>, Failure> {
    if token.text[0] == b'"' && string_end(token.text, 0).is_none() {
        return Err(error("syntax", token, "this string has no closing quote".to_owned(), None));
    }
    let [b'"', inside @ .., b'"'] = token.text else { return Err(expected("a string in quotes", token)) };
    if memchr::memchr2(b'\\', 0, inside).is_none() {
        return Ok(inside.into());
    } else if inside.contains(&0) {
        return Err(error("syntax", token, "a string cannot hold a zero byte".to_owned(), None));
    }
    let mut bytes = inside.iter().copied();
    Ok(std::iter::from_fn(|| bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) }))
        .collect())
}
