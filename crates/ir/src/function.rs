//! Functions and blocks, which are lists of handles.

use crate::Inst;

/// A definition or a declaration.
#[derive(Clone, Debug)]
pub struct Function {
    /// What stands between the last function and this one, such as `OpLine`.
    pub lead: Vec<Inst>,
    /// The `OpFunction`.
    pub definition: Inst,
    /// Up to the first label: the parameters, and any lines among them.
    pub head: Vec<Inst>,
    /// Empty in a declaration.
    pub blocks: Vec<Block>,
}

/// A basic block.
#[derive(Clone, Debug)]
pub struct Block {
    /// The `OpLabel`.
    pub label: Inst,
    /// Ends with the terminator.
    pub code: Vec<Inst>,
    /// Line instructions between the terminator and the next label.
    pub trail: Vec<Inst>,
}

impl Function {
    /// The instructions of all blocks, without the labels.
    pub fn code(&self) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|block| block.code.iter().copied())
    }

    /// How many instructions [`Self::code`] has.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.code.len()).sum()
    }

    /// All, from the lead on.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        let top = self.lead.iter().chain([&self.definition]).chain(&self.head).copied();
        top.chain(self.blocks.iter().flat_map(Block::instructions))
    }
}

impl Block {
    /// With no trail.
    pub fn new(label: Inst, code: Vec<Inst>) -> Self {
        Self { label, code, trail: Vec::new() }
    }

    /// The label, the code and the trail.
    pub fn instructions(&self) -> impl Iterator<Item = Inst> {
        [&self.label].into_iter().chain(&self.code).chain(&self.trail).copied()
    }

    /// The last instruction. An empty block, which is not valid, gives its label.
    pub fn terminator(&self) -> Inst {
        self.code.last().copied().unwrap_or(self.label)
    }
}
