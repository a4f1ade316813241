//! The order and depth of a function's blocks, for `--reorder-blocks` and `--nested-indent`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::binary::{Instruction, Module};
use crate::limits;
use crate::spec::Op;

#[derive(Clone)]
pub struct Block {
    /// By index, from its label on.
    pub instructions: Range<usize>,
    pub level: u32,
    reached: bool,
}

/// A way out of a block, and how many levels deeper it leads.
struct Edge {
    target: usize,
    deeper: u32,
}

/// Splits a function's body, which starts with a label, into blocks. With `reorder`, each construct's
/// blocks come before its continue target and its merge block, and unreachable blocks come last.
pub fn arrange(module: &Module, body: Range<usize>, reorder: bool) -> Vec<Block> {
    let labels: Vec<_> =
        body.clone().map(|index| module.instruction(index)).filter(|found| found.opcode() == Op::Label).collect();
    let by_label: FxHashMap<u32, usize> =
        labels.iter().enumerate().map(|(block, label)| (label.words()[1], block)).collect();
    let ends = labels.iter().skip(1).map(|label| label.index()).chain([body.end]);
    let mut blocks: Vec<_> = labels
        .iter()
        .zip(ends)
        .map(|(label, end)| Block { instructions: label.index()..end, level: 0, reached: false })
        .collect();
    let edges: Vec<_> = blocks.iter().map(|block| edges(module, block, &by_label)).collect();

    let post_order = walk(&edges, &mut blocks);
    if !reorder {
        return blocks;
    }
    let unreachable = blocks.iter().filter(|block| !block.reached);
    post_order.into_iter().rev().map(|block| &blocks[block]).chain(unreachable).cloned().collect()
}

/// The merge block, the continue target, and then the branch targets from last to first.
fn edges(module: &Module, block: &Block, by_label: &FxHashMap<u32, usize>) -> Vec<Edge> {
    let known = |index| Some(module.instruction(index)).filter(|found| found.unknown().is_none());
    let mut tail = block.instructions.clone().rev().map(known);
    let (terminator, merge) = (tail.next().flatten(), tail.next().flatten());
    let mut edges = match merge.map(|merge| (merge.opcode(), merge.words())) {
        Some((Op::LoopMerge, words)) => vec![(words[1], 0), (words[2], 1)],
        Some((Op::SelectionMerge, words)) => vec![(words[1], 0)],
        _ => Vec::new(),
    };
    if let Some(terminator) = terminator {
        let deeper = if edges.is_empty() && terminator.opcode() == Op::Branch { 0 } else { 2 };
        edges.extend(branch_targets(terminator).into_iter().rev().map(|label| (label, deeper)));
    }
    edges.into_iter().filter_map(|(label, deeper)| Some(Edge { target: *by_label.get(&label)?, deeper })).collect()
}

fn branch_targets(terminator: Instruction) -> Vec<u32> {
    let ids = terminator.operands().filter_map(|operand| operand.id());
    match terminator.opcode() {
        Op::Branch => ids.collect(),
        Op::BranchConditional | Op::Switch => ids.skip(1).collect(),
        _ => Vec::new(),
    }
}

/// Goes depth first from the entry, and gives the post-order. A block takes its level from the first
/// block on the way that has an edge to it.
fn walk(edges: &[Vec<Edge>], blocks: &mut [Block]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut has_level = vec![false; blocks.len()];
    has_level[0] = true;
    let mut path = Vec::new();
    let mut entered = Some(0);
    loop {
        if let Some(block) = entered {
            blocks[block].reached = true;
            for edge in edges[block].iter().filter(|edge| !std::mem::replace(&mut has_level[edge.target], true)) {
                blocks[edge.target].level = (blocks[block].level + edge.deeper).min(limits::NESTING_LEVELS);
            }
            path.push((block, edges[block].iter()));
        }
        let Some((block, rest)) = path.last_mut() else { return order };
        entered = rest.map(|edge| edge.target).find(|&target| !blocks[target].reached);
        if entered.is_none() {
            order.push(*block);
            path.pop();
        }
    }
}
