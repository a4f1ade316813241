//! Drops the functions that nothing can call.

use kferry_ir::{Function, Section};
use kferry_spirv::spec::Op;

use super::globals::{forget_removed, is_exported};
use crate::general::editor::Editor;

pub fn drop_dead_functions(editor: &mut Editor) {
    let roots = root_functions(editor);
    if editor.functions.len() == 1 && !roots.is_empty() {
        return;
    }
    let is_live = editor.call_graph().reached_from(roots);
    if is_live.contains(&false) {
        let mut places = is_live.iter();
        let (live, dead): (Vec<_>, Vec<_>) =
            std::mem::take(&mut editor.functions).into_iter().partition(|_| places.next() == Some(&true));
        editor.functions = live;
        dead.iter().flat_map(Function::instructions).for_each(|inst| editor.remove(inst));
        forget_removed(editor);
    }
}

/// The places of the functions that are needed whether or not another calls them.
pub fn root_functions(editor: &Editor) -> Vec<u32> {
    let places = editor.function_places();
    let outside =
        [Section::EntryPoints, Section::Globals, Section::Tail].into_iter().flat_map(|section| editor.section(section));
    let named = outside.flat_map(|&inst| editor.functions_named_by(inst)).filter_map(|id| places.get(&id).copied());
    let is_root = |function: &Function| {
        // Other functions may use what stands before this one.
        let has_lead = function.lead.iter().any(|&inst| !matches!(editor.op(inst), Op::Line | Op::NoLine));
        has_lead || is_exported(editor, editor.result(function.definition))
    };
    editor
        .functions
        .iter()
        .zip(0..)
        .filter(|(function, _)| is_root(function))
        .map(|(_, place)| place)
        .chain(named)
        .collect()
}
