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
    let mut blocks: Vec<_> =
        labels.iter().zip(ends).map(|(label, end)| Block { instructions: label.index()..end, level: 0 }).collect();
    let edges: Vec<_> = blocks.iter().map(|block| edges(module, block, &by_label)).collect();

    let post_order = post_order(&edges);
    let mut placed = vec![false; blocks.len()];
    placed[0] = true;
    for &block in post_order.iter().rev() {
        for edge in &edges[block] {
            if !std::mem::replace(&mut placed[edge.target], true) {
                blocks[edge.target].level = (blocks[block].level + edge.deeper).min(limits::NESTING_LEVELS);
            }
        }
    }
    if !reorder {
        return blocks;
    }
    let unreachable = (0..blocks.len()).filter(|&block| !placed[block]);
    post_order.into_iter().rev().chain(unreachable).map(|block| blocks[block].clone()).collect()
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

fn post_order(edges: &[Vec<Edge>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut seen = vec![false; edges.len()];
    seen[0] = true;
    let mut path = vec![(0, edges[0].iter())];
    while let Some((block, rest)) = path.last_mut() {
        if let Some(edge) = rest.find(|edge| !seen[edge.target]) {
            seen[edge.target] = true;
            path.push((edge.target, edges[edge.target].iter()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order
}
