//! Every path through a continue construct must reach the back edge. So a function that is called from one
//! can be inlined only after what ends the invocation has moved into a function of its own.

use kferry_ir::{Function, Id, Inst, Operand};
use kferry_spirv::spec::{FunctionControl, Op};
use rustc_hash::FxHashMap;

use crate::general::editor::Editor;

/// For each function, whether it runs inside a continue construct. It is as long as the list of functions after.
pub fn wrap_kills(editor: &mut Editor) -> Vec<bool> {
    if !editor.facts.is_shader {
        return vec![false; editor.functions.len()];
    }
    let (places, calls) = (editor.function_places(), editor.call_graph());
    let mut callees = Vec::new();
    for (function, place) in editor.functions.iter().zip(0..) {
        if calls.successors(place).is_empty() {
            continue;
        }
        let structure = &editor.shape(function).structure;
        for (block, at) in function.blocks.iter().zip(0..) {
            // A loop of one block is all continue construct.
            if structure.context(at).is_in_continue || structure.continue_target(at) == Some(at) {
                let called = block.code.iter().filter(|&&inst| editor.op(inst) == Op::FunctionCall);
                callees.extend(called.filter_map(|&call| places.get(&editor.operands(call)[0]).copied()));
            }
        }
    }
    let mut is_continuing = calls.reached_from(callees);

    let mut wrappers = FxHashMap::default();
    editor.with_functions(|editor, functions| {
        for (function, _) in functions.iter_mut().zip(&is_continuing).filter(|(_, is_continuing)| **is_continuing) {
            if function.code().filter(|&inst| !editor.is_debug(inst)).count() == 1 {
                continue;
            }
            for terminator in function.blocks.iter().map(|block| block.terminator()) {
                let op = editor.op(terminator);
                if matches!(op, Op::Kill | Op::TerminateInvocation) {
                    let void = editor.declare(Op::TypeVoid, 0, &[]);
                    let wrapper = *wrappers.entry(op).or_insert_with(|| add_wrapper(editor, op, void));
                    editor.emit(terminator, Op::FunctionCall, void, [Operand::Id(wrapper)]);
                    make_return(editor, function, terminator);
                }
            }
            editor.settle(function);
        }
    });
    is_continuing.resize(editor.functions.len(), true);
    is_continuing
}

/// Makes a terminator that is never passed return.
pub fn make_return(editor: &mut Editor, function: &Function, terminator: Inst) {
    let ty = editor.result_type(function.definition);
    if editor.made_by(ty).0 == Op::TypeVoid {
        return editor.rewrite(terminator, Op::Return, &[]);
    }
    let value = editor.undefined(ty);
    editor.rewrite(terminator, Op::ReturnValue, &[value]);
}

fn add_wrapper(editor: &mut Editor, op: Op, void: Id) -> Id {
    let ty = editor.declare(Op::TypeFunction, 0, &[Operand::Id(void)]);
    let (definition, id) =
        editor.create_value(Op::Function, void, [Operand::Literal(FunctionControl::None.0), Operand::Id(ty)]);
    let terminator = editor.instruction(op, &[]);
    let blocks = vec![editor.create_block(vec![terminator])];
    editor.functions.push(Function { lead: Vec::new(), definition, head: Vec::new(), blocks });
    id
}
