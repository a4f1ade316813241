//! Where a token ends. The lossless lexer and the preprocessor share these.

use crate::Kind;
use crate::trivia::{foreign_space, skip_splices};

const IS_ASCII_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = is_word_byte(byte);
        byte += 1;
    }
    table
};

/// Whether it is an ASCII byte of a name.
#[inline]
pub const fn is_word_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte == b'$')
}

/// Takes eight bytes a step, since indentation is a third of most files.
#[inline]
pub fn spaces_end(source: &[u8], at: usize) -> usize {
    match source[at..].first_chunk() {
        Some(&bytes) => at + (u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8,
        None => at + 1,
    }
}

#[inline]
pub fn word_end(source: &[u8], at: usize) -> usize {
    let rest = &source[at..];
    match rest.iter().position(|&byte| !IS_ASCII_WORD_BYTE[usize::from(byte)]) {
        Some(length) if rest[length].is_ascii() => at + length,
        Some(length) => foreign_word_end(source, at + length),
        None => source.len(),
    }
}

#[cold]
fn foreign_word_end(source: &[u8], start: usize) -> usize {
    let ends_word = |&at: &usize| match source[at - 1..] {
        [0x80..=0xFF, 0x80..=0xBF, ..] => false,
        [_, 0x80..=0xFF, ..] => foreign_space(&source[at..]).is_some(),
        _ => !IS_ASCII_WORD_BYTE[usize::from(source[at])],
    };
    (start..source.len()).find(ends_word).unwrap_or(source.len())
}

/// Only C++ has digit separators.
pub fn number_end<const IS_CPP: bool>(source: &[u8], start: usize) -> usize {
    let mut end = start + 1;
    loop {
        end = word_end(source, end);
        match source[end - 1..] {
            [_, b'.', ..] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => end += 1,
            [_, b'\'', digit, ..] if IS_CPP && digit.is_ascii_alphanumeric() => end += 2,
            _ => return end,
        }
    }
}

/// Just past the closing quote, or else the end of the line.
pub fn literal_end(source: &[u8], quote: usize) -> Result<usize, usize> {
    closing_quote(source, quote, false).or_else(|_| closing_quote(source, quote, true))
}

/// With `double_bytes`, a backslash after a high byte is the second half of a GBK or Shift-JIS character.
fn closing_quote(source: &[u8], quote: usize, double_bytes: bool) -> Result<usize, usize> {
    let mut at = quote + 1;
    loop {
        match source.get(at..).unwrap_or_default() {
            [] | [b'\n' | b'\r', ..] => return Err(at.min(source.len())),
            [byte, ..] if *byte == source[quote] => return Ok(at + 1),
            [0x81..=0xFF, 0x40..=0xFF, ..] if double_bytes => at += 2,
            [b'\\', ..] => at = skip_splices(source, at).max(at + 2),
            _ => at += 1,
        }
    }
}

/// The kind and length of what starts with a sign.
#[inline]
pub fn operator<const IS_CPP: bool>(source: &[u8], at: usize) -> (Kind, usize) {
    match source[at..] {
        [b'.', b'0'..=b'9', ..] => (Kind::Number, number_end::<IS_CPP>(source, at) - at),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::CompoundAssign, 3),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Kind::CompoundAssign, 2),
        [b':', b':', ..] if IS_CPP => (Kind::ColonColon, 2),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'#', b'#', ..] => (Kind::HashHash, 2),
        [b'=', b'=', ..] => (Kind::Equal, 2),
        [b'!', b'=', ..] => (Kind::NotEqual, 2),
        [b'<', b'=', ..] => (Kind::LessEqual, 2),
        [b'>', b'=', ..] => (Kind::GreaterEqual, 2),
        [b'<', b'<', ..] => (Kind::ShiftLeft, 2),
        [b'>', b'>', ..] => (Kind::ShiftRight, 2),
        [b'+', b'+', ..] => (Kind::PlusPlus, 2),
        [b'-', b'-', ..] => (Kind::MinusMinus, 2),
        [b'&', b'&', ..] => (Kind::And, 2),
        [b'|', b'|', ..] => (Kind::Or, 2),
        _ => (one_byte_kind(source[at]), 1),
    }
}

pub const fn one_byte_kind(byte: u8) -> Kind {
    match byte {
        b'(' => Kind::OpenParen,
        b')' => Kind::CloseParen,
        b'[' => Kind::OpenBracket,
        b']' => Kind::CloseBracket,
        b'{' => Kind::OpenBrace,
        b'}' => Kind::CloseBrace,
        b',' => Kind::Comma,
        b';' => Kind::Semicolon,
        b':' => Kind::Colon,
        b'?' => Kind::Question,
        b'.' => Kind::Dot,
        b'#' => Kind::Hash,
        b'=' => Kind::Assign,
        b'<' => Kind::Less,
        b'>' => Kind::Greater,
        b'+' => Kind::Plus,
        b'-' => Kind::Minus,
        b'*' => Kind::Star,
        b'/' => Kind::Slash,
        b'%' => Kind::Percent,
        b'&' => Kind::Ampersand,
        b'|' => Kind::Bar,
        b'^' => Kind::Caret,
        b'~' => Kind::Tilde,
        b'!' => Kind::Not,
        _ => Kind::Other,
    }
}
