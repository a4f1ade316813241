//! Drops the capabilities, extensions, imports, types, constants and decorations that are stated twice.

use kferry_ir::{Id, Inst, Module, Section};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::Op;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn remove_duplicates(module: &mut Module) {
    merge_equal(module, |op| op == Op::ExtInstImport || class(op) == Some(Class::TypeDeclaration));
    for inst in module.instructions().filter(|&inst| module.op(inst) == Op::CopyLogical).collect::<Vec<_>>() {
        if module.type_of(module.operands(inst)[0]) == module.result_type(inst) {
            module.set_op(inst, Op::CopyObject);
        }
    }
    let mut seen = FxHashSet::default();
    for inst in [Section::Capabilities, Section::Extensions, Section::Annotations]
        .map(|section| module.section(section).to_vec())
        .concat()
    {
        if module.result(inst) == 0 && !seen.insert(words(module, inst)) {
            module.remove(inst);
        }
    }
}

/// Types that then have the same operands are merged too, where they may not be declared twice.
pub fn unify_constants(module: &mut Module) {
    merge_equal(module, |op| match class(op) {
        Some(Class::TypeDeclaration) => {
            !matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer)
        }
        // Each of these can be given a value of its own.
        Some(Class::ConstantCreation) => !matches!(op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse),
        _ => false,
    });
}

fn class(op: Op) -> Option<Class> {
    op.entry()?.class()
}

fn merge_equal(module: &mut Module, may_merge: impl Fn(Op) -> bool) {
    let mut merged: FxHashMap<Id, Id> = FxHashMap::default();
    let mut firsts = FxHashMap::default();
    for inst in [Section::Imports, Section::Globals].map(|section| module.section(section).to_vec()).concat() {
        let (op, id) = (module.op(inst), module.result(inst));
        if id != 0 && may_merge(op) {
            module.map_ids(inst, |id| merged.get(&id).copied().unwrap_or(id));
            let stated = |(member, decoration)| {
                let (decoration, operands) = module.stated_by(decoration);
                (member, decoration.0, operands.to_vec())
            };
            let mut decorations: Vec<_> = module.decorations(id).map(stated).collect();
            decorations.sort_unstable();
            decorations.dedup();
            let first = *firsts.entry((words(module, inst), module.result_type(inst), decorations)).or_insert(id);
            if first != id {
                merged.insert(id, first);
                module.remove(inst);
            }
        }
    }
    // An announcement of a pointer that is merged goes with it.
    module.sweep();
    module.replace_uses(|id| merged.get(&id).copied().unwrap_or(id));
}

fn words(module: &Module, inst: Inst) -> (Op, Vec<u32>) {
    (module.op(inst), module.operands(inst).to_vec())
}
