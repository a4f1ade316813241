//! Control-flow instructions, each on its own.

use rustc_hash::FxHashSet;

use super::flow::{block_named, targets};
use super::functions::result_type;
use crate::prelude::*;
use crate::rules::operations::logically_match;

pub const RULES: Rules = &[
    (&[Op::Branch], |i| branch_target(i.arg(1))),
    (&[Op::BranchConditional], conditional),
    (&[Op::Switch], switch),
    (&[Op::SelectionMerge], selection_merge),
    (&[Op::LoopMerge], loop_merge),
    (&[Op::Phi], phi),
    (&[Op::Return], return_nothing),
    (&[Op::ReturnValue], return_value),
    (&[Op::Kill, Op::TerminateInvocation], |i| i.only_in("terminator-model", i.name(), &[ExecutionModel::Fragment])),
    (&[Op::IgnoreIntersectionKHR, Op::TerminateRayKHR], |i| {
        i.only_in("terminator-model", i.name(), &[ExecutionModel::AnyHitKHR])
    }),
    (&[Op::AbortKHR], abort),
    (&[Op::LifetimeStart, Op::LifetimeStop], lifetime),
];

fn label(arg: Arg) -> Check<u32> {
    block_named(arg).ok_or_else(|| arg.expected("branch-label", "a label of this function"))
}

fn branch_target(arg: Arg) -> Check {
    let block = label(arg)?;
    let is_first = arg.inst.function().is_some_and(|function| function.blocks.start == block);
    ensure!(arg, !is_first, "branch-to-entry", "{} is the function's first block, which nothing may go to", arg.def());
    Ok(())
}

fn conditional(i: Inst) -> Check {
    ensure!(i, matches!(i.word_count(), 4 | 6), "branch-weights", "a branch has two weights or none");
    i.arg(1).must_be("branch-condition", BOOL)?;
    branch_target(i.arg(2))?;
    branch_target(i.arg(3))?;
    let is_allowed = i.word(2) != i.word(3) || !i.cx.is_at_least(6);
    ensure!(i, is_allowed, "branch-same-labels", "from SPIR-V 1.6 on, the two labels must differ");
    Ok(())
}

fn switch(i: Inst) -> Check {
    i.arg(1).must_be("switch-selector", INT)?;
    targets(i).try_for_each(branch_target)?;
    let (cases, limit) = (targets(i).count() - 1, i.cx.options.limits.switch_branches);
    ensure!(i, cases <= limit as usize, "limit-switch-branches", "it has {cases} cases, above the limit of {limit}");
    let mut seen = FxHashSet::default();
    for literal in i.operands().filter(|operand| operand.id().is_none()) {
        super::constants::literal(i.arg(literal.position()), i.arg(1).ty())?;
        if !seen.insert(literal.words()) {
            i.cx.warn(i.fault("switch-duplicate", format_args!("two cases have the value {}", literal.word())));
        }
    }
    Ok(())
}

fn selection_merge(i: Inst) -> Check {
    label(i.arg(1))?;
    let is_placed = matches!(i.next().op(), Op::BranchConditional | Op::Switch);
    ensure!(i, is_placed, "merge-placement", "it must come just before an OpBranchConditional or OpSwitch");
    Ok(())
}

fn loop_merge(i: Inst) -> Check {
    let (merge, continue_target) = (label(i.arg(1))?, label(i.arg(2))?);
    let is_placed = matches!(i.next().op(), Op::BranchConditional | Op::Branch);
    ensure!(i, is_placed, "merge-placement", "it must come just before an OpBranch or OpBranchConditional");
    expect!(i.arg(1), Some(merge) != i.block(), "loop-merge-block", "a block other than the header");
    expect!(i.arg(1), merge != continue_target, "loop-merge-block", "a block other than the continue target");
    let has = |control: LoopControl| i.word(3) & control.0 != 0;
    for control in [LoopControl::Unroll, LoopControl::PeelCount, LoopControl::PartialCount] {
        let clashes = has(control) && has(LoopControl::DontUnroll);
        ensure!(i, !clashes, "loop-control", "{} and DontUnroll exclude each other", control.name());
    }
    if has(LoopControl::IterationMultiple) {
        let before = [LoopControl::DependencyLength, LoopControl::MinIterations, LoopControl::MaxIterations];
        let multiple = i.arg(4 + before.into_iter().filter(|&control| has(control)).count());
        expect!(multiple, multiple.word() != 0, "loop-control", "a number above 0");
    }
    Ok(())
}

fn phi(i: Inst) -> Check {
    let (cx, ty) = (i.cx, i.ty());
    ensure!(i, i.word_count() % 2 == 1, "phi-count", "its last value has no block");
    expect!(i.result(), !ty.is_void(), "phi-type", "a type other than void");
    if ty.is_pointer() && cx.addressing_model == AddressingModel::Logical {
        i.needs("phi-type", "a pointer as the result", &[Capability::VariablePointersStorageBuffer])?;
    }
    let is_handle = matches!(ty.op(), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage);
    let takes_handles = cx.options.before_hlsl_legalization || cx.has(Capability::BindlessTextureNV);
    let is_allowed = !is_handle || takes_handles || ty.op() != Op::TypeSampledImage && !cx.has(Capability::Shader);
    expect!(i.result(), is_allowed, "phi-type", "a type that is no image or sampler");
    i.args_from(3).step_by(2).try_for_each(|value| value.must_have_type("phi-value", ty))
}

/// There is none if the function's own declaration is at fault.
fn return_type(i: Inst) -> Option<Ty> {
    result_type(i.cx.def(i.function()?.id))
}

fn return_nothing(i: Inst) -> Check {
    let Some(ty) = return_type(i) else { return Ok(()) };
    ensure!(i, ty.is_void(), "return-value", "the function must return a value of type {ty}");
    Ok(())
}

fn return_value(i: Inst) -> Check {
    let (value, ty) = (i.arg(1), i.arg(1).ty());
    expect!(value, ty.exists() && !ty.is_void(), "return-value", "a value");
    if ty.is_pointer() && i.cx.addressing_model == AddressingModel::Logical && !i.cx.relaxes_logical_pointers() {
        i.needs("return-pointer", "returning a pointer", &[Capability::VariablePointersStorageBuffer])?;
    }
    return_type(i).map_or(Ok(()), |ty| value.must_have_type("return-value", ty))
}

fn abort(i: Inst) -> Check {
    let ty = i.arg(1).as_type();
    expect!(i.arg(1), ty.exists() && !ty.is_void(), "abort-message", "a type other than void");
    expect!(i.arg(2), logically_match(i.arg(2).ty(), ty), "abort-message", "a value built like {ty}");
    Ok(())
}

fn lifetime(i: Inst) -> Check {
    let pointer = i.arg(1).ty();
    let is_local = pointer.storage_class() == Some(StorageClass::Function);
    expect!(i.arg(1), is_local, "lifetime-pointer", "a pointer in the Function storage class");
    if i.word(2) != 0 {
        i.needs("lifetime-size", "a size other than 0", &[Capability::Addresses])?;
    }
    Ok(())
}
