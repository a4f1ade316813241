//! The hash of the name table, shared with the build script.

pub const SLOT_COUNT: usize = 1 << 15;

pub const SIEVE_WORDS: usize = 1 << 10;

/// A token's word and bit in a sieve of the names, by its first two bytes and its length. Most tokens fail the sieve,
/// which saves hashing them, and takes no branch that is hard to predict.
#[inline]
pub fn sieve_bit([first, second]: [u8; 2], length: usize) -> (usize, u64) {
    ((usize::from(first % 64) << 4) | (length % 16), 1 << (second % 64))
}

/// A name's first slot, and a check value that rules out most other names without reading them.
#[inline]
pub fn place(name: &[u8]) -> (usize, u16) {
    let length = name.len();
    let eight = |at: usize| name[at..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
    let four = |at: usize| name[at..].first_chunk().map_or(0, |&bytes| u64::from(u32::from_le_bytes(bytes)));
    let (head, tail) = match length {
        8.. => (eight(0), eight(length - 8) ^ eight(length / 2 - 4).rotate_left(29)),
        4.. => (four(0), four(length - 4)),
        1.. => (u64::from(name[0]), u64::from(name[length / 2]) << 8 | u64::from(name[length - 1])),
        0 => (0, 0),
    };
    let product = u128::from(head ^ 0x9E37_79B9_7F4A_7C15) * u128::from(tail ^ 0xD6E8_FEB8_6659_FD93 ^ length as u64);
    let hash = (product >> 64) as u64 ^ product as u64;
    ((hash >> 16) as usize % SLOT_COUNT, hash as u16)
}
