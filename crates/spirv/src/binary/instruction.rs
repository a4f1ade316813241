use std::borrow::Cow;
use std::fmt;

use super::{Module, decode_string};
use crate::grammar::{Category, OperandKind};
use crate::number::NumberType;
use crate::spec::Op;

/// One instruction of a [`Module`].
#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    module: &'m Module<'m>,
    index: usize,
    words: &'m [u32],
    kinds: &'m [OperandKind],
}

impl<'m> Instruction<'m> {
    #[inline]
    pub(super) fn new(module: &'m Module<'m>, index: usize) -> Self {
        let start = module.starts[index] as usize;
        let range = start..start + (module.words[start] >> 16) as usize;
        Self { module, index, words: &module.words[range.clone()], kinds: &module.kinds[range] }
    }

    /// Its place among the module's instructions, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// Where it starts, from the start of the module.
    pub fn byte_offset(self) -> usize {
        self.module.starts[self.index] as usize * 4
    }

    /// What instruction it is.
    #[inline]
    pub fn opcode(self) -> Op {
        Op(self.words[0] as u16)
    }

    /// Word 0 holds the length and the opcode, so that positions are those of the specification.
    #[inline]
    pub fn words(self) -> &'m [u32] {
        self.words
    }

    /// The id of its result's type, if it has one.
    #[inline]
    pub fn result_type(self) -> Option<u32> {
        (self.kinds.get(1) == Some(&OperandKind::IdResultType)).then(|| self.words[1])
    }

    /// The id that it defines, if any.
    #[inline]
    pub fn result(self) -> Option<u32> {
        self.result_position().map(|position| self.words[position])
    }

    /// Which word holds the result.
    #[inline]
    #[doc(hidden)]
    pub fn result_position(self) -> Option<usize> {
        match self.kinds {
            [_, OperandKind::IdResult, ..] => Some(1),
            [_, _, OperandKind::IdResult, ..] => Some(2),
            _ => None,
        }
    }

    /// For each word, the kind of the operand that it starts, or else [`OperandKind::CONTINUATION`].
    #[inline]
    #[doc(hidden)]
    pub fn kinds(self) -> &'m [OperandKind] {
        self.kinds
    }

    /// All operands, the result and its type too. From an [`Unknown`] on, each word is a `LiteralInteger`.
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand<'m>> + Clone {
        let mut position = 1;
        std::iter::from_fn(move || {
            let (start, kind) = (position, *self.kinds.get(position)?);
            position += 1;
            while self.kinds.get(position) == Some(&OperandKind::CONTINUATION) {
                position += 1;
            }
            Some(Operand { kind, position: start, words: &self.words[start..position] })
        })
    }

    /// What keeps it from being read to its end, if anything does.
    #[inline]
    pub fn unknown(self) -> Option<Unknown> {
        let unknowns = &self.module.unknowns;
        unknowns.binary_search_by_key(&self.index, |unknown| unknown.0).ok().map(|at| unknowns[at].1)
    }

    /// Where each operand starts, and its kind. Quicker than [`Self::operands`] for those of one word.
    #[inline]
    pub(crate) fn operand_starts(self) -> impl Iterator<Item = (usize, OperandKind, u32)> {
        let words =
            self.kinds.iter().zip(self.words).enumerate().map(|(position, (&kind, &word))| (position, kind, word));
        words.filter(|word| word.1 != OperandKind::CONTINUATION)
    }

    pub(crate) fn module(self) -> &'m Module<'m> {
        self.module
    }

    /// The type of its context-dependent numbers: the result's, or that of a switch's selector.
    pub(crate) fn literal_type(self) -> Option<NumberType> {
        let typed = if self.opcode() == Op::Switch { self.module.definition(self.words[1])? } else { self };
        self.module.number_type(typed.result_type()?)
    }
}

/// One operand of an [`Instruction`].
#[derive(Clone, Copy, Debug)]
pub struct Operand<'m> {
    kind: OperandKind,
    position: usize,
    words: &'m [u32],
}

impl<'m> Operand<'m> {
    /// The cases of `OpSwitch` are of kind `LiteralContextDependentNumber`.
    pub fn kind(self) -> OperandKind {
        self.kind
    }

    /// Where it starts in [`Instruction::words`].
    pub fn position(self) -> usize {
        self.position
    }

    /// All of its words.
    pub fn words(self) -> &'m [u32] {
        self.words
    }

    /// The first word. Only strings and wide numbers have more.
    #[inline]
    pub fn word(self) -> u32 {
        self.words[0]
    }

    /// The id, if the operand is one.
    #[inline]
    pub fn id(self) -> Option<u32> {
        self.kind.is_id().then(|| self.word())
    }

    /// The bytes of a literal string, which ought to be UTF-8.
    pub fn string(self) -> Option<Cow<'m, [u8]>> {
        (self.kind == OperandKind::LiteralString).then(|| decode_string(self.words))
    }
}

/// What keeps an instruction from being read to its end. It may be valid under a newer grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unknown {
    /// The instruction's own opcode.
    Opcode(Op),
    /// The value of an operand of this kind. For a mask, it is the whole mask.
    Enumerant(OperandKind, u32),
    /// The set that an `OpExtInstImport` names.
    InstructionSet,
    /// The number of an instruction in a known set.
    ExtendedInstruction(u32),
    /// The opcode within an `OpSpecConstantOp`.
    Operation(u32),
    /// Its operands depend on an id that an unknown instruction may define.
    Dependency(u32),
}

impl fmt::Display for Unknown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Opcode(opcode) => write!(formatter, "unknown opcode {}", opcode.0),
            Self::Enumerant(kind, mask) if kind.category() == Category::BitEnum => {
                write!(formatter, "unknown bits in {kind:?} {mask:#x}")
            }
            Self::Enumerant(kind, value) => write!(formatter, "unknown {kind:?} {value}"),
            Self::InstructionSet => write!(formatter, "unknown instruction set"),
            Self::ExtendedInstruction(number) => write!(formatter, "unknown extended instruction {number}"),
            Self::Operation(opcode) => write!(formatter, "unknown constant operation {opcode}"),
            Self::Dependency(id) => write!(formatter, "operands that depend on the unknown %{id}"),
        }
    }
}
