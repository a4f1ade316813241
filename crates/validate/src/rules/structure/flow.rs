//! The control-flow graph of all functions at once. Its nodes are places in [`Context::blocks`].

use kferry_base::graph::{Dominators, Graph};

use crate::prelude::*;

pub struct Flow {
    pub successors: Graph,
    pub predecessors: Graph,
    pub dominators: Dominators,
}

impl Flow {
    pub fn new(cx: &Context) -> Self {
        let successors: Graph =
            (0..cx.blocks().len() as u32).map(|block| targets(cx.terminator(block)).filter_map(block_named)).collect();
        let dominators = Dominators::new(&successors, first_blocks(cx));
        Self { predecessors: successors.reversed(), successors, dominators }
    }

    /// Whether what one block defines may be used in another. Unreachable code may use anything.
    #[inline]
    pub fn is_available(&self, defined_in: u32, used_in: u32) -> bool {
        self.dominators.dominates(defined_in, used_in) || !self.dominators.is_reachable(used_in)
    }
}

pub fn first_blocks<'c>(cx: &'c Context) -> impl Iterator<Item = u32> + Clone + 'c {
    cx.functions().iter().filter_map(|function| function.blocks.clone().next())
}

/// The labels that a block's last instruction may go to.
pub fn targets(i: Inst) -> impl Iterator<Item = Arg> + Clone {
    let (positions, step) = match i.op() {
        Op::Branch => (1..2, 1),
        Op::BranchConditional => (2..4, 1),
        Op::Switch => (2..i.word_count(), 1 + i.arg(1).ty().width().div_ceil(32) as usize),
        _ => (0..0, 1),
    };
    positions.step_by(step).map(move |position| i.arg(position))
}

/// The block that the operand names, if that is in the same function.
#[inline]
pub fn block_named(arg: Arg) -> Option<u32> {
    let (cx, label) = (arg.inst.cx, arg.inst.cx.definition_index(arg.word()));
    let [function, block] = cx.place_of(label);
    let is_label = cx.blocks().get(block as usize)?.start as usize == label;
    (is_label && function == cx.place_of(arg.inst.index())[0]).then_some(block)
}

/// The `OpSelectionMerge` or `OpLoopMerge` of a header block.
pub fn merge_instruction<'c>(cx: &'c Context, block: u32) -> Option<Inst<'c>> {
    Some(cx.terminator(block).previous()).filter(|i| matches!(i.op(), Op::SelectionMerge | Op::LoopMerge))
}

/// The order of blocks, and each `OpPhi` against the branches to its block.
pub fn check(cx: &Context, flow: &Flow) {
    // For each block, the last instruction that counted it as a predecessor, and that named it.
    let mut marks = vec![[0; 2]; cx.blocks().len()];
    for (block, extent) in (0..).zip(cx.blocks()) {
        cx.report(follows_dominator(cx, flow, block));
        let start = (extent.start as usize + 1..extent.end as usize).map(|index| cx.at(index));
        let mut count = None;
        for phi in start.take_while(|i| matches!(i.op(), Op::Phi | Op::Line | Op::NoLine | Op::ExtInst)) {
            if phi.op() == Op::Phi {
                let is_new = |&&from: &&u32| std::mem::replace(&mut marks[from as usize][0], extent.end) != extent.end;
                let count =
                    *count.get_or_insert_with(|| flow.predecessors.successors(block).iter().filter(is_new).count());
                cx.report(incoming(phi, flow, count, extent.end, &mut marks));
            }
        }
    }
}

fn follows_dominator(cx: &Context, flow: &Flow, block: u32) -> Check {
    let Some(later) = flow.dominators.parent(block).filter(|&parent| parent > block) else { return Ok(()) };
    let later = cx.label(later);
    let message = format_args!("this block must come after {later}, which is on every path to it");
    Err(cx.label(block).fault("block-order", message))
}

fn incoming(phi: Inst, flow: &Flow, predecessors: usize, stamp: u32, marks: &mut [[u32; 2]]) -> Check {
    let (cx, pairs) = (phi.cx, (phi.word_count() - 3) / 2);
    ensure!(phi, pairs == predecessors, "phi-count", "it has {pairs} values, but {predecessors} blocks branch here");
    for pair in 0..pairs {
        let (value, parent) = (phi.arg(3 + 2 * pair), phi.arg(4 + 2 * pair));
        let Some(from) = block_named(parent).filter(|&from| marks[from as usize][0] == stamp) else {
            return Err(parent.expected("phi-parent", "a block that branches here"));
        };
        let is_repeated = std::mem::replace(&mut marks[from as usize][1], phi.index() as u32) == phi.index() as u32;
        ensure!(parent, !is_repeated, "phi-parent", "{} is named twice", parent.def());
        if let Some(home) = value.def().block().filter(|&home| !flow.is_available(home, from)) {
            let (name, home, from) = (value.def(), cx.label(home), cx.label(from));
            let message = format_args!("{name} is from the block {home}, which is not on every path to {from}");
            return Err(value.fault("phi-dominance", message));
        }
    }
    Ok(())
}
