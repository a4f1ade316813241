//! Finds the tokens of 64 bytes at once. Byte by byte, most of a lexer's time goes to branches that the processor
//! cannot predict; here a plain word, number or one-byte operator takes none.

use crate::Kind;
use crate::extent::{is_word_byte, one_byte_kind};

pub const WIDTH: usize = 64;

/// What may make a token more than it seems. Each byte is some of these to the token before it.
const ANYTHING: u8 = 1;
const MORE_WORD: u8 = 2;
const MORE_NUMBER: u8 = 4;
const MORE_OPERATOR: u8 = 8;

/// For each byte: the kind of token that it starts, what must not follow that, and what it is as a follower.
const ROLES: [(Kind, u8, u8); 256] = {
    let mut roles = [(Kind::Other, ANYTHING, ANYTHING); 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        let (kind, barred) = match byte {
            b'0'..=b'9' => (Kind::Number, MORE_WORD | MORE_NUMBER),
            _ if is_word_byte(byte) => (Kind::Identifier, MORE_WORD),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => (one_byte_kind(byte), 0),
            b'#' | b'/' | b'<' => (Kind::Other, ANYTHING),
            _ if matches!(one_byte_kind(byte), Kind::Other) => (Kind::Other, ANYTHING),
            _ => (one_byte_kind(byte), MORE_OPERATOR),
        };
        let follows = match byte {
            b'0'..=b'9' => MORE_WORD | MORE_OPERATOR,
            b'.' | b'+' | b'-' => MORE_NUMBER | MORE_OPERATOR,
            b'=' | b':' | b'>' | b'&' | b'|' => MORE_OPERATOR,
            b'"' | b'\'' | b'\\' | 0x80.. => MORE_WORD,
            _ if is_word_byte(byte) => MORE_WORD,
            _ => 0,
        };
        roles[index] = (kind, barred, follows | ANYTHING);
        index += 1;
    }
    roles
};

/// Bit `n` of a mask stands for byte `n`.
pub struct Window<'a> {
    bytes: &'a [u8; WIDTH + 1],
    words: u64,
    /// Where a token, a comment or a line end may start.
    pub starts: u64,
}

impl<'a> Window<'a> {
    /// `text` must not start inside a token. Near its end there is no window.
    #[inline]
    pub fn of(text: &'a [u8]) -> Option<Self> {
        let bytes = text.first_chunk()?;
        let words = mask(bytes, is_word_byte);
        let blanks = mask(bytes, |byte| (byte == b' ') | (byte == b'\t'));
        Some(Self { bytes, words, starts: !blanks & !(words & words << 1) })
    }

    /// The kind and length of the token at one of the starts, unless it needs a closer look.
    #[inline]
    pub fn plain_token(&self, offset: usize) -> Option<(Kind, usize)> {
        let length = (self.words >> offset).trailing_ones().max(1) as usize;
        let (kind, barred, _) = ROLES[usize::from(self.bytes[offset])];
        (barred & ROLES[usize::from(self.bytes[offset + length])].2 == 0).then_some((kind, length))
    }
}

/// Written so that the compiler tests 16 bytes an instruction.
#[inline]
fn mask(bytes: &[u8; WIDTH + 1], test: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; WIDTH] = std::array::from_fn(|index| u8::from(test(bytes[index])));
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}
