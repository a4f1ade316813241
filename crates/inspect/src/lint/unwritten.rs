//! `unwritten-read`: a variable is read, and nothing anywhere writes it.

use kferry_ir::{Id, Section};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use rustc_hash::FxHashSet;

use super::Remarks;
use super::code::Code;
use super::places::{Access, accesses};

pub fn find(code: &Code) -> Vec<Remarks> {
    let module = code.module;
    let in_functions = module.functions.iter().flat_map(|function| function.code());
    let all = module.section(Section::Globals).iter().copied().chain(in_functions);
    let uses = all.flat_map(|inst| accesses(module, &code.places, inst));
    // A variable is reported once, so it goes in here then too.
    let mut settled: FxHashSet<Id> = uses.filter(|used| used.1 == Access::Write).map(|used| used.0.root).collect();
    let mut found = Vec::new();
    for inst in code.live() {
        for (place, _) in accesses(module, &code.places, inst).filter(|used| used.1 == Access::Read) {
            if starts_undefined(code, place.root) && settled.insert(place.root) {
                found.push(vec![(inst, format!("{} is read, but never written", code.name(place.root)))]);
            }
        }
    }
    found
}

fn starts_undefined(code: &Code, variable: Id) -> bool {
    let module = code.module;
    let (Op::Variable, &[class]) = module.made_by(variable) else { return false };
    // Blocks in workgroup memory all share one storage.
    let is_block = module.target(variable).is_some_and(|target| module.has_decoration(target.1, Decoration::Block));
    let is_own = match StorageClass(class) {
        StorageClass::Function | StorageClass::Private => true,
        class => class == StorageClass::Workgroup && !is_block,
    };
    is_own && !module.has_decoration(variable, Decoration::LinkageAttributes)
}
