//! Drops the functions and the declarations that nothing needs.

use kferry_ir::{Function, Id, Inst, Section};
use kferry_spirv::IdMap;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use crate::Options;
use crate::general::editor::Editor;

/// What may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Unused {
    Functions,
    Variables,
    Constants,
    /// Types too, and inputs that an entry point only lists.
    All,
}

pub fn drop_unused(editor: &mut Editor, unused: Unused, options: &Options) {
    let places = editor.function_places();
    let mut is_used: IdMap<bool> = IdMap::new(editor.bound() as usize);
    let mut pending: Vec<Inst> =
        [Section::ExecutionModes, Section::Tail].iter().flat_map(|&section| editor.section(section)).copied().collect();
    let declarations =
        editor.section(Section::Globals).iter().chain(editor.functions.iter().map(|function| &function.definition));
    let mut roots: Vec<Id> = Vec::new();
    for &inst in declarations.filter(|&&inst| !may_go(editor, inst, unused, options)) {
        match editor.result(inst) {
            0 if editor.op(inst) == Op::TypeForwardPointer => {}
            0 => pending.push(inst),
            id => roots.push(id),
        }
    }
    let has_other_lead =
        |function: &&Function| function.lead.iter().any(|&inst| !matches!(editor.op(inst), Op::Line | Op::NoLine));
    roots.extend(editor.functions.iter().filter(has_other_lead).map(|function| editor.result(function.definition)));
    let keeps_listed = unused != Unused::All || options.preserve_interface;
    let listed = editor.section(Section::EntryPoints).iter().flat_map(|&inst| editor.ids(inst));
    roots.extend(listed.filter(|&id| {
        keeps_listed
            || editor.target(id).is_none_or(|target| target.0 == StorageClass::Output)
            || places.contains_key(&id)
            || asks_for_each_sample(editor, id)
    }));

    let mut mark = |id: Id, pending: &mut Vec<Inst>| {
        if !std::mem::replace(is_used.slot(id), true) {
            match places.get(&id).map(|&place| &editor.functions[place as usize]) {
                Some(function) => pending.extend(function.instructions()),
                None => pending.extend(editor.definition(id)),
            }
            let decorations = editor.decorations(id).map(|decoration| decoration.1);
            pending.extend(
                decorations.filter(|&inst| matches!(editor.op(inst), Op::DecorateId | Op::MemberDecorateIdEXT)),
            );
        }
    };
    roots.into_iter().for_each(|id| mark(id, &mut pending));
    let descriptions = editor.descriptions();
    while let Some(inst) = pending.pop() {
        let is_description = editor.debug_kind(inst).is_some();
        for id in [editor.result_type(inst)].into_iter().chain(editor.ids(inst)) {
            let is_subject = || is_description && matches!(editor.made_by(id).0, Op::Variable | Op::Function);
            if !is_subject() {
                mark(id, &mut pending);
            }
        }
    }

    let definitions = editor.functions.iter().map(|function| function.definition);
    let is_dead = |editor: &Editor, inst: Inst| editor.result(inst) != 0 && !is_used.get(editor.result(inst));
    let dead: Vec<Inst> = editor
        .section(Section::Globals)
        .iter()
        .copied()
        .chain(definitions)
        .filter(|&inst| is_dead(editor, inst))
        .collect();
    dead.into_iter().for_each(|inst| editor.remove(inst));
    if !descriptions.is_empty() {
        let mut globals = Vec::new();
        for inst in std::mem::take(editor.section_mut(Section::Globals)) {
            let gone =
                editor.debug_kind(inst).and_then(|_| editor.ids(inst).find(|&id| editor.definition(id).is_none()));
            globals.extend(gone.map(|subject| editor.debug_forget(inst, subject)));
            globals.push(inst);
        }
        *editor.section_mut(Section::Globals) = globals;
        editor.with_functions(|editor, functions| {
            functions.iter_mut().for_each(|function| editor.drop_stale_debug_values(function))
        });
    }
    editor.sweep();
}

/// Whether listing this input makes a fragment shader run once for each sample.
fn asks_for_each_sample(editor: &Editor, input: Id) -> bool {
    let asks = |id| {
        editor.decorations(id).any(|(_, inst)| match editor.stated_by(inst) {
            (Decoration::BuiltIn, &[which]) => matches!(BuiltIn(which), BuiltIn::SampleId | BuiltIn::SamplePosition),
            (decoration, _) => decoration == Decoration::Sample,
        })
    };
    asks(input) || editor.target(input).is_some_and(|target| editor.holds(target.1, asks))
}

fn may_go(editor: &Editor, inst: Inst, unused: Unused, options: &Options) -> bool {
    let (op, id) = (editor.op(inst), editor.result(inst));
    let has = |decoration| editor.has_decoration(id, decoration);
    let is_exported = || {
        editor
            .decoration(id, Decoration::LinkageAttributes)
            .is_some_and(|link| link.last() != Some(&LinkageType::Import.0))
    };
    let takes = |kind| unused == kind || unused == Unused::All;
    // Such an instruction goes on in the next, which has no result.
    let is_continued = || editor.operands(inst).len() > 65_000;
    match (op, op.entry().and_then(|entry| entry.class())) {
        (Op::Function, _) => takes(Unused::Functions) && !is_exported(),
        (Op::Variable | Op::UntypedVariableKHR, _) => {
            // Others are found by a location, or matter by being there.
            let is_plain = matches!(
                StorageClass(editor.operands(inst)[0]),
                StorageClass::Private
                    | StorageClass::Workgroup
                    | StorageClass::CrossWorkgroup
                    | StorageClass::Input
                    | StorageClass::Output
                    | StorageClass::Uniform
                    | StorageClass::UniformConstant
                    | StorageClass::StorageBuffer
                    | StorageClass::PushConstant
            );
            let is_preserved =
                options.preserve_bindings && (has(Decoration::Binding) || has(Decoration::DescriptorSet));
            takes(Unused::Variables) && is_plain && !is_exported() && !is_preserved && !has(Decoration::HostAccessINTEL)
        }
        (Op::Undef, _) | (_, Some(Class::ConstantCreation)) => {
            let is_preserved = has(Decoration::BuiltIn) || (options.preserve_spec_constants && has(Decoration::SpecId));
            id != 0 && takes(Unused::Constants) && !is_preserved && !is_continued()
        }
        (_, Some(Class::TypeDeclaration)) => id != 0 && unused == Unused::All && !is_continued(),
        _ => false,
    }
}
