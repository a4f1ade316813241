//! Moves a private variable into the one function that uses it. A private variable outlives a call, so that
//! function must run at most once.

use kferry_ir::{Function, Id, Inst, Section};
use kferry_spirv::IdMap;
use kferry_spirv::spec::{Decoration, Op, ShaderDebugInfo as Debug, StorageClass};
use rustc_hash::FxHashMap;

use crate::general::editor::Editor;

#[derive(Default)]
struct Private {
    /// The functions that use it, each with its instructions that do.
    users: Vec<(usize, Vec<Inst>)>,
    description: Option<Inst>,
    must_stay: bool,
}

pub fn localize_private_variables(editor: &mut Editor) {
    let is_private =
        |&inst: &Inst| editor.op(inst) == Op::Variable && editor.operands(inst)[0] == StorageClass::Private.0;
    let variables: Vec<Inst> = editor.section(Section::Globals).iter().copied().filter(is_private).collect();
    if variables.is_empty() {
        return;
    }
    let privates = find_users(editor, &variables);
    let calls = count_calls(editor);
    editor.with_functions(|editor, functions| {
        let mut moved: Vec<Vec<(Inst, &Private, &[Inst])>> = vec![Vec::new(); functions.len()];
        for (&variable, private) in variables.iter().zip(&privates) {
            // Entry points never run together, so each can have its own.
            let is_free = match private.users[..] {
                [(only, _)] => calls[only] != Runs::Often,
                _ => {
                    private.description.is_none()
                        && private.users.iter().all(|user| calls[user.0] == Runs::AsEntryPoint)
                }
            };
            if is_free
                && !private.must_stay
                && !editor.has_decoration(editor.result(variable), Decoration::LinkageAttributes)
            {
                private.users.iter().for_each(|(function, users)| moved[*function].push((variable, private, users)));
            }
        }
        let mut renamed = FxHashMap::default();
        for (function, moved) in functions.iter_mut().zip(&moved).filter(|(_, moved)| !moved.is_empty()) {
            for &(variable, private, users) in moved {
                renamed.insert(editor.result(variable), localize(editor, function, variable, private, users));
            }
            editor.settle(function);
        }
        moved.iter().flatten().for_each(|moved| editor.remove(moved.0));
        for name in editor.section(Section::Names).to_vec() {
            renamed.get(&editor.operands(name)[0]).into_iter().for_each(|&local| editor.set_operand(name, 0, local));
        }
    });
}

fn localize(editor: &mut Editor, function: &Function, variable: Inst, private: &Private, users: &[Inst]) -> Id {
    let old = editor.result(variable);
    let pointee_of = |editor: &Editor, pointer| editor.target(pointer).map_or(0, |target| target.1);
    let (pointee, initializer) = (pointee_of(editor, old), editor.operands(variable).get(1).copied());
    let new = editor.variable(pointee, initializer);
    editor.copy_decorations(old, new, |_| true);
    for &user in users {
        editor.map_ids(user, |id| if id == old { new } else { id });
        if editor.chain(editor.result(user)).is_some() {
            let pointee = pointee_of(editor, editor.result(user));
            let ty = editor.pointer(StorageClass::Function, pointee);
            editor.set_result_type(user, ty);
        }
    }
    if let Some(description) = private.description {
        let (declare, entry) = (editor.debug_localize(description, new), &function.blocks[0]);
        let start = entry.code.iter().rposition(|&inst| editor.op(inst) == Op::Variable).map_or(0, |last| last + 1);
        editor.insert_before(entry.code[start], declare);
    }
    new
}

fn find_users(editor: &Editor, variables: &[Inst]) -> Vec<Private> {
    let mut privates: Vec<Private> = variables.iter().map(|_| Private::default()).collect();
    // For each pointer into a variable, one more than the place of that variable.
    let mut owners = IdMap::<u32>::new(editor.bound() as usize);
    variables.iter().zip(1..).for_each(|(&variable, number)| *owners.slot(editor.result(variable)) = number);
    let owner_of = |owners: &IdMap<u32>, id| (owners.get(id) as usize).checked_sub(1);
    for &inst in [Section::Globals, Section::Tail].iter().flat_map(|&section| editor.section(section)) {
        for private in editor.ids(inst).filter_map(|id| owner_of(&owners, id)) {
            let is_description = editor.debug_kind(inst) == Some(Debug::DebugGlobalVariable);
            privates[private].must_stay |= !is_description || privates[private].description.replace(inst).is_some();
        }
    }
    for (index, function) in editor.functions.iter().enumerate() {
        let phis = function.code().filter(|&inst| editor.op(inst) == Op::Phi);
        for inst in function.code().chain(phis) {
            for (position, id) in editor.ids(inst).enumerate() {
                let Some(owner) = owner_of(&owners, id) else { continue };
                let is_chain = editor.chain(editor.result(inst)).is_some();
                let is_access = is_chain || matches!(editor.op(inst), Op::Load | Op::Store | Op::ImageTexelPointer);
                let private = &mut privates[owner];
                private.must_stay |= !(is_access && position == 0) && editor.op(inst) != Op::CopyMemory;
                match private.users.last_mut().filter(|user| user.0 == index) {
                    Some(user) => user.1.push(inst),
                    None => private.users.push((index, vec![inst])),
                }
                if is_chain {
                    *owners.slot(editor.result(inst)) = owner as u32 + 1;
                }
            }
        }
    }
    privates
}

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Never,
    AsEntryPoint,
    Once,
    Often,
}

/// How often each function may run in one invocation.
fn count_calls(editor: &Editor) -> Vec<Runs> {
    let places = editor.function_places();
    let mut runs = vec![Runs::Never; editor.functions.len()];
    let entry_points = editor.section(Section::EntryPoints).iter().flat_map(|&inst| editor.ids(inst));
    entry_points.filter_map(|id| places.get(&id)).for_each(|&place| runs[place as usize] = Runs::AsEntryPoint);
    for place in editor.call_graph().postorder(0..runs.len() as u32).into_iter().rev() {
        let function = &editor.functions[place as usize];
        if editor.has_decoration(editor.result(function.definition), Decoration::LinkageAttributes) {
            runs[place as usize] = Runs::Often;
        }
        let mut shape = None;
        for (block, at) in function.blocks.iter().zip(0..) {
            for &inst in block.code.iter().filter(|&&inst| editor.may_name_functions(inst)) {
                for callee in editor.functions_named_by(inst) {
                    let structure = &shape.get_or_insert_with(|| editor.shape(function)).structure;
                    let is_once = editor.op(inst) == Op::FunctionCall
                        && !structure.repeats(at)
                        && runs[place as usize] != Runs::Often;
                    let callee = &mut runs[places[&callee] as usize];
                    *callee = if is_once && *callee == Runs::Never { Runs::Once } else { Runs::Often };
                }
            }
        }
    }
    runs
}
