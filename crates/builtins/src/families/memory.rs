//! Vector loads and stores, asynchronous copies, casts between address spaces, and `printf`.

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{Op, OpenClStd, Scope};

use crate::Feature::GenericAddressSpace;
use crate::Scalar::{Double, Float};
use crate::Special::{KeepsPointee, Variadic};
use crate::Standard::Cl1_2;
use crate::call::{Call, with_constant};
use crate::row::{ANY_LANES, NUMBERS, Row, SCALARS, row};

pub const ROWS: &[Row] = &[
    row("vload{2,3,4,8,16}", "T{1} (size_t, const any|constant T*)", |b, call| load(b, call, OpenClStd::vloadn))
        .over(NUMBERS, SCALARS),
    row("vstore{2,3,4,8,16}", "void (T{1}, size_t, any T*)", |b, call| verbatim(b, call, OpenClStd::vstoren))
        .over(NUMBERS, SCALARS),
    row("vload{,a}_half{,2,3,4,8,16}", "float{2} (size_t, const any|constant half*)", load_half),
    row("vstore{,a}_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", "void (T{2}, size_t, any half*)", store_half)
        .over(&[Float, Double], SCALARS),
    copies("async_work_group_copy", "event_t (local T*, const global T*, size_t, event_t)"),
    copies("async_work_group_copy", "event_t (global T*, const local T*, size_t, event_t)"),
    copies("async_work_group_strided_copy", "event_t (local T*, const global T*, size_t, size_t, event_t)"),
    copies("async_work_group_strided_copy", "event_t (global T*, const local T*, size_t, size_t, event_t)"),
    row("wait_group_events", "void (int, own event_t*)", wait),
    row("prefetch", "void (const global T*, size_t)", |b, call| verbatim(b, call, OpenClStd::prefetch))
        .over(NUMBERS, ANY_LANES),
    row("to_{global,local,private}", "{1} void* (generic void*)", narrow)
        .special(KeepsPointee)
        .needs(&[GenericAddressSpace]),
    row("get_fence", "uint (generic void*); uint (const generic void*)", fence_for).needs(&[GenericAddressSpace]),
    row("printf", "int (const constant char*)", |b, call| verbatim(b, call, OpenClStd::printf))
        .special(Variadic)
        .since(Cl1_2),
];

const fn copies(name: &'static str, signature: &'static str) -> Row {
    row(name, signature, copy).over(NUMBERS, ANY_LANES)
}

fn verbatim(builder: &mut Builder, call: &Call, instruction: OpenClStd) -> Id {
    builder.opencl(instruction, call.ty, Operand::ids(call.arguments))
}

fn load(builder: &mut Builder, call: &Call, instruction: OpenClStd) -> Id {
    let lanes = Operand::Literal(builder.lanes(call.ty).1);
    builder.opencl(instruction, call.ty, Operand::ids(call.arguments).chain([lanes]))
}

fn load_half(builder: &mut Builder, call: &Call) -> Id {
    match (call.part(1), call.part(2)) {
        (_, "") => verbatim(builder, call, OpenClStd::vload_half),
        ("a", _) => load(builder, call, OpenClStd::vloada_halfn),
        _ => load(builder, call, OpenClStd::vload_halfn),
    }
}

fn store_half(builder: &mut Builder, call: &Call) -> Id {
    let [plain, rounding] = match (call.part(1), call.part(2)) {
        (_, "") => [OpenClStd::vstore_half, OpenClStd::vstore_half_r],
        ("a", _) => [OpenClStd::vstorea_halfn, OpenClStd::vstorea_halfn_r],
        _ => [OpenClStd::vstore_halfn, OpenClStd::vstore_halfn_r],
    };
    let mode = call.rounding(3).map(|mode| Operand::Literal(mode.0));
    builder.opencl(if mode.is_some() { rounding } else { plain }, call.ty, Operand::ids(call.arguments).chain(mode))
}

fn copy(builder: &mut Builder, call: &Call) -> Id {
    let mut operands = [&[builder.u32(Scope::Workgroup.0)], call.arguments].concat();
    if call.arguments.len() == 4 {
        let size = builder.size();
        operands.insert(4, builder.constant(size, 1));
    }
    builder.value(Op::GroupAsyncCopy, call.ty, &operands)
}

fn wait(builder: &mut Builder, call: &Call) -> Id {
    let scope = builder.u32(Scope::Workgroup.0);
    call.core(builder, Op::GroupWaitEvents, &[scope])
}

fn narrow(builder: &mut Builder, call: &Call) -> Id {
    let pointer = call.arguments[0];
    let (kferry_ir::Type::Pointer { pointee, .. }, kferry_ir::Type::Pointer { class, .. }) =
        (builder.ty(builder.type_of(pointer)), builder.ty(call.ty))
    else {
        unreachable!("the cast is between pointers")
    };
    let ty = builder.pointer(class, pointee);
    builder.value_with(Op::GenericCastToPtrExplicit, ty, [Operand::Id(pointer), Operand::Literal(class.0)])
}

fn fence_for(builder: &mut Builder, call: &Call) -> Id {
    let semantics = call.core(builder, Op::GenericPtrMemSemantics, &[]);
    with_constant(builder, Op::ShiftRightLogical, semantics, super::ordering::FLAGS_SHIFT)
}
