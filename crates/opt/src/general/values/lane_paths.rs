//! Keeps a kernel from reaching a vector's lane through an aggregate in one instruction.
//!
//! That is valid, but OpenCL's drivers turn it into LLVM's `extractvalue` or `insertvalue`, which cannot enter a
//! vector, and crash.

use kferry_ir::{Function, Id, Inst, Operand};
use kferry_spirv::spec::Op;

use crate::general::editor::Editor;

pub fn split_lane_paths(editor: &mut Editor, function: &mut Function) {
    let mut has_split = false;
    for &inst in function.blocks.iter().flat_map(|block| &block.code) {
        has_split |= split(editor, inst).is_some();
    }
    if has_split {
        editor.settle(function);
    }
}

fn split(editor: &mut Editor, inst: Inst) -> Option<()> {
    let (part, whole, outer, lane) = match (editor.op(inst), editor.operands(inst)) {
        (Op::CompositeExtract, &[whole, ref outer @ .., lane]) => (None, whole, outer, lane),
        (Op::CompositeInsert, &[part, whole, ref outer @ .., lane]) => (Some(part), whole, outer, lane),
        _ => return None,
    };
    if outer.is_empty() {
        return None;
    }
    let ty = editor.type_at(editor.type_of(whole), outer)?;
    let outer = (editor.made_by(ty).0 == Op::TypeVector).then(|| outer.to_vec())?;
    let operands = |ids: &[Id], path: &[u32]| Vec::from_iter(Operand::ids(ids).chain(Operand::literals(path)));
    let vector = editor.emit(inst, Op::CompositeExtract, ty, operands(&[whole], &outer));
    let last = match part {
        None => operands(&[vector], &[lane]),
        Some(part) => {
            let changed = editor.emit(inst, Op::CompositeInsert, ty, operands(&[part, vector], &[lane]));
            operands(&[changed, whole], &outer)
        }
    };
    editor.set_operands(inst, last);
    Some(())
}
