//! The bitstream container: blocks, abbreviations and records, without their meaning.

use std::ops::Range;

use super::bits::Bits;
use super::fields::Fields;
use crate::bitcode::codes::{CHAR6, abbreviation, block, encoding, info};
use crate::fault::{Budget, OrFault, Result, fault, require};

/// Blocks with this id or a higher one are only ever skipped.
const KNOWN_BLOCKS: usize = 32;

/// The lengths at the start of a blob of metadata strings.
pub fn string_lengths(bytes: &[u8]) -> impl Iterator<Item = Result<u64>> {
    let mut bits = Bits::new(bytes, 0);
    std::iter::repeat_with(move || {
        let length = bits.operand();
        bits.check().map(|()| length)
    })
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    /// `Variable(6)`
    Operand,
    Variable(u32),
    Char6,
}

impl Scalar {
    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        match self {
            Self::Literal(value) => value,
            Self::Fixed(width) => bits.fixed(width),
            Self::Operand => bits.operand(),
            Self::Variable(width) => bits.variable(width),
            Self::Char6 => CHAR6[bits.fixed(6) as usize].into(),
        }
    }
}

/// What follows an abbreviation's scalars.
#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Scalar),
    Blob,
}

#[derive(Clone)]
struct Abbreviation {
    code: Scalar,
    /// Of [`Stream::scalars`].
    operands: Range<usize>,
    tail: Tail,
}

struct Scope {
    block: usize,
    id_width: u32,
    /// In bits.
    end: u64,
    abbreviations: Vec<Abbreviation>,
}

pub enum Entry {
    Record,
    /// The stream is now inside this block: read it to its end, or skip it.
    Block(u32),
}

pub struct Record<'a> {
    pub code: u32,
    /// It never shrinks, and the first `length` are the operands.
    buffer: Vec<u64>,
    length: usize,
    pub blob: &'a [u8],
}

impl Default for Record<'_> {
    fn default() -> Self {
        Self { code: 0, buffer: vec![0; 32], length: 0, blob: &[] }
    }
}

impl Record<'_> {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.buffer[..self.length])
    }

    /// Room for so many more operands.
    #[inline(always)]
    fn append(&mut self, count: usize) -> &mut [u64] {
        let start = self.length;
        self.length += count;
        if self.length > self.buffer.len() {
            self.grow();
        }
        &mut self.buffer[start..self.length]
    }

    #[cold]
    fn grow(&mut self) {
        self.buffer.resize(self.length, 0);
    }
}

pub struct Stream<'a> {
    bits: Bits<'a>,
    scope: Scope,
    outer: Vec<Scope>,
    scalars: Vec<Scalar>,
    /// The abbreviations that all blocks of a kind start with.
    inherited: [Vec<Abbreviation>; KNOWN_BLOCKS],
    /// The bit at which the last entry started.
    place: u64,
    pub budget: Budget,
}

impl<'a> Stream<'a> {
    /// Starts after the magic number.
    pub fn new(bytes: &'a [u8]) -> Self {
        let bits = Bits::new(bytes, 32);
        Self {
            bits,
            scope: Scope { block: KNOWN_BLOCKS, id_width: 2, end: bits.end(), abbreviations: Vec::new() },
            outer: Vec::new(),
            scalars: Vec::new(),
            inherited: Default::default(),
            place: 0,
            budget: Budget::new(bytes),
        }
    }

    /// The byte at which the last entry started.
    pub fn place(&self) -> usize {
        (self.place / 8) as usize
    }

    /// How many bits of the current block are still to come.
    pub fn left_in_block(&self) -> u64 {
        self.scope.end.saturating_sub(self.bits.position)
    }

    /// Enters the next outermost block. Padding or other data may follow the last.
    pub fn next_outermost(&mut self) -> Result<Option<u32>> {
        self.place = self.bits.position;
        if self.bits.remaining() < 64 || self.bits.fixed(2) != u64::from(abbreviation::ENTER_BLOCK) {
            return Ok(None);
        }
        self.enter().map(Some)
    }

    /// The next entry of the current block, or none at its end.
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Option<Entry>> {
        loop {
            self.place = self.bits.position;
            match self.bits.fixed(self.scope.id_width) as u32 {
                abbreviation::END_BLOCK => return self.leave().map(|()| None),
                abbreviation::ENTER_BLOCK => return Ok(Some(Entry::Block(self.enter()?))),
                abbreviation::DEFINE => {
                    let defined = self.define()?;
                    self.scope.abbreviations.push(defined);
                }
                id => return self.record(id, record).map(|()| Some(Entry::Record)),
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
            if self.bits.fixed(self.scope.id_width) == u64::from(abbreviation::DEFINE) {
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

    #[inline(never)]
    fn enter(&mut self) -> Result<u32> {
        let (block, id_width) = (self.bits.variable(8).min(KNOWN_BLOCKS as u64) as u32, self.bits.variable(4));
        self.bits.align();
        let length = self.bits.fixed(32) * 32;
        self.bits.check()?;
        require((2..=32).contains(&id_width), "a block has an impossible width of abbreviations")?;
        require(length <= self.bits.remaining(), "the file is cut short")?;
        let end = self.bits.position + length;
        let scope = Scope { block: block as usize, id_width: id_width as u32, end, abbreviations: Vec::new() };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        Ok(block)
    }

    #[inline(never)]
    fn leave(&mut self) -> Result {
        self.bits.align();
        self.bits.check()?;
        require(self.bits.position == self.scope.end, "a block's length is wrong")?;
        self.skip_block();
        Ok(())
    }

    #[inline(never)]
    fn define(&mut self) -> Result<Abbreviation> {
        const OUT_OF_PLACE: &str = "an abbreviation has an array or a blob out of place";
        let (start, count, mut tail) = (self.scalars.len(), self.bits.variable(5), Tail::None);
        for left in (0..self.bits.bounded(count)?).rev() {
            match (self.encoding()?, left) {
                (Ok(scalar), _) => self.scalars.push(scalar),
                (Err(encoding::BLOB), 0) => tail = Tail::Blob,
                (Err(encoding::ARRAY), 1) => {
                    tail = Tail::Array(self.encoding()?.ok().or_fault(OUT_OF_PLACE)?);
                    break;
                }
                _ => return Err(fault(OUT_OF_PLACE)),
            }
        }
        self.bits.check()?;
        let code = *self.scalars.get(start).or_fault("an abbreviation has no code")?;
        Ok(Abbreviation { code, operands: start + 1..self.scalars.len(), tail })
    }

    /// One part of an abbreviation: a scalar, or else the number that stands for an array or a blob.
    fn encoding(&mut self) -> Result<std::result::Result<Scalar, u32>> {
        if self.bits.fixed(1) == 1 {
            return Ok(Ok(Scalar::Literal(self.bits.variable(8))));
        }
        Ok(Ok(match self.bits.fixed(3) as u32 {
            kind @ (encoding::FIXED | encoding::VBR) => match (kind, self.bits.variable(5)) {
                (_, 0) => Scalar::Literal(0),
                (encoding::FIXED, width @ 1..=32) => Scalar::Fixed(width as u32),
                (_, 6) => Scalar::Operand,
                (_, width @ 2..=32) => Scalar::Variable(width as u32),
                _ => return Err(fault("an abbreviation has an impossible width")),
            },
            encoding::CHAR6 => Scalar::Char6,
            kind @ (encoding::ARRAY | encoding::BLOB) => return Ok(Err(kind)),
            _ => return Err(fault("an abbreviation has an unknown encoding")),
        }))
    }

    #[inline(always)]
    fn record(&mut self, id: u32, record: &mut Record<'a>) -> Result {
        // A copy stays in registers.
        let mut bits = self.bits;
        record.length = 0;
        record.blob = &[];
        let code;
        if id == abbreviation::UNABBREVIATED {
            code = bits.operand();
            append_array(&mut bits, Scalar::Operand, record)?;
        } else {
            let index = (id - abbreviation::FIRST_DEFINED) as usize;
            let inherited = self.inherited.get(self.scope.block).map_or(&[][..], Vec::as_slice);
            let form = inherited.get(index).or_else(|| self.scope.abbreviations.get(index - inherited.len()));
            let form = form.or_fault("a record uses an undefined abbreviation")?;
            code = form.code.read(&mut bits);
            let scalars = &self.scalars[form.operands.clone()];
            for (operand, scalar) in record.append(scalars.len()).iter_mut().zip(scalars) {
                *operand = scalar.read(&mut bits);
            }
            match form.tail {
                Tail::None => {}
                Tail::Array(element) => append_array(&mut bits, element, record)?,
                Tail::Blob => {
                    let length = bits.operand();
                    record.blob = bits.blob(bits.bounded(length)?);
                }
            }
        }
        bits.check()?;
        self.bits.position = bits.position;
        record.code = u32::try_from(code).unwrap_or(u32::MAX);
        self.budget.spend(record.length as u64)
    }
}

#[inline(always)]
fn append_array(bits: &mut Bits, element: Scalar, record: &mut Record) -> Result {
    let count = bits.operand();
    for operand in record.append(bits.bounded(count)?) {
        *operand = element.read(bits);
    }
    Ok(())
}
