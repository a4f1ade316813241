//! Integers as C writes them: decimal, `0x` hexadecimal, and octal after a zero.

use std::io::Write;

use super::{Misfit, split_sign};
use crate::short;

/// Gives the value extended to 64 bits. Hexadecimal may give a signed type its bit pattern.
pub fn parse(text: &[u8], width: u32, signed: bool) -> Result<u64, Misfit> {
    let (negative, unsigned_text) = split_sign(text);
    let (radix, digits) = match unsigned_text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, unsigned_text),
        _ => (10, unsigned_text),
    };
    let magnitude = i128::from(parse_digits(digits, radix)?);
    let (all, half) = (1 << width, (1 << width) / 2);
    let value = match (negative, signed) {
        (true, true) if magnitude <= half => -magnitude,
        (false, false) if magnitude < all => magnitude,
        (false, true) if magnitude < half => magnitude,
        (false, true) if magnitude < all && radix == 16 => magnitude - all,
        _ => return Err(Misfit::Range),
    };
    Ok(value as u64)
}

pub fn parse_word(text: &[u8]) -> Result<u32, Misfit> {
    parse(text, 32, false).map(|value| value as u32)
}

pub fn parse_digits(digits: &[u8], radix: u32) -> Result<u64, Misfit> {
    if digits.is_empty() {
        return Err(Misfit::Syntax);
    }
    digits.iter().try_fold(0u64, |value, &digit| {
        let digit = char::from(digit).to_digit(radix).ok_or(Misfit::Syntax)?;
        value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into())).ok_or(Misfit::Range)
    })
}

/// The number that [`print`] would write as exactly this text.
#[inline]
pub fn parse_as_printed(text: &[u8]) -> Option<u32> {
    if !matches!(text, [b'1'..=b'9', ..]) || text.len() > 10 {
        return None;
    }
    let add_digit = |value: u64, digit: &u8| digit.is_ascii_digit().then(|| value * 10 + u64::from(digit - b'0'));
    text.iter().try_fold(0, add_digit)?.try_into().ok()
}

/// [`parse_as_printed`] of `pool[..length]`. If the pool goes on, up to eight digits are read at once.
#[inline(always)]
pub fn parse_in_pool(pool: &[u8], length: usize) -> Option<u32> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    if !matches!(pool, [b'1'..=b'9', ..]) {
        return None;
    }
    let (Some(&bytes), 1..=8) = (pool.first_chunk(), length) else { return parse_as_printed(&pool[..length]) };
    let digits = (u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'))) << (64 - 8 * length);
    if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xF0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some(fours as u32 * 10_000 + (fours >> 32) as u32)
}

#[inline(always)]
pub fn print(value: u64, out: &mut Vec<u8>) {
    if value >= 100_000_000 {
        return print_long(value, out);
    }
    // Splits into halves, quarters and digits side by side in one register, first digit lowest.
    let halves = (value / 10_000) | ((value % 10_000) << 32);
    let hundreds = ((halves * 10_486) >> 20) & 0x7F_0000_007F;
    let quarters = hundreds | ((halves - hundreds * 100) << 16);
    let tens = ((quarters * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | ((quarters - tens * 10) << 8);
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let text = (digits | u64::from_le_bytes([b'0'; 8])) >> (zeros * 8);
    short::append_part(&text.to_le_bytes(), 8 - zeros as usize, out);
}

#[inline(never)]
fn print_long(value: u64, out: &mut Vec<u8>) {
    let _ = write!(out, "{value}");
}

pub fn print_signed(value: i64, out: &mut Vec<u8>) {
    if value < 0 {
        out.push(b'-');
    }
    print(value.unsigned_abs(), out);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printing_agrees_with_the_standard_library() {
        let each_half = (0..10_000).flat_map(|n| [n, n * 10_000, n * 10_001]);
        for value in each_half.chain([100_000_000, u64::MAX]) {
            let mut out = Vec::new();
            print(value, &mut out);
            assert_eq!(out, value.to_string().as_bytes());
        }
    }

    #[test]
    fn digits_read_at_once_agree_with_those_read_singly() {
        for (at, byte) in (0..10).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            let mut pool = *b"3999765432109";
            pool[at] = byte;
            for length in 0..12 {
                assert_eq!(parse_in_pool(&pool, length), parse_as_printed(&pool[..length]));
            }
        }
    }
}
