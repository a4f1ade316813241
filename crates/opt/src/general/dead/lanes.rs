//! Finds which parts of each value are read, and cuts off what makes only the others.

use kferry_ir::{Function, Id, Inst};
use kferry_spirv::spec::Op;

use crate::general::editor::Editor;

/// A bit for each lane, member or element. A value that has no parts, or more than 64, has all or none.
type Parts = u64;
const ALL: Parts = Parts::MAX;

/// Gives whether it changed anything.
pub fn drop_dead_lanes(editor: &mut Editor, function: &mut Function) -> bool {
    let takes_apart = |inst| matches!(editor.op(inst), Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle);
    if !function.code().any(takes_apart) {
        return false;
    }
    // While this pass runs, an instruction's home is its place in this list.
    let mut nodes = Vec::with_capacity(function.size());
    function.code().filter(|&inst| !editor.is_debug(inst)).for_each(|inst| nodes.push(inst));
    nodes.iter().zip(0..).for_each(|(&inst, node)| editor.move_home(inst, node));
    let mut read: Vec<Parts> = nodes.iter().map(|&inst| if can_be_undefined(editor, inst) { 0 } else { ALL }).collect();
    let mut pending: Vec<usize> = (0..nodes.len()).filter(|&node| read[node] != 0).collect();
    while let Some(node) = pending.pop() {
        read_by(editor, nodes[node], read[node], |operand, parts| {
            if let Some(node) = editor.home(operand).map(|node| node as usize).filter(|&node| parts & !read[node] != 0)
            {
                read[node] |= parts;
                pending.push(node);
            }
        });
    }
    for (&inst, &parts) in nodes.iter().zip(&read) {
        match (editor.op(inst), editor.operands(inst)) {
            (Op::CompositeInsert, &[_, whole, index, ..]) if parts != 0 && parts & part(editor, whole, index) == 0 => {
                editor.replace(inst, whole)
            }
            _ if parts == 0 => {
                let ty = editor.result_type(inst);
                let undefined = editor.undefined(ty);
                editor.replace(inst, undefined);
            }
            _ => {}
        }
    }
    editor.settle(function)
}

fn can_be_undefined(editor: &mut Editor, inst: Inst) -> bool {
    let ty = editor.result_type(inst);
    let is_data = match editor.number(ty) {
        Some(_) => !editor.is_storage_only(ty),
        None => {
            editor.part_count(ty).is_some()
                && matches!(editor.op(inst), Op::CompositeInsert | Op::CompositeConstruct | Op::Phi)
        }
    };
    is_data && editor.op(inst) != Op::Undef && editor.is_droppable(inst)
}

fn has_parts(editor: &Editor, value: Id) -> bool {
    editor.part_count(editor.type_of(value)).is_some_and(|count| count <= Parts::BITS)
}

fn part(editor: &Editor, whole: Id, index: u32) -> Parts {
    if has_parts(editor, whole) { Parts::checked_shl(1, index).unwrap_or(0) } else { ALL }
}

/// Tells what an instruction reads of each operand, to make these parts of its result.
fn read_by(editor: &Editor, inst: Inst, parts: Parts, mut read: impl FnMut(Id, Parts)) {
    let id = editor.result(inst);
    let lanes = |value| editor.lanes(editor.type_of(value)).1;
    let all_if = |is_read: bool| if is_read { ALL } else { 0 };
    match (editor.op(inst), editor.operands(inst)) {
        (Op::CompositeExtract, &[whole, index, ..]) => read(whole, part(editor, whole, index)),
        (Op::CompositeInsert, &[value, whole, index, ref deeper @ ..]) if has_parts(editor, id) => {
            let (set, exist) = (
                part(editor, id, index),
                ALL >> (Parts::BITS - editor.part_count(editor.type_of(id)).unwrap_or(1).max(1)),
            );
            read(value, all_if(parts & set != 0));
            read(whole, if deeper.is_empty() { parts & exist & !set } else { parts });
        }
        (Op::VectorShuffle, &[first, second, ref chosen @ ..])
            if [id, first, second].iter().all(|&id| has_parts(editor, id)) =>
        {
            for (&lane, _) in
                chosen.iter().zip(0..).filter(|&(&lane, index)| lane != u32::MAX && parts >> index & 1 == 1)
            {
                let (vector, lane) = if lane < lanes(first) { (first, lane) } else { (second, lane - lanes(first)) };
                read(vector, part(editor, vector, lane));
            }
        }
        (Op::CompositeConstruct, operands) if lanes(id) > 1 && has_parts(editor, id) => {
            let mut rest = parts;
            for &operand in operands {
                let own = rest & ALL >> (Parts::BITS - lanes(operand));
                read(operand, if lanes(operand) == 1 { all_if(own != 0) } else { own });
                rest = rest.checked_shr(lanes(operand)).unwrap_or(0);
            }
        }
        (Op::Phi | Op::CopyObject, _) => editor.ids(inst).for_each(|operand| read(operand, parts)),
        (op, _) => {
            let is_by_lane = lanes(id) > 1 && works_by_lane(op) && editor.can_speculate(inst);
            editor
                .ids(inst)
                .for_each(|operand| read(operand, if is_by_lane && lanes(operand) == lanes(id) { parts } else { ALL }));
        }
    }
}

#[rustfmt::skip]
fn works_by_lane(op: Op) -> bool {
    matches!(
        op,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate | Op::VectorTimesScalar | Op::IAdd | Op::ISub | Op::IMul
        | Op::SNegate | Op::Not | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::ShiftLeftLogical
        | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ConvertSToF
        | Op::ConvertUToF | Op::FConvert | Op::SConvert | Op::UConvert | Op::Bitcast | Op::Select
    )
}
