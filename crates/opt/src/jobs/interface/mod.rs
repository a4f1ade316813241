//! The inputs and outputs of a stage.

pub mod dead_components;
pub mod dead_stores;
mod live;
mod places;
pub mod split;
pub mod unused;

pub use live::LiveInputs;

use super::prelude::*;

/// An input or an output.
#[derive(Clone, Copy)]
struct Port {
    variable: Variable,
    /// The outer array, if it has an element for each vertex or primitive. Those share their locations.
    per_vertex: Option<Id>,
    /// What it holds for one vertex.
    ty: Id,
}

fn stage_of(module: &Module) -> Outcome<ExecutionModel> {
    let message = "a pass on inputs and outputs needs entry points that are all of one stage";
    only_model(module).ok_or_else(|| Diagnostic::error("one-stage", message))
}

fn ports(module: &Module, model: ExecutionModel, class: StorageClass) -> Vec<Port> {
    let port = |variable: Variable| {
        let has = |decoration| {
            has_anywhere(module, variable.id, decoration)
                || has_anywhere(module, module.without_arrays(variable.ty), decoration)
        };
        let is_per_vertex = match (model, class) {
            (ExecutionModel::TessellationControl, _)
            | (ExecutionModel::TessellationEvaluation, StorageClass::Input) => !has(Decoration::Patch),
            (ExecutionModel::Geometry, StorageClass::Input) => true,
            (ExecutionModel::MeshEXT | ExecutionModel::MeshNV, StorageClass::Output) => true,
            (ExecutionModel::Fragment, StorageClass::Input) => has(Decoration::PerVertexKHR),
            _ => false,
        };
        let per_vertex = Some(variable.ty).filter(|&ty| is_per_vertex && is_array(module, ty));
        Port { variable, per_vertex, ty: per_vertex.and_then(|ty| module.part_type(ty, 0)).unwrap_or(variable.ty) }
    };
    global_variables(module).into_iter().filter(|variable| variable.class == class).map(port).collect()
}

impl Port {
    /// Whether transform feedback captures it.
    fn is_captured(self, module: &Module) -> bool {
        let holders = [self.variable.id, module.without_arrays(self.ty)];
        holders.into_iter().any(|id| has_anywhere(module, id, Decoration::Offset))
    }
}

/// How many locations each type takes, by Vulkan's "Location and Component Assignment".
fn location_counts(module: &Module) -> ByType<u64> {
    ByType::new(module, |counts, ty| match module.made_by(ty) {
        (Op::TypeVector, &[component, lanes]) if module.made_by(component).1.first() == Some(&64) => {
            lanes.div_ceil(2).into()
        }
        // A specialization can make it any length.
        (Op::TypeArray | Op::TypeRuntimeArray, _) if module.part_count(ty).is_none() => u32::MAX.into(),
        (Op::TypeArray | Op::TypeMatrix | Op::TypeStruct, _) => counts.total(module, ty),
        _ => 1,
    })
}
