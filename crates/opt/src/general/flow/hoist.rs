//! Moves what is the same in every round of a loop to before the loop.

use kferry_ir::{Function, Inst};
use kferry_spirv::spec::Op;

use super::loops::Loops;
use crate::general::editor::Editor;
use crate::general::memory::Memory;

pub fn hoist_invariants(editor: &mut Editor, function: &mut Function) {
    let shape = editor.shape(function);
    let (flow, dominators) = (&shape.flow, shape.dominators());
    let loops = Loops::new(flow, dominators);
    editor.note_homes(function);
    for (block, place) in function.blocks.iter().zip(0..).filter(|(_, place)| loops.innermost(*place).is_some()) {
        for &inst in &block.code {
            if !can_run_early(editor, inst) {
                continue;
            }
            // The operands' homes all dominate this block, so the last of them is the deepest.
            let latest = editor.ids(inst).filter_map(|id| editor.home(id)).max();
            let left = loops.around(place).take_while(|&header| latest.is_none_or(|latest| latest < header));
            if let Some(before) = left.last().and_then(|header| dominators.parent(header)) {
                let moved = editor.take(inst);
                editor.insert_before(editor.end_of(&function.blocks[before as usize]), moved);
                editor.move_home(moved, before);
            }
        }
    }
    editor.settle(function);
}

/// The loop may run no round at all, or not reach the instruction.
fn can_run_early(editor: &mut Editor, inst: Inst) -> bool {
    match (editor.op(inst), editor.operands(inst)) {
        (Op::Phi, _) => false,
        (Op::AccessChain | Op::InBoundsAccessChain, _) => editor.is_always_there(editor.result(inst)),
        (Op::Load, &[pointer, ..]) => editor.is_always_there(pointer) && editor.memory_of(inst) == Memory::Constant,
        (Op::UDiv | Op::UMod, &[_, divisor]) => editor.splat_bits(divisor).is_some_and(|bits| bits != 0),
        _ => editor.can_speculate(inst),
    }
}
