//! With logical addressing, a pointer argument must be a whole variable. A part of a local variable is copied to
//! a new one before the call, and back after it.

use kferry_spirv::spec::AddressingModel;

use crate::jobs::prelude::*;

pub fn run(module: &mut Module) {
    let addressing = module.section(Section::MemoryModel).first().map(|&inst| module.operands(inst)[0]);
    if matches!(addressing.map(AddressingModel), Some(AddressingModel::Physical32 | AddressingModel::Physical64)) {
        return;
    }
    let mut insertions = Insertions::default();
    module.edit_functions(|module, function| {
        let mut variables = Vec::new();
        for call in function.code() {
            if module.op(call) != Op::FunctionCall {
                continue;
            }
            for operand in 1..module.operands(call).len() {
                let chain = module.operands(call)[operand];
                let Some((StorageClass::Function, ty)) = module.target(chain) else { continue };
                if !is_chain(module.made_by(chain).0) {
                    continue;
                }
                let (pointer, class) = (module.type_of(chain), Operand::Literal(StorageClass::Function.0));
                let variable = Code::new(module, &mut variables).value_of(Op::Variable, pointer, [class]);
                if matches!(module.ty(ty), Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }) {
                    module.decorate(variable, Decoration::AliasedPointer, &[]);
                }
                redirect(module, &[call], chain, variable);
                copy(insertions.before(module, call), ty, chain, variable);
                copy(insertions.after(module, call), ty, variable, chain);
            }
        }
        function.blocks[0].code.splice(0..0, variables);
    });
    insertions.apply(module);
}

fn copy(mut code: Code, ty: Id, from: Id, to: Id) {
    let value = code.value(Op::Load, ty, &[from]);
    code.store(to, value);
}
