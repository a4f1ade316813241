//! C's tokens, one at a time, from text that has no splices left.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr2, memchr3, memmem, memrchr2};

use super::lexeme::{DIGRAPH, LINE_START, SPACE};
use crate::Kind;
use crate::extent::{literal_end, number_end, one_byte_kind, operator, spaces_end, word_end};
use crate::trivia::foreign_space;

/// The identifier has a `\u` or `\U` in it. This shares the byte of a lexeme's flags, and never reaches a lexeme.
pub const ESCAPED: u8 = 0x80;

#[derive(Clone, Default)]
pub struct Scanner {
    pub text: Arc<Vec<u8>>,
    pub at: usize,
    /// While set, the line's end is a [`Kind::DirectiveEnd`] that is not stepped over.
    pub in_directive: bool,
    /// The flags that the next token has earned so far.
    pub spacing: u8,
}

impl Scanner {
    pub fn new(text: Arc<Vec<u8>>, at: usize) -> Self {
        Self { text, at, in_directive: false, spacing: LINE_START }
    }

    /// Steps to the next token and gives its first byte; at the end of a directive or of the text, nothing.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let text = &self.text[..];
        let (mut at, mut spacing) = (self.at, self.spacing);
        let first = loop {
            let Some(&byte) = text.get(at) else { break None };
            if byte > b'/' && byte < 0x80 {
                break Some(byte);
            }
            at = match byte {
                b' ' => spaces_end(text, at),
                b'\n' | b'\r' if self.in_directive => break None,
                b'\n' | b'\r' => {
                    spacing = LINE_START;
                    at += 1;
                    continue;
                }
                b'\t' | 0x0B | 0x0C | 0x1A => at + 1,
                b'/' | 0x80.. => match rare_space_end(text, at) {
                    Some(end) => end,
                    None => break Some(byte),
                },
                _ => break Some(byte),
            };
            spacing |= SPACE;
        };
        (self.at, self.spacing) = (at, spacing);
        first
    }

    #[inline(always)]
    pub fn next(&mut self) -> (Kind, u8, Range<usize>) {
        if self.peek().is_none() {
            return (if self.in_directive { Kind::DirectiveEnd } else { Kind::End }, 0, self.at..self.at);
        }
        let start = self.at;
        let (kind, flags, end) = token(&self.text, start);
        self.at = end;
        (kind, flags | std::mem::take(&mut self.spacing), start..end)
    }

    /// Takes `<a.h>` or `"a.h"`, in which nothing is a comment or an escape.
    pub fn header_name(&mut self) -> Option<Range<usize>> {
        let closer = match self.peek()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let start = self.at;
        let end = start + 1 + memchr3(closer, b'\n', b'\r', &self.text[start + 1..])?;
        (self.text[end] == closer).then(|| {
            (self.at, self.spacing) = (end + 1, 0);
            start..end + 1
        })
    }

    /// Takes the rest of the line as it stands, comments included.
    pub fn rest_of_line(&mut self) -> &[u8] {
        let start = self.at;
        self.at = line_end(&self.text, start);
        self.text[start..self.at].trim_ascii()
    }

    /// Steps to the end of this line, or to a comment that has no end.
    fn skip_line(&mut self) {
        let text = &self.text[..];
        while let Some(length) = text[self.at..].iter().position(|byte| b"\n\r/\"'".contains(byte)) {
            let at = self.at + length;
            self.at = match text[at] {
                b'"' | b'\'' => literal_end(text, at).unwrap_or_else(|end| end),
                b'/' if !matches!(text.get(at + 1), Some(b'*' | b'/')) => at + 1,
                _ => match rare_space_end(text, at) {
                    Some(end) => end,
                    None => return self.at = at,
                },
            };
        }
        self.at = text.len();
    }

    /// Steps over inactive text, to just after the `#` of the next directive. Without one it stops at the end of
    /// the text, or at a comment that has no end.
    pub fn skip_to_directive(&mut self) -> bool {
        self.in_directive = false;
        loop {
            self.skip_line();
            let rest = &self.text[self.at..];
            if !matches!(rest, [b'\n' | b'\r', ..]) {
                return false;
            }
            // A line without these bytes holds neither a directive nor the start of a comment.
            let sign = memchr3(b'#', b'%', b'/', rest).unwrap_or(rest.len());
            self.at += memrchr2(b'\n', b'\r', &rest[..sign]).unwrap_or(0);
            if matches!(self.peek(), Some(b'#' | b'%')) && self.next().0 == Kind::Hash {
                self.in_directive = true;
                return true;
            }
        }
    }
}

fn line_end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The end of the comment or Unicode space at `at`.
fn rare_space_end(text: &[u8], at: usize) -> Option<usize> {
    match &text[at..] {
        [b'/', b'/', ..] => Some(line_end(text, at)),
        // Slashes are far rarer than stars in comments.
        [b'/', b'*', rest @ ..] => {
            memchr::memchr_iter(b'/', rest).find(|&slash| rest[..slash].ends_with(b"*")).map(|slash| at + 3 + slash)
        }
        rest => foreign_space(rest).map(|length| at + length),
    }
}

/// The kind, flags and end of the token at `at`. The start of a comment is a [`Kind::Other`] to the end of the text.
#[inline(always)]
pub fn token(text: &[u8], at: usize) -> (Kind, u8, usize) {
    let kind = match text[at] {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => {
            let end = word_end(text, at + 1);
            return match text.get(end) {
                Some(b'"' | b'\'') if text[at..end] == *b"L" => quoted(text, end),
                Some(b'\\') => escaped_word(text, end),
                _ => (Kind::Identifier, 0, end),
            };
        }
        b'0'..=b'9' => return (Kind::Number, 0, number_end::<false>(text, at)),
        byte @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';') => one_byte_kind(byte),
        _ => return sign(text, at),
    };
    (kind, 0, at + 1)
}

fn sign(text: &[u8], at: usize) -> (Kind, u8, usize) {
    match text[at..] {
        [b'"' | b'\'', ..] => quoted(text, at),
        [b'<', b':', ..] => (Kind::OpenBracket, DIGRAPH, at + 2),
        [b':', b'>', ..] => (Kind::CloseBracket, DIGRAPH, at + 2),
        [b'<', b'%', ..] => (Kind::OpenBrace, DIGRAPH, at + 2),
        [b'%', b'>', ..] => (Kind::CloseBrace, DIGRAPH, at + 2),
        [b'%', b':', b'%', b':', ..] => (Kind::HashHash, DIGRAPH, at + 4),
        [b'%', b':', ..] => (Kind::Hash, DIGRAPH, at + 2),
        [b'/', b'*', ..] => (Kind::Other, 0, text.len()),
        [b'\\', ..] if universal_character(&text[at..]).is_some() => escaped_word(text, at),
        _ => {
            let (kind, length) = operator::<false>(text, at);
            (kind, 0, at + length)
        }
    }
}

fn quoted(text: &[u8], quote: usize) -> (Kind, u8, usize) {
    match literal_end(text, quote) {
        Ok(end) => (if text[quote] == b'"' { Kind::String } else { Kind::Character }, 0, end),
        Err(line_end) => (Kind::Other, 0, line_end),
    }
}

#[cold]
fn escaped_word(text: &[u8], mut end: usize) -> (Kind, u8, usize) {
    while let Some((_, length)) = universal_character(&text[end..]) {
        end = word_end(text, end + length);
    }
    (Kind::Identifier, ESCAPED, end)
}

/// The character and length of the `\u` or `\U` escape that `text` starts with, if it may be in an identifier.
fn universal_character(text: &[u8]) -> Option<(char, usize)> {
    let digits = match text {
        [b'\\', b'u', rest @ ..] => rest.get(..4)?,
        [b'\\', b'U', rest @ ..] => rest.get(..8)?,
        _ => return None,
    };
    let code = digits.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    Some((char::from_u32(code).filter(|&found| found > '\u{A0}' && !found.is_whitespace())?, digits.len() + 2))
}

/// An [`ESCAPED`] identifier in UTF-8.
pub fn unescaped(word: &[u8]) -> Vec<u8> {
    let (mut out, mut copied) = (Vec::new(), 0);
    for at in memmem::find_iter(word, "\\") {
        if let Some((character, length)) = universal_character(&word[at..]) {
            out.extend_from_slice(&word[copied..at]);
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            copied = at + length;
        }
    }
    [&out, &word[copied..]].concat()
}
