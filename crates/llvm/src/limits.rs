//! Every cap on size and nesting.

/// The most bytes of bitcode or text, so that every index fits 31 bits.
pub const INPUT_BYTES: usize = 1 << 28;

/// The most bytes that the printer writes.
pub const TEXT_BYTES: usize = 1 << 30;

/// How deeply types, constants and metadata written in place may nest. Code may recurse over these.
pub const NESTING: u32 = 200;

/// Types and constants share their parts, so a small file can describe a huge one. These are the most parts that one
/// may have when it is spelled out, not counting the repeats in an array type.
pub const TYPE_PARTS: u64 = 1 << 20;
pub const CONSTANT_PARTS: u64 = 1 << 26;

/// LLVM's own limits.
pub const INTEGER_BITS: u32 = 1 << 23;
pub const ADDRESS_SPACE: u32 = (1 << 24) - 1;

pub const VECTOR_LANES: u32 = 1 << 16;

/// A data layout's rules are searched one by one.
pub const LAYOUT_BYTES: usize = 4096;

/// The most digits of a decimal number, whose conversion takes quadratic time.
pub const DECIMAL_DIGITS: usize = 20_000;

/// An integer with more words than this is printed in hexadecimal, for the same reason.
pub const DECIMAL_WORDS: usize = 16;

/// The most operands, arguments, lanes and so on that an input may expand to. Abbreviations, splats and ranges of
/// cases all say much in few bytes, and a list counts again wherever it is used.
pub fn expansion(input_bytes: usize) -> u64 {
    (1 << 22) + 16 * input_bytes as u64
}
