//! Numbers from a stream of bits.
//!
//! No read fails, so that the loops over operands have no exits. Past the end the bits are zero, and
//! [`Bits::check`] tells afterwards whether all went well.

use crate::fault::{Result, fault};

/// The position after a number that does not fit. It is far beyond the end of any file.
const AFTER_OVERFLOW: u64 = 1 << 62;

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    pub position: u64,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8], position: u64) -> Self {
        Self { bytes, position }
    }

    #[inline(always)]
    pub fn check(self) -> Result {
        match self.position {
            position if position <= self.end() => Ok(()),
            AFTER_OVERFLOW.. => Err(fault("a number is wider than 64 bits")),
            _ => Err(fault("the file is cut short")),
        }
    }

    #[inline(always)]
    pub fn end(self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    #[inline(always)]
    pub fn remaining(self) -> u64 {
        self.end().saturating_sub(self.position)
    }

    #[inline(always)]
    fn byte(self) -> usize {
        super::fields::to_index(self.position / 8)
    }

    /// At least the next 56 bits.
    #[inline(always)]
    fn peek(self) -> u64 {
        let word = match self.bytes.get(self.byte()..self.byte().wrapping_add(8)).and_then(<[u8]>::first_chunk) {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => last_word(self.bytes, self.byte()),
        };
        word >> (self.position % 8)
    }

    /// At most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// Chunks of 2 to 32 bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
            if chunk & more == 0 {
                return value;
            } else if shift >= 64 {
                self.position = AFTER_OVERFLOW;
                return 0;
            }
        }
    }

    /// Chunks of 6 bits, which most operands have. Whether there are one or two is too hard to predict for a branch.
    #[inline(always)]
    pub fn operand(&mut self) -> u64 {
        const TWO_CONTINUE: u64 = 0b100000_100000;
        let word = self.peek();
        if word & TWO_CONTINUE == TWO_CONTINUE {
            return self.variable(6);
        }
        let has_second = (word >> 5 & 1).wrapping_neg();
        self.position += 6 + (6 & has_second);
        word & 0b11111 | word >> 1 & 0b11111_00000 & has_second
    }

    /// A count of things that take at least a bit each.
    #[inline(always)]
    pub fn bounded(self, count: u64) -> Result<usize> {
        if count <= self.remaining() {
            Ok(count as usize)
        } else {
            Err(fault("a length reaches past the end of the file"))
        }
    }

    #[inline(always)]
    pub fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Bytes that start and end on a word.
    #[inline(always)]
    pub fn blob(&mut self, length: usize) -> &'a [u8] {
        self.align();
        let blob = self.bytes.get(self.byte()..).and_then(|rest| rest.get(..length));
        self.position += length as u64 * 8;
        self.align();
        blob.unwrap_or_default()
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operand_is_a_variable_of_six_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(500).chain([0xff; 12]).collect();
        for start in 0..bytes.len() as u64 * 8 + 9 {
            let [mut quick, mut plain] = [Bits::new(&bytes, start); 2];
            assert_eq!((quick.operand(), quick.position), (plain.variable(6), plain.position));
        }
    }

    #[test]
    fn faults_are_told_afterwards() {
        let message = |bytes: &[u8]| {
            let mut bits = Bits::new(bytes, 0);
            bits.operand();
            bits.check().err().map(|fault| fault.message)
        };
        assert_eq!(message(&[0x1f]), None);
        assert_eq!(message(&[0xff]).unwrap(), "the file is cut short");
        assert_eq!(message(&[0xff; 20]).unwrap(), "a number is wider than 64 bits");
    }
}
