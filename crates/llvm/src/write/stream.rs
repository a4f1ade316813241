//! Blocks and records as bits. No abbreviation is defined, so every reader of every age takes them.

use crate::bitcode::codes::{MAGIC, abbreviation};

/// Enough for the four abbreviation ids that every block has.
const ID_BITS: u32 = 2;

pub struct Stream {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
    /// Where the body of each open block starts.
    open: Vec<usize>,
}

impl Stream {
    pub fn new() -> Self {
        Self { bytes: MAGIC.to_vec(), pending: 0, pending_bits: 0, open: Vec::new() }
    }

    pub fn enter(&mut self, block: u32) {
        self.fixed(abbreviation::ENTER_BLOCK, ID_BITS);
        self.variable(block.into(), 8);
        self.variable(ID_BITS.into(), 4);
        self.align();
        self.bytes.extend([0; 4]);
        self.open.push(self.bytes.len());
    }

    pub fn leave(&mut self) {
        self.fixed(abbreviation::END_BLOCK, ID_BITS);
        self.align();
        let start = self.open.pop().expect("a block is open");
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.text_record(code, operands, &[]);
    }

    /// A record whose last operands are the bytes of a text.
    pub fn text_record(&mut self, code: u32, operands: &[u64], text: &[u8]) {
        self.fixed(abbreviation::UNABBREVIATED, ID_BITS);
        self.variable(code.into(), 6);
        self.variable((operands.len() + text.len()) as u64, 6);
        operands.iter().for_each(|&operand| self.variable(operand, 6));
        text.iter().for_each(|&byte| self.variable(byte.into(), 6));
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    fn fixed(&mut self, value: u32, bits: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += bits;
        if self.pending_bits >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// In chunks of so many bits, whose top bit says that another follows.
    #[inline]
    fn variable(&mut self, mut value: u64, bits: u32) {
        let more = 1 << (bits - 1);
        while value >= more {
            self.fixed((value & (more - 1) | more) as u32, bits);
            value >>= bits - 1;
        }
        self.fixed(value as u32, bits);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_bits) % 32);
    }
}

/// A signed number as an operand: the sign is its lowest bit.
pub fn signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | number as u64 >> 63
}
