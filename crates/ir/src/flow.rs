//! The control flow of a function.

use kferry_base::graph::Graph;
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use crate::{Block, Function, Id, Module, Operand};

impl Module {
    pub fn is_terminated(&self, block: &Block) -> bool {
        block.code.last().is_some_and(|&last| is_terminator(self.op(last)))
    }

    /// The labels that a block can branch to.
    pub fn successors(&self, block: &Block) -> impl DoubleEndedIterator<Item = Id> {
        let branch = block.code.last().copied().unwrap_or(block.label);
        let is_branch = matches!(self.op(branch), Op::Branch | Op::BranchConditional | Op::Switch);
        let is_label = move |&id: &Id| self.definition(id).is_some_and(|inst| self.op(inst) == Op::Label);
        self.ids(branch).filter(move |id| is_branch && is_label(id))
    }

    /// Drops the blocks that cannot run, and puts each of the others after those that dominate it.
    /// It is for kernels: a loop whose merge or continue block goes loses its `OpLoopMerge`.
    pub(crate) fn order_blocks(&mut self, function: &mut Function) {
        if function.blocks.len() < 2 {
            return;
        }
        let mut places: FxHashMap<Id, u32> =
            function.blocks.iter().zip(0..).map(|(block, place)| (self.result(block.label), place)).collect();
        // Visiting the last successor first leaves the first one next in the result.
        let graph: Graph =
            function.blocks.iter().map(|block| self.successors(block).rev().map(|label| places[&label])).collect();
        let mut blocks: Vec<_> = function.blocks.drain(..).map(Some).collect();
        function.blocks.extend(graph.postorder([0]).iter().rev().filter_map(|&place| blocks[place as usize].take()));
        if function.blocks.len() == blocks.len() {
            return;
        }
        places.retain(|_, place| blocks[*place as usize].is_none());
        let is_kept = |label: &Id| places.contains_key(label);
        for block in &mut function.blocks {
            block.code.retain(|&inst| self.op(inst) != Op::LoopMerge || self.operands(inst)[..2].iter().all(is_kept));
            for &inst in &block.code {
                if self.op(inst) == Op::Phi {
                    let kept = self.operands(inst).chunks(2).filter(|pair| is_kept(&pair[1])).flatten();
                    let kept: Vec<Id> = kept.copied().collect();
                    self.set_operands(inst, Operand::ids(&kept));
                }
            }
        }
    }
}

fn is_terminator(op: Op) -> bool {
    matches!(
        op,
        Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::Return
            | Op::ReturnValue
            | Op::Unreachable
            | Op::Kill
            | Op::TerminateInvocation
            | Op::IgnoreIntersectionKHR
            | Op::TerminateRayKHR
            | Op::EmitMeshTasksEXT
            | Op::AbortKHR
    )
}
