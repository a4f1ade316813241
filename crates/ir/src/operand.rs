use crate::Id;

/// One word after an instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// It names an instruction.
    Id(Id),
    /// A number, an enumerant or a part of a string.
    Literal(u32),
}

impl Operand {
    /// Each as an id.
    pub fn ids(ids: &[Id]) -> impl Iterator<Item = Self> {
        ids.iter().copied().map(Self::Id)
    }

    /// Each as a literal.
    pub fn literals(literals: &[u32]) -> impl Iterator<Item = Self> {
        literals.iter().copied().map(Self::Literal)
    }

    /// A literal string, with its terminator.
    pub fn string(bytes: &[u8]) -> impl Iterator<Item = Self> {
        kferry_spirv::encode_string(bytes).map(Self::Literal)
    }

    /// As the binary has it.
    pub fn word(self) -> u32 {
        let (Self::Id(word) | Self::Literal(word)) = self;
        word
    }
}
