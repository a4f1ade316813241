//! Some drivers fail on `OpUnreachable` in a loop. It never runs, so a return can stand for it, and unlike a branch
//! out of the loop that adds no edge.

use kferry_ir::Flow;

use crate::jobs::prelude::*;

pub fn run(module: &mut Module) {
    module.edit_functions(|module, function| {
        let flow = Flow::new(module, function);
        let result_type = module.result_type(function.definition);
        let mut seen = vec![false; function.blocks.len()];
        seen[0] = true;
        let mut pending = vec![(0, false)];
        while let Some((place, is_in_loop)) = pending.pop() {
            let block = &function.blocks[place as usize];
            let merge = module.merge_of(block);
            let opens_loop = merge.is_some_and(|merge| module.op(merge) == Op::LoopMerge);
            // The merge block comes first, and is outside what its header opens.
            let named = merge.into_iter().flat_map(|merge| module.ids(merge)).filter_map(|label| flow.place(label));
            for (index, next) in named.chain(flow.successors.successors(place).iter().copied()).enumerate() {
                if !std::mem::replace(&mut seen[next as usize], true) {
                    pending.push((next, is_in_loop || opens_loop && index > 0));
                }
            }
            if is_in_loop && module.op(block.terminator()) == Op::Unreachable {
                let value = (module.ty(result_type) != Type::Void).then(|| module.undefined(result_type));
                let op = if value.is_some() { Op::ReturnValue } else { Op::Return };
                module.reform(block.terminator(), op, value.map(Operand::Id));
            }
        }
    });
}
