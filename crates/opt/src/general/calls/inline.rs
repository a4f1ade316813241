//! Inlining. A caller's code flows through a stack, and a call pushes a copy of its callee on top. So the
//! work is as large as the result, however deep the calls go.

use kferry_ir::{Block, Function, Id, Inst, Operand};
use kferry_spirv::spec::{Decoration, FunctionParameterAttribute, Op, ShaderDebugInfo as Debug};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::kill::{make_return, wrap_kills};
use super::policy::{Inlining, plan};
use crate::general::debug::Location;
use crate::general::editor::Editor;
use crate::general::flow::{flatten, merge_returns, prune, rename_predecessors, repair_dominance, split_loop_headers};

/// Gives the ids of the functions that something was inlined into.
pub fn inline(editor: &mut Editor, inlining: Inlining) -> Vec<Id> {
    let is_continuing = wrap_kills(editor);
    let plan = plan(editor, inlining, &is_continuing);
    let mut callees = editor.function_places();
    callees.retain(|_, place| plan.is_inlined[*place as usize]);
    editor.with_functions(|editor, functions| {
        for (place, function) in functions.iter_mut().enumerate().filter(|(place, _)| plan.is_inlined[*place]) {
            prune(editor, function);
            for terminator in function.blocks.iter().map(Block::terminator).filter(|_| is_continuing[place]) {
                if editor.op(terminator) == Op::Unreachable {
                    make_return(editor, function, terminator);
                }
            }
            merge_returns(editor, function);
            split_loop_headers(editor, function, is_call);
        }
        for &caller in &plan.callers {
            prune(editor, &mut functions[caller]);
            split_loop_headers(editor, &mut functions[caller], is_call);
            let mut expander =
                Expander { callees: &callees, pending: Vec::new(), blocks: Vec::new(), moved: FxHashMap::default() };
            expander.expand(editor, functions, caller);
            rename_predecessors(editor, &expander.blocks, &expander.moved);
            let function = &mut functions[caller];
            function.blocks = expander.blocks;
            editor.settle(function);
            prune(editor, function);
            if editor.facts.has_images {
                let first_variable = editor.bound();
                repair_dominance(editor, function, first_variable);
            }
        }
    });
    plan.callers.iter().map(|&caller| editor.result(editor.functions[caller].definition)).collect()
}

struct Expander<'a> {
    /// The places of the functions to inline.
    callees: &'a FxHashMap<Id, u32>,
    /// The next instruction last. Each has the label by which phis know its block.
    pending: Vec<(Inst, Id)>,
    blocks: Vec<Block>,
    /// From that label to the label of the block that its terminator came to be in.
    moved: FxHashMap<Id, Id>,
}

impl Expander<'_> {
    fn expand(&mut self, editor: &mut Editor, functions: &[Function], caller: usize) {
        let code: Vec<Inst> = flatten(&functions[caller].blocks).collect();
        self.push(editor, &code, 0);
        let mut location = Location::default();
        while let Some((inst, known_as)) = self.pending.pop() {
            let op = editor.op(inst);
            if op == Op::Label {
                self.blocks.push(Block::new(inst, Vec::with_capacity(8)));
                location = Location::default();
            } else if let Some(&callee) =
                editor.operands(inst).first().filter(|_| op == Op::FunctionCall).and_then(|id| self.callees.get(id))
            {
                let restated = editor.restate(location);
                self.push(editor, &restated, known_as);
                self.push_body(editor, &functions[callee as usize], inst, location);
            } else {
                let block = self.blocks.last_mut().expect("a function starts with a label");
                block.code.push(inst);
                editor.follow_location(inst, &mut location);
                if matches!(op, Op::Branch | Op::BranchConditional | Op::Switch) && known_as != editor.label(block) {
                    self.moved.insert(known_as, editor.label(block));
                }
            }
        }
    }

    /// `label` is that of the code before the first label.
    fn push(&mut self, editor: &Editor, code: &[Inst], mut label: Id) {
        let start = self.pending.len();
        for &inst in code {
            if editor.op(inst) == Op::Label {
                label = editor.result(inst);
            }
            self.pending.push((inst, label));
        }
        self.pending[start..].reverse();
    }

    fn push_body(&mut self, editor: &mut Editor, callee: &Function, call: Inst, location: Location) {
        let size = callee.size() + callee.blocks.len();
        let (mut ids, mut code) = (FxHashMap::with_capacity_and_hasher(size, FxBuildHasher), Vec::with_capacity(size));
        let parameters: Vec<Id> = callee
            .head
            .iter()
            .map(|&inst| editor.result(inst))
            .filter(|&id| editor.made_by(id).0 == Op::FunctionParameter)
            .collect();
        for (parameter, argument) in parameters.into_iter().zip(editor.operands(call)[1..].to_vec()) {
            let argument = copy_by_value(editor, parameter, argument, &mut code).unwrap_or(argument);
            editor.carry_non_uniform(parameter, argument);
            ids.insert(parameter, argument);
        }
        // The callee's entry block goes on in the caller's, so its label is never defined.
        let entry = editor.new_id();
        ids.insert(editor.label(&callee.blocks[0]), entry);
        let copies = editor.copy_code(flatten(&callee.blocks), &mut ids);
        editor.debug_inline(&copies, location);

        let (mut value, mut after) = (None, None);
        for (index, &inst) in copies.iter().enumerate() {
            match editor.op(inst) {
                Op::Variable | Op::UntypedVariableKHR => {
                    // It gets its first value at each call.
                    let at = if editor.op(inst) == Op::Variable { 1 } else { 2 };
                    if let Some(&initializer) = editor.operands(inst).get(at) {
                        let (variable, kept): (_, Vec<Operand>) =
                            (editor.result(inst), editor.marked_operands(inst).take(at).collect());
                        editor.set_operands(inst, kept);
                        code.push(editor.instruction(Op::Store, &[variable, initializer]));
                    }
                    editor.add_variable(inst);
                }
                Op::Return | Op::ReturnValue => {
                    value = Some(editor.operands(inst).first().copied());
                    if index + 1 < copies.len() {
                        let (label, id) = editor.create_value(Op::Label, 0, []);
                        code.push(editor.instruction(Op::Branch, &[id]));
                        after = Some(label);
                    }
                }
                _ if editor.debug_kind(inst) == Some(Debug::DebugFunctionDefinition) => editor.remove(inst),
                _ => code.push(inst),
            }
        }
        let ty = editor.result_type(call);
        match value {
            Some(Some(value)) => editor.replace(call, value),
            Some(None) => {}
            // It never returns, and the rest of the caller's block cannot run.
            None => {
                after = Some(editor.create_value(Op::Label, 0, []).0);
                if editor.made_by(ty).0 != Op::TypeVoid {
                    let (result, undefined) = (editor.result(call), editor.undefined(ty));
                    editor.alias(result, undefined);
                }
            }
        }
        editor.remove(call);
        code.extend(after);
        self.push(editor, &code, entry);
    }
}

/// A `ByVal` parameter points to a copy that the callee may change.
fn copy_by_value(editor: &mut Editor, parameter: Id, argument: Id, code: &mut Vec<Inst>) -> Option<Id> {
    let by_value = (Decoration::FuncParamAttr, &[FunctionParameterAttribute::ByVal.0][..]);
    editor.decorations(parameter).find(|&(_, inst)| editor.stated_by(inst) == by_value)?;
    let pointee = editor.target(parameter)?.1;
    let copy = editor.variable(pointee, None);
    editor.copy_decorations(parameter, copy, |decoration| decoration == Decoration::Alignment);
    let (load, value) = editor.create_value(Op::Load, pointee, [Operand::Id(argument)]);
    code.extend([load, editor.instruction(Op::Store, &[copy, value])]);
    Some(copy)
}

fn is_call(editor: &Editor, inst: Inst) -> bool {
    editor.op(inst) == Op::FunctionCall
}
