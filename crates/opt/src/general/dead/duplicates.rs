//! Drops the capabilities, extensions, imports, types and decorations that are stated twice.

use kferry_ir::{Id, Inst, Module, Section};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::Op;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn remove_duplicates(module: &mut Module) {
    let mut merged: FxHashMap<Id, Id> = FxHashMap::default();
    let mut firsts = FxHashMap::default();
    for inst in [Section::Imports, Section::Globals].map(|section| module.section(section).to_vec()).concat() {
        let (op, id) = (module.op(inst), module.result(inst));
        let is_type = op.entry().and_then(|entry| entry.class()) == Some(Class::TypeDeclaration);
        if id != 0 && (is_type || op == Op::ExtInstImport) {
            module.map_ids(inst, |id| merged.get(&id).copied().unwrap_or(id));
            let stated = |(member, decoration)| {
                let (decoration, operands) = module.stated_by(decoration);
                (member, decoration.0, operands.to_vec())
            };
            let mut decorations: Vec<_> = module.decorations(id).map(stated).collect();
            decorations.sort_unstable();
            decorations.dedup();
            let first = *firsts.entry((words(module, inst), decorations)).or_insert(id);
            if first != id {
                merged.insert(id, first);
                module.remove(inst);
            }
        }
    }
    // An announcement of a pointer that is merged goes with it.
    module.sweep();
    module.replace_uses(|id| merged.get(&id).copied().unwrap_or(id));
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

fn words(module: &Module, inst: Inst) -> (Op, Vec<u32>) {
    (module.op(inst), module.operands(inst).to_vec())
}
