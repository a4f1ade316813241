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

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    source: &'a [u8],
    /// Where the next token starts.
    position: usize,
}

const LOW_BITS: u64 = u64::from_le_bytes([0x01; 8]);
const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], start: usize) -> Self {
        let lexer = Self { source, position: start };
        Self { position: lexer.skip_blanks(start), ..lexer }
    }

    /// The lexer as it was before it gave `token`.
    pub fn back_at(self, token: Token) -> Self {
        Self { position: token.start, ..self }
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
        let (start, end) = (self.position, self.token_end(self.position));
        self.position = match self.source[end..] {
            [b' ', next, ..] if next > b' ' && next != b';' => end + 1,
            _ => self.skip_blanks(end),
        };
        Token { text: &self.source[start..end], start }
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

    #[inline]
    fn eight_bytes(&self, at: usize) -> Option<u64> {
        self.source.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    #[inline(always)]
    fn token_end(&self, start: usize) -> usize {
        // Every byte that ends a token, or opens a string, is `;` or below `-`, so eight can be ruled
        // out at once.
        let mut at = start + usize::from(self.source.get(start) == Some(&b'%'));
        while let Some(bytes) = self.eight_bytes(at) {
            let below = |bytes: u64, limit: u8| bytes.wrapping_sub(LOW_BITS * u64::from(limit)) & !bytes & HIGH_BITS;
            let stops = below(bytes, b'-') | below(bytes ^ (LOW_BITS * u64::from(b';')), 1);
            if stops != 0 {
                let length = stops.trailing_zeros() / 8;
                if matches!((bytes >> (8 * length)) as u8, b' ' | b'\n') {
                    return at + length as usize;
                }
                break;
            }
            at += 8;
        }
        self.token_end_by_bytes(start)
    }

    #[inline(never)]
    fn token_end_by_bytes(&self, mut at: usize) -> usize {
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
