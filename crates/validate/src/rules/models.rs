//! Sets of execution models.

use crate::prelude::ExecutionModel as Model;

pub type Models = &'static [Model];

pub const VERTEX: Models = &[Model::Vertex];
pub const GEOMETRY: Models = &[Model::Geometry];
pub const FRAGMENT: Models = &[Model::Fragment];
pub const TESSELLATION: Models = &[Model::TessellationControl, Model::TessellationEvaluation];
pub const MESH: Models = &[Model::MeshEXT, Model::MeshNV];
/// The shaders that run in workgroups.
pub const WORKGROUP: Models = &[Model::GLCompute, Model::TaskEXT, Model::MeshEXT, Model::TaskNV, Model::MeshNV];
#[rustfmt::skip]
pub const RAY_TRACING: Models = &[
    Model::RayGenerationKHR, Model::ClosestHitKHR, Model::MissKHR, Model::CallableKHR, Model::IntersectionKHR,
    Model::AnyHitKHR,
];
/// The stages that may trace a ray, and those that may run a callable shader.
pub const TRACING: Models = RAY_TRACING.split_at(3).0;
pub const CALLING: Models = RAY_TRACING.split_at(4).0;
