//! What SPV_KHR_maximal_reconvergence asks of the functions that such an entry point reaches.

use super::flow::{Flow, block_named, merge_instruction};
use crate::prelude::*;

pub fn check(cx: &Context, flow: &Flow) {
    let reconverges = |entry: EntryPoint| entry.has_mode(ExecutionMode::MaximallyReconvergesKHR);
    if !cx.entry_points().any(reconverges) {
        return;
    }
    let mut may_join = vec![false; cx.blocks().len()];
    for block in 0..may_join.len() as u32 {
        let Some(i) = merge_instruction(cx, block) else { continue };
        let is_loop = i.op() == Op::LoopMerge;
        let cases = if i.next().op() == Op::Switch { flow.successors.successors(block) } else { &[] };
        let named = i.args_from(1).take(1 + usize::from(is_loop)).filter_map(block_named);
        named.chain(is_loop.then_some(block)).chain(cases.iter().copied()).for_each(|to| may_join[to as usize] = true);
    }
    for function in cx.functions().iter().filter(|function| cx.def(function.id).entry_points().any(reconverges)) {
        for block in function.blocks.clone() {
            cx.report(check_block(cx, flow, block, may_join[block as usize]));
        }
        for i in
            (function.start..function.end).map(|index| cx.at(index as usize)).filter(|i| i.op().repacks_invocations())
        {
            let name = i.name();
            let message = format_args!("{name} may regroup invocations, which MaximallyReconvergesKHR forbids");
            cx.report(Err(i.fault("reconvergence-repack StandaloneSpirv-MaximallyReconvergesKHR-09565", message)));
        }
    }
}

fn check_block(cx: &Context, flow: &Flow, block: u32, may_join: bool) -> Check {
    let (sources, last) = (flow.predecessors.successors(block), cx.terminator(block));
    let what = "with MaximallyReconvergesKHR";
    let is_allowed = may_join || sources.first() == sources.last();
    ensure!(
        cx.label(block),
        is_allowed,
        "reconvergence-join",
        "{what}, paths join only at the blocks that constructs name"
    );
    let is_same = last.op() == Op::BranchConditional && last.word(2) == last.word(3);
    ensure!(last, !is_same, "reconvergence-labels", "{what}, the two labels must differ");
    Ok(())
}
