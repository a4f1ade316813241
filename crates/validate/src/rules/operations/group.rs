//! Group instructions, uniform and not.

use super::scope::execution_scope;
use super::signature::{Want, Want::*, advise, pointer_into, pointer_to, signature, size_type};
use super::small_types::no_other_encoding;
use crate::prelude::*;

const VALUE: Want = Is(NUMBER.or(BOOL).or_vector());
const BALLOT: Want = Rule(ballot);
const EVENT: Want = Declared(Op::TypeEvent);

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::GroupAll, Op::GroupAny], |i| uniform(i, &[Is(BOOL), Any, Is(BOOL)])),
    (&[Op::GroupBroadcast], |i| uniform(i, &[VALUE, Any, Same])),
    (&[Op::GroupIAdd, Op::GroupUMin, Op::GroupSMin, Op::GroupUMax, Op::GroupSMax],
        |i| uniform(i, &[Is(INT.or_vector()), Any, Any, Same])),
    (&[Op::GroupFAdd, Op::GroupFMin, Op::GroupFMax], |i| uniform(i, &[Is(FLOAT.or_vector()), Any, Any, Same])),
    (&[Op::GroupAsyncCopy], async_copy),
    (&[Op::GroupWaitEvents], |i| uniform(i, &[Any, Is(INT32), Rule(events)])),
    (&[Op::GroupNonUniformElect], |i| non_uniform(i, &[Is(BOOL)])),
    (&[Op::GroupNonUniformAll, Op::GroupNonUniformAny], |i| non_uniform(i, &[Is(BOOL), Any, Is(BOOL)])),
    (&[Op::GroupNonUniformAllEqual], |i| non_uniform(i, &[Is(BOOL), Any, VALUE]).and(no_other_encoding(i.arg(4)))),
    (&[Op::GroupNonUniformBroadcastFirst, Op::GroupNonUniformShuffle, Op::GroupNonUniformShuffleXor,
        Op::GroupNonUniformShuffleUp, Op::GroupNonUniformShuffleDown], shuffle),
    (&[Op::GroupNonUniformBroadcast, Op::GroupNonUniformQuadBroadcast, Op::GroupNonUniformQuadSwap], broadcast),
    (&[Op::GroupNonUniformRotateKHR], rotate),
    (&[Op::GroupNonUniformBallot], |i| non_uniform(i, &[BALLOT, Any, Is(BOOL)])),
    (&[Op::GroupNonUniformInverseBallot, Op::GroupNonUniformBallotBitExtract],
        |i| non_uniform(i, &[Is(BOOL), Any, BALLOT, Is(UINT)])),
    (&[Op::GroupNonUniformBallotBitCount], bit_count),
    (&[Op::GroupNonUniformBallotFindLSB, Op::GroupNonUniformBallotFindMSB], |i| non_uniform(i, &[Is(UINT), Any, BALLOT])),
    (&[Op::GroupNonUniformIAdd, Op::GroupNonUniformIMul, Op::GroupNonUniformSMin, Op::GroupNonUniformSMax,
        Op::GroupNonUniformBitwiseAnd, Op::GroupNonUniformBitwiseOr, Op::GroupNonUniformBitwiseXor], |i| reduce(i, INT)),
    (&[Op::GroupNonUniformUMin, Op::GroupNonUniformUMax], |i| reduce(i, UINT)),
    (&[Op::GroupNonUniformFAdd, Op::GroupNonUniformFMul, Op::GroupNonUniformFMin, Op::GroupNonUniformFMax],
        |i| reduce(i, FLOAT)),
    (&[Op::GroupNonUniformLogicalAnd, Op::GroupNonUniformLogicalOr, Op::GroupNonUniformLogicalXor], |i| reduce(i, BOOL)),
];

fn uniform(i: Inst, wants: &[Want]) -> Check {
    signature(i, "group-operand", wants)
}

fn async_copy(i: Inst) -> Check {
    let (destination, source) = (i.arg(4), i.arg(5));
    let data = pointer_into(destination, "group-copy", &[StorageClass::Workgroup, StorageClass::CrossWorkgroup])?;
    expect!(destination, data.is(NUMBER.or_vector()), "group-copy", "a pointer to {}", NUMBER.or_vector());
    let is_to_local = destination.ty().storage_class() == Some(StorageClass::Workgroup);
    let other = if is_to_local { StorageClass::CrossWorkgroup } else { StorageClass::Workgroup };
    expect!(source, pointer_into(source, "group-copy", &[other])? == data, "group-copy", "a pointer to {data}");
    uniform(i, &[EVENT, Any, Any, Any, Rule(size_type), Rule(size_type), EVENT])
}

fn events(arg: Arg, code: &'static str) -> Check {
    pointer_to(arg, code, Op::TypeEvent)
}

fn ballot(arg: Arg, code: &'static str) -> Check {
    arg.must_be(code, UINT.times(4))?;
    advise(arg.inst, arg.must_be(code, UINT32.times(4)))
}

fn non_uniform(i: Inst, wants: &[Want]) -> Check {
    execution_scope(i.arg(3))?;
    signature(i, "non-uniform-operand", wants)
}

fn shuffle(i: Inst) -> Check {
    non_uniform(i, &[VALUE, Any, Same, Is(UINT)])?;
    no_other_encoding(i.result())
}

fn broadcast(i: Inst) -> Check {
    shuffle(i)?;
    if i.op() == Op::GroupNonUniformQuadSwap || !i.cx.is_at_least(5) {
        i.arg(5).must_be_constant("non-uniform-constant", UINT)?;
    }
    Ok(())
}

fn rotate(i: Inst) -> Check {
    shuffle(i)?;
    let Some(cluster) = i.optional(6) else { return Ok(()) };
    cluster.must_be_constant("non-uniform-cluster", UINT)?;
    power_of_two(cluster)
}

fn power_of_two(cluster: Arg) -> Check {
    expect!(cluster, cluster.int().is_none_or(u64::is_power_of_two), "non-uniform-cluster", "a power of two");
    Ok(())
}

fn bit_count(i: Inst) -> Check {
    non_uniform(i, &[Is(UINT), Any, Any, BALLOT])?;
    let is_allowed = !i.cx.is_vulkan() || i.word(4) <= GroupOperation::ExclusiveScan.0;
    let code = "non-uniform-operation StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685";
    expect!(i.arg(4), is_allowed, code, "Reduce, InclusiveScan or ExclusiveScan");
    Ok(())
}

fn reduce(i: Inst, scalar: Shape) -> Check {
    non_uniform(i, &[Is(scalar.or_vector()), Any, Any, Same])?;
    no_other_encoding(i.result())?;
    let operation = GroupOperation(i.word(4));
    let Some(last) = i.optional(6) else {
        let is_whole = operation.0 <= GroupOperation::ExclusiveScan.0;
        ensure!(i, is_whole, "non-uniform-cluster", "{} needs one more operand", operation.name());
        return Ok(());
    };
    if operation.0 >= GroupOperation::PartitionedReduceEXT.0 {
        last.must_be("non-uniform-cluster", INT.times(4)).map(drop)
    } else {
        last.must_be_constant("non-uniform-cluster", UINT)?;
        advise(i, power_of_two(last))
    }
}
