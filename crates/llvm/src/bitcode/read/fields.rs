//! A cursor over a record's operands.

use crate::Align;
use crate::fault::{Fault, OrFault, Result, fault};

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

/// Undoes the encoding that puts a number's sign in its lowest bit.
pub fn signed(code: u64) -> i64 {
    match code {
        1 => i64::MIN,
        _ if code & 1 == 1 => -((code >> 1) as i64),
        _ => (code >> 1) as i64,
    }
}

/// An index that cannot be in any table if the number does not fit.
pub fn to_index(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

/// Decodes a number by a `from_code`.
#[inline]
pub fn known<T>(code: u64, decode: impl FnOnce(u64) -> Option<T>, what: &str) -> Result<T> {
    decode(code).ok_or_else(|| unknown(what, code))
}

#[cold]
fn unknown(what: &str, code: u64) -> Fault {
    fault(format!("{what} {code} is unknown"))
}

pub fn align(code: u64) -> Result<Align> {
    Align::from_code(code).or_fault("an alignment is too large")
}

impl<'a> Fields<'a> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// An operand that older LLVMs did not write.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        self.optional().or_fault("a record is too short")
    }

    #[inline]
    pub fn small(&mut self) -> Result<u32> {
        u32::try_from(self.number()?).ok().or_fault("a number is wider than 32 bits")
    }

    #[inline]
    pub fn index(&mut self) -> Result<usize> {
        self.number().map(to_index)
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.number().map(signed)
    }

    pub fn take(&mut self, count: usize) -> Result<Self> {
        self.0.split_off(..count).map(Fields).or_fault("a record is too short")
    }

    /// Takes as many operands as the next one says.
    pub fn counted(&mut self) -> Result<Self> {
        let count = self.index()?;
        self.take(count)
    }

    /// Takes the operands before the next zero, and the zero.
    pub fn until_zero(&mut self) -> Result<Self> {
        let taken = self.take(self.0.iter().position(|&operand| operand == 0).unwrap_or(usize::MAX))?;
        self.optional();
        Ok(taken)
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        self.0.iter().map(|&operand| operand as u8)
    }

    /// The words of a wide integer.
    pub fn words(self) -> Box<[u64]> {
        self.0.iter().map(|&word| signed(word) as u64).collect()
    }

    /// Reads items until the record ends.
    #[inline]
    pub fn each<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Box<[T]>> {
        self.each_of(1, read)
    }

    /// The same for items that have at least `width` operands.
    pub fn each_of<T>(&mut self, width: usize, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Box<[T]>> {
        let mut items = Vec::with_capacity(self.len() / width);
        while !self.is_empty() {
            items.push(read(self)?);
        }
        Ok(items.into())
    }
}
