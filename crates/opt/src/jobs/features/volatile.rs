//! Marks as volatile the built-ins that can change while an invocation runs, as Vulkan's standalone rules ask:
//! a ray's invocations may be regrouped at each shader call, and a fragment may be demoted.

use kferry_spirv::Version;
use kferry_spirv::spec::MemoryAccess;

use crate::jobs::prelude::*;

pub fn run(module: &mut Module) {
    let trees = CallTrees::new(module);
    // Under the Vulkan memory model, loads are volatile and variables are not.
    let marks_loads = module.has_capability(Capability::VulkanMemoryModel);
    for entry in entry_points(module) {
        let changes = |&id: &Id| {
            let built_in = module.decoration_value(id, Decoration::BuiltIn);
            built_in.is_some_and(|built_in| can_change(BuiltIn(built_in), entry.model, module.version))
        };
        let variables: Vec<Id> = entry.interface(module).into_iter().filter(changes).collect();
        if marks_loads && !variables.is_empty() {
            let code = trees.code(module, [entry]);
            mark_loads(module, &code, variables.into_iter().collect());
            continue;
        }
        for variable in variables {
            if !module.has_decoration(variable, Decoration::Volatile) {
                module.decorate(variable, Decoration::Volatile, &[]);
            }
        }
    }
}

fn mark_loads(module: &mut Module, code: &[Inst], mut pointers: FxHashSet<Id>) {
    for &inst in code {
        if module.ids(inst).next().is_some_and(|first| pointers.contains(&first)) {
            match module.op(inst) {
                Op::Load => Mask::of_memory(inst, 1).set(module, MemoryAccess::Volatile.0, None),
                op if is_chain(op) || op == Op::CopyObject => drop(pointers.insert(module.result(inst))),
                _ => {}
            }
        }
    }
}

#[rustfmt::skip]
fn can_change(built_in: BuiltIn, model: ExecutionModel, version: Version) -> bool {
    use {BuiltIn as B, ExecutionModel as M};
    match built_in {
        B::HelperInvocation => model == M::Fragment && version >= Version::new(1, 6),
        B::RayTmaxKHR => model == M::IntersectionKHR,
        B::SMIDNV | B::WarpIDNV | B::SubgroupSize | B::SubgroupLocalInvocationId | B::SubgroupEqMask
        | B::SubgroupGeMask | B::SubgroupGtMask | B::SubgroupLeMask | B::SubgroupLtMask => {
            matches!(model, M::RayGenerationKHR | M::ClosestHitKHR | M::MissKHR | M::IntersectionKHR | M::CallableKHR)
        }
        _ => false,
    }
}
