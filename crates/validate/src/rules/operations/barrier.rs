//! Control, memory, named and split barriers.

use ExecutionModel as Model;

use super::scope::{execution_scope, memory_scope};
use super::semantics::memory_semantics;
use super::signature::{Want::*, declared_by, signature};
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::ControlBarrier], control),
    (&[Op::ControlBarrierArriveEXT, Op::ControlBarrierWaitEXT], split),
    (&[Op::MemoryBarrier], |i| memory(i, 1)),
    (&[Op::NamedBarrierInitialize], |i| signature(i, "barrier-named", &[Declared(Op::TypeNamedBarrier), Is(INT32)])),
    (&[Op::MemoryNamedBarrier], named),
];

fn memory(i: Inst, scope: usize) -> Check {
    memory_scope(i.arg(scope))?;
    memory_semantics(i.arg(scope + 1), i.arg(scope))
}

fn control(i: Inst) -> Check {
    execution_scope(i.arg(1))?;
    memory(i, 2)?;
    if !i.cx.is_at_least(3) {
        let models = [Model::TessellationControl, Model::GLCompute, Model::Kernel, Model::TaskNV, Model::MeshNV];
        i.only_in("barrier-model", "before SPIR-V 1.3, OpControlBarrier", &models)?;
    }
    Ok(())
}

fn split(i: Inst) -> Check {
    if i.cx.is_vulkan() {
        let is_group = i.arg(1).int().is_none_or(|it| matches!(Scope(it as u32), Scope::Workgroup | Scope::Subgroup));
        let code = "barrier-split StandaloneSpirv-OpControlBarrierArriveEXT-13553";
        expect!(i.arg(1), is_group, code, "Workgroup or Subgroup");
    }
    execution_scope(i.arg(1))?;
    memory(i, 2)?;
    i.only_in("barrier-model StandaloneSpirv-SplitBarrierEXT-13552", i.name(), &[Model::GLCompute, Model::Kernel])
}

fn named(i: Inst) -> Check {
    declared_by(i.arg(1), "barrier-named", Op::TypeNamedBarrier)?;
    memory(i, 2)
}
