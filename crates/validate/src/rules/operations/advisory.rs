//! Instructions of extensions whose operands `spirv-val` does not check, so that faults are warnings.

use super::ray::{DISTANCE, INTEGER, PAYLOAD, POINT, SCENE};
use super::signature::{Want, Want::*, advise, same_count, signature};
use crate::prelude::*;

const VALUE: Want = Is(NUMBER.or(BOOL).or_vector());
const BALLOT: Want = Is(INT32.times(4));
const HANDLE: Want = Is(INT.bits(32 | 64).or_vector());
const CODE: &str = "extension-operand";

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::SubgroupAllKHR, Op::SubgroupAnyKHR, Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR],
        |i| check(i, &[Is(BOOL), Same])),
    (&[Op::SubgroupAllEqualKHR], |i| check(i, &[Is(BOOL)])),
    (&[Op::SubgroupBallotKHR], |i| check(i, &[BALLOT, Is(BOOL)])),
    (&[Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR], |i| check(i, &[VALUE, Same, Is(INT)])),
    (&[Op::GroupNonUniformPartitionEXT], |i| check(i, &[BALLOT, VALUE])),
    (&[Op::GroupIMulKHR, Op::GroupBitwiseAndKHR, Op::GroupBitwiseOrKHR, Op::GroupBitwiseXorKHR, Op::GroupIAddNonUniformAMD,
        Op::GroupUMinNonUniformAMD, Op::GroupSMinNonUniformAMD, Op::GroupUMaxNonUniformAMD, Op::GroupSMaxNonUniformAMD],
        |i| reduce(i, INT)),
    (&[Op::GroupFMulKHR, Op::GroupFAddNonUniformAMD, Op::GroupFMinNonUniformAMD, Op::GroupFMaxNonUniformAMD],
        |i| reduce(i, FLOAT)),
    (&[Op::GroupLogicalAndKHR, Op::GroupLogicalOrKHR, Op::GroupLogicalXorKHR], |i| reduce(i, BOOL)),
    (&[Op::SubgroupShuffleINTEL, Op::SubgroupShuffleXorINTEL], |i| check(i, &[Any, Same, INTEGER])),
    (&[Op::SubgroupShuffleDownINTEL, Op::SubgroupShuffleUpINTEL], |i| check(i, &[Any, Same, Same, INTEGER])),

    (&[Op::TraceNV], |i| trace(i, &[])),
    (&[Op::TraceMotionNV], |i| trace(i, &[DISTANCE])),
    (&[Op::TraceRayMotionNV], |i| trace(i, &[DISTANCE, PAYLOAD])),

    (&[Op::ConvertUToImageNV], |i| check(i, &[Declared(Op::TypeImage), HANDLE])),
    (&[Op::ConvertUToSamplerNV], |i| check(i, &[Declared(Op::TypeSampler), HANDLE])),
    (&[Op::ConvertUToSampledImageNV], |i| check(i, &[Declared(Op::TypeSampledImage), HANDLE])),
    (&[Op::ConvertImageToUNV], |i| check(i, &[HANDLE, Declared(Op::TypeImage)])),
    (&[Op::ConvertSamplerToUNV], |i| check(i, &[HANDLE, Declared(Op::TypeSampler)])),
    (&[Op::ConvertSampledImageToUNV], |i| check(i, &[HANDLE, Declared(Op::TypeSampledImage)])),

    (&[Op::FreezeKHR], |i| check(i, &[Any, Same])),
    (&[Op::ArithmeticFenceEXT], |i| check(i, &[Is(FLOAT.or_vector()), Same])),
    (&[Op::BitwiseFunctionINTEL], |i| check(i, &[Is(INT.or_vector()), Same, Same, Same, Constant(INT32)])),
    (&[Op::ConvertFToBF16INTEL], |i| convert(i, INT.bits(16), FLOAT32)),
    (&[Op::ConvertBF16ToFINTEL], |i| convert(i, FLOAT32, INT.bits(16))),
];

fn check(i: Inst, wants: &[Want]) -> Check {
    advise(i, signature(i, CODE, wants))
}

fn reduce(i: Inst, scalar: Shape) -> Check {
    check(i, &[Is(scalar.or_vector()), INTEGER, Any, Same])
}

fn trace(i: Inst, last: &[Want]) -> Check {
    check(i, &[&[SCENE, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, POINT, DISTANCE, POINT, DISTANCE], last].concat())
}

fn convert(i: Inst, to: Shape, from: Shape) -> Check {
    let has_shapes = signature(i, CODE, &[Is(to.or_vector()), Is(from.or_vector())]);
    advise(i, has_shapes.and_then(|()| same_count(i.arg(3), CODE, i.ty())))
}
