//! SPV_NV_cooperative_vector: products and sums of vectors with matrices in memory.

use super::signature::{advise, declared_by, same_scalar};
use crate::prelude::*;
use crate::rules::memory::cooperative::vector_memory;

pub const RULES: Rules = &[
    (&[Op::CooperativeVectorMatrixMulNV, Op::CooperativeVectorMatrixMulAddNV], multiply),
    (&[Op::CooperativeVectorOuterProductAccumulateNV], outer_product),
    (&[Op::CooperativeVectorReduceSumAccumulateNV], reduce_sum),
];

const OPERAND: &str = "coop-vector-operand";

fn vector(arg: Arg<'_>) -> Check<Ty<'_>> {
    declared_by(arg, OPERAND, Op::TypeVectorIdEXT)
}

fn constant(arg: Arg) -> Check<Option<u32>> {
    Ok(arg.must_be_constant(OPERAND, INT32)?.map(|value| value as u32))
}

fn stride(arg: Option<Arg>) -> Check {
    arg.map_or(Ok(()), |arg| arg.must_be(OPERAND, INT32).map(drop))
}

fn multiply(i: Inst) -> Check {
    let (result, input) = (vector(i.result())?, i.arg(3).ty());
    let is_sum = result.scalar().is(INT32) || result.scalar().is(FLOAT.bits(16 | 32));
    expect!(i.result(), is_sum, OPERAND, "a vector of 32-bit integers, or of 16- or 32-bit floats");
    let interpretation = constant(i.arg(4))?.map(ComponentType);
    // The matrix, and perhaps the bias: each a pointer, an offset and an interpretation.
    let sizes = if i.op() == Op::CooperativeVectorMatrixMulNV { 8 } else { 11 };
    for pointer in (5..sizes).step_by(3) {
        vector_memory(i.arg(pointer))?;
        constant(i.arg(pointer + 2))?;
    }
    let (rows, columns) = (i.arg(sizes), i.arg(sizes + 1));
    dimension(rows, result, true)?;
    let is_packed = |kind| matches!(kind, ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV);
    dimension(
        columns,
        input,
        input.op() == Op::TypeVectorIdEXT && interpretation.is_some_and(|kind| !is_packed(kind)),
    )?;
    constant(i.arg(sizes + 2))?;
    i.arg(sizes + 3).must_be_constant(OPERAND, BOOL)?;
    advise(i, vector(i.arg(3)).and_then(|_| stride(i.optional(sizes + 4))))
}

fn dimension(arg: Arg, vector: Ty, is_its_count: bool) -> Check {
    let agrees = constant(arg)?.is_none_or(|size| !is_its_count || vector.count() == 0 || size == vector.count());
    expect!(arg, agrees, "coop-vector-size", "{}, the number of components of {vector}", vector.count());
    Ok(())
}

fn outer_product(i: Inst) -> Check {
    vector_memory(i.arg(1))?;
    let first = vector(i.arg(3))?;
    vector(i.arg(4))?;
    same_scalar(i.arg(4), OPERAND, first)?;
    constant(i.arg(5))?;
    constant(i.arg(6))?;
    stride(i.optional(7))
}

fn reduce_sum(i: Inst) -> Check {
    vector_memory(i.arg(1))?;
    vector(i.arg(3)).map(drop)
}
