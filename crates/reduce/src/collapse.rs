//! Turns a region of control flow that nobody wants into straight code.
//!
//! A region is what a branching block dominates, up to where its ways meet. The code of all its blocks is put one
//! after the other, each after those that dominate it, so every value still comes before its uses.

use kferry_base::graph::Dominators;
use kferry_ir::{Block, Flow, Function, Inst, Module, Operand, Type};
use kferry_spirv::spec::{Capability, Op};

use crate::candidate::Wanted;
use crate::flow::structural_graph;

/// Gives whether there were any.
pub fn unwanted_regions(module: &mut Module, function: &mut Function, wanted: &Wanted) -> bool {
    let flow = Flow::new(module, function);
    let graph = structural_graph(module, function, &flow);
    let (order, tree) = (Vec::from_iter(graph.postorder([0]).into_iter().rev()), Dominators::new(&graph, [0]));
    let ends = ends(module, function, &flow);

    // How many blocks under each one in the dominator tree have control flow that is wanted.
    let is_wanted_control =
        |&inst: &Inst| is_control(module.op(inst)) && !is_plain_end(module.op(inst)) && wanted.has(inst);
    let mut pinned = Vec::from_iter(
        function.blocks.iter().map(|block| block.code.iter().filter(|inst| is_wanted_control(inst)).count()),
    );
    for &block in order.iter().rev() {
        tree.parent(block).into_iter().for_each(|parent| pinned[parent as usize] += pinned[block as usize]);
    }
    let is_free = |head: u32, end: Option<u32>| {
        let after = end.filter(|&end| end != head && tree.dominates(head, end)).map_or(0, |end| pinned[end as usize]);
        let chooses = |&inst: &Inst| module.op(inst) == Op::Phi && wanted.has(inst);
        pinned[head as usize] == after && !end.is_some_and(|end| function.blocks[end as usize].code.iter().any(chooses))
    };

    // For each block in a region, its head and its end.
    let mut regions = vec![None::<(u32, Option<u32>)>; function.blocks.len()];
    for &block in &order {
        let around =
            tree.parent(block).and_then(|parent| regions[parent as usize]).filter(|region| region.1 != Some(block));
        let own = ends[block as usize].filter(|&end| is_free(block, end)).map(|end| (block, end));
        regions[block as usize] = around.or(own);
    }
    if regions.iter().all(Option::is_none) {
        return false;
    }
    for &block in &order {
        let Some((head, _)) = regions[block as usize] else { continue };
        let mut code = std::mem::take(&mut function.blocks[block as usize].code);
        code.retain(|&inst| !is_control(module.op(inst)));
        function.blocks[head as usize].code.extend(code);
    }
    for (region, place) in regions.iter().zip(0..) {
        let last = match *region {
            Some((head, Some(end))) if head == place => {
                let label = module.result(function.blocks[end as usize].label);
                module.create(Op::Branch, 0, 0, [Operand::Id(label)])
            }
            Some((head, None)) if head == place => leave(module, function),
            _ => continue,
        };
        function.blocks[place as usize].code.push(last);
    }
    function.blocks.retain(|block| !block.code.is_empty());
    true
}

fn is_control(op: Op) -> bool {
    op.ends_block() || matches!(op, Op::Phi | Op::SelectionMerge | Op::LoopMerge)
}

fn is_plain_end(op: Op) -> bool {
    matches!(op, Op::Return | Op::Unreachable)
}

/// For each block that can head a region, where its ways meet; nowhere, if that is the function's end.
fn ends(module: &Module, function: &Function, flow: &Flow) -> Vec<Option<Option<u32>>> {
    let after = (!module.has_capability(Capability::Shader)).then(|| Dominators::of_reversed(&flow.successors));
    let end = |(block, place): (&Block, u32)| match (&after, module.merge_of(block)) {
        (None, merge) => flow.place(module.operands(merge?)[0]).map(Some),
        (Some(after), _) if flow.successors.successors(place).len() > 1 => {
            Some(after.parent(place).filter(|&end| (end as usize) < function.blocks.len()))
        }
        _ => None,
    };
    function.blocks.iter().zip(0..).map(end).collect()
}

fn leave(module: &mut Module, function: &Function) -> Inst {
    let ty = module.result_type(function.definition);
    let value = (module.ty(ty) != Type::Void).then(|| Operand::Id(module.undefined(ty)));
    module.create(value.map_or(Op::Return, |_| Op::ReturnValue), 0, 0, value)
}
