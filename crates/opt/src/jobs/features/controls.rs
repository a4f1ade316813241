//! Switches on entry points and functions.

use kferry_ir::{Flow, Function};
use kferry_spirv::spec::{ExecutionMode, FunctionControl};

use crate::jobs::prelude::*;

pub fn set_maximal_reconvergence(module: &mut Module, is_wanted: bool, warnings: &mut Warnings) {
    const EXTENSION: &str = "SPV_KHR_maximal_reconvergence";
    let mode = ExecutionMode::MaximallyReconvergesKHR.0;
    let is_the_mode = |module: &Module, inst| module.operands(inst).get(1) == Some(&mode);
    if !is_wanted {
        module.remove_from(Section::ExecutionModes, is_the_mode);
        return module.remove_extension(EXTENSION);
    }
    let stated = module.section(Section::ExecutionModes).iter().filter(|&&inst| is_the_mode(module, inst));
    let mut done: FxHashSet<Id> = stated.map(|&inst| module.operands(inst)[0]).collect();
    let trees = CallTrees::new(module);
    // The mode is for shaders only.
    let shaders = entry_points(module).into_iter().filter(|entry| entry.model != ExecutionModel::Kernel);
    for entry in shaders.filter(|entry| done.insert(entry.function)) {
        let conflict =
            trees.functions([entry]).into_iter().find_map(|place| conflict(module, &module.functions[place]));
        if let Some(cause) = conflict {
            let message = format!("the entry point %{} cannot reconverge maximally: it {cause}", entry.function);
            warnings.push(Diagnostic::warning("reconvergence", message));
        } else {
            module.add_extension(EXTENSION);
            module.add(
                Section::ExecutionModes,
                Op::ExecutionMode,
                [Operand::Id(entry.function), Operand::Literal(mode)],
            );
        }
    }
}

/// What a function does that the mode forbids.
fn conflict(module: &Module, function: &Function) -> Option<&'static str> {
    let flow = Flow::new(module, function);
    let mut may_join = FxHashSet::default();
    for block in &function.blocks {
        let branch = block.terminator();
        if matches!((module.op(branch), module.operands(branch)), (Op::BranchConditional, [_, yes, no, ..]) if yes == no)
        {
            return Some("has a conditional branch to one block");
        }
        if let Some(merge) = module.merge_of(block) {
            may_join.extend(module.ids(merge));
            may_join.extend((module.op(merge) == Op::LoopMerge).then(|| module.result(block.label)));
            may_join.extend(module.successors(block).filter(|_| module.op(branch) == Op::Switch));
        }
    }
    let joins_freely = function.blocks.iter().zip(0..).any(|(block, place)| {
        let sources = flow.predecessors.successors(place);
        sources.first() != sources.last() && !may_join.contains(&module.result(block.label))
    });
    let repacks = function.code().any(|inst| module.op(inst).repacks_invocations());
    joins_freely
        .then_some("joins paths at a block that no construct names")
        .or(repacks.then_some("may regroup invocations"))
}

pub fn remove_dont_inline(module: &mut Module) {
    for place in 0..module.functions.len() {
        let definition = module.functions[place].definition;
        module.set_operand(definition, 0, module.operands(definition)[0] & !FunctionControl::DontInline.0);
    }
}
