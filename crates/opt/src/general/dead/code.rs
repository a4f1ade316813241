//! Drops all code that no effect depends on. In a shader that takes in whole constructs, loops too, since a
//! shader must end. In a kernel every branch stays.

use kferry_ir::{Flow, Function, Id, Inst};
use kferry_spirv::spec::{MemoryAccess, Op, StorageClass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::general::editor::Editor;
use crate::general::flow::{Structure, prune};
use crate::general::memory::Memory;

pub fn drop_dead_code(editor: &mut Editor, function: &mut Function) {
    let shape = editor.shape(function);
    let (flow, structure) = (&shape.flow, &shape.structure);
    let mut marker = Marker::new(editor, function, flow, structure);
    marker.mark_effects(editor, shape.reached());
    marker.propagate(editor);
    let Marker { nodes, is_live, has_live_construct, .. } = marker;

    let mut has_dead_construct = false;
    for (&(inst, place), _) in nodes.iter().zip(is_live).filter(|(_, is_live)| !is_live) {
        let block = &function.blocks[place as usize];
        if inst == block.terminator() {
            if let Some(header) = structure.header(place).filter(|_| !has_live_construct[place as usize]) {
                let merge = editor.label(&function.blocks[header.merge as usize]);
                editor.rewrite(inst, Op::Branch, &[merge]);
                has_dead_construct = true;
            }
        } else if !editor.is_debug(inst) {
            editor.remove(inst);
        }
    }
    editor.settle(function);
    if has_dead_construct {
        prune(editor, function);
    }
}

struct Marker<'a> {
    flow: &'a Flow,
    structure: &'a Structure,
    /// Each instruction, with the place of its block. While this pass runs, an instruction's home is its node.
    nodes: Vec<(Inst, u32)>,
    /// The node of each block's terminator.
    ends: Vec<u32>,
    is_live: Vec<bool>,
    has_live_construct: Vec<bool>,
    pending: Vec<u32>,
    /// By variable, what matters only if the variable does.
    writes: FxHashMap<Id, SmallVec<[u32; 4]>>,
    /// By header, the conditional branches in its construct that head none of their own.
    forks: FxHashMap<u32, Vec<u32>>,
}

impl<'a> Marker<'a> {
    fn new(editor: &mut Editor, function: &Function, flow: &'a Flow, structure: &'a Structure) -> Self {
        let (mut nodes, mut ends) = (Vec::with_capacity(function.size()), Vec::with_capacity(function.blocks.len()));
        for (block, place) in function.blocks.iter().zip(0..) {
            for &inst in &block.code {
                editor.move_home(inst, nodes.len() as u32);
                nodes.push((inst, place));
            }
            ends.push(nodes.len() as u32 - 1);
        }
        let (is_live, has_live_construct) = (vec![false; nodes.len()], vec![false; ends.len()]);
        let (pending, (writes, forks)) = (Vec::with_capacity(nodes.len()), Default::default());
        Self { flow, structure, nodes, ends, is_live, has_live_construct, pending, writes, forks }
    }

    #[inline]
    fn mark(&mut self, node: u32) {
        if !std::mem::replace(&mut self.is_live[node as usize], true) {
            self.pending.push(node);
        }
    }

    fn mark_effects(&mut self, editor: &mut Editor, is_reached: &[bool]) {
        for node in 0..self.nodes.len() as u32 {
            let (inst, place) = self.nodes[node as usize];
            match editor.op(inst) {
                Op::SelectionMerge | Op::LoopMerge => {}
                Op::Branch | Op::BranchConditional | Op::Switch if editor.facts.is_shader => {
                    match (self.structure.header(place), self.structure.context(place).header) {
                        // What never ends cannot be skipped.
                        (Some(header), _) if !is_reached[header.merge as usize] => self.mark(node),
                        (None, Some(around)) if editor.op(inst) != Op::Branch => {
                            self.forks.entry(around).or_default().push(node)
                        }
                        (None, None) => self.mark(node),
                        _ => {}
                    }
                }
                Op::Unreachable if !is_reached[place as usize] => {}
                Op::Store if stores_nothing(editor, inst) => {}
                _ if editor.is_debug(inst) => {}
                _ => match written_variable(editor, inst) {
                    Some(variable) => self.writes.entry(variable).or_default().push(node),
                    None if editor.is_droppable(inst) => {}
                    None => self.mark(node),
                },
            }
        }
    }

    fn propagate(&mut self, editor: &Editor) {
        while let Some(node) = self.pending.pop() {
            let (inst, place) = self.nodes[node as usize];
            editor.ids(inst).filter_map(|id| editor.home(id)).for_each(|used| self.mark(used));
            match editor.op(inst) {
                Op::Variable => {
                    self.writes.remove(&editor.result(inst)).into_iter().flatten().for_each(|write| self.mark(write))
                }
                Op::Phi => self.mark_branches_to(place),
                _ => {}
            }
            // A loop's header runs in every round.
            if node == self.ends[place as usize] || self.structure.continue_target(place).is_some() {
                self.mark_construct(place);
            }
            self.structure.context(place).header.into_iter().for_each(|around| self.mark_construct(around));
        }
    }

    fn mark_branches_to(&mut self, place: u32) {
        self.flow.predecessors.successors(place).iter().for_each(|&from| self.mark(self.ends[from as usize]));
    }

    /// A construct that stays keeps its header, and every break and continue.
    #[inline]
    fn mark_construct(&mut self, place: u32) {
        if !self.has_live_construct[place as usize] {
            self.mark_new_construct(place);
        }
    }

    fn mark_new_construct(&mut self, place: u32) {
        let Some(header) = self.structure.header(place) else { return };
        self.has_live_construct[place as usize] = true;
        let (end, forks) = (self.ends[place as usize], self.forks.remove(&place).unwrap_or_default());
        [end - 1, end].into_iter().chain(forks).for_each(|node| self.mark(node));
        [header.merge].into_iter().chain(header.continue_target).for_each(|named| self.mark_branches_to(named));
    }
}

/// An undefined value may be the one that is there already.
fn stores_nothing(editor: &mut Editor, store: Inst) -> bool {
    editor.made_by(editor.operands(store)[1]).0 == Op::Undef && editor.memory_of(store) != Memory::Volatile
}

/// The function's variable that an instruction writes or marks, if that is all that it does.
fn written_variable(editor: &mut Editor, inst: Inst) -> Option<Id> {
    let operands = editor.operands(inst);
    let root = match editor.op(inst) {
        Op::Store => match editor.memory_of(inst) {
            Memory::Own(root) => root,
            _ => return None,
        },
        Op::LifetimeStart | Op::LifetimeStop => editor.root(operands[0])?,
        op @ (Op::CopyMemory | Op::CopyMemorySized) => {
            let flags = operands.get(if op == Op::CopyMemory { 2 } else { 3 }..)?;
            const ALIGNED: u32 = MemoryAccess::Aligned.0;
            let is_plain =
                matches!(flags, [] | [0] | [ALIGNED, _] | [ALIGNED, _, ALIGNED, _]) && !editor.facts.has_volatile;
            editor.root(operands[0]).filter(|_| is_plain)?
        }
        _ => return None,
    };
    Some(root).filter(|&root| editor.target(root).is_some_and(|target| target.0 == StorageClass::Function))
}
