//! Loads only the used parts of a structure or an array that a shader is given.

use kferry_ir::{Function, Id, Inst, Operand};
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Memory;
use crate::general::editor::Editor;

/// `share` is how much of the parts must be used for a load to stay whole. Gives whether it changed anything.
pub fn narrow_loads(editor: &mut Editor, function: &mut Function, share: f64) -> bool {
    let is_wide = |&inst: &Inst| {
        editor.op(inst) == Op::Load
            && matches!(editor.made_by(editor.result_type(inst)).0, Op::TypeStruct | Op::TypeArray)
    };
    let loads: Vec<Inst> = function.code().filter(is_wide).collect();
    let mut extracts: FxHashMap<Id, Vec<Inst>> = loads.iter().map(|&load| (editor.result(load), Vec::new())).collect();
    for inst in function.code().take_while(|_| !loads.is_empty()).filter(|&inst| !editor.is_debug(inst)) {
        match (editor.op(inst), editor.operands(inst)) {
            (Op::CompositeExtract, [whole, _, ..]) => {
                extracts.get_mut(whole).into_iter().for_each(|users| users.push(inst))
            }
            _ => editor.ids(inst).for_each(|id| drop(extracts.remove(&id))),
        }
    }
    let mut has_changed = false;
    for load in loads {
        let (base, Some(users)) = (editor.operands(load)[0], extracts.get(&editor.result(load))) else { continue };
        let mut used: Vec<u32> = users.iter().map(|&extract| editor.operands(extract)[1]).collect();
        used.sort_unstable();
        used.dedup();
        let is_sparse = editor
            .part_count(editor.result_type(load))
            .is_none_or(|count| (used.len() as f64) < share * f64::from(count));
        let Some((class, _)) = editor.target(base).filter(|target| target.1 != 0 && target.0 != StorageClass::Function)
        else {
            continue;
        };
        if !is_sparse || !editor.has_aligned_parts(base) || editor.memory_of(load) != Memory::Constant {
            continue;
        }
        for &extract in users {
            let path = editor.operands(extract)[1..].to_vec();
            let operands: Vec<Id> = [base].into_iter().chain(path.into_iter().map(|index| editor.u32(index))).collect();
            let part = editor.result_type(extract);
            let ty = editor.pointer(class, part);
            let pointer = editor.emit(extract, Op::AccessChain, ty, Operand::ids(&operands));
            editor.carry_non_uniform(base, pointer);
            editor.rewrite(extract, Op::Load, &[pointer]);
        }
        editor.remove(load);
        has_changed = true;
    }
    if has_changed {
        editor.settle(function);
    }
    has_changed
}
