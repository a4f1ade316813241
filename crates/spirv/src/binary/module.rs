use kferry_base::Diagnostic;
use rustc_hash::FxHashMap;

use super::{HEADER_WORDS, Instruction, MAGIC, Unknown, index};
use crate::grammar::{InstructionSet, OperandKind};
use crate::id_map::IdMap;
use crate::number::NumberType;
use crate::{Version, limits};

/// The words after the magic number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The version of SPIR-V.
    pub version: Version,
    /// The tool's registered number in the high half, and its version in the low.
    pub generator: u32,
    /// Claimed to be above every id. Nothing here relies on that.
    pub bound: u32,
    /// Reserved, and zero.
    pub schema: u32,
}

/// Borrowed words, with an index of their instructions, operands and ids.
///
/// Each instruction that is not [`Unknown`] has the operands that the grammar asks for, no id is
/// zero, and none is defined twice. Nothing else has been checked.
pub struct Module<'a> {
    pub(super) words: &'a [u32],
    /// For each word, the kind of the operand that it starts.
    pub(super) kinds: Vec<OperandKind>,
    /// Where each instruction starts.
    pub(super) starts: Vec<u32>,
    /// For each id, one more than the index of the instruction that defines it.
    pub(super) definitions: IdMap<u32>,
    pub(super) imports: FxHashMap<u32, InstructionSet>,
    /// By instruction index, in order.
    pub(super) unknowns: Vec<(usize, Unknown)>,
}

impl<'a> Module<'a> {
    /// Indexes words in the machine's own byte order, as [`read_words`](crate::read_words) gives them.
    pub fn parse(words: &'a [u32]) -> Result<Self, Diagnostic> {
        let (module, damage) = Self::parse_up_to_damage(words)?;
        damage.map_or(Ok(module), Err)
    }

    /// Gives the instructions before the first damage, and that damage. Fails only if there is no header.
    pub fn parse_up_to_damage(words: &'a [u32]) -> Result<(Self, Option<Diagnostic>), Diagnostic> {
        if words.first() != Some(&MAGIC) {
            return Err(Diagnostic::error("not-spirv", "the first word is not SPIR-V's magic number"));
        } else if words.len() < HEADER_WORDS {
            let message = format!("at byte {:#x}: the module ends within its header", words.len() * 4);
            return Err(Diagnostic::error("truncated", message));
        } else if size_of_val(words) > limits::INPUT_BYTES {
            return Err(limits::input_too_large());
        }
        let mut module = Self {
            words,
            kinds: vec![OperandKind::CONTINUATION; words.len()],
            starts: Vec::with_capacity(words.len() / 3),
            definitions: IdMap::new(words.len()),
            imports: FxHashMap::default(),
            unknowns: Vec::new(),
        };
        let damage = index::fill(&mut module).and_then(|()| module.check_header()).err();
        Ok((module, damage))
    }

    fn check_header(&self) -> Result<(), Diagnostic> {
        let Header { version, bound, .. } = self.header();
        if version.word() != self.words[1] || !version.is_released() {
            let message =
                format!("at byte 0x4: {:#010x} is not a version from 1.0 to {}", self.words[1], Version::LATEST);
            return Err(Diagnostic::error("unknown-version", message));
        }
        let ids = || self.instructions().flat_map(Instruction::operands).filter_map(|operand| operand.id());
        if bound > limits::ID_BOUND && self.unknowns.is_empty() && ids().all(|id| id < bound / 2) {
            let highest = ids().max().unwrap_or(0);
            let message = format!("at byte 0xc: the id bound is {bound}, but the highest id is {highest}");
            let advice = format!("Consumers need not take a bound above {}.", limits::ID_BOUND);
            return Err(Diagnostic::error("huge-bound", message).with_advice(advice));
        }
        Ok(())
    }

    /// All the words, with the header.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// What its first words say.
    pub fn header(&self) -> Header {
        let words = self.words;
        Header { version: Version::from_word(words[1]), generator: words[2], bound: words[3], schema: words[4] }
    }

    /// In the module's order.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        (0..self.starts.len()).map(|index| self.instruction(index))
    }

    /// Panics if there is no instruction with this [`Instruction::index`].
    #[inline]
    pub fn instruction(&self, index: usize) -> Instruction<'_> {
        Instruction::new(self, index)
    }

    /// The instruction whose result is `id`.
    #[inline]
    pub fn definition(&self, id: u32) -> Option<Instruction<'_>> {
        self.definitions.get(id).checked_sub(1).map(|index| self.instruction(index as usize))
    }

    /// The set that `id` imports.
    pub fn imported_set(&self, id: u32) -> Option<InstructionSet> {
        self.imports.get(&id).copied()
    }

    /// The instructions that the grammar does not cover.
    pub fn unknowns(&self) -> impl ExactSizeIterator<Item = (Instruction<'_>, Unknown)> {
        self.unknowns.iter().map(|&(index, unknown)| (self.instruction(index), unknown))
    }

    /// For a job that cannot pass over an [`Unknown`] instruction, the error at the first.
    #[doc(hidden)]
    pub fn require_known(&self) -> Result<(), Diagnostic> {
        let Some((instruction, unknown)) = self.unknowns().next() else { return Ok(()) };
        Err(Diagnostic::error("unknown-instruction", format!("at byte {:#x}: {unknown}", instruction.byte_offset())))
    }

    pub(crate) fn number_type(&self, id: u32) -> Option<NumberType> {
        let declaration = self.definition(id)?;
        NumberType::declared_by(declaration.opcode(), &declaration.words()[1..])
    }
}
