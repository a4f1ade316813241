//! The extensions of sub-groups: Khronos's non-uniform functions, and Intel's shuffles and blocks.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{Capability, Dim, Op};

use super::groups::{ask, group, group_operation, predicate};
use crate::Access::{ReadOnly, ReadWrite, WriteOnly};
use crate::Feature::{
    self, IntelSubgroups, IntelSubgroupsChar, IntelSubgroupsLong, IntelSubgroupsShort, SubgroupBallot,
    SubgroupClusteredReduce, SubgroupNonUniformArithmetic, SubgroupNonUniformVote, SubgroupRotate, SubgroupShuffle,
    SubgroupShuffleRelative,
};
use crate::Image;
use crate::Scalar::{self, Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::call::{Call, by_kind};
use crate::row::{ANY_LANES, INTEGERS, Lowering, NUMBERS, Row, SCALARS, row};

const fn numbers(names: &'static str, signature: &'static str, lower: Lowering) -> Row {
    row(names, signature, lower).over(NUMBERS, SCALARS)
}

const fn ballots(names: &'static str, signature: &'static str, lower: Lowering) -> Row {
    row(names, signature, lower).needs(&[SubgroupBallot])
}

const fn scans(names: &'static str, scalars: &'static [Scalar]) -> Row {
    row(names, "T (T)", scan).over(scalars, SCALARS).needs(&[SubgroupNonUniformArithmetic])
}

const fn clusters(names: &'static str, scalars: &'static [Scalar]) -> Row {
    row(names, "T (T, uint)", scan).over(scalars, SCALARS).with_constant_last().needs(&[SubgroupClusteredReduce])
}

const fn intel(names: &'static str, signature: &'static str, feature: &'static [Feature]) -> Row {
    row(names, signature, intel_instruction).needs(feature)
}

/// The rows given, and those that each of Intel's extensions repeats for its own types.
macro_rules! with_intel {
    ([$($row:expr,)*] shuffles [$($shuffler:ident $scalars:tt $lanes:ident;)*] blocks [$($mover:ident $block:literal;)*]) => {
        &[
            $($row,)*
            $(
                intel("intel_sub_group_{shuffle,shuffle_xor}", "T (T, uint)", &[$shuffler]).over(&$scalars, $lanes),
                intel("intel_sub_group_{shuffle_down,shuffle_up}", "T (T, T, uint)", &[$shuffler]).over(&$scalars, $lanes),
            )*
            $(
                intel(concat!("intel_sub_group_block_{read}", $block), "{2}{3} (const global {2}*)", &[$mover]),
                intel(concat!("intel_sub_group_block_{write}", $block), "void (global {2}*, {2}{3})", &[$mover]),
                intel(concat!("intel_sub_group_block_{read}", $block), "{2}{3} (T, int2)", &[$mover])
                    .over_images(is_plain_2d, &[ReadOnly, ReadWrite]),
                intel(concat!("intel_sub_group_block_{write}", $block), "void (T, int2, {2}{3})", &[$mover])
                    .over_images(is_plain_2d, &[WriteOnly, ReadWrite]),
            )*
        ]
    };
}

pub const ROWS: &[Row] = with_intel! {
    [
        row("sub_group_elect", "int ()", |b, call| ask(b, call, Op::GroupNonUniformElect, &[]))
            .needs(&[SubgroupNonUniformVote]),
        row("sub_group_non_uniform_{all,any}", "int (int)", vote).needs(&[SubgroupNonUniformVote]),
        numbers("sub_group_non_uniform_all_equal", "int (T)", all_equal).needs(&[SubgroupNonUniformVote]),
        ballots("sub_group_non_uniform_broadcast", "T (T, uint)", broadcast).over(NUMBERS, ANY_LANES),
        ballots("sub_group_{broadcast_first}", "T (T)", exchange).over(NUMBERS, SCALARS),
        ballots("sub_group_ballot", "uint4 (int)", ballot),
        ballots("sub_group_inverse_ballot", "int (uint4)", test_ballot),
        ballots("sub_group_ballot_bit_extract", "int (uint4, uint)", test_ballot),
        ballots("sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan}", "uint (uint4)", count_ballot),
        ballots("sub_group_ballot_{find_lsb,find_msb}", "uint (uint4)", exchange),
        scans("sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{add,mul,min,max}", NUMBERS),
        scans("sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{and,or,xor}", INTEGERS),
        scans("sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{logical_and,logical_or,logical_xor}", &[Int]),
        clusters("sub_group_{clustered_reduce}_{add,mul,min,max}", NUMBERS),
        clusters("sub_group_{clustered_reduce}_{and,or,xor}", INTEGERS),
        clusters("sub_group_{clustered_reduce}_{logical_and,logical_or,logical_xor}", &[Int]),
        numbers("sub_group_{shuffle,shuffle_xor}", "T (T, uint)", exchange).needs(&[SubgroupShuffle]),
        numbers("sub_group_{shuffle_up,shuffle_down}", "T (T, uint)", exchange).needs(&[SubgroupShuffleRelative]),
        numbers("sub_group_rotate", "T (T, int)", exchange).needs(&[SubgroupRotate]),
        numbers("sub_group_clustered_rotate", "T (T, int, uint)", exchange).with_constant_last().needs(&[SubgroupRotate]),
    ]
    shuffles [
        IntelSubgroups [Int, UInt, Float] ANY_LANES;
        IntelSubgroups [Long, ULong, Half, Double] SCALARS;
        IntelSubgroupsShort [Short, UShort] ANY_LANES;
        IntelSubgroupsChar [Char, UChar] ANY_LANES;
    ]
    blocks [
        IntelSubgroups "{=uint,_ui=uint}{,2,4,8}";
        IntelSubgroupsShort "{_us=ushort}{,2,4,8,16}";
        IntelSubgroupsChar "{_uc=uchar}{,2,4,8,16}";
        IntelSubgroupsLong "{_ul=ulong}{,2,4,8}";
    ]
};

fn is_plain_2d(image: Image) -> bool {
    image == Image { dim: Dim::_2D, is_array: false, is_depth: false, is_multisampled: false }
}

fn vote(builder: &mut Builder, call: &Call) -> Id {
    let predicate = predicate(builder, call);
    ask(
        builder,
        call,
        if call.part(1) == "all" { Op::GroupNonUniformAll } else { Op::GroupNonUniformAny },
        &[predicate],
    )
}

fn all_equal(builder: &mut Builder, call: &Call) -> Id {
    ask(builder, call, Op::GroupNonUniformAllEqual, call.arguments)
}

/// Before SPIR-V 1.5 a broadcast takes only a constant index. A shuffle takes any, but only scalars.
fn broadcast(builder: &mut Builder, call: &Call) -> Id {
    let (scope, value, index) = (group(builder, call), call.arguments[0], call.arguments[1]);
    if builder.constant_bits(index).is_some() {
        return call.core(builder, Op::GroupNonUniformBroadcast, &[scope]);
    }
    let (component, lanes) = builder.lanes(call.ty);
    if lanes == 1 {
        return call.core(builder, Op::GroupNonUniformShuffle, &[scope]);
    }
    (0..lanes).fold(value, |vector, lane| {
        let own = builder.extract(value, lane);
        let shared = builder.value(Op::GroupNonUniformShuffle, component, &[scope, own, index]);
        builder.insert(vector, shared, lane)
    })
}

/// The functions whose arguments are their instruction's operands.
fn exchange(builder: &mut Builder, call: &Call) -> Id {
    let op = match call.part(1) {
        "broadcast_first" => Op::GroupNonUniformBroadcastFirst,
        "find_lsb" => Op::GroupNonUniformBallotFindLSB,
        "find_msb" => Op::GroupNonUniformBallotFindMSB,
        "shuffle" => Op::GroupNonUniformShuffle,
        "shuffle_xor" => Op::GroupNonUniformShuffleXor,
        "shuffle_up" => Op::GroupNonUniformShuffleUp,
        "shuffle_down" => Op::GroupNonUniformShuffleDown,
        _ => Op::GroupNonUniformRotateKHR,
    };
    builder.require(Capability::GroupNonUniform);
    let scope = group(builder, call);
    call.core(builder, op, &[scope])
}

fn ballot(builder: &mut Builder, call: &Call) -> Id {
    let operands = [group(builder, call), predicate(builder, call)];
    builder.value(Op::GroupNonUniformBallot, call.ty, &operands)
}

fn test_ballot(builder: &mut Builder, call: &Call) -> Id {
    let has_index = call.arguments.len() == 2;
    let op = if has_index { Op::GroupNonUniformBallotBitExtract } else { Op::GroupNonUniformInverseBallot };
    ask(builder, call, op, call.arguments)
}

fn count_ballot(builder: &mut Builder, call: &Call) -> Id {
    let operands = [Operand::Id(group(builder, call)), group_operation(call), Operand::Id(call.arguments[0])];
    builder.value_with(Op::GroupNonUniformBallotBitCount, call.ty, operands)
}

fn scan(builder: &mut Builder, call: &Call) -> Id {
    let ops = match call.part(2) {
        "add" => [Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd],
        "mul" => [Op::GroupNonUniformIMul, Op::GroupNonUniformIMul, Op::GroupNonUniformFMul],
        "min" => [Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Op::GroupNonUniformFMin],
        "max" => [Op::GroupNonUniformSMax, Op::GroupNonUniformUMax, Op::GroupNonUniformFMax],
        "and" => [Op::GroupNonUniformBitwiseAnd; 3],
        "or" => [Op::GroupNonUniformBitwiseOr; 3],
        "xor" => [Op::GroupNonUniformBitwiseXor; 3],
        "logical_and" => [Op::GroupNonUniformLogicalAnd; 3],
        "logical_or" => [Op::GroupNonUniformLogicalOr; 3],
        _ => [Op::GroupNonUniformLogicalXor; 3],
    };
    let (cluster, is_logical) = (&call.arguments[1..], call.part(2).starts_with("logical"));
    builder.require(match cluster {
        [] => Capability::GroupNonUniformArithmetic,
        _ => Capability::GroupNonUniformClustered,
    });
    let value = if is_logical { predicate(builder, call) } else { call.arguments[0] };
    let operands = [Operand::Id(group(builder, call)), group_operation(call), Operand::Id(value)];
    let operands = operands.into_iter().chain(Operand::ids(cluster));
    let result = builder.value_with(by_kind(call.scalar(0), ops), builder.type_of(value), operands);
    if is_logical { call.truth(builder, result) } else { result }
}

fn intel_instruction(builder: &mut Builder, call: &Call) -> Id {
    let op = match (call.part(1), call.parameters[0].pointer) {
        ("shuffle", _) => Op::SubgroupShuffleINTEL,
        ("shuffle_xor", _) => Op::SubgroupShuffleXorINTEL,
        ("shuffle_down", _) => Op::SubgroupShuffleDownINTEL,
        ("shuffle_up", _) => Op::SubgroupShuffleUpINTEL,
        ("read", Some(_)) => Op::SubgroupBlockReadINTEL,
        ("read", None) => Op::SubgroupImageBlockReadINTEL,
        (_, Some(_)) => Op::SubgroupBlockWriteINTEL,
        (_, None) => Op::SubgroupImageBlockWriteINTEL,
    };
    call.core(builder, op, &[])
}
