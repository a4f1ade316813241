//! Removes what a module says only to debuggers and other tools.

use kferry_ir::{Inst, Module, Section, Set};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashSet;

/// A string stays if something other than debug information uses it, as a format of `debugPrintfEXT` does.
pub fn debug(module: &mut Module) {
    remove_where(module, |module, inst| match module.op(inst) {
        Op::Source | Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed => true,
        Op::Name | Op::MemberName | Op::Line | Op::NoLine => true,
        _ => set_of(module, inst) == Some(Set::DebugInfo),
    });
    // Only a non-semantic instruction can use one that has gone.
    for inst in module.instructions().collect::<Vec<_>>() {
        if set_of(module, inst) == Some(Set::NonSemantic) && module.ids(inst).any(|id| module.definition(id).is_none())
        {
            module.remove(inst);
        }
    }
    let is_string = |&id: &u32| module.made_by(id).0 == Op::String;
    let used: FxHashSet<_> = module.instructions().flat_map(|inst| module.ids(inst)).filter(is_string).collect();
    remove_where(module, |module, inst| module.op(inst) == Op::String && !used.contains(&module.result(inst)));
    if !module.section(Section::Imports).iter().any(|&inst| is_non_semantic(module, inst)) {
        module.remove_extension("SPV_KHR_non_semantic_info");
    }
}

/// Non-semantic instruction sets, and the decorations that only reflect HLSL source.
pub fn non_semantic(module: &mut Module) {
    let reflection = [Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer];
    remove_where(module, |module, inst| match module.op(inst) {
        Op::Name | Op::MemberName => false,
        _ if module.described_by(inst).is_some() => reflection.contains(&module.stated_by(inst).0),
        _ => is_non_semantic(module, inst),
    });
    for name in ["SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"] {
        module.remove_extension(name);
    }
    let has_string = |&inst: &Inst| matches!(module.op(inst), Op::DecorateString | Op::MemberDecorateString);
    if !module.section(Section::Annotations).iter().any(has_string) {
        module.remove_extension("SPV_GOOGLE_decorate_string");
    }
}

/// The import that this is, or that it is an instruction of.
fn import_of(module: &Module, inst: Inst) -> Option<Inst> {
    match module.op(inst) {
        Op::ExtInstImport => Some(inst),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => module.definition(*module.operands(inst).first()?),
        _ => None,
    }
}

fn set_of(module: &Module, inst: Inst) -> Option<Set> {
    import_of(module, inst).map(|import| module.set(module.result(import)))
}

fn is_non_semantic(module: &Module, inst: Inst) -> bool {
    import_of(module, inst).is_some_and(|import| module.string_at(import, 0).starts_with(b"NonSemantic."))
}

/// All are judged before any is removed.
fn remove_where(module: &mut Module, is_unwanted: impl Fn(&Module, Inst) -> bool) {
    for inst in module.instructions().filter(|&inst| is_unwanted(module, inst)).collect::<Vec<_>>() {
        module.remove(inst);
    }
}
