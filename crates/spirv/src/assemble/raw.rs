//! The two ways round the grammar: `!` immediates and `OpUnknown`.

use super::Assembler;
use super::errors::{Failure, error, expected};
use super::lexer::Token;
use crate::number::NumberType;
use crate::number::integer::parse_word;
use crate::spec::Op;

impl<'a> Assembler<'a> {
    /// After an immediate, the rest of the instruction is taken as it comes. A result that has not
    /// had its turn belongs right after the immediate, which then stands for its type.
    pub(super) fn raw_operands(&mut self, immediate: Token<'a>, result: Option<Token<'a>>) -> Result<(), Failure> {
        for token in [immediate].into_iter().chain(result) {
            self.raw_operand(token)?;
        }
        while let Some(token) = self.lexer.take_operand() {
            self.raw_operand(token)?;
        }
        Ok(())
    }

    fn raw_operand(&mut self, token: Token<'a>) -> Result<(), Failure> {
        match token.text {
            [b'!', text @ ..] => self.push_number(NumberType::U32, Token { text, start: token.start + 1 }),
            [b'%', ..] => self.push_id(token),
            [b'"', ..] => self.push_string(Op::Nop, token),
            [b'0'..=b'9' | b'-' | b'+' | b'.', ..] if token.text.contains(&b'.') => {
                self.push_number(NumberType::F32, token)
            }
            [b'-', ..] => self.push_number(NumberType::I32, token),
            [b'0'..=b'9' | b'+', ..] => self.push_number(NumberType::U32, token),
            _ => Err(expected("a number, an id or a string after `!` or OpUnknown", token)),
        }
    }

    /// `OpUnknown(opcode, words) operands`.
    pub(super) fn unknown_instruction(&mut self, name: Token) -> Result<(), Failure> {
        if let Some(result) = self.result {
            let advice = "Put the id among the operands.".to_owned();
            return Err(error("no-result", result, "OpUnknown has no result to name".to_owned(), Some(advice)));
        }
        self.punctuation("(")?;
        let opcode = self.half_word("an opcode from 0 to 65535", 0)?;
        self.punctuation(",")?;
        let length = self.half_word("a word count from 1 to 65535", 1)?;
        self.punctuation(")")?;
        self.words.push(length << 16 | opcode);
        // SPIRV-Tools counts a string as one word. Both that count and the true one are taken.
        for _ in 1..length {
            let Some(token) = self.lexer.take_operand() else {
                return match self.words.len() - self.start {
                    given if given == length as usize => Ok(()),
                    given => {
                        Err(error("missing-operand", name, format!("this has {given} of its {length} words"), None))
                    }
                };
            };
            self.raw_operand(token)?;
        }
        Ok(())
    }

    fn punctuation(&mut self, mark: &str) -> Result<(), Failure> {
        if self.lexer.peek().text != mark.as_bytes() {
            return Err(expected(&format!("`{mark}`"), self.lexer.peek()));
        }
        self.lexer.take();
        Ok(())
    }

    fn half_word(&mut self, what: &str, least: u32) -> Result<u32, Failure> {
        let token = self.lexer.take();
        parse_word(token.text)
            .ok()
            .filter(|value| (least..=0xFFFF).contains(value))
            .ok_or_else(|| expected(what, token))
    }
}
