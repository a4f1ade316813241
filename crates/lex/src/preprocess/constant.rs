//! The values of the literals.

use super::{Lexeme, Symbols};
use crate::Kind;

/// In `#if`, every number is an `intmax_t` or a `uintmax_t`. In clang's OpenCL C, and so in drivers, they have
/// 128 bits.
#[derive(Clone, Copy)]
pub struct Value {
    pub bits: u128,
    pub is_unsigned: bool,
}

impl Value {
    pub fn signed(value: impl Into<i128>) -> Self {
        Self { bits: value.into() as u128, is_unsigned: false }
    }
}

pub fn integer(text: &[u8]) -> Result<Value, &'static str> {
    let (radix, rest) = match text {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', b'o' | b'O', rest @ ..] => (8, rest),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let digits = rest.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let (is_unsigned, size) = match &rest[digits.clone().count()..] {
        suffix if suffix.len() == rest.len() => return Err("this is not an integer"),
        [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => (true, size),
        size => (false, size),
    };
    if !matches!(size, b"" | b"l" | b"L" | b"ll" | b"LL") {
        return Err("this is not an integer");
    }
    let bits = digits.map(u128::from).try_fold(0u128, |bits, digit| bits.checked_mul(radix.into())?.checked_add(digit));
    let bits = bits.ok_or("this integer does not fit in 128 bits")?;
    Ok(Value { bits, is_unsigned: is_unsigned || bits > i128::MAX as u128 })
}

/// `char` and `wchar_t` are signed, and several characters make an `int`.
pub fn character(text: &[u8]) -> Result<Value, &'static str> {
    let is_wide = text[0] == b'L';
    let inside = &text[usize::from(is_wide) + 1..text.len() - 1];
    match (&units(inside, is_wide).ok_or("this character constant has a bad escape")?[..], is_wide) {
        ([], _) => Err("this character constant is empty"),
        ([unit], true) => Ok(Value::signed(*unit as i32)),
        (_, true) => Err("a wide character constant holds one character"),
        _ if !inside.is_ascii() => Err("this character does not fit in a `char`"),
        ([unit], false) => Ok(Value::signed(*unit as i8)),
        (units, false) => Ok(Value::signed(units.iter().fold(0, |value, unit| value << 8 | unit) as i32)),
    }
}

/// The value of an integer literal of at most 64 bits.
pub fn integer_value(text: &[u8]) -> Option<u64> {
    integer(text).ok()?.bits.try_into().ok()
}

/// The value of a character constant, or what is wrong with it.
pub fn character_value(text: &[u8]) -> Result<i32, &'static str> {
    character(text).map(|value| value.bits as i32)
}

/// The bytes of a plain string literal.
pub fn string_value(lexeme: Lexeme, symbols: &Symbols) -> Option<Vec<u8>> {
    match symbols.text(lexeme.symbol) {
        [b'"', inside @ .., b'"'] if lexeme.kind == Kind::String => {
            Some(units(inside, false)?.into_iter().map(|unit| unit as u8).collect())
        }
        _ => None,
    }
}

/// The bytes that the inside of a literal stands for, or with `is_wide` the code points.
fn units(inside: &[u8], is_wide: bool) -> Option<Vec<u32>> {
    let written: Vec<char> = if is_wide {
        str::from_utf8(inside).ok()?.chars().collect()
    } else {
        inside.iter().map(|&byte| byte.into()).collect()
    };
    let (mut rest, mut units) = (&written[..], Vec::new());
    while !rest.is_empty() {
        let unit;
        (unit, rest) = match rest {
            ['\\', '0'..='7', ..] => digits(&rest[1..], 8, 1..=3)?,
            ['\\', 'x', after @ ..] => digits(after, 16, 1..=usize::MAX)?,
            ['\\', 'u', after @ ..] => digits(after, 16, 4..=4)?,
            ['\\', 'U', after @ ..] => digits(after, 16, 8..=8)?,
            ['\\', letter, after @ ..] => {
                let control = "abtnvfreE".find(*letter).map(|index| [7, 8, 9, 10, 11, 12, 13, 27, 27][index]);
                (control.unwrap_or(u32::from(*letter)), after)
            }
            _ => (rest[0].into(), &rest[1..]),
        };
        units.push(Some(unit).filter(|&unit| is_wide || unit <= 0xFF)?);
    }
    Some(units)
}

fn digits(text: &[char], radix: u32, count: std::ops::RangeInclusive<usize>) -> Option<(u32, &[char])> {
    let mut digits = text.iter().take(*count.end()).map_while(|digit| digit.to_digit(radix));
    let length = Some(digits.clone().count()).filter(|length| count.contains(length))?;
    Some((digits.try_fold(0u32, |value, digit| value.checked_mul(radix)?.checked_add(digit))?, &text[length..]))
}
