//! One walk through a function that rewrites and numbers each instruction after those that it uses. It
//! follows constant branches as it goes, so unrolled code collapses in a single walk.

use kferry_base::graph::Dominators;
use kferry_ir::{Function, Id, Inst};
use kferry_spirv::spec::Op;

use super::numbering::{Numbering, Reach};
use super::rules::{Rules, rewrite};
use crate::general::editor::Editor;
use crate::general::flow::{fold_branches, taken_branch};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The block cannot run.
    Nowhere,
    Only(Id),
    Any,
}

/// Gives whether a branch or a phi went, after which another walk may find more.
pub fn simplify(editor: &mut Editor, function: &mut Function, rules: Option<Rules>, reach: Option<Reach>) -> bool {
    let shape = editor.shape(function);
    let (flow, dominators) = (&shape.flow, shape.dominators());
    editor.note_homes(function);
    let mut numbering = reach.map(|reach| Numbering::new(reach, function));
    let mut ways = vec![Way::Any; function.blocks.len()];
    let (follows_branches, mut has_dropped_phi) = (rules == Some(Rules::All), false);
    for (block, place) in function.blocks.iter().zip(0..) {
        let label = editor.label(block);
        let is_taken = |ways: &[Way], from: u32| [Way::Any, Way::Only(label)].contains(&ways[from as usize]);
        let predecessors = flow.predecessors.successors(place);
        let enters =
            |&from: &u32| is_taken(&ways, from) && dominators.is_reachable(from) && !dominators.dominates(place, from);
        if place != 0 && !predecessors.iter().any(enters) {
            ways[place as usize] = Way::Nowhere;
            continue;
        }
        if let Some(numbering) = numbering.as_mut().filter(|_| predecessors.last().is_some_and(|&from| from >= place)) {
            numbering.enter_loop();
        }
        for &inst in &block.code {
            if matches!(editor.op(inst), Op::Branch | Op::SelectionMerge | Op::LoopMerge) {
                continue;
            }
            editor.resolve_operands(inst);
            if editor.op(inst) == Op::Phi && follows_branches {
                let is_live = |label| flow.place(label).is_some_and(|from| is_taken(&ways, from));
                if let Some(value) = only_value(editor, inst, is_live, dominators, place) {
                    editor.replace(inst, value);
                    has_dropped_phi |= predecessors.last().is_some_and(|&from| from >= place);
                }
            } else if let Some(rules) = rules {
                rewrite(editor, inst, rules);
            }
            if let Some(numbering) = &mut numbering {
                numbering.visit(editor, inst, place, dominators);
            }
        }
        let branch = block.terminator();
        let condition = editor.operands(branch).first().filter(|_| follows_branches);
        if let Some(target) = condition.and_then(|&condition| taken_branch(editor, branch, condition)) {
            ways[place as usize] = Way::Only(target);
        }
    }
    editor.settle(function);
    let count = function.blocks.len();
    if ways.iter().any(|way| matches!(way, Way::Only(_))) {
        fold_branches(editor, function);
    }
    has_dropped_phi || function.blocks.len() < count
}

/// The one value that a phi can have. An undefined value may as well be that one.
fn only_value(
    editor: &mut Editor,
    phi: Inst,
    is_live: impl Fn(Id) -> bool,
    dominators: &Dominators,
    place: u32,
) -> Option<Id> {
    let (mut only, mut has_undefined) = (None, false);
    for pair in editor.operands(phi).chunks_exact(2).filter(|pair| pair[0] != editor.result(phi) && is_live(pair[1])) {
        if editor.made_by(pair[0]).0 == Op::Undef {
            has_undefined = true;
        } else if *only.get_or_insert(pair[0]) != pair[0] {
            return None;
        }
    }
    let is_there =
        |&value: &Id| editor.home(value).is_none_or(|home| home != place && dominators.dominates(home, place));
    match only {
        Some(value) => Some(value).filter(|value| !has_undefined || is_there(value)),
        None => {
            let ty = editor.result_type(phi);
            Some(editor.undefined(ty))
        }
    }
}
