//! Numeric literals, whose width and meaning come from a type.

pub mod float;
pub mod integer;

use crate::spec::{FPEncoding, Op};
use float::Format;

/// Why a text is not a literal of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Syntax,
    Range,
    /// The type has no literals in the text form.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Integer { width: u32, signed: bool },
    Float { width: u32, format: Option<Format> },
}

impl NumberType {
    pub const U32: Self = Self::Integer { width: 32, signed: false };
    pub const I32: Self = Self::Integer { width: 32, signed: true };
    pub const F32: Self = Self::Float { width: 32, format: Some(Format::Single) };

    /// The type that an instruction with these words after its first declares.
    pub fn declared_by(opcode: Op, operands: &[u32]) -> Option<Self> {
        match (opcode, operands) {
            (Op::TypeInt, &[_, width, signedness]) => Some(Self::Integer { width, signed: signedness != 0 }),
            (Op::TypeFloat, &[_, width, ref encoding @ ..]) => {
                Some(Self::Float { width, format: Format::of(width, encoding.first().copied().map(FPEncoding)) })
            }
            _ => None,
        }
    }

    pub fn words(self) -> usize {
        let (Self::Integer { width, .. } | Self::Float { width, .. }) = self;
        width.div_ceil(32).max(1) as usize
    }

    pub fn has_literals(&self) -> bool {
        matches!(self, Self::Integer { width: ..=64, .. } | Self::Float { format: Some(_), .. })
    }

    /// Appends the literal's words, low word first.
    pub fn encode(self, text: &[u8], words: &mut Vec<u32>) -> Result<(), Misfit> {
        let bits = match self {
            Self::Integer { width: width @ ..=64, signed } => integer::parse(text, width, signed)?,
            Self::Float { format: Some(format), .. } => format.parse(text)?,
            _ => return Err(Misfit::Unsupported),
        };
        words.push(bits as u32);
        if self.words() == 2 {
            words.push((bits >> 32) as u32);
        }
        Ok(())
    }

    /// Prints the literal that `words` starts with. A type with no literals of its own gets `!`
    /// immediates, which assemble to the same words.
    pub fn print(self, words: &[u32], out: &mut Vec<u8>) {
        let words = &words[..self.words()];
        let bits = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        match self {
            Self::Integer { width: ..=32, signed: true } => integer::print_signed((bits as i32).into(), out),
            Self::Integer { width: ..=64, signed: true } => integer::print_signed(bits as i64, out),
            Self::Integer { width: ..=64, signed: false } => integer::print(bits, out),
            Self::Float { format: Some(format), .. } => format.print(bits, out),
            _ => {
                let immediates: Vec<_> = words.iter().map(|word| format!("!{word:#x}")).collect();
                out.extend(immediates.join(" ").bytes());
            }
        }
    }
}

impl std::fmt::Display for NumberType {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer { width, signed: true } => write!(formatter, "a signed {width}-bit integer"),
            Self::Integer { width, signed: false } => write!(formatter, "an unsigned {width}-bit integer"),
            Self::Float { format: Some(format), .. } => write!(formatter, "a number of type {}", format.name()),
            Self::Float { width, format: None } => write!(formatter, "a float of {width} bits"),
        }
    }
}

/// Gives whether the text has a minus sign, and what follows the sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}
