//! Lets a kernel be called. SPIR-V lets nothing call an entry point, so a new function takes that role.

use kferry_ir::{Function, Id, Inst, Module, Operand, Section};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;

pub fn make_callable(module: &mut Module, kernel: Id) {
    let Some(body) = module.functions.iter().find(|function| module.result(function.definition) == kernel) else {
        return;
    };
    let parameters = body.head.iter().copied().filter(|&inst| module.op(inst) == Op::FunctionParameter);
    let originals: Vec<Inst> = [body.definition].into_iter().chain(parameters).collect();

    let (mut copies, mut new_ids) = (Vec::new(), FxHashMap::default());
    for &original in &originals {
        let (old, new) = (module.result(original), module.new_id());
        copies.push(module.duplicate(original, new));
        module.copy_decorations(old, new, |decoration| decoration != Decoration::LinkageAttributes);
        new_ids.insert(old, new);
    }
    let operands: Vec<Id> = [kernel].into_iter().chain(copies[1..].iter().map(|&copy| module.result(copy))).collect();
    let call = module.create_value(Op::FunctionCall, module.type_of(kernel), Operand::ids(&operands)).0;
    let code = vec![call, module.create(Op::Return, 0, 0, [])];
    let blocks = vec![module.create_block(code)];
    module.functions.push(Function { lead: Vec::new(), definition: copies[0], head: copies[1..].to_vec(), blocks });

    // Drivers read a kernel's name and those of its parameters, so they move too.
    for (section, subject) in [(Section::EntryPoints, 1), (Section::ExecutionModes, 0), (Section::Names, 0)] {
        for inst in module.section(section).to_vec() {
            if let Some(&new) = module.operands(inst).get(subject).and_then(|old| new_ids.get(old)) {
                module.set_operand(inst, subject, new);
            }
        }
    }
}
