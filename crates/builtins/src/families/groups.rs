//! Votes, broadcasts, reductions and scans that a whole work-group or sub-group takes part in.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{GroupOperation, Op, Scope};

use crate::Feature::{
    self, IntelSubgroups, IntelSubgroupsChar, IntelSubgroupsShort, KhrSubgroups, SubgroupExtendedTypes, Subgroups,
    WorkGroupCollectives,
};
use crate::Scalar::{self, Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::call::{Call, by_kind, compare};
use crate::row::{Lowering, NUMBERS, Row, SCALARS, VECTORS, row};

/// Each of these brings the basic functions of sub-groups.
pub const SUB_GROUPS: &[Feature] = &[KhrSubgroups, Subgroups, IntelSubgroups];

const WIDE: &[Scalar] = &[Int, UInt, Long, ULong, Half, Float, Double];
const NARROW: &[Scalar] = &[Char, UChar, Short, UShort];
const SUB_GROUP_SCANS: &str = "sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}";
const INTEL_SCANS: &str = "intel_sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}";

const fn work_group(names: &'static str, signatures: &'static str, lower: Lowering) -> Row {
    row(names, signatures, lower).needs(&[WorkGroupCollectives])
}

const fn broadcasts(name: &'static str, scalars: &'static [Scalar], lanes: &'static [u8]) -> Row {
    row(name, "T (T, uint)", broadcast).over(scalars, lanes)
}

pub const ROWS: &[Row] = &[
    work_group("work_group_{all,any}", "int (int)", vote),
    work_group(
        "work_group_broadcast",
        "T (T, size_t); T (T, size_t, size_t); T (T, size_t, size_t, size_t)",
        broadcast,
    )
    .over(WIDE, SCALARS),
    work_group("work_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}", "T (T)", scan).over(WIDE, SCALARS),
    row("sub_group_{all,any}", "int (int)", vote).needs_one_of(SUB_GROUPS),
    broadcasts("sub_group_broadcast", WIDE, SCALARS).needs_one_of(SUB_GROUPS),
    broadcasts("sub_group_broadcast", NARROW, SCALARS).needs(&[SubgroupExtendedTypes]),
    broadcasts("sub_group_broadcast", NUMBERS, VECTORS).needs(&[SubgroupExtendedTypes]),
    row(SUB_GROUP_SCANS, "T (T)", scan).over(WIDE, SCALARS).needs_one_of(SUB_GROUPS),
    row(SUB_GROUP_SCANS, "T (T)", scan).over(NARROW, SCALARS).needs(&[SubgroupExtendedTypes]),
    broadcasts("intel_sub_group_broadcast", &[Short, UShort], &[1, 2, 3, 4, 8]).needs(&[IntelSubgroupsShort]),
    broadcasts("intel_sub_group_broadcast", &[Char, UChar], &[1, 2, 3, 4, 8]).needs(&[IntelSubgroupsChar]),
    row(INTEL_SCANS, "T (T)", scan).over(&[Short, UShort], SCALARS).needs(&[IntelSubgroupsShort]),
    row(INTEL_SCANS, "T (T)", scan).over(&[Char, UChar], SCALARS).needs(&[IntelSubgroupsChar]),
];

/// The scope of the group that the function is named for.
pub fn group(builder: &mut Builder, call: &Call) -> Id {
    builder.u32(if call.builtin.name().contains("sub_group") { Scope::Subgroup.0 } else { Scope::Workgroup.0 })
}

/// The kind of scan that the first braces of the name stand for.
pub fn group_operation(call: &Call) -> Operand {
    Operand::Literal(match call.part(1) {
        "scan_inclusive" | "inclusive_scan" => GroupOperation::InclusiveScan.0,
        "scan_exclusive" | "exclusive_scan" => GroupOperation::ExclusiveScan.0,
        "clustered_reduce" => GroupOperation::ClusteredReduce.0,
        _ => GroupOperation::Reduce.0,
    })
}

/// A group's instruction that gives a truth value.
pub fn ask(builder: &mut Builder, call: &Call, op: Op, operands: &[Id]) -> Id {
    let (bool, scope) = (builder.bool(), group(builder, call));
    let answer = builder.value(op, bool, &[&[scope], operands].concat());
    call.truth(builder, answer)
}

/// The first argument as a truth value.
pub fn predicate(builder: &mut Builder, call: &Call) -> Id {
    compare(builder, Op::INotEqual, call.arguments[0], 0)
}

fn vote(builder: &mut Builder, call: &Call) -> Id {
    let predicate = predicate(builder, call);
    ask(builder, call, if call.part(1) == "all" { Op::GroupAll } else { Op::GroupAny }, &[predicate])
}

fn broadcast(builder: &mut Builder, call: &Call) -> Id {
    let (scope, ids) = (group(builder, call), &call.arguments[1..]);
    let id_type = builder.vector(builder.type_of(ids[0]), ids.len() as u32);
    let id = if let [id] = *ids { id } else { builder.construct(id_type, ids) };
    builder.value(Op::GroupBroadcast, call.ty, &[scope, call.arguments[0], id])
}

fn scan(builder: &mut Builder, call: &Call) -> Id {
    let ops = match call.part(2) {
        "add" => [Op::GroupIAdd, Op::GroupIAdd, Op::GroupFAdd],
        "min" => [Op::GroupSMin, Op::GroupUMin, Op::GroupFMin],
        _ => [Op::GroupSMax, Op::GroupUMax, Op::GroupFMax],
    };
    let operands = [Operand::Id(group(builder, call)), group_operation(call), Operand::Id(call.arguments[0])];
    builder.value_with(by_kind(call.scalar(0), ops), call.ty, operands)
}
