//! Drops the declarations that nothing needs.

use kferry_ir::{Id, Inst, Section};
use kferry_spirv::IdMap;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{BuiltIn, Decoration, LinkageType, Op, StorageClass};

use crate::Options;
use crate::general::editor::Editor;

/// What may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Unused {
    Variables,
    Constants,
    /// Types too, and inputs that an entry point only lists.
    All,
    /// Such outputs too.
    AllAndOutputs,
}

impl Unused {
    fn is_all(self) -> bool {
        matches!(self, Self::All | Self::AllAndOutputs)
    }
}

pub fn drop_unused(editor: &mut Editor, unused: Unused, options: &Options) {
    let mut marker = Marker { editor, is_used: IdMap::new(editor.bound() as usize), pending: Vec::new() };
    for &inst in editor.section(Section::Globals) {
        match editor.result(inst) {
            0 if editor.op(inst) == Op::TypeForwardPointer => {}
            0 => marker.mark_operands(inst),
            id if !may_go(editor, inst, unused, options) => marker.mark(id),
            _ => {}
        }
    }
    let keeps_listed = !unused.is_all() || options.preserve_interface;
    let is_output = |id| editor.target(id).is_some_and(|target| target.0 == StorageClass::Output);
    let listed = editor.section(Section::EntryPoints).iter().flat_map(|&inst| editor.ids(inst));
    listed
        .filter(|&id| keeps_listed || (unused == Unused::All && is_output(id)) || asks_for_each_sample(editor, id))
        .for_each(|id| marker.mark(id));
    for &inst in editor.section(Section::ExecutionModes).iter().chain(editor.section(Section::Tail)) {
        marker.mark_operands(inst);
    }
    for function in &editor.functions {
        // What a function defines needs no second look.
        function.instructions().for_each(|inst| *marker.is_used.slot(editor.result(inst)) = true);
        function.instructions().for_each(|inst| marker.mark_operands(inst));
    }
    // A decoration's operands are needed if its target is, and may have decorations themselves.
    let is_by_id = |&inst: &Inst| matches!(editor.op(inst), Op::DecorateId | Op::MemberDecorateIdEXT);
    let mut decorations: Vec<Inst> = editor.section(Section::Annotations).iter().copied().filter(is_by_id).collect();
    loop {
        while let Some(inst) = marker.pending.pop() {
            marker.mark_operands(inst);
        }
        let is_due = |inst: &mut Inst| {
            let target = editor.operands(*inst)[0];
            marker.is_used.get(target) || editor.made_by(target).0 == Op::DecorationGroup
        };
        marker.pending = decorations.extract_if(.., is_due).collect();
        if marker.pending.is_empty() {
            break;
        }
    }
    let is_used = marker.is_used;
    for inst in editor.section(Section::Globals).to_vec() {
        if editor.result(inst) != 0 && !is_used.get(editor.result(inst)) {
            editor.remove(inst);
        }
    }
    forget_removed(editor);
}

struct Marker<'a> {
    editor: &'a Editor<'a>,
    is_used: IdMap<bool>,
    pending: Vec<Inst>,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, id: Id) {
        if !std::mem::replace(self.is_used.slot(id), true) {
            self.pending.extend(self.editor.definition(id));
        }
    }

    /// To be described keeps no variable alive.
    #[inline]
    fn mark_operands(&mut self, inst: Inst) {
        let editor = self.editor;
        let is_description = editor.debug_kind(inst).is_some();
        self.mark(editor.result_type(inst));
        editor
            .ids(inst)
            .filter(|&id| !is_description || editor.made_by(id).0 != Op::Variable)
            .for_each(|id| self.mark(id));
    }
}

/// Takes the variables and functions that were removed out of the debug information.
pub fn forget_removed(editor: &mut Editor) {
    if editor.facts.has_debug_info {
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
}

pub fn is_exported(editor: &Editor, id: Id) -> bool {
    editor.decoration(id, Decoration::LinkageAttributes).is_some_and(|link| link.last() != Some(&LinkageType::Import.0))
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
    let takes = |kind| unused == kind || unused.is_all();
    // Such an instruction goes on in the next, which has no result.
    let is_continued = || editor.operands(inst).len() > 65_000;
    match (op, op.entry().and_then(|entry| entry.class())) {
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
            takes(Unused::Variables)
                && is_plain
                && !is_exported(editor, id)
                && !is_preserved
                && !has(Decoration::HostAccessINTEL)
        }
        (Op::Undef, _) | (_, Some(Class::ConstantCreation)) => {
            let is_preserved = has(Decoration::BuiltIn) || (options.preserve_spec_constants && has(Decoration::SpecId));
            id != 0 && takes(Unused::Constants) && !is_preserved && !is_continued()
        }
        (_, Some(Class::TypeDeclaration)) => id != 0 && unused.is_all() && !is_continued(),
        _ => false,
    }
}
