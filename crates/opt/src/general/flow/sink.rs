//! Moves addresses, and loads of memory that never changes, into the one branch that uses them.

use kferry_ir::{Function, Id, Inst};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::loops::Loops;
use crate::general::editor::Editor;
use crate::general::memory::Memory;

pub fn sink(editor: &mut Editor, function: &mut Function) {
    let shape = editor.shape(function);
    let loops = Loops::new(&shape.flow, shape.dominators());
    // The block that uses each value; none if there are several, or a phi does.
    let mut users: FxHashMap<Id, Option<u32>> = FxHashMap::default();
    let note = |users: &mut FxHashMap<_, _>, id: Id, user: Option<u32>| {
        users.entry(id).and_modify(|known: &mut Option<u32>| *known = known.filter(|_| *known == user)).or_insert(user);
    };
    for phi in function.blocks.iter().flat_map(|block| editor.phis(block)) {
        editor.ids(phi).for_each(|id| note(&mut users, id, None));
    }
    let mut sunk: Vec<Vec<Inst>> = vec![Vec::new(); function.blocks.len()];
    for (place, block) in function.blocks.iter().enumerate().rev() {
        for mut inst in block.code.iter().rev().copied() {
            let mut home = place as u32;
            let user = users.get(&editor.result(inst)).copied().flatten();
            if let Some(user) = user.filter(|&user| user > home && loops.innermost(user) == loops.innermost(home)) {
                let can_wait = match editor.op(inst) {
                    Op::Load => editor.memory_of(inst) == Memory::Constant,
                    op => matches!(op, Op::AccessChain | Op::InBoundsAccessChain),
                };
                if can_wait {
                    (inst, home) = (editor.take(inst), user);
                    sunk[user as usize].push(inst);
                }
            }
            editor.ids(inst).for_each(|id| note(&mut users, id, Some(home)));
        }
    }
    for (block, sunk) in function.blocks.iter_mut().zip(sunk) {
        let start = editor.phi_count(block);
        block.code.splice(start..start, sunk.into_iter().rev());
    }
    editor.settle(function);
}
