//! Modules as words: loading, indexing, and a view of each instruction.

mod index;
mod instruction;
mod load;
mod module;

pub use instruction::{Instruction, Operand, Unknown};
pub use load::{looks_binary, read_words, read_words_up_to_damage};
pub use module::{Header, Module};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;
pub const HEADER_WORDS: usize = 5;

/// The bytes of a literal string, up to its terminator.
pub fn decode_string(words: &[u32]) -> std::borrow::Cow<'_, [u8]> {
    if cfg!(target_endian = "big") {
        return words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    }
    let bytes: &[u8] = bytemuck::cast_slice(words);
    bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())].into()
}

/// The words of a literal string: its bytes, a terminator, and padding.
pub fn encode_string(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&chunk| u32::from_le_bytes(chunk)).chain([last])
}
