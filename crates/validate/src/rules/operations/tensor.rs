//! SPV_ARM_tensors.

use TensorOperands as Bit;

use super::scope::memory_scope;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::TensorReadARM], |i| access(i.arg(3), i.result(), 5)),
    (&[Op::TensorWriteARM], |i| access(i.arg(1), i.arg(3), 4)),
    (&[Op::TensorQuerySizeARM], query_size),
];

/// It is `None` where a specialization constant gives it.
fn rank(tensor: Arg) -> Check<Option<u64>> {
    let rank = tensor.ty().def().optional(3).filter(|_| tensor.ty().op() == Op::TypeTensorARM);
    rank.map(Arg::int).ok_or_else(|| tensor.expected("tensor-rank", "an OpTypeTensorARM that has a Rank"))
}

/// `mask` is the word of the optional Tensor Operands.
fn access(tensor: Arg, data: Arg, mask: usize) -> Check {
    let (i, element) = (tensor.inst, tensor.ty().element());
    let rank = rank(tensor)?;
    let scalar = if data.ty().op() == Op::TypeArray { data.ty().element() } else { data.ty() };
    expect!(data, scalar == element, "tensor-element", "the tensor's element {element}, or an array of it");
    let coordinates = i.arg(tensor.position() + 1);
    let ty = coordinates.ty();
    let is_right = ty.op() == Op::TypeArray && ty.element().is(INT) && rank == Some(ty.count().into());
    expect!(
        coordinates,
        is_right,
        "tensor-coordinates",
        "an array with an integer for each of the tensor's dimensions"
    );
    operands(i, mask, element)
}

fn operands(i: Inst, mask: usize, element: Ty) -> Check {
    let has = |bit: Bit| i.word(mask) & bit.0 != 0;
    let is_read = i.op() == Op::TensorReadARM;
    let is_barred = if is_read {
        has(Bit::MakeElementAvailableARM)
    } else {
        has(Bit::MakeElementVisibleARM) || has(Bit::OutOfBoundsValueARM)
    };
    let barred = if is_read { "MakeElementAvailableARM" } else { "MakeElementVisibleARM or OutOfBoundsValueARM" };
    ensure!(i, !is_barred, "tensor-operands", "{} does not take {barred}", i.name());
    if has(Bit::OutOfBoundsValueARM) {
        i.arg(mask + 1).must_have_type("tensor-element", element)?;
    }
    let is_private =
        (has(Bit::MakeElementAvailableARM) || has(Bit::MakeElementVisibleARM)) && !has(Bit::NonPrivateElementARM);
    ensure!(i, !is_private, "tensor-operands", "making an element available or visible needs NonPrivateElementARM");
    Ok(())
}

fn query_size(i: Inst) -> Check {
    i.result().must_be("tensor-size", INT)?;
    let (rank, dimension) = (rank(i.arg(3))?, i.arg(4).must_be_constant("tensor-size", INT)?);
    if let Some((rank, dimension)) = rank.zip(dimension) {
        expect!(i.arg(4), dimension < rank, "tensor-size", "a dimension below the rank, {rank}");
    }
    Ok(())
}
