//! The bitstream container: blocks, abbreviations and records, without their meaning.

use std::ops::Range;

use super::fields::Fields;
use crate::bitcode::codes::{CHAR6, abbreviation, block, encoding, info};
use crate::fault::{Budget, OrFault, Result, fault, require};

/// Blocks with this id or a higher one are only ever skipped.
const KNOWN_BLOCKS: usize = 32;

struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// Reads at most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> Result<u64> {
        let word = match self.bytes.get(self.position / 8..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => self.last_word(width)?,
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        Ok(value)
    }

    #[cold]
    fn last_word(&self, width: u32) -> Result<u64> {
        require(width as usize <= self.remaining(), "the file is cut short")?;
        Ok(self.bytes.iter().skip(self.position / 8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    #[inline(always)]
    fn variable(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
            require(shift < 64, "a number is wider than 64 bits")?;
        }
    }

    #[inline(always)]
    fn scalar(&mut self, operand: Operand) -> Result<u64> {
        match operand {
            Operand::Literal(value) => Ok(value),
            Operand::Fixed(width) => self.fixed(width),
            Operand::Variable(width) => self.variable(width),
            Operand::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Operand::Array | Operand::Blob => Err(fault("an abbreviation has an array or a blob out of place")),
        }
    }

    fn remaining(&self) -> usize {
        (self.bytes.len() * 8).saturating_sub(self.position)
    }

    /// A count of things that take at least a bit each.
    fn count(&mut self, width: u32) -> Result<usize> {
        let count = self.variable(width)?;
        require(count <= self.remaining() as u64, "a length reaches past the end of the file")?;
        Ok(count as usize)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

/// The lengths at the start of a blob of metadata strings.
pub fn string_lengths(bytes: &[u8]) -> impl Iterator<Item = Result<u64>> {
    let mut bits = Bits { bytes, position: 0 };
    std::iter::repeat_with(move || bits.variable(6))
}

#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
    Array,
    Blob,
}

struct Scope {
    block: usize,
    id_width: u32,
    /// In bits.
    end: usize,
    abbreviations: Vec<Range<usize>>,
}

pub enum Entry {
    Record,
    /// The stream is now inside this block: read it to its end, or skip it.
    Block(u32),
}

#[derive(Default)]
pub struct Record<'a> {
    pub code: u32,
    pub operands: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.operands)
    }
}

pub struct Stream<'a> {
    bits: Bits<'a>,
    scope: Scope,
    outer: Vec<Scope>,
    /// Each abbreviation is a range of these.
    operands: Vec<Operand>,
    /// The abbreviations that all blocks of a kind start with.
    inherited: [Vec<Range<usize>>; KNOWN_BLOCKS],
    /// The byte at which the last entry started.
    pub place: usize,
    pub budget: Budget,
}

impl<'a> Stream<'a> {
    /// Starts after the magic number.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bits: Bits { bytes, position: 32 },
            scope: Scope { block: KNOWN_BLOCKS, id_width: 2, end: bytes.len() * 8, abbreviations: Vec::new() },
            outer: Vec::new(),
            operands: Vec::new(),
            inherited: Default::default(),
            place: 0,
            budget: Budget::new(bytes),
        }
    }

    /// Enters the next outermost block. Padding or other data may follow the last.
    pub fn next_outermost(&mut self) -> Result<Option<u32>> {
        self.place = self.bits.position / 8;
        if self.bits.remaining() < 64 || self.bits.fixed(2)? != u64::from(abbreviation::ENTER_BLOCK) {
            return Ok(None);
        }
        self.enter().map(Some)
    }

    /// The next entry of the current block, or none at its end.
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Option<Entry>> {
        loop {
            self.place = self.bits.position / 8;
            match self.bits.fixed(self.scope.id_width)? as u32 {
                abbreviation::END_BLOCK => {
                    self.bits.align();
                    require(self.bits.position == self.scope.end, "a block's length is wrong")?;
                    self.skip_block();
                    return Ok(None);
                }
                abbreviation::ENTER_BLOCK => return Ok(Some(Entry::Block(self.enter()?))),
                abbreviation::DEFINE => {
                    let defined = self.define()?;
                    self.scope.abbreviations.push(defined);
                }
                id => {
                    self.record(id, record)?;
                    return Ok(Some(Entry::Record));
                }
            }
        }
    }

    /// Reads the next record of the current block, past any inner blocks, and says whether there was one.
    pub fn next_record(&mut self, record: &mut Record<'a>) -> Result<bool> {
        loop {
            match self.next(record)? {
                Some(Entry::Block(_)) => self.skip_block(),
                entry => return Ok(entry.is_some()),
            }
        }
    }

    pub fn skip_block(&mut self) {
        self.bits.position = self.scope.end;
        if let Some(outer) = self.outer.pop() {
            self.scope = outer;
        }
    }

    /// Reads the block that gives abbreviations to other blocks.
    pub fn block_info(&mut self) -> Result {
        let (mut record, mut target) = (Record::default(), KNOWN_BLOCKS);
        loop {
            let start = self.bits.position;
            if self.bits.fixed(self.scope.id_width)? == u64::from(abbreviation::DEFINE) {
                let defined = self.define()?;
                self.inherited.get_mut(target).into_iter().for_each(|list| list.push(defined.clone()));
                continue;
            }
            self.bits.position = start;
            if !self.next_record(&mut record)? {
                return Ok(());
            }
            if record.code == info::SET_BLOCK {
                target = record.fields().index()?;
                require(target != block::INFO as usize, "the block of abbreviations describes itself")?;
            }
        }
    }

    fn enter(&mut self) -> Result<u32> {
        let block = self.bits.variable(8)?.min(KNOWN_BLOCKS as u64) as u32;
        let id_width = self.bits.variable(4)?;
        require((2..=32).contains(&id_width), "a block has an impossible width of abbreviations")?;
        self.bits.align();
        let length = self.bits.fixed(32)? * 32;
        require(length <= self.bits.remaining() as u64, "the file is cut short")?;
        let end = self.bits.position + length as usize;
        let scope = Scope { block: block as usize, id_width: id_width as u32, end, abbreviations: Vec::new() };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        Ok(block)
    }

    fn define(&mut self) -> Result<Range<usize>> {
        let (start, bits) = (self.operands.len(), &mut self.bits);
        for _ in 0..bits.count(5)? {
            if bits.fixed(1)? == 1 {
                self.operands.push(Operand::Literal(bits.variable(8)?));
                continue;
            }
            self.operands.push(match bits.fixed(3)? as u32 {
                kind @ (encoding::FIXED | encoding::VBR) => match (kind, bits.variable(5)?) {
                    (_, 0) => Operand::Literal(0),
                    (encoding::FIXED, width @ 1..=32) => Operand::Fixed(width as u32),
                    (_, width @ 2..=32) => Operand::Variable(width as u32),
                    _ => return Err(fault("an abbreviation has an impossible width")),
                },
                encoding::ARRAY => Operand::Array,
                encoding::CHAR6 => Operand::Char6,
                encoding::BLOB => Operand::Blob,
                _ => return Err(fault("an abbreviation has an unknown encoding")),
            });
        }
        Ok(start..self.operands.len())
    }

    fn record(&mut self, id: u32, record: &mut Record<'a>) -> Result {
        let Self { bits, scope, .. } = self;
        record.operands.clear();
        record.blob = &[];
        let code;
        if id == abbreviation::UNABBREVIATED {
            code = bits.variable(6)?;
            for _ in 0..bits.count(6)? {
                record.operands.push(bits.variable(6)?);
            }
        } else {
            let index = (id - abbreviation::FIRST_DEFINED) as usize;
            let inherited = self.inherited.get(scope.block).map_or(&[][..], Vec::as_slice);
            let range = inherited.get(index).or_else(|| scope.abbreviations.get(index - inherited.len()));
            let operands = &self.operands[range.or_fault("a record uses an undefined abbreviation")?.clone()];
            let (&first, mut rest) = operands.split_first().or_fault("an abbreviation is empty")?;
            code = bits.scalar(first)?;
            while let [operand, tail @ ..] = rest {
                match (*operand, tail) {
                    (Operand::Array, &[element]) => {
                        for _ in 0..bits.count(6)? {
                            record.operands.push(bits.scalar(element)?);
                        }
                        break;
                    }
                    (Operand::Blob, []) => {
                        let length = bits.count(6)?;
                        bits.align();
                        let after = bits.bytes.get(bits.position / 8..);
                        record.blob = after.and_then(|after| after.get(..length)).or_fault("the file is cut short")?;
                        bits.position += length * 8;
                        bits.align();
                    }
                    (operand, _) => record.operands.push(bits.scalar(operand)?),
                }
                rest = tail;
            }
        }
        record.code = u32::try_from(code).unwrap_or(u32::MAX);
        self.budget.spend(record.operands.len() as u64)
    }
}
