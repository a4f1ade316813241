//! Functions, their blocks, and who calls whom.

use std::ops::Range;

use kferry_base::Diagnostic;
use kferry_spirv::Instruction;
use kferry_spirv::spec::Op;

use super::{Context, Inst, NONE};
use crate::limits::REACHED_FUNCTIONS;

pub struct Function {
    pub id: u32,
    /// The indexes of its `OpFunction` and of its last instruction.
    pub start: u32,
    pub end: u32,
    /// Places in [`Context::blocks`]. A declaration has none.
    pub blocks: Range<u32>,
    /// The ids that its `OpFunctionCall`s name, each once.
    pub callees: Vec<u32>,
    /// The entry points whose static call tree has it, as places among all entry points.
    pub(super) reached_by: Vec<u32>,
    /// The first of those for each execution model.
    pub(super) reached_by_model: Vec<u32>,
}

/// The indexes of its `OpLabel` and of its last instruction.
#[derive(Clone, Copy)]
pub struct Block {
    pub start: u32,
    pub end: u32,
}

impl<'c> Context<'c> {
    /// `place` is the function and the block that are open.
    #[inline]
    pub(super) fn place(&mut self, instruction: Instruction, place: &mut [u32; 2]) {
        let (op, words, index) = (instruction.opcode(), instruction.words(), instruction.index() as u32);
        let blocks = self.blocks.len() as u32;
        if op == Op::Function {
            *place = [self.functions.len() as u32, NONE];
            let (callees, reached_by, reached_by_model) = Default::default();
            let (id, start, end, blocks) = (words[2], index, index, blocks..blocks);
            self.functions.push(Function { id, start, end, blocks, callees, reached_by, reached_by_model });
        }
        if let Some(function) = self.functions.get_mut(place[0] as usize) {
            function.end = index;
            match op {
                Op::Label => {
                    (place[1], function.blocks.end) = (blocks, blocks + 1);
                    self.blocks.push(Block { start: index, end: index });
                }
                Op::FunctionCall => function.callees.push(words[3]),
                Op::FunctionEnd => place[1] = NONE,
                _ => {}
            }
        }
        self.places.push(*place);
        if let Some(block) = self.blocks.get_mut(place[1] as usize) {
            block.end = index;
        }
        if op == Op::FunctionEnd {
            place[0] = NONE;
        } else if op.ends_block() {
            place[1] = NONE;
        }
    }

    pub(super) fn trace_calls(&mut self) -> Result<(), Diagnostic> {
        for function in &mut self.functions {
            function.callees.sort_unstable();
            function.callees.dedup();
        }
        let roots: Vec<_> = self.entry_points().map(|entry| (entry.function, entry.model)).collect();
        let mut pairs = 0;
        for (entry, &(root, model)) in (0..).zip(&roots) {
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                let Some(function) = self.function_index(id).map(|index| &mut self.functions[index]) else { continue };
                if function.reached_by.last() != Some(&entry) {
                    function.reached_by.push(entry);
                    if function.reached_by_model.iter().all(|&other| roots[other as usize].1 != model) {
                        function.reached_by_model.push(entry);
                    }
                    pending.extend(&function.callees);
                    pairs += 1;
                }
            }
            if pairs > REACHED_FUNCTIONS {
                let message =
                    format!("the call trees of the entry points add up to over {REACHED_FUNCTIONS} functions");
                return Err(Diagnostic::error("too-large", message));
            }
        }
        Ok(())
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// Those of all functions, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn label(&'c self, block: u32) -> Inst<'c> {
        self.at(self.blocks[block as usize].start as usize)
    }

    #[inline]
    pub fn terminator(&'c self, block: u32) -> Inst<'c> {
        self.at(self.blocks[block as usize].end as usize)
    }

    /// The places of the function and the block that the instruction `index` is in. Either may be [`NONE`].
    #[inline]
    pub fn place_of(&self, index: usize) -> [u32; 2] {
        self.places.get(index).copied().unwrap_or([NONE; 2])
    }

    /// The place among [`Self::functions`] of the function `id`.
    pub fn function_index(&self, id: u32) -> Option<usize> {
        let definition = self.def(id);
        (definition.op() == Op::Function).then(|| self.places[definition.index()][0] as usize)
    }
}

impl<'c> Inst<'c> {
    /// The function that it is in.
    #[inline]
    pub fn function(self) -> Option<&'c Function> {
        self.cx.functions.get(self.cx.places.get(self.index())?[0] as usize)
    }

    /// The place among [`Context::blocks`] of the block that it is in.
    #[inline]
    pub fn block(self) -> Option<u32> {
        self.cx.places.get(self.index()).map(|place| place[1]).filter(|&block| block != NONE)
    }

    pub fn ends_block(self) -> bool {
        self.op().ends_block()
    }
}
