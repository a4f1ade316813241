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
