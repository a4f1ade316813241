//! Ray tracing pipelines and ray queries.

use ExecutionModel as Model;

use super::signature::{Want, Want::*, advise_if, pointer_to, signature};
use super::stage::only_in;
use crate::prelude::*;
use crate::rules::models::{CALLING, TRACING};

pub const INTEGER: Want = Is(INT32);
pub const DISTANCE: Want = Is(FLOAT32);
pub const POINT: Want = Is(FLOAT32.times(3));
pub const SCENE: Want = Declared(Op::TypeAccelerationStructureKHR);
pub const FLAGS: Want = Rule(flags);
pub const QUERY: Want = Rule(ray_query);
pub const PAYLOAD: Want =
    Rule(|arg, code| variable(arg, code, &[StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]));
pub const TRANSFORM: Want = Rule(transform);
pub const TRIANGLE: Want = Rule(|arg, code| array(arg, code, 3, FLOAT32.times(3)));
pub const TWO_POINTS: Want = Rule(|arg, code| array(arg, code, 2, FLOAT32.times(3)));
pub const TWO_RADII: Want = Rule(|arg, code| array(arg, code, 2, FLOAT32));

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::TraceRayKHR], trace),
    (&[Op::ReportIntersectionKHR], report),
    (&[Op::ExecuteCallableKHR], call),
    (&[Op::RayQueryInitializeKHR], |i| query(i, &[QUERY, SCENE, FLAGS, INTEGER, POINT, DISTANCE, POINT, DISTANCE])),
    (&[Op::RayQueryTerminateKHR, Op::RayQueryConfirmIntersectionKHR, Op::RayQueryGenerateIntersectionKHR],
        |i| query(i, &[QUERY, DISTANCE])),
    (&[Op::RayQueryProceedKHR, Op::RayQueryGetIntersectionFrontFaceKHR, Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        Op::RayQueryIsSphereHitNV, Op::RayQueryIsLSSHitNV], |i| get(i, Is(BOOL))),
    (&[Op::RayQueryGetIntersectionTKHR, Op::RayQueryGetRayTMinKHR, Op::RayQueryGetIntersectionSphereRadiusNV,
        Op::RayQueryGetIntersectionLSSHitValueNV], |i| get(i, DISTANCE)),
    (&[Op::RayQueryGetIntersectionTypeKHR, Op::RayQueryGetIntersectionInstanceCustomIndexKHR,
        Op::RayQueryGetIntersectionInstanceIdKHR, Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        Op::RayQueryGetIntersectionGeometryIndexKHR, Op::RayQueryGetIntersectionPrimitiveIndexKHR,
        Op::RayQueryGetRayFlagsKHR, Op::RayQueryGetIntersectionClusterIdNV], |i| get(i, INTEGER)),
    (&[Op::RayQueryGetIntersectionObjectRayDirectionKHR, Op::RayQueryGetIntersectionObjectRayOriginKHR,
        Op::RayQueryGetWorldRayDirectionKHR, Op::RayQueryGetWorldRayOriginKHR,
        Op::RayQueryGetIntersectionSpherePositionNV], |i| get(i, POINT)),
    (&[Op::RayQueryGetIntersectionBarycentricsKHR], |i| get(i, Is(FLOAT32.times(2)))),
    (&[Op::RayQueryGetIntersectionObjectToWorldKHR, Op::RayQueryGetIntersectionWorldToObjectKHR], |i| get(i, TRANSFORM)),
    (&[Op::RayQueryGetIntersectionTriangleVertexPositionsKHR], |i| get(i, TRIANGLE)),
    (&[Op::RayQueryGetIntersectionLSSPositionsNV], |i| get(i, TWO_POINTS)),
    (&[Op::RayQueryGetIntersectionLSSRadiiNV], |i| get(i, TWO_RADII)),
];

fn ray_query(arg: Arg, code: &'static str) -> Check {
    let op = arg.def().op();
    let is_object = matches!(op, Op::Variable | Op::FunctionParameter | Op::AccessChain | Op::InBoundsAccessChain);
    expect!(arg, is_object, code, "a variable, a parameter or an access chain");
    pointer_to(arg, code, Op::TypeRayQueryKHR)
}

pub fn variable(arg: Arg, code: &'static str, classes: &[StorageClass]) -> Check {
    let is_right = arg.def().is_variable() && arg.ty().storage_class().is_some_and(|class| classes.contains(&class));
    expect!(arg, is_right, code, "a variable in {}", one_of(classes.iter().map(|class| class.name())));
    Ok(())
}

fn transform(arg: Arg, code: &'static str) -> Check {
    let is_right = arg.ty().is(FLOAT32.matrix()) && arg.ty().count() == 4 && arg.ty().element().count() == 3;
    expect!(arg, is_right, code, "a matrix of 32-bit floats with 4 columns of 3 rows");
    Ok(())
}

fn array(arg: Arg, code: &'static str, length: u32, element: Shape) -> Check {
    let is_right = arg.ty().op() == Op::TypeArray && arg.ty().count() == length && arg.ty().element().is(element);
    expect!(arg, is_right, code, "an array of {length}, each {element}");
    Ok(())
}

fn flags(arg: Arg, code: &'static str) -> Check {
    arg.must_be(code, INT32)?;
    let flag = RayFlags::ForceOpacityMicromap2StateKHR;
    if arg.int().is_some_and(|bits| bits as u32 & flag.0 != 0) {
        let i = arg.inst;
        let is_enabled =
            i.needs("ray-flags", "ForceOpacityMicromap2StateKHR", &[Capability::RayTracingOpacityMicromapKHR]);
        return advise_if(!matches!(i.op(), Op::TraceRayKHR | Op::RayQueryInitializeKHR), i, is_enabled);
    }
    Ok(())
}

fn trace(i: Inst) -> Check {
    i.only_in("stage-model", i.name(), TRACING)?;
    let wants = [SCENE, FLAGS, INTEGER, INTEGER, INTEGER, INTEGER, POINT, DISTANCE, POINT, DISTANCE, PAYLOAD];
    signature(i, "ray-operand", &wants)
}

fn report(i: Inst) -> Check {
    only_in(i, Model::IntersectionKHR)?;
    signature(i, "ray-operand", &[Is(BOOL), DISTANCE, Is(UINT32)])
}

fn call(i: Inst) -> Check {
    i.only_in("stage-model", i.name(), CALLING)?;
    i.arg(1).must_be("ray-operand", UINT32)?;
    variable(i.arg(2), "ray-operand", &[StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR])
}

fn query(i: Inst, wants: &[Want]) -> Check {
    signature(i, "ray-query-operand", wants)
}

fn get(i: Inst, result: Want) -> Check {
    query(i, &[result, QUERY, Constant(INT32)])
}
