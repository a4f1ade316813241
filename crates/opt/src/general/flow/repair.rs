//! Mends what SPIR-V demands of values after code has moved. A value that must cross blocks goes through
//! a variable, and promotion then finds its phis.

use std::rc::Rc;

use kferry_ir::{Flow, Function, Id, Inst, Number, Operand};
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::FxHashMap;

use super::Shape;
use crate::general::editor::Editor;
use crate::general::memory::promote;

/// Makes each definition dominate its uses, and each image stand in the block that uses it. Then it promotes
/// the variables whose ids are `first_variable` or more.
pub fn repair_dominance(editor: &mut Editor, function: &mut Function, first_variable: Id) {
    // A copy has operands of its own, which the next round looks at.
    let mut has_copies = function.blocks.len() > 1;
    while has_copies {
        let mut mender =
            Mender { shape: editor.shape(function), variables: FxHashMap::default(), copies: FxHashMap::default() };
        editor.note_homes(function);
        for (block, place) in function.blocks.iter().zip(0..) {
            block.code.iter().for_each(|&inst| mender.mend(editor, function, inst, place));
        }
        editor.settle(function);
        if !mender.variables.is_empty() {
            store_definitions(editor, function, &mender.variables);
        }
        has_copies = !mender.copies.is_empty();
    }
    if editor.bound() > first_variable {
        promote(editor, function, |_, local| local.id >= first_variable);
    }
}

struct Mender {
    shape: Rc<Shape>,
    /// By the value that each holds.
    variables: FxHashMap<Id, Id>,
    /// By the original, the place of the block, and whether the copy stands at that block's end.
    copies: FxHashMap<(Id, u32, bool), Id>,
}

impl Mender {
    fn mend(&mut self, editor: &mut Editor, function: &Function, inst: Inst, place: u32) {
        let (is_phi, dominators) = (editor.op(inst) == Op::Phi, self.shape.dominators());
        for index in 0..editor.operands(inst).len() {
            let value = editor.operands(inst)[index];
            let Some(home) = editor.home(value).filter(|_| editor.is_id(inst, index)) else { continue };
            let user =
                if is_phi { self.shape.flow.place(editor.operands(inst)[index + 1]).unwrap_or(place) } else { place };
            let Some(source) = editor.definition(value).filter(|_| home != user && dominators.is_reachable(user))
            else {
                continue;
            };
            let is_bound =
                editor.stays_in_its_block(source) && must_be_copied(editor, source) && !editor.is_debug(inst);
            if dominators.dominates(home, user) && !is_bound {
                continue;
            }
            let block = &function.blocks[user as usize];
            let is_last = is_phi || inst == block.terminator();
            let (anchor, ty) = (if is_last { editor.end_of(block) } else { inst }, editor.result_type(source));
            let mended = if must_be_copied(editor, source) {
                *self.copies.entry((value, user, is_last)).or_insert_with(|| {
                    let copy = editor.copy_code([source].into_iter(), &mut FxHashMap::default())[0];
                    editor.insert_before(anchor, copy);
                    editor.result(copy)
                })
            } else {
                let (conversion, held) = carrier(editor, ty);
                let variable = *self.variables.entry(value).or_insert_with(|| editor.variable(held, None));
                let load = editor.emit_load(anchor, held, variable);
                editor.carry_non_uniform(value, load);
                conversion.map_or(load, |op| editor.emit(anchor, op, ty, [Operand::Id(load)]))
            };
            editor.set_operand(inst, index, mended);
        }
    }
}

/// The type that carries values of `ty`. One that a shader may only load and store is widened, by this opcode.
fn carrier(editor: &mut Editor, ty: Id) -> (Option<Op>, Id) {
    let (op, wide) = match editor.number(ty).filter(|_| editor.is_storage_only(ty)) {
        Some(Number::Float(_)) => (Op::FConvert, editor.declare(Op::TypeFloat, 0, &[Operand::Literal(32)])),
        Some(_) => (Op::SConvert, editor.int(32, false)),
        None => return (None, ty),
    };
    let lanes = editor.lanes(ty).1;
    (Some(op), editor.vector(wide, lanes))
}

/// Whether no phi can carry the value, and it can be made again.
fn must_be_copied(editor: &Editor, source: Inst) -> bool {
    let class_of = |pointer| editor.target(pointer).map(|target| target.0);
    let is_logical = |class| editor.facts.has_logical_addressing && class != StorageClass::PhysicalStorageBuffer;
    let is_special =
        class_of(editor.result(source)).is_some_and(is_logical) || editor.is_handle(editor.result_type(source));
    match editor.op(source) {
        Op::Load => is_special && class_of(editor.operands(source)[0]) == Some(StorageClass::UniformConstant),
        Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::PtrAccessChain
        | Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::ImageTexelPointer
        | Op::CopyObject
        | Op::SampledImage
        | Op::Image => is_special,
        _ => false,
    }
}

fn store_definitions(editor: &mut Editor, function: &mut Function, variables: &FxHashMap<Id, Id>) {
    for block in &mut function.blocks {
        let (phi_count, mut stores) = (editor.phi_count(block), Vec::new());
        for (index, inst) in std::mem::take(&mut block.code).into_iter().enumerate() {
            if index >= phi_count {
                block.code.append(&mut stores);
            }
            block.code.push(inst);
            let (mut value, ty) = (editor.result(inst), editor.result_type(inst));
            let Some(&variable) = variables.get(&value) else { continue };
            if let (Some(op), held) = carrier(editor, ty) {
                let (conversion, wide) = editor.create_value(op, held, [Operand::Id(value)]);
                stores.push(conversion);
                value = wide;
            }
            stores.push(editor.instruction(Op::Store, &[variable, value]));
        }
    }
}

/// A variable may hold an image or a sampler where a phi may not.
pub fn demote_opaque_phis(editor: &mut Editor, function: &mut Function) {
    let mut flow = None;
    for block in &function.blocks {
        for phi in editor.phis(block) {
            let ty = editor.result_type(phi);
            let is_barred = match editor.made_by(ty).0 {
                Op::TypeImage | Op::TypeSampler => editor.facts.is_shader,
                op => op == Op::TypeSampledImage,
            };
            if is_barred {
                let (flow, variable) =
                    (flow.get_or_insert_with(|| Flow::new(editor, function)), editor.variable(ty, None));
                for pair in editor.operands(phi).to_vec().chunks_exact(2) {
                    if let Some(from) = flow.place(pair[1]).filter(|_| editor.made_by(pair[0]).0 != Op::Undef) {
                        editor.emit_store(editor.end_of(&function.blocks[from as usize]), variable, pair[0]);
                    }
                }
                editor.rewrite(phi, Op::Load, &[variable]);
            }
        }
    }
    if flow.is_some() {
        for block in &mut function.blocks {
            let count = block.code.iter().rposition(|&inst| editor.op(inst) == Op::Phi).unwrap_or(0);
            block.code[..=count].sort_by_key(|&inst| editor.op(inst) != Op::Phi);
        }
        editor.settle(function);
    }
}
