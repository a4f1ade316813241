//! Splits a listing into tokens. Line ends mean nothing: an instruction ends where the next starts.

use std::ops::Range;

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

#[derive(Clone)]
pub struct Lexer<'a> {
    source: &'a [u8],
    /// The next token; empty at the end.
    next: Token<'a>,
    /// Where the token after that starts.
    position: usize,
    /// Where the last token that was taken ends.
    pub last_end: usize,
}

const LOW_BITS: u64 = u64::from_le_bytes([0x01; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], start: usize) -> Self {
        let mut lexer = Self { source, next: Token { text: &[], start }, position: start, last_end: start };
        lexer.position = lexer.skip_blanks(start);
        lexer.take();
        lexer
    }

    pub fn at_end(&self) -> bool {
        self.next.text.is_empty()
    }

    #[inline]
    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    #[inline]
    pub fn take(&mut self) -> Token<'a> {
        let (start, end) = (self.position, self.token_end(self.position));
        self.position = self.skip_blanks(end);
        self.last_end = self.next.span().end;
        std::mem::replace(&mut self.next, Token { text: &self.source[start..end], start })
    }

    /// Whether the operands are over: an opcode, `%name =` or the end comes next.
    #[inline]
    pub fn at_boundary(&self) -> bool {
        match self.next.text {
            [b'%', ..] => self.source.get(self.position) == Some(&b'='),
            [] | [b'O', b'p', b'A'..=b'Z', ..] => true,
            _ => false,
        }
    }

    pub fn at_line_start(&self) -> bool {
        self.starts_line(self.next)
    }

    /// Whether only blanks are before the token on its line.
    pub fn starts_line(&self, token: Token) -> bool {
        let before = self.source[..token.start].iter().rfind(|byte| !b" \t".contains(byte));
        before.is_none_or(|byte| b"\r\n".contains(byte))
    }

    #[inline]
    fn eight_bytes(&self, at: usize) -> Option<u64> {
        self.source.get(at..at + 8).and_then(|bytes| bytes.try_into().ok()).map(u64::from_le_bytes)
    }

    #[inline]
    fn token_end(&self, start: usize) -> usize {
        match self.source.get(start) {
            None => return start,
            Some(b'(' | b')' | b',') => return start + 1,
            Some(b'"') => return self.token_end_by_bytes(start),
            Some(_) => {}
        }
        // Every byte that can end a token is `;` or below `-`, so eight can be ruled out at once.
        let mut at = start + 1;
        while let Some(bytes) = self.eight_bytes(at) {
            let below = |bytes: u64, limit: u8| bytes.wrapping_sub(LOW_BITS * u64::from(limit)) & !bytes & HIGH_BITS;
            let stops = below(bytes, b'-') | below(bytes ^ (LOW_BITS * u64::from(b';')), 1);
            if stops != 0 {
                at += stops.trailing_zeros() as usize / 8;
                if matches!(self.source[at], b' ' | b'\n') {
                    return at;
                }
                break;
            }
            at += 8;
        }
        self.token_end_by_bytes(at)
    }

    #[inline(never)]
    fn token_end_by_bytes(&self, mut at: usize) -> usize {
        loop {
            match self.source.get(at) {
                None | Some(b' ' | b'\t' | b'\n' | b'\r' | b';' | b'(' | b')' | b',') => return at,
                Some(b'"') => at = string_end(self.source, at).unwrap_or(self.source.len()),
                Some(_) => at += 1,
            }
        }
    }

    #[inline]
    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            match self.source.get(at) {
                Some(b' ' | b'\t' | b'\r') => at += 1,
                Some(b'\n') => {
                    at += 1;
                    while let Some(bytes) = self.eight_bytes(at) {
                        let spaces = (bytes ^ (LOW_BITS * u64::from(b' '))).trailing_zeros() as usize / 8;
                        at += spaces;
                        if spaces < 8 {
                            break;
                        }
                    }
                }
                Some(b';') => at = self.comment_end(at),
                _ => return at,
            }
        }
    }

    #[inline(never)]
    fn comment_end(&self, start: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.source[start..]).map_or(self.source.len(), |length| start + length)
    }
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
