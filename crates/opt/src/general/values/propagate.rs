//! Sparse conditional constant propagation, after Wegman and Zadeck. It hopes for the best, and so finds what
//! stays the same around a loop, which a walk in order cannot. A phi may also prove to be one other value.

use kferry_base::graph::Graph;
use kferry_ir::{Flow, Function, Id, Inst};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::rules::evaluate;
use crate::general::editor::Editor;
use crate::general::flow::taken_branch;

/// Replaces phis only. The caller must go on to simplify, which folds the rest and the branches.
pub fn propagate_constants(editor: &mut Editor, function: &mut Function) {
    let shape = editor.shape(function);
    let flow = &shape.flow;
    let is_header = |&place: &u32| flow.predecessors.successors(place).last().is_some_and(|&from| from >= place);
    if !(0..function.blocks.len() as u32)
        .filter(is_header)
        .any(|place| editor.phi_count(&function.blocks[place as usize]) > 0)
    {
        return;
    }
    let (mut nodes, mut starts) = (Vec::with_capacity(function.size()), vec![0]);
    for (block, place) in function.blocks.iter().zip(0..) {
        for &inst in &block.code {
            // While this pass runs, an instruction's home is its node.
            editor.move_home(inst, nodes.len() as u32);
            nodes.push((inst, place));
        }
        starts.push(nodes.len() as u32);
    }
    let uses = |&(inst, _): &(Inst, u32)| editor.ids(inst).filter_map(|id| editor.home(id));
    let users = nodes.iter().map(uses).collect::<Graph>().reversed();
    let (values, is_queued, is_reached) =
        (vec![0; nodes.len()], vec![false; nodes.len()], vec![false; function.blocks.len()]);
    let mut solver = Solver {
        flow,
        nodes,
        starts,
        values,
        is_queued,
        is_reached,
        edges: FxHashSet::default(),
        queue: Default::default(),
    };
    solver.enter(editor, 0);
    while let Some(node) = solver.queue.pop_front() {
        solver.is_queued[node as usize] = false;
        if solver.visit(editor, node) {
            users.successors(node).iter().for_each(|&user| solver.enqueue(user));
        }
    }
    for (&(inst, _), &value) in solver.nodes.iter().zip(&solver.values) {
        if editor.op(inst) == Op::Phi && value != 0 && value != editor.result(inst) {
            editor.replace(inst, value);
        }
    }
    editor.settle(function);
}

struct Solver<'a> {
    flow: &'a Flow,
    /// Each instruction, with the place of its block.
    nodes: Vec<(Inst, u32)>,
    starts: Vec<u32>,
    /// 0 until it is visited, then what it may always be, and at last its own result.
    values: Vec<Id>,
    is_queued: Vec<bool>,
    is_reached: Vec<bool>,
    edges: FxHashSet<(u32, u32)>,
    queue: std::collections::VecDeque<u32>,
}

impl Solver<'_> {
    fn enqueue(&mut self, node: u32) {
        let is_reached = self.is_reached[self.nodes[node as usize].1 as usize];
        if is_reached && !std::mem::replace(&mut self.is_queued[node as usize], true) {
            self.queue.push_back(node);
        }
    }

    fn enter(&mut self, editor: &Editor, place: u32) {
        let is_new = !std::mem::replace(&mut self.is_reached[place as usize], true);
        for node in self.starts[place as usize]..self.starts[place as usize + 1] {
            let inst = self.nodes[node as usize].0;
            if !is_new && editor.op(inst) != Op::Phi && !editor.is_debug(inst) {
                break;
            }
            self.enqueue(node);
        }
    }

    fn value(&self, editor: &Editor, id: Id) -> Id {
        editor.home(id).map_or(id, |node| self.values[node as usize])
    }

    /// Gives whether its value changed.
    fn visit(&mut self, editor: &mut Editor, node: u32) -> bool {
        let ((inst, place), old) = (self.nodes[node as usize], self.values[node as usize]);
        let id = editor.result(inst);
        let new = match editor.op(inst) {
            Op::Branch | Op::BranchConditional | Op::Switch => {
                let only = taken_branch(editor, inst, self.value(editor, editor.operands(inst)[0]))
                    .and_then(|label| self.flow.place(label));
                for next in only.map_or_else(
                    || self.flow.successors.successors(place).into(),
                    |only| SmallVec::<[u32; 2]>::from_elem(only, 1),
                ) {
                    if self.edges.insert((place, next)) {
                        self.enter(editor, next);
                    }
                }
                return false;
            }
            _ if old == id => return false,
            Op::Phi => {
                let is_taken =
                    |pair: &&[Id]| self.flow.place(pair[1]).is_some_and(|from| self.edges.contains(&(from, place)));
                let mut values =
                    editor.operands(inst).chunks_exact(2).filter(is_taken).map(|pair| self.value(editor, pair[0]));
                let first = values.next().unwrap_or(id);
                if values.all(|value| value == first) { first } else { id }
            }
            op => {
                let known = |(index, &word): (usize, &u32)| {
                    if editor.is_id(inst, index) { self.value(editor, word) } else { word }
                };
                let operands: SmallVec<[u32; 4]> = editor.operands(inst).iter().enumerate().map(known).collect();
                let copied =
                    operands.first().copied().filter(|&value| op == Op::CopyObject && editor.is_constant(value));
                copied.or_else(|| evaluate(editor, inst, &operands)).unwrap_or(id)
            }
        };
        // Each value changes at most twice.
        self.values[node as usize] = if old == 0 || old == new { new } else { id };
        old != self.values[node as usize]
    }
}
