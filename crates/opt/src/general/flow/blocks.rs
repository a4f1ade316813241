//! Joins and splits blocks.

use kferry_ir::{Block, Function, Id, Inst};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::prune;
use crate::general::editor::Editor;

/// Joins each block with the one that it branches to, if nothing else branches there.
pub fn merge_blocks(editor: &mut Editor, function: &mut Function) {
    if function.blocks.len() < 2 {
        return;
    }
    let shape = editor.shape(function);
    let (flow, structure) = (&shape.flow, &shape.structure);
    let mut is_named = structure.named_blocks();
    for place in 0..function.blocks.len() as u32 {
        while editor.op(function.blocks[place as usize].terminator()) == Op::Branch {
            let block = &function.blocks[place as usize];
            let next = flow.place(editor.operands(block.terminator())[0]);
            let Some(next) = next.filter(|&next| next > place && flow.predecessors.successors(next).len() == 1) else {
                break;
            };
            let (loop_merge, follower) = (editor.merge_of(block), &function.blocks[next as usize]);
            let can_end_header = editor.merge_of(follower).is_none()
                && matches!(editor.op(follower.terminator()), Op::Branch | Op::BranchConditional);
            // The end of a loop's body may become its continue target.
            let continued =
                structure.context(next).header.filter(|&header| structure.continue_target(header) == Some(next));
            let takes_name =
                !is_named[place as usize] && continued.is_some_and(|header| structure.is_directly_in(place, header));
            let is_other_header = loop_merge.is_some() && continued != Some(place);
            if (loop_merge.is_some() && !can_end_header)
                || (is_named[next as usize] && (!takes_name || is_other_header))
            {
                break;
            }
            is_named[place as usize] |= is_named[next as usize];
            for phi in editor.phis(follower) {
                let value = editor.operands(phi)[0];
                editor.replace(phi, value);
            }
            editor.replace(follower.label, editor.label(block));
            let (before, after) = function.blocks.split_at_mut(next as usize);
            let block = &mut before[place as usize];
            block.code.truncate(block.code.len() - if loop_merge.is_some() { 2 } else { 1 });
            block.code.append(&mut after[0].code);
            block.code.splice(block.code.len() - 1..block.code.len() - 1, loop_merge);
            std::mem::swap(&mut block.trail, &mut after[0].trail);
        }
    }
    editor.settle(function);
}

/// Leads branches past the blocks that only branch on. In a shader, those are the empty arms of an `if`.
pub fn skip_empty_blocks(editor: &mut Editor, function: &mut Function) {
    if function.blocks.len() < 3 {
        return;
    }
    let shape = editor.shape(function);
    let (flow, structure) = (&shape.flow, &shape.structure);
    // Such a block's edges are no longer those of `flow`.
    let mut must_stay = structure.named_blocks();
    let mut has_changed = false;
    for (block, place) in function.blocks.iter().zip(0..).skip(1) {
        let is_empty = block.code.iter().all(|&inst| editor.op(inst) == Op::Branch || editor.is_debug(inst));
        let (&[next], from) = (flow.successors.successors(place), flow.predecessors.successors(place)) else {
            continue;
        };
        let target = editor.label(&function.blocks[next as usize]);
        if !is_empty || must_stay[place as usize] || next == place || target == 0 {
            continue;
        }
        if let &[from] = from {
            let (source, branch) = (&function.blocks[from as usize], function.blocks[from as usize].terminator());
            let is_arm =
                structure.header(from).is_some_and(|header| header.merge == next && header.continue_target.is_none());
            let is_allowed = (is_arm || !editor.facts.is_shader) && editor.label(source) != 0;
            if editor.op(branch) != Op::BranchConditional || !is_allowed {
                continue;
            }
            let targets = &editor.operands(branch)[1..3];
            if targets.contains(&target) && editor.phi_count(&function.blocks[next as usize]) > 0 {
                continue;
            }
            let side = if targets[0] == editor.label(block) { 1 } else { 2 };
            editor.set_operand(branch, side, target);
            editor.replace(block.label, editor.label(source));
        } else if !editor.facts.is_shader && editor.phi_count(&function.blocks[next as usize]) == 0 {
            editor.replace(block.label, target);
        } else {
            continue;
        }
        (must_stay[next as usize], has_changed) = (true, true);
    }
    if has_changed {
        editor.settle(function);
        prune(editor, function);
    }
}

/// Moves the code of the loop headers that hold a wanted instruction to a block of its own, where it can be split further.
pub fn split_loop_headers(editor: &mut Editor, function: &mut Function, is_wanted: impl Fn(&Editor, Inst) -> bool) {
    let mut moved = FxHashMap::default();
    for mut block in std::mem::take(&mut function.blocks) {
        let merge = editor.merge_of(&block).filter(|&merge| editor.op(merge) == Op::LoopMerge);
        let Some(merge) = merge.filter(|_| block.code.iter().any(|&inst| is_wanted(editor, inst))) else {
            function.blocks.push(block);
            continue;
        };
        let mut code = block.code.split_off(editor.phi_count(&block));
        code.retain(|&inst| inst != merge);
        let mut body = editor.create_block(code);
        let (header, start) = (editor.label(&block), editor.label(&body));
        block.code.extend([merge, editor.instruction(Op::Branch, &[start])]);
        let latch = (editor.operands(merge)[1] == header).then(|| {
            let latch = editor.create_block(body.code.pop().into_iter().collect());
            let label = editor.label(&latch);
            body.code.push(editor.instruction(Op::Branch, &[label]));
            editor.set_operand(merge, 1, label);
            latch
        });
        moved.insert(header, editor.label(latch.as_ref().unwrap_or(&body)));
        function.blocks.extend([block, body].into_iter().chain(latch));
    }
    rename_predecessors(editor, &function.blocks, &moved);
}

/// Tells the phis that terminators have moved from one block to another.
pub fn rename_predecessors(editor: &mut Editor, blocks: &[Block], moved: &FxHashMap<Id, Id>) {
    if !moved.is_empty() {
        for phi in blocks.iter().flat_map(|block| editor.phis(block)).collect::<Vec<_>>() {
            editor.map_ids(phi, |id| moved.get(&id).copied().unwrap_or(id));
        }
    }
}

/// Parts a list of instructions, which starts with a label, into blocks.
pub fn into_blocks(editor: &Editor, code: Vec<Inst>) -> Vec<Block> {
    let blocks = code.chunk_by(|_, &next| editor.op(next) != Op::Label);
    blocks.map(|block| Block::new(block[0], block[1..].to_vec())).collect()
}

/// The labels and the code of blocks, without what trails them.
pub fn flatten<'b>(blocks: impl IntoIterator<Item = &'b Block>) -> impl Iterator<Item = Inst> {
    blocks.into_iter().flat_map(|block| [&block.label].into_iter().chain(&block.code).copied())
}
