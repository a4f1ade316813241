//! A non-semantic instruction is an `OpExtInstWithForwardRefsKHR` exactly if it names an id that is defined later.

use crate::jobs::prelude::*;

const EXTENSION: &str = "SPV_KHR_relaxed_extended_instruction";

pub fn run(module: &mut Module) {
    let is_non_semantic = |&inst: &Inst| module.string_at(inst, 0).starts_with(b"NonSemantic.");
    let imports = module.section(Section::Imports).iter().copied();
    let sets: FxHashSet<Id> = imports.filter(is_non_semantic).map(|inst| module.result(inst)).collect();
    let (mut defined, mut is_needed) = (FxHashSet::default(), false);
    let instructions: Vec<Inst> = if sets.is_empty() { Vec::new() } else { module.instructions().collect() };
    for inst in instructions {
        if module.extended(inst).is_some() && sets.contains(&module.operands(inst)[0]) {
            let looks_ahead = module.ids(inst).any(|id| !defined.contains(&id));
            module.set_op(inst, if looks_ahead { Op::ExtInstWithForwardRefsKHR } else { Op::ExtInst });
            is_needed |= looks_ahead;
        }
        defined.insert(module.result(inst));
    }
    if is_needed { module.add_extension(EXTENSION) } else { module.remove_extension(EXTENSION) }
}
