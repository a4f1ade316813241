//! Hit objects and invocation reordering, in their NV and EXT forms.

use super::ray::{
    DISTANCE, FLAGS, INTEGER, PAYLOAD, POINT, QUERY, SCENE, TRANSFORM, TRIANGLE, TWO_POINTS, TWO_RADII, variable,
};
use super::signature::{Want, Want::*, pointer_to, signature};
use super::stage::only_in;
use crate::prelude::*;
use crate::rules::models::TRACING;

const OBJECT: Want =
    Rule(|arg, code| pointer_to(arg, code, if is_nv(arg.inst) { Op::TypeHitObjectNV } else { Op::TypeHitObjectEXT }));
const ATTRIBUTES: Want = Rule(|arg, code| {
    let class = if is_nv(arg.inst) { StorageClass::HitObjectAttributeNV } else { StorageClass::HitObjectAttributeEXT };
    variable(arg, code, &[class])
});
const INDEX: Want = Is(UINT32);
const TIME: Want = Is(FLOAT32);

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::HitObjectIsEmptyNV, Op::HitObjectIsHitNV, Op::HitObjectIsMissNV, Op::HitObjectIsSphereHitNV,
        Op::HitObjectIsLSSHitNV, Op::HitObjectIsEmptyEXT, Op::HitObjectIsHitEXT, Op::HitObjectIsMissEXT],
        |i| traced(i, &[Is(BOOL), OBJECT])),
    (&[Op::HitObjectGetHitKindNV, Op::HitObjectGetPrimitiveIndexNV, Op::HitObjectGetGeometryIndexNV,
        Op::HitObjectGetInstanceIdNV, Op::HitObjectGetInstanceCustomIndexNV, Op::HitObjectGetClusterIdNV,
        Op::HitObjectGetShaderBindingTableRecordIndexNV, Op::HitObjectGetHitKindEXT, Op::HitObjectGetPrimitiveIndexEXT,
        Op::HitObjectGetGeometryIndexEXT, Op::HitObjectGetInstanceIdEXT, Op::HitObjectGetInstanceCustomIndexEXT,
        Op::HitObjectGetShaderBindingTableRecordIndexEXT, Op::HitObjectGetRayFlagsEXT], |i| traced(i, &[INTEGER, OBJECT])),
    (&[Op::HitObjectGetCurrentTimeNV, Op::HitObjectGetRayTMaxNV, Op::HitObjectGetRayTMinNV, Op::HitObjectGetSphereRadiusNV,
        Op::HitObjectGetCurrentTimeEXT, Op::HitObjectGetRayTMaxEXT, Op::HitObjectGetRayTMinEXT],
        |i| traced(i, &[DISTANCE, OBJECT])),
    (&[Op::HitObjectGetObjectRayOriginNV, Op::HitObjectGetObjectRayDirectionNV, Op::HitObjectGetWorldRayOriginNV,
        Op::HitObjectGetWorldRayDirectionNV, Op::HitObjectGetSpherePositionNV, Op::HitObjectGetObjectRayOriginEXT,
        Op::HitObjectGetObjectRayDirectionEXT, Op::HitObjectGetWorldRayOriginEXT, Op::HitObjectGetWorldRayDirectionEXT],
        |i| traced(i, &[POINT, OBJECT])),
    (&[Op::HitObjectGetObjectToWorldNV, Op::HitObjectGetWorldToObjectNV, Op::HitObjectGetObjectToWorldEXT,
        Op::HitObjectGetWorldToObjectEXT], |i| traced(i, &[TRANSFORM, OBJECT])),
    (&[Op::HitObjectGetShaderRecordBufferHandleNV, Op::HitObjectGetShaderRecordBufferHandleEXT],
        |i| traced(i, &[Is(INT32.times(2)), OBJECT])),
    (&[Op::HitObjectGetIntersectionTriangleVertexPositionsEXT], |i| traced(i, &[TRIANGLE, OBJECT])),
    (&[Op::HitObjectGetLSSPositionsNV], |i| traced(i, &[TWO_POINTS, OBJECT])),
    (&[Op::HitObjectGetLSSRadiiNV], |i| traced(i, &[TWO_RADII, OBJECT])),
    (&[Op::HitObjectRecordEmptyNV, Op::HitObjectRecordEmptyEXT, Op::HitObjectGetAttributesNV,
        Op::HitObjectGetAttributesEXT], |i| traced(i, &[OBJECT, ATTRIBUTES])),
    (&[Op::HitObjectExecuteShaderNV, Op::HitObjectExecuteShaderEXT], |i| traced(i, &[OBJECT, PAYLOAD])),
    (&[Op::HitObjectSetShaderBindingTableRecordIndexEXT], |i| traced(i, &[OBJECT, INTEGER])),
    (&[Op::HitObjectRecordFromQueryEXT], |i| traced(i, &[OBJECT, QUERY, INTEGER, ATTRIBUTES, INTEGER])),
    (&[Op::HitObjectRecordMissNV], |i| traced(i, &[OBJECT, INDEX, POINT, DISTANCE, POINT, DISTANCE])),
    (&[Op::HitObjectRecordMissEXT, Op::HitObjectRecordMissMotionEXT],
        |i| traced(i, &[OBJECT, FLAGS, INDEX, POINT, DISTANCE, POINT, DISTANCE, TIME])),
    (&[Op::HitObjectRecordHitNV], |i| traced(i,
        &[OBJECT, SCENE, INTEGER, INTEGER, INTEGER, INDEX, INDEX, INDEX, POINT, DISTANCE, POINT, DISTANCE, ATTRIBUTES])),
    (&[Op::HitObjectRecordHitWithIndexNV], |i| traced(i,
        &[OBJECT, SCENE, INTEGER, INTEGER, INTEGER, INDEX, INDEX, POINT, DISTANCE, POINT, DISTANCE, ATTRIBUTES])),
    (&[Op::HitObjectTraceRayNV, Op::HitObjectTraceRayEXT], |i| traced(i, &TRACE)),
    (&[Op::HitObjectTraceRayMotionNV, Op::HitObjectTraceRayMotionEXT], |i| traced(i, &TRACE_MOTION)),
    (&[Op::HitObjectTraceReorderExecuteEXT], |i| reorder(i, &TRACE)),
    (&[Op::HitObjectTraceMotionReorderExecuteEXT], |i| reorder(i, &TRACE_MOTION)),
    (&[Op::HitObjectReorderExecuteShaderEXT], |i| reorder(i, &[OBJECT, PAYLOAD])),
    (&[Op::ReorderThreadWithHitObjectNV, Op::ReorderThreadWithHitObjectEXT], |i| reorder(i, &[OBJECT])),
    (&[Op::ReorderThreadWithHintNV, Op::ReorderThreadWithHintEXT], |i| reorder(i, &[])),
];

const TRACE: [Want; 12] = [OBJECT, SCENE, FLAGS, INDEX, INDEX, INDEX, INDEX, POINT, DISTANCE, POINT, DISTANCE, PAYLOAD];
const TRACE_MOTION: [Want; 13] =
    [OBJECT, SCENE, FLAGS, INDEX, INDEX, INDEX, INDEX, POINT, DISTANCE, POINT, DISTANCE, TIME, PAYLOAD];

fn is_nv(i: Inst) -> bool {
    i.name().ends_with("NV")
}

fn traced(i: Inst, wants: &[Want]) -> Check {
    i.only_in("stage-model", i.name(), TRACING)?;
    signature(i, "hit-object-operand", wants)
}

/// After `wants` may come a hint and the number of its bits.
fn reorder(i: Inst, wants: &[Want]) -> Check {
    only_in(i, ExecutionModel::RayGenerationKHR)?;
    signature(i, "hit-object-operand", wants)?;
    let mut hint = i.args_from(1 + wants.len());
    ensure!(i, hint.len() != 1, "reorder-hint", "Hint and Bits go together, but Bits is missing");
    hint.try_for_each(|arg| arg.must_be("reorder-hint", INT32).map(drop))
}
