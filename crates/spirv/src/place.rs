use crate::{Instruction, Names, SourceLine};

/// The instruction that a finding is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// Among the module's instructions, from 0.
    pub index: usize,
    /// From the start of the module.
    pub byte_offset: usize,
    /// The instruction as a line of assembly.
    pub text: String,
    /// Where it came from, if the module says so.
    pub source: Option<SourceLine>,
}

impl Place {
    #[doc(hidden)]
    pub fn new(instruction: Instruction, names: &Names, source: Option<SourceLine>) -> Self {
        let (index, byte_offset) = (instruction.index(), instruction.byte_offset());
        Self { index, byte_offset, text: names.instruction_text(instruction), source }
    }
}
