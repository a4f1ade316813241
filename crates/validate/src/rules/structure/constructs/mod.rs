//! Structured control flow (section 2.11), in linear time.
//!
//! The structural graph also has an edge from each header to its merge block and continue target.
//! So a header that dominates those is their immediate dominator, and one walk down the dominator
//! tree gives each block its innermost construct. Every branch is then judged by the constructs at
//! its two ends.

mod cases;

use kferry_base::graph::{Dominators, Graph};

use super::flow::{Flow, block_named, first_blocks, merge_instruction, targets};
use crate::context::NONE;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
struct Construct {
    kind: Kind,
    /// The block with the merge instruction, and the construct's own first block.
    header: u32,
    first: u32,
    depth: u32,
    /// The headers of the innermost loop, and of the innermost switch within that, that one may break from.
    breaks: [u32; 2],
    /// Whether it is in a continue construct, at any depth.
    is_continuing: bool,
}

#[derive(Clone, Copy)]
struct Node {
    merge: u32,
    continue_target: u32,
    /// Places in `Structure::constructs`: where the branches to the block come from, unless they leave
    /// a construct or enter a case; what its merge block is in; and what its own branches start in.
    entered_from: u32,
    around: u32,
    inside: u32,
    /// Its place in reverse postorder.
    rank: u32,
    back_edge_from: u32,
    /// For the first block of a case, the one that it falls through to, and the one that falls into it.
    falls_to: u32,
    falls_from: u32,
    is_merge: bool,
    is_case: bool,
    /// Whether an earlier header or branch names it, so that a branch to it needs no merge instruction.
    is_named: bool,
}

impl Node {
    const UNREACHED: Self = Self {
        merge: NONE,
        continue_target: NONE,
        entered_from: 0,
        around: 0,
        inside: 0,
        rank: NONE,
        back_edge_from: NONE,
        falls_to: NONE,
        falls_from: NONE,
        is_merge: false,
        is_case: false,
        is_named: false,
    };
}

struct Structure<'c> {
    cx: &'c Context<'c>,
    flow: &'c Flow,
    dominators: Dominators,
    nodes: Vec<Node>,
    constructs: Vec<Construct>,
}

/// Reports the first fault of each function, since any other may follow from it.
pub fn check(cx: &Context, flow: &Flow) {
    let mut nodes = vec![Node::UNREACHED; cx.blocks().len()];
    let mut graph = Graph::default();
    for block in 0..nodes.len() as u32 {
        let merge = merge_instruction(cx, block);
        cx.report(merge.map_or(Ok(()), |i| declare(i, block, &mut nodes)));
        let node = nodes[block as usize];
        let declared = [node.merge, node.continue_target].into_iter().filter(|&to| to != NONE);
        graph.push(declared.chain(flow.successors.successors(block).iter().copied()));
    }
    if !cx.has(Capability::Shader) {
        return;
    }
    let outermost = Construct {
        kind: Kind::Function,
        header: NONE,
        first: NONE,
        depth: 0,
        breaks: [NONE; 2],
        is_continuing: false,
    };
    let dominators = Dominators::new(&graph, first_blocks(cx));
    let mut structure = Structure { cx, flow, dominators, nodes, constructs: vec![outermost] };
    let mut order = graph.postorder(first_blocks(cx));
    order.reverse();
    let function_of = |block: u32| cx.place_of(cx.blocks()[block as usize].start as usize)[0];
    for blocks in order.chunk_by(|&a, &b| function_of(a) == function_of(b)) {
        if !cx.has_faults() || !blocks.iter().any(|&block| ends_badly(cx, block)) {
            cx.report(structure.function(blocks));
        }
    }
    if order.len() < graph.node_count() {
        structure.unreached(&graph);
    }
}

fn ends_badly(cx: &Context, block: u32) -> bool {
    cx.is_faulty(cx.terminator(block)) || merge_instruction(cx, block).is_some_and(|merge| cx.is_faulty(merge))
}

fn declare(i: Inst, header: u32, nodes: &mut [Node]) -> Check {
    let Some(merge) = block_named(i.arg(1)) else { return Ok(()) };
    let is_taken = std::mem::replace(&mut nodes[merge as usize].is_merge, true);
    ensure!(i.arg(1), !is_taken, "merge-shared", "{} is already the merge block of another header", i.arg(1).def());
    nodes[header as usize].merge = merge;
    if i.op() == Op::LoopMerge {
        nodes[header as usize].continue_target = block_named(i.arg(2)).unwrap_or(NONE);
    }
    Ok(())
}

fn escapes_header(block: Arg, code: &'static str) -> Fault {
    block.fault(code, format_args!("{} can be reached without this header", block.def()))
}

impl Structure<'_> {
    fn node(&self, block: u32) -> &Node {
        &self.nodes[block as usize]
    }

    fn construct(&self, place: u32) -> Construct {
        self.constructs[place as usize]
    }

    /// The blocks are those that are structurally reachable, in reverse postorder.
    fn function(&mut self, blocks: &[u32]) -> Check {
        self.constructs.truncate(1);
        (0..).zip(blocks).for_each(|(rank, &block)| self.nodes[block as usize].rank = rank);
        blocks.iter().try_for_each(|&block| self.back_edges(block))?;
        blocks.iter().try_for_each(|&block| self.place(block))?;
        for &block in blocks {
            let successors = self.flow.successors.successors(block);
            successors.iter().try_for_each(|&to| self.edge(block, to))?;
            let is_stuck = successors.is_empty() && self.construct(self.node(block).inside).is_continuing;
            let why = "every path through a continue construct must reach its loop's back edge";
            ensure!(self.cx.terminator(block), !is_stuck, "continue-exit", "{why}");
        }
        for &block in blocks {
            self.divergence(block)?;
            self.case_order(block)?;
        }
        Ok(())
    }

    /// Blocks that nothing reaches are in no construct, but their cycles must still be declared as loops.
    fn unreached(&self, graph: &Graph) {
        let (cx, all, sources) = (self.cx, 0..graph.node_count() as u32, graph.reversed());
        let starts = all.clone().filter(|&block| sources.successors(block).is_empty());
        let mut is_done = vec![false; graph.node_count()];
        for block in graph.postorder(first_blocks(cx).chain(starts).chain(all)) {
            let Node { rank, continue_target, .. } = *self.node(block);
            if rank == NONE && !ends_badly(cx, block) {
                let mut back = self.flow.successors.successors(block).iter().filter(|&&to| !is_done[to as usize]);
                cx.report(back.try_for_each(|&to| self.is_loop_header(block, to)));
                if continue_target != NONE && self.node(continue_target).rank != NONE {
                    let target = cx.terminator(block).previous().arg(2);
                    cx.report(Err(escapes_header(target, "continue-dominance")));
                }
            }
            is_done[block as usize] = true;
        }
    }

    fn is_loop_header(&self, from: u32, to: u32) -> Check {
        let (i, label, is_loop) = (self.cx.terminator(from), self.cx.label(to), self.node(to).continue_target != NONE);
        ensure!(i, is_loop, "back-edge-target", "it branches back to {label}, which has no OpLoopMerge");
        Ok(())
    }

    fn back_edges(&mut self, from: u32) -> Check {
        let (cx, rank) = (self.cx, self.node(from).rank);
        for &to in self.flow.successors.successors(from) {
            if self.node(to).rank <= rank {
                self.is_loop_header(from, to)?;
                let (i, label) = (cx.terminator(from), cx.label(to));
                let other = std::mem::replace(&mut self.nodes[to as usize].back_edge_from, from);
                ensure!(
                    i,
                    other == NONE || other == from,
                    "back-edge-count",
                    "the loop {label} has a second back edge"
                );
            }
        }
        Ok(())
    }

    fn open(&mut self, kind: Kind, header: u32, first: u32, within: u32) -> u32 {
        let outer = self.construct(within);
        let breaks = match kind {
            Kind::Loop => [header, NONE],
            Kind::Switch => [outer.breaks[0], header],
            Kind::Continue => [NONE; 2],
            _ => outer.breaks,
        };
        let (depth, is_continuing) = (outer.depth + u32::from(kind != Kind::Case), outer.is_continuing);
        let is_continuing = is_continuing || kind == Kind::Continue;
        self.constructs.push(Construct { kind, header, first, depth, breaks, is_continuing });
        self.constructs.len() as u32 - 1
    }

    /// Its immediate dominator has been placed.
    fn place(&mut self, block: u32) -> Check {
        let (entered_from, around) = match self.dominators.parent(block).map(|parent| (parent, *self.node(parent))) {
            None => (0, 0),
            Some((_, above)) if above.merge == block => (NONE, above.around),
            Some((header, above)) if above.continue_target == block => {
                (NONE, self.open(Kind::Continue, header, block, above.around))
            }
            Some((header, above)) if self.node(block).is_case => {
                (above.inside, self.open(Kind::Case, header, block, above.inside))
            }
            Some((_, above)) => (above.inside, above.inside),
        };
        let (depth, limit) = (self.construct(around).depth, self.cx.options.limits.control_flow_nesting_depth);
        let label = self.cx.label(block);
        ensure!(
            label,
            depth <= limit,
            "limit-nesting-depth",
            "it is {depth} constructs deep, above the limit of {limit}"
        );
        let inside = match merge_instruction(self.cx, block) {
            Some(i) => {
                let kind = self.header(i, block)?;
                self.open(kind, block, block, around)
            }
            None => around,
        };
        self.nodes[block as usize] = Node { entered_from, around, inside, ..*self.node(block) };
        Ok(())
    }

    fn header(&mut self, i: Inst, block: u32) -> Check<Kind> {
        let Node { merge, continue_target, back_edge_from, .. } = *self.node(block);
        let is_below = |other: u32| self.dominators.parent(other) == Some(block);
        if !is_below(merge) {
            return Err(escapes_header(i.arg(1), "merge-dominance"));
        }
        if i.op() == Op::LoopMerge {
            ensure!(i, back_edge_from != NONE, "back-edge-count", "no block branches back to this loop's header");
            if continue_target != block && !is_below(continue_target) {
                return Err(escapes_header(i.arg(2), "continue-dominance"));
            }
            let mut exits = self.flow.successors.successors(block).iter();
            let is_closed =
                continue_target != block || back_edge_from != block || exits.all(|&to| to == block || to == merge);
            ensure!(i.next(), is_closed, "construct-exit", "a loop of one block can be left only for its merge block");
            return Ok(Kind::Loop);
        }
        if i.next().op() != Op::Switch {
            return Ok(Kind::Selection);
        }
        for (target, &case) in targets(i.next()).zip(self.flow.successors.successors(block)) {
            if !is_below(case) {
                return Err(escapes_header(target, "case-dominance"));
            }
            self.nodes[case as usize].is_case = case != merge;
        }
        Ok(Kind::Switch)
    }

    fn edge(&mut self, from: u32, to: u32) -> Check {
        let (cx, source, target) = (self.cx, *self.node(from), *self.node(to));
        let inside = self.construct(source.inside);
        if target.rank <= source.rank {
            let is_continue = inside.kind == Kind::Continue && inside.header == to;
            let is_right = is_continue || from == to && target.continue_target == to;
            let why = "a back edge must come from its loop's continue construct, and from no construct within that";
            ensure!(cx.terminator(from), is_right, "back-edge-source", "{why}");
            return Ok(());
        }
        if target.entered_from == source.inside {
            return Ok(());
        }
        let header = self.dominators.parent(to).unwrap_or(NONE);
        if target.entered_from == NONE {
            let is_own = match inside.kind {
                Kind::Continue => self.node(header).merge == to && self.node(header).back_edge_from == from,
                _ => true,
            };
            if inside.breaks.contains(&header) || inside.header == header && is_own {
                return Ok(());
            }
        } else if target.is_case && inside.kind == Kind::Case && inside.header == header {
            return self.fall_through(from, inside.first, to);
        }
        let (i, label) = (cx.terminator(from), cx.label(to));
        if header != NONE
            && inside.kind != Kind::Continue
            && !self.is_within(source.inside, self.node(header).inside)
            && header != from
        {
            let entered = self.construct(self.node(header).inside);
            let is_entry = entered.kind != Kind::Function;
            ensure!(
                i,
                !is_entry,
                "construct-entry",
                "{label} is in {}, which this block is not in",
                self.describe(entered)
            );
        }
        Err(i.fault("construct-exit", format_args!("{} cannot be left by a branch to {label}", self.describe(inside))))
    }

    /// Only for choosing a message.
    fn is_within(&self, mut inner: u32, outer: u32) -> bool {
        while inner > outer {
            let Construct { kind, header, .. } = self.construct(inner);
            inner = if kind == Kind::Case { self.node(header).inside } else { self.node(header).around };
        }
        inner == outer
    }

    fn describe(&self, construct: Construct) -> String {
        let kind = match construct.kind {
            Kind::Function => return "the function's outermost level".to_owned(),
            Kind::Selection => "selection",
            Kind::Switch => "switch",
            Kind::Case => "case",
            Kind::Loop => "loop",
            Kind::Continue => "continue construct",
        };
        format!("the {kind} that starts at {}", self.cx.label(construct.first))
    }

    /// A block may go two ways without a merge instruction only if one of them leaves a construct.
    fn divergence(&mut self, block: u32) -> Check {
        let (i, node) = (self.cx.terminator(block), *self.node(block));
        let mut is_new = |to: u32| to != NONE && !std::mem::replace(&mut self.nodes[to as usize].is_named, true);
        is_new(node.merge);
        is_new(node.continue_target);
        if i.op() == Op::Branch {
            return Ok(());
        }
        let new = self.flow.successors.successors(block).iter().filter(|&&to| is_new(to)).count();
        let is_selection = node.merge != NONE && node.continue_target == NONE;
        let is_structured = is_selection || i.op() != Op::Switch && new < 2;
        ensure!(i, is_structured, "selection-unstructured", "it needs an OpSelectionMerge before it");
        Ok(())
    }
}
