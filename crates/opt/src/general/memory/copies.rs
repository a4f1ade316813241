//! Reads from the original in place of a variable that is a copy of it, where neither changes afterwards.

use kferry_base::graph::Dominators;
use kferry_ir::{Function, Id, Inst, Operand};
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Memory;
use super::locals::{Local, Locals};
use crate::general::editor::Editor;

/// A value that is a copy of a part of what a load gave.
#[derive(PartialEq)]
struct Source {
    load: Inst,
    path: SmallVec<[u32; 4]>,
}

/// Gives whether it changed anything.
pub fn propagate_copies(editor: &mut Editor, function: &mut Function, locals: &Locals) -> bool {
    let mut shape = None;
    let mut is_involved = vec![false; locals.all.len()];
    for (index, local) in locals.all.iter().enumerate().filter(|(_, local)| !local.chains.is_empty()) {
        let mut is_set_once = |editor: &Editor, local| {
            only_store(editor, local, shape.get_or_insert_with(|| editor.shape(function)).dominators())
        };
        let Some(store) = is_set_once(editor, local).filter(|_| !is_involved[index]) else { continue };
        let Some(source) = source_of(editor, editor.operands(store)[1], 8) else { continue };
        let owner = locals.owner(editor, editor.operands(source.load)[0]).map(|owner| owner as usize);
        let is_steady = match (editor.memory_of(source.load), owner) {
            (Memory::Own(_), Some(owner)) => {
                let original = &locals.all[owner];
                let is_never_set =
                    original.accesses.iter().all(|access| editor.op(access.0) == Op::Load) && !original.escapes;
                // If the original is set again in a loop, so is the copy before its next use.
                !is_involved[owner] && owner != index && (is_never_set || is_set_once(editor, original).is_some())
            }
            (memory, _) => memory == Memory::Constant,
        };
        if is_steady && redirect(editor, local, store, &source).is_some() {
            [index].into_iter().chain(owner).for_each(|index| is_involved[index] = true);
        }
    }
    let has_changed = is_involved.contains(&true);
    if has_changed {
        editor.settle(function);
    }
    has_changed
}

/// The store of a variable that is set whole, in one place, before all its loads.
fn only_store(editor: &Editor, local: &Local, dominators: &Dominators) -> Option<Inst> {
    let (&(store, place), loads) = local.accesses.split_first()?;
    let is_whole = editor.op(store) == Op::Store && editor.operands(store)[0] == local.id && !local.escapes;
    (is_whole && loads.iter().all(|load| editor.op(load.0) == Op::Load && dominators.dominates(place, load.1)))
        .then_some(store)
}

fn source_of(editor: &Editor, value: Id, depth: u32) -> Option<Source> {
    let inner = |value| source_of(editor, value, depth.checked_sub(1)?);
    match editor.made_by(value) {
        (Op::Load, _) => Some(Source { load: editor.definition(value)?, path: SmallVec::new() }),
        (Op::CopyLogical | Op::CopyObject, &[original]) => inner(original),
        (Op::CompositeExtract, [whole, path @ ..]) => {
            let mut source = inner(*whole)?;
            source.path.extend_from_slice(path);
            Some(source)
        }
        // This is how front ends copy between types that differ only in layout.
        (Op::CompositeConstruct, parts) if editor.part_count(editor.type_of(value)) == Some(parts.len() as u32) => {
            let mut wholes = parts.iter().zip(0..).map(|(&part, index)| {
                let mut source = inner(part)?;
                (source.path.pop() == Some(index)).then_some(source)
            });
            let source = wholes.next()??;
            let ty = editor.type_at(editor.result_type(source.load), &source.path)?;
            let is_alike = editor.made_by(ty).0 == editor.made_by(editor.type_of(value)).0
                && editor.part_count(ty) == Some(parts.len() as u32);
            (is_alike && wholes.all(|other| other.as_ref() == Some(&source))).then_some(source)
        }
        _ => None,
    }
}

/// Makes each load of the copy go to the original, if all can.
fn redirect(editor: &mut Editor, local: &Local, store: Inst, source: &Source) -> Option<()> {
    let base = editor.operands(source.load)[0];
    let (class, whole) = editor.target(base)?;
    // A kernel's built-in variables are not memory that drivers can index.
    if (!editor.facts.is_shader && class == StorageClass::Input) || !editor.has_aligned_parts(base) {
        return None;
    }
    let mut paths: FxHashMap<Id, (Vec<Id>, Id)> = FxHashMap::default();
    paths.insert(local.id, (Vec::new(), editor.type_at(whole, &source.path)?));
    for &chain in &local.chains {
        let (from, indexes) = editor.chain(editor.result(chain))?;
        let (path, ty) = paths.get(&from)?;
        let ty = indexes
            .iter()
            .try_fold(*ty, |ty, &index| editor.part_type(ty, editor.constant_bits(index).unwrap_or(0) as u32))?;
        paths.insert(editor.result(chain), ([path, indexes].concat(), ty));
    }
    let loads = &local.accesses[1..];
    if !loads.iter().all(|&(load, _)| paths[&editor.operands(load)[0]].1 == editor.result_type(load)) {
        return None;
    }
    let start: Vec<Id> = source.path.iter().map(|&index| editor.u32(index)).collect();
    for &(load, _) in loads {
        let old = editor.operands(load)[0];
        let (path, pointee) = &paths[&old];
        let ty = editor.pointer(class, *pointee);
        let pointer = editor.emit(load, Op::AccessChain, ty, Operand::ids(&[&[base], &start[..], path].concat()));
        [base, old].into_iter().for_each(|from| editor.carry_non_uniform(from, pointer));
        editor.rewrite(load, Op::Load, &[pointer]);
    }
    let value = editor.operands(store)[1];
    for &declare in &local.declares {
        let description = editor.debug_value(declare, value);
        editor.insert_before(store, description);
    }
    local.chains.iter().chain([&store]).for_each(|&inst| editor.remove(inst));
    local.remove(editor);
    Some(())
}
