//! Global variables, decorations and extensions.

use kferry_spirv::Version;
use kferry_spirv::spec::DebugInfo;

use crate::jobs::flatten_decorations;
use crate::jobs::prelude::*;

#[derive(Clone, Copy)]
pub struct Variable {
    pub inst: Inst,
    pub id: Id,
    pub class: StorageClass,
    /// What it holds; 0 if it is untyped.
    pub ty: Id,
}

impl Variable {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        let is_variable = |&inst: &Inst| matches!(module.op(inst), Op::Variable | Op::UntypedVariableKHR);
        let (inst, (class, ty)) = (module.definition(id).filter(is_variable)?, module.target(id)?);
        Some(Self { inst, id, class, ty })
    }

    pub fn declare(module: &mut Module, class: StorageClass, ty: Id) -> Self {
        let pointer = module.pointer(class, ty);
        let (inst, id) = module.create_value(Op::Variable, pointer, [Operand::Literal(class.0)]);
        module.push(Section::Globals, inst);
        Self { inst, id, class, ty }
    }

    /// [`Module::order_globals`] must follow.
    pub fn retype(self, module: &mut Module, ty: Id) {
        let pointer = module.pointer(self.class, ty);
        module.set_result_type(self.inst, pointer);
    }

    pub fn has_initializer(self, module: &Module) -> bool {
        module.operands(self.inst).len() > 1
    }
}

pub fn global_variables(module: &Module) -> Vec<Variable> {
    module.section(Section::Globals).iter().filter_map(|&inst| Variable::of(module, module.result(inst))).collect()
}

/// Whether an instruction only lists or describes its operands.
pub fn is_mention(module: &Module, inst: Inst) -> bool {
    module.op(inst) == Op::EntryPoint || matches!(module.extended(inst), Some((Set::DebugInfo, _)))
}

/// Removes a value that only [mentions](is_mention) are left of. Debug information keeps a global variable, as one
/// that has no storage. [`Module::order_globals`] must follow.
pub fn remove_mentioned(module: &mut Module, id: Id, users: &[Inst]) {
    for &user in users.iter() {
        match module.extended(user) {
            Some((Set::DebugInfo, number)) if number == DebugInfo::DebugGlobalVariable.0 => {
                let operands = [Operand::Id(module.operands(user)[0]), Operand::Literal(DebugInfo::DebugInfoNone.0)];
                let none = module.declare(Op::ExtInst, module.result_type(user), &operands);
                redirect(module, &[user], id, none);
            }
            Some((Set::DebugInfo, _)) if module.ids(user).any(|used| used == id) => module.remove(user),
            _ => {}
        }
    }
    if let Some(inst) = module.definition(id) {
        module.remove(inst);
    }
}

pub fn member_value(module: &Module, structure: Id, member: u32, wanted: Decoration) -> Option<u32> {
    module.member_decoration(structure, member, wanted)?.first().copied()
}

/// Whether the id or one of its members has the decoration.
pub fn has_anywhere(module: &Module, id: Id, wanted: Decoration) -> bool {
    module.decorations(id).any(|(_, inst)| module.stated_by(inst).0 == wanted)
}

pub fn keep_non_uniform(module: &mut Module, from: Id, to: Id) {
    if !module.has_decoration(to, Decoration::NonUniform) {
        module.copy_decorations(from, to, |decoration| decoration == Decoration::NonUniform);
    }
}

pub fn remove_decorations(module: &mut Module, unwanted: &[Decoration]) {
    flatten_decorations::run(module);
    module.remove_from(Section::Annotations, |module, inst| unwanted.contains(&module.stated_by(inst).0));
}

pub fn raise_version(module: &mut Module, least: Version, cause: &str, warnings: &mut Warnings) {
    if module.version < least {
        let message = format!("the module was SPIR-V {}, and is now {least} for {cause}", module.version);
        warnings.push(Diagnostic::warning("version-raised", message));
        module.version = least;
    }
}
