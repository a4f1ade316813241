//! Mends what SPIR-V demands of values after code has moved. A value that must cross blocks goes through
//! a variable, and promotion then finds its phis.

use kferry_ir::{Flow, Function, Id, Inst};
use kferry_spirv::spec::{Op, StorageClass};
use rustc_hash::FxHashMap;

use crate::general::editor::Editor;
use crate::general::memory::promote;

/// Makes each definition dominate its uses, and each sampled image stand in the block that uses it. Then it
/// promotes the variables whose ids are `first_variable` or more.
pub fn repair_dominance(editor: &mut Editor, function: &mut Function, first_variable: Id) {
    if function.blocks.len() > 1 {
        let shape = editor.shape(function);
        let (flow, dominators) = (&shape.flow, shape.dominators());
        // A copy has operands of its own, which the next round looks at.
        let mut has_copies = true;
        while std::mem::take(&mut has_copies) {
            editor.note_homes(function);
            let mut variables = FxHashMap::default();
            for (block, place) in function.blocks.iter().zip(0..) {
                for &inst in &block.code {
                    for index in 0..editor.operands(inst).len() {
                        let value = editor.operands(inst)[index];
                        let Some(home) = editor.home(value).filter(|_| editor.is_id(inst, index)) else { continue };
                        let is_phi = editor.op(inst) == Op::Phi;
                        let user =
                            if is_phi { flow.place(editor.operands(inst)[index + 1]).unwrap_or(place) } else { place };
                        let is_near = home == user || editor.made_by(value).0 != Op::SampledImage;
                        if (dominators.dominates(home, user) && is_near) || !dominators.is_reachable(user) {
                            continue;
                        }
                        let is_last = is_phi || inst == block.terminator();
                        let anchor = if is_last { editor.end_of(&function.blocks[user as usize]) } else { inst };
                        let ty = editor.type_of(value);
                        let mended = if let Some(source) =
                            editor.definition(value).filter(|&source| must_be_copied(editor, source))
                        {
                            has_copies = true;
                            let copy = editor.copy_code([source].into_iter(), &mut FxHashMap::default())[0];
                            editor.insert_before(anchor, copy);
                            editor.result(copy)
                        } else {
                            let variable = *variables.entry(value).or_insert_with(|| editor.variable(ty, None));
                            let load = editor.emit_load(anchor, ty, variable);
                            editor.carry_non_uniform(value, load);
                            load
                        };
                        editor.set_operand(inst, index, mended);
                    }
                }
            }
            editor.settle(function);
            if !variables.is_empty() {
                store_definitions(editor, function, &variables);
            }
        }
    }
    if editor.bound() > first_variable {
        promote(editor, function, |_, local| local.id >= first_variable);
    }
}

/// Whether no phi can carry the value, and it can be made again.
fn must_be_copied(editor: &Editor, source: Inst) -> bool {
    let class_of = |pointer| editor.target(pointer).map(|target| target.0);
    let is_logical = |class| editor.facts.has_logical_addressing && class != StorageClass::PhysicalStorageBuffer;
    let is_special =
        class_of(editor.result(source)).is_some_and(is_logical) || editor.is_opaque(editor.result_type(source));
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
            let value = editor.result(inst);
            stores.extend(variables.get(&value).map(|&variable| editor.instruction(Op::Store, &[variable, value])));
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
