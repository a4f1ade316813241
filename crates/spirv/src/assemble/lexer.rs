//! Splits a listing into tokens. Line ends mean nothing: an instruction ends where the next starts.

use std::ops::Range;

use wide::{CmpEq, CmpLt, i8x16};

use crate::short::Key;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a [u8],
    pub start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn shown(self) -> String {
        crate::limits::excerpt(self.text)
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a [u8],
    /// Where the next token starts.
    position: usize,
}

/// Enough for a token of 32 bytes, a line end, an indent of 16, and the byte after that.
type Window = [u8; 64];

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], start: usize) -> Self {
        let lexer = Self { source, position: start };
        Self { position: lexer.skip_blanks(start), ..lexer }
    }

    /// The lexer as it was before it gave `token`.
    pub fn back_at(self, token: Token) -> Self {
        Self { position: token.start, ..self }
    }

    /// The token, for looking it up.
    #[inline(always)]
    pub fn key(&self, token: Token) -> Key<'a> {
        Key::new(self.rest_from(token), token.text.len())
    }

    /// The text from the token to the end.
    #[inline(always)]
    pub fn rest_from(&self, token: Token) -> &'a [u8] {
        &self.source[token.start..]
    }

    pub fn at_end(&self) -> bool {
        self.position == self.source.len()
    }

    pub fn peek(&self) -> Token<'a> {
        Token { text: &self.source[self.position..self.token_end(self.position)], start: self.position }
    }

    /// At the end, the token is empty.
    #[inline(always)]
    pub fn take(&mut self) -> Token<'a> {
        let (start, rest) = (self.position, &self.source[self.position..]);
        let (length, step) = rest.first_chunk().and_then(usual_token).unwrap_or_else(|| self.any_token());
        self.position += step;
        Token { text: &rest[..length], start }
    }

    /// The length of the next token, and how far it is to the one after.
    #[inline(never)]
    fn any_token(&self) -> (usize, usize) {
        let end = self.token_end(self.position);
        (end - self.position, self.skip_blanks(end) - self.position)
    }

    /// Takes nothing if the operands are over: an opcode, `%name =` or the end comes next.
    #[inline(always)]
    pub fn take_operand(&mut self) -> Option<Token<'a>> {
        if matches!(self.source[self.position..], [] | [b'O', b'p', b'A'..=b'Z', ..]) {
            return None;
        }
        let token = self.take();
        if self.at_equals() && token.text.starts_with(b"%") {
            self.position = token.start;
            return None;
        }
        Some(token)
    }

    #[inline]
    pub fn at_equals(&self) -> bool {
        self.source.get(self.position) == Some(&b'=')
    }

    /// Takes the `=` of a usual `= Op`.
    #[inline]
    pub fn take_plain_equals(&mut self) -> bool {
        let is_plain = self.source[self.position..].starts_with(b"= O");
        self.position += if is_plain { 2 } else { 0 };
        is_plain
    }

    /// Where the last token that was taken ends, given one that was taken before it.
    pub fn end_of_taken(&self, earlier: Token) -> usize {
        let mut again = self.back_at(earlier);
        let tokens = std::iter::from_fn(|| (again.position < self.position).then(|| again.take()));
        tokens.last().map_or(self.position, |last| last.span().end)
    }

    pub fn at_line_start(&self) -> bool {
        self.starts_line(self.peek())
    }

    /// Whether only blanks are before the token on its line.
    pub fn starts_line(&self, token: Token) -> bool {
        let before = self.source[..token.start].iter().rfind(|byte| !b" \t".contains(byte));
        before.is_none_or(|byte| b"\r\n".contains(byte))
    }

    fn token_end(&self, mut at: usize) -> usize {
        if let Some(b'(' | b')' | b',') = self.source.get(at) {
            return at + 1;
        }
        loop {
            match self.source.get(at) {
                None | Some(b' ' | b'\t' | b'\n' | b'\r' | b';' | b'(' | b')' | b',') => return at,
                Some(b'"') => at = string_end(self.source, at).unwrap_or(self.source.len()),
                Some(_) => at += 1,
            }
        }
    }

    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            match &self.source[at..] {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => at += 1,
                comment @ [b';', ..] => at += memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len()),
                _ => return at,
            }
        }
    }
}

/// [`Lexer::any_token`], for a short word before one space or before a line end and an indent.
#[inline(always)]
fn usual_token(window: &Window) -> Option<(usize, usize)> {
    let sixteen = |at: usize| bytemuck::pod_read_unaligned::<i8x16>(&window[at..at + 16]);
    let each = |byte: u8| i8x16::splat(byte as i8);
    // Every byte that ends a token, or opens a string, is `;` or below `-`. So is the `%` of an id.
    let stops = |at| (sixteen(at).cmp_lt(each(b'-')) | sixteen(at).cmp_eq(each(b';'))).move_mask() as u32;
    let length = ((stops(0) | stops(16) << 16) & !u32::from(window[0] == b'%')).trailing_zeros() as usize;
    let after_indent = |at| at + (sixteen(at).cmp_eq(each(b' ')).move_mask() as u16).trailing_ones() as usize;
    let step = match window[length] {
        b' ' => length + 1,
        b'\n' => after_indent(length + 1),
        b'\r' if window[length + 1] == b'\n' => after_indent(length + 2),
        _ => return None,
    };
    (window[step] > b' ' && window[step] != b';').then_some((length, step))
}

/// The place after the quote that closes the one at `start`.
pub fn string_end(source: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', source.get(at..)?)?;
        if source[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
