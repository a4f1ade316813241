//! Barriers and fences, and SPIR-V's numbers for OpenCL's scopes, orders and flags.
//!
//! Any of those may be known only at run time, so each mapping is arithmetic, folded where it can be.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::{MemorySemantics, Op, Scope};

use super::groups::{SUB_GROUPS, group};
use crate::Base;
use crate::Standard::Cl2_0;
use crate::call::{Call, with_constant};
use crate::row::{Row, row};

/// From the flags for local and global memory to their bits of `MemorySemantics`.
pub const FLAGS_SHIFT: u64 = 8;

pub const ROWS: &[Row] = &[
    row("barrier", "void (uint)", barrier),
    row("work_group_barrier", "void (uint); void (uint, scope)", barrier).since(Cl2_0),
    row("sub_group_barrier", "void (uint)", barrier).needs_one_of(SUB_GROUPS),
    row("sub_group_barrier", "void (uint, scope)", barrier).needs_one_of(SUB_GROUPS).since(Cl2_0),
    row("mem_fence", "void (uint)", |b, call| old_fence(b, call, MemorySemantics::AcquireRelease)),
    row("read_mem_fence", "void (uint)", |b, call| old_fence(b, call, MemorySemantics::Acquire)),
    row("write_mem_fence", "void (uint)", |b, call| old_fence(b, call, MemorySemantics::Release)),
    row("atomic_work_item_fence", "void (uint, order, scope)", fence).since(Cl2_0),
];

fn barrier(builder: &mut Builder, call: &Call) -> Id {
    let (execution, memory) = (group(builder, call), memory_of(builder, call.arguments[0]));
    let scope = call.argument_of(Base::MemoryScope).map_or(execution, |scope| scope_of(builder, scope));
    let order = builder.u32(MemorySemantics::SequentiallyConsistent.0);
    let semantics = if builder.constant_bits(memory) == Some(0) { memory } else { union(builder, order, memory) };
    builder.effect(Op::ControlBarrier, &[execution, scope, semantics]);
    call.ty
}

fn old_fence(builder: &mut Builder, call: &Call, order: MemorySemantics) -> Id {
    let (scope, order) = (builder.u32(Scope::Workgroup.0), builder.u32(order.0));
    memory_barrier(builder, call, scope, order)
}

fn fence(builder: &mut Builder, call: &Call) -> Id {
    let (order, scope) = (order_of(builder, call.arguments[1]), scope_of(builder, call.arguments[2]));
    memory_barrier(builder, call, scope, order)
}

fn memory_barrier(builder: &mut Builder, call: &Call, scope: Id, order: Id) -> Id {
    let memory = memory_of(builder, call.arguments[0]);
    let semantics = union(builder, order, memory);
    builder.effect(Op::MemoryBarrier, &[scope, semantics]);
    call.ty
}

/// The `Scope` for a `memory_scope`.
pub fn scope_of(builder: &mut Builder, scope: Id) -> Id {
    use Scope as S;
    look_up(builder, scope, &[S::Invocation, S::Workgroup, S::Device, S::CrossDevice, S::Subgroup].map(|scope| scope.0))
}

/// The bit of `MemorySemantics` for a `memory_order`. 1 is C's `memory_order_consume`.
pub fn order_of(builder: &mut Builder, order: Id) -> Id {
    use MemorySemantics as M;
    let orders = [M::Relaxed, M::Acquire, M::Acquire, M::Release, M::AcquireRelease, M::SequentiallyConsistent];
    look_up(builder, order, &orders.map(|order| order.0))
}

/// The bits of `MemorySemantics` for `cl_mem_fence_flags`.
fn memory_of(builder: &mut Builder, flags: Id) -> Id {
    let [buffers, images] = [(3, FLAGS_SHIFT), (4, FLAGS_SHIFT + 1)].map(|(mask, shift)| {
        if let Some(flags) = builder.constant_bits(flags) {
            return builder.u32(((flags & mask) << shift) as u32);
        }
        let masked = with_constant(builder, Op::BitwiseAnd, flags, mask);
        with_constant(builder, Op::ShiftLeftLogical, masked, shift)
    });
    union(builder, buffers, images)
}

pub fn union(builder: &mut Builder, left: Id, right: Id) -> Id {
    match (builder.constant_bits(left), builder.constant_bits(right)) {
        (Some(left), Some(right)) => builder.u32((left | right) as u32),
        _ => builder.value(Op::BitwiseOr, builder.type_of(left), &[left, right]),
    }
}

/// The table has at most six entries, of five bits each, so that it fits in one word.
fn look_up(builder: &mut Builder, index: Id, table: &[u32]) -> Id {
    if let Some(index) = builder.constant_bits(index) {
        return builder.u32(table.get(index as usize).copied().unwrap_or_default());
    }
    let packed = builder.u32(table.iter().rev().fold(0, |packed, entry| packed << 5 | entry));
    let shift = with_constant(builder, Op::IMul, index, 5);
    let shifted = builder.value(Op::ShiftRightLogical, builder.type_of(index), &[packed, shift]);
    with_constant(builder, Op::BitwiseAnd, shifted, 31)
}
