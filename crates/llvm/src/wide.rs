//! Integers of any width, as words with the low one first.

use std::fmt::Write;

use crate::limits;

/// The largest power of ten in a word.
const CHUNK_DIGITS: usize = 19;
const CHUNK: u128 = 10u128.pow(CHUNK_DIGITS as u32);

pub fn negate(words: &mut [u64]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(u64::from(carry));
    }
}

/// Spells an integer of `bits` bits as LLVM's text does. Words beyond those given are zero.
pub fn spell(words: &[u64], bits: u32, signed: bool) -> String {
    let count = bits.div_ceil(64) as usize;
    let mut words = words[..words.len().min(count)].to_vec();
    if words.len() > limits::DECIMAL_WORDS {
        return words.iter().rev().fold("u0x".to_owned(), |text, word| text + &format!("{word:016X}"));
    }
    let mut text = String::new();
    if signed && count > 0 && words.get(count - 1).is_some_and(|top| top >> ((bits - 1) % 64) & 1 == 1) {
        negate(&mut words);
        words[count - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
        text.push('-');
    }
    let mut chunks = Vec::new();
    while words.iter().any(|&word| word != 0) {
        chunks.push(words.iter_mut().rev().fold(0, |rest, word| {
            let both = rest << 64 | u128::from(*word);
            *word = (both / CHUNK) as u64;
            both % CHUNK
        }));
    }
    _ = write!(text, "{}", chunks.pop().unwrap_or(0));
    chunks.iter().rev().for_each(|chunk| _ = write!(text, "{chunk:0CHUNK_DIGITS$}"));
    text
}

/// The words of a number whose digits are all of the radix, which is 10 or 16.
pub fn parse(digits: &[u8], radix: u32) -> Vec<u64> {
    let value = |digits: &[u8]| {
        digits
            .iter()
            .fold(0, |sum, &digit| sum * u64::from(radix) + u64::from(char::from(digit).to_digit(16).unwrap_or(0)))
    };
    if radix == 16 {
        return digits.rchunks(16).map(value).collect();
    }
    let mut words = Vec::new();
    for chunk in digits.chunks(CHUNK_DIGITS) {
        let carry = words.iter_mut().fold(u128::from(value(chunk)), |carry, word: &mut u64| {
            let product = u128::from(*word) * 10u128.pow(chunk.len() as u32) + carry;
            *word = product as u64;
            product >> 64
        });
        words.extend((carry != 0).then_some(carry as u64));
    }
    words
}
