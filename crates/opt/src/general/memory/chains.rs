//! Turns the loads and stores of a variable's parts into loads and stores of the whole.

use kferry_ir::{Id, Inst, Operand};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locals::{Local, Locals};
use crate::general::editor::Editor;
use crate::general::limits;

/// Where a pointer leads in its variable.
#[derive(Clone)]
struct Path {
    indexes: SmallVec<[u32; 4]>,
    /// The type that `indexes` lead to.
    ty: Id,
    /// A last index, into a vector, that is no constant.
    lane: Option<Id>,
}

/// Gives whether it changed anything. The caller settles.
pub fn convert_access_chains(editor: &mut Editor, locals: &Locals) -> bool {
    let mut has_changed = false;
    for local in locals.all.iter().filter(|local| !local.escapes && !local.chains.is_empty()) {
        let Some(paths) = paths(editor, local) else { continue };
        for &(access, _) in &local.accesses {
            let pointer = editor.operands(access)[0];
            if pointer != local.id {
                convert(editor, local, access, &paths[&pointer]);
            }
        }
        local.chains.iter().chain(&local.marks).for_each(|&inst| editor.remove(inst));
        has_changed = true;
    }
    has_changed
}

fn paths(editor: &Editor, local: &Local) -> Option<FxHashMap<Id, Path>> {
    let mut paths = FxHashMap::default();
    paths.insert(local.id, Path { indexes: SmallVec::new(), ty: local.pointee, lane: None });
    for &chain in &local.chains {
        let (base, indexes) = editor.chain(editor.result(chain))?;
        let mut path = paths.get(&base)?.clone();
        for &index in indexes {
            let count =
                editor.part_count(path.ty).filter(|&count| count <= limits::VALUE_PARTS && path.lane.is_none())?;
            match editor.constant_bits(index).filter(|&index| index < count.into()) {
                Some(index) => {
                    path.indexes.push(index as u32);
                    path.ty = editor.part_type(path.ty, index as u32)?;
                }
                None if editor.made_by(path.ty).0 == Op::TypeVector => path.lane = Some(index),
                None => return None,
            }
        }
        paths.insert(editor.result(chain), path);
    }
    Some(paths)
}

fn convert(editor: &mut Editor, local: &Local, access: Inst, path: &Path) {
    let emit = |editor: &mut Editor, op: Op, ty: Id, ids: &[Id], literals: &[u32]| {
        let id = editor.emit(access, op, ty, Operand::ids(ids).chain(Operand::literals(literals)));
        editor.copy_decorations(local.id, id, |decoration| decoration == Decoration::RelaxedPrecision);
        id
    };
    let whole = emit(editor, Op::Load, local.pointee, &[local.id], &[]);
    let part = |editor: &mut Editor| match path.indexes[..] {
        [] => whole,
        _ => emit(editor, Op::CompositeExtract, path.ty, &[whole], &path.indexes),
    };
    if editor.op(access) == Op::Load {
        let value = part(editor);
        match path.lane {
            Some(lane) => editor.rewrite(access, Op::VectorExtractDynamic, &[value, lane]),
            None => editor.replace(access, value),
        }
        return;
    }
    let mut value = editor.operands(access)[1];
    if let Some(lane) = path.lane {
        let vector = part(editor);
        value = emit(editor, Op::VectorInsertDynamic, path.ty, &[vector, value, lane], &[]);
    }
    if !path.indexes.is_empty() {
        value = emit(editor, Op::CompositeInsert, local.pointee, &[value, whole], &path.indexes);
    }
    editor.rewrite(access, Op::Store, &[local.id, value]);
}
