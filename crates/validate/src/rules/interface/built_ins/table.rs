//! Vulkan's chapter "Built-In Variables" as a table, for the built-ins that spirv-val checks.

use std::fmt;

use crate::prelude::{BuiltIn as B, ExecutionMode as Mode, ExecutionModel as Model, StorageClass as Class, *};
use crate::rules::models::{FRAGMENT, Models, RAY_TRACING, TESSELLATION, VERTEX, WORKGROUP};

/// The number at the end of a VUID, or 0 for a rule that has none.
pub type Number = u32;

#[derive(Clone, Copy)]
pub struct Row {
    pub ty: (Type, Number),
    /// Empty for any.
    pub models: (Models, Number),
    /// Empty for any.
    pub classes: (&'static [Class], Number),
    /// Where a model allows only one of the classes.
    pub directions: &'static [(Models, Class, Number)],
    /// Where a variable may have one more level of array, with an element for each vertex or primitive. The type of
    /// such a built-in is checked only where it is used.
    pub arrayed_in: Option<Models>,
    pub mesh: Mesh,
    pub may_be_member: bool,
}

/// What a MeshEXT shader asks on top.
#[derive(Clone, Copy)]
pub enum Mesh {
    Nothing,
    /// The rules on the size of a plain array and of an array of blocks follow the type's.
    PerPrimitive {
        decoration: Number,
        ty: Number,
        size: Number,
    },
    Indices {
        topology: Mode,
        mode: Number,
        size: Number,
    },
}

#[derive(Clone, Copy)]
pub enum Type {
    Plain(Shape),
    /// With a length of 0 for any.
    Array(u32, Shape),
    /// Four columns of three 32-bit floats.
    Transform,
}

impl Type {
    pub fn admits(self, ty: Ty) -> bool {
        match self {
            Self::Plain(shape) => ty.is(shape),
            Self::Array(length, shape) => {
                ty.op() == Op::TypeArray && ty.element().is(shape) && (length == 0 || ty.count() == length)
            }
            Self::Transform => ty.op() == Op::TypeMatrix && ty.count() == 4 && ty.element().is(FLOAT32.times(3)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(shape) => shape.fmt(formatter),
            Self::Array(0, shape) => write!(formatter, "an array, each element {shape}"),
            Self::Array(length, shape) => write!(formatter, "an array of {length}, each element {shape}"),
            Self::Transform => write!(formatter, "a matrix of 4 columns, each {}", FLOAT32.times(3)),
        }
    }
}

const FLAG: Type = Type::Plain(BOOL);
const INTEGER: Type = Type::Plain(INT32);
const REAL: Type = Type::Plain(FLOAT32);

const fn integers(count: u32) -> Type {
    Type::Plain(INT32.times(count))
}

const fn reals(count: u32) -> Type {
    Type::Plain(FLOAT32.times(count))
}

const ANY: Models = &[];
const CONTROL: Models = &[Model::TessellationControl];
const EVALUATION: Models = &[Model::TessellationEvaluation];
const MESH_EXT: Models = &[Model::MeshEXT];
const TILE: Models = &[Model::Fragment, Model::GLCompute];
const HIT: Models = &[Model::AnyHitKHR, Model::ClosestHitKHR];
const OBJECT: Models = &[Model::IntersectionKHR, Model::AnyHitKHR, Model::ClosestHitKHR];
const RAY: Models = &[Model::IntersectionKHR, Model::AnyHitKHR, Model::ClosestHitKHR, Model::MissKHR];
const FIRST_STAGES: Models = &[Model::Vertex, Model::MeshEXT, Model::MeshNV];
#[rustfmt::skip]
const GRAPHICS: Models = &[
    Model::Fragment, Model::Vertex, Model::TessellationControl, Model::TessellationEvaluation, Model::Geometry,
    Model::MeshEXT, Model::MeshNV,
];
const BEFORE_FRAGMENT: Models = GRAPHICS.split_at(1).1;
const MANY_VERTICES: Models = GRAPHICS.split_at(2).1;
const LAYERED: Models =
    &[Model::Fragment, Model::Vertex, Model::TessellationEvaluation, Model::Geometry, Model::MeshEXT, Model::MeshNV];
const LAST_STAGES: Models = LAYERED.split_at(1).1;
#[rustfmt::skip]
const PRIMITIVE: Models = &[
    Model::TessellationControl, Model::TessellationEvaluation, Model::Fragment, Model::IntersectionKHR,
    Model::AnyHitKHR, Model::ClosestHitKHR, Model::Geometry, Model::MeshEXT, Model::MeshNV,
];
const READ_PRIMITIVE: Models = PRIMITIVE.split_at(6).0;

/// Most built-ins have three rules in a row: the models, the storage class, the type.
const fn row(first: Number, models: Models, classes: &'static [Class], ty: Type) -> Row {
    let (classes, ty) = ((classes, first + 1), (ty, first + 2));
    Row {
        models: (models, first),
        classes,
        ty,
        directions: &[],
        arrayed_in: None,
        mesh: Mesh::Nothing,
        may_be_member: true,
    }
}

const fn input(first: Number, models: Models, ty: Type) -> Row {
    row(first, models, &[Class::Input], ty)
}

const fn output(first: Number, models: Models, ty: Type) -> Row {
    row(first, models, &[Class::Output], ty)
}

/// One that any model may read has two rules.
const fn universal(first: Number, ty: Type) -> Row {
    input(first - 1, ANY, ty)
}

const fn no_member(row: Row) -> Row {
    Row { may_be_member: false, ..row }
}

/// One that some stages write and others read.
const fn passed(
    models: (Models, Number),
    directions: &'static [(Models, Class, Number)],
    classes: Number,
    ty: (Type, Number),
) -> Row {
    Row { models, directions, classes: (&[Class::Input, Class::Output], classes), ty, ..input(0, ANY, ty.0) }
}

const fn per_vertex(row: Row) -> Row {
    Row { arrayed_in: Some(MANY_VERTICES), ..row }
}

const fn per_primitive(row: Row, arrayed_in: Models, [decoration, ty, size]: [Number; 3]) -> Row {
    Row { arrayed_in: Some(arrayed_in), mesh: Mesh::PerPrimitive { decoration, ty, size }, ..row }
}

const fn indices(first: Number, topology: Mode, corners: u32) -> Row {
    let mesh = Mesh::Indices { topology, mode: first + 1, size: first + 5 };
    Row { models: (MESH_EXT, first), mesh, ..output(first + 1, ANY, Type::Array(0, INT32.times(corners))) }
}

#[rustfmt::skip]
pub fn row_of(built_in: BuiltIn) -> Option<Row> {
    use Class as C;
    let distances = Type::Array(0, FLOAT32);
    Some(match built_in {
        B::Position => per_vertex(passed((BEFORE_FRAGMENT, 4318), &[(FIRST_STAGES, C::Output, 4319)], 4320, (reals(4), 4321))),
        B::PointSize => per_vertex(passed((BEFORE_FRAGMENT, 4314), &[(VERTEX, C::Output, 4315)], 4316, (REAL, 4317))),
        B::ClipDistance => per_vertex(passed(
            (GRAPHICS, 4187), &[(FIRST_STAGES, C::Output, 4188), (FRAGMENT, C::Input, 4189)], 4190, (distances, 4191),
        )),
        B::CullDistance => per_vertex(passed(
            (GRAPHICS, 4196), &[(FIRST_STAGES, C::Output, 4197), (FRAGMENT, C::Input, 4198)], 4199, (distances, 4200),
        )),
        B::TessLevelOuter => passed(
            (TESSELLATION, 4390), &[(CONTROL, C::Output, 4391), (EVALUATION, C::Input, 4392)], 0, (Type::Array(4, FLOAT32), 4393),
        ),
        B::TessLevelInner => passed(
            (TESSELLATION, 4394), &[(CONTROL, C::Output, 4395), (EVALUATION, C::Input, 4396)], 0, (Type::Array(2, FLOAT32), 4397),
        ),

        B::PrimitiveId => per_primitive(
            passed((PRIMITIVE, 4330), &[(READ_PRIMITIVE, C::Input, 4334)], 0, (INTEGER, 4337)),
            PRIMITIVE, [7040, 10595, 10596],
        ),
        B::Layer => per_primitive(
            passed((LAYERED, 4272), &[(LAST_STAGES, C::Output, 4274), (FRAGMENT, C::Input, 4275)], 0, (INTEGER, 4276)),
            LAYERED, [7039, 10592, 10593],
        ),
        B::ViewportIndex => per_primitive(
            passed((LAYERED, 4404), &[(LAST_STAGES, C::Output, 4406), (FRAGMENT, C::Input, 4407)], 0, (INTEGER, 4408)),
            LAYERED, [7060, 10601, 10602],
        ),
        B::PrimitiveShadingRateKHR => per_primitive(
            output(4484, &[Model::Vertex, Model::Geometry, Model::MeshEXT, Model::MeshNV], INTEGER),
            MESH_EXT, [7059, 10598, 10599],
        ),
        B::CullPrimitiveEXT => per_primitive(output(7034, MESH_EXT, FLAG), MESH_EXT, [7038, 7036, 10589]),
        B::PrimitivePointIndicesEXT => indices(7041, Mode::OutputPoints, 1),
        B::PrimitiveLineIndicesEXT => indices(7047, Mode::OutputLinesEXT, 2),
        B::PrimitiveTriangleIndicesEXT => indices(7053, Mode::OutputTrianglesEXT, 3),

        B::BaseInstance => input(4181, VERTEX, INTEGER),
        B::BaseVertex => input(4184, VERTEX, INTEGER),
        B::InstanceIndex => input(4263, VERTEX, INTEGER),
        B::VertexIndex => input(4398, VERTEX, INTEGER),
        B::DrawIndex => input(4207, &[Model::Vertex, Model::TaskEXT, Model::MeshEXT, Model::TaskNV, Model::MeshNV], INTEGER),
        B::InvocationId => input(4257, &[Model::TessellationControl, Model::Geometry], INTEGER),
        B::PatchVertices => input(4308, TESSELLATION, INTEGER),
        B::TessCoord => input(4387, EVALUATION, reals(3)),

        B::BaryCoordKHR => input(4154, FRAGMENT, reals(3)),
        B::BaryCoordNoPerspKHR => input(4160, FRAGMENT, reals(3)),
        B::FragCoord => input(4210, FRAGMENT, reals(4)),
        B::FragDepth => output(4213, FRAGMENT, REAL),
        B::FragInvocationCountEXT => input(4217, FRAGMENT, INTEGER),
        B::FragSizeEXT => input(4220, FRAGMENT, integers(2)),
        B::FragStencilRefEXT => output(4223, FRAGMENT, Type::Plain(INT)),
        B::FrontFacing => input(4229, FRAGMENT, FLAG),
        B::FullyCoveredEXT => input(4232, FRAGMENT, FLAG),
        B::HelperInvocation => input(4239, FRAGMENT, FLAG),
        B::PointCoord => input(4311, FRAGMENT, reals(2)),
        B::SampleId => input(4354, FRAGMENT, INTEGER),
        B::SampleMask => row(4357, FRAGMENT, &[C::Input, C::Output], Type::Array(0, INT32)),
        B::SamplePosition => input(4360, FRAGMENT, reals(2)),
        B::ShadingRateKHR => input(4490, FRAGMENT, INTEGER),
        B::TileOffsetQCOM => input(10626, TILE, Type::Plain(UINT32.times(2))),
        B::TileDimensionQCOM => input(10629, TILE, Type::Plain(UINT32.times(3))),
        B::TileApronSizeQCOM => input(10632, TILE, Type::Plain(UINT32.times(2))),

        B::GlobalInvocationId => input(4236, WORKGROUP, integers(3)),
        B::LocalInvocationId => input(4281, WORKGROUP, integers(3)),
        B::LocalInvocationIndex => input(4284, WORKGROUP, INTEGER),
        B::NumWorkgroups => input(4296, WORKGROUP, integers(3)),
        B::WorkgroupId => input(4422, WORKGROUP, integers(3)),
        B::WorkgroupSize => row(4425, WORKGROUP, &[], integers(3)),
        B::NumSubgroups => no_member(input(4293, WORKGROUP, INTEGER)),
        B::SubgroupId => no_member(input(4367, WORKGROUP, INTEGER)),

        B::SubgroupEqMask => no_member(universal(4370, integers(4))),
        B::SubgroupGeMask => no_member(universal(4372, integers(4))),
        B::SubgroupGtMask => no_member(universal(4374, integers(4))),
        B::SubgroupLeMask => no_member(universal(4376, integers(4))),
        B::SubgroupLtMask => no_member(universal(4378, integers(4))),
        B::SubgroupLocalInvocationId => no_member(universal(4380, INTEGER)),
        B::SubgroupSize => no_member(universal(4382, INTEGER)),
        B::DeviceIndex => universal(4205, INTEGER),
        B::ViewIndex => universal(4402, INTEGER),
        B::SMCountNV => universal(4363, INTEGER),
        B::SMIDNV => universal(4365, INTEGER),
        B::WarpsPerSMNV => universal(4418, INTEGER),
        B::WarpIDNV => universal(4420, INTEGER),
        B::CoreCountARM => universal(7595, INTEGER),
        B::CoreMaxIDARM => universal(7597, INTEGER),
        B::CoreIDARM => universal(7599, INTEGER),
        B::WarpMaxIDARM => universal(7601, INTEGER),
        B::WarpIDARM => universal(7603, INTEGER),

        B::LaunchIdKHR => input(4266, RAY_TRACING, integers(3)),
        B::LaunchSizeKHR => input(4269, RAY_TRACING, integers(3)),
        B::CullMaskKHR => input(6735, RAY, INTEGER),
        B::IncomingRayFlagsKHR => input(4248, RAY, INTEGER),
        B::RayTmaxKHR => input(4348, RAY, REAL),
        B::RayTminKHR => input(4351, RAY, REAL),
        B::WorldRayDirectionKHR => input(4428, RAY, reals(3)),
        B::WorldRayOriginKHR => input(4431, RAY, reals(3)),
        B::InstanceCustomIndexKHR => input(4251, OBJECT, INTEGER),
        B::InstanceId => input(4254, OBJECT, INTEGER),
        B::ObjectRayDirectionKHR => input(4299, OBJECT, reals(3)),
        B::ObjectRayOriginKHR => input(4302, OBJECT, reals(3)),
        B::ObjectToWorldKHR => input(4305, OBJECT, Type::Transform),
        B::RayGeometryIndexKHR => input(4345, OBJECT, INTEGER),
        B::WorldToObjectKHR => input(4434, OBJECT, Type::Transform),
        B::HitKindKHR => input(4242, HIT, INTEGER),
        B::HitTNV => input(4245, HIT, REAL),
        B::HitTriangleVertexPositionsKHR => input(8747, HIT, Type::Array(3, FLOAT32.times(3))),
        _ => return None,
    })
}
