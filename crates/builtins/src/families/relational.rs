//! Comparisons, tests and selections, and the shuffles of vectors.

use kferry_ir::{Builder, Id};
use kferry_spirv::spec::Op;

use crate::Scalar::{Char, Int, Long, Short};
use crate::call::{Call, compare, same_name};
use crate::row::{ANY_LANES, FLOATS, Lowering, NUMBERS, Row, row};

const SHUFFLED: &[u8] = &[2, 4, 8, 16];

const fn unary(name: &'static str, lower: Lowering) -> Row {
    row(name, "truthT (T)", lower).over(FLOATS, ANY_LANES)
}

const fn binary(name: &'static str, lower: Lowering) -> Row {
    row(name, "truthT (T, T)", lower).over(FLOATS, ANY_LANES)
}

pub const ROWS: &[Row] = &[
    binary("isequal", |b, call| test(b, call, Op::FOrdEqual)),
    binary("isnotequal", |b, call| test(b, call, Op::FUnordNotEqual)),
    binary("isgreater", |b, call| test(b, call, Op::FOrdGreaterThan)),
    binary("isgreaterequal", |b, call| test(b, call, Op::FOrdGreaterThanEqual)),
    binary("isless", |b, call| test(b, call, Op::FOrdLessThan)),
    binary("islessequal", |b, call| test(b, call, Op::FOrdLessThanEqual)),
    binary("islessgreater", |b, call| test(b, call, Op::FOrdNotEqual)),
    binary("isordered", |b, call| test(b, call, Op::Ordered)),
    binary("isunordered", |b, call| test(b, call, Op::Unordered)),
    unary("isfinite", |b, call| test(b, call, Op::IsFinite)),
    unary("isinf", |b, call| test(b, call, Op::IsInf)),
    unary("isnan", |b, call| test(b, call, Op::IsNan)),
    unary("isnormal", |b, call| test(b, call, Op::IsNormal)),
    unary("signbit", |b, call| test(b, call, Op::SignBitSet)),
    row("any", "int (T)", |b, call| top_bits(b, call, Op::Any)).over(&[Char, Short, Int, Long], ANY_LANES),
    row("all", "int (T)", |b, call| top_bits(b, call, Op::All)).over(&[Char, Short, Int, Long], ANY_LANES),
    row("bitselect", "T (T, T, T)", same_name).over(NUMBERS, ANY_LANES),
    row("select", "T (T, T, iT); T (T, T, uT)", same_name).over(NUMBERS, ANY_LANES),
    row("shuffle", "T2 (T, uT2); T4 (T, uT4); T8 (T, uT8); T16 (T, uT16)", same_name).over(NUMBERS, SHUFFLED),
    row("shuffle2", "T2 (T, T, uT2); T4 (T, T, uT4); T8 (T, T, uT8); T16 (T, T, uT16)", same_name)
        .over(NUMBERS, SHUFFLED),
];

fn test(builder: &mut Builder, call: &Call, op: Op) -> Id {
    let bools = builder.bools_like(call.ty);
    let condition = builder.value(op, bools, call.arguments);
    call.truth(builder, condition)
}

fn top_bits(builder: &mut Builder, call: &Call, op: Op) -> Id {
    let (are_set, bool) = (compare(builder, Op::SLessThan, call.arguments[0], 0), builder.bool());
    let condition = if builder.type_of(are_set) == bool { are_set } else { builder.value(op, bool, &[are_set]) };
    call.truth(builder, condition)
}
