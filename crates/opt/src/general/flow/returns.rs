//! Gives a function one return, outside every construct.
//!
//! A shader's body is wrapped in a switch with one case, so that a return becomes a break. From a loop or
//! another switch it takes several breaks: the return sets a flag, and a new block after each such
//! construct tests it.

use kferry_ir::{Block, Flow, Function, Id, Operand};
use kferry_spirv::spec::{Op, SelectionControl};

use super::{prune, repair_dominance};
use crate::general::editor::Editor;

pub fn merge_returns(editor: &mut Editor, function: &mut Function) {
    let is_return =
        |&place: &u32| matches!(editor.op(function.blocks[place as usize].terminator()), Op::Return | Op::ReturnValue);
    let returns: Vec<u32> = (0..function.blocks.len() as u32).filter(is_return).collect();
    if function.blocks.len() < 2 || returns.is_empty() {
        return;
    }
    let shape = editor.shape(function);
    let (flow, structure) = (&shape.flow, &shape.structure);
    if matches!(returns[..], [only] if structure.context(only).header.is_none()) {
        return;
    }
    let (first_variable, ty) = (editor.bound(), editor.result_type(function.definition));
    let result = (editor.made_by(ty).0 != Op::TypeVoid).then(|| editor.variable(ty, None));
    let last = editor.instruction(Op::Return, &[]);
    let exit = editor.create_block(vec![last]);
    if let Some(result) = result {
        let value = editor.emit_load(last, ty, result);
        editor.rewrite(last, Op::ReturnValue, &[value]);
    }

    // For each construct that a return leaves, the label of the block that tests the flag.
    let mut tests: Vec<Option<Id>> = vec![None; function.blocks.len()];
    for &place in &returns {
        let mut left = structure.context(place).breakable;
        while let Some(header) = left.filter(|&header| tests[header as usize].is_none()) {
            tests[header as usize] = Some(editor.new_id());
            left = structure.context(header).breakable;
        }
    }
    let exit_label = editor.label(&exit);
    let way_out = |place: u32| structure.context(place).breakable.and_then(|header| tests[header as usize]);
    let flag = tests.iter().any(Option::is_some).then(|| {
        let bool = editor.bool();
        let (no, yes) = (editor.constant(bool, 0), editor.constant(bool, 1));
        (bool, editor.variable(bool, Some(no)), yes)
    });
    for &place in &returns {
        let terminator = function.blocks[place as usize].terminator();
        if let (Some(result), &[value]) = (result, editor.operands(terminator)) {
            editor.emit_store(terminator, result, value);
        }
        if let Some((_, flag, yes)) = flag.filter(|_| way_out(place).is_some()) {
            editor.emit_store(terminator, flag, yes);
        }
        editor.rewrite(terminator, Op::Branch, &[way_out(place).unwrap_or(exit_label)]);
    }
    for place in 0..tests.len() as u32 {
        let (Some(label), Some(header), Some((bool, flag, _))) = (tests[place as usize], structure.header(place), flag)
        else {
            continue;
        };
        let mut test = take_over_merge(editor, function, flow, [place, header.merge], label);
        let (load, has_returned) = editor.create_value(Op::Load, bool, [Operand::Id(flag)]);
        let targets =
            [has_returned, way_out(place).unwrap_or(exit_label), editor.label(&function.blocks[header.merge as usize])];
        test.code.extend([load, editor.instruction(Op::BranchConditional, &targets)]);
        function.blocks.push(test);
    }
    function.blocks.push(exit);
    if editor.facts.is_shader {
        wrap_in_switch(editor, function, exit_label);
    }
    editor.settle(function);
    prune(editor, function);
    repair_dominance(editor, function, first_variable);
}

/// A new block, so far with only phis, that takes the place of a construct's merge block.
fn take_over_merge(
    editor: &mut Editor,
    function: &Function,
    flow: &Flow,
    [header, merge]: [u32; 2],
    label: Id,
) -> Block {
    let old = &function.blocks[merge as usize];
    let old_label = editor.label(old);
    // The old merge block may head a loop, and keeps its back edge.
    let exits = flow.predecessors.successors(merge).iter().filter(|&&from| from < merge);
    let branches = exits.map(|&from| function.blocks[from as usize].terminator());
    for inst in branches.chain(editor.merge_of(&function.blocks[header as usize])).collect::<Vec<_>>() {
        editor.map_ids(inst, |id| if id == old_label { label } else { id });
    }
    let mut block = Block::new(editor.create(Op::Label, 0, label, []), Vec::new());
    for phi in editor.phis(old) {
        let (pairs, ty) = (editor.operands(phi).to_vec(), editor.result_type(phi));
        let (entering, returning): (Vec<_>, Vec<_>) =
            pairs.chunks_exact(2).partition(|pair| flow.place(pair[1]).is_some_and(|from| from < merge));
        let (inst, value) = editor.create_value(Op::Phi, ty, Operand::ids(&entering.concat()));
        block.code.push(inst);
        editor.rewrite(phi, Op::Phi, &[&[value, label], &returning.concat()[..]].concat());
    }
    block
}

fn wrap_in_switch(editor: &mut Editor, function: &mut Function, exit: Id) {
    let body = &mut function.blocks[0];
    let is_entry_s = |&inst: &_| {
        matches!(editor.op(inst), Op::Variable | Op::UntypedVariableKHR)
            || editor.debug_kind(inst) == Some(kferry_spirv::spec::ShaderDebugInfo::DebugFunctionDefinition)
    };
    let (mut code, rest): (Vec<_>, Vec<_>) = body.code.iter().copied().partition(is_entry_s);
    body.code = rest;
    let (zero, start) = (editor.u32(0), editor.label(body));
    code.push(editor.create(Op::SelectionMerge, 0, 0, [Operand::Id(exit), Operand::Literal(SelectionControl::None.0)]));
    code.push(editor.instruction(Op::Switch, &[zero, start]));
    function.blocks.insert(0, editor.create_block(code));
}
