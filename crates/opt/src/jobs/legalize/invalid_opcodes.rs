//! Removes derivatives and barriers from a stage that cannot have them.

use kferry_spirv::Version;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::ExecutionMode;

use crate::jobs::prelude::*;

/// Stands for a removed result, as it does in `spirv-opt`: it is easy to spot in a debugger.
const MARKER: u64 = 0xdead_beef_dead_beef;

pub fn run(module: &mut Module, warnings: &mut Warnings) {
    use ExecutionModel as Model;
    // A library's functions may be linked into any stage.
    let Some(model) = only_model(module).filter(|_| !module.has_capability(Capability::Linkage)) else { return };
    let groups_derivatives = module.section(Section::ExecutionModes).iter().any(|&inst| {
        let mode = ExecutionMode(module.operands(inst)[1]);
        matches!(mode, ExecutionMode::DerivativeGroupQuadsKHR | ExecutionMode::DerivativeGroupLinearKHR)
    });
    let has_derivatives = model == Model::Fragment || groups_derivatives;
    let has_barriers = module.version >= Version::new(1, 3)
        || matches!(
            model,
            Model::TessellationControl | Model::GLCompute | Model::Kernel | Model::TaskNV | Model::MeshNV
        );
    for inst in all_code(module) {
        let op = module.op(inst);
        if op == Op::ControlBarrier && !has_barriers || !has_derivatives && needs_derivatives(op) {
            let stage = kferry_spirv::grammar::OperandKind::ExecutionModel.enumerants().get(model.0);
            let (name, stage) = (op_name(module, inst), stage.map_or("such a", |entry| entry.name()));
            warnings.push(Diagnostic::warning("invalid-opcode", format!("removed {name}: no {stage} shader has it")));
            match module.result_type(inst) {
                0 => module.remove(inst),
                ty => {
                    let value = if is_structure(module, ty) { module.null(ty) } else { module.constant(ty, MARKER) };
                    module.reform(inst, Op::CopyObject, [Operand::Id(value)]);
                }
            }
        }
    }
}

fn needs_derivatives(op: Op) -> bool {
    let Some(entry) = op.entry() else { return false };
    op == Op::ImageQueryLod || entry.class() == Some(Class::Derivative) || entry.name().ends_with("ImplicitLod")
}
