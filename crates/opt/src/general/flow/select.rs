//! Turns the phis after an `if` into selects, and drops the `if` where its arms are cheap and harmless.

use kferry_base::graph::Dominators;
use kferry_ir::{Flow, Function, Id, Inst, Operand};
use kferry_spirv::Version;
use kferry_spirv::spec::{Op, SelectionControl};

use super::{merge_blocks, prune};
use crate::general::editor::Editor;

/// The most instructions in both arms together. They will run whichever way the condition goes.
const MOST_SPECULATED: usize = 6;
/// The most blocks in an arm, which are what inner `if`s have left.
const MOST_BLOCKS: usize = 8;

/// The blocks that only one side of a branch runs, and the block that they lead to.
struct Arm {
    code: Vec<Inst>,
    last: u32,
    join: u32,
}

/// Gives whether it changed anything.
pub fn convert_ifs(editor: &mut Editor, function: &mut Function) -> bool {
    if function.blocks.len() < 3 {
        return false;
    }
    let shape = editor.shape(function);
    let (flow, dominators) = (&shape.flow, shape.dominators());
    editor.note_homes(function);
    let mut entries: Vec<usize> =
        (0..function.blocks.len() as u32).map(|place| flow.predecessors.successors(place).len()).collect();
    let mut has_flattened = false;
    for place in (0..function.blocks.len() as u32).rev() {
        let block = &function.blocks[place as usize];
        let (branch, merge) = (block.terminator(), editor.merge_of(block));
        let may_flatten = match merge.map(|merge| (editor.op(merge), editor.operands(merge))) {
            Some((Op::SelectionMerge, &[_, control])) => control & SelectionControl::DontFlatten.0 == 0,
            other => other.is_none() && !editor.facts.is_shader,
        };
        let (Op::BranchConditional, &[yes, no], true) =
            (editor.op(branch), flow.successors.successors(place), may_flatten)
        else {
            continue;
        };
        let condition = editor.operands(branch)[0];
        let merge = merge.and_then(|merge| flow.place(editor.operands(merge)[0]));
        let follow = |start| arm(editor, function, flow, &entries, [place, start], merge);
        let arms = follow(yes).zip(follow(no)).filter(|(yes, no)| {
            let join = &function.blocks[yes.join as usize];
            (yes.join == no.join && merge.is_none_or(|merge| merge == yes.join) && yes.join > place)
                && (entries[yes.join as usize] == 2 && yes.code.len() + no.code.len() <= MOST_SPECULATED)
                && editor.phis(join).iter().all(|&phi| can_select(editor, editor.result_type(phi)))
        });
        if let Some((yes, no)) = arms {
            let (join, label) = (yes.join as usize, editor.label(&function.blocks[yes.last as usize]));
            let mut code: Vec<Inst> = yes.code.into_iter().chain(no.code).map(|inst| editor.take(inst)).collect();
            for phi in editor.phis(&function.blocks[join]) {
                code.extend(select(editor, phi, condition, label));
            }
            code.iter().for_each(|&inst| editor.move_home(inst, place));
            let target = editor.label(&function.blocks[join]);
            code.push(editor.instruction(Op::Branch, &[target]));
            let block = &mut function.blocks[place as usize];
            block.code.truncate(block.code.len() - if merge.is_some() { 2 } else { 1 });
            block.code.append(&mut code);
            (entries[join], has_flattened) = (1, true);
        } else if let Some(merge) = merge {
            select_ready_values(editor, function, flow, dominators, [place, yes, no, merge]);
        }
    }
    let has_changed = editor.settle(function) || has_flattened;
    if has_flattened {
        prune(editor, function);
        merge_blocks(editor, function);
    }
    has_changed
}

fn arm(
    editor: &Editor,
    function: &Function,
    flow: &Flow,
    entries: &[usize],
    [header, start]: [u32; 2],
    merge: Option<u32>,
) -> Option<Arm> {
    let mut arm = Arm { code: Vec::new(), last: header, join: start };
    for _ in 0..=MOST_BLOCKS {
        if entries[arm.join as usize] != 1 || Some(arm.join) == merge {
            return Some(arm);
        }
        let (&branch, code) = function.blocks[arm.join as usize].code.split_last()?;
        for &inst in code.iter().filter(|&&inst| !editor.is_debug(inst) && editor.op(inst) != Op::Nop) {
            let is_cheap = !matches!(editor.op(inst), Op::Phi | Op::ExtInst | Op::FDiv | Op::FRem | Op::FMod)
                && editor.number(editor.result_type(inst)).is_some();
            if !is_cheap || !editor.can_speculate(inst) || arm.code.len() == MOST_SPECULATED {
                return None;
            }
            arm.code.push(inst);
        }
        let next = editor.operands(branch).first().filter(|_| editor.op(branch) == Op::Branch)?;
        (arm.last, arm.join) = (arm.join, flow.place(*next)?);
    }
    None
}

/// Where the arms must stay, the phis whose values were made before the `if` still become selects.
fn select_ready_values(
    editor: &mut Editor,
    function: &Function,
    flow: &Flow,
    dominators: &Dominators,
    [header, yes, no, merge]: [u32; 4],
) {
    let &[first, second] = flow.predecessors.successors(merge) else { return };
    let is_on = |side: u32, from: u32| match side == merge {
        true => from == header,
        false => flow.predecessors.successors(side).len() == 1 && dominators.dominates(side, from),
    };
    let sides = [[first, second], [second, first]];
    let Some([from_yes, _]) = sides.into_iter().find(|from| is_on(yes, from[0]) && is_on(no, from[1])) else { return };
    let (block, label) = (&function.blocks[merge as usize], editor.label(&function.blocks[from_yes as usize]));
    let (anchor, condition) =
        (block.code[editor.phi_count(block)], editor.operands(function.blocks[header as usize].terminator())[0]);
    for phi in editor.phis(block) {
        let (ty, mut values) = (editor.result_type(phi), editor.operands(phi).iter().step_by(2));
        let is_ready = values.all(|&value| editor.home(value).is_none_or(|home| dominators.dominates(home, header)));
        if is_ready && can_select(editor, ty) && !needs_splat(editor, ty) {
            select(editor, phi, condition, label).into_iter().for_each(|inst| editor.insert_before(anchor, inst));
        }
    }
}

fn can_select(editor: &Editor, ty: Id) -> bool {
    // Older OpenCL drivers cannot construct the vector of conditions.
    let is_number = editor.number(ty).is_some() && (editor.facts.is_shader || !needs_splat(editor, ty));
    is_number || (editor.made_by(ty).0 == Op::TypePointer && !editor.facts.has_logical_addressing)
}

/// Before 1.4 a vector needs a condition for each lane.
fn needs_splat(editor: &Editor, ty: Id) -> bool {
    editor.lanes(ty).1 > 1 && editor.version < Version::new(1, 4)
}

/// Removes a phi of two values, and gives the code that makes its result.
fn select(editor: &mut Editor, phi: Inst, mut condition: Id, from_yes: Id) -> Vec<Inst> {
    let (id, ty, pairs) = (editor.result(phi), editor.result_type(phi), editor.operands(phi));
    let [yes, no] = if pairs[1] == from_yes { [pairs[0], pairs[2]] } else { [pairs[2], pairs[0]] };
    let mut code = Vec::new();
    if needs_splat(editor, ty) {
        let (bool, lanes) = (editor.bool(), editor.lanes(ty).1);
        let bools = editor.vector(bool, lanes);
        let (splat, value) =
            editor.create_value(Op::CompositeConstruct, bools, vec![Operand::Id(condition); lanes as usize]);
        code.push(splat);
        condition = value;
    }
    editor.remove(phi);
    code.push(editor.create(Op::Select, ty, id, Operand::ids(&[condition, yes, no])));
    code
}
