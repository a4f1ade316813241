//! The control flow of a function.

use kferry_base::graph::{Dominators, Graph};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use crate::{Block, Function, Id, Inst, Module, Operand, Set};

/// A function's blocks as a graph, as they were when it was made. A node is a block's place in the function.
#[doc(hidden)]
pub struct Flow {
    places: FxHashMap<Id, u32>,
    /// In the terminator's order. An edge may repeat.
    pub successors: Graph,
    pub predecessors: Graph,
}

impl Flow {
    pub fn new(module: &Module, function: &Function) -> Self {
        let places: FxHashMap<Id, u32> =
            function.blocks.iter().map(|block| module.result(block.label)).zip(0..).collect();
        let targets = |block| module.successors(block).filter_map(|label| places.get(&label).copied());
        let successors: Graph = function.blocks.iter().map(targets).collect();
        Self { places, predecessors: successors.reversed(), successors }
    }

    /// Where the block with this label stands.
    #[inline]
    pub fn place(&self, label: Id) -> Option<u32> {
        self.places.get(&label).copied()
    }

    /// The function must have a body.
    pub fn dominators(&self) -> Dominators {
        Dominators::with_predecessors(&self.successors, &self.predecessors, [0])
    }
}

#[doc(hidden)]
impl Module {
    /// A header's `OpSelectionMerge` or `OpLoopMerge`.
    #[inline]
    pub fn merge_of(&self, block: &Block) -> Option<Inst> {
        let before = *block.code.get(block.code.len().checked_sub(2)?)?;
        matches!(self.op(before), Op::SelectionMerge | Op::LoopMerge).then_some(before)
    }

    /// What new code at the end of a block goes before: its merge instruction, or else its terminator.
    pub fn end_of(&self, block: &Block) -> Inst {
        self.merge_of(block).unwrap_or(block.terminator())
    }

    /// Which functions each one names, in a call or otherwise. A node is a place in [`Self::functions`].
    pub fn call_graph(&self) -> Graph {
        let places = self.function_places();
        let named = |inst| self.functions_named_by(inst).filter_map(|id| places.get(&id).copied());
        let callers = |function| Function::code(function).filter(|&inst| self.may_name_functions(inst));
        self.functions.iter().map(|function| callers(function).flat_map(named)).collect()
    }

    /// The functions that an instruction calls or hands on. To describe one is not to name it.
    #[inline]
    pub fn functions_named_by(&self, inst: Inst) -> impl Iterator<Item = Id> {
        let can_name = self.may_name_functions(inst) && !matches!(self.extended(inst), Some((Set::DebugInfo, _)));
        self.ids(inst).take(if can_name { usize::MAX } else { 0 }).filter(|&id| self.made_by(id).0 == Op::Function)
    }

    /// A quick first test. Of the opcodes before `OpEnqueueKernel`, which are most of any module, only three can.
    #[inline]
    pub fn may_name_functions(&self, inst: Inst) -> bool {
        let op = self.op(inst);
        matches!(op, Op::FunctionCall | Op::EntryPoint | Op::ExtInst) || op.0 >= Op::EnqueueKernel.0
    }

    /// Each function's place in [`Self::functions`], by its id.
    pub fn function_places(&self) -> FxHashMap<Id, u32> {
        self.functions.iter().map(|function| self.result(function.definition)).zip(0..).collect()
    }

    pub fn is_terminated(&self, block: &Block) -> bool {
        block.code.last().is_some_and(|&last| self.op(last).ends_block())
    }

    /// The labels that a block can branch to.
    #[inline]
    pub fn successors(&self, block: &Block) -> impl DoubleEndedIterator<Item = Id> {
        let branch = block.terminator();
        let (labels, step) = match (self.op(branch), self.operands(branch)) {
            (Op::Branch, labels) => (labels, 1),
            (Op::BranchConditional, operands) => (operands.get(1..3).unwrap_or_default(), 1),
            // A case's literal is one word or two.
            (Op::Switch, [_, labels @ ..]) => (labels, if labels.len() > 2 && !self.is_id(branch, 3) { 3 } else { 2 }),
            _ => (&[][..], 1),
        };
        labels.iter().copied().step_by(step)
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
