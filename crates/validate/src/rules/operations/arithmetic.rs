//! Arithmetic on scalars, vectors and matrices.

use super::cooperative_matrix::same_layout;
use super::signature::{
    Want::*, all_of_result_type, declared_by, integers_like, same_count, same_count_by_id, same_scalar, same_width,
    signature,
};
use super::small_types::{is_bfloat16, no_other_encoding};
use crate::prelude::*;

#[rustfmt::skip]
pub const RULES: Rules = &[
    (&[Op::FNegate, Op::FAdd, Op::FSub, Op::FDiv], |i| floats(i, true)),
    (&[Op::FMul], multiply),
    (&[Op::FRem, Op::FMod, Op::FmaKHR], |i| floats(i, false)),
    (&[Op::SNegate, Op::IAdd, Op::ISub, Op::SDiv], |i| integers(i, true)),
    (&[Op::IMul], |i| integers(i, i.ty().op() != Op::TypeCooperativeMatrixNV)),
    (&[Op::SRem, Op::SMod], |i| integers(i, false)),
    (&[Op::UDiv], |i| uniform(i, UINT, true)),
    (&[Op::UMod], |i| uniform(i, UINT, false)),
    (&[Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended], |i| extended(i, UINT)),
    (&[Op::SMulExtended], |i| extended(i, INT)),
    (&[Op::Dot], dot),
    (&[Op::VectorTimesScalar], |i| scaled(i, FLOAT.vector())),
    (&[Op::MatrixTimesScalar], matrix_times_scalar),
    (&[Op::VectorTimesMatrix], vector_times_matrix),
    (&[Op::MatrixTimesVector], matrix_times_vector),
    (&[Op::MatrixTimesMatrix], matrix_times_matrix),
    (&[Op::OuterProduct], outer_product),
    (&[Op::BFloat16MulAddQCOM], |i| signature(i, "arithmetic-operand", &[Is(FLOAT32), Rule(bfloat), Rule(bfloat), Same])),
];

fn result(i: Inst, scalar: Shape, takes_matrices: bool) -> Check<Ty> {
    let shape = if takes_matrices { scalar.or_vector().or_cooperative_matrix() } else { scalar.or_vector() };
    i.result().must_be("arithmetic-result", shape)
}

/// The operands have the type of the result, though a size may come from another constant.
fn uniform(i: Inst, scalar: Shape, takes_matrices: bool) -> Check {
    let ty = result(i, scalar, takes_matrices)?;
    for arg in i.args_from(3).filter(|arg| arg.ty() != ty) {
        match ty.op() {
            Op::TypeCooperativeMatrixKHR => {
                arg.must_be("arithmetic-operand", scalar.cooperative_matrix())?;
                same_layout(arg, ty)?;
            }
            Op::TypeVectorIdEXT if takes_matrices => {
                same_scalar(arg, "arithmetic-operand", ty)?;
                same_count_by_id(arg, "arithmetic-operand", ty)?;
            }
            _ => arg.must_have_type("arithmetic-operand", ty)?,
        }
    }
    Ok(())
}

fn floats(i: Inst, takes_matrices: bool) -> Check {
    uniform(i, FLOAT, takes_matrices)?;
    no_other_encoding(i.result())
}

fn multiply(i: Inst) -> Check {
    if i.ty().op() == Op::TypeCooperativeMatrixKHR {
        all_of_result_type(i, "arithmetic-operand", 3)?;
    }
    floats(i, i.ty().op() != Op::TypeCooperativeMatrixNV)
}

fn integers(i: Inst, takes_matrices: bool) -> Check {
    let ty = result(i, INT, takes_matrices)?;
    i.args_from(3).try_for_each(|arg| {
        if takes_matrices && ty.op() == Op::TypeVectorIdEXT {
            declared_by(arg, "arithmetic-operand", ty.op())?;
        }
        if !ty.is_cooperative_matrix() {
            return integers_like(arg, "arithmetic-operand", ty);
        }
        arg.must_be("arithmetic-operand", INT.cooperative_matrix())?;
        same_layout(arg, ty)?;
        same_width(arg, "arithmetic-operand", ty)
    })
}

fn extended(i: Inst, scalar: Shape) -> Check {
    let (pair, shape) = (i.ty(), scalar.or_vector());
    let is_pair = pair.members().len() == 2 && pair.member(0) == pair.member(1) && pair.member(0).is(shape);
    expect!(i.result(), is_pair, "arithmetic-result", "a structure of two members of one type, {shape}");
    i.args_from(3).try_for_each(|arg| arg.must_have_type("arithmetic-operand", pair.member(0)))
}

fn dot(i: Inst) -> Check {
    let ty = i.result().must_be("arithmetic-result", FLOAT)?;
    if is_bfloat16(ty) {
        i.needs("dot-capability", "OpDot of BFloat16KHR", &[Capability::BFloat16DotProductKHR])?;
    } else {
        no_other_encoding(i.result())?;
    }
    for arg in i.args_from(3) {
        arg.must_be("arithmetic-operand", FLOAT.vector())?;
        same_scalar(arg, "arithmetic-operand", ty)?;
    }
    same_count(i.arg(4), "arithmetic-operand", i.arg(3).ty())
}

fn scaled(i: Inst, shape: Shape) -> Check {
    let ty = i.result().must_be("arithmetic-result", shape)?;
    no_other_encoding(i.result())?;
    i.arg(3).must_have_type("arithmetic-operand", ty)?;
    i.arg(4).must_have_type("arithmetic-operand", ty.scalar())
}

fn matrix_times_scalar(i: Inst) -> Check {
    scaled(i, if i.ty().is_cooperative_matrix() { NUMBER.cooperative_matrix() } else { FLOAT.matrix() })
}

/// Gives the three types of a product, which have the same floats.
fn product<'c>(i: Inst<'c>, [result, left, right]: [Shape; 3]) -> Check<[Ty<'c>; 3]> {
    let ty = i.result().must_be("arithmetic-result", result)?;
    no_other_encoding(i.result())?;
    let types = [ty, i.arg(3).must_be("matrix-operand", left)?, i.arg(4).must_be("matrix-operand", right)?];
    i.args_from(3).try_for_each(|arg| same_scalar(arg, "matrix-operand", ty))?;
    Ok(types)
}

fn size(arg: Arg, found: u32, wanted: u32, of_what: &str) -> Check {
    expect!(arg, found == wanted, "matrix-size", "{wanted} {of_what}");
    Ok(())
}

fn vector_times_matrix(i: Inst) -> Check {
    let [result, vector, matrix] = product(i, [FLOAT.vector(), FLOAT.vector(), FLOAT.matrix()])?;
    size(i.arg(4), matrix.count(), result.count(), "columns")?;
    size(i.arg(4), matrix.element().count(), vector.count(), "rows")
}

fn matrix_times_vector(i: Inst) -> Check {
    let [result, matrix, vector] = product(i, [FLOAT.vector(), FLOAT.matrix(), FLOAT.vector()])?;
    expect!(i.arg(3), matrix.element() == result, "matrix-size", "columns of type {result}");
    size(i.arg(4), vector.count(), matrix.count(), "components")
}

fn matrix_times_matrix(i: Inst) -> Check {
    let [result, left, right] = product(i, [FLOAT.matrix(); 3])?;
    expect!(i.arg(3), left.element() == result.element(), "matrix-size", "columns of type {}", result.element());
    size(i.arg(4), right.count(), result.count(), "columns")?;
    size(i.arg(4), right.element().count(), left.count(), "rows")
}

fn outer_product(i: Inst) -> Check {
    let [result, _, right] = product(i, [FLOAT.matrix(), FLOAT.vector(), FLOAT.vector()])?;
    i.arg(3).must_have_type("matrix-size", result.element())?;
    size(i.arg(4), right.count(), result.count(), "components")
}

fn bfloat(arg: Arg, code: &'static str) -> Check {
    expect!(arg, arg.ty().is_scalar() && is_bfloat16(arg.ty()), code, "a BFloat16KHR scalar");
    Ok(())
}
