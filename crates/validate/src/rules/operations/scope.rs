//! Execution and memory scopes.

use ExecutionModel as Model;

use crate::prelude::*;
use crate::rules::models::RAY_TRACING;

#[rustfmt::skip]
const WITH_WORKGROUPS: &[Model] =
    &[Model::GLCompute, Model::TessellationControl, Model::TaskNV, Model::MeshNV, Model::TaskEXT, Model::MeshEXT];

#[rustfmt::skip]
const SUBGROUP_BARRIERS_ONLY: &[Model] = &[
    Model::Fragment, Model::Vertex, Model::Geometry, Model::TessellationEvaluation, Model::RayGenerationKHR,
    Model::IntersectionKHR, Model::AnyHitKHR, Model::ClosestHitKHR, Model::MissKHR,
];

/// A scope or memory semantics: a 32-bit integer, which shaders must fix. Gives it if it is known.
pub fn fixed_in_shaders(arg: Arg, code: &'static str) -> Check<Option<u32>> {
    let cx = arg.inst.cx;
    arg.must_be(code, INT32)?;
    let value = arg.int();
    if value.is_none() && cx.has(Capability::Shader) {
        let may_specialize = cx.has(Capability::CooperativeMatrixNV);
        expect!(arg, may_specialize && arg.def().is_constant(), code, "an OpConstant, since this is a shader");
    }
    Ok(value.map(|value| value as u32))
}

pub fn any_scope(arg: Arg) -> Check<Option<Scope>> {
    let value = fixed_in_shaders(arg, "scope-type")?;
    expect!(arg, value.is_none_or(|value| value <= Scope::ShaderCallKHR.0), "scope-value", "the value of a Scope");
    Ok(value.map(Scope))
}

pub fn execution_scope(arg: Arg) -> Check {
    let (i, cx) = (arg.inst, arg.inst.cx);
    let Some(scope) = any_scope(arg)? else { return Ok(()) };
    let rotates = i.op() == Op::GroupNonUniformRotateKHR;
    let is_non_uniform = rotates || (Op::GroupNonUniformElect.0..=Op::GroupNonUniformQuadSwap.0).contains(&i.op().0);
    let is_group = matches!(scope, Scope::Workgroup | Scope::Subgroup);
    if cx.is_vulkan() {
        if is_non_uniform && cx.api_version() > Version::new(1, 0) {
            expect!(arg, scope == Scope::Subgroup, "scope-non-uniform StandaloneSpirv-None-04642", "Subgroup");
        }
        expect!(arg, is_group, "scope-execution StandaloneSpirv-None-04636", "Workgroup or Subgroup");
        if scope == Scope::Workgroup {
            let what = "the execution scope Workgroup";
            if i.op() == Op::ControlBarrier {
                i.never_in("scope-model StandaloneSpirv-OpControlBarrier-04682", what, SUBGROUP_BARRIERS_ONLY)?;
            }
            i.only_in("scope-model StandaloneSpirv-None-04637", what, WITH_WORKGROUPS)?;
        }
    }
    if rotates {
        expect!(arg, is_group, "scope-non-uniform", "Workgroup or Subgroup");
    } else if is_non_uniform {
        expect!(arg, scope == Scope::Subgroup, "scope-non-uniform", "Subgroup");
    }
    Ok(())
}

pub fn memory_scope(arg: Arg) -> Check {
    let (i, cx) = (arg.inst, arg.inst.cx);
    match any_scope(arg)? {
        Some(Scope::QueueFamily) => {
            i.needs("scope-capability", "the scope QueueFamily", &[Capability::VulkanMemoryModel])
        }
        Some(Scope::Device) if cx.has(Capability::VulkanMemoryModel) => {
            let what = "in the Vulkan memory model, the scope Device";
            i.needs("scope-capability", what, &[Capability::VulkanMemoryModelDeviceScope])
        }
        _ if !cx.is_vulkan() => Ok(()),
        Some(Scope::CrossDevice) => {
            Err(arg.fault("scope-memory StandaloneSpirv-None-04638", "Vulkan has no scope CrossDevice"))
        }
        Some(Scope::Subgroup) if cx.api_version() == Version::new(1, 0) => i.needs(
            "scope-capability StandaloneSpirv-SubgroupVoteKHR-07951",
            "in Vulkan 1.0, the memory scope Subgroup",
            &[Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR, Capability::GroupNonUniformPartitionedEXT],
        ),
        Some(Scope::ShaderCallKHR) => {
            i.only_in("scope-model StandaloneSpirv-None-04640", "the memory scope ShaderCallKHR", RAY_TRACING)
        }
        Some(Scope::Workgroup) => {
            if cx.memory_model == MemoryModel::GLSL450 {
                let what = "in the GLSL450 memory model, the memory scope Workgroup";
                i.never_in("scope-model StandaloneSpirv-ExecutionModel-07320", what, &[Model::TessellationControl])?;
            }
            i.only_in("scope-model StandaloneSpirv-None-07321", "the memory scope Workgroup", WITH_WORKGROUPS)
        }
        _ => Ok(()),
    }
}
