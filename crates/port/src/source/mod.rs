//! A file's tokens with their structure: brackets, directives, and as much syntax as the rules need.
//!
//! Tokens are numbered from 1. Number 0 and every number past the end read as the end of a directive,
//! which bounds every statement, so rules look at neighbours without checking the range.

mod brackets;
mod declarations;
mod directives;
mod expressions;
mod scopes;

use std::ops::Range;

use kferry_base::Diagnostic;
use kferry_lex::{Kind, Token};

pub use declarations::Declaration;
pub use directives::{Directive, DirectiveKind};
pub use scopes::{Bindings, Body};

pub struct Source<'a> {
    pub bytes: &'a [u8],
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    links: Vec<brackets::Link>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let mut source =
            Self { bytes, tokens: kferry_lex::tokenize(bytes)?, directives: Vec::new(), links: Vec::new() };
        (source.links, source.directives) = brackets::pair(&source)?;
        Ok(source)
    }

    /// One past the last token's number.
    pub fn end(&self) -> usize {
        self.tokens.len() + 1
    }

    #[inline]
    pub fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at.wrapping_sub(1)).map_or(Kind::DirectiveEnd, |token| token.kind)
    }

    #[inline]
    pub fn span(&self, at: usize) -> Range<usize> {
        let edge = if at == 0 { 0 } else { self.bytes.len() };
        self.tokens.get(at.wrapping_sub(1)).map_or(edge..edge, |token| token.span())
    }

    pub fn tokens_of(&self, run: Range<usize>) -> &[Token] {
        self.tokens.get(run.start - 1..run.end - 1).unwrap_or_default()
    }

    /// The token that holds a byte, or else the next one.
    pub fn token_from(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.span().end <= offset) + 1
    }

    /// The bytes of a run of tokens, which must not be empty.
    pub fn span_of(&self, tokens: &Range<usize>) -> Range<usize> {
        self.span(tokens.start).start..self.span(tokens.end - 1).end
    }

    /// The spaces and comments before a token.
    pub fn gap_before(&self, at: usize) -> Range<usize> {
        self.span(at - 1).end..self.span(at).start
    }

    #[inline]
    pub fn text(&self, at: usize) -> &'a [u8] {
        &self.bytes[self.span(at)]
    }

    pub fn is(&self, at: usize, word: &str) -> bool {
        self.text(at) == word.as_bytes()
    }

    pub fn is_any(&self, at: usize, words: &[&str]) -> bool {
        let text = self.text(at);
        words.iter().any(|word| word.as_bytes() == text)
    }

    /// Whether the tokens from `at` on are these.
    pub fn reads(&self, at: usize, words: &[&str]) -> bool {
        (at..).zip(words).all(|(at, word)| self.is(at, word))
    }

    /// A token's text, for a message.
    pub fn shown(&self, at: usize) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.text(at))
    }

    /// The value of an integer literal.
    pub fn integer(&self, at: usize) -> Option<u64> {
        let text = str::from_utf8(self.text(at)).ok().filter(|_| self.kind(at) == Kind::Number)?;
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']).replace('\'', "");
        let (digits, radix) = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
            [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
            [b'0', ..] => (&digits[..], 8),
            _ => (&digits[..], 10),
        };
        u64::from_str_radix(digits, radix).ok()
    }
}
