//! SPV_ARM_tensors.

use TensorOperands as Bit;

use super::signature::advise_if;
use crate::prelude::*;

pub const RULES: Rules = &[
    (&[Op::TypeTensorARM], tensor_type),
    (&[Op::TensorReadARM], |i| access(i.arg(3), i.result(), 5)),
    (&[Op::TensorWriteARM], |i| access(i.arg(1), i.arg(3), 4)),
    (&[Op::TensorQuerySizeARM], query_size),
];

fn tensor_type(i: Inst) -> Check {
    expect!(i.arg(2), i.arg(2).as_type().is_scalar(), "tensor-type", "a scalar type");
    let Some(rank) = i.optional(3) else { return Ok(()) };
    let dimensions = rank.must_be_constant("tensor-type", INT)?;
    expect!(rank, dimensions != Some(0), "tensor-type", "a rank above zero");
    let Some(shape) = i.optional(4) else { return Ok(()) };
    expect!(shape, shape.def().is_constant(), "tensor-shape", "a constant");
    per_dimension(shape, "tensor-shape", dimensions)?;
    let is_composite = matches!(shape.def().op(), Op::ConstantComposite | Op::SpecConstantComposite);
    let is_empty = is_composite && shape.def().args_from(3).any(|size| size.int() == Some(0));
    expect!(shape, !is_empty, "tensor-shape", "sizes above zero");
    Ok(())
}

fn per_dimension(arg: Arg, code: &'static str, rank: Option<u64>) -> Check {
    let ty = arg.ty();
    let is_complete = ty.count() == 0 || rank.is_none_or(|rank| rank == ty.count().into());
    let is_right = ty.op() == Op::TypeArray && ty.element().is(INT) && is_complete;
    expect!(arg, is_right, code, "an array with an integer for each of the tensor's dimensions");
    Ok(())
}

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
    per_dimension(i.arg(tensor.position() + 1), "tensor-coordinates", rank)?;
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
        let value = i.arg(mask + 1);
        let is_made_of_elements = value.ty().parts().any(|part| part == element) && !value.ty().is_struct();
        advise_if(is_made_of_elements, i, value.must_have_type("tensor-element", element))?;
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
