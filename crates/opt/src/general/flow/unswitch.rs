//! Takes a selection whose condition never changes out of its loop, which is copied for each outcome.

use kferry_ir::{Block, Effect, Flow, Function, Id, Inst, Operand};
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{Op, SelectionControl};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fold_branches;
use super::whole_loops::{WholeLoop, whole_loops};
use crate::general::editor::Editor;
use crate::general::limits;

/// Takes one selection out of each loop. Gives whether there was any.
pub fn unswitch(editor: &mut Editor, function: &mut Function) -> bool {
    let loops = whole_loops(editor, function, &Flow::new(editor, function));
    editor.note_homes(function);
    let results = results_of(editor, function, &loops);
    // All are judged before any is removed.
    let chosen = loops.iter().zip(&results).filter(|(whole, results)| can_copy(editor, function, whole, results));
    let chosen: Vec<_> =
        chosen.filter_map(|(whole, results)| Some((whole, results, condition_of(editor, function, whole)?))).collect();
    for &(whole, results, condition) in &chosen {
        split(editor, function, whole, results, condition);
    }
    editor.settle(function);
    fold_branches(editor, function);
    !chosen.is_empty()
}

/// For each loop, the values that it defines and later code uses, other than in the merge block's phis.
fn results_of(editor: &Editor, function: &Function, loops: &[WholeLoop]) -> Vec<Vec<Id>> {
    let mut owners = vec![None; function.blocks.len()];
    for (whole, index) in loops.iter().zip(0..) {
        whole.places.clone().for_each(|place| owners[place as usize] = Some(index));
    }
    let (mut results, mut seen) = (vec![Vec::new(); loops.len()], FxHashSet::default());
    for (block, place) in function.blocks.iter().zip(0..) {
        for (inst, id) in block.code.iter().flat_map(|&inst| editor.ids(inst).map(move |id| (inst, id))) {
            let Some(owner) = editor.home(id).and_then(|home| owners[home as usize]) else { continue };
            let WholeLoop { places, .. } = &loops[owner];
            if !(places.contains(&place) || place == places.end && editor.op(inst) == Op::Phi) && seen.insert(id) {
                results[owner].push(id);
            }
        }
    }
    results
}

fn can_copy(editor: &Editor, function: &Function, whole: &WholeLoop, results: &[Id]) -> bool {
    // Invocations that take different copies no longer run together.
    let needs_no_others = |&inst: &Inst| match (editor.effect(inst), editor.op(inst)) {
        (Effect::Convergent, op) => op == Op::SampledImage,
        (Effect::Reads, op) => !matches!(op, Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixLoadNV),
        (Effect::Any, op) => {
            let class = op.entry().and_then(|entry| entry.class());
            matches!(op, Op::Store | Op::ImageWrite)
                || matches!(class, Some(Class::ControlFlow | Class::Atomic))
                || editor.is_debug(inst)
        }
        _ => true,
    };
    let fits_a_phi = |&id: &Id| {
        let is_special = |ty| editor.is_handle(ty) || matches!(editor.made_by(ty).0, Op::TypeVoid);
        editor.target(id).is_none() && !editor.holds(editor.type_of(id), is_special)
    };
    whole.size(function) <= limits::UNSWITCHED_INSTRUCTIONS
        && whole.blocks(function).iter().flat_map(|block| &block.code).all(needs_no_others)
        && results.iter().all(fits_a_phi)
}

fn condition_of(editor: &Editor, function: &Function, whole: &WholeLoop) -> Option<Id> {
    let selects = |block: &&Block| {
        editor.op(editor.end_of(block)) == Op::SelectionMerge && editor.op(block.terminator()) == Op::BranchConditional
    };
    let is_invariant = |&id: &Id| editor.home(id).is_none_or(|home| !whole.places.contains(&home));
    let conditions = whole.blocks(function).iter().filter(selects).map(|block| editor.operands(block.terminator())[0]);
    conditions.filter(|&id| editor.constant_bits(id).is_none()).find(is_invariant)
}

/// The loop gives way to two copies, and its merge block becomes that of the choice between them.
fn split(editor: &mut Editor, function: &mut Function, whole: &WholeLoop, results: &[Id], condition: Id) {
    let (entry, join) = (editor.label(&function.blocks[whole.entry as usize]), editor.label(whole.merge(function)));
    let (phis, mut choice) = (editor.phis(whole.merge(function)), editor.create_block(Vec::new()));
    let (start, bool) = (editor.label(&choice), editor.bool());
    let [(mut yes, yes_ids), (mut no, no_ids)] = [1, 0].map(|outcome| {
        let mut ids = FxHashMap::from_iter([(entry, start), (condition, editor.constant(bool, outcome))]);
        (whole.copy(editor, function, &phis, join, &mut ids), ids)
    });
    let control = Operand::Literal(SelectionControl::None.0);
    choice.code.push(editor.create(Op::SelectionMerge, 0, 0, [Operand::Id(join), control]));
    let targets = [condition, editor.label(&yes[0]), editor.label(&no[0])];
    choice.code.push(editor.instruction(Op::BranchConditional, &targets));
    whole.enter_at(editor, function, start);

    let incoming = |id: Id| [yes_ids[&id], yes_ids[&join], no_ids[&id], no_ids[&join]];
    for &phi in &phis {
        editor.rewrite(phi, Op::Phi, &incoming(editor.result(phi)));
    }
    for &id in results {
        let (first, ty) = (whole.merge(function).code[0], editor.type_of(id));
        let joined = editor.emit(first, Op::Phi, ty, Operand::ids(&incoming(id)));
        editor.alias(id, joined);
    }
    whole.blocks(function).iter().for_each(|block| editor.remove(block.label));
    function.blocks.push(choice);
    function.blocks.append(&mut yes);
    function.blocks.append(&mut no);
}
