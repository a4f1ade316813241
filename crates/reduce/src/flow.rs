//! Changes to branches, and the mending that they call for. What leaves its block here is not removed from the
//! module, so that the slicing can still see its type and put a constant in its place.

use kferry_base::graph::Graph;
use kferry_ir::{Block, Flow, Function, Id, Inst, Module, Operand};
use kferry_spirv::spec::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::{Change, Wanted};

/// Takes branches and undoes loops. Gives whether there were any in this function.
pub fn redirect(module: &mut Module, function: &mut Function, changes: &[Change]) -> bool {
    let mut has_changed = false;
    for &change in changes {
        let (Change::Take(inst, _) | Change::Unloop(inst)) = change else { continue };
        let is_its = |block: &Block| block.terminator() == inst || module.merge_of(block) == Some(inst);
        let Some(place) = function.blocks.iter().position(is_its) else { continue };
        match change {
            Change::Take(_, label) => jump(module, &mut function.blocks[place], label),
            _ => unloop(module, function, place, inst),
        }
        has_changed = true;
    }
    has_changed
}

/// Ends the block with a plain branch.
fn jump(module: &mut Module, block: &mut Block, label: Id) {
    let selects = module.merge_of(block).is_some_and(|merge| module.op(merge) == Op::SelectionMerge);
    block.code.truncate(block.code.len().saturating_sub(if selects { 2 } else { 1 }));
    block.code.push(module.create(Op::Branch, 0, 0, [Operand::Id(label)]));
}

/// The loop's own tests always stay in it, and its back edge leaves it.
fn unloop(module: &mut Module, function: &mut Function, place: usize, merge: Inst) {
    let (header, exit) = (module.result(function.blocks[place].label), module.operands(merge)[0]);
    function.blocks[place].code.retain(|&inst| inst != merge);
    for block in &mut function.blocks[place..] {
        let targets: Vec<Id> = module.successors(block).collect();
        if targets.contains(&header) {
            jump(module, block, exit);
        } else if module.merge_of(block).is_none() && targets.contains(&exit) {
            targets.into_iter().find(|&target| target != exit).into_iter().for_each(|inner| jump(module, block, inner));
        }
    }
}

/// The function's graph, with an edge from each header to its merge block and its continue target.
pub fn structural_graph(module: &Module, function: &Function, flow: &Flow) -> Graph {
    let edges = |(block, place): (&Block, u32)| {
        let named = module.merge_of(block).into_iter().flat_map(|merge| module.ids(merge));
        named.filter_map(|label| flow.place(label)).chain(flow.successors.successors(place).iter().copied())
    };
    function.blocks.iter().zip(0..).map(edges).collect()
}

/// Drops the blocks that cannot run, empties those of them that a header names, and gives each phi its edges.
pub fn repair(module: &mut Module, function: &mut Function) {
    let flow = Flow::new(module, function);
    let reached: FxHashSet<u32> = flow.successors.postorder([0]).into_iter().collect();
    // For a continue target, the header that it must branch to.
    let mut named = FxHashMap::<Id, Option<Id>>::default();
    for (block, _) in function.blocks.iter().zip(0..).filter(|(_, place)| reached.contains(place)) {
        let labels = module.merge_of(block).into_iter().flat_map(|merge| module.ids(merge));
        named.extend(labels.zip([None, Some(module.result(block.label))]));
    }
    let mut places = 0..;
    function.blocks.retain_mut(|block| {
        let is_reached = places.next().is_some_and(|place| reached.contains(&place));
        let Some(&header) = named.get(&module.result(block.label)).filter(|_| !is_reached) else { return is_reached };
        block.code = vec![module.create(header.map_or(Op::Unreachable, |_| Op::Branch), 0, 0, header.map(Operand::Id))];
        true
    });

    let flow = Flow::new(module, function);
    for (block, place) in function.blocks.iter().zip(0..) {
        let mut sources = flow.predecessors.successors(place).to_vec();
        sources.dedup();
        for phi in block.code.iter().copied().filter(|&inst| module.op(inst) == Op::Phi).collect::<Vec<_>>() {
            let known: FxHashMap<Id, Id> =
                module.operands(phi).chunks_exact(2).map(|pair| (pair[1], pair[0])).collect();
            let mut operands = Vec::new();
            for label in
                sources.iter().map(|&source| module.result(function.blocks[source as usize].label)).collect::<Vec<_>>()
            {
                let value = known.get(&label).copied().unwrap_or_else(|| module.undefined(module.result_type(phi)));
                operands.extend([value, label]);
            }
            module.set_operands(phi, Operand::ids(&operands));
        }
    }
}

/// Appends a block to the one before it, if an unwanted plain branch is the only way into it.
pub fn join_blocks(module: &mut Module, function: &mut Function, wanted: &Wanted) {
    let flow = Flow::new(module, function);
    let merges = function.blocks.iter().filter_map(|block| module.merge_of(block));
    let named: FxHashSet<Id> = merges.flat_map(|merge| module.ids(merge)).collect();
    let (mut blocks, mut renamed) = (Vec::from_iter(function.blocks.drain(..).map(Some)), FxHashMap::default());
    for place in 0..blocks.len() {
        let Some(mut block) = blocks[place].take() else { continue };
        while module.op(block.terminator()) == Op::Branch
            && !wanted.has(block.terminator())
            && module.merge_of(&block).is_none()
        {
            let label = module.operands(block.terminator())[0];
            let is_free = |&next: &u32| flow.predecessors.successors(next).len() == 1 && !named.contains(&label);
            let Some(next) = flow.place(label).filter(is_free).and_then(|next| blocks[next as usize].take()) else {
                break;
            };
            renamed.insert(label, module.result(block.label));
            block.code.pop();
            for &inst in &next.code {
                if let (Op::Phi, &[value, _]) = (module.op(inst), module.operands(inst)) {
                    module.set_op(inst, Op::CopyObject);
                    module.set_operands(inst, [Operand::Id(value)]);
                }
            }
            block.code.extend(next.code);
        }
        function.blocks.push(block);
    }
    if !renamed.is_empty() {
        function.code().for_each(|inst| module.map_ids(inst, |id| renamed.get(&id).copied().unwrap_or(id)));
    }
}
