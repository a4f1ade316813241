//! Unrolls the loops that are marked `Unroll`, have one exit, and run a known number of rounds.

use kferry_base::graph::Dominators;
use kferry_ir::{Block, Flow, Function, Id, Inst, Number, Operand};
use kferry_spirv::spec::{LoopControl, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loops::Loops;
use super::{Structure, flatten, into_blocks, prune};
use crate::general::editor::Editor;
use crate::general::limits;

#[derive(Clone, Copy)]
pub struct Unrolling {
    /// How many rounds become one. With none, the loop goes.
    pub factor: Option<u32>,
    pub most_rounds: u64,
    /// Only loops that have none inside, and that count by adding. The mark stays on the others, for the driver.
    pub is_modest: bool,
}

impl Unrolling {
    pub const ALL: Self = Self { factor: None, most_rounds: limits::UNROLLED_INSTRUCTIONS, is_modest: false };
}

/// Blocks are named by their places.
struct Loop {
    /// The header first.
    blocks: Vec<u32>,
    entry: u32,
    latch: u32,
    /// The block whose branch can leave the loop, with the labels that it goes to.
    test: u32,
    stay: Id,
    leave: Id,
    /// How often the test says to stay.
    rounds: u64,
}

/// Unrolls loops of which none is inside another. Gives whether there were any.
pub fn unroll(editor: &mut Editor, function: &mut Function, how: Unrolling) -> bool {
    let is_marked = |block: &Block| {
        let merge = editor.merge_of(block).filter(|&merge| editor.op(merge) == Op::LoopMerge);
        merge.is_some_and(|merge| editor.operands(merge)[2] & LoopControl::Unroll.0 != 0)
    };
    if !function.blocks.iter().any(is_marked) {
        return false;
    }
    let shape = editor.shape(function);
    let (flow, structure, dominators) = (&shape.flow, &shape.structure, shape.dominators());
    let loops = Loops::new(flow, dominators);
    let mut members: Vec<Vec<u32>> = vec![Vec::new(); function.blocks.len()];
    for place in 0..function.blocks.len() as u32 {
        loops.around(place).take(limits::UNROLLED_DEPTH).for_each(|header| members[header as usize].push(place));
    }
    let finder = Finder { editor, function, flow, dominators, structure };
    let (mut found, mut is_barred) = (Vec::new(), vec![false; function.blocks.len()]);
    // Copies go before the header, so no other construct may end there.
    for (header, place) in structure.headers.iter().zip(0..).filter_map(|(header, place)| Some(((*header)?, place))) {
        let named = [header.merge].into_iter().chain(header.continue_target.filter(|&target| target != place));
        named.for_each(|named| members[named as usize].clear());
    }
    let mut budget = limits::UNROLLED_INSTRUCTIONS.saturating_sub(function.size() as u64);
    for header in (0..function.blocks.len() as u32).rev().filter(|&place| loops.innermost(place) == Some(place)) {
        let blocks = std::mem::take(&mut members[header as usize]);
        let size: u64 = blocks.iter().map(|&place| function.blocks[place as usize].code.len() as u64).sum();
        let is_wanted = is_marked(&function.blocks[header as usize]) && !is_barred[header as usize];
        let counted = is_wanted.then(|| finder.counted_loop(blocks, how)).flatten();
        let counted = counted.filter(|counted| {
            let copies = how.factor.map_or(counted.rounds, |factor| counted.rounds.min(2 * u64::from(factor)));
            budget.checked_sub(copies * size).map(|rest| budget = rest).is_some()
        });
        if let Some(outer) = loops.around(header).nth(1) {
            is_barred[outer as usize] |= counted.is_some() || is_barred[header as usize] || how.is_modest;
        }
        found.extend(counted);
    }
    // From the last to the first: a loop's copies must not see the values of an earlier loop half changed.
    found.iter().for_each(|counted| counted.unroll(editor, function, how.factor));
    if !found.is_empty() {
        editor.settle(function);
        prune(editor, function);
    }
    !found.is_empty()
}

struct Finder<'a> {
    editor: &'a Editor<'a>,
    function: &'a Function,
    flow: &'a Flow,
    dominators: &'a Dominators,
    structure: &'a Structure,
}

impl Finder<'_> {
    fn counted_loop(&self, blocks: Vec<u32>, how: Unrolling) -> Option<Loop> {
        let (editor, header) = (self.editor, *blocks.first()?);
        let is_inside = |place: &u32| blocks.binary_search(place).is_ok();
        let &[entry, latch] = self.flow.predecessors.successors(header) else { return None };
        let leaves = |&place: &u32| !self.flow.successors.successors(place).iter().all(is_inside);
        let mut tests = blocks.iter().copied().filter(leaves);
        let test = tests.next().filter(|&test| tests.next().is_none() && self.dominators.dominates(test, latch))?;
        let branch = self.block(test).terminator();
        let (Op::BranchConditional, &[condition, yes, no, ..]) = (editor.op(branch), editor.operands(branch)) else {
            return None;
        };
        let stays_if_true = self.flow.place(yes).is_some_and(|place| is_inside(&place));
        let [stay, leave] = if stays_if_true { [yes, no] } else { [no, yes] };

        // Without its header, nothing may break or continue from deeper inside.
        let named = self.structure.header(header)?;
        let continues = self.flow.predecessors.successors(named.continue_target?);
        let is_plain = |place: u32| {
            let is_top = self.structure.is_directly_in(place, header) || !editor.facts.is_shader;
            is_top && (place == header || self.structure.header(place).is_none())
        };
        let mut inner = blocks[1..].iter().filter_map(|&place| self.structure.header(place));
        let is_simple = (is_plain(test) && self.flow.place(leave) == Some(named.merge) && !is_inside(&entry))
            && (named.continue_target == Some(header) || matches!(*continues, [only] if is_plain(only)))
            && inner
                .all(|inner| is_inside(&inner.merge) && inner.continue_target.is_none_or(|target| is_inside(&target)));
        let counter = Counter { editor, header: self.block(header), entry: editor.label(self.block(entry)) };
        let rounds = is_simple.then(|| counter.rounds(condition, stays_if_true, how))??;
        Some(Loop { blocks, entry, latch, test, stay, leave, rounds })
    }

    fn block(&self, place: u32) -> &Block {
        &self.function.blocks[place as usize]
    }
}

/// Runs a loop's test, where that depends on one phi of the header and on constants.
pub struct Counter<'a> {
    pub editor: &'a Editor<'a>,
    pub header: &'a Block,
    pub entry: Id,
}

impl Counter<'_> {
    fn rounds(&self, condition: Id, stays_if_true: bool, how: Unrolling) -> Option<u64> {
        self.editor.phis(self.header).into_iter().find_map(|phi| {
            let [first, next] = incoming(self.editor, phi, self.entry);
            if how.is_modest && !matches!(self.editor.made_by(next).0, Op::IAdd | Op::ISub) {
                return None;
            }
            let (phi, mut bits) = (self.editor.result(phi), self.editor.constant_bits(first)?);
            for round in 0..=how.most_rounds {
                if (self.value(condition, (phi, bits), 3)? == 1) != stays_if_true {
                    return Some(round);
                }
                bits = self.value(next, (phi, bits), 3).filter(|&after| after != bits)?;
            }
            None
        })
    }

    pub fn value(&self, id: Id, counter: (Id, u64), depth: u32) -> Option<u64> {
        let editor = self.editor;
        if let Some(bits) = editor.constant_bits(id).or((id == counter.0).then_some(counter.1)) {
            return Some(bits);
        }
        let (op, operands) = editor.made_by(id);
        let scalar = |id| editor.number(editor.type_of(id)).filter(|_| editor.lanes(editor.type_of(id)).1 == 1);
        let (from, to) = (scalar(*operands.first()?)?, scalar(id)?);
        let is_exact = !(editor.is_modified(id) || editor.facts.has_float_modes && matches!(from, Number::Float(_)));
        let operand = |index: usize| self.value(operands[index], counter, depth.checked_sub(1).filter(|_| is_exact)?);
        match operands.len() {
            1 if op == Op::Bitcast => operand(0),
            1 => from.apply(op, &[operand(0)?], to),
            2 => from.apply(op, &[operand(0)?, operand(1)?], to),
            _ => None,
        }
    }
}

/// What a header's phi gets from before the loop, and from the back edge.
pub fn incoming(editor: &Editor, phi: Inst, entry: Id) -> [Id; 2] {
    let pairs = editor.operands(phi);
    if pairs[1] == entry { [pairs[0], pairs[2]] } else { [pairs[2], pairs[0]] }
}

/// The end of a chain of rounds: a block whose branch still goes to the loop's header, and what it brings the phis.
struct End {
    label: Id,
    branch: Inst,
    values: Vec<Id>,
}

impl Loop {
    /// Whole rounds are copied to before the loop. If that is all of them, the loop's own blocks are the
    /// last, which leaves at the test, so the code after the loop uses the right values as it is.
    fn unroll(&self, editor: &mut Editor, function: &mut Function, factor: Option<u32>) {
        let block = |place: u32| &function.blocks[place as usize];
        let (header, entry) = (block(self.blocks[0]), editor.label(block(self.entry)));
        let (phis, merge) = (editor.phis(header), editor.end_of(header));
        let factor = factor.map(u64::from).filter(|&factor| factor <= self.rounds);
        let end = |editor: &Editor, place: u32, side: usize| End {
            label: editor.label(block(place)),
            branch: block(place).terminator(),
            values: phis.iter().map(|&phi| incoming(editor, phi, entry)[side]).collect(),
        };
        let (mut before, mut within) = (end(editor, self.entry, 0), end(editor, self.latch, 1));
        let copier = Copier { counted: self, function, phis: &phis, merge, next_values: within.values.clone() };
        let mut added = Vec::new();
        for _ in 0..factor.map_or(self.rounds, |factor| self.rounds % factor) {
            copier.append(editor, &mut before, &mut added);
        }
        // The loop's own latch is redirected last, since the copies are made from it.
        let first_branch = editor.duplicate(within.branch, 0);
        let latch_branch = std::mem::replace(&mut within.branch, first_branch);
        let mut continue_target = None;
        for _ in 1..factor.unwrap_or(1) {
            continue_target = Some(copier.append(editor, &mut within, &mut added));
        }
        let operands: Vec<_> = editor.marked_operands(first_branch).collect();
        editor.set_operands(latch_branch, operands);
        for (index, &phi) in phis.iter().enumerate() {
            editor.rewrite(phi, Op::Phi, &[before.values[index], before.label, within.values[index], within.label]);
        }
        if factor.is_some() {
            // Promises about the number of rounds, or the distance between them, no longer hold.
            let named: Vec<_> = editor.marked_operands(merge).take(2).collect();
            editor.set_operands(merge, named.into_iter().chain([Operand::Literal(LoopControl::None.0)]));
            continue_target.into_iter().for_each(|target| editor.set_operand(merge, 1, target));
        } else {
            editor.remove(merge);
            editor.rewrite(block(self.test).terminator(), Op::Branch, &[self.leave]);
        }
        function.blocks.append(&mut added);
    }
}

struct Copier<'a> {
    counted: &'a Loop,
    function: &'a Function,
    phis: &'a [Inst],
    merge: Inst,
    next_values: Vec<Id>,
}

impl Copier<'_> {
    /// Adds a round that passes the test to the end of a chain. Gives the copy of the continue target.
    fn append(&self, editor: &mut Editor, end: &mut End, added: &mut Vec<Block>) -> Id {
        let Loop { blocks, test, latch, stay, .. } = self.counted;
        let block = |&place: &u32| &self.function.blocks[place as usize];
        let size = blocks.iter().map(|place| 1 + block(place).code.len()).sum();
        let mut ids = FxHashMap::with_capacity_and_hasher(size, FxBuildHasher);
        ids.extend(self.phis.iter().map(|&phi| editor.result(phi)).zip(end.values.iter().copied()));
        let code = editor.copy_code(flatten(blocks.iter().map(block)).filter(|&inst| inst != self.merge), &mut ids);
        let copies = into_blocks(editor, code);
        let copy_of = |place: &u32| &copies[blocks.partition_point(|found| found < place)];
        let mapped = |id: Id| ids.get(&id).copied().unwrap_or(id);

        let (header, start) = (editor.label(block(&blocks[0])), editor.label(&copies[0]));
        editor.map_ids(end.branch, |id| if id == header { start } else { id });
        editor.rewrite(copy_of(test).terminator(), Op::Branch, &[mapped(*stay)]);
        let branch = copy_of(latch).terminator();
        editor.rewrite(branch, Op::Branch, &[header]);
        *end = End {
            label: editor.label(copy_of(latch)),
            branch,
            values: self.next_values.iter().copied().map(mapped).collect(),
        };
        added.extend(copies);
        mapped(editor.operands(self.merge)[1])
    }
}
