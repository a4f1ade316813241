//! Folds branches whose way is known, and drops the blocks that can then not run.
//!
//! In a shader the hard part is what must stay. A header needs its merge block and its continue target
//! even if they cannot run, so those become stubs. A switch or a loop that has one way left still needs its
//! header while something deeper breaks out of it.

use kferry_ir::{Block, Flow, Function, Id, Inst, Operand};
use kferry_spirv::spec::Op;

use super::Shape;
use super::structure::{Context, Structure};
use crate::general::editor::Editor;

/// Leaves only blocks that can run, and stubs, in [`Structure::order`]. Each phi then lists just the
/// predecessors, and no conditional branch has one target twice.
pub fn prune(editor: &mut Editor, function: &mut Function) {
    clean(editor, function, |_, _| None);
}

/// [`prune`], after folding the branches on constants.
pub fn fold_branches(editor: &mut Editor, function: &mut Function) {
    clean(editor, function, |editor, branch| taken_branch(editor, branch, *editor.operands(branch).first()?));
}

/// Where a conditional branch or a switch goes, if its condition is this value and that is a constant.
pub fn taken_branch(editor: &Editor, branch: Inst, condition: Id) -> Option<Id> {
    match (editor.op(branch), editor.operands(branch)) {
        (Op::BranchConditional, &[_, yes, no, ..]) => {
            Some(if editor.constant_bits(condition)? == 1 { yes } else { no })
        }
        (Op::Switch, [_, default, cases @ ..]) => {
            let (bits, number) = (editor.constant_bits(condition)?, editor.number(editor.type_of(condition))?);
            let words = number.width().div_ceil(32) as usize;
            let value = |case: &[u32]| case[..words].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
            let case = cases.chunks_exact(words + 1).find(|case| value(case) & number.mask() == bits);
            Some(case.map_or(*default, |case| case[words]))
        }
        _ => None,
    }
}

fn clean(editor: &mut Editor, function: &mut Function, taken: impl Fn(&Editor, Inst) -> Option<Id>) {
    if function.blocks.len() < 2 {
        return;
    }
    let before = editor.shape(function);
    let only_way = vec![None; function.blocks.len()];
    let mut cleaner = Cleaner { structure: &before.structure, only_way, reached: Vec::new() };
    for &place in &before.structure.order {
        let (branch, targets) =
            (function.blocks[place as usize].terminator(), before.flow.successors.successors(place));
        if editor.op(branch) != Op::Branch {
            let only = targets.first().filter(|&first| targets.iter().all(|target| target == first));
            let only = only.map(|&only| editor.label(&function.blocks[only as usize]));
            cleaner.only_way[place as usize] = only.or_else(|| taken(editor, branch));
        }
    }
    let folded = cleaner.only_way.iter().any(Option::is_some).then(|| {
        cleaner.fold(editor, function, &before.flow);
        Flow::new(editor, function)
    });
    let flow = folded.as_ref().unwrap_or(&before.flow);
    cleaner.reached = if folded.is_some() { flow.successors.reached_from([0]) } else { before.reached().to_vec() };
    let after = if !editor.facts.is_shader {
        cleaner.drop_false_hints(editor, function, flow);
        editor.shape(function)
    } else if folded.is_some() || cleaner.reached.contains(&false) {
        cleaner.reshape(editor, function, flow);
        editor.shape(function)
    } else {
        before.clone()
    };
    match_phis(editor, function, &after, &cleaner.reached);
    if !after.structure.order.iter().copied().eq(0..function.blocks.len() as u32) {
        let mut blocks: Vec<Option<Block>> = function.blocks.drain(..).map(Some).collect();
        function.blocks.extend(after.structure.order.iter().filter_map(|&place| blocks[place as usize].take()));
        blocks.iter().flatten().flat_map(Block::instructions).for_each(|inst| editor.remove(inst));
    }
    if editor.facts.has_debug_info {
        editor.settle(function);
    }
}

struct Cleaner<'a> {
    structure: &'a Structure,
    /// For a conditional branch or a switch, the one label that it can go to.
    only_way: Vec<Option<Id>>,
    reached: Vec<bool>,
}

impl Cleaner<'_> {
    fn fold(&self, editor: &mut Editor, function: &Function, flow: &Flow) {
        for (block, place) in function.blocks.iter().zip(0..) {
            let (Some(target), branch) = (self.only_way[place as usize], block.terminator()) else { continue };
            if editor.op(branch) == Op::Switch && editor.facts.is_shader {
                let selector = editor.operands(branch)[0];
                editor.rewrite(branch, Op::Switch, &[selector, target]);
            } else if !editor.facts.is_shader || !self.skips_back_edge(place, target, flow) {
                editor.rewrite(branch, Op::Branch, &[target]);
            }
        }
    }

    /// A loop keeps its back edge, taken or not, for as long as it is a loop.
    fn skips_back_edge(&self, place: u32, target: Id, flow: &Flow) -> bool {
        let is_back =
            |&next: &u32| self.structure.continue_target(next).is_some() && self.structure.is_directly_in(place, next);
        flow.successors.successors(place).iter().any(|next| is_back(next) && flow.place(target) != Some(*next))
    }

    fn reached_predecessors<'a>(&'a self, flow: &'a Flow, place: u32) -> impl Iterator<Item = u32> + 'a {
        flow.predecessors.successors(place).iter().copied().filter(|&from| self.reached[from as usize])
    }

    fn drop_false_hints(&self, editor: &mut Editor, function: &mut Function, flow: &Flow) {
        for (block, place) in function.blocks.iter_mut().zip(0..) {
            if editor.merge_of(block).is_some() {
                let holds = self.structure.header(place).is_some_and(|header| {
                    let goes_on = match header.continue_target {
                        Some(target) => {
                            self.reached[target as usize] && self.reached_predecessors(flow, place).count() > 1
                        }
                        None => editor.op(block.terminator()) != Op::Branch,
                    };
                    goes_on && self.reached[header.merge as usize]
                });
                if !holds {
                    take_merge(block);
                }
            }
        }
    }

    fn reshape(&self, editor: &mut Editor, function: &mut Function, flow: &Flow) {
        let mut dissolved = vec![false; function.blocks.len()];
        let mut rank = vec![0; function.blocks.len()];
        self.structure.order.iter().enumerate().for_each(|(index, &place)| rank[place as usize] = index);
        // Inner constructs go first, since that can bring a break up to the top of an outer one.
        for &place in self.structure.order.iter().rev().filter(|&&place| self.reached[place as usize]) {
            let Some(header) = self.structure.header(place) else { continue };
            let is_inside = |&from: &u32| rank[from as usize] >= rank[place as usize];
            let mut latches = self.reached_predecessors(flow, place).filter(is_inside);
            let latch = latches.next();
            let is_single = match header.continue_target {
                Some(_) => latch.is_none_or(|latch| {
                    self.only_way[latch as usize].is_some_and(|target| self.skips_back_edge(latch, target, flow))
                }),
                None => self.only_way[place as usize].is_some(),
            };
            if !is_single {
                continue;
            }
            let ends = [header.merge].into_iter().chain(header.continue_target.filter(|&target| target != place));
            let needs_header = |&from: &u32| {
                let block = &function.blocks[from as usize];
                let is_nested =
                    editor.merge_of(block).is_some() || self.context(from, &dissolved).header != Some(place);
                let is_conditional =
                    editor.op(block.terminator()) != Op::Branch && self.only_way[from as usize].is_none();
                is_conditional || (from != place && is_nested)
            };
            let exits = ends.flat_map(|end| self.reached_predecessors(flow, end)).filter(is_inside);
            match exits.filter(needs_header).min_by_key(|&from| rank[from as usize]) {
                None => {
                    dissolved[place as usize] = true;
                    take_merge(&mut function.blocks[place as usize]);
                    for from in [place].into_iter().chain(latch) {
                        if let Some(target) = self.only_way[from as usize] {
                            editor.rewrite(function.blocks[from as usize].terminator(), Op::Branch, &[target]);
                        }
                    }
                }
                // What is left of an `if` starts at the first conditional branch to its merge block.
                Some(first) if header.continue_target.is_none() => {
                    if editor.op(function.blocks[place as usize].terminator()) == Op::Branch {
                        let merge = take_merge(&mut function.blocks[place as usize]);
                        let code = &mut function.blocks[first as usize].code;
                        code.insert(code.len() - 1, merge);
                    }
                }
                Some(_) => {}
            }
        }
        for &place in &self.structure.order {
            let is_left = self.reached[place as usize] && !dissolved[place as usize];
            let Some(header) = self.structure.header(place).filter(|_| is_left) else { continue };
            // Every path through a continue construct must lead to the back edge, even one that cannot run.
            let outer = self.context(place, &dissolved);
            let onward = outer.header.filter(|_| outer.is_in_continue).and_then(|around| {
                if outer.is_continue { Some(around) } else { Some(self.structure.header(around)?.merge) }
            });
            self.stub(editor, function, header.merge, onward);
            if let Some(target) = header.continue_target {
                self.stub(editor, function, target, Some(place));
            }
        }
    }

    fn context(&self, place: u32, dissolved: &[bool]) -> Context {
        let mut context = self.structure.context(place);
        while let Some(header) = context.header.filter(|&header| dissolved[header as usize]) {
            context = self.structure.context(header);
        }
        context
    }

    fn stub(&self, editor: &mut Editor, function: &mut Function, place: u32, next: Option<u32>) {
        if !self.reached[place as usize] {
            let terminator = match next.map(|next| editor.label(&function.blocks[next as usize])) {
                Some(label) => editor.instruction(Op::Branch, &[label]),
                None => editor.instruction(Op::Unreachable, &[]),
            };
            let old = std::mem::replace(&mut function.blocks[place as usize].code, vec![terminator]);
            old.into_iter().for_each(|inst| editor.remove(inst));
        }
    }
}

fn take_merge(block: &mut Block) -> Inst {
    block.code.remove(block.code.len() - 2)
}

/// Gives each phi one value for each predecessor that stays. A stub or a new predecessor brings none.
fn match_phis(editor: &mut Editor, function: &Function, shape: &Shape, reached: &[bool]) {
    let (flow, order) = (&shape.flow, &shape.structure.order);
    let mut stays = vec![false; function.blocks.len()];
    order.iter().for_each(|&place| stays[place as usize] = true);
    let mut is_wanted = vec![false; function.blocks.len()];
    let mut pairs = Vec::new();
    for &place in order {
        for phi in editor.phis(&function.blocks[place as usize]) {
            let predecessors = flow.predecessors.successors(place);
            predecessors.iter().for_each(|&from| is_wanted[from as usize] = stays[from as usize]);
            pairs.clear();
            for pair in editor.operands(phi).chunks_exact(2) {
                let from = flow.place(pair[1]).filter(|&from| reached[from as usize]);
                if from.is_some_and(|from| std::mem::take(&mut is_wanted[from as usize])) {
                    pairs.extend_from_slice(pair);
                }
            }
            for &from in predecessors {
                if std::mem::take(&mut is_wanted[from as usize]) {
                    let ty = editor.result_type(phi);
                    pairs.extend([editor.undefined(ty), editor.label(&function.blocks[from as usize])]);
                }
            }
            if pairs != editor.operands(phi) {
                editor.set_operands(phi, Operand::ids(&pairs));
            }
        }
    }
}
