//! Copying and comparing names. Nearly all are short, and a call to the C library would cost more
//! than the work.

use std::hash::{Hash, Hasher};

pub const LENGTH: usize = 32;

/// Appends `pool[..length]`, by way of a copy of fixed size if the pool goes on that far.
#[inline(always)]
pub fn append(pool: &[u8], length: usize, out: &mut Vec<u8>) {
    match pool.first_chunk::<LENGTH>() {
        Some(padded) if length <= LENGTH => append_part(padded, length, out),
        _ => out.extend_from_slice(&pool[..length]),
    }
}

#[inline(always)]
pub fn append_part<const N: usize>(padded: &[u8; N], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    out.extend_from_slice(padded);
    out.truncate(end);
}

/// A name, with its first bytes in a form that compares and hashes with no branch on its length.
#[derive(Clone, Copy, Eq)]
pub struct Key<'a> {
    pub text: &'a [u8],
    /// Zeros follow a shorter name.
    head: [u64; LENGTH / 8],
}

/// From `LENGTH - n` on, this keeps `n` bytes.
static KEEP: [[u8; LENGTH]; 2] = [[0xFF; LENGTH], [0; LENGTH]];

impl<'a> Key<'a> {
    /// Takes `pool[..length]`, and is quickest if the pool goes on beyond that.
    #[inline(always)]
    pub const fn new(pool: &'a [u8], length: usize) -> Self {
        const fn part(bytes: &[u8], keep: &[u8], at: usize) -> u64 {
            u64::from_le_bytes(*bytes.split_at(at).1.first_chunk().unwrap())
                & u64::from_le_bytes(*keep.split_at(at).1.first_chunk().unwrap())
        }
        let bytes = match pool.first_chunk::<LENGTH>() {
            Some(bytes) => bytes,
            None => &pad(pool),
        };
        let keep = KEEP.as_flattened().split_at(LENGTH.saturating_sub(length)).1.split_at(LENGTH).0;
        let head = [part(bytes, keep, 0), part(bytes, keep, 8), part(bytes, keep, 16), part(bytes, keep, 24)];
        Self { text: pool.split_at(length).0, head }
    }

    /// It depends on the first `LENGTH` bytes and the length. The high bits are the best mixed.
    #[inline(always)]
    pub const fn digest(&self) -> u64 {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        let [a, b, c, d] = self.head;
        let front = (a ^ c.rotate_left(29)).wrapping_mul(ODD).rotate_left(32);
        (front ^ b ^ d.rotate_left(29) ^ self.text.len() as u64).wrapping_mul(ODD)
    }
}

#[cold]
const fn pad(text: &[u8]) -> [u8; LENGTH] {
    let mut padded = [0; LENGTH];
    padded.split_at_mut(text.len()).0.copy_from_slice(text);
    padded
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let heads_differ = self.head.iter().zip(other.head).fold(0, |bits, (left, right)| bits | (left ^ right));
        heads_differ == 0
            && self.text.len() == other.text.len()
            && (self.text.len() <= LENGTH || self.text == other.text)
    }
}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if self.text.len() <= LENGTH { hasher.write_u64(self.digest().swap_bytes()) } else { hasher.write(self.text) }
    }
}
