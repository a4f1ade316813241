//! The changes that replace one value by another, or work on the module as a whole.

use kferry_ir::{Id, Inst, Module, Operand, Section};
use kferry_spirv::Version;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::{Change, Wanted};

pub fn apply(module: &mut Module, changes: &[Change], wanted: &mut Wanted) {
    let (mut replacements, mut localized) = (FxHashMap::default(), FxHashSet::default());
    for &change in changes {
        match change {
            Change::Forward(inst, operand) => {
                replacements.insert(module.result(inst), replacements.get(&operand).copied().unwrap_or(operand));
                wanted.drop(inst);
            }
            Change::Zero(inst) => drop(replacements.insert(module.result(inst), module.null(module.result_type(inst)))),
            Change::Localize(inst) => {
                localized.insert(inst);
                wanted.drop(inst);
            }
            Change::Strip(inst) => module.remove(inst),
            _ => {}
        }
    }
    if replacements.is_empty() && localized.is_empty() {
        return;
    }
    module.edit_functions(|module, function| {
        let is_atomic = |&inst: &Inst| module.op(inst).entry().and_then(|entry| entry.class()) == Some(Class::Atomic);
        let shared: FxHashSet<Id> =
            function.code().filter(is_atomic).flat_map(|inst| module.ids(inst).next()).collect();
        for inst in function.code().filter(|inst| localized.contains(inst)).collect::<Vec<_>>() {
            let pointer = module.result(inst);
            let class = if shared.contains(&pointer) { StorageClass::Workgroup } else { StorageClass::Function };
            let Some((_, pointee)) = module.target(pointer) else { continue };
            let ty = module.pointer(class, pointee);
            let (variable, id) = module.create_value(Op::Variable, ty, [Operand::Literal(class.0)]);
            match class {
                StorageClass::Function => function.blocks[0].code.insert(0, variable),
                _ => declare_global(module, variable),
            }
            replacements.insert(pointer, id);
        }
        for inst in function.code() {
            module.map_ids(inst, |id| replacements.get(&id).copied().unwrap_or(id));
        }
    });
}

fn declare_global(module: &mut Module, variable: Inst) {
    module.push(Section::Globals, variable);
    if module.version >= Version::new(1, 4) {
        for entry in module.section(Section::EntryPoints).to_vec() {
            let operands: Vec<_> =
                module.marked_operands(entry).chain([Operand::Id(module.result(variable))]).collect();
            module.set_operands(entry, operands);
        }
    }
}

/// The changes that come after the slicing. Gives nothing if the optimizer refuses the module.
pub fn finish(module: &mut Module, changes: &[Change]) -> Option<()> {
    for &change in changes {
        match change {
            Change::Optimize(flags) => {
                for flag in flags {
                    for pass in kferry_opt::parse_flag(flag).ok()? {
                        pass.run(module, &kferry_opt::Options::default()).ok()?;
                    }
                }
            }
            Change::CompactIds => module.compact_ids(),
            _ => {}
        }
    }
    if !changes.iter().any(|change| matches!(change, Change::CompactIds)) {
        // Ids that were taken and not used would make an unchanged module look changed.
        let highest = module.instructions().map(|inst| module.result(inst)).max();
        module.set_bound(highest.unwrap_or(0) + 1);
    }
    Some(())
}
