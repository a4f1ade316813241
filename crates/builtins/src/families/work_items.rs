//! Where a work-item stands in its range, its work-group and its sub-group.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::{BuiltIn, Capability, Op};

use super::groups::SUB_GROUPS;
use crate::Feature::{KhrSubgroups, SubgroupBallot, Subgroups};
use crate::Standard::Cl2_0;
use crate::call::{Call, compare};
use crate::row::{Row, row};

const BY_DIMENSION: &str = "size_t (uint)";

pub const ROWS: &[Row] = &[
    row("get_work_dim", "uint ()", |b, call| load(b, call.ty, BuiltIn::WorkDim)),
    row("get_global_size", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::GlobalSize, 1)),
    row("get_global_id", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::GlobalInvocationId, 0)),
    row("get_local_size", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::WorkgroupSize, 1)),
    row("get_local_id", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::LocalInvocationId, 0)),
    row("get_num_groups", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::NumWorkgroups, 1)),
    row("get_group_id", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::WorkgroupId, 0)),
    row("get_global_offset", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::GlobalOffset, 0)),
    row("get_enqueued_local_size", BY_DIMENSION, |b, call| dimension(b, call, BuiltIn::EnqueuedWorkgroupSize, 1))
        .since(Cl2_0),
    row("get_global_linear_id", "size_t ()", |b, call| load(b, call.ty, BuiltIn::GlobalLinearId)).since(Cl2_0),
    row("get_local_linear_id", "size_t ()", |b, call| load(b, call.ty, BuiltIn::LocalInvocationIndex)).since(Cl2_0),
    row("get_{sub_group_size,max_sub_group_size,num_sub_groups,sub_group_id,sub_group_local_id}", "uint ()", sub_group)
        .needs_one_of(SUB_GROUPS),
    row("get_enqueued_num_sub_groups", "uint ()", |b, call| load(b, call.ty, BuiltIn::NumEnqueuedSubgroups))
        .needs_one_of(&[KhrSubgroups, Subgroups]),
    row("get_sub_group_{eq,ge,gt,le,lt}_mask", "uint4 ()", mask).needs(&[SubgroupBallot]),
];

fn load(builder: &mut Builder, ty: Id, built_in: BuiltIn) -> Id {
    let variable = builder.built_in(built_in, ty);
    builder.value(Op::Load, ty, &[variable])
}

/// The language defines the answer for dimensions past the third: it is `beyond`.
fn dimension(builder: &mut Builder, call: &Call, built_in: BuiltIn, beyond: u64) -> Id {
    let index = call.arguments[0];
    let known = builder.constant_bits(index);
    if let Some(3..) = known {
        return builder.constant(call.ty, beyond);
    }
    let vector = builder.vector(call.ty, 3);
    let all = load(builder, vector, built_in);
    if let Some(index) = known {
        return builder.extract(all, index as u32);
    }
    let beyond = builder.constant(call.ty, beyond);
    (0..3).fold(beyond, |otherwise, lane| {
        let (is_it, value) = (compare(builder, Op::IEqual, index, lane.into()), builder.extract(all, lane));
        builder.value(Op::Select, call.ty, &[is_it, value, otherwise])
    })
}

fn sub_group(builder: &mut Builder, call: &Call) -> Id {
    let built_in = match call.part(1) {
        "sub_group_size" => BuiltIn::SubgroupSize,
        "max_sub_group_size" => BuiltIn::SubgroupMaxSize,
        "num_sub_groups" => BuiltIn::NumSubgroups,
        "sub_group_id" => BuiltIn::SubgroupId,
        _ => BuiltIn::SubgroupLocalInvocationId,
    };
    load(builder, call.ty, built_in)
}

fn mask(builder: &mut Builder, call: &Call) -> Id {
    builder.require(Capability::GroupNonUniformBallot);
    let built_in = match call.part(1) {
        "eq" => BuiltIn::SubgroupEqMask,
        "ge" => BuiltIn::SubgroupGeMask,
        "gt" => BuiltIn::SubgroupGtMask,
        "le" => BuiltIn::SubgroupLeMask,
        _ => BuiltIn::SubgroupLtMask,
    };
    load(builder, call.ty, built_in)
}
