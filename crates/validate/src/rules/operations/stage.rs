//! Instructions of particular shader stages: derivatives, fragments, primitives and meshes.

use ExecutionModel as Model;

use super::signature::{Want::*, signature};
use super::small_types::no_other_encoding;
use crate::prelude::*;
use crate::rules::interface::INTERLOCK;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::DPdx, Op::DPdy, Op::Fwidth, Op::DPdxFine, Op::DPdyFine, Op::FwidthFine, Op::DPdxCoarse, Op::DPdyCoarse,
        Op::FwidthCoarse], derivative),
    (&[Op::EmitVertex, Op::EndPrimitive], |i| only_in(i, Model::Geometry)),
    (&[Op::EmitStreamVertex, Op::EndStreamPrimitive], stream),
    (&[Op::DemoteToHelperInvocation], |i| only_in(i, Model::Fragment)),
    (&[Op::IsHelperInvocationEXT], is_helper),
    (&[Op::BeginInvocationInterlockEXT, Op::EndInvocationInterlockEXT], interlock),
    (&[Op::EmitMeshTasksEXT], emit_mesh_tasks),
    (&[Op::SetMeshOutputsEXT], set_mesh_outputs),
];

pub fn only_in(i: Inst, model: Model) -> Check {
    i.only_in("stage-model", i.name(), &[model])
}

/// Derivatives need neighbouring invocations: fragments, or workgroups that say how they are arranged.
pub fn needs_derivatives(i: Inst) -> Check {
    has_neighbours(i)?;
    if i.models().all(|entry| entry.model == Model::Fragment) {
        return Ok(());
    }
    let modes = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    i.entry_points().filter(|entry| entry.model != Model::Fragment).try_for_each(|entry| needs_mode(i, entry, &modes))
}

fn has_neighbours(i: Inst) -> Check {
    i.only_in("derivative-model", i.name(), &[Model::Fragment, Model::GLCompute, Model::MeshEXT, Model::TaskEXT])
}

fn needs_mode(i: Inst, entry: EntryPoint, any: &[ExecutionMode]) -> Check {
    let (has_one, names) = (any.iter().any(|&mode| entry.has_mode(mode)), any.iter().map(|mode| mode.name()));
    ensure!(i, has_one, "stage-mode", "{} needs {entry} to have the mode {}", i.name(), one_of(names));
    Ok(())
}

fn derivative(i: Inst) -> Check {
    let has_halves = i.cx.has_extension("SPV_AMD_gpu_shader_half_float");
    let floats = FLOAT.bits(if has_halves { 16 | 32 } else { 32 }).or_vector();
    signature(i, "derivative-type", &[Is(floats), Same])?;
    no_other_encoding(i.result())?;
    // NVIDIA's older extension lets a compute shader state no arrangement, and glslang then declares nothing.
    if i.cx.has_extension("SPV_KHR_compute_shader_derivatives") { needs_derivatives(i) } else { has_neighbours(i) }
}

fn stream(i: Inst) -> Check {
    only_in(i, Model::Geometry)?;
    signature(i, "stage-operand", &[Constant(INT)])
}

fn is_helper(i: Inst) -> Check {
    only_in(i, Model::Fragment)?;
    signature(i, "stage-operand", &[Is(BOOL)])
}

fn interlock(i: Inst) -> Check {
    only_in(i, Model::Fragment)?;
    i.entry_points().try_for_each(|entry| needs_mode(i, entry, INTERLOCK))
}

fn emit_mesh_tasks(i: Inst) -> Check {
    only_in(i, Model::TaskEXT)?;
    signature(i, "mesh-count", &[Is(UINT32); 3])?;
    if let Some(payload) = i.optional(4) {
        let is_shared = payload.ty().storage_class() == Some(StorageClass::TaskPayloadWorkgroupEXT);
        expect!(
            payload,
            payload.def().is_variable() && is_shared,
            "mesh-payload",
            "a TaskPayloadWorkgroupEXT variable"
        );
    }
    Ok(())
}

fn set_mesh_outputs(i: Inst) -> Check {
    only_in(i, Model::MeshEXT)?;
    signature(i, "mesh-count", &[Is(UINT32); 2])?;
    let limits = [
        (i.arg(1), ExecutionMode::OutputVertices, "mesh-limit RuntimeSpirv-MeshEXT-07332"),
        (i.arg(2), ExecutionMode::OutputPrimitivesEXT, "mesh-limit RuntimeSpirv-MeshEXT-07333"),
    ];
    for (count, mode, code) in limits {
        for most in i.entry_points().filter_map(|entry| entry.mode(mode)).map(|mode| mode.word(3)) {
            let fits = count.int().is_none_or(|count| count <= most.into());
            expect!(count, fits, code, "at most {most}, as {} says", mode.name());
        }
    }
    Ok(())
}
